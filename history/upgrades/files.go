package upgrades

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// This file lists files, and compares them.

// files maps names to paths on disk. The name of a folder that holds no file ends in a slash.
type files map[string]string

// add lists a file, or all that is in a folder. It follows links, and leaves out the caches of bytecode and the folders
// that skip names.
func (f files) add(name, path string, skip ...string) { f.addWithin(name, path, skip, nil) }

func (f files) addWithin(name, path string, skip []string, above []os.FileInfo) {
	info, err := os.Stat(path)
	switch {
	case os.IsNotExist(err): // a link to nowhere
		return
	case err != nil || !info.IsDir():
		f[name] = path
		return
	case slices.ContainsFunc(above, func(other os.FileInfo) bool { return os.SameFile(info, other) }):
		return
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		f[name] = path
		return
	}
	entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool {
		return entry.Name() == "__pycache__" || entry.Name() == ".git" || slices.Contains(skip, entry.Name())
	})
	if len(entries) == 0 { // it can be imported
		f[name+"/"] = path
	}
	for _, entry := range entries {
		inner, below := name+"/"+entry.Name(), filepath.Join(path, entry.Name())
		if entry.Type().IsRegular() {
			f[inner] = below
		} else {
			f.addWithin(inner, below, skip, append(above, info))
		}
	}
}

// interpreterFiles lists those of one side's Python, by names that do not say where it is installed.
// It leaves out what the other side takes from the same place.
func (d *Difference) interpreterFiles(side int) files {
	own, other := d.contents[side], d.contents[1-side]
	found := files{"python": own.Interpreter[0]}
	for _, path := range own.Interpreter[1:] {
		name := path
		for _, prefix := range own.Prefixes {
			prefix, _ = filepath.EvalSymlinks(prefix) // it is there
			name = strings.TrimPrefix(name, prefix+"/")
		}
		if !slices.Contains(other.Interpreter, path) {
			found.add(name, path, "site-packages", "dist-packages")
		}
	}
	return found
}

// change is a file that differs. Its path and its digest are "" for a side that lacks it.
type change struct {
	name           string
	paths, digests [2]string
}

// differing returns the changes by name.
func (d *Difference) differing(ctx context.Context, both [2]files) ([]change, error) {
	names := slices.AppendSeq(slices.Collect(maps.Keys(both[0])), maps.Keys(both[1]))
	slices.Sort(names)
	names = slices.Compact(names)
	changes := make([]change, len(names))
	var reading errgroup.Group
	workers := runtime.GOMAXPROCS(0)
	for worker := range workers {
		reading.Go(func() error {
			buffers := [2][]byte{make([]byte, 128<<10), make([]byte, 128<<10)}
			for i := worker; i < len(names) && ctx.Err() == nil; i += workers {
				c := change{name: names[i], paths: [2]string{both[0][names[i]], both[1][names[i]]}}
				if !sameBytes(c.paths, buffers) {
					c.digests = [2]string{d.digest(0, c), d.digest(1, c)}
				}
				changes[i] = c
			}
			return ctx.Err()
		})
	}
	err := reading.Wait()
	return slices.DeleteFunc(changes, func(c change) bool { return c.digests[0] == c.digests[1] }), err
}

// sameBytes reports whether two paths are one file, or two that read alike.
func sameBytes(paths [2]string, buffers [2][]byte) bool {
	if paths[0] == paths[1] {
		return true
	}
	old, oldErr := os.Stat(paths[0])
	new, newErr := os.Stat(paths[1])
	switch {
	case oldErr != nil || newErr != nil:
		return false
	case os.SameFile(old, new):
		return true
	case old.Size() != new.Size() || old.Mode() != new.Mode() || !old.Mode().IsRegular():
		return false
	}
	var open [2]*os.File
	for side, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return false
		}
		defer file.Close()
		open[side] = file
	}
	for left := old.Size(); left > 0; left -= int64(len(buffers[0])) {
		size := min(left, int64(len(buffers[0])))
		_, oldErr = io.ReadFull(open[0], buffers[0][:size])
		_, newErr = io.ReadFull(open[1], buffers[1][:size])
		if oldErr != nil || newErr != nil || !bytes.Equal(buffers[0][:size], buffers[1][:size]) {
			return false
		}
	}
	return true
}

// mostHeld is the size of the largest file in which the environment's own path is looked for.
const mostHeld = 128 << 20

// digest covers one side of a change, less the paths at which that side is installed. What cannot be read has a digest
// that the other side does not share.
func (d *Difference) digest(side int, c change) string {
	path := c.paths[side]
	if path == "" {
		return ""
	}
	unread := fmt.Sprint("unread ", side)
	info, err := os.Stat(path)
	if err == nil && info.IsDir() && strings.HasSuffix(c.name, "/") {
		return "a folder"
	} else if err != nil || !info.Mode().IsRegular() {
		return unread
	}
	sum := sha256.New()
	if info.Size() > mostHeld {
		err = copyFrom(sum, path)
	} else if data, failure := os.ReadFile(path); failure != nil {
		err = failure
	} else if filepath.Ext(c.name) == ".pth" && runsOnStart(plainName(c.name)) {
		sum.Write([]byte(codeOfPathFile(data)))
	} else {
		sum.Write(withoutPrefixes(data, d.contents[side].Prefixes))
	}
	if err != nil {
		return unread
	}
	return fmt.Sprintf("%x %t", sum.Sum(nil), info.Mode()&0o100 != 0 && filepath.Ext(c.name) != ".py")
}

func copyFrom(to io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, file)
	return err
}

const prefixMark = "\x01prefix\x01"

// padded matches what conda leaves of a C string that it has written a prefix into.
var padded = regexp.MustCompile("(" + prefixMark + "[^\x00]*\x00)\x00+")

// withoutPrefixes takes out the paths that an installer writes into scripts, settings and programs.
func withoutPrefixes(data []byte, prefixes []string) []byte {
	for _, prefix := range prefixes {
		if strings.Count(prefix, "/") > 1 && bytes.Contains(data, []byte(prefix)) { // not /usr, which means itself
			data = padded.ReplaceAll(bytes.ReplaceAll(data, []byte(prefix), []byte(prefixMark)), []byte("$1"))
		}
	}
	return data
}

// codeOfPathFile returns the lines that Python runs. The others are folders, which the import path already has, and so
// are the tables of setuptools' editable installs.
func codeOfPathFile(data []byte) (code string) {
	text := strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r", "\n")
	for line := range strings.SplitSeq(text, "\n") {
		if strings.HasPrefix(strings.ReplaceAll(line, "\t", " "), "import ") && !installsFinder.MatchString(line) {
			code += line + "\n"
		}
	}
	return code
}

var installsFinder = regexp.MustCompile(`^import __editable___\w+_finder; __editable___\w+_finder\.install\(\)$`)

package sandbox

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// installations gathers what some programs need in order to start, and none of the user's files that lie beside them.
type installations struct {
	paths []string
	// programs are those that have been looked at.
	programs []string
}

// mostPrograms bounds the chain of scripts that start one another.
const mostPrograms = 64

// add takes a program, both under its name and under what that links to, and the programs that it starts if it
// is a script.
func (in *installations) add(program string) {
	target, err := filepath.EvalSymlinks(program)
	if err != nil || !filepath.IsAbs(program) || slices.Contains(in.programs, program) ||
		len(in.programs) >= mostPrograms {
		return
	}
	in.programs = append(in.programs, program)
	in.paths = append(in.paths, program)
	for _, path := range []string{program, target} {
		in.paths = append(in.paths, slices.DeleteFunc(beside(path), isPersonal)...)
	}
	for _, named := range pathsIn(target) {
		// A script may join a path to its own folder, as in $(dirname "$0")/dotnet.
		for _, path := range []string{filepath.Clean(named), filepath.Join(filepath.Dir(target), named)} {
			for _, started := range []string{path, filepath.Join(path, "dotnet")} {
				if isProgram(started) {
					in.add(started)
				}
			}
		}
	}
}

// beside returns the folders that belong to a program, by the way in which it is installed.
func beside(program string) (paths []string) {
	folder, name := filepath.Dir(program), filepath.Base(program)
	within := func(parent string, names ...string) {
		for _, name := range names {
			paths = append(paths, filepath.Join(parent, name))
		}
	}
	if prefix, _, brewed := strings.Cut(program, "/Cellar/"); brewed { // its etc and var hold settings and data
		within(prefix, "Cellar", "opt", "lib")
	}
	if filepath.Base(folder) == "bin" {
		within(filepath.Dir(folder), "bin", "lib", "lib64", "libexec")
	}
	if name == "dotnet" { // ~/.dotnet also holds certificates
		within(folder, "host", "shared")
	}
	within(folder, ".store") // where `dotnet tool install` puts a tool
	entries, _ := os.ReadDir(folder)
	if slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return isAssembly(entry.Name()) && strings.EqualFold(stem(entry.Name()), stem(name))
	}) {
		paths = append(paths, folder) // it is an application of .NET or Mono
	}
	return paths
}

func stem(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }

func isAssembly(name string) bool {
	return filepath.Ext(name) == ".dll" || filepath.Ext(name) == ".exe"
}

func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && (info.Mode()&0o111 != 0 || isAssembly(path))
}

// isPersonal reports whether a folder is the user's home, holds it, or is where they keep their own scripts.
func isPersonal(folder string) bool {
	home, _ := os.UserHomeDir() // if there is none, only the root is refused
	resolved := func(path string) string {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			return target
		}
		return path
	}
	folder = resolved(folder)
	return folder == "/" || home != "" && (Within(folder, resolved(home)) ||
		folder == resolved(filepath.Join(home, "bin")) || folder == resolved(filepath.Join(home, ".local", "bin")))
}

var pathInScript = regexp.MustCompile(`"(/[^"$\n]+)"|'(/[^'\n]+)'|(/[\pL\pN_@.+/-]+)`)

// pathsIn returns what looks like a path in a script, and nothing for any other file.
func pathsIn(program string) (paths []string) {
	const longestScript = 16 << 10
	file, err := os.Open(program)
	if err != nil {
		return nil
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, longestScript)) // what cannot be read will not start either
	if !bytes.HasPrefix(text, []byte("#!")) {
		return nil
	}
	home, _ := os.UserHomeDir()
	script := strings.NewReplacer("${HOME}", home, "$HOME", home, " ~/", " "+home+"/").Replace(string(text))
	for _, match := range pathInScript.FindAllStringSubmatch(script, -1) {
		paths = append(paths, match[1]+match[2]+match[3])
	}
	return paths
}

package history

import (
	"bytes"
	"io/fs"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// entry is a file or a symbolic link, whose content is its target. A folder has one only if it is a submodule, or if
// its files are not listed.
type entry struct {
	mode fs.FileMode
	read func() ([]byte, error)
	// hash is a name that only this content has, where one is known.
	// It is git's own unless a checkout converts the file.
	hash string

	disk      string        // where it is, if it is read from disk
	staged    plumbing.Hash // what git's index has for it
	untracked bool          // it is on disk, and no index has it

	withheld withholding // set if project code must not see it
	absent   string      // why its content cannot be had
}

// isGiven reports whether the file goes into the snapshot.
func (e entry) isGiven() bool { return e.withheld == "" && e.absent == "" }

// lacking returns the entry, marked as absent.
func (e entry) lacking(why string) entry {
	e.absent = why
	return e
}

// sameContent reads two files only if their hashes leave it open.
func sameContent(a, b entry) bool {
	if a.hash != "" && a.hash == b.hash || a.read == nil || b.read == nil {
		return a.hash == b.hash && a.mode == b.mode
	}
	first, errFirst := a.read()
	second, errSecond := b.read()
	return errFirst == nil && errSecond == nil && bytes.Equal(first, second)
}

func sameFiles(a, b listing) bool { return maps.EqualFunc(a, b, sameContent) }

// foldersOf yields the folders around a path, the innermost first and without the root.
func foldersOf(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		end := strings.LastIndexByte(name, '/')
		for end > 0 && yield(name[:end]) {
			end = strings.LastIndexByte(name[:end], '/')
		}
	}
}

func isPython(name string) bool { return path.Ext(name) == ".py" }

// listing holds the files of a revision by path. Folders are implied.
type listing map[string]entry

// holds reports whether name is a file or a folder.
func (l listing) holds(name string) bool {
	return len(l.under(name)) > 0
}

// under returns the file at name, or the files below it, keyed by the rest of their paths.
func (l listing) under(name string) listing {
	if file, found := l[name]; found {
		return listing{"": file}
	}
	return l.below(name)
}

// below returns the files in a folder, keyed by the rest of their paths.
func (l listing) below(name string) listing {
	below := listing{}
	for other, file := range l {
		if strings.HasPrefix(other, name+"/") {
			below[other[len(name):]] = file
		}
	}
	return below
}

// maxLinkDepth bounds a chain of links to links.
const maxLinkDepth = 8

// withoutLinks replaces each link by the files that it leads to. It leaves out what is withheld or absent.
func (l listing) withoutLinks() listing {
	files, targets := listing{}, map[string]string{}
	for name, file := range l {
		if !file.isGiven() || file.mode.IsDir() {
			continue
		}
		if file.mode&fs.ModeSymlink == 0 {
			files[name] = file
		} else if target, err := file.read(); err == nil && !path.IsAbs(string(target)) {
			targets[name] = path.Join(path.Dir(name), string(target))
		}
	}
	for range maxLinkDepth {
		for _, name := range slices.Sorted(maps.Keys(targets)) {
			if strings.HasPrefix(name, targets[name]+"/") {
				continue // a link to a folder above it has no end
			}
			for rest, file := range files.under(targets[name]) {
				files[name+rest] = file
				delete(targets, name)
			}
		}
	}
	return files
}

// renamed returns the files under new names, without those whose new name is "".
func (l listing) renamed(rename func(string) string) listing {
	files := listing{}
	for _, name := range slices.Sorted(maps.Keys(l)) {
		if to := rename(name); to != "" {
			files[to] = l[name]
		}
	}
	return files
}

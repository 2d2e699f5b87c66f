package history

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// entry is a file or a symbolic link. A link's content is its target.
type entry struct {
	mode fs.FileMode
	read func() ([]byte, error)
	hash string // git's name for the content, where that is known
}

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

// withoutLinks replaces each link by the files that it leads to.
func (l listing) withoutLinks() listing {
	files, targets := listing{}, map[string]string{}
	for name, file := range l {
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

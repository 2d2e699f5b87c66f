package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// use says what a program finds at a path. If a path is given two uses, the one listed first here wins.
type use int

const (
	writable use = iota
	readable
	hidden
	link
	passage // an empty folder that must exist for a path to resolve, as a must for a/../b
)

// place is a path with no link in its folders.
type place struct {
	path   string
	use    use
	target string // of a link
}

// mostSteps bounds the links that are followed, since they may form a cycle.
const mostSteps = 255

// Within reports whether a path is a folder or lies below it. Both must be absolute and clean.
func Within(folder, path string) bool {
	rest, found := strings.CutPrefix(path, folder)
	return found && (rest == "" || rest[0] == '/' || folder == "/")
}

// IsSystem reports whether every program may read a path, which must have no link in it.
func IsSystem(path string) bool {
	return slices.ContainsFunc(system, func(folder string) bool { return Within(folder, path) })
}

// layOut returns the places for the mounts that are not moved, each folder before its contents.
// It drops a place that would change nothing, such as a readable file in a readable folder.
func layOut(policy Policy) (places []place) {
	var all []place
	for _, path := range system {
		all = append(all, follow(path, readable)...)
	}
	for _, m := range policy.Mounts {
		if m.At == "" && m.Writable {
			all = append(all, follow(m.Path, writable)...)
		} else if m.At == "" {
			all = append(all, follow(m.Path, readable)...)
		}
	}
	for _, path := range policy.Hidden {
		all = append(all, slices.DeleteFunc(follow(path, hidden), func(p place) bool { return p.use != hidden })...)
	}
	slices.SortFunc(all, func(a, b place) int { return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.use, b.use)) })
	uses := map[string]use{}
	same := func(a, b place) bool { return a.path == b.path && (a.use == passage) == (b.use == passage) }
	for _, p := range slices.CompactFunc(all, same) {
		outer := enclosingUse(uses, p.path)
		if p.use == link || p.use == passage {
			if outer == hidden { // otherwise a mount shows the real one
				places = append(places, p)
			}
		} else if p.use != outer {
			places = append(places, p)
			uses[p.path] = p.use
		}
	}
	return places
}

// enclosingUse returns the use of the nearest folder around a path that has one.
func enclosingUse(uses map[string]use, path string) use {
	for path != "/" {
		path = filepath.Dir(path)
		if found, known := uses[path]; known {
			return found
		}
	}
	return hidden
}

// follow returns each link and passage on the way to a path, and then the file or folder itself.
// It is empty if there is none.
func follow(path string, as use) (places []place) {
	if !filepath.IsAbs(path) {
		path, _ = filepath.Abs(path) // without a working folder, nothing is found
	}
	at, rest := "/", strings.Split(path, "/")
	for len(rest) > 0 {
		if rest[0] == ".." {
			places = append(places, place{path: at, use: passage})
		}
		next := filepath.Join(at, rest[0])
		rest = rest[1:]
		info, err := os.Lstat(next)
		if err != nil || path == "" || len(places) > mostSteps {
			return nil
		}
		if info.Mode()&os.ModeSymlink == 0 {
			at = next
			continue
		}
		target, err := os.Readlink(next)
		if err != nil {
			return nil
		}
		places = append(places, place{next, link, target})
		rest = append(strings.Split(target, "/"), rest...)
		if filepath.IsAbs(target) {
			at = "/"
		}
	}
	return append(places, place{path: at, use: as})
}

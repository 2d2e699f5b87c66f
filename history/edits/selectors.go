package edits

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/nearest"
	"asbefore/internal/result"
)

// Selectors limit a run. PATH takes the edits in a file or folder. PATH::NAME takes a callable, or a class's methods,
// edited or not.
type Selectors []string

// Takes reports whether the selectors take a name in a file. If there are none, they take all.
func (s Selectors) Takes(file, name string) bool {
	return len(s) == 0 || s.Names(file, name) || slices.ContainsFunc(s, func(selector string) bool {
		place := path.Clean(selector)
		return !strings.Contains(selector, "::") && (place == "." || strings.HasPrefix(file+"/", place+"/"))
	})
}

// Names reports whether a selector names a callable or its class.
func (s Selectors) Names(file, name string) bool {
	return slices.ContainsFunc(s, func(selector string) bool {
		place, within, named := strings.Cut(selector, "::")
		member, isInside := strings.CutPrefix(name, within+".")
		isMember := isInside && !strings.Contains(member, "<locals>")
		return named && path.Clean(place) == file && (name == within || isMember)
	})
}

// PointInto reports whether a selector names a file that is inert by its place, or a folder that is.
func (s Selectors) PointInto(p *project.Project, file string) bool {
	return slices.ContainsFunc(s, func(selector string) bool {
		place, _, _ := strings.Cut(selector, "::")
		place = path.Clean(place)
		return place == file || strings.HasPrefix(file, place+"/") && placeOf(p, place+"/module.py") != ""
	})
}

// Named returns the callables that the selectors name, and the modules that they name or cannot look into.
// It fails if a selector matches nothing.
func (l *Ledger) Named(selectors Selectors) (pairs []*Pair, modules []*project.Module, _ error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, selector := range selectors {
		file, name, hasName := strings.Cut(selector, "::")
		file = path.Clean(file)
		if !l.hasPath(file, !hasName) {
			files := slices.Concat(l.new.Paths(), l.old.Paths())
			hint := nearest.Hint(file, files, "give a path from the repository's root")
			return nil, nil, fmt.Errorf("no file matches %q in either revision%s", file, hint)
		}
		if m := l.namedModule(file, name); m != nil {
			modules = append(modules, m)
			continue
		}
		matches, others := l.namedCallables(file, name)
		if len(matches) == 0 && hasName && name != result.FileEdit && name != result.ModuleEdit {
			hint := nearest.Hint(name, others, "name it as function or Class.method")
			return nil, nil, fmt.Errorf("%s has no callable %q in either revision%s", file, name, hint)
		}
		for _, c := range matches {
			if pair := l.pairOf(c); !slices.Contains(pairs, pair) {
				pairs = append(pairs, pair)
			}
		}
	}
	return pairs, modules, nil
}

// namedModule returns the module in a file if the selector names it as a whole, or if a version of it does not parse.
func (l *Ledger) namedModule(file, name string) *project.Module {
	for _, m := range l.modulesAt(file) {
		other := l.otherModule(m)
		if m.Err != nil || other != nil && other.Err != nil || name == result.ModuleEdit {
			return m
		}
	}
	return nil
}

// namedCallables returns the callables of a file that have a name or are in the class of that name, and the names of
// the others.
func (l *Ledger) namedCallables(file, name string) (matches []*project.Callable, others []string) {
	for _, m := range l.modulesAt(file) {
		for _, c := range m.Callables() {
			if c.Name == name || c.Class != nil && c.Class.Name == name {
				matches = append(matches, c)
			} else {
				others = append(others, c.Name)
			}
		}
	}
	return matches, others
}

// modulesAt returns the modules that the two revisions have in a file, the new one first.
func (l *Ledger) modulesAt(file string) []*project.Module {
	both := []*project.Module{l.new.Module(file), l.old.Module(file)}
	return slices.DeleteFunc(both, func(m *project.Module) bool { return m == nil })
}

// hasPath reports whether either revision has a file, or with orFolder a folder, at a path.
func (l *Ledger) hasPath(place string, orFolder bool) bool {
	files := slices.Concat(l.new.Paths(), l.old.Paths(), l.new.Data(), l.old.Data())
	return slices.ContainsFunc(files, func(file string) bool {
		return file == place || orFolder && (place == "." || strings.HasPrefix(file, place+"/"))
	})
}

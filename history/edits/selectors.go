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
		return named && path.Clean(place) == file && (name == within || strings.HasPrefix(name, within+".") && !strings.Contains(name[len(within):], "<locals>"))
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
		place, name, named := strings.Cut(selector, "::")
		if place = path.Clean(place); !l.holds(place, !named) {
			hint := nearest.Hint(place, slices.Concat(l.new.Paths(), l.old.Paths()), "give a path from the repository's root")
			return nil, nil, fmt.Errorf("no file matches %q in either revision%s", place, hint)
		}
		var names []string
		found := !named || name == result.FileEdit || name == result.ModuleEdit
		for _, p := range []*project.Project{l.new, l.old} {
			m := p.Module(place)
			if m == nil {
				continue
			}
			if other := l.otherModule(m); m.Err != nil || other != nil && other.Err != nil || name == result.ModuleEdit {
				modules, found = append(modules, m), true
				break
			}
			for _, c := range m.Callables() {
				names = append(names, c.Name)
				if c.Name == name || c.Class != nil && c.Class.Name == name {
					if found = true; !slices.Contains(pairs, l.pairOf(c)) {
						pairs = append(pairs, l.pairOf(c))
					}
				}
			}
		}
		if !found {
			return nil, nil, fmt.Errorf("%s has no callable %q in either revision%s", place, name, nearest.Hint(name, names, "name it as function or Class.method"))
		}
	}
	return pairs, modules, nil
}

func (l *Ledger) holds(place string, orFolder bool) bool {
	return slices.ContainsFunc(slices.Concat(l.new.Paths(), l.old.Paths(), l.new.Data(), l.old.Data()), func(file string) bool {
		return file == place || orFolder && (place == "." || strings.HasPrefix(file, place+"/"))
	})
}

package edits

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"asbefore/internal/nearest"
	"asbefore/internal/project"
	"asbefore/internal/surface"
)

// Selection is what a run compares.
type Selection struct {
	Pairs []*Pair
	// Added and Removed get no verdict: added callables, and private ones that are gone.
	// A private one with a new signature is in both.
	Added, Removed []*project.Callable
	// Untouched are the other callables of the same files that both versions have.
	Untouched []*Pair
	// Broken holds the edited or selected files that do not parse.
	Broken []*project.Module
}

// Select returns the callables that changed or that reach a change, tests aside.
// A selector PATH limits them to a file or folder; PATH::QUALNAME takes a callable, or a class's methods, changed or not.
func (c *Ledger) Select(selectors []string) (Selection, error) {
	return c.SelectBy(selectors, time.Time{})
}

// SelectBy is Select with a deadline, unless that is zero. Past it, a callable is taken without asking what it reaches.
func (c *Ledger) SelectBy(selectors []string, deadline time.Time) (Selection, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := &selector{Ledger: c, taken: map[*Pair]bool{}, passed: map[*Pair]bool{}, surface: surface.Of(c.old), deadline: deadline}
	s.listed, s.dataChanged = map[*project.Callable]bool{}, sync.OnceValue(c.dataChanged)
	s.codeEdited = c.codeEdited()
	if len(selectors) == 0 && (!c.Unedited() || s.dataChanged()) {
		selectors = []string{"."}
	}
	for _, text := range selectors {
		if err := s.take(text); err != nil {
			return Selection{}, err
		}
	}
	s.Include()
	return s.Selection, nil
}

// Include adds pairs, and keeps all in the order of the source.
func (s *Selection) Include(pairs ...*Pair) {
	for _, p := range pairs {
		if !slices.Contains(s.Pairs, p) {
			s.Pairs = append(s.Pairs, p)
		}
	}
	slices.SortStableFunc(s.Pairs, func(a, b *Pair) int {
		return cmp.Or(cmp.Compare(a.either().Module.Path, b.either().Module.Path), a.either().Node.Line-b.either().Node.Line)
	})
}

type selector struct {
	*Ledger
	Selection
	taken    map[*Pair]bool
	passed   map[*Pair]bool
	surface  *surface.Surface           // of the old version
	listed   map[*project.Callable]bool // as added or removed
	deadline time.Time

	codeEdited  bool
	dataChanged func() bool
}

func (s *selector) take(text string) error {
	place, name, named := strings.Cut(text, "::")
	place = path.Clean(place)
	var modules []*project.Module
	matched := false
	for _, p := range []*project.Project{s.new, s.old} {
		var files []string
		for _, file := range p.Paths() {
			if file == place || !named && (place == "." || strings.HasPrefix(file, place+"/")) {
				matched = true
				// Tests count where the selector itself points into them.
				if (file == place || !p.IsTest(file) || place != "." && p.IsTest(place+"/module.py")) && (named || s.anyEdit(file)) {
					files = append(files, file)
				}
			}
		}
		modules = append(modules, p.Modules(files)...)
	}
	if !matched {
		return fmt.Errorf("no Python file matches %q in either revision%s", place, nearest.Hint(place, slices.Concat(s.new.Paths(), s.old.Paths()), "give a path from the repository's root"))
	}
	modules = slices.DeleteFunc(modules, func(m *project.Module) bool { return s.isBroken(m, m.Path == place) })
	if named {
		return s.takeNamed(modules, place, name)
	}
	for _, m := range modules {
		for _, callable := range m.Callables() {
			s.consider(s.pairOf(callable))
		}
	}
	return nil
}

// anyEdit reports whether any edit could affect a file.
func (s *selector) anyEdit(file string) bool {
	_, inOld := slices.BinarySearch(s.edited[0], file)
	_, inNew := slices.BinarySearch(s.edited[1], file)
	return s.codeEdited || inOld || inNew || s.dataChanged()
}

// isBroken reports whether a module or its counterpart does not parse, and lists the newer of those that do not.
func (s *selector) isBroken(m *project.Module, selected bool) bool {
	both := s.both(m)
	for _, form := range slices.Backward(both[:]) {
		if module, ok := form.(*project.Module); ok && module.Err != nil {
			if (selected || s.isEdited(module)) && !slices.Contains(s.Broken, module) {
				s.Broken = append(s.Broken, module)
			}
			return true
		}
	}
	return false
}

func (s *selector) takeNamed(modules []*project.Module, place, name string) error {
	var names []string
	found := len(modules) == 0 // the file is broken
	for _, m := range modules {
		for _, callable := range m.Callables() {
			names = append(names, callable.Name)
			if callable.Name == name || callable.Class != nil && callable.Class.Name == name {
				found = true
				s.add(s.pairOf(callable))
			}
		}
	}
	if !found {
		return fmt.Errorf("%s has no callable %q in either revision%s", place, name, nearest.Hint(name, names, "name it as function or Class.method"))
	}
	return nil
}

func (s *selector) add(p *Pair) {
	if !s.taken[p] {
		s.taken[p] = true
		s.Pairs = append(s.Pairs, p)
	}
}

// consider takes a pair that nobody named, if it changed or is affected.
func (s *selector) consider(p *Pair) {
	callable := p.either()
	listed := func(list *[]*project.Callable, c *project.Callable) {
		if c != nil && c.Name != project.ModuleCode && !c.Dead && !s.listed[c] {
			*list, s.listed[c] = append(*list, c), true
		}
	}
	switch {
	case s.taken[p] || s.passed[p]:
	case p.Old == nil || p.New == nil && (callable.Private() || callable.Dead || callable.Name == project.ModuleCode),
		p.New != nil && p.Old.Private() && Binds(p) != "" && !s.surface.Public(p.Old):
		listed(&s.Added, p.New)
		listed(&s.Removed, p.Old)
	case callable.Parent == nil && !s.deadline.IsZero() && time.Now().After(s.deadline):
		s.add(p)
	case p.New == nil || !s.sameCode(p) || s.namesake(p.Old) == nil || callable.Name != project.ModuleCode && sourceOf(p.Old) != sourceOf(p.New):
		s.add(p)
	case callable.Parent == nil && !s.isStill(s.unit(runs, callable, "")) && !s.identical(p): // the enclosing function stands for an unchanged nested one
		s.add(p)
	default:
		s.passed[p], s.Untouched = true, append(s.Untouched, p)
	}
}

// sourceOf returns the lines of a def, with its decorators.
func sourceOf(c *project.Callable) string {
	first := c.Node.Line
	if decorator := c.Node.Child("decorator_list"); decorator != nil {
		first = decorator.Line
	}
	return strings.Join(c.Module.Lines(first, c.Node.EndLine), "\n")
}

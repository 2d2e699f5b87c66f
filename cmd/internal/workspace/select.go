package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/contract"
	"asbefore/internal/nearest"
	"asbefore/internal/python"
	"asbefore/internal/result"
)

// GuardMark is the first line of every module that "asbefore guard" writes.
const GuardMark = `"""Guards written by "asbefore guard". Do not edit: run it again.`

// IsGuardModule reports whether a file starts with GuardMark. Selecting a folder leaves such files out.
func IsGuardModule(text string) bool {
	return strings.HasPrefix(strings.TrimPrefix(text, "\ufeff"), GuardMark)
}

// Selection is what the arguments select in a folder.
type Selection struct {
	// Modules are all that the selectors touch, by path.
	Modules  []*project.Module
	Subjects []Subject
	// Omitted counts the functions of selected files that are trusted, or have no contract beside some that do.
	Omitted int
	// Partial means that the contracts of some subjects are not all read, and that those of the others are.
	Partial bool
}

// Subject is a callable with its contract, or a module that cannot be read, and then Contract is nil.
type Subject struct {
	Module   *project.Module
	Contract *contract.Contract
}

// Faults returns what is malformed in the subject's own contract, or was not read. It cannot be verified, then.
func (s Subject) Faults() contract.Malformed {
	if s.Contract == nil {
		return nil
	}
	return slices.Concat(s.Contract.Unread, s.Contract.Doubtful)
}

// Select reads the contracts of the selected files, in a folder that has been loaded. It fails if nothing is selected.
// With a contract.Malformed error, it also returns what it had selected by then.
func (w *Workspace) Select() (*Selection, error) {
	whole, named, err := w.resolveSelectors()
	if err != nil {
		return nil, err
	}
	byPath := func(a, b *project.Module) int { return cmp.Compare(a.Path, b.Path) }
	selection := &Selection{Modules: slices.SortedFunc(maps.Keys(whole), byPath)}
	claims := w.Claims
	reader, err := contract.NewReader(w.New, contract.Options{
		Overlays: w.Overlays, Requires: claims.Requires, Ensures: claims.Ensures,
		File: claims.File, Candidates: claims.Candidates,
		Given: func(c *project.Callable) bool { return named[c] || whole[c.Module] && IsImportable(c) },
	})
	if err != nil {
		return selection, err
	}
	w.Contracts = [2]*contract.Reader{reader, reader}
	var incomplete contract.Malformed
	for _, m := range selection.Modules {
		err := w.selectIn(m, whole[m], named, selection)
		malformed, ok := errors.AsType[contract.Malformed](err)
		if incomplete = append(incomplete, malformed...); err != nil && !ok {
			return selection, err
		}
	}
	modulesAreRead := incomplete == nil
	if len(selection.Subjects) == 0 && modulesAreRead {
		return nil, fmt.Errorf("there is no function to verify in %s; "+
			"name a file that has some, or that the settings do not leave out", w.Revisions.New.Name)
	}
	for _, subject := range selection.Subjects {
		incomplete = append(incomplete, subject.Faults()...)
	}
	isWhole := func(s Subject) bool { return s.Faults() == nil }
	selection.Partial = modulesAreRead && incomplete != nil && slices.ContainsFunc(selection.Subjects, isWhole)
	return selection, incomplete.Err()
}

// selectIn adds the subjects of one module to a selection.
func (w *Workspace) selectIn(m *project.Module, whole bool, named map[*project.Callable]bool, into *Selection) error {
	if m.Err != nil {
		into.Subjects = append(into.Subjects, Subject{Module: m})
		return nil
	}
	reader := w.Contracts[1]
	if err := reader.Check(m); err != nil {
		return err
	}
	everyFunction := w.Claims.All || !reader.Has(m)
	for _, callable := range m.Callables()[1:] {
		c, err := reader.Of(callable)
		if err != nil {
			return err
		}
		hasContract := !c.Empty() || len(c.Unread) > 0
		forItsContract := hasContract && !callable.Dead && (w.Claims.All || !c.Trusted)
		wanted := !c.Abstract && (forItsContract || everyFunction && IsImportable(callable))
		inScope := whole && !w.LeftOut(m.Path, callable.Name)
		switch {
		case named[callable] || inScope && wanted:
			into.Subjects = append(into.Subjects, Subject{Module: m, Contract: c})
		case inScope && IsImportable(callable) && !c.Abstract:
			into.Omitted++
		}
	}
	return nil
}

// resolveSelectors returns the modules that the selectors touch, with whether each is selected whole,
// and the callables that they name.
func (w *Workspace) resolveSelectors() (whole map[*project.Module]bool, named map[*project.Callable]bool, _ error) {
	whole, named = map[*project.Module]bool{}, map[*project.Callable]bool{}
	for i, selector := range w.Selectors() {
		place, name, hasName := strings.Cut(selector, "::")
		found := false
		for _, file := range w.New.Paths() {
			if file == place || !hasName && w.folderSelects(place, file) {
				m := w.New.Module(file)
				whole[m] = whole[m] || !hasName
				found = true
			}
		}
		if !found {
			return nil, nil, fmt.Errorf("%s selects no Python file; "+
				"name a .py file, PATH.py::QUALNAME, or a folder with more than tests", w.Args[i])
		}
		if m := w.New.Module(place); hasName && m.Err == nil {
			callables, err := namedIn(m, name)
			if err != nil {
				return nil, nil, err
			}
			for _, c := range callables {
				named[c] = true
			}
		}
	}
	return whole, named, nil
}

// folderSelects reports whether naming a folder selects a file. Tests count only if the folder is one of tests.
func (w *Workspace) folderSelects(folder, file string) bool {
	if !w.folder.Selects(folder, file) {
		return false
	}
	if w.New.IsTest(file) && (folder == "." || !w.New.IsTest(folder+"/module.py")) {
		return false
	}
	text, _ := w.New.Source(file) // one that cannot be read gets a result that says so
	return !IsGuardModule(text)
}

// namedIn returns a module's function of that name, or the methods of its class.
func namedIn(m *project.Module, name string) (found []*project.Callable, _ error) {
	var names []string
	for _, c := range m.Callables()[1:] {
		names = append(names, c.Name)
		if c.Name == name || c.Class != nil && c.Class.Name == name && !c.Dead {
			found = append(found, c)
		}
	}
	if found == nil {
		hint := nearest.Hint(name, names, "name it as function or Class.method")
		return nil, fmt.Errorf("%s has no callable %q%s", m.Path, name, hint)
	}
	return found, nil
}

// IsImportable reports whether a callable is a function that exists once its module is imported.
func IsImportable(c *project.Callable) bool {
	return project.IsDef(c.Node) && c.Parent == nil && !c.Dead
}

// Unreadable gives an unproved result for a file that cannot be read or parsed.
func Unreadable(m *project.Module) result.Result {
	r := result.Result{Path: m.Path, Name: project.ModuleCode, Line: 1}
	r.Verdict, r.Code = result.Unsupported, result.CodeUnreadable
	r.Reason = fmt.Sprintf("it cannot be read: %v", m.Err)
	if syntax, ok := errors.AsType[*python.SyntaxError](m.Err); ok {
		r.Line = max(syntax.Line, 1)
		r.Reason = fmt.Sprintf("it does not parse: %v; correct it, or name a newer Python with --python", syntax)
	}
	return r
}

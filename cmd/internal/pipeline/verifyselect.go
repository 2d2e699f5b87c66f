package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"asbefore/cmd/internal/guard"
	"asbefore/history"
	"asbefore/history/edits"
	"asbefore/internal/analysis/project"
	"asbefore/internal/contract"
	"asbefore/internal/nearest"
	"asbefore/internal/python"
	"asbefore/internal/result"
)

// read loads the project and its contracts, and makes a task for each selected callable. The caller closes the folder, if there is one.
func (v *verification) read(ctx context.Context, given Options, claims Claims) (*history.Folder, error) {
	v.Progress("reading the code", 0, 0)
	v.claims = &claims
	if len(v.Args) == 0 {
		return nil, errors.New("nothing to verify; name a file, a folder or a callable")
	}
	tree, selectors, err := history.Local(ctx, v.Args)
	if err != nil {
		return nil, err
	}
	revision := history.Revision{Name: strings.Join(v.Args, " "), FS: tree.FS}
	v.revisions = &history.Pair{Old: revision, New: revision, Selectors: selectors, WorkTree: tree.Root}
	if err = v.configure(given); err != nil {
		return tree, err
	}
	if v.python, err = python.Start(ctx, v.Python); err != nil {
		return tree, err
	}
	if v.recalled = v.recallReport(tree.Root); v.recalled != nil {
		return tree, nil
	}
	if v.new, err = project.Load(tree.FS, v.python); err != nil {
		return tree, err
	}
	v.old = v.new
	if v.ledger, err = edits.Compare(v.new, v.new); err != nil {
		return tree, err
	}
	return tree, v.choose(tree, claims)
}

// choose reads the contracts of the selected files, and makes the tasks.
func (v *verification) choose(tree *history.Folder, claims Claims) error {
	files, named, err := v.selection(tree)
	if err != nil {
		return err
	}
	reader, err := contract.NewReader(v.new, contract.Options{
		Overlays: v.Overlays, Requires: claims.Requires, Ensures: claims.Ensures, File: claims.File, Candidates: claims.Candidates,
		Given: func(c *project.Callable) bool { return named[c] || files[c.Module] && standsAlone(c) },
	})
	if err != nil {
		return err
	}
	v.contracts = [2]*contract.Reader{reader, reader}
	var incomplete contract.Malformed
	for _, m := range slices.SortedFunc(maps.Keys(files), func(a, b *project.Module) int { return cmp.Compare(a.Path, b.Path) }) {
		if m.Err != nil {
			v.addTask(unreadable(m), nil, nil).listed = true
			continue
		}
		if err := reader.Check(m); err != nil {
			return err
		}
		everyOne := claims.All || !reader.Has(m)
		for _, callable := range m.Callables()[1:] {
			c, err := reader.Of(callable)
			if err != nil {
				return err
			}
			claimed := !c.Empty() || len(c.Unread) > 0
			wanted := claimed && !callable.Dead && (claims.All || !c.Trusted) || everyOne && standsAlone(callable)
			switch inFile := files[m] && !v.leftOut(m.Path, callable.Name); {
			case named[callable] || inFile && wanted:
				v.addClaim(c)
				incomplete = append(incomplete, c.Unread...)
				incomplete = append(incomplete, c.Doubtful...)
			case inFile && standsAlone(callable):
				v.passedOver++
			}
		}
	}
	if err := incomplete.Err(); err != nil {
		return err
	}
	if len(v.tasks) == 0 {
		return fmt.Errorf("there is no function to verify in %s; name a file that has some, or that the settings do not leave out", v.revisions.New.Name)
	}
	return nil
}

// selection returns the modules that the selectors touch, with whether each is selected whole, and the callables that they name.
func (v *verification) selection(tree *history.Folder) (files map[*project.Module]bool, named map[*project.Callable]bool, _ error) {
	p, files, named := v.new, map[*project.Module]bool{}, map[*project.Callable]bool{}
	for i, selector := range v.revisions.Selectors {
		place, name, hasName := strings.Cut(selector, "::")
		found := false
		for _, file := range p.Paths() {
			below := !hasName && tree.Selects(place, file)
			// Tests count where the selector itself points into them.
			if file == place || below && (!p.IsTest(file) || place != "." && p.IsTest(place+"/module.py")) && !isGuard(p, file) {
				files[p.Module(file)], found = files[p.Module(file)] || !hasName, true
			}
		}
		if !found {
			return nil, nil, fmt.Errorf("%s selects no Python file; name a .py file, PATH.py::QUALNAME, or a folder with more than tests", v.Args[i])
		}
		if m := p.Module(place); hasName && m.Err == nil {
			callables, err := namedIn(m, name)
			if err != nil {
				return nil, nil, err
			}
			for _, c := range callables {
				named[c] = true
			}
		}
	}
	return files, named, nil
}

func isGuard(p *project.Project, file string) bool {
	text, _ := p.Source(file) // one that cannot be read gets a result that says so
	return guard.IsModule(text)
}

// namedIn returns a module's function of that name, or the methods of its class.
func namedIn(m *project.Module, name string) (found []*project.Callable, _ error) {
	var names []string
	for _, c := range m.Callables()[1:] {
		if names = append(names, c.Name); c.Name == name || c.Class != nil && c.Class.Name == name && !c.Dead {
			found = append(found, c)
		}
	}
	if found == nil {
		return nil, fmt.Errorf("%s has no callable %q%s", m.Path, name, nearest.Hint(name, names, "name it as function or Class.method"))
	}
	return found, nil
}

// standsAlone reports whether a callable is a function that exists once its module is imported.
func standsAlone(c *project.Callable) bool {
	return project.IsDef(c.Node) && c.Parent == nil && !c.Dead
}

func (v *verification) addClaim(c *contract.Contract) {
	pair := &edits.Pair{Old: c.Callable, New: c.Callable}
	t := v.addTask(v.describe(pair), nil, pair)
	t.listed = true
	t.Contract, t.Domain, t.OldSource = claim(c), typedDomain(c, v.Assume), result.Source{}
	if c.Unaccepted {
		t.Notes = append(t.Notes, "its contract is a candidate that nobody has accepted")
	} else if !v.claims.Candidates && v.isStored(c.Callable, contract.Candidate) && !v.isStored(c.Callable, contract.Accepted) {
		t.Notes = append(t.Notes, "its candidate contract was not used; review it, and run `asbefore accept`")
	}
}

func (v *verification) isStored(c *project.Callable, stage contract.Stage) bool {
	_, err := fs.Stat(v.new.FS, stage.Path(c))
	return err == nil
}

// typedDomain lists the parameters, with the types that the contract gives in place of their annotations.
func typedDomain(c *contract.Contract, assume []string) string {
	var params []string
	for _, param := range c.Callable.Node.Params() {
		text := stars[param.Kind] + param.Name
		if given, ok := c.Types[param.Name]; ok {
			text += ": " + given.String()
		} else if param.Annotation != nil {
			text += ": " + c.Callable.Module.Annotation(param.Annotation).String()
		}
		params = append(params, text)
	}
	return strings.TrimSuffix(strings.Join(params, ", ")+" where "+strings.Join(assume, " and "), " where ")
}

// unreadable gives an unproved result for a file that cannot be read or parsed.
func unreadable(m *project.Module) result.Result {
	r := result.Result{Path: m.Path, Name: project.ModuleCode, Line: 1, Verdict: result.Unsupported, Code: result.CodeUnreadable}
	r.Reason = fmt.Sprintf("it cannot be read: %v", m.Err)
	if syntax, ok := errors.AsType[*python.SyntaxError](m.Err); ok {
		r.Line, r.Reason = max(syntax.Line, 1), fmt.Sprintf("it does not parse: %v; correct it, or name a newer Python with --python", syntax)
	}
	return r
}

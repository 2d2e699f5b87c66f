package contract

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pytoken"
)

// This file restates a clause that was written elsewhere, on a class or on an overridden method, for one callable.

// homeOf returns the reading in which a module's clauses are read: only its comments and spec functions are known.
func (r *reading) homeOf(m *project.Module) *reading {
	if m == r.module {
		return r
	}
	if r.homes[m] == nil {
		r.homes[m] = newReading(m)
		r.homes[m].readSpecs(nil)
	}
	return r.homes[m]
}

// moved restates a clause of another scope. Subjects are what takes the place of its variables.
func (d *draft) moved(e *Expr, home *reading, subjects map[string]string) (*Expr, error) {
	out := &Expr{Text: e.Text, Pos: e.Pos, Invariant: e.Invariant}
	for _, old := range e.Olds {
		old, err := d.moved(old, home, subjects)
		if err != nil {
			return nil, err
		}
		out.Olds = append(out.Olds, old)
	}
	var used []string // the names in the subjects
	values := map[string]string{}
	for _, name := range e.Names {
		subject := cmp.Or(subjects[name], name)
		if subject != name {
			values[name] = subject
		}
		used = append(used, pytoken.BareNames(subject)...)
		out.Names = append(out.Names, subject)
	}
	if err := d.moveGlobals(e, home, used, values); err != nil {
		return nil, err
	}
	out.Python = substituted(e, values, used)
	if slices.ContainsFunc(out.Names, func(name string) bool { return !pytoken.IsName(name) }) {
		return out, nil // it is only a part of a clause, which has yet to be read
	}
	return out, out.parse(d.module.Project.Python)
}

// moveGlobals adds to values the constants that the callable cannot name. It fails if it cannot name another global.
func (d *draft) moveGlobals(e *Expr, home *reading, used []string, values map[string]string) (err error) {
	hidden := slices.Concat(d.before().variables, used, []string{Result})
	e.Lambda.Walk(func(n *pyast.Node) bool {
		name := n.ID()
		if !n.Is(pyast.Name) || !project.IsGlobal(n.In, name) {
			return true
		}
		there := home.module.Global(name)
		isSpec := slices.Contains(home.specNames, name) || slices.Contains(d.specNames, name)
		isSame := home == d.reading || !isSpec && isSameGlobal(there, d.module.Global(name))
		switch constant, isConstant := there.(project.Const); {
		case isSame && !slices.Contains(hidden, name):
		case isConstant:
			values[name] = "(" + constant.String() + ")"
		default:
			err = problemAt(e.Pos, "this clause also holds of %s, where %q has another meaning or none; "+
				"import it there, or rename what hides it", d.Callable, name)
		}
		return true
	})
	return err
}

func isSameGlobal(a, b project.Value) bool {
	switch a := a.(type) {
	case project.Const, project.Tuple:
		return false
	case project.Table:
		other, ok := b.(project.Table)
		return ok && a.Variable == other.Variable
	}
	return a == b
}

// substituted gives an expression with values in place of some of its free names. Where it binds a name that the
// values use, it becomes the body of a lambda.
func substituted(e *Expr, values map[string]string, used []string) string {
	if len(values) == 0 {
		return e.Python
	}
	head := len("lambda " + strings.Join(e.Names, ", ") + ": ")
	at, inPlace := map[int]string{}, true
	e.Lambda.Walk(func(n *pyast.Node) bool {
		switch name := n.ID(); {
		case n.Is(pyast.JoinedStr) || n.Line > 1 || n.Is(pyast.Lambda) && n != e.Lambda:
			inPlace = false
		case !n.Is(pyast.Name):
		case !project.IsGlobal(n.In, name) && n.In.Owner(name) != e.Lambda.Scope:
			inPlace = inPlace && !slices.Contains(used, name)
		case values[name] != "":
			at[n.Col-head] = name
		}
		return true
	})
	if !inPlace {
		var names, args []string
		for _, name := range slices.Sorted(maps.Keys(values)) {
			names, args = append(names, name), append(args, values[name])
		}
		return "(lambda " + strings.Join(names, ", ") + ": " + e.Python + ")(" + strings.Join(args, ", ") + ")"
	}
	text := e.Python
	for _, col := range slices.Backward(slices.Sorted(maps.Keys(at))) {
		text = text[:col] + values[at[col]] + text[col+len(at[col]):]
	}
	return text
}

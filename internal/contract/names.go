package contract

import (
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// This file says what a name in an annotation, a decorator or a clause stands for.

// spelling returns the last part of a name, as it was before any "import as",
// and the outside package that it comes from.
func spelling(m *project.Module, n *pyast.Node) (name, from string) {
	switch v := m.AsGlobal(n).(type) {
	case project.External:
		from, _, _ = strings.Cut(v.Name, ".")
		return v.Name[strings.LastIndexByte(v.Name, '.')+1:], from
	case *project.Class:
		return v.Node.Name(), ""
	case *project.Callable:
		return v.Node.Name(), ""
	}
	return n.ID() + n.Attr(), ""
}

// aliased returns the expression that a global stands for, even if only for type checkers, or nil.
func aliased(v project.Value, depth int) (text, *pyast.Node) {
	variable, ok := v.(project.Variable)
	if !ok || variable.Module == nil || variable.Module.Err != nil || depth > mostAliases {
		return text{}, nil
	}
	m := variable.Module
	binders := bindersOf(m, variable.Name)
	if len(binders) != 1 {
		return text{}, nil
	}
	switch statement := m.Parent(binders[0]); {
	case statement.Is(pyast.Assign, pyast.AnnAssign, pyast.TypeAlias):
		return textOf(m), statement.Value()
	case statement.Is(pyast.ImportFrom):
		imported, _ := m.Imported(statement, binders[0])
		return aliased(imported, depth+1)
	}
	return text{}, nil
}

// bindersOf returns the nodes that bind a global at the level of its module.
func bindersOf(m *project.Module, name string) (binders []*pyast.Node) {
	m.Tree.Walk(func(n *pyast.Node) bool {
		if n.Binds() == name {
			binders = append(binders, n)
		}
		return !project.IsDef(n) && !n.Is(pyast.ClassDef)
	})
	return binders
}

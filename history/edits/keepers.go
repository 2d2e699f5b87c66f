package edits

import (
	"slices"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// This file finds the globals in which code puts a function or an instance away, for other code to run.

// keepersOf returns the globals in which the statement around a use may keep it, or what calling it gives.
func keepersOf(use project.Site) []holder {
	m, n := use.Module, use.Node
	for m.Parent(n) != nil && !n.Is("Assign", "AnnAssign", "AugAssign", "Expr") {
		if n = m.Parent(n); len(n.List("body")) > 0 && !n.Is("Lambda", "IfExp") {
			return nil
		}
	}
	if n.Is("Expr") && n.Child("value").Child("func") == use.Node {
		return nil
	}
	return keepersIn(m, n)
}

// keepersIn returns the containers that some code fills and the globals that it rebinds, itself or in a function that it names.
func keepersIn(m *project.Module, code *pyast.Node) (keepers []holder) {
	add := func(m *project.Module, n *pyast.Node) bool {
		if !n.Is("Name", "Attribute") || n.In == nil {
			return true
		}
		if n.Is("Name") && n.Word("ctx") == "Store" && project.Deferred(n.In) && project.IsGlobal(n.In, n.LastName()) {
			keepers = append(keepers, holder{module: m, name: n.LastName()})
		} else if isFilled(m, n) {
			if v, ok := m.Resolve(n).(project.Variable); ok {
				keepers = append(keepers, holder{module: v.Module, name: topName(v.Name), keeps: true})
			}
		}
		return true
	}
	code.Walk(func(n *pyast.Node) bool {
		if n.Is("Name", "Attribute") && n.In != nil {
			if def, ok := m.Resolve(n).(*project.Callable); ok && (n == code || m.Parent(n).Child("func") == n) {
				def.Node.Walk(func(n *pyast.Node) bool { return add(def.Module, n) })
			}
		}
		return add(m, n)
	})
	return keepers
}

var fillers = []string{"add", "append", "appendleft", "extend", "insert", "setdefault", "update"}

// isFilled reports whether something is put into an expression's object here, or into one of its items.
func isFilled(m *project.Module, n *pyast.Node) bool {
	parent := m.Parent(n)
	if parent.Is("Subscript") && parent.Child("value") == n {
		return parent.Word("ctx") == "Store" || isFilled(m, parent)
	}
	return parent.Is("Attribute") && slices.Contains(fillers, parent.LastName())
}

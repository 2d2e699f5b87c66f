package changes

import (
	"slices"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// CPython names a variable in the message of an UnboundLocalError. This file finds those that may meet one.

// mayBeUnbound reports whether some use of a function's variable may come when it has no value.
func (s *scan) mayBeUnbound(v Local) bool {
	return s.changes.unbound.Get(v.Scope, func() map[string]bool {
		names := map[string]bool{}
		v.Scope.Node.Walk(func(n *pyast.Node) bool {
			name := n.Word("id")
			read := n.Word("ctx") == "Load" || s.module.Parent(n).Is("AugAssign")
			if n.Is("Name") && n.In != nil && !names[name] && n.In.Owner(name) == v.Scope {
				names[name] = n.Word("ctx") == "Del" || read && !s.isBoundAt(n, v.Scope.Node)
			}
			return true
		})
		return names
	})[v.Name]
}

// isBoundAt reports whether something around a name, or a statement before that, surely binds it.
func (s *scan) isBoundAt(use, owner *pyast.Node) bool {
	name := use.Word("id")
	binds := func(n *pyast.Node) bool { return surelyBinds(n, name) }
	unbinds := func(n *pyast.Node) bool { return n.Is("ExceptHandler") && n.Binds() == name }
	for n := use; n != owner; n = s.module.Parent(n) {
		parent := s.module.Parent(n)
		if inBody := slices.Contains(parent.List("body"), n); inBody && (unbinds(parent) ||
			slices.ContainsFunc(slices.Concat(parent.List("target"), parent.List("items"), parent.List("pattern")), binds)) {
			return true
		}
		for _, block := range []string{"body", "orelse", "finalbody"} {
			if at := slices.Index(parent.List(block), n); at > 0 && slices.ContainsFunc(parent.List(block)[:at], binds) {
				return !owner.Any(unbinds)
			}
		}
	}
	if !project.IsDef(owner) && !owner.Is("Lambda") { // a comprehension
		return true
	}
	return slices.ContainsFunc(owner.Params(), func(p pyast.Param) bool { return p.Name == name }) && !owner.Any(unbinds)
}

// surelyBinds reports whether a name is bound whenever a statement or a target comes to its end.
func surelyBinds(n *pyast.Node, name string) bool {
	block := func(statements []*pyast.Node) bool {
		return slices.ContainsFunc(statements, func(stmt *pyast.Node) bool {
			return stmt.Is("Return", "Raise", "Break", "Continue") || surelyBinds(stmt, name)
		})
	}
	switch n.Kind {
	case "If":
		return block(n.List("body")) && block(n.List("orelse"))
	case "Try":
		return block(slices.Concat(n.List("body"), n.List("orelse"))) &&
			!slices.ContainsFunc(n.List("handlers"), func(handler *pyast.Node) bool { return !block(handler.List("body")) })
	case "For", "AsyncFor", "While", "With", "AsyncWith", "TryStar", "Match", "Delete":
		return false
	}
	declares := n.Is("AnnAssign") && n.Child("value") == nil
	return !declares && slices.Contains(project.BoundBy(n), name) &&
		!n.Any(func(part *pyast.Node) bool { return part.Is("NamedExpr") && part.Child("target").Word("id") == name })
}

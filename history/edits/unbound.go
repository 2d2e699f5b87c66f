package edits

import (
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// CPython names a variable in the message of an UnboundLocalError. This file finds those that may meet one.

// mayBeUnbound reports whether some use of a function's variable may come when it has no value.
func (p *printer) mayBeUnbound(v Local) bool {
	return p.ledger.unbound.Get(v.Scope, func() map[string]bool {
		names, b := map[string]bool{}, bindingsIn(p.module, v.Scope.Node)
		v.Scope.Node.Walk(func(n *pyast.Node) bool {
			name := n.ID()
			read := n.Ctx() == pyast.Load || p.module.Parent(n).Is(pyast.AugAssign)
			if n.Is(pyast.Name) && n.In != nil && !names[name] && n.In.Owner(name) == v.Scope {
				names[name] = n.Ctx() == pyast.Del || read && !b.isBoundAt(n)
			}
			return true
		})
		return names
	})[v.Name]
}

// bindings says where a function or a comprehension binds its variables.
type bindings struct {
	module *project.Module
	owner  *pyast.Node
	places map[*pyast.Node]place
	caught map[string]bool // an except clause unbinds these when it ends
}

// place is where a statement stands in its block.
type place struct {
	inBody bool
	at     int
	first  map[string]int // the first statement of the block that surely binds each name
}

func bindingsIn(m *project.Module, owner *pyast.Node) bindings {
	b := bindings{m, owner, map[*pyast.Node]place{}, map[string]bool{}}
	owner.Walk(func(n *pyast.Node) bool {
		if n.Is(pyast.ExceptHandler) {
			b.caught[n.Binds()] = true
		}
		for _, block := range pyast.Blocks {
			if len(n.List(block)) == 0 {
				continue
			}
			first := map[string]int{}
			for at, stmt := range n.List(block) {
				b.places[stmt] = place{block == pyast.FieldBody, at, first}
				for _, name := range project.BoundBy(stmt) {
					if _, bound := first[name]; !bound && surelyBinds(stmt, name) {
						first[name] = at
					}
				}
			}
		}
		return true
	})
	return b
}

// isBoundAt reports whether something around a name, or a statement before that, surely binds it.
func (b bindings) isBoundAt(use *pyast.Node) bool {
	name := use.ID()
	binds := func(n *pyast.Node) bool { return surelyBinds(n, name) }
	for n := use; n != b.owner; n = b.module.Parent(n) {
		parent, place := b.module.Parent(n), b.places[n]
		if place.inBody && (parent.Is(pyast.ExceptHandler) && parent.Binds() == name ||
			slices.ContainsFunc(slices.Concat(parent.List(pyast.FieldTarget), parent.Items(), parent.List(pyast.FieldPattern)), binds)) {
			return true
		}
		if at, bound := place.first[name]; bound && at < place.at {
			return !b.caught[name]
		}
	}
	if !project.IsDef(b.owner) && !b.owner.Is(pyast.Lambda) { // a comprehension
		return true
	}
	return slices.ContainsFunc(b.owner.Params(), func(p pyast.Param) bool { return p.Name == name }) && !b.caught[name]
}

// surelyBinds reports whether a name is bound whenever a statement or a target comes to its end.
func surelyBinds(n *pyast.Node, name string) bool {
	block := func(statements []*pyast.Node) bool {
		return slices.ContainsFunc(statements, func(stmt *pyast.Node) bool {
			return stmt.Is(pyast.Return, pyast.Raise, pyast.Break, pyast.Continue) || surelyBinds(stmt, name)
		})
	}
	switch n.Kind {
	case pyast.If:
		return block(n.Body()) && block(n.OrElse())
	case pyast.Try:
		return block(slices.Concat(n.Body(), n.OrElse())) &&
			!slices.ContainsFunc(n.Handlers(), func(handler *pyast.Node) bool { return !block(handler.Body()) })
	case pyast.For, pyast.AsyncFor, pyast.While, pyast.With, pyast.AsyncWith, pyast.TryStar, pyast.Match, pyast.Delete:
		return false
	}
	declares := n.Is(pyast.AnnAssign) && n.Value() == nil
	return !declares && slices.Contains(project.BoundBy(n), name) &&
		!n.Any(func(part *pyast.Node) bool { return part.Is(pyast.NamedExpr) && part.Target().ID() == name })
}

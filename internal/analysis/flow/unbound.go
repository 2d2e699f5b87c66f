package flow

import (
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

type unboundKey struct{ scope *pyast.Scope }

// MayBeUnbound reports whether some use of a function's variable may come when it has no value.
// CPython then names the variable in the message of an UnboundLocalError.
func MayBeUnbound(m *project.Module, v Variable) bool {
	return project.Memo(m.Project, unboundKey{v.Scope}, func() map[string]bool { return unboundIn(m, v.Scope) })[v.Name]
}

func unboundIn(m *project.Module, scope *pyast.Scope) map[string]bool {
	names, b := map[string]bool{}, bindingsIn(m, scope.Node)
	scope.Node.Walk(func(n *pyast.Node) bool {
		name := n.ID()
		if n.Is(pyast.Name) && n.In != nil && !names[name] && n.In.Owner(name) == scope {
			isRead := n.Ctx() == pyast.Load || m.Parent(n).Is(pyast.AugAssign)
			names[name] = n.Ctx() == pyast.Del || isRead && !b.isBoundAt(n)
		}
		return true
	})
	return names
}

// bindings says where a function or a comprehension binds its variables.
type bindings struct {
	module    *project.Module
	owner     *pyast.Node
	positions map[*pyast.Node]position
	caught    map[string]bool // an except clause unbinds these when it ends
}

// position is where a statement stands in its block.
type position struct {
	inBody bool // as opposed to an else or a finally block
	index  int
	first  map[string]int // the first statement of the block that surely binds each name
}

func bindingsIn(m *project.Module, owner *pyast.Node) bindings {
	b := bindings{m, owner, map[*pyast.Node]position{}, map[string]bool{}}
	owner.Walk(func(n *pyast.Node) bool {
		if n.Is(pyast.ExceptHandler) {
			b.caught[n.Binds()] = true
		}
		for _, field := range pyast.Blocks {
			if block := n.List(field); len(block) > 0 {
				b.addBlock(block, field == pyast.FieldBody)
			}
		}
		return true
	})
	return b
}

func (b bindings) addBlock(block []*pyast.Node, isBody bool) {
	first := map[string]int{}
	for index, stmt := range block {
		b.positions[stmt] = position{isBody, index, first}
		for _, name := range project.BoundBy(stmt) {
			if _, isBound := first[name]; !isBound && surelyBinds(stmt, name) {
				first[name] = index
			}
		}
	}
}

// isBoundAt reports whether a statement around a name, or one before that, surely binds it.
func (b bindings) isBoundAt(use *pyast.Node) bool {
	name := use.ID()
	for n := use; n != b.owner; n = b.module.Parent(n) {
		at := b.positions[n]
		if parent := b.module.Parent(n); at.inBody && headerBinds(parent, name) {
			catchesAgain := func(stmt *pyast.Node) bool {
				return stmt.Any(func(n *pyast.Node) bool { return n.Is(pyast.ExceptHandler) && n.Binds() == name })
			}
			return !b.caught[name] || !slices.ContainsFunc(parent.Body(), catchesAgain)
		}
		if first, isBound := at.first[name]; isBound && first < at.index {
			return !b.caught[name]
		}
	}
	if !project.IsDef(b.owner) && !b.owner.Is(pyast.Lambda) { // a comprehension
		return true
	}
	isParameter := slices.ContainsFunc(b.owner.Params(), func(p pyast.Param) bool { return p.Name == name })
	return isParameter && !b.caught[name]
}

// headerBinds reports whether a for, with, except or case binds a name before its body runs.
func headerBinds(n *pyast.Node, name string) bool {
	if n.Is(pyast.ExceptHandler) {
		return n.Binds() == name
	}
	targets := slices.Concat(n.List(pyast.FieldTarget), n.Items(), n.List(pyast.FieldPattern))
	return slices.ContainsFunc(targets, func(target *pyast.Node) bool { return surelyBinds(target, name) })
}

// surelyBinds reports whether a name is bound whenever a statement or a target comes to its end.
func surelyBinds(n *pyast.Node, name string) bool {
	blockBinds := func(block []*pyast.Node) bool {
		return slices.ContainsFunc(block, func(stmt *pyast.Node) bool {
			return stmt.Is(pyast.Return, pyast.Raise, pyast.Break, pyast.Continue) || surelyBinds(stmt, name)
		})
	}
	switch n.Kind {
	case pyast.If:
		return blockBinds(n.Body()) && blockBinds(n.OrElse())
	case pyast.Try:
		mayNotBind := func(handler *pyast.Node) bool { return !blockBinds(handler.Body()) }
		return blockBinds(slices.Concat(n.Body(), n.OrElse())) && !slices.ContainsFunc(n.Handlers(), mayNotBind)
	case pyast.For, pyast.AsyncFor, pyast.While, pyast.With, pyast.AsyncWith, pyast.TryStar, pyast.Match, pyast.Delete:
		return false
	}
	onlyDeclares := n.Is(pyast.AnnAssign) && n.Value() == nil
	isWalrus := func(part *pyast.Node) bool { return part.Is(pyast.NamedExpr) && part.Target().ID() == name }
	return !onlyDeclares && slices.Contains(project.BoundBy(n), name) && !n.Any(isWalrus)
}

package encode

import (
	"maps"
	"slices"

	"asbefore/internal/analysis/calls"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/contract"
	"asbefore/internal/python/pyast"
)

// This file has what contracts add to the comparison of two versions.

// Restates reports whether a precondition of the new version is one of the old one's, and can only mean the same.
func (e *Encoder) Restates(old, next *contract.Contract, clause *contract.Expr) bool {
	same := slices.ContainsFunc(old.Requires, func(other *contract.Expr) bool { return other.Python == clause.Python })
	before, after := old.Callable.Node.Params(), next.Callable.Node.Params()
	for i, param := range after {
		same = same && (!slices.Contains(clause.Names, param.Name) || i < len(before) && before[i].Name == param.Name && before[i].Kind == param.Kind)
	}
	if !same {
		return false
	}
	var nodes []*pyast.Node
	next.Walk(clause, func(n *pyast.Node) {
		name := n.ID()
		if was, is := old.SpecNamed(name), next.SpecNamed(name); was == nil && is == nil || !project.IsGlobal(n.In, name) {
			nodes = append(nodes, n)
		} else {
			same = same && was != nil && is != nil && was.Python == is.Python
		}
	})
	return same && e.readAlike(old.Callable.Module, next.Callable.Module, nodes)
}

// mostConsulted bounds the functions that a condition can call, directly or not, and still be known to mean the same.
const mostConsulted = 30

// readAlike reports whether the globals and attributes among some nodes mean the same in both versions of a module.
func (e *Encoder) readAlike(old, next *project.Module, nodes []*pyast.Node) bool {
	return e.consultAlike(old, next, nodes, map[*project.Callable]bool{})
}

func (e *Encoder) consultAlike(old, next *project.Module, nodes []*pyast.Node, seen map[*project.Callable]bool) bool {
	var consulted []*project.Callable
	for _, n := range nodes {
		before, after := meaningOf(old, n), meaningOf(next, n)
		was, _ := before.(project.Table)
		is, _ := after.(project.Table)
		if e.ledger.Key(before) != e.ledger.Key(after) ||
			was.Module != nil && (is.Module == nil || was.String() != is.String()) {
			return false
		}
		if callee, ok := after.(*project.Callable); ok {
			consulted = append(consulted, callee)
		} else if n.Is(pyast.Attribute) && after == nil {
			consulted = append(consulted, calls.MethodsNamed(next.Project, n.Attr())...)
		}
	}
	return !slices.ContainsFunc(consulted, func(callee *project.Callable) bool {
		if seen[callee] {
			return false
		}
		seen[callee] = true
		pair := e.ledger.PairOf(callee)
		return len(seen) > mostConsulted || e.isChanged(pair) ||
			!e.consultAlike(pair.Old.Module, callee.Module, syntax.Nodes(callee.Node), seen)
	})
}

// meaningOf is Resolve after import, for a node that need not be the module's own.
func meaningOf(m *project.Module, n *pyast.Node) project.Value {
	switch {
	case n.Is(pyast.Attribute):
		found, _ := m.Attr(meaningOf(m, n.Value()), n.Attr())
		return found
	case n.Is(pyast.Name) && n.In != nil && project.IsGlobal(n.In, n.ID()):
		return m.Global(n.ID())
	}
	return nil
}

// omitsAny reports whether a clause reads a parameter whose default differs between the versions.
func (l *lowerer) omitsAny(clause *contract.Expr) bool {
	return slices.ContainsFunc(l.signature.params, func(input Input) bool { return input.Omitted != nil && slices.Contains(clause.Names, input.Name) })
}

// decoratesOnlyWithChecks reports whether both versions' decorators just check clauses that hold on every call in the domain.
func (j *job) decoratesOnlyWithChecks() bool {
	use := j.options.Contracts.Use
	return use != Guide && !slices.ContainsFunc(versions(j.pair), func(c *project.Callable) bool {
		return !j.isPlain(c) || use != Rely && len(c.Decorators) > 0 && len(j.contractOf(c).Ensures)+len(j.contractOf(c).Snapshots) > 0
	})
}

// sharesSidecars reports whether a contract's predicates are those that the provers will be given.
func (l *lowerer) sharesSidecars(c *contract.Contract) bool {
	return !slices.ContainsFunc(versions(l.pair), func(own *project.Callable) bool {
		return !maps.EqualFunc(c.Sidecars, l.contractOf(own).Sidecars, func(a, b contract.Sidecar) bool { return a.Text == b.Text })
	})
}

// rely lowers the subject as a call that stands for its contract. That says all there is of a function which has no effect.
func (l *lowerer) rely(own *activation) {
	known := l.summaryOf(own.Callable)
	if known == nil || known.acts || !l.fitsContract(own) {
		panic(l.refusal("a function that has an effect, returns an object that others may hold, or has a contract only for narrower types"))
	}
	l.adopt(known)
	l.jump(l.ret, l.byContract(own, known))
}

package encode

import (
	"slices"

	"asbefore/internal/analysis/calls"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// This file says whether a condition on the arguments means the same in both versions.

// mostConsulted bounds the functions that a condition can call, directly or not, and still be known to mean the same.
const mostConsulted = 30

// MeanTheSame reports whether the globals and attributes among some nodes mean the same in both versions of a module.
func (e *Encoder) MeanTheSame(old, next *project.Module, nodes []*pyast.Node) bool {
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

package flow

import (
	"cmp"
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// Span is a stretch of a function's source: from the start of one node to the end of the same or a later one.
type Span struct{ First, Last *pyast.Node }

func startsAfter(n, other *pyast.Node) bool {
	return cmp.Or(n.Line-other.EndLine, n.Col-other.EndCol) >= 0
}

// Holds reports whether another span lies within it.
func (s Span) Holds(inner Span) bool {
	return cmp.Or(inner.First.Line-s.First.Line, inner.First.Col-s.First.Col) >= 0 &&
		cmp.Or(s.Last.EndLine-inner.Last.EndLine, s.Last.EndCol-inner.Last.EndCol) >= 0
}

func (s Span) overlaps(other Span) bool {
	return !startsAfter(s.First, other.Last) && !startsAfter(other.First, s.Last)
}

// MayReadAfter reports whether a function may read or delete the value that some of its statements leave in a variable,
// however they end. Unlike Liveness, it misses no read.
func MayReadAfter(m *project.Module, v Variable, part Span) bool {
	if params := v.Scope.Node.Params(); len(params) > 0 && params[0].Name == v.Name &&
		syntax.HasName(v.Scope.Node, "super") {
		return true
	}
	outermostLoop := Span{part.Last, part.Last}
	isInLoop := false
	for n := m.Parent(part.First); n != v.Scope.Node; n = m.Parent(n) {
		if n.Is(pyast.For, pyast.AsyncFor, pyast.While) {
			outermostLoop, isInLoop = Span{n, n}, true
		}
	}
	return v.Scope.Node.Any(func(n *pyast.Node) bool {
		if !n.Is(pyast.Name) || n.ID() != v.Name || n.In == nil || n.In.Owner(v.Name) != v.Scope {
			return false
		}
		if RunsLater(n.In, v.Scope) || IsLazy(m, n, v.Scope.Node) {
			return true
		}
		isRead := n.Ctx() != pyast.Store || m.Parent(n).Is(pyast.AugAssign)
		follows := startsAfter(n, part.Last) || isInLoop && outermostLoop.Holds(Span{n, n})
		return isRead && follows && !isBoundAnew(m, v, n, part)
	})
}

// isBoundAnew reports whether every path from the end of a span to a use of a variable binds the variable on the way.
func isBoundAnew(m *project.Module, v Variable, use *pyast.Node, part Span) bool {
	for n := use; n != v.Scope.Node; n = m.Parent(n) {
		parent := m.Parent(n)
		for _, field := range pyast.Blocks {
			block := parent.List(field)
			at := slices.Index(block, n)
			if at < 0 {
				continue
			}
			var binding *pyast.Node
			if field == pyast.FieldBody && headerBinds(parent, v.Name) {
				binding = parent
			}
			for _, stmt := range block[:at] {
				if surelyBinds(stmt, v.Name) {
					binding = stmt
				}
			}
			if binding != nil {
				between := Span{binding, n}
				return binding.Line > 0 && (!part.overlaps(between) || part.Holds(between))
			}
		}
	}
	return false
}

// IsLazy reports whether a node lies, below a root, in the value of a type alias or, since 3.14, in an annotation.
// Those are evaluated on demand.
func IsLazy(m *project.Module, n, root *pyast.Node) bool {
	if m.Project.Python.Version[1] >= 14 && AnnotatesDef(m, n, root) {
		return true
	}
	for ; n != root; n = m.Parent(n) {
		if parent := m.Parent(n); parent.Is(pyast.TypeAlias) && parent.Value() == n {
			return true
		}
	}
	return false
}

// AnnotatesDef reports whether a node lies, below a root, in the annotation of a parameter or a result.
func AnnotatesDef(m *project.Module, n, root *pyast.Node) bool {
	for ; n != root; n = m.Parent(n) {
		if parent := m.Parent(n); parent.Is(pyast.Arg) || parent.Returns() == n {
			return true
		}
	}
	return false
}

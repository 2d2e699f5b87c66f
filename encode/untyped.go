package encode

import (
	"slices"

	"asbefore/encode/ir"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// Untyped is an operand of no certain type, which kept an operation from being exact.
type Untyped struct {
	Pos  ir.Pos
	Node *pyast.Node
	Text string
}

// noteOperand records an expression that may be any object, if its type decides what is done with it.
func (l *lowerer) noteOperand(n *pyast.Node, v Value) {
	s, isScalar := v.(Scalar)
	if !isScalar || s.Type.Kind != types.Unknown || l.inModel() || l.frame.supplied != nil ||
		!n.Is(pyast.Name, pyast.Attribute, pyast.Call) {
		return
	}
	switch user := l.frame.module.Parent(n); {
	case user.Is(pyast.Compare) && user.FirstOp().IsIdentity():
	case user.Is(pyast.BinOp, pyast.UnaryOp, pyast.BoolOp, pyast.Compare, pyast.Subscript, pyast.Attribute,
		pyast.FormattedValue, pyast.Starred, pyast.AugAssign), user != nil && (user.Test() == n || user.Iter() == n):
		if !slices.ContainsFunc(l.side.Untyped, func(known Untyped) bool { return known.Node == n }) {
			l.side.Untyped = append(l.side.Untyped, Untyped{l.pos, n, l.sourceOf(n)})
		}
	}
}

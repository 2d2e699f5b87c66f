package encode

import (
	"asbefore/encode/ir/term"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// This file asks plain questions of a syntax tree.

func hasNode(root *pyast.Node, kinds ...pyast.Kind) bool {
	return root.Any(func(n *pyast.Node) bool { return n.Is(kinds...) })
}

func hasName(root *pyast.Node, name string) bool {
	return root.Any(func(n *pyast.Node) bool { return n.ID() == name })
}

// waits reports whether an expression has an await or an async for.
func waits(root *pyast.Node) bool {
	return root.Any(func(n *pyast.Node) bool { return n.Is(pyast.Await) || n.IsAsync() })
}

// nodesIn returns a node and its descendants.
func nodesIn(root *pyast.Node) (all []*pyast.Node) {
	root.Walk(func(n *pyast.Node) bool {
		all = append(all, n)
		return true
	})
	return all
}

func isStarred(n *pyast.Node) bool { return n.Is(pyast.Starred) }

func assigns(stmt *pyast.Node, name string) bool {
	return stmt.Any(func(n *pyast.Node) bool { return n.Binds() == name })
}

func hasLoop(n *pyast.Node) bool {
	return hasNode(n, pyast.For, pyast.AsyncFor, pyast.While, pyast.ListComp, pyast.SetComp, pyast.DictComp, pyast.GeneratorExp)
}

// literalOf returns the value of a literal, or nil for any other node.
func literalOf(n *pyast.Node) *pyval.Value {
	if n.Is(pyast.UnaryOp) && n.Op() == pyast.USub && n.Operand().Is(pyast.Constant) && n.Operand().Literal.Kind == pyval.KindInt {
		negative := pyval.BigInt(term.Neg(term.BigInt(n.Operand().Literal.Int)).Int)
		return &negative
	}
	if n.Is(pyast.Constant) {
		return n.Literal
	}
	return nil
}

func isComputed(n *pyast.Node) bool { return literalOf(n) == nil }

func literalText(n *pyast.Node) ([]rune, bool) {
	if !n.Is(pyast.Constant) || n.Literal.Kind != "str" {
		return nil, false
	}
	return n.Literal.Text, true
}

package encode

import (
	"asbefore/internal/pyast"
	"asbefore/internal/pyval"
	"asbefore/internal/term"
)

// This file asks plain questions of a syntax tree.

func hasNode(root *pyast.Node, kinds ...string) bool {
	return root.Any(func(n *pyast.Node) bool { return n.Is(kinds...) })
}

func hasName(root *pyast.Node, name string) bool {
	return root.Any(func(n *pyast.Node) bool { return n.Word("id") == name })
}

// waits reports whether an expression has an await or an async for.
func waits(root *pyast.Node) bool {
	return root.Any(func(n *pyast.Node) bool { return n.Is("Await") || n.Word("is_async") == "1" })
}

// nodesIn returns a node and its descendants.
func nodesIn(root *pyast.Node) (all []*pyast.Node) {
	root.Walk(func(n *pyast.Node) bool {
		all = append(all, n)
		return true
	})
	return all
}

func isStarred(n *pyast.Node) bool { return n.Is("Starred") }

// unpacks reports whether a comprehension has * or ** before what it adds.
func unpacks(n *pyast.Node) bool {
	return isStarred(n.Child("elt")) || n.Is("DictComp") && n.Child("value") == nil
}

func assigns(stmt *pyast.Node, name string) bool {
	return stmt.Any(func(n *pyast.Node) bool { return n.Binds() == name })
}

func hasLoop(n *pyast.Node) bool {
	return hasNode(n, "For", "AsyncFor", "While", "ListComp", "SetComp", "DictComp", "GeneratorExp")
}

// literalOf returns the value of a literal, or nil for any other node.
func literalOf(n *pyast.Node) *pyval.Value {
	if n.Is("UnaryOp") && n.Word("op") == "USub" && n.Child("operand").Is("Constant") && n.Child("operand").Value.Kind == pyval.KindInt {
		negative := pyval.BigInt(term.Neg(term.BigInt(n.Child("operand").Value.Int)).Int)
		return &negative
	}
	if n.Is("Constant") {
		return n.Value
	}
	return nil
}

func isComputed(n *pyast.Node) bool { return literalOf(n) == nil }

func literalText(n *pyast.Node) ([]rune, bool) {
	if !n.Is("Constant") || n.Value.Kind != "str" {
		return nil, false
	}
	return n.Value.Text, true
}

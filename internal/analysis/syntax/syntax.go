// Package syntax answers plain questions about a syntax tree. It knows nothing of what names mean.
package syntax

import (
	"math/big"
	"regexp"
	"slices"

	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pytoken"
	"asbefore/internal/python/pyval"
)

// HasKind reports whether a node, or one within it, has one of the kinds.
func HasKind(root *pyast.Node, kinds ...pyast.Kind) bool {
	return root.Any(func(n *pyast.Node) bool { return n.Is(kinds...) })
}

// HasName reports whether a variable occurs in a node.
func HasName(root *pyast.Node, name string) bool {
	return root.Any(func(n *pyast.Node) bool { return n.ID() == name })
}

// Awaits reports whether an expression has an await or an async for.
func Awaits(root *pyast.Node) bool {
	return root.Any(func(n *pyast.Node) bool { return n.Is(pyast.Await) || n.IsAsync() })
}

// Nodes returns a node and its descendants.
func Nodes(root *pyast.Node) (all []*pyast.Node) {
	root.Walk(func(n *pyast.Node) bool {
		all = append(all, n)
		return true
	})
	return all
}

// IsStarred reports whether a node is *x.
func IsStarred(n *pyast.Node) bool { return n.Is(pyast.Starred) }

// Assigns reports whether a statement may bind or delete a name, in any scope.
func Assigns(stmt *pyast.Node, name string) bool {
	return stmt.Any(func(n *pyast.Node) bool { return n.Binds() == name })
}

// HasLoop reports whether a node holds a loop or a comprehension.
func HasLoop(n *pyast.Node) bool {
	return HasKind(n, pyast.For, pyast.AsyncFor, pyast.While,
		pyast.ListComp, pyast.SetComp, pyast.DictComp, pyast.GeneratorExp)
}

// Literal returns the value of a literal, or nil for any other node.
func Literal(n *pyast.Node) *pyval.Value {
	isNegated := n.Is(pyast.UnaryOp) && n.Op() == pyast.USub
	if isNegated && n.Operand().Is(pyast.Constant) && n.Operand().Literal.Kind == pyval.KindInt {
		negative := pyval.BigInt(new(big.Int).Neg(n.Operand().Literal.Int))
		return &negative
	}
	if n.Is(pyast.Constant) {
		return n.Literal
	}
	return nil
}

// IsComputed reports whether a node is anything but a literal.
func IsComputed(n *pyast.Node) bool { return Literal(n) == nil }

// Text returns the code points of a str literal.
func Text(n *pyast.Node) ([]rune, bool) {
	if !n.Is(pyast.Constant) || n.Literal.Kind != pyval.KindStr {
		return nil, false
	}
	return n.Literal.Text, true
}

// IsInside reports whether a scope is outer, or is nested in it.
func IsInside(scope, outer *pyast.Scope) bool {
	for scope != nil && scope != outer {
		scope = scope.Parent
	}
	return scope != nil
}

// Captures returns the names that a match pattern binds, in order.
func Captures(pattern *pyast.Node) (names []string) {
	pattern.Walk(func(n *pyast.Node) bool {
		if name := n.Binds(); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
		return true
	})
	return names
}

// Blocks returns every list of statements in a function, nested definitions aside.
func Blocks(def *pyast.Node) (lists [][]*pyast.Node) {
	def.Walk(func(n *pyast.Node) bool {
		if n != def && n.Scope != nil || n.Is(pyast.IfExp) {
			return false
		}
		lists = append(lists, n.Body(), n.OrElse(), n.FinalBody())
		return true
	})
	return lists
}

var isWord = regexp.MustCompile(`^[A-Za-z_]\w*$`).MatchString

// IsIdentifier reports whether a text can follow a dot. It accepts only ASCII.
func IsIdentifier(s string) bool { return isWord(s) && !pytoken.IsKeyword(s) }

// Unpacks reports whether a comprehension has * or ** before what it adds, as in [*xs for xs in rows].
func Unpacks(n *pyast.Node) bool {
	return IsStarred(n.Elt()) || n.Is(pyast.DictComp) && n.Value() == nil
}

// Package flow says how control and variables move through one function: which statements may leave a block, and
// which variables may be read or bound later.
//
// It reads only syntax and scopes. Answers never change, and all functions are safe for concurrent use.
package flow

import (
	"cmp"
	"slices"

	"asbefore/internal/python/pyast"
)

// Variable is a local variable, in any activation of its scope.
type Variable struct {
	Scope *pyast.Scope
	Name  string
}

// VariableOf returns the variable that a name means in a scope.
func VariableOf(in *pyast.Scope, name string) Variable { return Variable{in.Owner(name), name} }

// SurelyAssigns reports whether statements that run to their end have bound a name.
func SurelyAssigns(list []*pyast.Node, name string) bool {
	return slices.ContainsFunc(list, func(n *pyast.Node) bool {
		if n.Is(pyast.If) {
			return SurelyAssigns(n.Body(), name) && SurelyAssigns(n.OrElse(), name)
		}
		bindsName := func(target *pyast.Node) bool { return target.Binds() == name }
		return n.Is(pyast.Assign) && slices.ContainsFunc(n.Targets(), bindsName)
	})
}

// RunsLater reports whether code in one scope may run after the scope around it has moved on.
func RunsLater(inner, outer *pyast.Scope) bool {
	for ; inner != outer && inner != nil; inner = inner.Parent {
		if inner.Kind != pyast.ComprehensionScope || inner.Node.Is(pyast.GeneratorExp) {
			return true
		}
	}
	return false
}

// MayBeRebound reports whether a variable may be bound or deleted once a node has started to run.
func MayBeRebound(v Variable, from *pyast.Node) (found bool) {
	var visit func(n, last *pyast.Node, inLoop bool)
	visit = func(n, last *pyast.Node, inLoop bool) { // last is the loop or statement that n belongs to
		if n == nil || found {
			return
		}
		isComprehension := n.Scope != nil && n.Scope.Kind == pyast.ComprehensionScope
		if !inLoop && (isComprehension || n.Is(pyast.For, pyast.AsyncFor, pyast.While)) {
			last, inLoop = n, true
		}
		if n.Binds() == v.Name && n.In.Owner(v.Name) == v.Scope {
			found = n.In.Function() != v.Scope.Function() || RunsLater(n.In, v.Scope) ||
				cmp.Or(last.EndLine-from.Line, last.EndCol-from.Col) > 0
		}
		for _, field := range n.Fields {
			for _, child := range field.Nodes {
				isBlock := slices.Contains(pyast.Blocks, field.Name) || field.Name == pyast.FieldHandlers
				if !inLoop && isBlock && !n.Is(pyast.IfExp, pyast.Lambda) {
					visit(child, child, false)
				} else {
					visit(child, last, inLoop)
				}
			}
		}
	}
	visit(v.Scope.Node, v.Scope.Node, false)
	return found
}

// Leaves reports whether a statement holds a return, or a break or continue of a loop around it.
func Leaves(n *pyast.Node, kind pyast.Kind) bool {
	if n == nil || n.Is(kind) || n.Scope != nil {
		return n.Is(kind)
	}
	return slices.ContainsFunc(n.Fields, func(field pyast.Field) bool {
		ownLoop := kind != pyast.Return && field.Name == pyast.FieldBody && n.Is(pyast.For, pyast.AsyncFor, pyast.While)
		return !ownLoop && slices.ContainsFunc(field.Nodes, func(child *pyast.Node) bool { return Leaves(child, kind) })
	})
}

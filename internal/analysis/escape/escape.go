// Package escape says where a function's closures and generator expressions go, which of its variables they share,
// and which of its arguments it changes.
//
// It reports only what the function's own text shows, and says nothing of a use that it cannot follow. So it serves
// to choose an encoding beforehand. No proof may rest on the absence of an escape.
//
// It reads syntax and what global names mean. Answers never change, and all functions are safe for concurrent use.
package escape

import (
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

var consumers = pyast.Names("set frozenset sorted sum any all min max tuple list dict")

// OnlyIterates reports whether a callee is a builtin that iterates over its first argument once, and does not keep it.
func OnlyIterates(callee project.Value) bool { return consumers[project.BuiltinName(callee)] }

// IsSimpleGenerator reports whether a generator function can be fused with the loop that consumes it: nothing can tell
// that it was abandoned, and no value is sent to it or returned by it.
func IsSimpleGenerator(def *pyast.Node) bool {
	ok := def.Is(pyast.FunctionDef)
	var visit func(n *pyast.Node, parent *pyast.Node, guarded bool)
	visit = func(n, parent *pyast.Node, guarded bool) {
		if n == nil {
			return
		}
		showsResuming := n.Is(pyast.Yield, pyast.YieldFrom) && (guarded || !parent.Is(pyast.Expr))
		returnsValue := n.Is(pyast.Return) && n.Value() != nil
		if n.In == def.Scope && (showsResuming || returnsValue) {
			ok = false
		}
		for _, field := range n.Fields {
			for _, child := range field.Nodes {
				visit(child, n, guarded || n.Is(pyast.Try, pyast.TryStar, pyast.With))
			}
		}
	}
	for _, stmt := range def.Body() {
		visit(stmt, def, false)
	}
	return ok
}

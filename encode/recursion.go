package encode

import (
	"maps"
	"slices"

	"asbefore/internal/analysis/calls"
	"asbefore/internal/analysis/effects"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// A function's call of itself is usually opaque, and the proof that it stands in justifies it, by induction. That works
// only where both versions recur on the same arguments. With Options.Unwind, recursion becomes a loop if every such
// call is a tail call. Otherwise it becomes a definition, where it can: see definitions.go.

// unwinder lowers a recursive function without calls.
type unwinder struct{ *lowerer }

// selfCall lowers a function's call of itself, on bound arguments. It returns nil to leave the call opaque.
type selfCall func(args map[string]Value) Value

// body lowers the statements of the def that the current frame runs.
func (l *lowerer) body() {
	f := l.frame
	stmts := func() { l.stmts(f.scope.Node.Body()) }
	if !l.options.Unwind || f.callable == nil || f.callable.Node != f.scope.Node || !canUnwind(f) {
		stmts()
		return
	}
	own, tails := calls.OfItself(f.callable), calls.InTailPosition(f.scope.Node.Body())
	switch {
	case len(own) == 0:
		stmts()
	case !slices.ContainsFunc(own, func(call *pyast.Node) bool { return !slices.Contains(tails, call) }):
		unwinder{l}.tailLoop(stmts)
	default:
		unwinder{l}.byDefinition(stmts)
	}
	f.recur = nil
}

// canUnwind reports whether a frame runs a plain function, whose activations nothing can tell apart or keep.
func canUnwind(f *frame) bool {
	c := f.callable
	keeps := slices.ContainsFunc(c.Node.Body(), func(stmt *pyast.Node) bool {
		return stmt.Any(func(n *pyast.Node) bool {
			return n.Scope != nil && !n.Is(pyast.ListComp, pyast.SetComp, pyast.DictComp)
		})
	})
	isPlain := c.Node.Is(pyast.FunctionDef) && !f.scope.Generator && c.Class == nil && c.Parent == nil && c.IsBare()
	return isPlain && !keeps && !effects.SeesCallers(c.Module, c.Node)
}

// tailLoop lowers a function's statements as a loop, in which a call of itself starts the next round.
func (l unwinder) tailLoop(stmts func()) {
	f := l.frame
	defer l.visiting(f.scope.Node)()
	l.loop(func(again *label) {
		f.recur = func(args map[string]Value) Value {
			maps.DeleteFunc(l.st.vars, func(k slot, _ Value) bool { return k.frame == f })
			l.enter(args)
			l.jump(again, None)
			return Never
		}
		stmts()
		l.jump(l.ret, None)
	})
}

// recurs lowers a call that a function makes of itself by name, or returns nil.
func (l *lowerer) recurs(callable *project.Callable, args []Argument) Value {
	if l.frame.recur != nil && l.frame.callable == callable && slices.Contains(calls.OfItself(callable), l.site) {
		if bound, ok := l.bindProject(callable, args); ok {
			return l.frame.recur(bound)
		}
	}
	return nil
}

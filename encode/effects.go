package encode

import (
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/types"
)

// This file has the operations that change or read the world.

// emit performs an effect, and returns its result.
func (l *lowerer) emit(effect *term.Term, raises bool) *term.Term {
	if l.st.dead {
		return term.None
	}
	if raises {
		l.unresolved()
	}
	l.did.Writes = l.did.Writes || !effect.OnlyAllocates()
	exit := ir.Perform{Effect: effect, World: l.newVar(term.WorldSort), Result: l.newVar(term.ValSort), Next: l.newBlock()}
	st := l.st
	st.world = exit.World
	if raises {
		l.st = l.fork(st)
		exit.Except = l.st.block
		l.throw(exit.Result)
		l.st = st
	}
	l.end(exit)
	st.block = exit.Next
	return exit.Result
}

// perform does a dynamic operation, which may run any code.
// Inside a handler, that code can see the exception that is being handled.
func (l *lowerer) perform(op pyop.Op, args ...Value) Value {
	if op.MayAddToDict() {
		l.changing(args[0])
	}
	return l.performOn(op, l.boxAll(args...)...)
}

func (l *lowerer) performOn(op pyop.Op, args ...*term.Term) Value {
	if l.st.dead {
		return Never
	}
	if l.forContract() {
		l.giveUp(l.describeUnknown())
		return Never
	}
	l.disturb()
	l.reliesOn(AssumeOutside)
	if handled := l.handling; handled != nil && !op.Is(pyop.Yield) {
		if !l.messages {
			handled = term.Silent(handled)
		}
		op, args = op.WhileHandling(len(args)), append(slices.Clip(args), handled)
	}
	return dynamic(l.emit(term.Effect(op, l.st.world, args...), true))
}

// performAs does a dynamic operation whose result has a known type.
func (l *lowerer) performAs(t *types.Type, op pyop.Op, args ...Value) Value {
	return l.typed(l.perform(op, args...).(Scalar).Term, t)
}

// read looks at mutable state, and returns a term that keeps what it saw.
func (l *lowerer) read(t *term.Term) *term.Term {
	if t.IsConst() || l.st.dead {
		return t
	}
	if !slices.ContainsFunc(term.Vars(t), func(v *term.Term) bool { return v.Sort == term.WorldSort && v != EntryWorld }) {
		l.st.block.Instrs = append(l.st.block.Instrs, ir.Read{Value: t})
		return t
	}
	for f := l.st.facts; f != nil; f = f.parent { // so that what a test has shown of it still holds
		if f.read == t {
			return f.kept
		}
	}
	kept := l.newVar(t.Sort)
	l.st.learn(term.True)
	l.st.facts.read, l.st.facts.kept = t, kept
	l.st.block.Instrs = append(l.st.block.Instrs, ir.Read{Var: kept, Value: t})
	return kept
}

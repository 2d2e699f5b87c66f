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
func (l *heap) emit(effect *term.Term, raises bool) *term.Term {
	if l.st.dead {
		return term.None
	}
	if raises {
		l.unresolved()
	}
	l.did.Writes = l.did.Writes || !effect.OnlyAllocates()
	exit := ir.Perform{Effect: effect, World: l.newVar(term.WorldSort), Result: l.newVar(term.ValSort)}
	exit.Next = l.newBlock()
	st := l.st
	st.world = exit.World
	if raises {
		l.st = l.fork(st)
		exit.Except = l.st.block
		l.afterEffect(effect)
		l.throw(exit.Result)
		l.st = st
	}
	l.end(exit)
	st.block = exit.Next
	if raises {
		l.afterEffect(effect)
	}
	return exit.Result
}

// afterEffect comes on both ways out of an effect that may raise.
func (l *heap) afterEffect(effect *term.Term) {
	if !effect.OnlyAllocates() {
		l.regainState()
	}
}

// perform does a dynamic operation, which may run any code.
// Inside a handler, that code can see the exception that is being handled.
func (l *heap) perform(op pyop.Op, args ...Value) Value {
	if result := l.bySpecial(op, args); result != nil {
		return result
	}
	if op.MayAddToDict() {
		l.noteDictWrite(args[0])
	}
	return l.performOn(op, l.boxAll(args...)...)
}

func (l *heap) performOn(op pyop.Op, args ...*term.Term) Value {
	if l.st.dead {
		return Never
	}
	if l.forContract() {
		l.giveUp(l.describeUnknown())
		return Never
	}
	l.havoc()
	l.reliesOn(AssumeOutside)
	if seen := l.observe(op, args); seen != nil {
		return seen
	}
	l.leaveStateTo(op, args)
	op = l.withFrames(op)
	if handled := l.handling; handled != nil && !op.Is(pyop.Yield) {
		if !l.messages {
			handled = term.Silent(handled)
		}
		op, args = op.WhileHandling(len(args)), append(slices.Clip(args), handled)
	}
	return dynamic(l.emit(term.Effect(op, l.st.world, args...), true))
}

// performAs does a dynamic operation whose result has a known type.
func (l *heap) performAs(t *types.Type, op pyop.Op, args ...Value) Value {
	return l.withType(l.perform(op, args...).(Scalar).Term, t)
}

func (l *heap) throw(e *term.Term) {
	l.did.ChainsExceptions = l.did.ChainsExceptions || l.handling != nil
	if l.handling != nil && e != l.handling && l.causes.get() {
		e = l.emit(term.Effect(pyop.InContext, l.st.world, e, l.handling), false)
	}
	l.jump(l.raise, Scalar{types.ExceptionType, e})
}

// raiseBuiltin raises an exception of Python's own. Its message is some function of the cause and the details.
func (l *heap) raiseBuiltin(class, cause string, details ...*term.Term) {
	l.throw(term.Error(l.builtinLineage(class), term.Display(), unknownMessage(cause, details...)))
}

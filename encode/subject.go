package encode

import (
	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/flow"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

const assumeExhausted = "the generator is run to its end, while no other code changes what it reads or has yielded"

// lowerSubject lowers the callable itself, and returns its entry block.
func (l *lowerer) lowerSubject() *ir.Block {
	if l.checker != nil {
		l.checker.BeginPass(Lowering{l})
	}
	node := l.subject.Node
	entry := l.newBlock()
	l.st = entryState(entry, true)
	l.frame = l.newFrame(node.Scope, nil)
	l.frame.module, l.frame.callable = l.subject.Module, l.subject
	if l.subject.Name == project.ModuleCode {
		l.callSites.lowerArguments(l)
		return entry
	}
	l.raise = &label{direct: func(e Value) { l.finish(true, term.Silent(e.(Scalar).Term)) }}
	if l.messages {
		l.raise.direct = func(e Value) { l.finish(true, e.(Scalar).Term) }
	}
	l.ret = &label{direct: func(v Value) {
		l.noteHeld(flow.Variable{Scope: node.Scope, Name: returnedName}, v)
		l.side.returns = types.Join(l.side.returns, l.typeOf(v).Stable())
		l.finish(false, l.boxResult(v))
	}}
	l.refuseReflection(node)
	for _, decorator := range l.subject.Decorators {
		l.mentionCode(decorator)
	}

	args := l.receiveArguments()
	l.boundArguments(args)
	body := func() { l.excerpt(args) }
	if l.diff == nil {
		body = l.body
		l.expectMutations(args)
	}
	l.enter(args)
	l.enterRelation(args)
	if l.checker != nil {
		l.frame.claims = l.checker.Enter(args)
	}
	resumable := node.Scope.Generator || node.Is(pyast.AsyncFunctionDef)
	if node.Scope.Generator && l.checks() {
		body = l.collectingYields()
	} else if resumable { // the caller may change the arguments before the body starts
		l.havoc()
	}
	l.copyIn(l.argumentsToCopy(args), func() {
		l.activate(l.frame, resumable, body, l.ret)
	})
	if !l.retry {
		l.dropExpectations()
	}
	if l.checker != nil {
		l.checker.EndPass()
	}
	return entry
}

// collectingYields returns how to lower a generator's body for the proof of its contract: as a function that returns
// a list of what it yields.
func (l *lowerer) collectingYields() (body func()) {
	l.reliesOn(assumeExhausted)
	return func() {
		ret, yielded := l.ret, l.newList(types.NeverType, term.Display())
		kept := slot{l.frame, "what is yielded"}
		l.st.vars[kept], l.generatorSite = yielded, l.subject.Node
		l.consume = func(item Value) { l.callModel("append", l.content(kept), item) }
		l.ret = l.newLabel()
		l.body()
		l.jump(l.ret, None)
		l.resume(l.ret)
		l.consume = nil
		l.jump(ret, l.content(kept))
	}
}

// boxResult boxes what the subject returns. An instance that goes back to the caller does not escape to any code that
// runs before the call ends.
func (l *lowerer) boxResult(v Value) *term.Term {
	if s, ok := v.(Scalar); ok && s.Type.Kind == types.Instance {
		return s.Term
	}
	return l.box(v).Term
}

func (l *lowerer) finish(raises bool, v *term.Term) {
	l.havoc()
	if l.private != nil && (!raises || !l.private.constructing) {
		l.leaveState(AtExit)
	}
	l.end(ir.Finish{Raises: raises, World: l.st.world, Value: v})
}

// activate runs a function's body in its frame, and sends what it returns to ret.
// A StopIteration that leaves a generator or coroutine becomes a RuntimeError.
func (l *lowerer) activate(f *frame, resumable bool, body func(), ret *label) {
	outer := l.context
	l.frame, l.exits, l.message = f, exits{raise: outer.raise, ret: ret}, false
	if f.module != nil {
		l.entering = nil
	}
	if resumable {
		l.raise = l.newLabel()
	}
	l.chargeCall()
	body()
	l.jump(ret, None)
	if escaped := l.raise; resumable {
		l.raise = outer.raise
		l.endGenerator(f, l.resumeAt(escaped, flow.Leaving).(Scalar).Term)
	}
	l.context = outer
}

package encode

import (
	"fmt"
	"slices"

	"asbefore/history/edits"
	"asbefore/internal/analysis/calls"
	"asbefore/internal/analysis/effects"
	"asbefore/internal/analysis/escape"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// mostHelperNodes bounds the size of an unchanged function that is worth inlining.
const mostHelperNodes = 400

// run lowers a def or lambda in a frame, on bound arguments. A generator function gives its generator.
func (l *lowerer) run(f *frame, args map[string]Value) Value {
	def, caller := f.scope.Node, l.frame
	l.frame = f
	l.enter(args)
	l.frame = caller
	body := func() {
		if def.Is(pyast.Lambda) {
			l.jump(l.ret, l.expr(def.BodyExpr()))
		} else {
			l.body()
		}
	}
	if f.scope.Generator {
		return l.newGenerator(f, l.site, body)
	}
	returned := l.newLabel()
	returned.frames = f.id - 1
	l.activate(f, def.Is(pyast.AsyncFunctionDef), body, returned)
	return l.resume(returned)
}

// canRun reports whether a call of a def can be lowered in line here.
func (l *lowerer) canRun(def *pyast.Node, awaited bool) bool {
	for f := l.frame; f != nil; f = f.caller {
		if f.scope == def.Scope {
			return false
		}
	}
	return l.frame.depth < mostDepth && def.Is(pyast.AsyncFunctionDef) == awaited &&
		(!def.Scope.Generator || escape.IsSimpleGenerator(def) && !l.opaque[l.site])
}

// callClosure returns nil where the call cannot be lowered in line.
func (l *lowerer) callClosure(c closure, args []Argument, awaited bool) Value {
	bound, ok := l.bind(c.node, args)
	switch {
	case ok && c.parent == nil:
		return l.runModel(c.node, byName, bound)
	case !ok || !l.canRun(c.node, awaited):
		return nil
	}
	for _, param := range c.node.Params() {
		if bound[param.Name] == nil {
			bound[param.Name] = l.constant(*syntax.Literal(param.Default))
		}
	}
	f := l.newFrame(c.node.Scope, c.parent)
	f.depth++
	return l.run(f, bound)
}

// inlineCoroutine lowers `await f(...)` in line, or returns nil.
func (l *lowerer) inlineCoroutine(callee Value, args []Argument, awaited bool) Value {
	if !awaited || l.st.dead {
		return nil
	}
	switch f := callee.(type) {
	case closure:
		return l.callClosure(f, args, true)
	case static:
		if callable, ok := f.of.(*project.Callable); ok {
			return l.inline(callable, args, true)
		}
	case compound:
		if f.kind == types.Method && f.callable != nil {
			return l.inline(f.callable, slices.Concat(positional(f.items[0]), args), true)
		}
	}
	return nil
}

// inlines applies the options to a function of the project.
func (l *lowerer) inlines(callable *project.Callable) bool {
	switch {
	case !callable.IsBare() && !l.checks(): // a checker knows which decorators only spell clauses
		return false
	case callable.Parent != nil || effects.FrameAccess(callable.Module, callable.Node) != nil:
		return false
	case l.hidesState(callable):
		return false
	case l.private != nil && slices.Contains(l.options.Relation.helpers, l.ledger.PairOf(callable)):
		return true
	case l.forContract() || l.reachability != nil || l.wantsInLine(callable):
		return true
	}
	return l.options.Inline == InlineAll && len(syntax.Nodes(callable.Node)) <= mostHelperNodes ||
		l.options.Results && passesFieldOn(callable)
}

// wantsInLine reports whether a call is to be lowered in line for the sake of a change.
func (j *job) wantsInLine(callable *project.Callable) bool {
	pair := j.ledger.PairOf(callable)
	switch {
	case j.callerCheck != nil:
		return false
	case j.options.Inline == InlineAdded:
		return !Summarises(j.ledger, pair)
	}
	return j.isChanged(pair) || project.IsPrivate(callable.Node.Name()) && j.callsChange(pair)
}

func (e *Encoder) isChanged(pair *edits.Pair) bool {
	return pair.Old == nil || pair.New == nil || !e.ledger.SameCode(pair)
}

// callsChange reports whether either version of an unchanged function names one that changed.
func (e *Encoder) callsChange(pair *edits.Pair) bool {
	answer, known := e.calling.Load(pair)
	if !known {
		isChanged := func(callee *project.Callable) bool { return e.isChanged(e.ledger.PairOf(callee)) }
		answer = slices.ContainsFunc(versions(pair), func(c *project.Callable) bool {
			return calls.NamesCallee(c, c.Node, isChanged)
		})
		e.calling.Store(pair, answer)
	}
	return answer.(bool)
}

// bindProject binds a call of the project's function, with its defaults.
func (l *lowerer) bindProject(callable *project.Callable, args []Argument) (map[string]Value, bool) {
	bound, ok := l.bind(callable.Node, args)
	for _, param := range callable.Node.Params() {
		if ok && bound[param.Name] == nil {
			bound[param.Name] = l.known(callable.Default(param.Name))
		}
	}
	return bound, ok
}

// inline returns nil where the call stays opaque.
func (l *lowerer) inline(callable *project.Callable, args []Argument, awaited bool) Value {
	if result := l.recurs(callable, args); result != nil {
		return result
	}
	if !l.canRun(callable.Node, awaited) || !l.inlines(callable) {
		l.side.Recurs = l.side.Recurs || l.frame.callable == callable && !l.forContract()
		if l.frame.depth >= mostDepth && l.wantsInLine(callable) && l.first(depthLimitReached, "") {
			l.side.Limits = append(l.side.Limits, fmt.Sprintf("calls are inlined at most %d deep", mostDepth))
		}
		return nil
	}
	bound, ok := l.bindProject(callable, args)
	if !ok {
		return nil
	}
	l.noteCall(callable)
	f := l.newFrame(callable.Node.Scope, nil)
	f.module, f.callable, f.depth = callable.Module, callable, f.depth+1
	if !slices.Contains(l.side.Inlined, callable) {
		l.side.Inlined = append(l.side.Inlined, callable)
	}
	if l.checker != nil {
		f.claims = l.checker.Inline(callable, bound)
	}
	return l.run(f, bound)
}

// callProject calls a function of the project, or a method on a receiver that is not nil.
func (l *lowerer) callProject(callable *project.Callable, receiver Value, args []Argument) Value {
	if receiver != nil {
		args = slices.Concat(positional(receiver), args)
	}
	if l.checks() {
		return l.checker.Call(callable, args)
	}
	if result := l.inline(callable, args, false); result != nil {
		return result
	}
	args, admitted := l.canonical(callable, args)
	call := Call{callable, admitted, l.isInDomain(callable, args)}
	if s, ok := receiver.(Scalar); ok && s.Type.Kind == types.Instance { // a method of the project is no outside code
		args[0].value = dynamic(s.Term)
	}
	return l.asDeclared(callable, l.callSummarised(call, args, l.callChain(callable)))
}

// callChain names the inlined calls that lead to a callee which may look up the stack, and so can tell them apart.
func (l *lowerer) callChain(callee *project.Callable) (contexts []string) {
	if l.frame.depth == 0 && l.frame.recur == nil {
		return nil
	}
	seesCallers := func(decorator *pyast.Node) bool { return effects.DecoratorSeesCallers(callee.Module, decorator) }
	if !effects.SeesCallers(callee.Module, callee.Node) && !slices.ContainsFunc(callee.Decorators, seesCallers) {
		return nil
	}
	chain := "called through"
	for f := l.frame; f.depth > 0; f = f.caller {
		if f.module != nil {
			chain += fmt.Sprintf(" %s.%s", l.key(f.callable), f.scope.Node.Name())
		}
	}
	return []string{chain}
}

// canonical spells a call one way, however its arguments were passed. It also reports whether they surely have the
// types of the callee's annotations.
func (l *lowerer) canonical(callable *project.Callable, args []Argument) (_ []Argument, admitted bool) {
	params := callable.Node.Params()
	if !callable.IsBare() || slices.ContainsFunc(params, func(p pyast.Param) bool { return p.Kind.Stars() != "" }) {
		return args, false
	}
	bound, ok := l.bindProject(callable, args)
	if !ok {
		return args, false
	}
	declared := l.ledger.PairOf(callable).Old
	args, admitted = nil, declared != nil && len(declared.Node.Params()) == len(params)
	for i, param := range params {
		arg := Argument{value: bound[param.Name]}
		if param.Kind == pyast.KeywordOnly {
			arg.Keyword = param.Name
		}
		args = append(args, arg)
		admitted = admitted &&
			l.hasType(arg.value, l.declaredType(declared, declared.Node.Params()[i], i, nil, false))
	}
	return args, admitted
}

// callOpaque performs a call that is not inlined. Reach goes on in the callee.
func (l *lowerer) callOpaque(call Call, args []Argument, contexts []string) Value {
	l.side.Calls = append(l.side.Calls, call)
	isFollowed := !l.st.dead && call.Callee.IsBare() && !slices.ContainsFunc(args, Argument.IsStarred)
	if w := l.reachability; w != nil && isFollowed {
		l.noteCall(call.Callee)
		if !slices.Contains(w.notInlined, call) {
			w.notInlined = append(w.notInlined, call)
		}
		for i := range args {
			args[i].value = l.box(args[i].value)
		}
		w.calling = true
		defer func() { w.calling = false }()
	}
	return l.callDynamic(dynamic(l.object(call.Callee)), args, contexts...)
}

package encode

import (
	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// Most objects keep to conventions that Python does not enforce, and people who tidy code rely on them:
//
//	if best < x: best = x  # is best = max(best, x), which asks whether x > best
//
// Each is a condition of its own, and is taken only where Options.Conventions finds that the edit may need it.

// The conditions.
const (
	mirroredOrder = "a > b gives what b < a does, and a >= b what b <= a does"
	negatedEquals = "a != b is the opposite of a == b"
	callableByDef = "an object is callable just if it has the attribute __call__"
	slicedAtZero  = "x[0:n] gives what x[:n] does"
	onlyIterated  = "callers only iterate over the generator (yield from also passes on send, throw and close)"
	builtinsShow  = "nothing in its module hides a builtin that it calls, as globals() or import * could"
	equalsPlainly = "an object equals itself, and a == b gives what b == a does"
	getsPlainly   = "d.get(k, x) gives what d[k] if k in d else x does"
	trueByLength  = "an object whose len was taken is true just if that is not 0"
	readsSucceed  = "in the old version's changed lines, no read of an attribute or item raises"
)

func (l *builder) keepsTo(isNeeded bool, convention string) bool {
	return isNeeded && !l.st.dead && !l.forContract() && l.trusts(TrustConventions, Concession{Text: convention})
}

// reflected gives the comparison that Python asks of the right operand, where the left one has no answer.
var reflected = map[pyast.Operator]pyast.Operator{
	pyast.Eq: pyast.Eq, pyast.NotEq: pyast.NotEq,
	pyast.Lt: pyast.Gt, pyast.Gt: pyast.Lt, pyast.LtE: pyast.GtE, pyast.GtE: pyast.LtE,
}

// dynamicCompare gives one spelling to the ways of writing a comparison that runs unknown code.
func (l *operations) dynamicCompare(op pyast.Operator, a, b Value) Value {
	// An int, a str and None answer only their own class, and a subclass is asked first. So 1 < x is x > 1 for any x,
	// but for the wording of an error.
	isEquality := op == pyast.Eq || op == pyast.NotEq
	defers := l.typeOf(a).Is(types.Int, types.Str, types.None) && l.typeOf(b).Is(types.Unknown, types.Instance)
	if defers && (isEquality || !l.messages) {
		op, a, b = reflected[op], b, a
	}
	switch needs := l.options.Conventions; {
	case mirrored[op] != "" && l.keepsTo(needs.Mirrored, mirroredOrder):
		op, a, b = reflected[op], b, a
	case op == pyast.NotEq && l.keepsTo(needs.Negated, negatedEquals):
		return Bool(term.Not(l.truth(l.perform(pyop.Binary("=="), a, b))))
	}
	return l.perform(pyop.Binary(relations[op]), a, b)
}

// callee evaluates what is called. A module that hands its globals() on may have any name defined behind its back.
func (l *lowerer) callee(n *pyast.Node) Value {
	name := n.ID()
	mayBeHidden := n.Is(pyast.Name) && !l.inModel() && l.python.IsBuiltin(name) && l.frame.module.MayBeBuiltin(n)
	if l.keepsTo(mayBeHidden && name != "super", builtinsShow) {
		return l.known(project.External{Name: "builtins." + name})
	}
	return l.expr(n)
}

// amongByEquals lowers x in (a, b) as comparisons, or returns nil.
func (l *operations) amongByEquals(container, item Value) Value {
	whole, _ := container.(compound)
	if !whole.isTuple() || !l.keepsTo(l.options.Conventions.Members, equalsPlainly) {
		return nil
	}
	found := l.newLabel()
	for _, candidate := range whole.items {
		l.when(l.truth(l.compare(pyast.Eq, item, candidate)), func() { l.jump(found, Bool(term.True)) })
	}
	l.jump(found, Bool(term.False))
	return l.resume(found)
}

// assumeSymmetry comes after an operation that only observes its operands, the first of which is the world.
func (l *heap) assumeSymmetry(op pyop.Op, operands []*term.Term) {
	if op.Is(pyop.Binary("==")) && l.keepsTo(l.options.Conventions.Members, equalsPlainly) {
		swapped := []*term.Term{operands[0], operands[2], operands[1]}
		l.assume(l.read(term.And(term.Eq(term.Fails(op, operands...), term.Fails(op, swapped...)),
			term.Eq(term.Pure(op, term.ValSort, operands...), term.Pure(op, term.ValSort, swapped...)))))
	}
}

// getByTest lowers d.get(k, x) as a test and a read, or returns nil.
func (l *lowerer) getByTest(call *pyast.Node) Value {
	count := len(call.Args())
	if count < 1 || count > 2 || !hasPlainArguments(call) || !l.keepsTo(l.options.Conventions.Gets[call], getsPlainly) {
		return nil
	}
	owner, args := l.expr(call.Func().Value()), append(l.exprs(call.Args()), None)
	return l.choose(l.contains(owner, args[0]),
		func() Value { return l.subscript(owner, args[0]) }, func() Value { return args[1] })
}

// truthByLength tests an expression's value, by its length where the other version asks for that.
func (l *lowerer) truthByLength(n *pyast.Node, v Value) *term.Term {
	if l.typeOf(v).Is(types.Unknown, types.Instance) && l.keepsTo(l.options.Conventions.Sized[n], trueByLength) {
		v = l.callExternal(project.External{Name: "builtins.len"}, positional(v))
	}
	return l.truth(v)
}

// sliceOf evaluates what stands between the brackets of owner[a:b:c].
func (l *lowerer) sliceOf(n *pyast.Node) Value {
	parts := []Value{l.optional(n.Lower()), l.optional(n.Upper()), l.optional(n.Step())}
	start, isInt := smallOf(parts[0])
	if isInt && start == 0 && n.Step() == nil && l.keepsTo(l.options.Conventions.FromZero, slicedAtZero) {
		parts[0] = None
	}
	return compound{head{kind: types.Slice}, parts}
}

// readSucceeds reports whether the read that is being lowered may be taken not to raise. Only those of the old version
// are, so the new one can neither read more nor read without a guard.
func (l *builder) readSucceeds() bool {
	return l.options.Conventions.Reads[l.site] && l.trusts(TrustReads, Concession{Text: readsSucceed})
}

// delegatesByLoop reports whether the yield from that is being lowered may be taken for a loop.
func (l *lowerer) delegatesByLoop() bool {
	dropsResult := !l.inModel() && l.module().Parent(l.site).Is(pyast.Expr)
	return l.keepsTo(l.options.Conventions.Iterated && dropsResult, onlyIterated)
}

// takesOverLoop reports whether the call that is being lowered, such as list(xs), stands in a changed line of the
// version that has fewer loops.
func (l *pass) takesOverLoop() bool { return l.options.Conventions.Consumers[l.site] }

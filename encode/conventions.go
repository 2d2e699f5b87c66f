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

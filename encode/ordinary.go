package encode

import (
	"slices"
	"strings"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/types"
	"asbefore/internal/assume"
	"asbefore/internal/python/pyast"
)

// This file has the conditions under which code that works on unknown objects can be rearranged:
//
//	a.name if a.name else "?"  # is a.name or "?", if reading a.name has no effect and gives the same twice

// observations are the functions and operators that only look at an ordinary object.
var observations = []pyop.Op{
	pyop.Item, pyop.Contains,
	pyop.Binary("=="), pyop.Binary("!="), pyop.Binary("<"), pyop.Binary("<="), pyop.Binary(">"), pyop.Binary(">="),
	pyop.Function("bool"), pyop.Function("isinstance"),
	pyop.Function("str"), pyop.Function("repr"), pyop.Function("ascii"), pyop.Function("format"),
}

// objectsAreOrdinary reports whether that may be taken on trust.
func (l *builder) objectsAreOrdinary() bool {
	return !l.st.dead && !l.forContract() && l.trusts(TrustObjects, Concession{Text: assume.OrdinaryObjects})
}

// observe does an operation as a read of the world, which it leaves as it is. The operation may still raise.
// It returns nil for one that stays dynamic.
func (l *heap) observe(op pyop.Op, args []*term.Term) Value {
	if op.Is(secondTruthTest) {
		op = pyop.Function("bool").Of(1)
	}
	isLength := op.Is(pyop.Call) && len(args) == 2 && args[0] == lengthFunction
	isSlice := func(t *term.Term) bool { return t.Applies(pyop.Function(string(types.Slice))) }
	makesCopy := op.Is(pyop.Item) && slices.ContainsFunc(term.Subterms(args[1]), isSlice)
	isObservation := op.Kind == pyop.KindAttribute || op.Is(observations...) && !makesCopy || isLength
	if !isObservation || !l.objectsAreOrdinary() {
		return nil
	}
	l.unresolved() // it may run a property of the project's
	operands := append([]*term.Term{l.st.world}, args...)
	l.assumeSymmetry(op, operands)
	outcome := l.read(term.Pure(op, term.ValSort, operands...))
	l.when(l.read(term.Fails(op, operands...)), func() {
		if l.readSucceeds() {
			l.stop()
		}
		l.throw(outcome)
	})
	return dynamic(outcome)
}

var (
	secondTruthTest = pyop.Other("not not a0")
	lengthFunction  = term.Pure(pyop.Other("a0"), term.ValSort, term.Object("builtins.len"))
)

// show is str, repr, ascii or format of an unknown object. Unless that is ordinary, it may give a subclass of str.
func (l *heap) show(op pyop.Op, args ...Value) Value {
	if l.objectsAreOrdinary() {
		return l.performAs(types.StrType, op, args...)
	}
	return l.perform(op, args...)
}

// fillsOneField reports whether the lone operand of % may be taken for a single value, as in "%s" % x.
func (l *heap) fillsOneField(operand *types.Type) bool {
	return operand.Is(types.Unknown, types.Instance) && l.objectsAreOrdinary() &&
		l.trusts(TrustPercent, Concession{Text: assume.NoTupleAfterPercent})
}

// endGenerator deals with an exception that leaves the frame of a generator or coroutine.
func (l *heap) endGenerator(f *frame, e *term.Term) {
	l.when(term.IsA("StopIteration", e), func() {
		isExpression := f.module != nil && f.scope.Node.Is(pyast.GeneratorExp) && !l.forContract()
		if isExpression && l.trusts(TrustGenerators, Concession{Text: assume.NoStopIteration}) {
			l.stop()
		}
		l.raiseBuiltin("RuntimeError", "a generator raised StopIteration")
	})
	l.throw(e)
}

// withGuessedType gives an expression's value the type that Options.Values guesses for it, if it has none.
func (l *lowerer) withGuessedType(n *pyast.Node, v Value) Value {
	guessed, isGuessed := l.options.Values[n]
	s, _ := v.(Scalar)
	if !isGuessed || l.st.dead || s.Type == nil || s.Type.Kind != types.Unknown {
		return v
	}
	t := l.infer().Annotated(guessed).Stable()
	if !l.trusts(TrustValues, Concession{Text: l.sourceOf(n) + " is " + inWords(t), OfValue: true}) {
		return v
	}
	return l.withType(s.Term, t)
}

// inWords names a builtin class, or a union of them.
func inWords(t *types.Type) string {
	var names []string
	for _, member := range t.Members() {
		article := "a "
		if member.Kind == types.Int {
			article = "an "
		}
		names = append(names, article+string(member.Kind))
	}
	return strings.Join(names, " or ")
}

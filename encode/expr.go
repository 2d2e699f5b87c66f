package encode

import (
	"slices"

	"asbefore/internal/pyast"
	"asbefore/internal/term"
)

// expr evaluates an expression. Only the formatting at the top of a message stays part of that message.
func (l *lowerer) expr(n *pyast.Node) value {
	outer := l.message
	l.message = outer && l.site.Is("BinOp") && l.site.Word("op") == "Add" && l.formats(n)
	v := l.evaluate(n)
	l.message = outer
	return v
}

func (l *lowerer) evaluate(n *pyast.Node) value {
	if l.st.dead {
		return never
	}
	defer l.visiting(n)()
	v := l.resolve(l.dispatch(n))
	l.pin(v)
	return v
}

func (l *lowerer) exprs(list []*pyast.Node) []value {
	values := make([]value, len(list))
	for i, n := range list {
		values[i] = l.expr(n)
	}
	return values
}

func (l *lowerer) optional(n *pyast.Node) value {
	if n == nil {
		return none
	}
	return l.expr(n)
}

// versionTest returns the value of a comparison or subscript of sys.version_info, or nil.
func (l *lowerer) versionTest(n *pyast.Node) value {
	operands := slices.Concat(n.List("left"), n.List("comparators"), n.List("value"))
	if !slices.ContainsFunc(operands, func(operand *pyast.Node) bool { return externalName(l.frame, operand) == "sys.version_info" }) {
		return nil
	}
	if c, ok := l.frame.module.Constant(n); ok {
		return l.known(c)
	}
	return nil
}

func (l *lowerer) dispatch(n *pyast.Node) value {
	if n.Is("Compare", "Subscript") {
		if known := l.versionTest(n); known != nil {
			return known
		}
	}
	if n.Is("Call", "ListComp") {
		if made := l.folded(n); made != nil {
			return made
		}
	}
	switch n.Kind {
	case "Constant":
		return l.constant(*n.Value)
	case "Name":
		return l.load(n.In, n.Word("id"))
	case "NamedExpr":
		v := l.expr(n.Child("value"))
		l.assign(n.Child("target"), v)
		return v
	case "Attribute":
		if method := l.inheritedMethod(n); method != nil {
			return method
		}
		return l.attribute(l.expr(n.Child("value")), n.Word("attr"))
	case "Subscript":
		return l.subscript(l.expr(n.Child("value")), l.expr(n.Child("slice")))
	case "Slice":
		return compound{head{kind: kSlice}, []value{l.optional(n.Child("lower")), l.optional(n.Child("upper")), l.optional(n.Child("step"))}}
	case "BinOp":
		if shown := l.compiledPercent(n); shown != nil {
			return shown
		}
		return l.binary(n.Word("op"), l.expr(n.Child("left")), l.expr(n.Child("right")))
	case "UnaryOp":
		if n.Word("op") == "Not" {
			return boolean(term.Not(l.truthAgain(n.Child("operand"), l.expr(n.Child("operand")))))
		}
		return l.unary(n.Word("op"), l.expr(n.Child("operand")))
	case "BoolOp":
		return l.shortCircuit(n.Word("op") == "And", n.List("values"))
	case "Compare":
		return l.comparisons(l.expr(n.Child("left")), n.Words("ops"), n.List("comparators"))
	case "IfExp":
		yes, no := l.test(n.Child("test"))
		return l.either(yes, no, func() value { return l.expr(n.Child("body")) }, func() value { return l.expr(n.Child("orelse")) })
	case "Call":
		return l.callExpr(n, false)
	case "JoinedStr":
		return l.fString(n)
	case "Await":
		return l.await(n.Child("value"))
	case "Yield":
		return l.yield(l.optional(n.Child("value")))
	case "YieldFrom":
		return l.yieldFrom(l.expr(n.Child("value")))
	case "Lambda":
		return l.definition(n)
	}
	return l.collection(n)
}

func (l *lowerer) collection(n *pyast.Node) value {
	switch n.Kind {
	case "Tuple":
		return l.tupleDisplay(n.List("elts"))
	case "List":
		return l.listDisplay(n.List("elts"))
	case "Set":
		return l.setDisplay(n.List("elts"))
	case "Dict":
		return l.dictDisplay(n.List("keys"), n.List("values"))
	case "ListComp", "SetComp", "DictComp":
		return l.comprehension(n)
	case "GeneratorExp":
		return l.generatorExpression(n)
	}
	return l.opaqueCode(n) // template strings, and whatever a later Python brings
}

func (l *lowerer) tupleDisplay(elts []*pyast.Node) value {
	if slices.ContainsFunc(elts, isStarred) {
		return l.items(l.listDisplay(elts))
	}
	return tuple(l.exprs(elts)...)
}

func (l *lowerer) listDisplay(elts []*pyast.Node) value {
	plain := len(elts)
	if i := slices.IndexFunc(elts, isStarred); i >= 0 {
		plain = i
	}
	list := l.like(kList, l.items(tuple(l.exprs(elts[:plain])...)))
	for _, elt := range elts[plain:] {
		if isStarred(elt) {
			l.callMethod(list, "extend", l.expr(elt.Child("value")))
		} else {
			l.callMethod(list, "append", l.expr(elt))
		}
	}
	return list
}

// mostStacked is how many items of a display CPython surely evaluates before it hashes any.
const mostStacked = 15

func (l *lowerer) setDisplay(elts []*pyast.Node) value {
	if slices.ContainsFunc(elts, isStarred) || len(elts) > mostStacked && slices.ContainsFunc(elts, isComputed) {
		return l.opaqueCode(l.node)
	}
	how := "by add"
	if l.node.IsFolded() {
		how = "from constants"
		if l.module().Parent(l.node).Child("iter") == l.node {
			how = "frozen"
		}
	}
	set := l.newSet(how)
	for _, item := range l.exprs(elts) {
		l.callMethod(set, "add", item)
	}
	return set
}

func isComputed(n *pyast.Node) bool { return literalOf(n) == nil }

func (l *lowerer) dictDisplay(keys, values []*pyast.Node) value {
	if len(keys) > mostStacked && slices.ContainsFunc(keys, isComputed) {
		return l.opaqueCode(l.node)
	}
	dict := l.newDict()
	var pending [][2]value
	flush := func() {
		for _, entry := range pending {
			l.operate("a0[a1] = a2", dict, entry[0], entry[1])
		}
		pending = nil
	}
	for i, key := range keys {
		if key != nil {
			pending = append(pending, [2]value{l.expr(key), l.expr(values[i])})
			continue
		}
		flush()
		if more := l.expr(values[i]); l.typeOf(more).kind == kDict {
			l.callMethod(dict, "update", more)
		} else {
			l.perform("a0.update({**a1})", dict, more)
		}
	}
	flush()
	return dict
}

// test evaluates a condition, and returns the paths on which it holds and those on which it does not.
func (l *lowerer) test(n *pyast.Node) (yes, no *state) {
	defer l.visiting(n)()
	switch {
	case n.Is("UnaryOp") && n.Word("op") == "Not":
		no, yes = l.test(n.Child("operand"))
		return yes, no
	case n.Is("BoolOp"):
		var early []*state
		all := n.Word("op") == "And"
		for _, operand := range n.List("values") {
			if yes, no = l.test(operand); !all {
				yes, no = no, yes
			}
			l.st, early = yes, append(early, no)
		}
		if no = l.meet(early...); !all {
			return no, yes
		}
		return yes, no
	case n.Is("Compare") && len(n.Words("ops")) > 1:
		return l.testChain(n)
	case n.Is("IfExp"):
		first, second := l.test(n.Child("test"))
		l.st = first
		yes, no = l.test(n.Child("body"))
		l.st = second
		otherYes, otherNo := l.test(n.Child("orelse"))
		return l.meet(yes, otherYes), l.meet(no, otherNo)
	}
	return l.split(l.truth(l.expr(n)))
}

func (l *lowerer) testChain(n *pyast.Node) (yes, no *state) {
	var failed []*state
	left := l.expr(n.Child("left"))
	for i, op := range n.Words("ops") {
		right := l.comparand(op, n.List("comparators")[i:])
		yes, no = l.split(l.truth(l.compare(op, left, right)))
		l.st, failed, left = yes, append(failed, no), right
	}
	return yes, l.meet(failed...)
}

func (l *lowerer) comparisons(left value, ops []string, operands []*pyast.Node) value {
	right := l.comparand(ops[0], operands)
	result := l.compare(ops[0], left, right)
	if len(ops) == 1 {
		return result
	}
	return l.choose(l.truth(result), func() value { return l.comparisons(right, ops[1:], operands[1:]) }, func() value { return result })
}

// comparand evaluates the next of a comparison's operands. A display that is only searched needs no object.
func (l *lowerer) comparand(op string, operands []*pyast.Node) value {
	if op != "In" && op != "NotIn" || len(operands) > 1 {
		return l.expr(operands[0])
	}
	return l.iterable(operands[0])
}

func (l *lowerer) shortCircuit(all bool, operands []*pyast.Node) value {
	first := l.expr(operands[0])
	if len(operands) == 1 {
		return first
	}
	goesOn := l.truthAgain(operands[0], first)
	if !all {
		goesOn = term.Not(goesOn)
	}
	return l.choose(goesOn, func() value { return l.shortCircuit(all, operands[1:]) }, func() value { return l.resolve(first) })
}

// truthAgain tests the value of n. If n has itself tested that value, whether
// CPython tests it a second time varies, so the test is an operation of its own.
func (l *lowerer) truthAgain(n *pyast.Node, v value) *term.Term {
	if (n.Is("BoolOp") || len(n.Words("ops")) > 1) && l.typeOf(v).is(kDynamic, kInstance) {
		return l.dynamicTruth("not not a0", v)
	}
	return l.truth(v)
}

func (l *lowerer) await(n *pyast.Node) value {
	if n.Is("Call") {
		defer l.visiting(n)()
		return l.callExpr(n, true)
	}
	return l.perform("await a0", l.expr(n))
}

func (l *lowerer) subscript(owner, index value) value {
	whole, ok := l.resolve(owner).(compound)
	if !ok || !l.isTuple(whole) {
		return l.operate("a0[a1]", owner, index)
	}
	n := len(whole.items)
	if i, ok := smallOf(index); ok && -n <= i && i < n {
		return whole.items[(i+n)%n]
	}
	return l.operate("a0[a1]", owner, index)
}

package encode

import (
	"slices"

	"asbefore/encode/ir/term"
	"asbefore/internal/python/pyast"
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

func (l *lowerer) await(n *pyast.Node) value {
	if n.Is("Call") {
		defer l.visiting(n)()
		return l.callExpr(n, true)
	}
	return l.perform("await a0", l.expr(n))
}

func (l *lowerer) subscript(owner, index value) value {
	if whole, ok := l.resolve(owner).(compound); ok && l.isTuple(whole) {
		n := len(whole.items)
		if i, ok := smallOf(index); ok && -n <= i && i < n {
			return whole.items[(i+n)%n]
		}
	}
	return l.operate("a0[a1]", owner, index)
}

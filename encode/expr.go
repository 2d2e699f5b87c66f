package encode

import (
	"slices"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/python/pyast"
)

// expr evaluates an expression. Only the formatting at the top of a message stays part of that message.
func (l *lowerer) expr(n *pyast.Node) Value {
	outer := l.message
	l.message = outer && l.site.Is(pyast.BinOp) && l.site.Op() == pyast.Add && l.formats(n)
	v := l.evaluate(n)
	l.message = outer
	return v
}

func (l *lowerer) evaluate(n *pyast.Node) Value {
	if l.st.dead {
		return Never
	}
	defer l.visiting(n)()
	v := l.measure(n, l.withGuessedType(n, l.resolve(l.dispatch(n))))
	if c, ok := v.(closure); ok && c.key != nil {
		v = l.comparedKey(c)
	}
	l.chargeResult(n, v)
	l.noteOperand(n, v)
	l.pin(v)
	return v
}

func (l *lowerer) exprs(list []*pyast.Node) []Value {
	values := make([]Value, len(list))
	for i, n := range list {
		values[i] = l.expr(n)
	}
	return values
}

func (l *lowerer) optional(n *pyast.Node) Value {
	if n == nil {
		return None
	}
	return l.expr(n)
}

// versionTest returns the value of a comparison or subscript of sys.version_info, or nil.
func (l *lowerer) versionTest(n *pyast.Node) Value {
	operands := slices.Concat(n.List(pyast.FieldLeft), n.Comparators(), n.List(pyast.FieldValue))
	isVersion := func(operand *pyast.Node) bool { return externalName(l.frame, operand) == "sys.version_info" }
	if !slices.ContainsFunc(operands, isVersion) {
		return nil
	}
	if c, ok := l.frame.module.Constant(n); ok {
		return l.known(c)
	}
	return nil
}

func (l *lowerer) dispatch(n *pyast.Node) Value {
	if n.Is(pyast.Compare, pyast.Subscript) {
		if known := l.versionTest(n); known != nil {
			return known
		}
	}
	if n.Is(pyast.Call, pyast.ListComp, pyast.SetComp, pyast.DictComp) {
		if made := (folder{l}).folded(n); made != nil {
			return made
		}
	}
	switch n.Kind {
	case pyast.Constant:
		return l.constant(*n.Literal)
	case pyast.Name:
		return l.load(n.In, n.ID())
	case pyast.NamedExpr:
		v := l.expr(n.Value())
		l.assign(n.Target(), v)
		return v
	case pyast.Attribute:
		if method := l.inheritedMethod(n); method != nil {
			return method
		}
		return l.attribute(l.expr(n.Value()), n.Attr())
	case pyast.Subscript:
		return l.subscript(l.expr(n.Value()), l.expr(n.Slice()))
	case pyast.Slice:
		return l.sliceOf(n)
	case pyast.BinOp:
		if shown := l.compiledPercent(n); shown != nil {
			return shown
		}
		return l.binary(n.Op(), l.expr(n.Left()), l.expr(n.Right()))
	case pyast.UnaryOp:
		if n.Op() == pyast.Not {
			return Bool(term.Not(l.truthAgain(n.Operand(), l.expr(n.Operand()))))
		}
		return l.unary(n.Op(), l.expr(n.Operand()))
	case pyast.BoolOp:
		return l.shortCircuit(n.Op() == pyast.And, n.Values())
	case pyast.Compare:
		return l.comparisons(l.expr(n.Left()), n.Ops(), n.Comparators())
	case pyast.IfExp:
		yes, no := l.test(n.Test())
		return l.either(yes, no,
			func() Value { return l.expr(n.BodyExpr()) },
			func() Value { return l.expr(n.ElseExpr()) })
	case pyast.Call:
		return l.callExpr(n, false)
	case pyast.JoinedStr:
		return l.fString(n)
	case pyast.Await:
		return l.await(n.Value())
	case pyast.Yield:
		return l.yield(l.optional(n.Value()))
	case pyast.YieldFrom:
		return l.yieldFrom(l.expr(n.Value()))
	case pyast.Lambda:
		return l.definition(n)
	}
	return l.collection(n)
}

func (l *lowerer) await(n *pyast.Node) Value {
	if n.Is(pyast.Call) {
		defer l.visiting(n)()
		return l.callExpr(n, true)
	}
	return l.perform(pyop.Await, l.expr(n))
}

package encode

import (
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// This file lowers the expressions that branch: not, and, or, and chains of comparisons.

// test evaluates a condition, and returns the paths on which it holds and those on which it does not.
func (l *lowerer) test(n *pyast.Node) (yes, no *state) {
	defer l.visiting(n)()
	l.noteEntry(n)
	switch {
	case n.Is(pyast.UnaryOp) && n.Op() == pyast.Not:
		no, yes = l.test(n.Operand())
		return yes, no
	case n.Is(pyast.BoolOp):
		var early []*state
		all := n.Op() == pyast.And
		for _, operand := range n.Values() {
			yes, no = l.test(operand)
			if !all {
				yes, no = no, yes
			}
			l.st, early = yes, append(early, no)
		}
		no = l.joinPaths(early...)
		if !all {
			return no, yes
		}
		return yes, no
	case n.Is(pyast.Compare) && len(n.Ops()) > 1:
		return l.testChain(n)
	case n.Is(pyast.IfExp):
		first, second := l.test(n.Test())
		l.st = first
		yes, no = l.test(n.BodyExpr())
		l.st = second
		otherYes, otherNo := l.test(n.ElseExpr())
		return l.joinPaths(yes, otherYes), l.joinPaths(no, otherNo)
	}
	return l.split(l.truthByLength(n, l.expr(n)))
}

func (l *lowerer) testChain(n *pyast.Node) (yes, no *state) {
	var failed []*state
	left := l.expr(n.Left())
	for i, op := range n.Ops() {
		right := l.comparand(op, n.Comparators()[i:])
		yes, no = l.split(l.truth(l.comparison(op, left, right)))
		l.st, failed, left = yes, append(failed, no), right
	}
	return yes, l.joinPaths(failed...)
}

func (l *lowerer) comparisons(left Value, ops []pyast.Operator, operands []*pyast.Node) Value {
	right := l.comparand(ops[0], operands)
	result := l.comparison(ops[0], left, right)
	if len(ops) == 1 {
		return result
	}
	rest := func() Value { return l.comparisons(right, ops[1:], operands[1:]) }
	return l.choose(l.truth(result), rest, func() Value { return result })
}

// comparand evaluates the next of a comparison's operands. A display that is only searched needs no object.
func (l *lowerer) comparand(op pyast.Operator, operands []*pyast.Node) Value {
	if !op.IsMembership() || len(operands) > 1 {
		return l.expr(operands[0])
	}
	return l.iterable(operands[0])
}

func (l *lowerer) shortCircuit(all bool, operands []*pyast.Node) Value {
	if tested := l.byExactClass(all, operands); tested != nil {
		return tested
	}
	first := l.expr(operands[0])
	if len(operands) == 1 {
		return first
	}
	goesOn := l.truthAgain(operands[0], first)
	if !all {
		goesOn = term.Not(goesOn)
	}
	rest := func() Value { return l.shortCircuit(all, operands[1:]) }
	return l.choose(goesOn, rest, func() Value { return l.resolve(first) })
}

// truthAgain tests the value of an expression. In (a or b) and c, CPython may test a once or twice, depending on its
// version. So the second test is an operation of its own.
func (l *lowerer) truthAgain(n *pyast.Node, v Value) *term.Term {
	if (n.Is(pyast.BoolOp) || len(n.Ops()) > 1) && l.typeOf(v).Is(types.Unknown, types.Instance) {
		return l.dynamicTruth(secondTruthTest, v)
	}
	return l.truthByLength(n, v)
}

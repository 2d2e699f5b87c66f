package encode

import (
	"fmt"
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// A lambda or a generator expression that is passed on, and that the other version lacks, is compared within the same
// product. Making it is an opaque operation that is named by its signature alone. From there one path goes on with the
// function, and another runs the body: at any later time, on any arguments, and with the variables that it captured.
// Two objects that act alike whenever they are used may be taken for one.

// comparesBody reports whether such an expression is to be compared, and not kept whole.
func (l *lowerer) comparesBody(n *pyast.Node) bool {
	isComparison := l.pair.Old != l.pair.New && !l.options.Alone && l.reachability == nil && l.resultDepth == 0
	if !isComparison || l.checker != nil || l.inModel() || syntax.Awaits(n) || syntax.Unpacks(n) ||
		n.Is(pyast.Lambda) && n.Scope.Generator {
		return false
	}
	own, _ := l.fingerprint(l.frame.module, []*pyast.Node{n})
	other := versions(l.ledger.PairOf(l.frame.callable))[1-l.sideNumber()]
	return other != nil && !other.Node.Any(func(twin *pyast.Node) bool {
		if twin.Kind != n.Kind {
			return false
		}
		name, _ := l.fingerprint(other.Module, []*pyast.Node{twin})
		return name == own
	})
}

func (l *lowerer) comparedLambda(n *pyast.Node) Value {
	return l.compared(n, l.ledger.PrintParameters(l.frame.module, n), nil, func(part func(int) *term.Term) Value {
		args := map[string]Value{}
		for i, param := range n.Params() {
			args[param.Name] = dynamic(part(i))
		}
		f := l.newFrame(n.Scope, l.frame)
		f.depth++
		return l.run(f, args)
	})
}

func (l *lowerer) comparedGenerator(n *pyast.Node) Value {
	first := n.Generators()[0]
	return l.compared(n, "", []Value{l.expr(first.Iter())}, func(part func(int) *term.Term) Value {
		outer := l.frame
		defer func() { l.frame = outer }()
		l.site = first
		it := l.iterator(dynamic(part(0)), false)
		l.frame = l.newFrame(n.Scope, outer)
		l.st.vars[slot{l.frame, firstIterator}] = it
		l.clauses(n, func() { l.yield(l.expr(n.Elt())) })
		return None
	})
}

// compared makes the object, and lowers its body on a path of its own.
func (l *lowerer) compared(
	n *pyast.Node, signature string, operands []Value, body func(part func(int) *term.Term) Value,
) Value {
	captured := slices.DeleteFunc(l.inspect(n).variables, l.livesInWorld)
	for _, v := range captured {
		switch held := l.content(l.slotOf(v)).(type) {
		case nil:
		case maybe:
			l.box(held.Scalar)
		default:
			l.box(held)
		}
	}
	made := l.performCode(code{name: fmt.Sprint("compared ", n.Kind, signature)}, operands...)
	l.when(term.Eq(l.box(made).Term, term.Object("used later")), func() {
		outer, pinned, messages := l.context, l.pinned, l.messages
		defer func() { l.context, l.pinned, l.messages = outer, pinned, messages }()
		l.handling, l.consume, l.message, l.messages = nil, nil, false, true // any code may catch what it raises
		part := l.performQuietly(code{name: "later"})
		l.exits = exits{raise: l.newLabel(), ret: l.newLabel()}
		ways := l.exits
		l.jump(ways.ret, body(part))
		for way, exit := range []*label{ways.ret, ways.raise} {
			l.performQuietly(code{name: fmt.Sprint("exit ", way)}, l.resume(exit))
			l.exit(ir.Finish{World: l.st.world, Value: term.None})
		}
	})
	return made
}

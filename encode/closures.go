package encode

import (
	"fmt"
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/analysis/types"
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

func (l *lowerer) comparedFunction(n *pyast.Node, signature string) Value {
	return l.compared(n, signature, nil, func(part func(int) *term.Term) Value {
		args := map[string]Value{}
		for i, param := range n.Params() {
			args[param.Name] = dynamic(part(i))
		}
		f := l.newFrame(n.Scope, l.frame)
		f.depth++
		return l.run(f, args)
	})
}

// Sorting only calls its key, on one argument. So a lambda and a def, under any names, may be the same key. Either is
// made where it is passed.

// keywordOf returns the key=... that is the only use of a lambda or a nested def, or nil.
func (l *lowerer) keywordOf(n *pyast.Node) *pyast.Node {
	uses := []*pyast.Node{n}
	if n.Is(pyast.FunctionDef) {
		uses = slices.DeleteFunc(syntax.Nodes(n.In.Node), func(use *pyast.Node) bool {
			return use == n || use.ID() != n.Binds() && use.Binds() != n.Binds()
		})
	}
	if len(uses) != 1 || uses[0].In != n.In || n.Binds() != "" && n.In.Owner(n.Binds()) != n.In ||
		l.frame.module.Parent(uses[0]).ArgName() != "key" {
		return nil
	}
	return l.frame.module.Parent(uses[0])
}

// keyToCompare returns that keyword if the function needs an object, and may be taken for a key.
func (l *lowerer) keyToCompare(n *pyast.Node) *pyast.Node {
	params := n.Params()
	if !l.opaque[n] || l.inModel() || len(params) != 1 || params[0].Kind > pyast.Positional || n.Scope.Generator {
		return nil
	}
	if keyword := l.keywordOf(n); keyword != nil && !l.opaque[keyword] && l.comparesBody(n) {
		return keyword
	}
	return nil
}

func (l *lowerer) comparedKey(c closure) Value {
	keyword := c.key
	callee := l.frame.module.Parent(keyword).Func()
	sorts := slices.Contains([]string{"builtins.sorted", "builtins.min", "builtins.max"}, externalName(l.frame, callee))
	if list := callee.Value(); callee.Attr() == "sort" && list.Is(pyast.Name) &&
		list.In.Owner(list.ID()) == l.frame.scope {
		held := l.st.vars[slot{l.frame, list.ID()}]
		sorts = held != nil && l.typeOf(held).Kind == types.List
	}
	if !sorts {
		l.makeOpaque(keyword)
		return dynamic(term.None)
	}
	return l.comparedFunction(c.node, "key")
}

func (l *lowerer) comparedGenerator(n *pyast.Node) Value {
	first := n.Generators()[0]
	return l.compared(n, "generator", []Value{l.expr(first.Iter())}, func(part func(int) *term.Term) Value {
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
	made := l.performCode(code{name: "compared " + signature}, operands...)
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

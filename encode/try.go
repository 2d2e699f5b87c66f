package encode

import (
	"slices"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/flow"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

func (l *lowerer) tryStmt(n *pyast.Node) {
	body := func() {
		if len(n.Handlers()) == 0 {
			l.stmts(n.Body())
			return
		}
		l.catching(func() { l.stmts(n.Body()) }, func() { l.stmts(n.OrElse()) }, func(e *term.Term, handled *label) {
			for _, handler := range n.Handlers() {
				l.when(l.handles(handler, e), func() {
					l.handler(handler, e)
					l.jump(handled, None)
				})
			}
		})
	}
	if final := n.FinalBody(); len(final) > 0 {
		l.finally(body, func(*term.Term, *label) { l.stmts(final) })
	} else {
		body()
	}
}

// catching runs body, then orElse if it did not raise. If it did, handle may send paths on
// to the label that it gets. The paths that it leaves raise the exception again.
func (l *lowerer) catching(body, orElse func(), handle func(e *term.Term, handled *label)) {
	outer, raised, after := l.context, l.newLabel(), l.newLabel()
	l.raise = raised
	body()
	l.raise = outer.raise
	orElse()
	l.jump(after, None)
	if e := l.resumeAt(raised, flow.Handlers).(Scalar).Term; !l.st.dead {
		l.handling = e
		handle(e, after)
		l.handling = outer.handling
		l.throw(e)
	}
	l.resume(after)
}

// finally runs body, then cleanup on each way out of it. Cleanup gets the
// exception if there is one, and may drop it by sending paths to the label.
func (l *lowerer) finally(body func(), cleanup func(e *term.Term, handled *label)) {
	outer := l.context
	inner := exits{l.newLabel(), l.newLabel(), l.newLabel(), l.newLabel()}
	after := l.newLabel()
	l.exits = inner
	body()
	l.exits = outer.exits
	if !l.st.dead {
		cleanup(nil, after)
		l.jump(after, None)
	}
	for _, way := range [][2]*label{{inner.ret, outer.ret}, {inner.brk, outer.brk}, {inner.cont, outer.cont}} {
		if v := l.resumeAt(way[0], flow.Leaving); !l.st.dead {
			cleanup(nil, after)
			l.jump(way[1], v)
		}
	}
	if e := l.resumeAt(inner.raise, flow.Leaving).(Scalar).Term; !l.st.dead {
		l.handling = e
		cleanup(e, after)
		l.handling = outer.handling
		l.throw(e)
	}
	l.resume(after)
}

func (l *lowerer) handles(handler *pyast.Node, e *term.Term) *term.Term {
	if handler.Type() == nil || l.st.dead {
		return term.True
	}
	class := l.expr(handler.Type())
	isTuple := func(item Value) bool { return l.typeOf(item).Kind == types.FixedTuple }
	if whole, ok := class.(compound); ok && slices.ContainsFunc(whole.items, isTuple) {
		l.raiseBuiltin("TypeError", "not an exception class") // unlike isinstance, except takes no tuple within a tuple
	}
	return l.catches(class, e)
}

func (l *lowerer) handler(n *pyast.Node, e *term.Term) {
	name := n.Name()
	body := func() { l.stmts(n.Body()) }
	if name == "" {
		body()
		return
	}
	outer := l.handling
	if l.needsIdentity(n, name) { // other code may get hold of it, so it needs an identity
		e = l.emit(term.Allocate(pyop.Caught, l.st.world, e), false)
		l.handling = e
	}
	l.store(n.In, name, Scalar{types.ExceptionType, e})
	l.finally(body, func(*term.Term, *label) { l.unbind(n.In, name) })
	l.handling = outer
}

// needsIdentity reports whether a handler does more with its exception than raise it, or word another from it.
func (l *lowerer) needsIdentity(handler *pyast.Node, name string) bool {
	return handler.Any(func(n *pyast.Node) bool {
		if !n.Is(pyast.Name) || n.ID() != name {
			return false
		}
		user := l.module().Parent(n)
		for user.Is(pyast.FormattedValue, pyast.JoinedStr, pyast.Attribute, pyast.Tuple) ||
			user.Is(pyast.BinOp, pyast.Call) && l.formats(user) {
			user = l.module().Parent(user)
		}
		if user.Is(pyast.Call) && l.lineage(l.module().Resolve(user.Func())) != nil {
			user = l.module().Parent(user)
		}
		return !user.Is(pyast.Raise)
	})
}

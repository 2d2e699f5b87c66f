package encode

import (
	"slices"

	"asbefore/encode/ir/pyop"
	"asbefore/internal/analysis/flow"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

func (l *lowerer) stmts(list []*pyast.Node) {
	f, outer := l.frame, l.frame.next
	defer func() { f.next = outer }()
	for i := 0; i < len(list) && !l.st.dead; i++ {
		done, pinned := l.visiting(list[i]), len(l.pinned)
		f.next = flow.Point{Stmt: list[i]}
		l.noteEntry(list[i])
		l.mayBeInterrupted()
		switch run := min(l.regions[list[i]], len(list)-i); {
		case run > 0 && l.frame.scope == l.subject.Node.Scope && l.frame.caller == nil:
			l.region(list[i : i+run])
			i += run - 1
		case l.forks[list[i]] && l.frame.caller == nil:
			l.forkAt(list[i], list[i+1:])
			i = len(list)
		case i+1 < len(list) && l.preparesMessage(list[i], list[i+1]):
			l.assign(list[i].Targets()[0], l.messageExpr(list[i].Value()))
		case l.frame.claims != nil:
			l.frame.claims.Statement(list[i], func() { l.stmt(list[i]) })
		default:
			l.stmt(list[i])
		}
		l.pinned = l.pinned[:pinned]
		done()
	}
}

func (l *lowerer) stmt(n *pyast.Node) {
	switch n.Kind {
	case pyast.Pass, pyast.Global, pyast.Nonlocal:
	case pyast.Expr:
		l.expr(n.Value())
	case pyast.Assign:
		v := l.expr(n.Value())
		for _, target := range n.Targets() {
			l.assign(target, v)
		}
	case pyast.AnnAssign:
		l.annotatedAssign(n)
	case pyast.AugAssign:
		l.augmentedAssign(n)
	case pyast.Delete:
		l.delete(n.Targets())
	case pyast.Return:
		l.jump(l.ret, l.optional(n.Value()))
	case pyast.Break:
		l.jump(l.brk, None)
	case pyast.Continue:
		l.jump(l.cont, None)
	case pyast.If:
		l.ifStmt(n)
	case pyast.While:
		l.whileStmt(n)
	case pyast.For, pyast.AsyncFor:
		l.forStmt(n)
	case pyast.Raise:
		l.raiseStmt(n)
	case pyast.Assert:
		l.unlessOptimized(func() { l.assertStmt(n) })
	case pyast.Try:
		l.tryStmt(n)
	case pyast.With, pyast.AsyncWith:
		l.withStmt(n, n.Items())
	case pyast.Match:
		l.matchStmt(n)
	case pyast.Import, pyast.ImportFrom:
		l.importStmt(n)
	case pyast.FunctionDef, pyast.AsyncFunctionDef, pyast.ClassDef:
		l.store(n.In, n.Binds(), l.definition(n))
	default: // except* and type aliases
		l.region([]*pyast.Node{n})
	}
}

func (l *lowerer) ifStmt(n *pyast.Node) {
	pinned := len(l.pinned)
	yes, no := l.test(n.Test())
	l.pinned = l.pinned[:pinned]
	l.either(yes, no, l.block(n.Body()), l.block(n.OrElse()))
}

func (l *lowerer) matchStmt(n *pyast.Node) {
	subject, after := l.expr(n.Subject()), l.newLabel()
	for _, arm := range n.Cases() {
		if l.st.dead {
			break
		}
		next := l.newLabel()
		m := &matcher{lowerer: l, fail: next}
		m.match(arm.Pattern(), subject)
		for _, c := range m.captured {
			l.store(n.In, c.name, c.value)
		}
		if guard := arm.Guard(); guard != nil {
			yes, no := l.test(guard)
			l.st = no
			l.jump(next, None)
			l.st = yes
		}
		l.stmts(arm.Body())
		l.jump(after, None)
		l.resume(next)
	}
	l.jump(after, None)
	l.resume(after)
}

func (l *lowerer) block(list []*pyast.Node) func() Value {
	return func() Value {
		l.stmts(list)
		return None
	}
}

func (l *lowerer) annotatedAssign(n *pyast.Node) {
	target := n.Target()
	if n.Value() != nil {
		l.assign(target, l.expr(n.Value()))
	} else if !target.Is(pyast.Name) { // only the parts of the target are evaluated
		l.expr(target.Value())
		l.optional(target.Slice())
	}
}

func (l *lowerer) assign(target *pyast.Node, v Value) {
	defer l.visiting(target)()
	switch target.Kind {
	case pyast.Name:
		if l.frame.depth == 0 && !l.inModel() && !l.st.dead {
			l.side.Types[target] = l.typeOf(v).String()
		}
		l.store(target.In, target.ID(), v)
	case pyast.Attribute:
		l.assignAttribute(target, l.expr(target.Value()), v)
	case pyast.Subscript:
		l.operate(pyop.SetItem, l.expr(target.Value()), l.expr(target.Slice()), v)
	case pyast.Starred:
		l.assign(target.Value(), v)
	default:
		targets := target.Elts()
		for i, item := range l.unpack(v, len(targets), slices.IndexFunc(targets, syntax.IsStarred)) {
			l.assign(targets[i], item)
		}
	}
}

func (l *lowerer) augmentedAssign(n *pyast.Node) {
	target := n.Target()
	apply := func(old Value) Value { return l.measure(n, l.augmented(n, l.measure(target, old), l.expr(n.Value()))) }
	switch target.Kind {
	case pyast.Name:
		old := l.resolve(l.load(target.In, target.ID()))
		l.pin(old)
		l.assign(target, apply(old))
	case pyast.Attribute:
		owner := l.expr(target.Value())
		l.assignAttribute(target, owner, apply(l.attribute(owner, target.Attr())))
	default:
		owner, index := l.expr(target.Value()), l.expr(target.Slice())
		l.operate(pyop.SetItem, owner, index, apply(l.subscript(owner, index)))
	}
}

func (l *lowerer) delete(targets []*pyast.Node) {
	for _, target := range targets {
		switch target.Kind {
		case pyast.Name:
			l.load(target.In, target.ID())
			l.unbind(target.In, target.ID())
		case pyast.Attribute:
			l.mentionAttribute(target.Attr())
			l.perform(pyop.Function("delattr").Then("(a0, %q)", target.Attr()), l.expr(target.Value()))
		case pyast.Subscript:
			l.operate(pyop.DeleteItem, l.expr(target.Value()), l.expr(target.Slice()))
		default:
			l.delete(target.Elts())
		}
	}
}

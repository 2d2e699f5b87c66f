package encode

import (
	"fmt"
	"slices"

	"asbefore/internal/pyast"
	"asbefore/internal/pyval"
	"asbefore/internal/term"
)

func (l *lowerer) stmts(list []*pyast.Node) {
	for i := 0; i < len(list) && !l.st.dead; i++ {
		done, pinned := l.visiting(list[i]), len(l.pinned)
		switch run := l.regions[list[i]]; {
		case run > 0 && l.frame.scope == l.subject.Node.Scope && l.frame.caller == nil:
			l.region(list[i : i+run])
			i += run - 1
		case l.forks[list[i]] && l.frame.caller == nil:
			l.forkAt(list[i], list[i+1:])
			i = len(list)
		case i+1 < len(list) && l.preparesMessage(list[i], list[i+1]):
			l.assign(list[i].List("targets")[0], l.messageExpr(list[i].Child("value")))
		case l.frame.claims != nil:
			l.claimedStmt(l.frame.claims, list[i])
		default:
			l.stmt(list[i])
		}
		l.pinned = l.pinned[:pinned]
		done()
	}
}

func (l *lowerer) stmt(n *pyast.Node) {
	switch n.Kind {
	case "Pass", "Global", "Nonlocal":
	case "Expr":
		l.expr(n.Child("value"))
	case "Assign":
		v := l.expr(n.Child("value"))
		for _, target := range n.List("targets") {
			l.assign(target, v)
		}
	case "AnnAssign":
		l.annotatedAssign(n)
	case "AugAssign":
		l.augmentedAssign(n)
	case "Delete":
		l.delete(n.List("targets"))
	case "Return":
		l.jump(l.ret, l.optional(n.Child("value")))
	case "Break":
		l.jump(l.brk, none)
	case "Continue":
		l.jump(l.cont, none)
	case "If":
		l.ifStmt(n)
	case "While":
		l.whileStmt(n)
	case "For", "AsyncFor":
		l.forStmt(n)
	case "Raise":
		l.raiseStmt(n)
	case "Assert":
		l.assertStmt(n)
	case "Try":
		l.tryStmt(n)
	case "With", "AsyncWith":
		l.withStmt(n, n.List("items"))
	case "Match":
		l.matchStmt(n)
	case "Import", "ImportFrom":
		l.importStmt(n)
	case "FunctionDef", "AsyncFunctionDef", "ClassDef":
		l.store(n.In, n.Binds(), l.definition(n))
	default: // except* and type aliases
		l.region([]*pyast.Node{n})
	}
}

func (l *lowerer) ifStmt(n *pyast.Node) {
	pinned := len(l.pinned)
	yes, no := l.test(n.Child("test"))
	l.pinned = l.pinned[:pinned]
	l.either(yes, no, l.block(n.List("body")), l.block(n.List("orelse")))
}

func (l *lowerer) block(list []*pyast.Node) func() value {
	return func() value {
		l.stmts(list)
		return none
	}
}

func (l *lowerer) annotatedAssign(n *pyast.Node) {
	target := n.Child("target")
	if n.Child("value") != nil {
		l.assign(target, l.expr(n.Child("value")))
	} else if !target.Is("Name") { // only the parts of the target are evaluated
		l.expr(target.Child("value"))
		l.optional(target.Child("slice"))
	}
}

func (l *lowerer) assign(target *pyast.Node, v value) {
	defer l.visiting(target)()
	switch target.Kind {
	case "Name":
		if l.frame.depth == 0 && !l.inModel() && !l.st.dead {
			l.side.Types[target] = l.typeOf(v).String()
		}
		l.store(target.In, target.Word("id"), v)
	case "Attribute":
		l.setAttribute(l.expr(target.Child("value")), target.Word("attr"), v)
	case "Subscript":
		l.operate("a0[a1] = a2", l.expr(target.Child("value")), l.expr(target.Child("slice")), v)
	case "Starred":
		l.assign(target.Child("value"), v)
	default:
		targets := target.List("elts")
		for i, item := range l.unpack(v, len(targets), slices.IndexFunc(targets, isStarred)) {
			l.assign(targets[i], item)
		}
	}
}

// unpack splits a value among count targets. The one at index star, if that is not -1, takes a list.
func (l *lowerer) unpack(v value, count, star int) []value {
	parts := l.cases(v, func(v value) value {
		whole, isTuple := v.(compound)
		switch {
		case isTuple && l.isTuple(whole) && star < 0 && len(whole.items) == count:
			return tuple(whole.items...)
		case l.typeOf(v).kind == kGenerator && star < 0 && !l.messages:
			v = l.callModel("first_few", v, integer(term.Int(int64(count))))
		case !l.isSequence(l.typeOf(v)):
			v = l.performAs(typeWith(kTuple, tDynamic), fmt.Sprintf("_unpack(a0, %d, star=%s)", count, pyval.Bool(star >= 0)), v)
			if !l.st.dead && star < 0 {
				l.assume(term.Eq(l.size(v), term.Int(int64(count))))
			}
		}
		return l.unpackSequence(v, count, star)
	})
	if whole, ok := l.resolve(parts).(compound); ok {
		return whole.items
	}
	return slices.Repeat([]value{never}, count)
}

func (l *lowerer) unpackSequence(v value, count, star int) value {
	if l.st.dead {
		return never
	}
	n, spare := l.size(v), term.Int(0)
	fits := term.Eq(n, term.Int(int64(count)))
	if star >= 0 {
		spare = term.Sub(n, term.Int(int64(count)))
		fits = term.Le(term.Int(-1), spare)
	}
	l.when(term.Not(fits), func() { l.raiseBuiltin("ValueError", fmt.Sprint("unpack ", count, star), integer(n).term) })
	parts := tuple()
	for i := range count {
		at := term.Int(int64(i))
		if i > star {
			at = term.Add(at, spare)
		}
		if i == star {
			parts.items = append(parts.items, l.callModel("rest", v, integer(at), integer(term.Add(term.Add(at, spare), term.Int(1)))))
		} else {
			parts.items = append(parts.items, l.callModel("element", v, integer(at)))
		}
	}
	return parts
}

func (l *lowerer) augmentedAssign(n *pyast.Node) {
	target := n.Child("target")
	apply := func(old value) value { return l.inPlace(n.Word("op"), old, l.expr(n.Child("value"))) }
	switch target.Kind {
	case "Name":
		old := l.resolve(l.load(target.In, target.Word("id")))
		l.pin(old)
		l.assign(target, apply(old))
	case "Attribute":
		owner := l.expr(target.Child("value"))
		l.setAttribute(owner, target.Word("attr"), apply(l.attribute(owner, target.Word("attr"))))
	default:
		owner, index := l.expr(target.Child("value")), l.expr(target.Child("slice"))
		l.operate("a0[a1] = a2", owner, index, apply(l.subscript(owner, index)))
	}
}

func (l *lowerer) delete(targets []*pyast.Node) {
	for _, target := range targets {
		switch target.Kind {
		case "Name":
			l.load(target.In, target.Word("id"))
			l.unbind(target.In, target.Word("id"))
		case "Attribute":
			l.mentionAttribute(target.Word("attr"))
			l.perform(fmt.Sprintf("delattr(a0, %q)", target.Word("attr")), l.expr(target.Child("value")))
		case "Subscript":
			l.operate("del a0[a1]", l.expr(target.Child("value")), l.expr(target.Child("slice")))
		default:
			l.delete(target.List("elts"))
		}
	}
}

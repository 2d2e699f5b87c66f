package encode

import (
	"slices"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
	"asbefore/internal/term"
)

// An exception that is raised where it is made is a term.Error: its class, the
// arguments that count, and a message that counts only if some code reads it.

func (l *lowerer) throw(e *term.Term) {
	l.checking.chains = l.checking.chains || l.handling != nil
	if l.causes && l.handling != nil && e != l.handling {
		e = l.emit(term.Effect("_in_context(a0, a1)", l.st.world, e, l.handling), false)
	}
	l.jump(l.raise, scalar{tError, e})
}

// raiseBuiltin raises an exception of Python's own. Its message is some function of the cause and the details.
func (l *lowerer) raiseBuiltin(class, cause string, details ...*term.Term) {
	l.throw(term.Error(l.builtinLineage(class), term.Display(), unknownMessage(cause, details...)))
}

func (l *lowerer) raiseStmt(n *pyast.Node) {
	switch {
	case n.Child("exc") == nil && l.handling != nil:
		e := l.handling
		if l.messages { // the code that reads exceptions may have changed this one
			e = l.emit(term.Allocate("_caught(a0)", l.st.world, e), false)
		}
		l.throw(e)
	case n.Child("exc") == nil:
		l.throw(l.box(l.perform("_reraise()")).term)
	default:
		e := l.exception(n.Child("exc"))
		if n.Child("cause") != nil {
			e = l.withCause(e, l.expr(n.Child("cause")))
		}
		l.throw(e)
	}
}

func (l *lowerer) withCause(e *term.Term, cause value) *term.Term {
	if l.checking.chains = true; l.causes || l.messages || !l.typeOf(cause).is(kNone, kError) {
		return l.box(l.perform("_chain(a0, a1)", dynamic(e), cause)).term
	}
	return e
}

// exception evaluates the operand of raise.
func (l *lowerer) exception(n *pyast.Node) *term.Term {
	callee, args := n, n.List("args")
	if n.Is("Call") {
		callee = n.Child("func")
	}
	if l.inModel() {
		return l.modelException(callee.Word("id"), l.boxAll(l.exprs(args)...))
	}
	var class project.Value
	if callee.Is("Name", "Attribute") {
		class = l.frame.module.Resolve(callee)
	}
	lineage := l.plainLineage(class)
	if own, ok := class.(*project.Class); ok {
		l.noteClass(own)
	}
	if lineage != nil && len(args) <= 1 && len(n.List("keywords")) == 0 && !slices.ContainsFunc(args, isStarred) {
		return l.newError(lineage, args)
	}
	made := l.expr(n)
	if l.typeOf(made).kind != kError && (!n.Is("Call") || l.lineage(class) == nil) {
		made = l.perform("_exception(a0)", made)
	}
	return l.box(made).term
}

func (l *lowerer) modelException(class string, args []*term.Term) *term.Term {
	if class == "KeyError" || class == "StopIteration" {
		return term.Error(l.builtinLineage(class), term.Display(args...), term.None)
	}
	cause := l.frame.scope.Node.Word("name")
	for f := l.frame; f != nil && f.module == nil; f = f.caller {
		cause += f.wording
	}
	return term.Error(l.builtinLineage(class), term.Display(), unknownMessage(cause, args...))
}

// newError makes an exception from no argument or one, which is its message if it is text.
func (l *lowerer) newError(lineage []string, args []*pyast.Node) *term.Term {
	if len(args) == 0 {
		return term.Error(lineage, term.Display(), term.None)
	}
	if !takesMessage(lineage, args[0]) {
		return term.Error(lineage, term.Display(l.box(l.expr(args[0])).term), term.None)
	}
	arg := l.box(l.messageExpr(args[0]))
	if arg.typ.kind == kStr {
		return term.Error(lineage, term.Display(), arg.term)
	}
	return term.Error(lineage, term.Display(arg.term), term.None)
}

func (l *lowerer) assertStmt(n *pyast.Node) {
	holds, fails := l.test(n.Child("test"))
	if l.st = fails; l.checksBody() {
		l.fail("assert", l.sourceOf(n.Child("test")), "it may not hold")
	}
	l.throw(l.newError(l.builtinLineage("AssertionError"), n.List("msg")))
	l.st = holds
}

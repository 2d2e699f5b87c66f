package encode

import (
	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// An exception that is raised where it is made is a term.Error: its class, the
// arguments that count, and a message that counts only if some code reads it.

func (l *lowerer) raiseStmt(n *pyast.Node) {
	switch {
	case n.Exc() == nil && l.handling != nil:
		e := l.handling
		if l.messages { // the code that reads exceptions may have changed this one
			e = l.emit(term.Allocate(pyop.Caught, l.st.world, e), false)
		}
		l.throw(e)
	case n.Exc() == nil:
		l.throw(l.box(l.perform(pyop.Reraise)).Term)
	default:
		e := l.exception(n.Exc())
		if n.Cause() != nil {
			e = l.withCause(e, l.expr(n.Cause()))
		}
		l.throw(e)
	}
}

func (l *lowerer) withCause(e *term.Term, cause Value) *term.Term {
	l.did.ChainsExceptions = true
	if l.causes.get() || l.messages || !l.typeOf(cause).Is(types.None, types.Exception) {
		return l.box(l.perform(pyop.Chain, dynamic(e), cause)).Term
	}
	return e
}

// exception evaluates the operand of raise.
func (l *lowerer) exception(n *pyast.Node) *term.Term {
	callee, args := n, n.Args()
	if n.Is(pyast.Call) {
		callee = n.Func()
	}
	if l.inModel() {
		return l.modelException(callee.ID(), l.boxAll(l.exprs(args)...))
	}
	var class project.Value
	if callee.Is(pyast.Name, pyast.Attribute) {
		class = l.frame.resolve(callee)
	}
	lineage := l.lineage(class)
	if own, ok := class.(*project.Class); ok {
		l.noteClass(own)
	}
	if lineage.OnlyKeepsArgument() && len(args) <= 1 && hasPlainArguments(n) {
		return l.newError(lineage, args)
	}
	made, isCalled := l.expr(n), n.Is(pyast.Call)
	cause := l.module().Parent(n).Cause() // which is evaluated before a class is called
	if !isCalled && lineage != nil && (cause == nil || cause.Is(pyast.Constant)) {
		made, isCalled = l.call(made, nil), true
	}
	if l.typeOf(made).Kind != types.Exception && (!isCalled || lineage == nil) {
		made = l.perform(pyop.Exception, made)
	}
	return l.box(made).Term
}

func (l *lowerer) modelException(class string, args []*term.Term) *term.Term {
	if class == "KeyError" || class == "StopIteration" {
		return term.Error(l.builtinLineage(class), term.Display(args...), term.None)
	}
	cause := l.frame.scope.Node.Name()
	for f := l.frame; f != nil && f.module == nil; f = f.caller {
		cause += f.wording
	}
	return term.Error(l.builtinLineage(class), term.Display(), unknownMessage(cause, args...))
}

// newError makes an exception from no argument or one, which is its message if it is text.
func (l *lowerer) newError(class classes.Lineage, args []*pyast.Node) *term.Term {
	lineage := l.classNames(class)
	if len(args) == 0 {
		return term.Error(lineage, term.Display(), term.None)
	}
	if !takesMessage(class, args[0]) {
		return term.Error(lineage, term.Display(l.box(l.expr(args[0])).Term), term.None)
	}
	arg := l.box(l.messageExpr(args[0]))
	if arg.Type.Kind == types.Str {
		return term.Error(lineage, term.Display(), arg.Term)
	}
	return term.Error(lineage, term.Display(arg.Term), term.None)
}

func (l *lowerer) assertStmt(n *pyast.Node) {
	holds, fails := l.test(n.Test())
	l.st = fails
	if l.checksBody() {
		l.checker.AssertFails(l.sourceOf(n.Test()))
	}
	l.throw(l.newError(classes.BuiltinLineage(l.python, "AssertionError"), n.List(pyast.FieldMsg)))
	l.st = holds
}

func (j *job) lineage(class project.Value) classes.Lineage { return classes.LineageOf(j.python, class) }

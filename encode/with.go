package encode

import (
	"slices"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

func (l *lowerer) withStmt(n *pyast.Node, items []*pyast.Node) {
	if len(items) == 0 {
		l.stmts(n.Body())
		return
	}
	body := func(entered Value) func() {
		return func() {
			if target := items[0].OptionalVars(); target != nil {
				l.assign(target, entered)
			}
			l.withStmt(n, items[1:])
		}
	}
	if source := items[0].ContextExpr(); n.Is(pyast.AsyncWith) {
		l.manage(l.expr(source), pyop.AsyncEnter, pyop.AsyncExit, body)
	} else if !l.knownManager(source, body) {
		l.manage(l.expr(source), pyop.Enter, pyop.Exit, body)
	}
}

// manage follows the protocol of context managers.
func (l *lowerer) manage(manager Value, enter, leave pyop.Op, body func(Value) func()) {
	valueAndExit := types.Of(types.FixedTuple, types.UnknownType, types.UnknownType)
	entered, ok := l.performAs(valueAndExit, enter, manager).(compound)
	if !ok {
		return
	}
	exit := entered.items[1]
	l.finally(body(entered.items[0]), func(e *term.Term, handled *label) {
		if e == nil {
			l.perform(leave.Then("(a0, None)"), exit)
			return
		}
		swallowed := l.perform(leave.Of(2), exit, Scalar{types.ExceptionType, e})
		l.when(l.truth(swallowed), func() { l.jump(handled, None) })
	})
}

// knownManager lowers a with statement for one of the standard library's simple managers, if it is one.
func (l *lowerer) knownManager(source *pyast.Node, body func(Value) func()) bool {
	if l.isLock(source) {
		lock := l.expr(source)
		release := func(*term.Term, *label) { l.call(l.attribute(lock, "release"), nil) }
		l.finally(body(l.call(l.attribute(lock, "acquire"), nil)), release)
		l.reliesOn(AssumeAnnotations)
		return true
	}
	if !source.Is(pyast.Call) {
		return false
	}
	name, args := externalName(l.frame, source.Func()), source.Args()
	plain := hasPlainArguments(source)
	mayMatchOddly := func(n *pyast.Node) bool { return !l.lineage(l.frame.module.Resolve(n)).MatchesLikeIsinstance() }
	closing := func(thing Value) {
		l.finally(body(thing), func(*term.Term, *label) { l.call(l.attribute(thing, "close"), nil) })
	}
	switch {
	case name == "builtins.open" || name == "io.open" || source.Func().Attr() == "open" && l.isPathMethod(source):
		closing(l.expr(source))
	case name == "contextlib.closing" && plain && len(args) == 1:
		closing(l.expr(args[0]))
	case name == "contextlib.suppress" && plain &&
		!slices.ContainsFunc(args, mayMatchOddly):
		l.suppress(l.tupleDisplay(args), body(None))
	default:
		return false
	}
	l.reliesOn(AssumeAnnotations)
	return true
}

// isLock reports whether an expression names a global that is bound once, to a new lock.
func (l *lowerer) isLock(n *pyast.Node) bool {
	global, _ := l.frame.resolve(n).(project.Variable)
	if !global.Stable {
		return false
	}
	binders := slices.DeleteFunc(slices.Clone(global.Module.Statements()), func(s project.Statement) bool {
		return !slices.Contains(s.Binds, global.Name) && !slices.Contains(s.Binds, "*")
	})
	if len(binders) != 1 || !binders[0].Node.Is(pyast.Assign, pyast.AnnAssign) {
		return false
	}
	made := binders[0].Node.Value()
	return made.Is(pyast.Call) &&
		project.IsExternal(global.Module.Resolve(made.Func()), "threading.Lock", "threading.RLock")
}

func (l *lowerer) suppress(caught Value, body func()) {
	l.catching(body, func() {}, func(e *term.Term, handled *label) {
		l.when(l.catches(caught, e), func() { l.jump(handled, None) })
		if l.python.Version[1] >= 12 { // it also looks inside groups
			l.when(term.IsA("BaseExceptionGroup", e), func() {
				l.perform(pyop.Suppress, caught, Scalar{types.ExceptionType, e})
				l.jump(handled, None)
			})
		}
	})
}

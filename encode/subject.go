package encode

import (
	"asbefore/internal/ir"
	"asbefore/internal/pyast"
	"asbefore/internal/term"
)

// lowerSubject lowers the callable itself, and returns its entry block.
func (l *lowerer) lowerSubject() *ir.Block {
	node := l.subject.Node
	entry := l.newBlock()
	l.st = &state{block: entry, world: entryWorld, vars: map[slot]value{}, objects: map[ref]object{}, clean: true}
	l.frame = l.newFrame(node.Scope, nil)
	l.frame.module, l.frame.callable = l.subject.Module, l.subject
	l.raise = &label{direct: func(e value) { l.finish(true, term.Silent(e.(scalar).term)) }}
	if l.messages {
		l.raise.direct = func(e value) { l.finish(true, e.(scalar).term) }
	}
	l.ret = &label{direct: func(v value) {
		l.side.returns = join(l.side.returns, l.typeOf(v).lasting())
		l.finish(false, l.boxResult(v))
	}}
	l.refuseReflection(node)
	for _, decorator := range l.subject.Decorators {
		l.mentionCode(decorator)
	}

	args := l.receiveArguments()
	l.enter(args)
	if l.options.Contracts.Of != nil {
		l.admit(args)
	}
	resumable := node.Scope.Generator || node.Is("AsyncFunctionDef")
	if resumable { // the caller may change the arguments before the body starts
		l.disturb()
	}
	l.lend(l.lendable(args), func() {
		l.activate(l.frame, resumable, l.body, l.ret)
	})
	if l.checks() {
		l.conclude()
	}
	return entry
}

// boxResult boxes what the subject returns. An instance that goes back to the caller is handed to no code.
func (l *lowerer) boxResult(v value) *term.Term {
	if s, ok := v.(scalar); ok && s.typ.kind == kInstance {
		return s.term
	}
	return l.box(v).term
}

func (l *lowerer) finish(raises bool, v *term.Term) {
	l.disturb()
	l.end(ir.Finish{Raises: raises, World: l.st.world, Value: v})
}

// activate runs a function's body in its frame, and sends what it returns to ret.
// A StopIteration that leaves a generator or coroutine becomes a RuntimeError.
func (l *lowerer) activate(f *frame, resumable bool, body func(), ret *label) {
	outer := l.context
	l.frame, l.exits, l.message = f, exits{raise: outer.raise, ret: ret}, false
	if f.module != nil {
		l.entering = nil
	}
	if resumable {
		l.raise = l.newLabel()
	}
	body()
	l.jump(ret, none)
	if escaped := l.raise; resumable {
		l.raise = outer.raise
		e := l.land(escaped).(scalar).term
		l.when(term.IsA("StopIteration", e), func() { l.raiseBuiltin("RuntimeError", "a generator raised StopIteration") })
		l.throw(e)
	}
	l.context = outer
}

// reflective names the functions through which code can see its own variables or frame.
var reflective = map[string]bool{
	"builtins.locals": true, "builtins.vars": true, "builtins.dir": true, "builtins.eval": true, "builtins.exec": true,
	"builtins.breakpoint": true, "sys._getframe": true, "inspect.currentframe": true, "inspect.stack": true,
}

// reflection returns the first place where a function may look at its own frame, or nil.
func reflection(f *frame, node *pyast.Node) (found *pyast.Node) {
	var visit func(*pyast.Node) bool
	visit = func(n *pyast.Node) bool {
		if found != nil {
			return false
		}
		if n.Is("Call") && !seesFrame(f, n) {
			for _, field := range n.Fields {
				for _, part := range field.Nodes {
					if field.Name != "func" || !part.Is("Name") {
						part.Walk(visit)
					}
				}
			}
			return false
		}
		if n.Is("Name", "Attribute") && reflective[possibleName(f, n)] || n.Is("Attribute") && frameAttributes[n.Word("attr")] {
			found = n
		}
		return true
	}
	for _, stmt := range node.List("body") {
		stmt.Walk(visit)
	}
	return found
}

var frameAttributes = map[string]bool{"_getframe": true, "currentframe": true, "f_locals": true, "tb_frame": true}

// seesFrame reports whether a call may be one that reads its caller's variables.
func seesFrame(f *frame, call *pyast.Node) bool {
	args := call.List("args")
	switch possibleName(f, call.Child("func")) {
	case "builtins.vars", "builtins.dir":
		return len(args) == 0 || args[0].Is("Starred")
	case "builtins.eval", "builtins.exec":
		return len(args) < 2 || !args[1].Is("Dict")
	}
	return true
}

func (l *lowerer) refuseReflection(node *pyast.Node) {
	if n := reflection(l.frame, node); n != nil {
		l.pos.Line = n.Line
		panic(l.refusal("`" + n.Word("id") + n.Word("attr") + "`, which can read the caller's variables"))
	}
}

package encode

import (
	"fmt"
	"slices"

	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// Code that looks at frames sees what lowering leaves out: the names of variables, and which calls were made.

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
		if n.Is(pyast.Call) && !seesFrame(f, n) {
			for _, field := range n.Fields {
				for _, part := range field.Nodes {
					if field.Name != pyast.FieldFunc || !part.Is(pyast.Name) {
						part.Walk(visit)
					}
				}
			}
			return false
		}
		if n.Is(pyast.Name, pyast.Attribute) && reflective[possibleName(f, n)] || n.Is(pyast.Attribute) && frameAttributes[n.Attr()] {
			found = n
		}
		return true
	}
	for _, stmt := range node.Body() {
		stmt.Walk(visit)
	}
	if found == nil && f.module.ShowsLocals(node) {
		return node
	}
	return found
}

var frameAttributes = map[string]bool{"_getframe": true, "currentframe": true, "f_locals": true, "tb_frame": true}

// seesFrame reports whether a call may be one that reads its caller's variables.
func seesFrame(f *frame, call *pyast.Node) bool {
	args := call.Args()
	switch possibleName(f, call.Func()) {
	case "builtins.vars", "builtins.dir":
		return len(args) == 0 || args[0].Is(pyast.Starred)
	case "builtins.eval", "builtins.exec":
		return len(args) < 2 || !args[1].Is(pyast.Dict)
	}
	return true
}

func (l *lowerer) refuseReflection(node *pyast.Node) {
	if n := reflection(l.frame, node); n == node {
		panic(l.refusal("a call of a function that reads its caller's variables"))
	} else if n != nil {
		l.pos.Line = n.Line
		panic(l.refusal("`" + n.ID() + n.Attr() + "`, which can read the caller's variables"))
	}
}

// looksUp reports whether a function may name a frame further up the stack than its own.
func looksUp(def *pyast.Node) bool {
	return def.Any(func(n *pyast.Node) bool {
		return n.ArgName() == "stacklevel" || n.ID() == "warn" || n.Attr() == "warn" || frameAttributes[n.Attr()]
	})
}

// wrapsAndLooksUp is looksUp for the code of a decorator.
func wrapsAndLooksUp(module *project.Module, decorator *pyast.Node) bool {
	return looksUp(decorator) || decorator.Any(func(n *pyast.Node) bool {
		switch v := module.Resolve(n).(type) {
		case *project.Callable:
			return looksUp(v.Node)
		case *project.Class:
			return looksUp(v.Node)
		}
		return false
	})
}

// fromSubject restates a warning's stack level as if the subject had issued it, where it names the subject or a caller.
func (l *lowerer) fromSubject(args []argument) ([]argument, string) {
	depth := l.frame.depth
	if depth == 0 && l.frame.scope.Kind != pyast.ComprehensionScope {
		return args, ""
	}
	at := slices.IndexFunc(args, func(arg argument) bool { return arg.prefix == "stacklevel=" })
	if at >= 0 && l.frame.scope.Kind != pyast.ComprehensionScope {
		if level, ok := smallOf(args[at].value); ok && level > depth {
			args = slices.Clone(args)
			args[at].value = integer(term.Int(int64(level - depth)))
			return args, ""
		}
	}
	return args, fmt.Sprintf(" # from %s %s, %d calls down", l.frame.scope.Node.Kind, l.key(l.frame.callable), depth)
}

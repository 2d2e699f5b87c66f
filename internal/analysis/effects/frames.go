// Package effects says what a function can observe beyond its arguments and the objects that it reaches: the frames
// on the stack, and the messages of exceptions.
//
// A proof that leaves out variables' names, the depth of calls or messages is sound only where no code observes them.
// Each answer errs towards "it may". Answers are computed on demand and never change, and all functions are safe for
// concurrent use.
package effects

import (
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// reflective names the functions through which code can see its own variables or frame.
var reflective = map[string]bool{
	"builtins.locals": true, "builtins.vars": true, "builtins.dir": true, "builtins.eval": true, "builtins.exec": true,
	"builtins.breakpoint": true, "sys._getframe": true, "inspect.currentframe": true, "inspect.stack": true,
}

// FrameAccess returns the first place where a def may look at its own frame, or nil. It returns the def itself if a
// function that it calls may.
func FrameAccess(m *project.Module, node *pyast.Node) (found *pyast.Node) {
	var visit func(*pyast.Node) bool
	visit = func(n *pyast.Node) bool {
		if found != nil {
			return false
		}
		if n.Is(pyast.Call) && !seesFrame(m, n) {
			for _, field := range n.Fields {
				for _, part := range field.Nodes {
					if field.Name != pyast.FieldFunc || !part.Is(pyast.Name) {
						part.Walk(visit)
					}
				}
			}
			return false
		}
		isReflective := n.Is(pyast.Name, pyast.Attribute) && reflective[possibleName(m, n)]
		if isReflective || frameAttributes[n.Attr()] {
			found = n
		}
		return true
	}
	for _, stmt := range node.Body() {
		stmt.Walk(visit)
	}
	if found == nil && m.ShowsLocals(node) {
		return node
	}
	return found
}

var frameAttributes = map[string]bool{"_getframe": true, "currentframe": true, "f_locals": true, "tb_frame": true}

// seesFrame reports whether a call may be one that reads its caller's variables.
func seesFrame(m *project.Module, call *pyast.Node) bool {
	args := call.Args()
	switch possibleName(m, call.Func()) {
	case "builtins.vars", "builtins.dir":
		return len(args) == 0 || args[0].Is(pyast.Starred)
	case "builtins.eval", "builtins.exec":
		return len(args) < 2 || !args[1].Is(pyast.Dict)
	}
	return true
}

// SeesCallers reports whether a function may name a frame further up the stack than its own.
func SeesCallers(m *project.Module, def *pyast.Node) bool {
	return def.Any(func(n *pyast.Node) bool {
		return n.ArgName() == "stacklevel" || n.LastName() == "warn" || mayBeWarn(m, n) || frameAttributes[n.Attr()]
	})
}

// DecoratorSeesCallers is SeesCallers for the code of a decorator.
func DecoratorSeesCallers(module *project.Module, decorator *pyast.Node) bool {
	return SeesCallers(module, decorator) || decorator.Any(func(n *pyast.Node) bool {
		switch v := module.Resolve(n).(type) {
		case *project.Callable:
			return SeesCallers(v.Module, v.Node)
		case *project.Class:
			return SeesCallers(v.Module, v.Node)
		}
		return false
	})
}

// possibleName returns what a name or an attribute means outside the project. A builtin counts even where something
// such as exec may have rebound it.
func possibleName(m *project.Module, n *pyast.Node) string {
	switch {
	case n.Is(pyast.Name) && m.MayBeBuiltin(n):
		return "builtins." + n.ID()
	case n.Is(pyast.Name, pyast.Attribute):
		return project.ExternalName(m.Resolve(n))
	}
	return ""
}

package encode

import (
	"fmt"
	"slices"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/effects"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// Code that looks at frames sees what lowering leaves out: the names of variables, and which calls were made.

func (l *lowerer) refuseReflection(node *pyast.Node) {
	if n := effects.FrameAccess(l.frame.module, node); n == node {
		panic(l.refusal("a call of a function that reads its caller's variables"))
	} else if n != nil {
		l.pos.Line = n.Line
		panic(l.refusal("`" + n.ID() + n.Attr() + "`, which can read the caller's variables"))
	}
}

// withFrames tells an operation apart by the frames between it and the subject, if a warning that it leads to may count
// them.
func (l *heap) withFrames(op pyop.Op) pyop.Op {
	frames := ""
	for f := l.frame; f.caller != nil; f = f.caller {
		isInlined := f.scope.Node.Is(pyast.ListComp, pyast.SetComp, pyast.DictComp) && l.python.Version[1] >= 12
		if f.module != nil && !isInlined {
			frames += " " + f.scope.Node.Kind.String()
		}
	}
	mayWarn := func(c *project.Callable) bool {
		return effects.WarnersIn(c.Module.Project).MayRunAt(l.site, op.Kind == pyop.KindCall)
	}
	isWarning := externalName(l.projectFrame(), l.site.Func()) == "warnings.warn" // see fromSubject
	if frames == "" || isWarning || l.pair.Old == l.pair.New || !slices.ContainsFunc(versions(l.pair), mayWarn) ||
		l.trusts(TrustMessages, Concession{Text: "it does not matter which caller a warning names"}) {
		return op
	}
	return op.In("within" + frames)
}

// fromSubject restates a warning's stacklevel as if the subject had issued the warning, so that moving it into a helper
// changes nothing. If the warning names the helper itself, the context says which.
func (l *operations) fromSubject(args []Argument) (_ []Argument, contexts []string) {
	depth := l.frame.depth
	if depth == 0 && l.frame.scope.Kind != pyast.ComprehensionScope {
		return args, nil
	}
	at := slices.IndexFunc(args, func(arg Argument) bool { return arg.Keyword == "stacklevel" })
	if at >= 0 && l.frame.scope.Kind != pyast.ComprehensionScope {
		if level, ok := smallOf(args[at].value); ok && level > depth {
			args = slices.Clone(args)
			args[at].value = Int(term.Int(int64(level - depth)))
			return args, nil
		}
	}
	issuer := fmt.Sprintf("from %s %s, %d calls down", l.frame.scope.Node.Kind, l.key(l.frame.callable), depth)
	return args, []string{issuer}
}

package encode

import (
	"fmt"

	"asbefore/history/edits"
	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// An opaque operation means the same in both versions only if it reaches nothing
// that changed. These functions record what it might reach.

// first reports whether a thing is being mentioned for the first time on a live path.
func (l *lowerer) first(what string) bool {
	seen := l.mentioned[what] || l.st.dead
	l.mentioned[what] = l.mentioned[what] || !l.st.dead
	return !seen
}

func (l *lowerer) mention(v project.Value) {
	if l.first("value " + l.key(v)) {
		l.side.Mentions.Values = append(l.side.Mentions.Values, v)
	}
}

func (l *lowerer) mentionAttribute(name string) {
	spelled := l.site.Is("Attribute") && l.site.Word("attr") == name
	if args := l.site.List("args"); l.site.Is("Call") && len(args) > 1 {
		text, _ := project.StringLiteral(args[1])
		callee := project.ExternalName(l.module().Resolve(l.site.Child("func")))
		spelled = text == name && (callee == "builtins.getattr" || callee == "builtins.hasattr")
	}
	switch mentions := &l.side.Mentions; {
	case spelled && l.first(fmt.Sprintf("access %p %p", l.module(), l.site)): // its syntax may tell whose attribute it is
		mentions.Accesses = append(mentions.Accesses, edits.Code{Module: l.module(), Node: l.site})
	case !spelled && l.first("attribute "+name):
		mentions.Attributes = append(mentions.Attributes, name)
	}
}

// module returns the module of the project's code that is being lowered, or that called the model which is.
func (l *lowerer) module() *project.Module {
	f := l.frame
	for f.module == nil {
		f = f.caller
	}
	return f.module
}

func (l *lowerer) mentionInstance(class *project.Class) {
	if l.first("instance " + l.key(class)) {
		l.side.Mentions.Instances = append(l.side.Mentions.Instances, class)
	}
}

// mentionHanded records that values of a type are no longer followed, so that any method of theirs may be called.
func (l *lowerer) mentionHanded(t *typ) {
	t.has(func(t *typ) bool {
		if t.class != nil && l.first("handed "+l.key(t.class)) {
			l.side.Mentions.Handed = append(l.side.Mentions.Handed, t.class)
		}
		return false
	})
}

func (l *lowerer) mentionCode(n *pyast.Node) {
	if !l.st.dead {
		l.side.Mentions.Code = append(l.side.Mentions.Code, edits.Code{Module: l.module(), Node: n})
	}
}

// mentionFree records a variable of a function around the subject. It may hold anything that function makes.
func (l *lowerer) mentionFree(v variable) {
	if !l.first("free " + v.name) {
		return
	}
	v.scope.Node.Walk(func(n *pyast.Node) bool {
		if n.Binds() == v.name && n.In.Owner(v.name) == v.scope && !n.Is("Name") {
			l.mentionCode(n)
		} else if n.Is("Assign", "AnnAssign") && n.In == v.scope && assigns(n, v.name) && n.Child("value") != nil {
			l.mentionCode(n.Child("value"))
		}
		return n != l.subject.Node
	})
}

package edits

import (
	"slices"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// This file prints the defs, lambdas and classes in a fingerprint.

// definition prints a def or class statement.
func (p *printer) definition(n *pyast.Node) {
	local := project.Deferred(n.In)
	if !local && (n.Is("ClassDef") || !p.bodies && isListed(p.module, n)) {
		p.write(n.Kind, p.ledger.key(p.module.Defined(n)))
		return
	}
	p.variable(n.In, n.Binds())
	visible := !local || n.Is("ClassDef") || n.In.Kind == pyast.ClassScope || n.Child("decorator_list") != nil || p.isKept(n)
	if visible { // whoever gets the object can read its name and its descriptions
		p.write(n.Word("name"))
	}
	if n.Is("ClassDef") {
		p.write(docstring(n))
		n.Walk(func(part *pyast.Node) bool {
			if part.Is("AnnAssign") {
				p.write(spelling(part.Child("target")), spelling(part.Child("annotation")))
			}
			return true
		})
		p.fields(n)
		return
	}
	p.function(n, visible || p.descriptions)
}

// isListed reports whether a def is the one that its module lists under its name, and so can be an edit of its own.
func isListed(m *project.Module, def *pyast.Node) bool {
	c := m.Defined(def).(*project.Callable)
	return m.Callable(c.Name) == c
}

// isKept reports whether a nested function is used other than by calling it.
func (p *printer) isKept(def *pyast.Node) bool {
	return def.In.Node.Any(func(n *pyast.Node) bool {
		return n.Is("Name") && n.Word("id") == def.Binds() && p.module.Parent(n).Child("func") != n
	})
}

// function prints a def or lambda, without its name. Its docstring and annotations are left out unless it is described.
func (p *printer) function(n *pyast.Node, described bool) {
	p.write("(", n.Kind, n.Scope.Generator)
	for i, param := range n.Params() {
		p.write(param.Kind)
		p.variable(n.Scope, param.Name)
		if (param.Kind == pyast.Positional || param.Kind == pyast.KeywordOnly) && !p.isPassedByPosition(n, i) {
			p.write(param.Name)
		}
		p.node(param.Default)
	}
	if described {
		p.write(docstring(n))
		p.annotations(n)
	}
	for _, annotation := range annotationsOf(n) {
		if annotation != nil && project.Deferred(n.In) && p.module.EvaluatesBadly(annotation) {
			p.annotation(annotation)
		}
	}
	for _, param := range n.List("type_params") { // its body can name them
		p.write(spelling(param))
	}
	p.decorators(n)
	p.nodes(n.List("body"))
	p.write(")")
}

func (p *printer) annotations(def *pyast.Node) {
	for _, annotation := range annotationsOf(def) {
		p.annotation(annotation)
	}
}

// annotation prints how an annotation is written, whether it is evaluated, and what its names mean.
func (p *printer) annotation(n *pyast.Node) {
	if n == nil {
		p.write("-")
		return
	}
	p.write("annotation", spelling(n), p.module.Annotation(n), p.module.QuotesAnnotations())
	n.Walk(func(part *pyast.Node) bool {
		if part.Is("Name") && part.In != nil && project.IsGlobal(part.In, part.Word("id")) {
			p.value(p.module.Resolve(part))
		}
		return true
	})
}

// isPassedByPosition recognises a method's receiver, and the parameters of a lambda that a builtin calls.
func (p *printer) isPassedByPosition(def *pyast.Node, position int) bool {
	if hasKind(def.Params(), pyast.VarKeyword) {
		return false
	}
	if project.IsDef(def) {
		return isReceiver(p.module.Defined(def).(*project.Callable), position)
	}
	call := p.module.Parent(def)
	if call.Is("keyword") && call.Word("arg") == "key" {
		call = p.module.Parent(call)
	} else if call.Child("args") != def {
		return false
	}
	return call.Is("Call") && project.IsExternal(p.module.Resolve(call.Child("func")),
		"builtins.sorted", "builtins.min", "builtins.max", "builtins.map", "builtins.filter", "functools.reduce")
}

func (p *printer) decorators(def *pyast.Node) {
	for _, decorator := range def.List("decorator_list") {
		switch v := p.module.Resolve(decorator); {
		case project.IsExternal(v, "typing.final", "typing.override"):
		case decorator.Is("Attribute") && v == nil && p.module.IsWrapper(decorator): // x.setter
			p.write("@", decorator.Word("attr"))
		default:
			p.write("@")
			p.node(decorator)
		}
	}
	if hasUnknownDecorator(p.module, def) {
		p.write(def.Word("name"))
	}
}

// hasUnknownDecorator reports whether a decorator may do more than wrap what it is given.
func hasUnknownDecorator(m *project.Module, def *pyast.Node) bool {
	return slices.ContainsFunc(def.List("decorator_list"), func(d *pyast.Node) bool { return !m.IsWrapper(d) })
}

package edits

import (
	"asbefore/internal/analysis/calls"
	"asbefore/internal/analysis/escape"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// This file prints the defs, lambdas and classes in a fingerprint.

// definition prints a def or class statement.
func (p *printer) definition(n *pyast.Node) {
	local := project.Deferred(n.In)
	if !local && (n.Is(pyast.ClassDef) || !p.bodies && calls.IsListed(p.module, n)) {
		p.write(n.Kind, p.ledger.key(p.module.Defined(n)))
		return
	}
	p.variable(n.In, n.Binds())
	visible := !local || n.Is(pyast.ClassDef) || p.mayEscape(n)
	if visible { // whoever gets the object can read its name and its descriptions
		p.write(n.Name())
	}
	if n.Is(pyast.ClassDef) {
		p.write(docstring(n))
		n.Walk(func(part *pyast.Node) bool {
			if part.Is(pyast.AnnAssign) {
				p.write(dump(part.Target()), dump(part.Annotation()))
			}
			return true
		})
		p.fields(n)
		return
	}
	p.function(n, visible || p.descriptions)
}

// mayEscape reports whether a nested def may be used other than by calling it.
func (p *printer) mayEscape(def *pyast.Node) bool {
	if def.In.Kind == pyast.ClassScope || def.FirstDecorator() != nil {
		return true
	}
	return def.In.Node.Any(func(n *pyast.Node) bool {
		return n.Is(pyast.Name) && n.ID() == def.Binds() && p.module.Parent(n).Func() != n
	})
}

// function prints a def or lambda, without its name. Its docstring and annotations are left out unless it is described.
func (p *printer) function(n *pyast.Node, described bool) {
	p.write("(", n.Kind, n.Scope.Generator)
	p.parameters(n)
	if described {
		p.write(docstring(n))
		p.annotations(n)
	}
	for _, annotation := range syntax.Annotations(n) {
		if annotation != nil && project.Deferred(n.In) && p.module.AnnotationMayFail(annotation) {
			p.annotation(annotation)
		}
	}
	for _, param := range n.TypeParams() { // its body can name them
		p.write(dump(param))
	}
	p.decorators(n)
	p.nodes(n.Body())
	p.write(")")
}

func (p *printer) parameters(n *pyast.Node) {
	for i, param := range n.Params() {
		p.write(param.Kind)
		p.variable(n.Scope, param.Name)
		if (param.Kind == pyast.Positional || param.Kind == pyast.KeywordOnly) && !p.isPassedByPosition(n, i) {
			p.write(param.Name)
		}
		p.node(param.Default)
	}
}

// PrintParameters returns the fingerprint of what a lambda's callers can tell of its parameters.
func (l *Ledger) PrintParameters(m *project.Module, n *pyast.Node) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	p := l.newPrinter(m, n)
	p.parameters(n)
	return p.text.String()
}

func (p *printer) annotations(def *pyast.Node) {
	for _, annotation := range syntax.Annotations(def) {
		p.annotation(annotation)
	}
}

// annotation prints how an annotation is written, whether it is evaluated, and what its names mean.
func (p *printer) annotation(n *pyast.Node) {
	if n == nil {
		p.write("-")
		return
	}
	p.write("annotation", dump(n), p.module.Annotation(n), p.module.QuotesAnnotations())
	n.Walk(func(part *pyast.Node) bool {
		if part.Is(pyast.Name) && part.In != nil && project.IsGlobal(part.In, part.ID()) {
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
	if call.Is(pyast.Keyword) && call.ArgName() == "key" {
		call = p.module.Parent(call)
	} else if call.FirstArg() != def {
		return false
	}
	return call.Is(pyast.Call) && project.IsExternal(p.module.Resolve(call.Func()),
		"builtins.sorted", "builtins.min", "builtins.max", "builtins.map", "builtins.filter", "functools.reduce")
}

func (p *printer) decorators(def *pyast.Node) {
	for _, decorator := range def.Decorators() {
		switch v := p.module.Resolve(decorator); {
		case project.IsExternal(v, "typing.final", "typing.override"):
		case decorator.Is(pyast.Attribute) && v == nil && p.module.IsWrapper(decorator): // x.setter
			p.write("@", decorator.Attr())
		default:
			p.write("@")
			p.node(decorator)
		}
	}
	if escape.HasUnknownDecorator(p.module, def) {
		p.write(def.Name())
	}
}

package edits

import (
	"slices"

	"asbefore/internal/analysis/calls"
	"asbefore/internal/analysis/effects"
	"asbefore/internal/analysis/flow"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// This file prints the names in a fingerprint: globals by what they mean, and local variables by number.

func (p *printer) name(n *pyast.Node) {
	name := n.ID()
	if n.Ctx() != pyast.Load {
		p.write(n.Ctx())
		p.variable(n.In, name)
		return
	}
	if v := p.module.Resolve(n); v != nil {
		p.resolved(n, v)
		return
	}
	p.variable(n.In, name)
	if owner := n.In.Owner(name); owner.Kind == pyast.ClassScope && name == "__class__" {
		p.value(p.module.Defined(owner.Node))
	} else if owner.Kind == pyast.ClassScope { // it may fall back on the global
		p.value(p.module.Global(name))
	}
}

func (p *printer) attribute(n *pyast.Node) {
	if v := p.module.Resolve(n); v != nil && n.Ctx() == pyast.Load {
		p.resolved(n, v)
		return
	}
	p.write("(attribute", n.Attr(), n.Ctx())
	p.node(n.Value())
	p.write(")")
}

// resolved prints a name or attribute whose meaning is known.
func (p *printer) resolved(n *pyast.Node, v project.Value) {
	if callable, ok := v.(*project.Callable); ok && p.module.Parent(n).Func() != n {
		p.write(callable.Node.Name()) // whoever gets the function can read its name
	}
	if project.IsExternal(v, "builtins.globals", "builtins.eval", "builtins.exec", "builtins.super") {
		p.write(p.ledger.key(p.module), p.enclosingClass(n)) // they mean something else in another place
	}
	if setting, ok := p.module.Setting(n); ok { // users may change it
		p.write(p.ledger.key(setting))
	}
	p.value(v)
}

func (p *printer) enclosingClass(n *pyast.Node) string {
	for scope := n.In; scope != nil; scope = scope.Parent {
		if scope.Kind == pyast.ClassScope {
			return p.ledger.key(p.module.Defined(scope.Node))
		}
	}
	return ""
}

func (p *printer) value(v project.Value) {
	switch v := v.(type) {
	case project.Table:
		p.write("table", v.Value)
	case project.Const:
		p.write(v.Value)
	default:
		p.write(p.ledger.key(v))
	}
}

// variable prints a function's variable as a number, and any other by its name.
func (p *printer) variable(in *pyast.Scope, name string) {
	v := flow.VariableOf(in, name)
	switch kind := v.Scope.Kind; {
	case kind == pyast.ModuleScope && project.Deferred(in):
		p.write("global", p.ledger.key(project.Variable{Module: p.module, Name: name}))
		return
	case kind == pyast.ModuleScope || kind == pyast.ClassScope || kind == pyast.TypeScope:
		p.write("named", name)
		return
	case calls.IsWithin(p.module, v.Scope.Node, p.root):
		p.write("local", p.number(&p.inner, v))
		for scope := in; scope != v.Scope; scope = scope.Parent { // a new number does not say whose variable it is
			p.write("up")
		}
	default:
		p.write("outer", p.number(&p.outer, v))
	}
	if effects.ExposesLocalNames(p.module, v.Scope.Function()) {
		p.write(name)
	}
}

// number returns a variable's index in a list, and adds it when it is first met.
func (p *printer) number(list *[]flow.Variable, v flow.Variable) int {
	if at := slices.Index(*list, v); at >= 0 {
		return at
	}
	*list = append(*list, v)
	if flow.MayBeUnbound(p.module, v) {
		p.unbound = append(p.unbound, v.Name)
	}
	return len(*list) - 1
}

package edits

import (
	"slices"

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
	owner := in.Owner(name)
	switch {
	case owner.Kind == pyast.ModuleScope && project.Deferred(in):
		p.write("global", p.ledger.key(project.Variable{Module: p.module, Name: name}))
		return
	case owner.Kind == pyast.ModuleScope || owner.Kind == pyast.ClassScope || owner.Kind == pyast.TypeScope:
		p.write("named", name)
		return
	}
	list, label := &p.outer, "outer"
	for n := owner.Node; n != nil; n = p.module.Parent(n) {
		if n == p.root {
			list, label = &p.inner, "local"
		}
	}
	at := slices.Index(*list, Local{owner, name})
	if at < 0 {
		at, *list = len(*list), append(*list, Local{owner, name})
		if p.mayBeUnbound(Local{owner, name}) {
			p.unbound = append(p.unbound, name)
		}
	}
	p.write(label, at)
	for scope := in; label == "local" && scope != owner; scope = scope.Parent { // a first mention does not show whose it is
		p.write("up")
	}
	if p.exposesLocals(owner.Function()) {
		p.write(name)
	}
}

type scopeIn struct {
	module *project.Module
	scope  *pyast.Scope
}

var localsReaders = pyast.Names("locals vars dir eval exec breakpoint")

// exposesLocals reports whether a function's variables may be read by their names.
func (p *printer) exposesLocals(scope *pyast.Scope) bool {
	return p.ledger.exposing.Get(scopeIn{p.module, scope}, func() bool {
		return p.ledger.hasTrait(p.module.Project, readsLocalNames) || project.IsDef(scope.Node) && p.module.ShowsLocals(scope.Node) ||
			scope.Node.Any(func(n *pyast.Node) bool {
				name := n.LastName()
				if n.Is(pyast.Name) && localsReaders[name] && n.In != nil && project.IsGlobal(n.In, name) {
					call := p.module.Parent(n)
					return name != "vars" && name != "dir" || call.Func() != n || len(call.Args()) == 0
				}
				return name == "f_locals" || name == "locals" && n.Is(pyast.Attribute)
			})
	})
}

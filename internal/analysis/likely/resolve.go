package likely

import (
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// The resolver's methods give the zero Definition for a name that they do not find.

// Resolve returns what a name, or a chain of attributes on one, means in a module or one of its class bodies.
func Resolve(m *project.Module, n *pyast.Node) (d Definition, found bool) {
	d = ask(m, func(r *resolver) Definition { return r.resolve(m, n) })
	return d, d.Kind != ""
}

// Member returns what a name means on a module or class, whether or not it is public there.
func (d Definition) Member(name string) (member Definition, found bool) {
	if d.Module == nil {
		return Definition{}, false
	}
	member = ask(d.Module, func(r *resolver) Definition { return r.member(d, name) })
	return member, member.Kind != ""
}

// IsOpen reports whether a module may have names that its source does not show.
func (d Definition) IsOpen() bool {
	return ask(d.Module, func(r *resolver) bool { return r.isOpen(d) })
}

func (r *resolver) isOpen(module Definition) bool {
	space := r.namespace(module)
	if module.Node == nil || space.HasUnknownStar || space.Bindings["__getattr__"] != nil {
		return true
	}
	return r.reflective.Get(module.Node, func() bool { return mentions(module.Node, "globals") })
}

func (r *resolver) resolve(m *project.Module, n *pyast.Node) Definition {
	if n.Is(pyast.Attribute) {
		return r.member(r.resolve(m, n.Value()), n.Attr())
	}
	if !n.Is(pyast.Name) || n.In == nil {
		return Definition{}
	}
	name := n.ID()
	switch owner := n.In.Owner(name); owner.Kind {
	case pyast.ClassScope:
		class := ClassOf(m, owner.Node)
		if b := r.binding(class, name); b != nil && b.Statement.Line <= n.Line {
			return r.follow(class, name, b)
		}
	case pyast.FunctionScope, pyast.ComprehensionScope, pyast.TypeScope:
		return Definition{}
	}
	d := r.member(ModuleOf(m), name)
	if d.Kind == "" && m.Project.Python.IsBuiltin(name) {
		return Definition{Kind: External, Origin: "builtins." + name, Module: m, Node: n}
	}
	return d
}

// binding returns a name's binding in a module or class, or nil. One that is being followed does not count.
func (r *resolver) binding(owner Definition, name string) *Binding {
	if b := r.namespace(owner).Bindings[name]; !r.following[b] {
		return b
	}
	return nil
}

func (r *resolver) member(owner Definition, name string) Definition {
	switch owner.Kind {
	case External:
		owner.Origin += "." + name
		return owner
	case Class:
		return r.classMember(owner, name)
	case Module:
		return r.moduleMember(owner, name)
	}
	return Definition{}
}

func (r *resolver) moduleMember(module Definition, name string) Definition {
	if b := r.binding(module, name); b != nil {
		return r.follow(module, name, b)
	}
	if sub := module.Module.Submodule(name); sub != nil {
		return ModuleOf(sub)
	}
	if slices.Contains(r.namespace(module).All, name) && r.isOpen(module) { // so it is made at run time
		return Definition{Kind: External, Origin: module.Origin + "." + name, Module: module.Module, Node: module.Node}
	}
	return Definition{}
}

// classMember prefers what a class body binds, in any ancestor, to what a method assigns.
func (r *resolver) classMember(class Definition, name string) Definition {
	for _, instance := range []bool{false, true} {
		for _, ancestor := range r.mro(class) {
			if ancestor.Kind != Class {
				continue
			}
			if b := r.binding(ancestor, name); b != nil && b.Instance == instance {
				return r.follow(ancestor, name, b)
			}
		}
	}
	return Definition{}
}

// follow returns the definition behind a binding of a module or class.
func (r *resolver) follow(owner Definition, name string, b *Binding) Definition {
	r.following[b] = true
	defer delete(r.following, b)
	inClass := owner.Kind == Class
	d := Definition{
		Kind: Attribute, Origin: owner.Origin + "." + name,
		Module: b.Module, Node: b.Statement, Value: b.Value, Instance: b.Instance,
	}
	switch {
	case b.Import != nil:
		return r.imported(b)
	case b.Statement.Is(pyast.ClassDef):
		d.Kind = Class
	case project.IsDef(b.Statement) && !inClass:
		d.Kind = Function
	case project.IsDef(b.Statement):
		d.Kind = Method
		if cached := Decorated(b.Statement, "cached_property"); cached || isProperty(b.Statement) {
			d.Kind, d.Writable = Property, b.writable || cached
		}
	case b.Instance:
	case inClass && CalledName(b.Value) == "property":
		d.Kind, d.Value = Property, nil
		d.Writable = b.writable || len(b.Value.Args()) > 1 || keyword(b.Value, "fset") != nil
	default:
		return r.aliased(d, inClass)
	}
	return d
}

// aliased returns the module, class or function for which an attribute is a second name, or else the attribute.
func (r *resolver) aliased(attribute Definition, inClass bool) Definition {
	target := r.resolve(attribute.Module, attribute.Value)
	if target.Kind == Function && inClass {
		target.Kind = Method
	}
	if slices.Contains([]Kind{Module, Class, Function, Method, Property}, target.Kind) {
		return target
	}
	return attribute
}

func (r *resolver) imported(b *Binding) Definition {
	i := b.Import
	origin := b.Statement.ModuleName() + "." + i.Name
	switch {
	case i.From != nil && i.Name == "":
		return ModuleOf(i.From)
	case i.From != nil:
		if d := r.member(ModuleOf(i.From), i.Name); d.Kind != "" {
			return d
		}
		origin = i.From.Name + "." + i.Name
	case b.Statement.Is(pyast.Import) && i.Alias.AsName() == "":
		origin = i.Alias.Binds()
	case b.Statement.Is(pyast.Import):
		origin = i.Alias.Name()
	}
	return Definition{Kind: External, Origin: origin, Module: b.Module, Node: b.Statement}
}

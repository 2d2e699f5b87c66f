package project

import (
	"slices"

	"asbefore/internal/python/pyast"
)

// A descriptor often keeps its value in the instance, under a computed name:
//
//	def __set__(self, instance, value):
//	    instance.__dict__[self.name] = value
//
// Such a write concerns only the classes that hold the descriptor, and this file finds them.

var descriptorMethods = pyast.Names("__get__ __set__ __delete__")

// descriptorOwners returns the classes that hold a descriptor, if an expression is the instance that one of its methods
// is given. It is not certain for any other expression, or if the descriptor is used in any other way.
func (m *Module) descriptorOwners(n *pyast.Node) (holders []*Class, certain bool) {
	if !n.Is(pyast.Name) {
		return nil, false
	}
	name := n.ID()
	def := n.In.Owner(name).Node
	if !isDescriptorMethod(def) || def.Params()[1].Name != name || m.Project.namesMethod(def.Name()) {
		return nil, false
	}
	certain = !def.Any(func(part *pyast.Node) bool { return part.Binds() == name })
	for _, use := range m.uses(def.In.Node.Name()) {
		if holder := use.Module.descriptorOwner(use.Node); holder != nil {
			holders = append(holders, holder)
			continue
		}
		parent := use.Module.parents[use.Node]
		onlyTested := parent.Is(pyast.Call) && parent.Func().LastName() == "isinstance"
		certain = certain && (onlyTested || use.Module.isAnnotation(use.Node))
	}
	return holders, certain
}

// isDescriptorMethod recognises __get__, __set__ and __delete__ in a top-level class.
func isDescriptorMethod(def *pyast.Node) bool {
	if !IsDef(def) || !descriptorMethods[def.Name()] || len(def.Params()) < 2 {
		return false
	}
	return def.In.Kind == pyast.ClassScope && def.In.Node.In.Kind == pyast.ModuleScope
}

// namesMethod reports whether any code may call a special method by its name.
func (p *Project) namesMethod(name string) bool {
	hasAttribute := func(m *Module) bool { return len(m.attrs[name]) > 0 }
	return slices.ContainsFunc(p.Modules(p.filesWith(name, dotted)), hasAttribute)
}

// descriptorOwner returns the class in whose body a use of another class is `name = Used(...)` or `@Used`, or nil.
func (m *Module) descriptorOwner(use *pyast.Node) *Class {
	stmt := m.parents[use]
	if stmt.Is(pyast.Call) && stmt.Func() == use {
		use, stmt = stmt, m.parents[stmt]
	}
	assigned := use.Is(pyast.Call) && stmt.Is(pyast.Assign, pyast.AnnAssign) && stmt.Value() == use
	decorates := IsDef(stmt) && stmt.FirstDecorator() == use
	if !assigned && !decorates || stmt.In.Kind != pyast.ClassScope {
		return nil
	}
	m.run()
	return m.class(stmt.In.Node)
}

// isAnnotation reports whether a node is the annotation of a variable, or the generic class in it.
func (s *syntax) isAnnotation(n *pyast.Node) bool {
	if s.parents[n].Is(pyast.Subscript) {
		n = s.parents[n]
	}
	return s.parents[n].Annotation() == n
}

// mayTakeFrom reports whether a class may have another's attributes: it derives from it, or its body names it.
func (c *Class) mayTakeFrom(other *Class) bool {
	return c.order == nil || slices.ContainsFunc(c.order, func(entry Value) bool {
		ancestor, ours := entry.(*Class)
		if !ours {
			return false
		}
		inBody := func(n *pyast.Node) bool { return n.In == ancestor.Node.Scope }
		return ancestor == other || slices.ContainsFunc(ancestor.Module.names[other.Node.Name()], inBody)
	})
}

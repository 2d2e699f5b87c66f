package calls

import (
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// This file says where in a module a use of a name stands.

// Outermost returns a module's functions and methods, without those in other functions. The module may be nil.
func Outermost(m *project.Module) []*project.Callable {
	if m == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(m.Callables()), func(c *project.Callable) bool {
		return c.Parent != nil || c.Name == project.ModuleCode
	})
}

// OutermostAround returns the outermost def around a site, or nil.
func OutermostAround(site project.Site) (outer *project.Callable) {
	for n := site.Node; n != nil; n = site.Module.Parent(n) {
		if project.IsDef(n) {
			outer = site.Module.Defined(n).(*project.Callable)
		}
	}
	return outer
}

// IsListed reports whether a def is the one that its module lists under its name, where several have that name.
func IsListed(m *project.Module, def *pyast.Node) bool {
	c := m.Defined(def).(*project.Callable)
	return m.Callable(c.Name) == c
}

// IsInBody reports whether a site within a def is in the body of a listed def, and not in its signature or decorators.
func IsInBody(site project.Site, c *project.Callable) bool {
	n := site.Node
	for site.Module.Parent(n) != c.Node {
		n = site.Module.Parent(n)
	}
	return slices.Contains(c.Node.Body(), n) && IsListed(c.Module, c.Node)
}

// IsWithin reports whether a node is outer, or is nested in it.
func IsWithin(m *project.Module, n, outer *pyast.Node) bool {
	for n != nil && n != outer {
		n = m.Parent(n)
	}
	return n != nil
}

// IsInAnnotation reports whether a site is part of an annotation.
func IsInAnnotation(site project.Site) bool {
	for n := site.Node; site.Module.Parent(n) != nil; n = site.Module.Parent(n) {
		if parent := site.Module.Parent(n); parent.Annotation() == n || parent.Returns() == n {
			return true
		}
	}
	return false
}

// UsesName reports whether a module has a variable of some name, in any scope or in a quoted annotation.
func UsesName(m *project.Module, name string) bool {
	return m.Tree.Any(func(n *pyast.Node) bool {
		return n.ID() == name || syntax.StringHasWord(n, name) && IsInAnnotation(project.Site{Module: m, Node: n})
	})
}

// IsIndirect reports whether a site may reach a function through a variable whose value is not certain:
//
//	if os.getenv("FAST"):
//	    from speedups import helper
//	def f(): return helper()
//
// A proof of f takes that for an unknown call, alike in both versions, and so shows nothing about helper.
func IsIndirect(site project.Site, c *project.Callable) bool {
	m, n := site.Module, site.Node
	switch v := m.Resolve(n); {
	case c.Class != nil || c.Parent != nil || v == project.Value(c):
		return false
	case n.Is(pyast.Attribute): // a proof does record the names of the attributes that it reads
		return n.Attr() != c.Node.Binds()
	case v != nil:
		return true
	}
	return slices.ContainsFunc(m.ImportsOf(n.ID()), func(alias *pyast.Node) bool {
		imported, _ := m.Imported(m.Parent(alias), alias)
		return imported != project.Value(c)
	})
}

// Package imports says what happens when a module of one revision is imported: which modules it loads, what runs and
// in what order, and which of those steps cannot raise. It also finds who imports a name.
//
// It follows the import graph of package project, in any module but tests. Imports by a computed name are the subject
// of package reflection. A statement is taken to run code, and to be able to raise, unless it is known not to.
//
// Answers are computed on demand and kept with the project, so callers must not change the slices. All functions are
// safe for concurrent use.
package imports

import (
	"cmp"
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

type importersKey struct{ module *project.Module }

// Of returns the names, in the import statements of other modules, that load a module.
func Of(m *project.Module) []project.Site {
	return project.Memo(m.Project, importersKey{m}, func() (sites []project.Site) {
		for _, user := range m.Importers() {
			for _, alias := range user.Aliases() {
				if slices.Contains(user.Loads(user.Parent(alias), alias), project.Value(m)) {
					sites = append(sites, project.Site{Module: user, Node: alias})
				}
			}
		}
		return slices.Clip(sites)
	})
}

// OfName returns the sites of `from m import name`, and for a public name those of `from m import *`.
func OfName(m *project.Module, name string) (sites []project.Site) {
	for _, site := range Of(m) {
		stmt := site.Module.Parent(site.Node)
		isFromIt := stmt.Is(pyast.ImportFrom) && site.Module.Loads(stmt, site.Node)[0] == project.Value(m)
		if isFromIt && (site.Node.Name() == name || IsStar(site) && !project.IsPrivate(name)) {
			sites = append(sites, site)
		}
	}
	return sites
}

// IsStar reports whether a site is the * of an import.
func IsStar(site project.Site) bool { return site.Node.Name() == "*" }

// HasLike reports whether a module may have an import that is written like one of another module or revision.
func HasLike(m *project.Module, site project.Site) bool {
	wanted := site.Module.Parent(site.Node)
	return m.Err != nil || slices.ContainsFunc(m.Aliases(), func(alias *pyast.Node) bool {
		stmt := m.Parent(alias)
		return alias.Name() == site.Node.Name() &&
			stmt.ModuleName() == wanted.ModuleName() && stmt.Level() == wanted.Level()
	})
}

// Binding returns the imports that bind a global, or nil if another kind of statement binds it too.
func Binding(m *project.Module, name string) (aliases []*pyast.Node) {
	if DefinesItself(m, name) {
		return nil
	}
	for _, alias := range m.ImportsOf(name) {
		if project.IsGlobal(alias.In, name) {
			aliases = append(aliases, alias)
		}
	}
	return aliases
}

// DefinesItself reports whether a statement other than an import binds one of a module's globals.
func DefinesItself(m *project.Module, name string) bool {
	return slices.ContainsFunc(m.Statements(), func(s project.Statement) bool {
		return slices.Contains(s.Binds, name) && !s.Node.Is(pyast.Import, pyast.ImportFrom)
	})
}

// IsStandard reports whether one name of an import comes from the standard library.
func IsStandard(m *project.Module, alias *pyast.Node) bool {
	loads := m.Loads(m.Parent(alias), alias)
	if len(loads) != 1 {
		return false
	}
	name := project.ExternalName(loads[0])
	return name != "" && m.Project.Python.IsStdlib(name)
}

// ReplacesAttribute reports whether loading a submodule overwrites a global of its package that meant something else.
func ReplacesAttribute(m *project.Module) bool {
	name, pkg := syntax.LastPart(m.Name), m.Package()
	return pkg != nil && slices.Contains(pkg.Names(), name) && pkg.Global(name) != project.Value(m)
}

// MayRelyOn reports whether some code may use a submodule that it leaves to others to import:
//
//	import xml
//	xml.dom.Node  # works only once some module has imported xml.dom
func MayRelyOn(p *project.Project, submodule project.Value) bool {
	name := project.ModuleName(submodule)
	attribute := syntax.LastPart(name)
	parent := syntax.LastPart(name[:len(name)-len(attribute)-1])
	isLibrary := project.ExternalName(submodule) != "" // so it may have loaded its siblings too
	return slices.ContainsFunc(p.Mentioning(parent), func(m *project.Module) bool {
		isUnresolved := func(n *pyast.Node) bool {
			owner := n.Value()
			if !n.Is(pyast.Attribute) || !owner.Is(pyast.Name, pyast.Attribute) {
				return false
			}
			ownerName := cmp.Or(project.ModuleName(m.Resolve(owner)), owner.LastName())
			return syntax.LastPart(ownerName) == parent && m.Resolve(n) == nil
		}
		return m.Err != nil || slices.ContainsFunc(m.Attributes(attribute), isUnresolved) ||
			isLibrary && m.Tree.Any(isUnresolved)
	})
}

// CycleWith returns the modules that a module may load and that may load it, less those that its package loads first.
func CycleWith(m *project.Module) (cycle []*project.Module) {
	for _, v := range mayLoad(m) {
		other, isOurs := v.(*project.Module)
		if !isOurs || m.Package() != nil && TraceOf(m.Package()).Loads(other) {
			continue
		}
		if slices.Contains(mayLoad(other), project.Value(m)) {
			cycle = append(cycle, other)
		}
	}
	return cycle
}

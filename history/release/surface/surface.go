// Package surface lists what a project offers to its users, without running it.
//
// A module is public unless it is a test, an example or a script, or a part of its name starts with an underscore.
// A module with __all__ offers exactly those names. Any other offers what it defines without an underscore, and what
// it re-exports: a package's imports from the project, "import x as x", and a star import from a private module.
// A class offers its members and those of its ancestors in the project, special methods included.
//
// Where package project answers only what is certain, this one takes the likely reading: of the branches that may
// bind a name, the first that it can follow. Names that code makes at run time are not seen. Files are parsed on
// demand, and a Surface is not safe for concurrent use.
package surface

import (
	"maps"
	"path"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/memo"
	"asbefore/internal/python/pyast"
)

// Kind says what an object is.
type Kind string

// The kinds of object.
const (
	Module    Kind = "module"
	Function  Kind = "function"
	Class     Kind = "class"
	Method    Kind = "method"
	Property  Kind = "property"
	Attribute Kind = "attribute"
	// External is a name whose definition is not in the project's Python source, such as a re-export from a dependency.
	External Kind = "external"
)

// Definition is what a name means, once imports and aliases have been followed.
type Definition struct {
	Kind Kind
	// Origin is the dotted name of the place of definition, such as "shop._cart.Cart.total" or "os.path.join".
	Origin string
	Module *project.Module
	// Node is the def, class or assignment statement, or a module's tree. It is a property's getter, the last def
	// after overloads, and the import of an External. It is nil for a module that does not parse.
	Node *pyast.Node
	// Value is what an attribute is assigned, or nil.
	Value *pyast.Node
	// Instance marks an attribute that methods assign to self, and the class body does not bind.
	Instance bool
	// Writable marks a property with a setter, or a cached one.
	Writable bool
}

// Object is a definition under one of the names by which users reach it.
type Object struct {
	Name string // dotted
	Definition
	// Parent is the module or class that has it as a member. It is nil for a module under its own name.
	Parent *Object
	// Members are sorted by name. A package's do not include its submodules. A second name for a public module has
	// none, and neither has a class that is merely the value of another's attribute.
	Members []*Object
	// Inherited marks a member that an ancestor of Parent defines.
	Inherited bool
}

// Reexported reports whether the object is defined under another name, as an inherited member also is.
func (o *Object) Reexported() bool { return o.Name != o.Origin }

// Surface is the public surface of one revision.
type Surface struct {
	project    *project.Project
	namespaces map[scope]*namespace
	lineages   map[scope][]Definition
	exposures  memo.Table[global, bool]
	spelling   memo.Table[string, []string]  // remembers filesWith
	reflective memo.Table[*pyast.Node, bool] // whether a module's code mentions globals
}

// Of returns a project's surface. It reads nothing yet.
func Of(p *project.Project) *Surface {
	return &Surface{project: p, namespaces: map[scope]*namespace{}, lineages: map[scope][]Definition{}}
}

// Modules returns the public modules, sorted by name, with their members. It parses them all.
func (s *Surface) Modules() (modules []*Object) {
	for _, file := range s.project.Paths() {
		if s.project.IsTest(file) {
			continue
		}
		if m := s.project.Module(file); IsPublic(m) {
			modules = append(modules, s.Module(m))
		}
	}
	slices.SortStableFunc(modules, func(a, b *Object) int { return strings.Compare(a.Name, b.Name) })
	return modules
}

// Module returns what one module offers, whether or not the module itself is public.
func (s *Surface) Module(m *project.Module) *Object {
	return s.object(m.Name, moduleDefinition(m), nil)
}

var scriptFolders = []string{"bin", "ci", "script", "scripts", "tools"}

// IsPublic reports whether users are meant to import a module.
func IsPublic(m *project.Module) bool {
	top, _, _ := strings.Cut(m.Root, "/")
	if m.IsTest || m.IsExample() || slices.Contains(scriptFolders, top) || top != "." && strings.HasPrefix(top, ".") {
		return false
	}
	return path.Base(m.Path) != "__main__.py" && !slices.ContainsFunc(strings.Split(m.Name, "."), project.IsPrivate)
}

func moduleDefinition(m *project.Module) Definition {
	if m.Err != nil {
		return Definition{Kind: Module, Origin: m.Name, Module: m}
	}
	return Definition{Kind: Module, Origin: m.Name, Module: m, Node: m.Tree}
}

func (s *Surface) object(name string, d Definition, parent *Object) *Object {
	o := &Object{Name: name, Definition: d, Parent: parent}
	for outer := parent; outer != nil; outer = outer.Parent {
		if outer.Definition == d {
			return o
		}
	}
	switch {
	case d.Kind == Module && (parent == nil || !IsPublic(d.Module)):
		for _, member := range s.exports(d.Module) {
			found, ok := s.Member(d, member)
			if ok && (found.Kind != Module || found.Origin != name+"."+member || !IsPublic(found.Module)) {
				o.Members = append(o.Members, s.object(name+"."+member, found, o))
			}
		}
	case d.Kind == Class && (parent.Kind == Module || d.Node.In.Kind == pyast.ClassScope):
		for _, member := range s.memberNames(d) {
			found, _ := s.Member(d, member)
			inner := s.object(name+"."+member, found, o)
			inner.Inherited = s.namespace(d).bindings[member] == nil
			o.Members = append(o.Members, inner)
		}
	}
	return o
}

// machinery holds the special names that configure a module or class, rather than serve its users.
var machinery = []string{"__all__", "__slots__", "__doc__", "__path__", "__module__", "__metaclass__", "__docformat__"}

func isOffered(name string) bool {
	return !project.IsPrivate(name) && !slices.Contains(machinery, name)
}

// exports returns the names that a module offers, sorted.
func (s *Surface) exports(m *project.Module) []string {
	space := s.namespace(moduleDefinition(m))
	names := slices.Concat(space.all, slices.Collect(maps.Keys(space.bindings)))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !s.Offers(m, name) })
}

// Lists reports whether a module has a name in its __all__.
func (s *Surface) Lists(m *project.Module, name string) bool {
	return slices.Contains(s.namespace(moduleDefinition(m)).all, name)
}

// Offers reports whether a name is public in a module, if that is public itself.
func (s *Surface) Offers(m *project.Module, name string) bool {
	space := s.namespace(moduleDefinition(m))
	if listed := slices.Contains(space.all, name); listed || space.closed {
		return listed
	}
	b := space.bindings[name]
	switch {
	case b == nil || !isOffered(name) || b.scratch:
		return false
	case b.alias == nil:
		return true
	case b.alias.AsName() == b.alias.Name():
		return true
	case b.from == nil || b.stmt.Is(pyast.Import) && b.alias.AsName() == "":
		return false
	case b.alias.Name() == "*":
		return (m.IsPackage() || !IsPublic(b.from)) && b.offered
	}
	return m.IsPackage()
}

// memberNames returns the names that a class offers, sorted.
func (s *Surface) memberNames(class Definition) (names []string) {
	for _, ancestor := range s.Lineage(class) {
		if ancestor.Kind == Class {
			for name, b := range s.namespace(ancestor).bindings {
				if isOffered(name) && !b.scratch {
					names = append(names, name)
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Package surface lists what a project offers to its users, without running it.
//
// A module is public unless it is a test, an example or a script, or a part of its name starts with an underscore.
// A module with __all__ offers exactly those names. Any other offers what it defines without an underscore, and what
// it re-exports: a package's imports from the project, "import x as x", and a star import from a private module.
// A class offers its members and those of its ancestors in the project, special methods included.
//
// Package likely says what each name means. This one decides only which names are public. Files are parsed on
// demand, and a Surface is not safe for concurrent use.
package surface

import (
	"maps"
	"path"
	"slices"
	"strings"

	"asbefore/internal/analysis/likely"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/memo"
	"asbefore/internal/python/pyast"
)

// Object is a definition under one of the names by which users reach it.
type Object struct {
	Name string // dotted
	likely.Definition
	// Parent is the module or class that has it as a member. It is nil for a module under its own name.
	Parent *Object
	// Members are sorted by name. A package's do not include its submodules. A second name for a public module has
	// none, and neither has a class that is merely the value of another's attribute.
	Members []*Object
	// Inherited marks a member that an ancestor of Parent defines.
	Inherited bool
}

// ShortName returns the name that the object has within its parent.
func (o *Object) ShortName() string { return syntax.LastPart(o.Name) }

// Reexported reports whether the object is defined under another name, as an inherited member also is.
func (o *Object) Reexported() bool { return o.Name != o.Origin }

// Surface is the public interface of one revision.
type Surface struct {
	project   *project.Project
	exposures memo.Table[global, bool]          // remembers exposed
	offers    memo.Table[*likely.Binding, bool] // remembers offersBinding
}

// Of returns a project's surface. It reads nothing yet.
func Of(p *project.Project) *Surface { return &Surface{project: p} }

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
	return s.object(m.Name, likely.ModuleOf(m), nil)
}

var scriptFolders = []string{"bin", "ci", "script", "scripts", "tools"}

// IsPublic reports whether users are meant to import a module.
func IsPublic(m *project.Module) bool {
	top, _, _ := strings.Cut(m.Root, "/")
	isHidden := top != "." && strings.HasPrefix(top, ".")
	if m.IsTest || m.IsExample() || slices.Contains(scriptFolders, top) || isHidden {
		return false
	}
	return path.Base(m.Path) != "__main__.py" && !slices.ContainsFunc(strings.Split(m.Name, "."), project.IsPrivate)
}

func (s *Surface) object(name string, d likely.Definition, parent *Object) *Object {
	o := &Object{Name: name, Definition: d, Parent: parent}
	for outer := parent; outer != nil; outer = outer.Parent {
		if outer.Definition == d { // it is its own member, so its members would never end
			return o
		}
	}
	switch {
	case d.Kind == likely.Module && (parent == nil || !IsPublic(d.Module)):
		s.addModuleMembers(o)
	case d.Kind == likely.Class && (parent.Kind == likely.Module || d.Node.In.Kind == pyast.ClassScope):
		s.addClassMembers(o)
	}
	return o
}

func (s *Surface) addModuleMembers(module *Object) {
	for _, name := range s.exports(module.Module) {
		member, found := module.Member(name)
		full := module.Name + "." + name
		isSubmodule := member.Kind == likely.Module && member.Origin == full && IsPublic(member.Module)
		if found && !isSubmodule {
			module.Members = append(module.Members, s.object(full, member, module))
		}
	}
}

func (s *Surface) addClassMembers(class *Object) {
	own := class.Namespace().Bindings
	for _, name := range memberNames(class.Definition) {
		member, _ := class.Member(name)
		o := s.object(class.Name+"."+name, member, class)
		o.Inherited = own[name] == nil
		class.Members = append(class.Members, o)
	}
}

// machinery holds the special names that configure a module or class, rather than serve its users.
var machinery = pyast.Names("__all__ __slots__ __doc__ __path__ __module__ __metaclass__ __docformat__")

func isPublicName(name string) bool { return !project.IsPrivate(name) && !machinery[name] }

// exports returns the names that a module offers, sorted.
func (s *Surface) exports(m *project.Module) []string {
	space := likely.ModuleOf(m).Namespace()
	names := slices.Concat(space.All, slices.Collect(maps.Keys(space.Bindings)))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !s.Offers(m, name) })
}

// Lists reports whether a module has a name in its __all__.
func (s *Surface) Lists(m *project.Module, name string) bool {
	return slices.Contains(likely.ModuleOf(m).Namespace().All, name)
}

// Offers reports whether a name is public in a module, if that is public itself.
func (s *Surface) Offers(m *project.Module, name string) bool {
	space := likely.ModuleOf(m).Namespace()
	if slices.Contains(space.All, name) {
		return true
	}
	return !space.AllIsComplete && isPublicName(name) && s.offersBinding(space.Bindings[name])
}

// offersBinding reports whether a module without __all__ defines or re-exports what a binding gives.
func (s *Surface) offersBinding(b *likely.Binding) bool {
	if b == nil || b.Temporary {
		return false
	}
	i := b.Import
	switch {
	case i == nil || i.Alias.AsName() == i.Alias.Name():
		return true
	case i.From == nil || b.Statement.Is(pyast.Import) && i.Alias.AsName() == "":
		return false
	case i.Alias.Name() != "*":
		return b.Module.IsPackage()
	case !b.Module.IsPackage() && IsPublic(i.From):
		return false
	}
	return s.offers.Get(b, func() bool {
		return i.Listed || s.offersBinding(i.Original) || s.offersBinding(i.Replaced)
	})
}

// memberNames returns the names that a class offers, sorted.
func memberNames(class likely.Definition) (names []string) {
	for _, ancestor := range class.MRO() {
		if ancestor.Kind != likely.Class {
			continue
		}
		for name, b := range ancestor.Namespace().Bindings {
			if isPublicName(name) && !b.Temporary {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

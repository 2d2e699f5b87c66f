package edits

import (
	"path"
	"slices"
	"strings"

	"asbefore/internal/analysis/calls"
	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/escape"
	"asbefore/internal/analysis/imports"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/reflection"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pytoken"
)

// An added global, member or module is inert unless old code can tell that it is there. It can in two ways: the new
// thing hides what the name used to mean, or code discovers it without naming it, as dir(m) does.
// The functions here that return a string give the reason for the report, or "" if there is none.

// globalHides says how a global that only the new module has may take the place of something.
func (l *Ledger) globalHides(old, new *project.Module, name string) string {
	names := old.Names()
	switch {
	case project.IsSpecial(name) && !escape.IsMetadata(name) || name == "*":
		return "Python may act on it"
	case slices.Contains(names, name) || slices.Contains(names, "*") || slices.Contains(names, "__getattr__"):
		return "it may hide what the name meant"
	case hasSubmodule(old, name) && new.Global(name) != project.Value(new.Project.Import(new.Name+"."+name)):
		return "it hides a module of that name"
	case slices.ContainsFunc(old.Uses(name), isNamedUse) || slices.ContainsFunc(imports.OfName(old, name), isNotStar):
		return "the old version may use that name"
	case l.hidesThroughStar(new, name, map[*project.Module]bool{}):
		return "a star import lets it hide another"
	}
	return ""
}

func isNamedUse(site project.Site) bool { return site.Node.Is(pyast.Name, pyast.Attribute) }

func isNotStar(site project.Site) bool { return !imports.IsStar(site) }

func hasSubmodule(m *project.Module, name string) bool {
	return m.IsPackage() && m.Project.Import(m.Name+"."+name) != nil
}

// hidesThroughStar reports whether a new global may matter to a module that has `from m import *`.
func (l *Ledger) hidesThroughStar(m *project.Module, name string, seen map[*project.Module]bool) bool {
	seen[m] = true
	return slices.ContainsFunc(imports.OfName(m, "*"), func(site project.Site) bool {
		importer, old := site.Module, l.otherModule(site.Module)
		if seen[importer] || old == nil {
			return false
		}
		mayHaveHadIt := slices.Contains(old.Names(), name) || slices.Contains(old.Names(), "*")
		return mayHaveHadIt || calls.UsesName(old, name) ||
			escape.Module(importer) || reflection.StringNamesModule(importer) ||
			l.hidesThroughStar(importer, name, seen)
	})
}

// globalDiscoverable says how code may find a new global without naming it. Binder is the node that binds it.
func (l *Ledger) globalDiscoverable(m *project.Module, name string, binder *pyast.Node) string {
	isImport := binder.Is(pyast.Alias)
	isStandardModule := isImport && m.Parent(binder).Is(pyast.Import) && imports.IsStandard(m, binder)
	switch {
	case isStandardModule && !m.ExposesGlobals():
		return ""
	case escape.Module(m):
		return "code may list the module's names"
	case !isImportable(m):
		return "a tool reads the file, since no import can name it"
	case project.IsPrivate(name) || escape.IsMetadata(name):
		return ""
	case l.isLoadedByName(m) && (!isImport || !slices.ContainsFunc(m.Uses(name), isLoad)):
		return "a tool that loads the module by its name may look for it"
	case binder.Is(pyast.ClassDef) || project.IsDef(binder):
		return ""
	case isImport && name != strings.ToUpper(name): // Django and Flask take only upper-case names for settings
		return ""
	case reflection.StringNamesModule(m) || l.mayBeSetting(m, name):
		return "the module may be read as settings"
	}
	return ""
}

// isImportable is false for such files as gunicorn.conf.py and run-tests.py.
func isImportable(m *project.Module) bool {
	return pytoken.IsModuleName(m.Name) && !strings.Contains(strings.TrimSuffix(path.Base(m.Path), ".py"), ".")
}

// isLoadedByName reports whether a string or a data file has a module's whole name, as it would that of a plugin.
func (l *Ledger) isLoadedByName(m *project.Module) bool {
	if m.IsPackage() && !strings.Contains(m.Name, ".") {
		return false // that is also the name of its distribution
	}
	return l.inData(m.Name) || !m.IsPackage() && l.inData(path.Base(m.Path)) || reflection.StringIsModuleName(m)
}

// mayBeSetting reports whether a new variable may be there for a library or a tool to read.
func (l *Ledger) mayBeSetting(m *project.Module, name string) bool {
	isImported := m.IsPackage() || slices.ContainsFunc(imports.Of(m), isNotStar)
	if slices.ContainsFunc(m.Uses(name), isLoad) || l.surfaces[1].Lists(m, name) {
		return !isImported && len(calls.Outermost(m)) == 0
	}
	return !isImported ||
		reflection.Has(l.new, reflection.UsesLibraries) ||
		reflection.Has(l.new, reflection.ImportsByName)
}

// moduleDiscoverable says how a module that only the new version has may make a difference.
func (l *Ledger) moduleDiscoverable(m *project.Module) string {
	stem := syntax.LastPart(m.Name)
	var oldPackage *project.Module
	if m.Package() != nil {
		oldPackage = l.otherModule(m.Package())
	}
	switch {
	case l.old.Import(m.Name) != nil || stem == m.Name && l.new.Python.IsStdlib(m.Name):
		return "it takes the place of another module or package"
	case l.old.MayImport(m.Path) && l.otherSideImports(m):
		return "the old version imports a module of that name"
	case project.IsSpecial(stem) || strings.HasSuffix(stem, "customize"):
		return "Python may run it"
	case oldPackage != nil && slices.Contains(oldPackage.Names(), stem):
		return "importing it replaces an attribute of its package"
	case escape.MayBeDiscovered(m) || reflection.StringNamesModule(m):
		return "the project may load it by a computed name"
	case len(imports.Of(m)) == 0 && reflection.Has(l.new, reflection.UsesLibraries):
		return "a library may load it by its place, since the project does not import it"
	}
	return ""
}

// memberHides says how a new member may take the place of something, or be used by old code.
// Method is nil unless the member is a def.
func (l *Ledger) memberHides(class *project.Class, name string, method *project.Callable) string {
	old := l.otherClass(class)
	mayBeDescriptor := method == nil || method.Binding >= project.Getter || len(method.Decorators) > 0
	isUsedInBody := func(n *pyast.Node) bool { return n.ID() == name && n.In == old.Node.Scope }
	hidesInherited := func(c *project.Class) bool { return l.foundOtherMember(c, name) }
	switch {
	case project.IsSpecial(name):
		return "Python uses a member of that name"
	case classes.AnyRelative(class, classes.IsBuiltByLibrary):
		return "a library that builds the class may use it"
	case slices.ContainsFunc(classes.Family(class), hidesInherited),
		mayBeDescriptor && classes.StoresByName(old),
		old.Node.Any(isUsedInBody):
		return "it may hide something that the class had"
	case classes.IsProbedFor(old, name):
		return "the old version uses an attribute of that name"
	case method != nil && slices.ContainsFunc(method.Node.Decorators(), isAbstract):
		return "it is abstract"
	}
	return ""
}

func isAbstract(decorator *pyast.Node) bool {
	return strings.HasPrefix(decorator.LastName(), "abstract")
}

// foundOtherMember reports whether the old version of a class may have found something else under a name.
func (l *Ledger) foundOtherMember(new *project.Class, name string) bool {
	old := l.otherClass(new)
	if old == nil {
		return false
	}
	was, certain := old.Lookup(name)
	now, _ := new.Lookup(name)
	if !certain || was != nil && l.key(was) != l.key(now) {
		return true
	}
	fallback, _ := old.Lookup("__getattr__")
	interceptor, _ := old.Lookup("__getattribute__")
	hasField := func(c *project.Class) bool { return c.Node.Scope.Has(name) && classes.MayHaveFields(c) }
	return fallback != nil || interceptor != nil || classes.AnyRelative(old, hasField) || old.InheritsFromOutside(name)
}

// memberDiscoverable says how code may tell that a class has a member, without naming it as an attribute.
func (l *Ledger) memberDiscoverable(class *project.Class, name string, method *project.Callable) string {
	isPublic, isVariable := !project.IsPrivate(name), method == nil
	isNested := class.Node.In.Kind == pyast.ClassScope // as a model's Meta is
	switch {
	case l.old.HasString(name) || !isPublic && l.inData(name):
		return "a string or a file in the project spells its name"
	case l.listsMembers(class), isVariable && classes.LooksUpMembers(class), !isVariable && method.Usage().Hidden:
		return "the project lists the members of its class, or looks them up by name"
	case isVariable && classes.MayHaveFields(class), isNested, isPublic && escape.Class(class, l.inData):
		return "code that is given its class may use it"
	case classes.IsProtocolMember(class.Module.Project, name):
		return "a protocol has a member of that name"
	case mayBeSoughtOnInstances(class, name):
		return "code that is given an instance may look for it"
	}
	return ""
}

// builtinProbes are the ordinary names that the language and its builtins look for on an object.
var builtinProbes = pyast.Names("keys write flush readline fileno close send throw")

func mayBeSoughtOnInstances(class *project.Class, name string) bool {
	p := class.Module.Project
	if project.IsPrivate(name) {
		return classes.HasInstances(class) && reflection.Has(p, reflection.ListsNames)
	}
	if reflection.Has(p, reflection.ListsNames) || reflection.Has(p, reflection.LooksUpNames) {
		return true
	}
	return (builtinProbes[name] || reflection.Has(p, reflection.ProbesAttributes)) && classes.HasInstances(class)
}

// listsMembers reports whether a class's own code, or code that is given the class, may go through its members.
func (l *Ledger) listsMembers(class *project.Class) bool {
	if classes.ListsMembers(class) {
		return true
	}
	return !classes.IsBuiltByLibrary(class) && escape.Class(class, l.inData) &&
		reflection.Has(class.Module.Project, reflection.ListsNames)
}

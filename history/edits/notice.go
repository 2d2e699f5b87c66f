package edits

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// This file says whether code that was there before can notice a name or a module that is new.

// harmlessSpecials are the special globals that neither Python nor the tools around it act on.
var harmlessSpecials = pyast.Names("__version__ __author__ __email__ __license__ __copyright__ __credits__")

// noticed says how a name that only the new version of a module or class has may make a difference, or returns "".
// Defined is the def or class that it means, if it is one.
func (l *Ledger) noticed(m *project.Module, class *project.Class, name string, defined project.Value) string {
	if class == nil {
		return l.globalNoticed(l.otherModule(m), m, name, defined != nil || len(importsBinding(m, name)) > 0)
	}
	method, isMethod := defined.(*project.Callable)
	switch why := l.memberNoticed(l.otherClass(class), class, name); {
	case why != "":
		return why
	case l.hidesMember(class, name):
		return "it hides an attribute that the class had"
	case l.probesFor(l.otherClass(class), name):
		return "the old version uses an attribute of that name"
	case isMethod && (method.Usage().Hidden || method.Usage().Outside):
		return "a base, a decorator or a computed name may lead to it"
	case isMethod && slices.ContainsFunc(method.Node.List("decorator_list"), isAbstract):
		return "it is abstract"
	case !isMethod && (hasFields(class) || class.Node.In.Kind == pyast.ClassScope || l.escapes(class) || l.looksUpMembers(class)):
		return "code may read the attributes of its class by name"
	}
	return ""
}

func isAbstract(decorator *pyast.Node) bool {
	return strings.HasPrefix(decorator.LastName(), "abstract")
}

func (l *Ledger) globalNoticed(old, new *project.Module, name string, isDefinition bool) string {
	switch names := old.Names(); {
	case project.IsSpecial(name) && !harmlessSpecials[name] || name == "*":
		return "Python may act on it"
	case slices.Contains(names, name) || slices.Contains(names, "*") || slices.Contains(names, "__getattr__"):
		return "it may hide what the name meant"
	case hasSubmodule(old, name) && new.Global(name) != project.Value(new.Project.Import(new.Name+"."+name)):
		return "it hides a module of that name"
	case len(old.Uses(name)) > 0 || len(l.importsOf(old, name)) > 0 && !l.onlyStars(old, name):
		return "the old version may use that name"
	case l.hidesThroughStar(new, name, map[*project.Module]bool{}):
		return "a star import lets it hide another"
	case l.escapes(new) && !(isDefinition && len(importsBinding(new, name)) > 0 && isStandard(new, importsBinding(new, name)[0])):
		return "code may list the module's names"
	case !isDefinition && !project.IsPrivate(name) && (l.isQuoted(new) || l.holdsOnlySettings(new)):
		return "the module may be read as settings"
	}
	return ""
}

func hasSubmodule(m *project.Module, name string) bool {
	return m.IsPackage() && m.Project.Import(m.Name+"."+name) != nil
}

func (l *Ledger) onlyStars(m *project.Module, name string) bool {
	return !slices.ContainsFunc(l.importsOf(m, name), func(site project.Site) bool { return site.Node.Word("name") != "*" })
}

// hidesThroughStar reports whether a module that takes all the names of a new module already had one of them.
func (l *Ledger) hidesThroughStar(m *project.Module, name string, seen map[*project.Module]bool) bool {
	seen[m] = true
	return slices.ContainsFunc(l.importsOf(m, "*"), func(site project.Site) bool {
		taker, old := site.Module, l.otherModule(site.Module)
		return !seen[taker] && old != nil && (slices.Contains(old.Names(), name) || slices.Contains(old.Names(), "*") ||
			usesName(old, name) || l.escapes(taker) || l.isQuoted(taker) || l.hidesThroughStar(taker, name, seen))
	})
}

// holdsOnlySettings recognises a module with no function that no other imports, which only a tool can be reading.
func (l *Ledger) holdsOnlySettings(m *project.Module) bool {
	return len(outermost(m)) == 0 && len(l.importsOf(m, "")) == 0 && !m.IsPackage()
}

// memberNoticed says how code may tell whether a class has a member, without naming it as an attribute.
func (l *Ledger) memberNoticed(old, new *project.Class, name string) string {
	switch {
	case project.IsSpecial(name):
		return "Python uses a member of that name"
	case slices.ContainsFunc(family(new), hasOutsideBuilder):
		return "a library that builds the class may use it"
	case l.listsMembers(new):
		return "the project lists the members of its class"
	case old.Module.Project.Spells(name):
		return "a string in the project spells its name"
	}
	return ""
}

// hasOutsideBuilder reports whether a base, a metaclass or a decorator may do more with a class than Python does.
func hasOutsideBuilder(class *project.Class) bool {
	return class.Kind == project.OpaqueClass || slices.ContainsFunc(class.Bases, func(base project.Value) bool {
		name := project.ExternalName(base)
		return name == "typing.Protocol" || name != "" && !slices.Contains([]string{"builtins", "typing", "abc", "enum"}, topName(name))
	})
}

// family returns the classes whose members an instance of a class may have: its subclasses, and the ancestors of all.
func family(class *project.Class) []*project.Class {
	all := append([]*project.Class{class}, class.Subclasses()...)
	for i := 0; i < len(all); i++ {
		for _, base := range all[i].Bases {
			if parent, ok := base.(*project.Class); ok && !slices.Contains(all, parent) {
				all = append(all, parent)
			}
		}
	}
	return all
}

// hidesMember reports whether a class or a subclass found something else under a name, in the old version.
func (l *Ledger) hidesMember(class *project.Class, name string) bool {
	return slices.ContainsFunc(append([]*project.Class{class}, class.Subclasses()...), func(heir *project.Class) bool {
		old := l.otherClass(heir)
		if old == nil {
			return false
		}
		was, certain := old.Lookup(name)
		now, _ := heir.Lookup(name)
		catchAll, _ := old.Lookup("__getattr__")
		always, _ := old.Lookup("__getattribute__")
		return !certain || was != nil && l.key(was) != l.key(now) || catchAll != nil || always != nil || old.InheritsFromOutside(name)
	})
}

// probesFor reports whether old code stores an attribute of a name, reads it on self, or may catch its absence.
func (l *Ledger) probesFor(class *project.Class, name string) bool {
	relatives := family(class)
	for _, m := range class.Module.Project.Mentioning(name) {
		for _, n := range m.Attributes(name) {
			onSelf := project.IsReceiver(n.Child("value"))
			if onSelf && slices.ContainsFunc(relatives, func(c *project.Class) bool { return c.Module == m && isWithin(m, n, c.Node) }) ||
				!onSelf && (n.Word("ctx") != "Load" || mayCatchAbsence(m, n)) {
				return true
			}
		}
		if m.Err != nil || m.Tree.Any(func(n *pyast.Node) bool { return slices.Contains(n.Words("kwd_attrs"), name) }) {
			return true
		}
	}
	return false
}

func isWithin(m *project.Module, n, outer *pyast.Node) bool {
	for n != nil && n != outer {
		n = m.Parent(n)
	}
	return n != nil
}

// mayCatchAbsence reports whether a handler or a context around a node may take an AttributeError.
func mayCatchAbsence(m *project.Module, n *pyast.Node) bool {
	for ; n != nil; n = m.Parent(n) {
		catches := func(handler *pyast.Node) bool {
			caught := project.ExternalName(m.Resolve(handler.Child("type")))
			return !strings.HasPrefix(caught, "builtins.") || !strings.HasSuffix(caught, "Error") || caught == "builtins.AttributeError"
		}
		suppresses := func(item *pyast.Node) bool {
			return item.Any(func(n *pyast.Node) bool { return n.LastName() == "suppress" })
		}
		if slices.ContainsFunc(n.List("handlers"), catches) || slices.ContainsFunc(n.List("items"), suppresses) {
			return true
		}
	}
	return false
}

func (l *Ledger) mentionsAttribute(p *project.Project, name string) bool {
	return p.Spells(name) || slices.ContainsFunc(p.Mentioning(name), func(m *project.Module) bool {
		return m.Err != nil || len(m.Attributes(name)) > 0 || usesName(m, name)
	})
}

// moduleNoticed says how a module that only the new version has may make a difference, or returns "".
func (l *Ledger) moduleNoticed(m *project.Module) string {
	pack := m.Package()
	switch stem := path.Base(strings.ReplaceAll(m.Name, ".", "/")); {
	case l.old.Import(m.Name) != nil || !strings.Contains(m.Name, ".") && l.new.Python.IsStdlib(m.Name):
		return "it takes the place of another module or package"
	case l.old.MayImport(m.Path) && l.wasAskedFor(m):
		return "the old version imports a module of that name"
	case project.IsSpecial(stem) || strings.HasSuffix(stem, "customize"):
		return "Python may run it"
	case pack != nil && l.otherModule(pack) != nil && slices.Contains(l.otherModule(pack).Names(), stem):
		return "importing it replaces an attribute of its package"
	case l.mayBeDiscovered(m) || l.isQuoted(m):
		return "the project may load it by a computed name"
	case len(l.importsOf(m, "")) == 0 && l.hasTrait(l.new, usesLibraries):
		return "a library may load it by its place, since the project does not import it"
	}
	return ""
}

// wasAskedFor reports whether an import of the old version would have found a new module.
func (l *Ledger) wasAskedFor(m *project.Module) bool {
	return slices.ContainsFunc(l.importsOf(m, ""), func(site project.Site) bool {
		old, written := l.otherModule(site.Module), importSpelling(site)
		return old != nil && (old.Err != nil || old.Tree.Any(func(n *pyast.Node) bool {
			return n.Is("alias") && importSpelling(project.Site{Module: old, Node: n}) == written
		}))
	})
}

func importSpelling(alias project.Site) string {
	stmt := alias.Module.Parent(alias.Node)
	return stmt.Word("level") + " " + stmt.Word("module") + " " + alias.Node.Word("name")
}

// isQuoted reports whether a string in the project starts with a module's dotted name, or ends with its file's.
func (l *Ledger) isQuoted(m *project.Module) bool {
	stem := m.Name[strings.LastIndexByte(m.Name, '.')+1:]
	forms := `["']` + regexp.QuoteMeta(m.Name) + `(["']|:\w|\.[A-Z]\w*["'])|\b` + regexp.QuoteMeta(stem) + `\.py["']`
	if m.IsPackage() { // a package's name is also that of its distribution, its logger and its resources
		forms = `["']` + regexp.QuoteMeta(m.Name) + `(:\w|\.[A-Z]\w*["'])`
	}
	return len(m.Project.Matching(stem, regexp.MustCompile(forms))) > 0
}

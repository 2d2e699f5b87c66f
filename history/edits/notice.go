package edits

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// This file says whether code that was there before can notice a name or a module that is new.

// harmlessSpecials are the special globals that neither Python nor the tools around it act on.
var harmlessSpecials = pyast.Names("__version__ __author__ __email__ __license__ __copyright__ __credits__")

// globalHides says how a global that only the new module has may take the place of something, or returns "".
func (l *Ledger) globalHides(old, new *project.Module, name string) string {
	switch names := old.Names(); {
	case project.IsSpecial(name) && !harmlessSpecials[name] || name == "*":
		return "Python may act on it"
	case slices.Contains(names, name) || slices.Contains(names, "*") || slices.Contains(names, "__getattr__"):
		return "it may hide what the name meant"
	case hasSubmodule(old, name) && new.Global(name) != project.Value(new.Project.Import(new.Name+"."+name)):
		return "it hides a module of that name"
	case slices.ContainsFunc(old.Uses(name), isNamedUse) || len(l.importsOf(old, name)) > 0 && !l.onlyStars(old, name):
		return "the old version may use that name"
	case l.hidesThroughStar(new, name, map[*project.Module]bool{}):
		return "a star import lets it hide another"
	}
	return ""
}

func isNamedUse(site project.Site) bool { return site.Node.Is(pyast.Name, pyast.Attribute) }

// globalNoticed says how code may find a new global without naming it, or returns "". Binder is what binds it.
func (l *Ledger) globalNoticed(m *project.Module, name string, binder *pyast.Node) string {
	isDefinition := binder.Is(pyast.ClassDef) || project.IsDef(binder)
	switch {
	case binder.Is(pyast.Alias) && m.Parent(binder).Is(pyast.Import) && isStandard(m, binder) && !m.ExposesGlobals():
	case l.escapes(m):
		return "code may list the module's names"
	case !importable.MatchString(m.Name) || strings.Contains(strings.TrimSuffix(path.Base(m.Path), ".py"), "."):
		return "a tool reads the file, since no import can name it"
	case project.IsPrivate(name) || harmlessSpecials[name]:
	case l.isLoadedWhole(m) && (!binder.Is(pyast.Alias) || !slices.ContainsFunc(m.Uses(name), isRead)):
		return "a tool that loads the module by its name may look for it"
	case isDefinition:
	case l.isQuoted(m) && (!binder.Is(pyast.Alias) || name == strings.ToUpper(name)) || l.mayBeSetting(m, name, binder):
		return "the module may be read as settings"
	}
	return ""
}

var importable = regexp.MustCompile(`^[\pL_][\pL\pN_.]*$`)

func hasSubmodule(m *project.Module, name string) bool {
	return m.IsPackage() && m.Project.Import(m.Name+"."+name) != nil
}

func (l *Ledger) onlyStars(m *project.Module, name string) bool {
	return !slices.ContainsFunc(l.importsOf(m, name), func(site project.Site) bool { return site.Node.Name() != "*" })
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

// isLoadedWhole reports whether a string or a data file is just a module's name, as that of a plugin or of settings is.
// A top-level package's name is also that of its distribution.
func (l *Ledger) isLoadedWhole(m *project.Module) bool {
	quoted := regexp.MustCompile(`["']` + regexp.QuoteMeta(m.Name) + `["']`)
	return (!m.IsPackage() || strings.Contains(m.Name, ".")) &&
		(l.dataSpells(m.Name) || l.dataSpells(path.Base(m.Path)) && !m.IsPackage() ||
			len(m.Project.MatchingLine(lastName(m.Name), quoted)) > 0)
}

// mayBeSetting recognises a value that the project does not read by name, so that it may be there for a library or a tool.
func (l *Ledger) mayBeSetting(m *project.Module, name string, binder *pyast.Node) bool {
	if binder.Is(pyast.Alias) && name != strings.ToUpper(name) {
		return false
	}
	isImported := m.IsPackage() || slices.ContainsFunc(l.importsOf(m, ""), func(site project.Site) bool { return site.Node.Name() != "*" })
	if slices.ContainsFunc(m.Uses(name), isRead) || l.surfaces[1].Lists(m, name) {
		return !isImported && len(outermost(m)) == 0
	}
	return !isImported || l.hasTrait(l.new, usesLibraries) || l.hasTrait(l.new, loadsByName)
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
			return n.Is(pyast.Alias) && importSpelling(project.Site{Module: old, Node: n}) == written
		}))
	})
}

func importSpelling(alias project.Site) string {
	stmt := alias.Module.Parent(alias.Node)
	return stmt.Level() + " " + stmt.ModuleName() + " " + alias.Node.Name()
}

// isQuoted reports whether a string in the project starts with a module's dotted name, or ends with its file's.
func (l *Ledger) isQuoted(m *project.Module) bool {
	stem := m.Name[strings.LastIndexByte(m.Name, '.')+1:]
	forms := `["']` + regexp.QuoteMeta(m.Name) + `(["']|:\w|\.[A-Z]\w*["'])|\b` + regexp.QuoteMeta(stem) + `\.py["']`
	if m.IsPackage() { // a package's name is also that of its distribution, its logger and its resources
		forms = `["']` + regexp.QuoteMeta(m.Name) + `(:\w|\.[A-Z]\w*["'])`
	}
	return len(m.Project.MatchingLine(stem, regexp.MustCompile(forms))) > 0
}

// isNamedAsText reports whether a string or a data file may name a private module, or a private global of any module,
// as an entry point or a lazy loader does.
func (l *Ledger) isNamedAsText(m *project.Module, name string) bool {
	stem := lastName(m.Name)
	if project.IsPrivate(name) {
		return l.dataSpells(name) || l.new.HasString(name)
	}
	return (name == "" || l.dataSpells(name) || l.new.HasString(name)) && (l.dataSpells(stem) || l.new.HasString(stem))
}

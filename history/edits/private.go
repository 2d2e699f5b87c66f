package edits

import (
	"slices"
	"strings"

	"asbefore/internal/analysis/calls"
	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/escape"
	"asbefore/internal/analysis/imports"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// This file says what only the project itself may use. Such a thing may change, as long as its users act as before.

// Callers returns the callables that use a private helper, in either version. It reports false if the helper is not
// private, or if it may be reached in any other way.
func (l *Ledger) Callers(e *Edit) (callers []*Pair, all bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if e.Pair == nil || e.Pair.Old == nil || isOverride(e) {
		return nil, false
	}
	all = !l.showsOtherName(e.Pair)
	for _, c := range []*project.Callable{e.Pair.Old, e.Pair.New} {
		if c == nil {
			continue
		}
		sites, complete := c.Callers()
		all = all && complete && l.isHelper(c)
		for _, site := range sites {
			caller := calls.OutermostAround(site)
			if caller == nil || !calls.IsInBody(site, caller) || calls.IsIndirect(site, c) {
				all = false
			} else if pair := l.pairOf(caller); pair != e.Pair && !slices.Contains(callers, pair) {
				callers = append(callers, pair)
			}
		}
	}
	return callers, all && (e.Pair.New != nil || !l.isStillNamed(e.Pair.Old))
}

// isHelper reports whether only the project may call something. A method with a public name is never one, since
// instances of a private class reach users all the same.
func (l *Ledger) isHelper(c *project.Callable) bool {
	name, surface := c.Node.Binds(), l.surfaces[l.side(c.Module)]
	if !c.Private() || l.isNamedAsText(c.Module, name) {
		return false
	}
	if c.Class == nil {
		return !project.IsSpecial(name) && !escape.Module(c.Module) && !surface.Public(c)
	}
	alsoDefines := func(class *project.Class) bool { return class != c.Class && class.Node.Scope.Has(name) }
	return project.IsPrivate(name) && !classes.AnyRelative(c.Class, alsoDefines) && !surface.Public(c)
}

// isStillNamed reports whether the new version names a helper that is gone.
func (l *Ledger) isStillNamed(gone *project.Callable) bool {
	name := gone.Node.Binds()
	if gone.Class != nil {
		return mayUseMember(l.new, name)
	}
	m := l.otherModule(gone.Module)
	return m.Tree.Scope.Has(name) || len(m.Uses(name)) > 0 || len(imports.OfName(m, name)) > 0
}

// mayUseMember reports whether a revision has a name as a string, an attribute or a variable.
func mayUseMember(p *project.Project, name string) bool {
	return p.HasString(name) || slices.ContainsFunc(p.Mentioning(name), func(m *project.Module) bool {
		return m.Err != nil || len(m.Attributes(name)) > 0 || calls.UsesName(m, name)
	})
}

// isNamedAsText reports whether the new version may name a global in a string or a data file, as an entry point or a
// lazy loader does. A public name counts only together with that of its module, since many things may have it.
func (l *Ledger) isNamedAsText(m *project.Module, name string) bool {
	return l.inText(name) && (project.IsPrivate(name) || l.inText(syntax.LastPart(m.Name)))
}

func (l *Ledger) inText(name string) bool { return l.inData(name) || l.new.HasString(name) }

func isPrivateModule(m *project.Module) bool {
	return slices.ContainsFunc(strings.Split(m.Name, "."), project.IsPrivate)
}

// Offers reports whether a module's users may rely on one of its globals. They may not on a private name, nor on one
// that the module imports for its own use.
func (l *Ledger) Offers(m *project.Module, name string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.offers(m, name)
}

// Promises is Offers, less the imports that may be leftovers as well as re-exports. Only these give a witness.
func (l *Ledger) Promises(m *project.Module, name string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if c := m.Callable(name); c != nil && l.pairOf(c).New == nil && l.otherModule(m) != nil {
		return false // that is an edit of its own
	}
	if !l.offers(m, name) {
		return false
	}
	isImported := len(imports.Binding(m, name)) > 0
	return !isImported || l.surfaces[l.side(m)].Offers(m, name) || len(imports.OfName(m, name)) > 0
}

func (l *Ledger) offers(m *project.Module, name string) bool {
	surface := l.surfaces[l.side(m)]
	switch {
	case isPrivateModule(m):
		return name == "*" || project.IsSpecial(name) && name != "__all__" || surface.Exposes(m, name)
	case surface.Lists(m, name):
		return true
	case project.IsPrivate(name):
		return false
	}
	aliases := imports.Binding(m, name)
	return len(aliases) == 0 || surface.Offers(m, name) || mayBeReexport(m, aliases[0]) && !calls.UsesName(m, name)
}

// mayBeReexport reports whether an import that a module does not use may be there for others: it is marked with noqa,
// or takes a name from the project, or stands in a module that only gathers names.
func mayBeReexport(m *project.Module, alias *pyast.Node) bool {
	stmt := m.Parent(alias)
	if stmt.ModuleName() == "__future__" {
		return false
	}
	isMarked := strings.Contains(strings.Join(m.Lines(stmt.Line, stmt.EndLine), ""), "noqa") // trees have no comments
	isOurs := func(v project.Value) bool { return project.ExternalName(v) == "" }
	hasNoDefs := len(m.Callables()) == 1 // the module's own code
	gathersNames := hasNoDefs || m.IsPackage() && !imports.IsStandard(m, alias)
	return isMarked || stmt.Is(pyast.ImportFrom) && (gathersNames || slices.ContainsFunc(m.Loads(stmt, alias), isOurs))
}

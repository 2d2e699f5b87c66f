package edits

import (
	"slices"
	"strings"

	"asbefore/history/release/surface"
	"asbefore/internal/analysis/imports"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/result"
)

// This file compares what two versions of a module load on import, and finds the modules that an edit may affect.

// compareImports judges imports that were added, removed or moved.
func (c *comparison) compareImports(old, new *project.Module) {
	if slices.EqualFunc(imports.Actions(old), imports.Actions(new), c.sameAction) {
		return
	}
	before, after := imports.TraceOf(old), imports.TraceOf(new)
	sameOwnEffects := slices.EqualFunc(actionsWithEffects(old), actionsWithEffects(new), c.sameAction)
	sameEffects := sameOwnEffects || slices.EqualFunc(before.Effects, after.Effects, c.sameEffect)
	if !sameEffects && len(c.edit.Obstacles) == 0 {
		c.reportImports(old, new)
	}
	stillLoaded := map[string]bool{}
	for _, v := range after.Loaded {
		stillLoaded[c.key(v)] = true
		m, isOurs := v.(*project.Module)
		if isOurs && imports.ReplacesAttribute(m) && !before.Loads(c.otherModule(m)) {
			c.edit.names = append(c.edit.names, syntax.LastPart(m.Name))
			c.differs("it now loads %s, which takes the place of its package's attribute of that name", m.Name)
		}
	}
	for _, v := range before.Loaded {
		if !stillLoaded[c.key(v)] {
			c.checkNoLongerLoaded(new, v)
		}
	}
}

func (l *Ledger) sameAction(a, b imports.Action) bool { return l.key(a.Loads) == l.key(b.Loads) }

func (l *Ledger) sameEffect(a, b imports.Effect) bool {
	return a.Number == b.Number && l.key(a.Module) == l.key(b.Module)
}

func actionsWithEffects(m *project.Module) []imports.Action {
	return slices.DeleteFunc(slices.Clone(imports.Actions(m)), func(a imports.Action) bool {
		return imports.IsEffectFree(m.Project, a.Loads)
	})
}

// reportImports names a module that only one version loads, if there is one.
func (c *comparison) reportImports(old, new *project.Module) {
	switch added, dropped := c.loadedOnlyBy(new, old), c.loadedOnlyBy(old, new); {
	case added != "":
		c.differs("it now imports %s, which may run code", added)
	case dropped != "":
		c.differs("it no longer imports %s, which may run code", dropped)
	default:
		c.differs("its imports run code in another order")
	}
}

// loadedOnlyBy names a module that may run code, and that m imports and other does not. It returns "" if there is none.
func (l *Ledger) loadedOnlyBy(m, other *project.Module) string {
	for _, action := range imports.Actions(m) {
		name := project.ModuleName(action.Loads)
		mayRunCode := action.Loads != nil && !m.Project.Python.IsStdlib(name)
		if target, isOurs := action.Loads.(*project.Module); isOurs {
			mayRunCode = len(imports.TraceOf(target).Effects) > 0
		}
		isSame := func(theirs imports.Action) bool { return l.sameAction(action, theirs) }
		if mayRunCode && !slices.ContainsFunc(imports.Actions(other), isSame) {
			return name
		}
	}
	return ""
}

// checkNoLongerLoaded judges a module that importing the old version loaded, and importing the new one does not.
func (c *comparison) checkNoLongerLoaded(new *project.Module, module project.Value) {
	name := project.ModuleName(module)
	if project.ExternalName(module) != "" && new.Tree.Any(new.MayBeUnloaded) {
		c.differs("it no longer loads %s, which may have loaded a submodule that it uses", name)
	}
	if strings.Contains(name, ".") && c.mayBeMissed(module) {
		c.edit.names = append(c.edit.names, syntax.LastPart(name))
		c.differs("it no longer loads %s, which code may expect as an attribute of its package", name)
	}
}

// mayBeMissed reports whether the project or its users may count on an old submodule being loaded.
func (l *Ledger) mayBeMissed(submodule project.Value) bool {
	if old, isOurs := submodule.(*project.Module); isOurs {
		new := l.otherModule(old)
		if new == nil {
			return false // its own edit says that it is gone
		}
		if !isPrivateModule(old) && new.Package() != nil && isLoadedByPackage(old) && !isLoadedByPackage(new) {
			return true
		}
	}
	return imports.MayRelyOn(l.new, submodule)
}

func isLoadedByPackage(m *project.Module) bool {
	return m.Package() != nil && imports.TraceOf(m.Package()).Loads(m)
}

// otherSideImports reports whether the other revision has one of the import statements that find a module in its own.
func (l *Ledger) otherSideImports(m *project.Module) bool {
	return slices.ContainsFunc(imports.Of(m), func(site project.Site) bool {
		other := l.otherModule(site.Module)
		return other != nil && imports.HasLike(other, site)
	})
}

// Importers returns, by path, the other modules whose import the edit of a module may break. Cycle has those in an
// import cycle with it: it may import cleanly by itself, yet fail when one of them comes first. The rest import it.
func (l *Ledger) Importers(e *Edit) (cycle, rest []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	isCandidate := func(m *project.Module) bool {
		inBoth := has(l.old.Paths(), m.Path) && has(l.new.Paths(), m.Path)
		isListed := slices.Contains(cycle, m.Path) || slices.Contains(rest, m.Path)
		return inBoth && !isListed && m.Path != e.Path && !isProgram(m)
	}
	if e.New != nil && e.New.Err == nil && e.MayFail != "" {
		for _, m := range imports.CycleWith(e.New) {
			if isCandidate(m) {
				cycle = append(cycle, m.Path)
			}
		}
	}
	for _, m := range e.modules() {
		for _, importer := range m.Importers() {
			if isCandidate(importer) {
				rest = append(rest, importer.Path)
			}
		}
	}
	return cycle, rest
}

// modules returns the versions of an edit's module that exist, the old one first.
func (e *Edit) modules() []*project.Module {
	return slices.DeleteFunc([]*project.Module{e.Old, e.New}, func(m *project.Module) bool { return m == nil })
}

// isProgram reports whether a module is there to be run, not imported.
func isProgram(m *project.Module) bool {
	standsAlone := m.Package() == nil && !m.IsPackage()
	return strings.HasSuffix(m.Path, "__main__.py") || standsAlone && !surface.IsPublic(m) && !isPrivateModule(m)
}

// UserOf returns one of some files whose code may use an edit: it imports the edit's module, directly or not, or the
// edit is a file that lies in a package or that code names.
func (l *Ledger) UserOf(e *Edit, among func(file string) bool) (file string, found bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	modules := e.modules()
	if len(modules) == 0 {
		return l.userOfFile(e, among)
	}
	slices.Reverse(modules) // prefer a path of the new version
	for i := 0; i < len(modules); i++ {
		if among(modules[i].Path) {
			return modules[i].Path, true
		}
		for _, importer := range modules[i].Importers() {
			if !slices.Contains(modules, importer) {
				modules = append(modules, importer)
			}
		}
	}
	return "", false
}

func (l *Ledger) userOfFile(e *Edit, among func(file string) bool) (file string, found bool) {
	at := slices.IndexFunc(l.new.Paths(), func(file string) bool { return among(file) && !l.new.IsTest(file) })
	if at < 0 {
		return "", false
	}
	if l.new.InPackage(e.Path) || l.isNamedByCode(e.Path) || e.Code == result.CodeBudget {
		return l.new.Paths()[at], true
	}
	return "", false
}

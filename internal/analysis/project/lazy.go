package project

import (
	"slices"
	"strings"

	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// From Python 3.15, an import at a module's top level may be lazy: it runs when its name is first read.
// So the statement may load nothing, and reading the name may run any code, or raise.

// lazyList is the global that lists the modules whose plain imports are lazy.
const lazyList = "__lazy_modules__"

func (p *Project) hasLazyImports() bool { return p.Python.Version[1] >= 15 }

// MayBeLazy reports whether an import statement may leave its work until one of its names is read.
func (m *Module) MayBeLazy(stmt *pyast.Node) bool {
	return locked(m.Project, func() bool { m.run(); return m.mayBeLazy(stmt) })
}

func (m *Module) mayBeLazy(stmt *pyast.Node) bool {
	return stmt.IsLazy() || m.lazyImports[stmt]
}

// ImportsOnRead reports whether reading a global may run a lazy import that can fail, or have an effect.
func (m *Module) ImportsOnRead(name string) bool {
	return locked(m.Project, func() bool { m.run(); return m.lazyNames[name] })
}

// TakesLazyName reports whether importing a name may run a lazy import of the module that it comes from.
func (m *Module) TakesLazyName(alias *pyast.Node) bool {
	return m.Project.hasLazyImports() && locked(m.Project, func() bool {
		source, ours := m.source(m.parents[alias]).(*Module)
		if !ours {
			return false
		}
		source.run()
		return source.lazyNames[alias.Name()] || alias.Name() == "*" && len(source.lazyNames) > 0
	})
}

// turnsLazy reports whether a plain import may be lazy at this point.
func (f *frame) turnsLazy(stmt *pyast.Node) bool {
	m, p := f.module, f.module.Project
	switch {
	case !p.hasLazyImports() || f.outer != nil || stmt.ModuleName() == "__future__" || stmt.FirstAlias().Name() == "*":
		return false
	case len(p.filesWith("set_lazy_imports", anywhere)) > 0:
		return true
	case f.vars[lazyList] == nil: // some code may still set it, by its name
		return p.hasString(lazyList) || len(p.filesWith(lazyList, dotted)) > 0
	}
	var listed pyval.Value
	switch v := m.globalValue(lazyList, f.vars[lazyList]).(type) {
	case Table:
		listed = v.Value
	case Const:
		listed = v.Value
	}
	collections := []pyval.Kind{pyval.KindList, pyval.KindTuple, pyval.KindSet, pyval.KindFrozenSet}
	if !slices.Contains(collections, listed.Kind) {
		return true
	}
	return slices.ContainsFunc(texts(listed), func(name string) bool { return mayName(stmt, name) })
}

// mayName reports whether an import statement may be about a module. Only the last parts of the names are compared,
// since the rest depends on the folder from which the project is imported.
func mayName(stmt *pyast.Node, module string) bool {
	ends := func(name string) bool { return name == "" || strings.HasSuffix("."+module, "."+name) }
	if stmt.Is(pyast.ImportFrom) {
		return ends(stmt.ModuleName())
	}
	return slices.ContainsFunc(stmt.Aliases(), func(alias *pyast.Node) bool { return ends(alias.Name()) })
}

// meansTheSameLater reports whether a name of an import is something fixed that the standard library surely has.
func (m *Module) meansTheSameLater(alias *pyast.Node) bool {
	raises, known := m.importFailure(m.parents[alias])
	return known && raises == "" && m.imported(alias, alias.Name()) != nil
}

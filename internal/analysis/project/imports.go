package project

import (
	"maps"
	"slices"
	"strings"

	"asbefore/internal/python/pyast"
)

// This file says what an import binds, and whether it can fail. importgraph.go says which module it names.

// Imported returns what an import statement binds to one of its names. The import is pure if it surely
// succeeds and has no side effect, so that running it earlier or later makes no difference.
func (m *Module) Imported(stmt, alias *pyast.Node) (v Value, pure bool) {
	m.Project.mu.Lock()
	defer m.Project.mu.Unlock()
	name := alias.Name()
	v = m.imported(alias, name)
	if v == nil {
		if source, ok := m.source(stmt).(*Module); ok {
			v = Variable{Module: source, Name: name}
		} else {
			v = Variable{Module: m, Name: "import " + stmt.ModuleName() + "." + name}
		}
	}
	return v, assumingPure(func(seen map[*Module]bool) bool { return m.isPureImport(alias, seen) })
}

// imported returns the stable value that an import takes under a name, or nil.
func (m *Module) imported(alias *pyast.Node, name string) Value {
	stmt := m.parents[alias]
	if stmt.Is(pyast.Import) {
		return Import{m, stmt, alias}.Source()
	}
	switch source := m.source(stmt).(type) {
	case *Module:
		if source == m && m.Submodule(name) != nil {
			return m.Submodule(name)
		}
		// In an import cycle, a name that is bound twice may be taken too early.
		if v := stable(source.attribute(name)); !source.changed[name] {
			return v
		}
	case External:
		if v := m.Project.outsideAttr(source, name); v != nil || m.Project.Python.IsStdlib(source.Name) {
			return v
		}
		return External{source.Name + "." + name}
	}
	return nil
}

// importFailure returns "ImportError" for an import that surely fails, and "" for one that surely succeeds.
func (m *Module) importFailure(stmt *pyast.Node) (raises string, known bool) {
	for _, alias := range stmt.Aliases() {
		name := alias.Name()
		if stmt.Is(pyast.ImportFrom) {
			name = strings.TrimSuffix(stmt.ModuleName()+"."+name, ".*")
		}
		if loads := m.Loads(stmt, alias); len(loads) != 1 || ExternalName(loads[0]) == "" {
			return "", false
		}
		switch m.Project.outside(name).kind {
		case stdlibUnknown:
			return "", false
		case stdlibMissing:
			return "ImportError", true
		}
	}
	return "", true
}

func (f *frame) importNames(stmt *pyast.Node) {
	m := f.module
	if levelOf(stmt) > 0 || !m.Project.Python.IsStdlib(importedModule(stmt)) { // it may run the project's code
		m.epoch++
	}
	if f.turnsLazy(stmt) {
		m.lazyImports[stmt] = true
	}
	for _, alias := range stmt.Aliases() {
		if alias.Name() == "*" {
			f.importStar(alias, false)
			continue
		}
		if m.mayBeLazy(stmt) && !m.meansTheSameLater(alias) {
			m.lazyNames[alias.Binds()] = true
			f.bind(alias.Binds(), &binding{maybe: true})
			continue
		}
		// "import a.b" after "import a" binds the same module again.
		if old := f.vars[alias.Binds()]; old != nil && m.isPlainImport(old.node) && m.isPlainImport(alias) {
			continue
		}
		f.bind(alias.Binds(), &binding{node: alias, name: alias.Name()})
	}
}

// isPlainImport reports whether a node is the a.b of "import a.b".
func (s *syntax) isPlainImport(alias *pyast.Node) bool {
	return alias.Is(pyast.Alias) && alias.AsName() == "" && s.parents[alias].Is(pyast.Import)
}

// importedModule returns the first module that an import statement names.
func importedModule(stmt *pyast.Node) string {
	if stmt.Is(pyast.Import) {
		return stmt.FirstAlias().Name()
	}
	return stmt.ModuleName()
}

// importStar binds what a star import takes. If unsure is set, the import may or may not have run.
func (f *frame) importStar(alias *pyast.Node, unsure bool) {
	m := f.module
	names, exact := m.exports(m.source(m.parents[alias]))
	if !exact {
		names = append(slices.Sorted(maps.Keys(f.vars)), "*")
	}
	if unsure || !exact {
		f.havoc(names, true)
	} else {
		for _, name := range names {
			f.bind(name, &binding{node: alias, name: name})
		}
	}
	last := &f.statements[len(f.statements)-1]
	last.Binds = append(last.Binds, names...)
}

// exports returns the names that a star takes from a module, if they are certain.
func (m *Module) exports(source Value) (names []string, exact bool) {
	from, ok := source.(*Module)
	if ExternalName(source) == naginiContracts {
		return strings.Fields(NaginiNames), true
	} else if !ok {
		found := m.Project.outside(ExternalName(source))
		return found.names, found.kind == stdlibModule || found.kind == stdlibSubmodule
	}
	if !from.run() || from.Err != nil || from.globals["*"] != nil || len(from.rebinds[""]) > 0 {
		return nil, false
	}
	if from.globals["__all__"] != nil {
		switch all := from.global("__all__").(type) {
		case Const:
			return texts(all.Value), true
		case Table:
			return texts(all.Value), true
		}
		return nil, false
	}
	for _, name := range slices.Sorted(maps.Keys(from.globals)) {
		if name[0] != '_' {
			names = append(names, name)
		}
	}
	return names, true
}

// importsSubmodule reports whether an import in the module names the submodule, which is then an attribute of its
// package.
func (m *Module) importsSubmodule(sub Value) bool {
	if m.Project.hasLazyImports() {
		m.run() // which finds those that are
	}
	return slices.ContainsFunc(m.aliases, func(alias *pyast.Node) bool {
		if m.mayBeLazy(m.parents[alias]) {
			return false
		}
		return slices.ContainsFunc(m.Loads(m.parents[alias], alias), func(loaded Value) bool {
			return strings.HasPrefix(ModuleName(loaded)+".", ModuleName(sub)+".")
		})
	})
}

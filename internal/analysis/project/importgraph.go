package project

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"asbefore/internal/python/pyast"
)

// This file resolves import statements to modules. It reads only file names and syntax, so it needs no lock and
// gives the same answer wherever the statement stands: at the top level, in a function, or in a branch never taken.

// Import is one name of an import statement: "from a import b, c" has two.
type Import struct {
	Module           *Module // in which it is written
	Statement, Alias *pyast.Node
}

// Imports returns all the module's imports, in any scope, in the order of the source.
func (m *Module) Imports() []Import {
	imports := make([]Import, len(m.aliases))
	for i, alias := range m.aliases {
		imports[i] = Import{m, m.parents[alias], alias}
	}
	return imports
}

// Source returns the *Module or External that a from-import reads, or that a plain import binds. It is nil for a
// relative import that finds no file.
//
//	from a.b import c  # a.b
//	import a.b as c    # a.b
//	import a.b         # a
func (i Import) Source() Value {
	switch {
	case i.Statement.Is(pyast.ImportFrom):
		return i.Module.source(i.Statement)
	case i.Alias.AsName() != "":
		return i.Module.resolveAbsolute(i.Alias.Name())
	}
	top, _, _ := strings.Cut(i.Alias.Name(), ".")
	return i.Module.resolveAbsolute(top)
}

// Target returns the innermost *Module or External that the import loads. A relative import that finds no file, as
// that of a compiled module does, gives an External.
func (i Import) Target() Value {
	if loads := i.Module.Loads(i.Statement, i.Alias); len(loads) > 0 {
		return loads[len(loads)-1]
	}
	return External{i.Module.AbsoluteName(i.Statement)}
}

// Loads returns the modules that an import statement runs for one of its names: each a *Module or an External.
// The list is empty if a relative import finds nothing.
func (m *Module) Loads(stmt, alias *pyast.Node) []Value {
	if stmt.Is(pyast.Import) {
		return []Value{m.resolveAbsolute(alias.Name())}
	}
	switch source := m.source(stmt).(type) {
	case *Module:
		if inner := source.Submodule(alias.Name()); inner != nil {
			return []Value{source, inner}
		}
		return []Value{source}
	case External:
		return []Value{source}
	}
	return nil
}

// AbsoluteName returns the dotted name of the module that a from-import reads, whether or not it has a file.
// The name keeps its leading dots if they climb above the top-level package.
func (m *Module) AbsoluteName(stmt *pyast.Node) string {
	level := levelOf(stmt)
	if level == 0 {
		return stmt.ModuleName()
	}
	parts := strings.Split(m.Name, ".")
	if m.IsPackage() {
		parts = append(parts, "__init__")
	}
	if level >= len(parts) {
		return strings.Repeat(".", level) + stmt.ModuleName()
	}
	return strings.Join(append(parts[:len(parts)-level], stmt.Words(pyast.FieldModule)...), ".")
}

// levelOf returns the number of leading dots in an import statement.
func levelOf(stmt *pyast.Node) int {
	level, _ := strconv.Atoi(stmt.Level()) // a plain import has none
	return level
}

// resolveAbsolute returns the *Module or External that an absolute import finds.
func (m *Module) resolveAbsolute(dotted string) Value {
	if found := m.Project.find(dotted, m.Root); found != nil {
		return found
	}
	return External{dotted}
}

// source returns the *Module or External from which a from-import takes its names, or nil.
func (m *Module) source(stmt *pyast.Node) Value {
	level := levelOf(stmt)
	switch {
	case !stmt.Is(pyast.ImportFrom):
		return nil
	case level == 0:
		return m.resolveAbsolute(stmt.ModuleName())
	}
	at := path.Join(m.Path, strings.Repeat("../", level), strings.ReplaceAll(stmt.ModuleName(), ".", "/"))
	if found := m.Project.At(at); found != nil {
		return found
	}
	return nil
}

type dependenciesKey struct{ module *Module }

// Dependencies returns the target of each of the module's imports, other than itself and __future__.
func (m *Module) Dependencies() []Value {
	return Memo(m.Project, dependenciesKey{m}, func() (targets []Value) {
		for _, i := range m.Imports() {
			target := i.Target()
			if i.Statement.ModuleName() != "__future__" && target != Value(m) {
				targets = append(targets, target)
			}
		}
		return slices.Clip(targets)
	})
}

type importersKey struct{ module *Module }

// Importers returns the other modules, tests aside, with an import that loads this one. It parses only the files
// that have its name and, for a package, those in it that have "from . import".
func (m *Module) Importers() []*Module {
	p := m.Project
	return Memo(p, importersKey{m}, func() []*Module {
		files := p.FilesWith(stem(m.Path))
		if m.IsPackage() {
			inside := p.Under(path.Dir(m.Path))
			for _, file := range locked(p, func() []string { return p.filesWith("import", dotted) }) {
				if _, found := slices.BinarySearch(inside, file); found {
					files = append(files, file)
				}
			}
		}
		unrelated := func(other *Module) bool { return other == m || !other.loads(m) }
		return slices.Clip(slices.DeleteFunc(p.Modules(merged(files)), unrelated))
	})
}

func (m *Module) loads(other *Module) bool {
	return slices.ContainsFunc(m.Imports(), func(i Import) bool {
		return slices.Contains(m.Loads(i.Statement, i.Alias), Value(other))
	})
}

// MayImport reports whether some module, tests aside, has an import that mentions the name of a file. The file need
// not be in this revision.
func (p *Project) MayImport(file string) bool {
	name := stem(file)
	mentionsIt := func(i Import) bool {
		return slices.Contains(strings.Split(i.Statement.ModuleName()+"."+i.Alias.Name(), "."), name)
	}
	return slices.ContainsFunc(p.Mentioning(name), func(m *Module) bool {
		return m.Err != nil || slices.ContainsFunc(m.Imports(), mentionsIt)
	})
}

// hasRelativeImport reports whether an import anywhere in the file starts with a dot.
func (s *syntax) hasRelativeImport() bool {
	return slices.ContainsFunc(s.aliases, func(alias *pyast.Node) bool { return levelOf(s.parents[alias]) > 0 })
}

// ModuleName returns the dotted name of a *Module or an External.
func ModuleName(v Value) string {
	if m, ok := v.(*Module); ok {
		return m.Name
	}
	return ExternalName(v)
}

package api

import (
	"slices"
	"strconv"
	"strings"

	"asbefore/history/release/surface"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// importsOf returns the modules that any import statement in a module names: each a *Module or an External.
func (r *codeReader) importsOf(m *project.Module) []project.Value {
	imports, known := r.imports[m]
	if known {
		return imports
	}
	m.Tree.Walk(func(stmt *pyast.Node) bool {
		if !stmt.Is(pyast.Import, pyast.ImportFrom) || stmt.ModuleName() == "__future__" {
			return true
		}
		for _, alias := range stmt.Aliases() {
			var named project.Value = project.External{Name: absolute(m, stmt)}
			if loads := m.Loads(stmt, alias); len(loads) > 0 {
				named = loads[len(loads)-1]
			}
			if named != project.Value(m) {
				imports = append(imports, named)
			}
		}
		return false
	})
	r.imports[m] = imports
	return imports
}

// absolute returns the full name of the module that a from-import reads, even if it has no source, as a compiled one.
func absolute(m *project.Module, stmt *pyast.Node) string {
	level, _ := strconv.Atoi(stmt.Level())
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

// importersOf returns the names of the modules that import one, tests and examples aside.
func (r *codeReader) importersOf(m *project.Module) (names []string) {
	candidates := r.project.Mentioning(surface.LastPart(m.Name))
	if folder, found := strings.CutSuffix(m.Path, "__init__.py"); found { // "from . import x" does not mention it
		for _, file := range r.project.Paths() {
			if strings.HasPrefix(file, folder) && !r.project.IsTest(file) {
				candidates = append(candidates, r.project.Module(file))
			}
		}
	}
	for _, other := range candidates {
		if !other.IsExample() && slices.Contains(r.importsOf(other), project.Value(m)) {
			names = append(names, other.Name)
		}
	}
	return sortedSet(names)
}

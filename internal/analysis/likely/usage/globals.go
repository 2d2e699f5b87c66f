package usage

import (
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// mostImports bounds a chain of imports of one name, which may be a cycle.
const mostImports = 8

// probably returns what a global was defined as, where the project only knows that it may have been rebound since.
// One statement such as setattr(module, name, value) makes that so for every global of a large project.
func probably(v project.Value) project.Value {
	for range mostImports {
		variable, uncertain := v.(project.Variable)
		if !uncertain || variable.Module == nil || variable.Module.Err != nil {
			break
		}
		defined := definition(variable.Module, variable.Name)
		if defined == nil {
			break
		}
		v = defined
	}
	return v
}

// definition returns what a module binds a name to, or nil. For "from other import name" it is other's global.
func definition(m *project.Module, name string) project.Value {
	if !m.Tree.Scope.Has(name) && m.Project.Python.IsBuiltin(name) {
		return project.External{Name: "builtins." + name}
	}
	for _, statement := range slices.Backward(m.Statements()) {
		switch n := statement.Node; {
		case !slices.Contains(statement.Binds, name):
		case project.IsDef(n) || n.Is(pyast.ClassDef):
			return m.Defined(n)
		case n.Value().Is(pyast.Constant):
			return project.Const{Value: *n.Value().Literal}
		case n.Is(pyast.Import, pyast.ImportFrom):
			return imported(m, n, name)
		}
	}
	return nil
}

func imported(m *project.Module, statement *pyast.Node, name string) project.Value {
	for _, alias := range statement.Aliases() {
		if alias.Binds() != name {
			continue
		}
		loaded := m.Loads(statement, alias)
		if len(loaded) == 0 {
			return nil
		}
		if statement.Is(pyast.Import) || len(loaded) > 1 { // the name is a module's
			return loaded[len(loaded)-1]
		}
		if source, ok := loaded[0].(*project.Module); ok {
			return source.Global(alias.Name())
		}
		return project.External{Name: project.ExternalName(loaded[0]) + "." + alias.Name()}
	}
	return nil
}

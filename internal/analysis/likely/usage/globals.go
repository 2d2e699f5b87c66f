package usage

import (
	"asbefore/internal/analysis/likely"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// global returns what a global or builtin name likely means in a module, or nil.
func global(m *project.Module, name string) project.Value {
	d, found := likely.ModuleOf(m).Member(name)
	if !found && m.Project.Python.IsBuiltin(name) {
		return project.External{Name: "builtins." + name}
	}
	if found && d.Kind == likely.Attribute && !d.Value.Is(pyast.Constant) {
		return m.Global(name) // it may be a constant that has to be computed
	}
	return valueOf(d)
}

// valueOf returns the function, class, module or literal that a definition makes, or nil.
func valueOf(d likely.Definition) project.Value {
	switch {
	case d.Kind == likely.External && d.Origin != "":
		return project.External{Name: d.Origin}
	case d.Kind == likely.Module:
		return d.Module
	case project.IsDef(d.Node) || d.Node.Is(pyast.ClassDef):
		return d.Module.Defined(d.Node)
	case d.Value.Is(pyast.Constant):
		return project.Const{Value: *d.Value.Literal}
	}
	return nil
}

// ancestors returns a class and its likely ancestors. It returns none for nil.
func ancestors(class *project.Class) []likely.Definition {
	if class == nil {
		return nil
	}
	return likely.ClassOf(class.Module, class.Node).MRO()
}

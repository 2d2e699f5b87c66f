package classes

import (
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// Named returns the project's class that a name stands for, even if a decorator may have replaced it, or nil.
func Named(m *project.Module, n *pyast.Node) *project.Class {
	if n.Is(pyast.Subscript) {
		n = n.Value()
	}
	switch v := m.AsGlobal(n).(type) {
	case *project.Class:
		return v
	case project.Variable:
		if v.Module != nil && v.Module.Err == nil {
			all := v.Module.Classes()
			if at := slices.IndexFunc(all, func(c *project.Class) bool { return c.Name == v.Name }); at >= 0 {
				return all[at]
			}
		}
	}
	return nil
}

// WithNamedBases returns a class and its ancestors in the project, breadth first.
// It follows each base as Named does, so it also answers where the MRO is not certain.
func WithNamedBases(class *project.Class) []*project.Class {
	all := []*project.Class{class}
	for i := 0; i < len(all); i++ {
		for _, base := range all[i].Node.Bases() {
			if parent := Named(all[i].Module, base); parent != nil && !slices.Contains(all, parent) {
				all = append(all, parent)
			}
		}
	}
	return all
}

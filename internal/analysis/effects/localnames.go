package effects

import (
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/reflection"
	"asbefore/internal/python/pyast"
)

type localNamesKey struct {
	module *project.Module
	scope  *pyast.Scope
}

// ExposesLocalNames reports whether renaming a variable of a function may be observed.
// FrameAccess asks about the frame as a whole, whose depth and line numbers a renaming leaves as they were.
func ExposesLocalNames(m *project.Module, scope *pyast.Scope) bool {
	return project.Memo(m.Project, localNamesKey{m, scope}, func() bool {
		return reflection.Has(m.Project, reflection.ReadsLocalNames) ||
			project.IsDef(scope.Node) && m.ShowsLocals(scope.Node) ||
			scope.Node.Any(func(n *pyast.Node) bool { return readsLocalNames(m, n) })
	})
}

func readsLocalNames(m *project.Module, n *pyast.Node) bool {
	name := n.LastName()
	mayBeBuiltin := n.Is(pyast.Name) && n.In != nil && reflective["builtins."+name] && project.IsGlobal(n.In, name)
	if !mayBeBuiltin {
		return name == "f_locals" || n.Attr() == "locals"
	}
	call := m.Parent(n)
	isAboutArgument := (name == "vars" || name == "dir") && call.Func() == n && len(call.Args()) > 0
	return !isAboutArgument
}

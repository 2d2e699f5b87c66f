package reflection

import (
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// OwnDocstringsRead returns, exactly as written, the docstrings that a module reads as __doc__, self.__doc__ or
// f.__doc__. The module may be nil.
func OwnDocstringsRead(m *project.Module) (texts []string) {
	if m == nil || !strings.Contains(m.Text, "__doc__") { // this only spares the walk
		return nil
	}
	m.Tree.Walk(func(n *pyast.Node) bool {
		isRead := n.LastName() == "__doc__" && (n.Ctx() == pyast.Load || m.Parent(n).Is(pyast.AugAssign))
		if !isRead {
			return true
		}
		for _, owner := range documented(m, n.Value()) {
			if syntax.IsDocstring(owner, owner.FirstOfBody()) {
				texts = append(texts, owner.FirstOfBody().Value().Literal.String())
			}
		}
		return true
	})
	return texts
}

// documented returns the module, def or classes whose docstring x.__doc__ may be. X is nil for a bare __doc__.
func documented(m *project.Module, x *pyast.Node) (owners []*pyast.Node) {
	if x == nil {
		return []*pyast.Node{m.Tree}
	}
	switch v := m.Resolve(x).(type) {
	case *project.Callable:
		return []*pyast.Node{v.Node}
	case *project.Class:
		return []*pyast.Node{v.Node}
	}
	if x.Any(func(n *pyast.Node) bool { return n.Is(pyast.Name) && project.IsReceiver(n) }) {
		for _, class := range m.Classes() {
			owners = append(owners, class.Node)
		}
	}
	return owners
}

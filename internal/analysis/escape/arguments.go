package escape

import (
	"maps"
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// mutators are the methods by which a list, a bytearray or a dict changes.
var mutators = pyast.Names("append extend insert pop remove clear sort reverse update setdefault popitem")

type mutatedKey struct{ callable *project.Callable }

// MutatedParameters returns the parameters that a function seems to change in place, if they are builtin containers:
//
//	def add(xs, n, seen): xs.append(n); seen[n] = True  # xs and seen
func MutatedParameters(c *project.Callable) map[string]bool {
	return project.Memo(c.Module.Project, mutatedKey{c}, func() map[string]bool {
		mutated := map[string]bool{}
		c.Node.Walk(func(n *pyast.Node) bool {
			if target := containerChangedBy(n); target.Is(pyast.Name) && target.In.Owner(target.ID()) == c.Node.Scope {
				mutated[target.ID()] = true
			}
			return true
		})
		maps.DeleteFunc(mutated, func(name string, _ bool) bool {
			return !slices.ContainsFunc(c.Node.Params(), func(p pyast.Param) bool { return p.Name == name })
		})
		return mutated
	})
}

func containerChangedBy(n *pyast.Node) *pyast.Node {
	switch {
	case n.Is(pyast.Subscript) && n.Ctx() != pyast.Load, n.Is(pyast.Attribute) && mutators[n.Attr()]:
		return n.Value()
	case n.Is(pyast.AugAssign):
		return n.Target()
	}
	return nil
}

package project

import "asbefore/internal/python/pyast"

// Call returns the call that gives a stable global its one value, or nil.
func (v Variable) Call() *pyast.Node {
	return locked(v.Module.Project, func() *pyast.Node {
		if b := v.Module.globals[v.Name]; v.Stable && b != nil && b.name == "" && b.node.Is(pyast.Call) {
			return b.node
		}
		return nil
	})
}

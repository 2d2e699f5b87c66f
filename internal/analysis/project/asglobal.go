package project

import (
	"asbefore/internal/python/pyast"
)

// AsGlobal returns what a name, or a chain of attributes on one, means as a global, or nil if that is not known.
// Unlike Resolve it ignores scopes, so it also serves for text that was parsed apart from the module, such as a clause.
func (m *Module) AsGlobal(n *pyast.Node) Value {
	switch {
	case n.Is(pyast.Name):
		return m.Global(n.ID())
	case !n.Is(pyast.Attribute):
		return nil
	}
	owner, attr := m.AsGlobal(n.Value()), n.Attr()
	if owner == nil {
		return nil
	}
	if v, ok := m.Attr(owner, attr); ok {
		return v
	}
	if outside := ExternalName(owner); outside != "" {
		return External{Name: outside + "." + attr}
	}
	if module, ok := owner.(*Module); ok {
		return module.Global(attr)
	}
	return nil
}

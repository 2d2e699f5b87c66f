package project

import "slices"

// declaredValue returns what a global means in an annotation. As for a type checker, code that may write any name of
// the module, and spells none, does not count. It returns v itself unless that is all that makes v unknown.
func declaredValue(v Value, depth int) Value {
	variable, unknown := v.(Variable)
	if !unknown || depth > maxAliasDepth {
		return v
	}
	m, name := variable.Module, variable.Name
	anyName := len(m.rebinders(""))
	if !m.run() || anyName == 0 || len(m.rebinds[name]) > 0 ||
		len(m.Project.patches(m.object(), name)) > len(m.Project.patches(m.object(), "")) {
		return v
	}
	binders := slices.DeleteFunc(slices.Clone(m.statements), func(s Statement) bool {
		return !slices.Contains(s.Binds, name) && !slices.Contains(s.Binds, "*")
	})
	var written Value
	switch b := m.globals.get(name); {
	case b == nil && len(binders) == 0:
		written = m.implicit(name)
	case b != nil && !b.maybe && len(binders) == 1:
		written = m.valueOf(b)
	}
	if written == nil {
		return v
	}
	return declaredValue(written, depth+1)
}

// Rebinders returns the places, outside the module's own top-level flow, that may rebind one of its globals.
func (m *Module) Rebinders(name string) []Site {
	return locked(m.Project, func() []Site { return m.rebinders(name) })
}

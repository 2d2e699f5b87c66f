package project

import "asbefore/internal/python/pyast"

// Assignments returns the expression that a global has once the module is imported, and the targets by which the
// module's functions assign it. It is certain only if the global is surely bound, and nothing else can rebind it.
func (m *Module) Assignments(name string) (first *pyast.Node, later []Site, certain bool) {
	m.Project.mu.Lock()
	defer m.Project.mu.Unlock()
	if !m.run() || m.globals[name] == nil || m.globals[name].maybe || m.globals[name].node == nil {
		return nil, nil, false
	}
	later = m.rebinders(name)
	for _, site := range later {
		if site.Module != m || site.Node.ID() != name || site.Node.Ctx() != pyast.Store {
			return nil, nil, false
		}
	}
	return m.globals[name].node, later, true
}

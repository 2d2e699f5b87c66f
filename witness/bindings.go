package witness

import (
	"context"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
	"asbefore/witness/importer"
)

// CheckBindings imports the module of a function in each revision. It reports whether the function's name, and the
// globals that it and its callees read, then mean what the source says. The analysis cannot see every write:
//
//	mock.patch(__name__ + ".LIMIT", 6).start()
func (s *Searcher) CheckBindings(ctx context.Context, old, new *project.Callable) (bool, error) {
	for side, function := range [sides]*project.Callable{old, new} {
		var targets [sides]importer.Target
		targets[side] = importer.Target{Revision: s.revisions[side], Root: function.Module.Root}
		request := importer.Request{Do: "check", Name: function.Module.Name, Bindings: bindingsOf(function)}
		session := s.importers.Take(ctx)
		answers, err := session.Ask(ctx, targets, 0, request)
		s.importers.Give(session, targets)
		if err != nil || !answers[side].Holds {
			return false, err
		}
	}
	return true, nil
}

// bindingsOf lists a function's own name, and each name with a certain value in it or in what it may call.
func bindingsOf(function *project.Callable) (all []importer.Binding) {
	var reached []*project.Callable
	reach := func(c *project.Callable) {
		if !slices.Contains(reached, c) {
			reached = append(reached, c)
		}
	}
	add := func(m *project.Module, name string, value project.Value) {
		b := importer.Binding{File: m.Path, Name: name}
		switch v := value.(type) {
		case project.Const:
			b.Constant = v.String()
		case project.Table:
			b.Constant = v.String()
		case project.External:
			b.External = v.Name
		case *project.Callable:
			b.Function, b.DefinedIn = v.Node.Name(), v.Module.Path
			reach(v)
		case *project.Class:
			b.Class = v.Node.Name()
			for _, method := range v.Module.Callables() {
				if method.Class == v {
					reach(method)
				}
			}
		default:
			return
		}
		if !slices.Contains(all, b) {
			all = append(all, b)
		}
	}
	add(function.Module, function.Name, function)
	for i := 0; i < len(reached); i++ { //nolint:intrange // the list grows
		m := reached[i].Module
		for _, statement := range reached[i].Node.Body() {
			statement.Walk(func(n *pyast.Node) bool {
				if name := globalPath(n); name != nil {
					add(m, strings.Join(name, "."), m.Resolve(n))
				}
				return true
			})
		}
	}
	return all
}

// globalPath returns the parts of a global name, or of a chain of attributes on one. It is nil for any other node.
func globalPath(n *pyast.Node) []string {
	if n.Is(pyast.Name) && project.IsGlobal(n.In, n.ID()) {
		return []string{n.ID()}
	}
	if n.Is(pyast.Attribute) {
		if owner := globalPath(n.Value()); owner != nil {
			return append(owner, n.Attr())
		}
	}
	return nil
}

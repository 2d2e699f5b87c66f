package surface

import (
	"slices"

	"asbefore/internal/analysis/likely"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// global is a name in a module. The name "" is the module itself.
type global struct {
	module *project.Module
	name   string
}

// Public reports whether users can reach a callable by a public name. Beside its own module, it parses only those
// whose words suggest that they re-export it, or derive from its class.
func (s *Surface) Public(c *project.Callable) bool {
	if c.Name == project.ModuleCode {
		return s.exposed(global{c.Module, ""})
	}
	return c.Parent == nil && s.reachable(c.Module, c.Node)
}

// Exposes reports whether a public module offers a module's global, under any name.
func (s *Surface) Exposes(m *project.Module, name string) bool { return s.exposed(global{m, name}) }

// reachable reports whether a def or class statement has a public name.
func (s *Surface) reachable(m *project.Module, stmt *pyast.Node) bool {
	outer := stmt.In.Node
	if !outer.Is(pyast.ClassDef) {
		return stmt.In.Kind == pyast.ModuleScope && s.exposed(global{m, stmt.Binds()})
	}
	owner := likely.ClassOf(m, outer)
	names := publicNamesOf(owner, stmt.Binds())
	if len(names) == 0 {
		return false
	}
	if s.reachable(m, outer) {
		return true
	}
	return slices.ContainsFunc(m.Defined(outer).(*project.Class).Subclasses(), func(child *project.Class) bool {
		if child.Node.In.Kind != pyast.ModuleScope {
			return false
		}
		subclass := likely.ClassOf(child.Module, child.Node)
		return inheritsAny(subclass, owner, names) && s.reachable(child.Module, child.Node)
	})
}

// publicNamesOf returns the public names in a class's body that are a member, or are made from it: add = _add.
func publicNamesOf(class likely.Definition, member string) (names []string) {
	for name, b := range class.Namespace().Bindings {
		if isPublicName(name) && (name == member || !b.Instance && syntax.HasLastName(b.Value, pyast.Names(member))) {
			names = append(names, name)
		}
	}
	return names
}

// inheritsAny reports whether a subclass leaves one of some members of an ancestor as it is.
func inheritsAny(subclass, ancestor likely.Definition, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		inherited, _ := subclass.Member(name)
		own, _ := ancestor.Member(name)
		return inherited == own
	})
}

// exposed reports whether a global, or any name that takes its value, is offered by a public module.
func (s *Surface) exposed(start global) bool {
	return s.exposures.Get(start, func() bool {
		seen := map[global]bool{}
		for queue := []global{start}; len(queue) > 0; queue = queue[1:] {
			at := queue[0]
			if seen[at] {
				continue
			}
			if IsPublic(at.module) && (at.name == "" || s.Offers(at.module, at.name)) {
				return true
			}
			seen[at] = true
			queue = append(queue, s.routesTo(at)...)
		}
		return false
	})
}

// routesTo returns the globals through which a user gets at another: its aliases, imports of it, and its module.
func (s *Surface) routesTo(g global) (routes []global) {
	target := likely.ModuleOf(g.module)
	word := target.OriginName()
	if g.name != "" {
		if !IsPublic(g.module) && s.Offers(g.module, g.name) {
			routes = append(routes, global{g.module, ""})
		}
		member, found := target.Member(g.name)
		if !found {
			return routes
		}
		target, word = member, g.name
	}
	users := slices.DeleteFunc(g.module.MayReexport(g.name), func(m *project.Module) bool { return m == g.module })
	if !g.module.IsTest {
		users = append(users, g.module)
	}
	for _, user := range users {
		module := likely.ModuleOf(user)
		for name, b := range module.Namespace().Bindings {
			if !mayTake(b, g.module, word) {
				continue
			}
			if d, _ := module.Member(name); d == target {
				routes = append(routes, global{user, name})
			}
		}
	}
	return routes
}

// mayTake reports whether a binding imports a module, or takes its value from something with a name.
func mayTake(b *likely.Binding, from *project.Module, name string) bool {
	if i := b.Import; i != nil {
		return i.Name == name || i.Name == "" && i.From == from
	}
	return b.Value.LastName() == name
}

package surface

import (
	"path"
	"slices"
	"strings"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// global is a name in a module. The name "" is the module itself.
type global struct {
	module *project.Module
	name   string
}

// Public reports whether users can reach a callable by a public name. Beside its own module, it parses only those
// whose text suggests that they re-export it, or derive from its class.
func (s *Surface) Public(c *project.Callable) bool {
	if c.Name == project.ModuleCode {
		return s.exposed(global{c.Module, ""})
	}
	return c.Parent == nil && s.reachable(c.Module, c.Node)
}

// reachable reports whether a def or class statement has a public name.
func (s *Surface) reachable(m *project.Module, stmt *pyast.Node) bool {
	outer := stmt.In.Node
	if !outer.Is("ClassDef") {
		return stmt.In.Kind == pyast.ModuleScope && s.exposed(global{m, stmt.Binds()})
	}
	owner := classDefinition(m, outer)
	var names []string
	for name, b := range s.namespace(owner).bindings {
		if isOffered(name) && (name == stmt.Binds() || !b.instance && mentions(b.value, stmt.Binds())) {
			names = append(names, name)
		}
	}
	if len(names) == 0 || s.reachable(m, outer) {
		return len(names) > 0
	}
	return slices.ContainsFunc(m.Defined(outer).(*project.Class).Subclasses(), func(child *project.Class) bool {
		return child.Node.In.Kind == pyast.ModuleScope && slices.ContainsFunc(names, func(name string) bool {
			inherited, _ := s.Member(classDefinition(child.Module, child.Node), name)
			own, _ := s.Member(owner, name)
			return inherited == own
		}) && s.reachable(child.Module, child.Node)
	})
}

// exposed reports whether a global, or any name that takes its value, is offered by a public module.
func (s *Surface) exposed(start global) bool {
	answer, known := s.exposures[start]
	if known {
		return answer
	}
	queue := []global{start}
	for i := 0; i < len(queue) && !answer; i++ {
		at := queue[i]
		if answer = IsPublic(at.module) && (at.name == "" || s.Offers(at.module, at.name)); !answer {
			for _, next := range s.takers(at) {
				if !slices.Contains(queue, next) {
					queue = append(queue, next)
				}
			}
		}
	}
	s.exposures[start] = answer
	return answer
}

// takers returns the globals through which a user gets at another: its aliases, imports of it, and its module.
func (s *Surface) takers(g global) (found []global) {
	if g.name != "" && !IsPublic(g.module) && s.Offers(g.module, g.name) {
		found = append(found, global{g.module, ""})
	}
	target, exists := moduleDefinition(g.module), true
	stem := path.Base(strings.TrimSuffix(strings.TrimSuffix(g.module.Path, ".py"), "/__init__"))
	word := stem
	if g.name != "" {
		target, exists = s.Member(target, g.name)
		word = g.name
	}
	for _, file := range s.project.Paths() {
		text, _ := s.project.Source(file) // a file that cannot be read offers nothing
		if !exists || s.project.IsTest(file) || file != g.module.Path && !mayReexport(file, text, stem, word) {
			continue
		}
		space := s.namespace(moduleDefinition(s.project.Module(file)))
		for name, b := range space.bindings {
			if (b.name == word || LastName(b.value) == word || b.from == g.module && b.name == "") && s.follow(space, name, b) == target {
				found = append(found, global{space.owner.Module, name})
			}
		}
	}
	return found
}

// mayReexport judges by a file's text whether it may offer a word of the module with that stem.
func mayReexport(file, text, stem, word string) bool {
	if !strings.Contains(text, stem) {
		return false
	}
	return strings.Contains(text, "import *") || strings.Contains(text, word) && (path.Base(file) == "__init__.py" ||
		strings.Contains(text, "__all__") || strings.Contains(text, word+" as ") || strings.Contains(text, "= "+word+"\n") ||
		strings.Contains(text, "."+word+"\n"))
}

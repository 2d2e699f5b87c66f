package surface

import (
	"path"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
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

// Exposes reports whether a public module offers a module's global, under any name.
func (s *Surface) Exposes(m *project.Module, name string) bool { return s.exposed(global{m, name}) }

// reachable reports whether a def or class statement has a public name.
func (s *Surface) reachable(m *project.Module, stmt *pyast.Node) bool {
	outer := stmt.In.Node
	if !outer.Is(pyast.ClassDef) {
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
	return s.exposures.Get(start, func() bool {
		seen := map[global]bool{}
		for queue := []global{start}; len(queue) > 0; queue = queue[1:] {
			switch at := queue[0]; {
			case seen[at]:
			case IsPublic(at.module) && (at.name == "" || s.Offers(at.module, at.name)):
				return true
			default:
				seen[at], queue = true, append(queue, s.takers(at)...)
			}
		}
		return false
	})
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
	if !exists {
		return found
	}
	files := slices.DeleteFunc(slices.Clone(s.filesWith(stem)), func(file string) bool { return file == g.module.Path || !s.mayReexport(file, word) })
	if !g.module.IsTest && s.project.Module(g.module.Path) != nil { // a namespace package has no file
		files = append(files, g.module.Path)
	}
	for _, file := range files {
		space := s.namespace(moduleDefinition(s.project.Module(file)))
		for name, b := range space.bindings {
			if (b.name == word || b.value.LastName() == word || b.from == g.module && b.name == "") && s.follow(space, name, b) == target {
				found = append(found, global{space.owner.Module, name})
			}
		}
	}
	return found
}

// filesWith returns the files, tests aside, whose text has the last part of a module's name.
func (s *Surface) filesWith(stem string) []string {
	return s.spelling.Get(stem, func() []string {
		return slices.DeleteFunc(slices.Clone(s.project.Paths()), func(file string) bool {
			return s.project.IsTest(file) || !strings.Contains(s.text(file), stem)
		})
	})
}

func (s *Surface) text(file string) string {
	text, _ := s.project.Source(file) // a file that cannot be read offers nothing
	return text
}

// mayReexport judges by a file's text whether it may offer a word of a module that it names.
func (s *Surface) mayReexport(file, word string) bool {
	text := s.text(file)
	return strings.Contains(text, "import *") || strings.Contains(text, word) && (path.Base(file) == "__init__.py" ||
		strings.Contains(text, "__all__") || strings.Contains(text, word+" as ") || strings.Contains(text, "= "+word+"\n") ||
		strings.Contains(text, "."+word+"\n"))
}

package usage

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

const (
	mostCallees = 60
	mostCallers = 40
	// mostNamesakes is how many functions may share a name before x.name() says nothing about which one is called.
	mostNamesakes = 3
)

// Program is the part of a project that one process has imported. Its call graph goes by names alone: a function
// calls whatever it mentions. Only the files that spell a name in question get parsed.
type Program struct {
	project *project.Project
	paths   []string
	params  sync.Map // remembers Params
	named   sync.Map // remembers namesakes
}

type programKey string

// Among returns the program that consists of the modules at some paths. Answers list functions in that order.
func Among(p *project.Project, paths []string) *Program {
	return project.Memo(p, programKey(strings.Join(paths, "\n")), func() *Program {
		return &Program{project: p, paths: paths}
	})
}

// Callees returns the functions that a function may reach, the nearest first, and without itself.
func (g *Program) Callees(c *project.Callable) []*project.Callable {
	found := []*project.Callable{outermost(c)}
	for i := 0; i < len(found) && len(found) < mostCallees; i++ {
		for _, name := range mentionsOf(found[i]).all {
			for _, callee := range g.meanings(found[i], name) {
				if !slices.Contains(found, callee) {
					found = append(found, callee)
				}
			}
		}
	}
	return found[1:min(len(found), mostCallees)]
}

// Callers returns the functions that may reach a function, the nearest first, and without itself.
func (g *Program) Callers(c *project.Callable) []*project.Callable {
	found := []*project.Callable{outermost(c)}
	for i := 0; i < len(found); i++ {
		for _, name := range namesThatReach(found[i], i == 0) {
			for user := range g.users(name) {
				if !slices.Contains(found, user) {
					found = append(found, user)
				}
				if len(found) > mostCallers {
					return found[1:]
				}
			}
		}
	}
	return found[1:]
}

// namesThatReach returns the names that a caller of a function would mention. For special methods and those of a
// visitor, which are rarely called by name, it is enough to mention the class.
func namesThatReach(c *project.Callable, isTarget bool) (names []string) {
	name := c.Node.Name()
	if name != "__init__" {
		names = append(names, c.Node.Binds())
	}
	if c.Class != nil && (isTarget || strings.HasPrefix(name, "__") || strings.HasPrefix(name, "visit")) {
		names = append(names, c.Class.Node.Name())
	}
	return names
}

// outermost returns the function that holds a nested one. Only such functions are in the call graph.
func outermost(c *project.Callable) *project.Callable {
	for c.Parent != nil {
		c = c.Parent
	}
	return c
}

// functions returns those of a module's functions and methods that pass a test.
func functions(m *project.Module, test func(*project.Callable) bool) (found []*project.Callable) {
	for _, c := range m.Callables() {
		if project.IsDef(c.Node) && c.Parent == nil && !c.Dead && test(c) {
			found = append(found, c)
		}
	}
	return found
}

// filesWith returns the program's files that spell a word.
func (g *Program) filesWith(word string) []string {
	files := g.project.FilesWith(word)
	return slices.DeleteFunc(slices.Clone(g.paths), func(path string) bool {
		_, found := slices.BinarySearch(files, path)
		return !found && !g.project.IsTest(path) // the index of words leaves tests out
	})
}

func (g *Program) users(name string) iter.Seq[*project.Callable] {
	mentionsName := func(c *project.Callable) bool { return mentionsOf(c).has(name) }
	return func(yield func(*project.Callable) bool) {
		for _, path := range g.filesWith(name) {
			for _, user := range functions(g.project.Module(path), mentionsName) {
				if !yield(user) {
					return
				}
			}
		}
	}
}

// meanings returns the functions that a name or an attribute may call, where one function mentions it.
func (g *Program) meanings(user *project.Callable, name string) []*project.Callable {
	switch v := globalOf(user, name).(type) {
	case *project.Callable:
		return []*project.Callable{v}
	case *project.Class:
		return functions(v.Module, func(c *project.Callable) bool {
			return c.Class == v && c.IsConstructor() && c.Node.Name() != "__new__"
		})
	}
	if near := nearbyFunctions(user)[name]; len(near) > 0 {
		return near
	}
	return g.namesakes(name)
}

// globalOf returns what a global means, if a function reads one of that name.
func globalOf(user *project.Callable, name string) project.Value {
	if !mentionsOf(user).globals[name] {
		return nil
	}
	return global(user.Module, name)
}

type nearbyKey struct{ *project.Callable }

// nearbyFunctions returns, by name, the methods of a function's class and its bases, and all that is defined in its
// own module and in those that it mentions.
func nearbyFunctions(user *project.Callable) map[string][]*project.Callable {
	return project.Memo(user.Module.Project, nearbyKey{user}, func() map[string][]*project.Callable {
		mentions := mentionsOf(user)
		modules := []*project.Module{user.Module}
		for _, name := range mentions.all {
			if m, ok := globalOf(user, name).(*project.Module); ok && !slices.Contains(modules, m) {
				modules = append(modules, m)
			}
		}
		found := map[string][]*project.Callable{}
		add := func(m *project.Module, test func(*project.Callable) bool) {
			for _, c := range functions(m, test) {
				if name := c.Node.Binds(); mentions.has(name) {
					found[name] = append(found[name], c)
				}
			}
		}
		for _, m := range modules {
			add(m, func(*project.Callable) bool { return true })
		}
		for _, ancestor := range ancestors(user.Class) {
			if class, ok := valueOf(ancestor).(*project.Class); ok && !slices.Contains(modules, class.Module) {
				add(class.Module, func(c *project.Callable) bool { return c.Class == class })
			}
		}
		return found
	})
}

// namesakes returns all the program's functions of a name, unless there are too many to choose from.
func (g *Program) namesakes(name string) []*project.Callable {
	return remember(&g.named, name, func() (found []*project.Callable) {
		files := slices.DeleteFunc(g.filesWith(name), func(path string) bool {
			source, _ := g.project.Source(path) // this only narrows which files get parsed
			return !strings.Contains(source, "def "+name+"(") && !strings.Contains(source, "def "+name+"[")
		})
		if len(files) > mostNamesakes {
			return nil
		}
		for _, m := range g.project.Modules(files) {
			found = append(found, functions(m, func(c *project.Callable) bool { return c.Node.Name() == name })...)
		}
		if len(found) > mostNamesakes {
			return nil
		}
		return found
	})
}

func remember[V any](known *sync.Map, key any, compute func() V) V {
	once, _ := known.LoadOrStore(key, sync.OnceValue(compute))
	return once.(func() V)()
}

// mentions are the names in a function's body, other than those of its own variables.
type mentions struct {
	all     []string // globals, builtins, attributes and what it imports, sorted
	globals map[string]bool
	setUsed bool // it has a set display or comprehension
}

func (m *mentions) has(name string) bool {
	_, found := slices.BinarySearch(m.all, name)
	return found
}

type mentionsKey struct{ *project.Callable }

func mentionsOf(c *project.Callable) *mentions {
	return project.Memo(c.Module.Project, mentionsKey{c}, func() *mentions {
		found, names := &mentions{globals: map[string]bool{}}, map[string]bool{}
		walkBody(c, func(n *pyast.Node) {
			switch {
			case n.Is(pyast.Name) && n.In != nil && project.IsGlobal(n.In, n.ID()):
				names[n.ID()] = true
				found.globals[n.ID()] = true
			case n.Is(pyast.Attribute):
				names[n.Attr()] = true
			case n.Is(pyast.Alias):
				names[n.Name()] = true
			case n.Is(pyast.Set, pyast.SetComp):
				found.setUsed = true
			}
		})
		found.all = slices.Sorted(maps.Keys(names))
		return found
	})
}

func walkBody(c *project.Callable, visit func(*pyast.Node)) {
	for _, statement := range c.Node.Body() {
		statement.Walk(func(n *pyast.Node) bool {
			visit(n)
			return true
		})
	}
}

// DependsOnHashes reports whether a function uses sets or hashes, so that its results may follow the hash seed.
func DependsOnHashes(c *project.Callable) bool {
	mentions := mentionsOf(outermost(c))
	return mentions.setUsed || slices.ContainsFunc([]string{"set", "frozenset", "hash", "keys"}, mentions.has)
}

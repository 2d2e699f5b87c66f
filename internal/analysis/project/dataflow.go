package project

import (
	"slices"
	"strings"

	"asbefore/internal/python/pyast"
)

// This file follows a value backwards through variables and arguments, to see which classes and modules it may be.

// maxCallDepth bounds the chain of callers that is followed. Past it, an argument may be anything.
const maxCallDepth = 3

// origins are the places from which a value may reach an expression.
type origins struct {
	anything bool
	uses     map[string][]Site // by each name of an object that they may denote
}

// mayHold reports whether a class or module may reach an expression through variables and arguments.
//
// It is asked about the x of setattr(x, k, v). That a class escapes is too weak a test there: most programs keep their
// classes in some table, and have such a call somewhere else.
func (m *Module) mayHold(n *pyast.Node, target object) bool {
	found := m.Project.origins.Get(Site{m, n}, func() *origins {
		t := tracer{&origins{uses: map[string][]Site{}}, map[Site]bool{}, map[Site]bool{}, map[traced]bool{}}
		t.trace(m, n, 0)
		return t.origins
	})
	namesTarget := func(use Site) bool { return use.Module.namesObject(use.Node, target) }
	return found.anything || slices.ContainsFunc(found.uses[target.name], namesTarget)
}

// tracer collects the origins of one expression.
type tracer struct {
	*origins
	read   map[Site]bool // by addStored
	scopes map[Site]bool // whose variables have been traced
	traced map[traced]bool
}

// traced is a function whose callers have been followed.
type traced struct {
	name  string
	depth int
}

func (t tracer) trace(m *Module, n *pyast.Node, depth int) {
	t.addStored(m, n)
	container := n.Value()
	isGlobal := container.Is(pyast.Name) && IsGlobal(container.In, container.ID()) // containersIn covers those
	if n.Is(pyast.Subscript) && !isGlobal {
		t.trace(m, container, depth)
	}
	for _, stmt := range m.containersIn(n) {
		t.addStored(m, stmt)
	}
	if !n.Is(pyast.Name) || IsReceiver(n) {
		return
	}
	def := n.In.Owner(n.ID()).Node
	if !t.scopes[Site{m, def}] {
		t.scopes[Site{m, def}] = true
		t.addStored(m, def)
		for _, stmt := range m.containersIn(def) {
			t.addStored(m, stmt)
		}
	}
	if !IsDef(def) || !slices.ContainsFunc(def.Params(), func(p pyast.Param) bool { return p.Name == n.ID() }) {
		return
	}
	name := def.Name()
	if name == "__init__" {
		name = def.In.Node.Name()
	}
	if IsSpecial(name) || t.traced[traced{name, depth}] {
		return
	}
	t.traced[traced{name, depth}] = true
	for _, path := range m.Project.filesWith(name, anywhere) {
		if !t.anything {
			t.traceCalls(m.Project.open(path), name, depth)
		}
	}
}

// traceCalls follows the arguments that a module gives to whatever has the name.
func (t tracer) traceCalls(m *Module, name string, depth int) {
	for _, callee := range slices.Concat(m.names[name], m.attrs[name]) {
		call := m.parents[callee]
		if call.Func() != callee {
			continue
		}
		for _, arg := range slices.Concat(call.Args(), call.Keywords()) {
			if arg.Is(pyast.Keyword) {
				arg = arg.Value()
			}
			if depth < maxCallDepth {
				t.trace(m, arg, depth+1)
			} else if arg.Is(pyast.Name) && !IsReceiver(arg) {
				t.anything = true
			}
		}
	}
}

// addStored records the names in some code whose values may end up in a variable.
func (t tracer) addStored(m *Module, code *pyast.Node) {
	if t.read[Site{m, code}] {
		return
	}
	t.read[Site{m, code}] = true
	code.Walk(func(use *pyast.Node) bool {
		if use.Is(pyast.Name, pyast.Attribute) && use.In != nil && (use == code || m.isStored(use)) {
			t.addUse(m, use)
		}
		return true
	})
}

// addUse records a use under its own name, and under each name that an import may have renamed to it.
func (t tracer) addUse(m *Module, use *pyast.Node) {
	names := []string{use.LastName()}
	if names[0] == "__builtins__" {
		names = append(names, "builtins")
	}
	for _, alias := range m.aliasesBinding[names[0]] {
		for name, more := alias.Name(), true; more; _, name, more = strings.Cut(name, ".") {
			names = append(names, name)
		}
	}
	for _, name := range names {
		t.uses[name] = append(t.uses[name], Site{m, use})
	}
}

// containersIn returns the statements that name a global from which some code takes items.
func (s *syntax) containersIn(code *pyast.Node) (statements []*pyast.Node) {
	code.Walk(func(n *pyast.Node) bool {
		isGlobal := n.Is(pyast.Name) && n.In != nil && IsGlobal(n.In, n.ID())
		if !isGlobal || !s.parents[n].Is(pyast.Subscript, pyast.Attribute, pyast.For, pyast.Comprehension) {
			return true
		}
		for _, use := range s.names[n.ID()] {
			for s.parents[use] != nil && !use.Is(pyast.Assign, pyast.AnnAssign, pyast.AugAssign, pyast.Expr) {
				use = s.parents[use]
			}
			if use != s.tree {
				statements = append(statements, use)
			}
		}
		return true
	})
	return statements
}

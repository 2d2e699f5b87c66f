package project

import (
	"slices"
	"strings"

	"asbefore/internal/python/pyast"
)

// maxCallDepth bounds the chain of calls through which a class or module is followed to a write. Past it, the write counts.
const maxCallDepth = 3

// carried is what may come to an expression through variables and arguments.
type carried struct {
	anything bool
	uses     map[string][]Site // by each name of an object that they may spell
}

// mayHold reports whether a class or module may come to an expression through variables and arguments. Most programs keep their
// classes somewhere, and have a setattr with a computed name somewhere else, so for such a write escaping is not enough.
func (m *Module) mayHold(n *pyast.Node, target object) bool {
	found := m.Project.origins.Get(Site{m, n}, func() *carried {
		t := tracer{&carried{uses: map[string][]Site{}}, map[Site]bool{}, map[Site]bool{}, map[traced]bool{}}
		t.trace(m, n, 0)
		return t.carried
	})
	return found.anything || slices.ContainsFunc(found.uses[target.name], func(use Site) bool { return use.Module.namesObject(use.Node, target) })
}

// tracer follows an expression back.
type tracer struct {
	*carried
	read   map[Site]bool // by keep
	scopes map[Site]bool // whose variables have been traced
	traced map[traced]bool
}

// traced is a function whose callers have been followed.
type traced struct {
	name  string
	depth int
}

func (t tracer) trace(m *Module, n *pyast.Node, depth int) {
	t.keep(m, n)
	if holder := n.Value(); n.Is(pyast.Subscript) && (!holder.Is(pyast.Name) || !IsGlobal(holder.In, holder.LastName())) {
		t.trace(m, holder, depth)
	}
	for _, stmt := range m.containersIn(n) {
		t.keep(m, stmt)
	}
	if !n.Is(pyast.Name) || IsReceiver(n) {
		return
	}
	def := n.In.Owner(n.ID()).Node
	if !t.scopes[Site{m, def}] {
		t.scopes[Site{m, def}] = true
		t.keep(m, def)
		for _, stmt := range m.containersIn(def) {
			t.keep(m, stmt)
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

// keep notes the names in some code whose values may end up in a variable.
func (t tracer) keep(m *Module, code *pyast.Node) {
	if t.read[Site{m, code}] {
		return
	}
	t.read[Site{m, code}] = true
	code.Walk(func(use *pyast.Node) bool {
		if use.Is(pyast.Name, pyast.Attribute) && use.In != nil && (use == code || m.isStored(use)) {
			t.note(m, use)
		}
		return true
	})
}

// note files a use under every name for which denotes may hold.
func (t tracer) note(m *Module, use *pyast.Node) {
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
		if !n.Is(pyast.Name) || n.In == nil || !IsGlobal(n.In, n.ID()) || !s.parents[n].Is(pyast.Subscript, pyast.Attribute, pyast.For, pyast.Comprehension) {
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

package escape

import (
	"cmp"
	"slices"

	"asbefore/internal/analysis/flow"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// Closure is a lambda, a nested def or a generator expression, with the uses that the function around it makes of it.
type Closure struct {
	Node *pyast.Node
	// Returned means that the function returns or yields it, alone or in a tuple.
	Returned bool
	// Stored means that it is put in an attribute, an item or a mutable container.
	Stored bool
	// Recursive means that it calls itself by name.
	Recursive bool
	// PassedTo are the calls that have it as an argument.
	PassedTo []*pyast.Node
	// Shared are the function's variables that the closure binds, or that are bound again after it is made. If it
	// escapes, they must live in cells.
	Shared []flow.Variable
}

type closuresKey struct {
	module *project.Module
	def    *pyast.Node
}

// Closures returns those that a def makes in its own scope.
func Closures(m *project.Module, def *pyast.Node) []Closure {
	return project.Memo(m.Project, closuresKey{m, def}, func() (all []Closure) {
		def.Walk(func(n *pyast.Node) bool {
			if n.In == def.Scope && n.Is(pyast.Lambda, pyast.FunctionDef, pyast.AsyncFunctionDef, pyast.GeneratorExp) {
				all = append(all, closureAt(m, n))
			}
			return n == def || n.Scope == nil
		})
		return all
	})
}

func closureAt(m *project.Module, n *pyast.Node) Closure {
	c := Closure{Node: n, Shared: sharedBy(n)}
	binder := n
	if parent := m.Parent(n); parent.Is(pyast.Assign) && len(parent.Targets()) == 1 {
		binder = parent.FirstTarget()
	}
	if binder.Binds() == "" {
		c.noteUse(m, n)
		return c
	}
	for _, read := range readsOf(binder) {
		if read.In == n.In {
			c.noteUse(m, read)
		}
		c.Recursive = c.Recursive || read.In == n.Scope && m.Parent(read).Func() == read
	}
	return c
}

// readsOf returns the reads of the local variable that a node binds, unless another node binds it too.
func readsOf(binder *pyast.Node) (reads []*pyast.Node) {
	name, scope := binder.Binds(), binder.In
	if scope.Owner(name) != scope {
		return nil
	}
	for _, n := range syntax.Nodes(scope.Node) {
		if n == binder || cmp.Or(n.Binds(), n.ID()) != name || n.In == nil || n.In.Owner(name) != scope {
			continue
		}
		if n.Binds() == name {
			return nil
		}
		reads = append(reads, n)
	}
	return reads
}

// noteUse records what becomes of an expression that gives the closure.
func (c *Closure) noteUse(m *project.Module, use *pyast.Node) {
	switch user := m.Parent(use); user.Kind {
	case pyast.Tuple, pyast.Keyword:
		c.noteUse(m, user)
	case pyast.Return, pyast.Yield:
		c.Returned = true
	case pyast.Dict, pyast.Set:
		c.Stored = true
	case pyast.List:
		c.Stored = c.Stored || m.Parent(user).Is(pyast.Assign, pyast.Return) // one that a loop runs over is not made
	case pyast.Assign:
		c.Stored = c.Stored || user.FirstTarget().Is(pyast.Attribute, pyast.Subscript)
	case pyast.Call:
		if user.Func() != use {
			c.PassedTo = append(c.PassedTo, user)
		}
	}
}

func sharedBy(closure *pyast.Node) (shared []flow.Variable) {
	closure.Walk(func(n *pyast.Node) bool {
		name := cmp.Or(n.Binds(), n.ID())
		if name == "" || n.In == nil || n == closure || !flow.RunsLater(n.In, closure.In) {
			return true
		}
		v := flow.VariableOf(n.In, name)
		if v.Scope == closure.In && !slices.Contains(shared, v) && (n.Binds() != "" || flow.MayBeRebound(v, closure)) {
			shared = append(shared, v)
		}
		return true
	})
	return shared
}

package effects

import (
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

var (
	mutatingMethods = pyast.Names(`
		add append appendleft clear discard extend extendleft insert pop popitem popleft remove reverse rotate
		setdefault sort update difference_update intersection_update symmetric_difference_update write writelines
		close send __setitem__ __delitem__ __setattr__ __delattr__ __iadd__ __imul__ __ior__ __init__ __next__`)
	sideEffectBuiltins = pyast.Names(`print input open exec setattr delattr`)
)

// IsMutatingMethod reports whether a method's name is one by which the standard containers and files change.
func IsMutatingMethod(name string) bool { return mutatingMethods[name] }

// FirstSideEffect returns a place at which a function, or one that it calls by name, plainly changes what its caller
// can see. Finding none does not make the function pure, so this serves only to refuse code early.
//
//	def f(xs): ys = []; ys.append(1); xs.append(1)  # the second append
func FirstSideEffect(c *project.Callable) (site project.Site, found bool) {
	return firstSideEffect(c, map[*project.Callable]bool{})
}

func firstSideEffect(c *project.Callable, seen map[*project.Callable]bool) (site project.Site, found bool) {
	if seen[c] {
		return site, false
	}
	seen[c] = true
	isVisible := visibleToCaller(c)
	isLocal := func(n *pyast.Node) bool { return !isVisible(n) }
	c.Node.Walk(func(n *pyast.Node) bool {
		switch {
		case found:
		case isSideEffect(c.Module, n, isVisible):
			site, found = project.Site{Module: c.Module, Node: n}, true
		case n.Func() != nil && n.FirstKeyword() == nil && !slices.ContainsFunc(n.Args(), isLocal):
			// The caller can see every argument, so it can see whatever the callee changes.
			if callee, ok := c.Module.Resolve(n.Func()).(*project.Callable); ok {
				site, found = firstSideEffect(callee, seen)
			}
		}
		return !found
	})
	return site, found
}

func isSideEffect(m *project.Module, n *pyast.Node, isVisible func(*pyast.Node) bool) bool {
	writes, callee := n.Ctx() == pyast.Store || n.Ctx() == pyast.Del, n.Func()
	switch {
	case writes && n.Is(pyast.Name):
		return project.IsGlobal(n.In, n.ID())
	case writes && n.Is(pyast.Attribute, pyast.Subscript):
		return isVisible(n)
	case callee.Is(pyast.Attribute):
		return mutatingMethods[callee.Attr()] && isVisible(callee)
	case callee.Is(pyast.Name):
		return sideEffectBuiltins[callee.ID()] && project.IsExternal(m.Resolve(callee), "builtins."+callee.ID())
	}
	return false
}

// visibleToCaller returns a test of whether an expression is part of a global variable, or of a parameter that is
// never assigned.
func visibleToCaller(c *project.Callable) func(*pyast.Node) bool {
	arguments := map[string]bool{}
	for _, param := range c.Node.Params() {
		arguments[param.Name] = true
	}
	c.Node.Walk(func(n *pyast.Node) bool {
		if n.Is(pyast.Name) {
			delete(arguments, n.Binds())
		}
		return true
	})
	return func(n *pyast.Node) bool {
		for n.Is(pyast.Attribute, pyast.Subscript) {
			n = n.Value()
		}
		if !n.Is(pyast.Name) {
			return false
		}
		if project.IsGlobal(n.In, n.ID()) {
			_, isVariable := c.Module.Global(n.ID()).(project.Variable)
			return isVariable
		}
		return n.In.Owner(n.ID()) == c.Node.Scope && arguments[n.ID()]
	}
}

package contract

import (
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

var actingBuiltins = pyast.Names(`print input open exec setattr delattr`)

// firstEffect returns a place at which a function, or one that it calls by name, plainly changes what its caller
// can see. Nil does not make it pure: the prover judges that.
func firstEffect(c *project.Callable, seen map[*project.Callable]bool) (found *Pos) {
	if seen[c] {
		return nil
	}
	seen[c] = true
	assigned := map[string]bool{}
	c.Node.Walk(func(n *pyast.Node) bool {
		assigned[n.Binds()] = assigned[n.Binds()] || n.Is(pyast.Name)
		return true
	})
	isShared := func(n *pyast.Node) bool {
		for n.Is(pyast.Attribute, pyast.Subscript) {
			n = n.Value()
		}
		if name := n.ID(); n.Is(pyast.Name) && project.IsGlobal(n.In, name) {
			_, isVariable := c.Module.Global(name).(project.Variable)
			return isVariable
		}
		return n.Is(pyast.Name) && n.In.Owner(n.ID()) == c.Node.Scope && slices.Contains(paramNames(c.Node), n.ID()) && !assigned[n.ID()]
	}
	c.Node.Walk(func(n *pyast.Node) bool {
		writes, callee := n.Ctx() == pyast.Store || n.Ctx() == pyast.Del, n.Func()
		switch {
		case found != nil:
		case writes && n.Is(pyast.Name) && project.IsGlobal(n.In, n.ID()),
			writes && n.Is(pyast.Attribute, pyast.Subscript) && isShared(n),
			callee.Is(pyast.Attribute) && mutatingMethods[callee.Attr()] && isShared(callee),
			callee.Is(pyast.Name) && actingBuiltins[callee.ID()] && project.IsExternal(c.Module.Resolve(callee), "builtins."+callee.ID()):
			found = &Pos{Path: c.Module.Path, Line: n.Line}
		case callee != nil && !slices.ContainsFunc(n.Args(), func(arg *pyast.Node) bool { return !isShared(arg) }) && n.FirstKeyword() == nil:
			if next, ok := c.Module.Resolve(callee).(*project.Callable); ok {
				found = firstEffect(next, seen)
			}
		}
		return found == nil
	})
	return found
}

// effectOf returns where a function that a clause calls has an effect, or nil. A method is known by its name alone,
// so it has one only if all of that name do.
func (c *checker) effectOf(callee *pyast.Node) (found *Pos) {
	called, known := c.value(callee).(*project.Callable)
	all := []*project.Callable{called}
	if !known {
		if !callee.Is(pyast.Attribute) || pureMethods[callee.Attr()] {
			return nil
		}
		all = c.scope.methodsNamed(callee.Attr())
	}
	for _, one := range all {
		if found = firstEffect(one, map[*project.Callable]bool{}); found == nil {
			break
		}
	}
	return found
}

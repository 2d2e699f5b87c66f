package contract

import (
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

var actingBuiltins = words(`print input open exec setattr delattr`)

// firstEffect returns a place at which a function, or one that it calls by name, plainly changes what its caller
// can see. Nil does not make it pure: the prover judges that.
func firstEffect(c *project.Callable, seen map[*project.Callable]bool) (found *Pos) {
	if seen[c] {
		return nil
	}
	seen[c] = true
	assigned := map[string]bool{}
	c.Node.Walk(func(n *pyast.Node) bool {
		assigned[n.Binds()] = assigned[n.Binds()] || n.Is("Name")
		return true
	})
	isShared := func(n *pyast.Node) bool {
		for n.Is("Attribute", "Subscript") {
			n = n.Child("value")
		}
		if name := n.Word("id"); n.Is("Name") && project.IsGlobal(n.In, name) {
			_, isVariable := c.Module.Global(name).(project.Variable)
			return isVariable
		}
		return n.Is("Name") && n.In.Owner(n.Word("id")) == c.Node.Scope && slices.Contains(paramNames(c.Node), n.Word("id")) && !assigned[n.Word("id")]
	}
	c.Node.Walk(func(n *pyast.Node) bool {
		writes, callee := n.Word("ctx") == "Store" || n.Word("ctx") == "Del", n.Child("func")
		switch {
		case found != nil:
		case writes && n.Is("Name") && project.IsGlobal(n.In, n.Word("id")),
			writes && n.Is("Attribute", "Subscript") && isShared(n),
			callee.Is("Attribute") && mutatingMethods[callee.Word("attr")] && isShared(callee),
			callee.Is("Name") && actingBuiltins[callee.Word("id")] && project.IsExternal(c.Module.Resolve(callee), "builtins."+callee.Word("id")):
			found = &Pos{Path: c.Module.Path, Line: n.Line}
		case callee != nil && !slices.ContainsFunc(n.List("args"), func(arg *pyast.Node) bool { return !isShared(arg) }) && n.Child("keywords") == nil:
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
		if !callee.Is("Attribute") || pureMethods[callee.Word("attr")] {
			return nil
		}
		all = c.scope.methodsNamed(callee.Word("attr"))
	}
	for _, one := range all {
		if found = firstEffect(one, map[*project.Callable]bool{}); found == nil {
			break
		}
	}
	return found
}

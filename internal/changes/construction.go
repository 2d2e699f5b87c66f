package changes

import (
	"slices"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// This file tells the uses of a class that cannot run one of its methods.

// makers are the methods that may run, unasked, when a class is called, subclassed, or has an instance bound in another's body.
var makers = slices.Concat([]string{"__new__", "__init__", "__post_init__", "__init_subclass__", "__class_getitem__", "__set_name__", "__del__"}, attributeHooks)

// awaitsCall reports whether a def is a method that making an instance or a subclass of its class cannot run.
func (c *Changes) awaitsCall(def *project.Callable) bool {
	if def.Class == nil || def.Class.Node.In.Kind != pyast.ModuleScope {
		return false
	}
	names := c.madeBy.Get(def.Class, func() map[string]bool { return c.namedByMakers(def.Class) })
	return names != nil && !names[def.Node.Word("name")]
}

// namedByMakers returns the members that a class's makers may use, directly or not. It returns nil if they may use any.
func (c *Changes) namedByMakers(class *project.Class) map[string]bool {
	family, names := c.family(class), map[string]bool{}
	if slices.ContainsFunc(family, callsBack) {
		return nil
	}
	for queue := slices.Clone(makers); len(queue) > 0; queue = queue[1:] {
		if names[queue[0]] {
			continue
		}
		names[queue[0]] = true
		for _, relative := range family {
			for _, stmt := range c.members(relative)[queue[0]] {
				if stmt.Any(func(n *pyast.Node) bool {
					if n.Is("Attribute", "Name") {
						queue = append(queue, n.LastName())
					}
					return n.In != nil && (project.IsReceiver(n) || n.Child("func").LastName() == "super") && !relative.Module.Parent(n).Is("Attribute")
				}) {
					return nil
				}
			}
		}
	}
	if slices.ContainsFunc([]string{"getattr", "__class__", "__dict__"}, func(name string) bool { return names[name] }) {
		return nil
	}
	return names
}

// onlyMakes reports whether a statement uses a class only as a base, or to bind a name to a new instance.
func onlyMakes(use project.Site, stmt *pyast.Node) bool {
	n := use.Node
	if parent := use.Module.Parent(n); parent.Is("Subscript") && parent.Child("value") == n {
		n = parent
	}
	if stmt.Is("Assign", "AnnAssign") {
		targets := slices.Concat(stmt.List("targets"), stmt.List("target"))
		return stmt.Child("value").Child("func") == n && !slices.ContainsFunc(targets, func(t *pyast.Node) bool { return !t.Is("Name") })
	}
	return slices.Contains(stmt.List("bases"), n)
}

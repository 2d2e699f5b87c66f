package edits

import (
	"slices"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// This file tells the uses of a class that cannot run one of its methods.

// makers are the methods that may run, unasked, when a class is called, subclassed, or has an instance bound in another's body.
var makers = slices.Concat([]string{"__new__", "__init__", "__post_init__", "__init_subclass__", "__class_getitem__", "__set_name__", "__del__"}, attributeHooks)

// awaitsCall reports whether a def is a method that making an instance or a subclass of its class cannot run.
func (c *Ledger) awaitsCall(def *project.Callable) bool {
	if def.Class == nil || !isTopLevel(def.Class) {
		return false
	}
	names := c.madeBy.Get(def.Class, func() map[string]bool { return c.namedByMakers(def.Class) })
	return names != nil && !names[def.Node.Word("name")]
}

// namedByMakers returns the members that a class's makers may use, directly or not. It returns nil if they may use any.
func (c *Ledger) namedByMakers(class *project.Class) map[string]bool {
	family, names := c.family(class), map[string]bool{}
	if slices.ContainsFunc(family, func(relative *project.Class) bool { return relative.Kind != project.PlainClass || callsBack(relative) }) {
		return nil
	}
	for queue := slices.Clone(makers); len(queue) > 0; queue = queue[1:] {
		if names[queue[0]] {
			continue
		}
		names[queue[0]] = true
		for _, relative := range family {
			if len(relative.Patches(queue[0])) > 0 && slices.Contains(makers, queue[0]) {
				return nil
			}
			for _, stmt := range c.members(relative)[queue[0]] {
				if letsReceiverGo(relative.Module, stmt) {
					return nil
				}
				stmt.Walk(func(n *pyast.Node) bool {
					if n.Is("Attribute") {
						queue = append(queue, n.LastName())
					}
					return true
				})
			}
		}
	}
	if names["__class__"] {
		return nil
	}
	return names
}

// letsReceiverGo reports whether using a member may give its instance to code that is not in the member's own text.
func letsReceiverGo(m *project.Module, member *pyast.Node) bool {
	if !project.IsDef(member) {
		return member.Child("value") != nil && !member.Child("value").Is("Constant", "List", "Dict", "Set", "Tuple")
	}
	return slices.ContainsFunc(member.List("decorator_list"), func(d *pyast.Node) bool { return !m.IsWrapper(d) }) || member.Any(func(n *pyast.Node) bool {
		return n.In != nil && (project.IsReceiver(n) || n.Child("func").LastName() == "super") && !m.Parent(n).Is("Attribute")
	})
}

// isLeftAlone reports whether nothing is done with what a statement makes before the top-level statement around it ends.
func isLeftAlone(stmt, top *pyast.Node) bool {
	if plain := len(top.List("decorator_list"))+len(top.List("keywords")) == 0; !plain || stmt == top {
		return plain
	}
	bound := project.BoundBy(stmt)
	return len(top.List("bases")) == 0 && slices.Contains(top.List("body"), stmt) && !top.Any(func(n *pyast.Node) bool {
		return n.Is("Name") && n.Word("ctx") == "Load" && !project.Deferred(n.In) && (slices.Contains(bound, n.LastName()) || n.LastName() == "locals" || n.LastName() == "vars")
	})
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

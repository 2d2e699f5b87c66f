package encode

import (
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// This file says what is certain of every instance of a class, whichever subclass it has.

// plainBases are the outside classes that give their subclasses no behaviour of note.
var plainBases = []string{"builtins.object", "typing.Generic", "abc.ABC"}

// family returns a class and the project's subclasses of it.
func family(class *project.Class) []*project.Class {
	return append([]*project.Class{class}, class.Subclasses()...)
}

// inFamily reports whether an instance of a class may have one for which the test holds.
func (j *job) inFamily(class *project.Class, test func(*project.Class) bool) bool {
	return slices.ContainsFunc(family(class), func(c *project.Class) bool { return test(c) || j.isOpen(c) })
}

// isOpen reports whether the project may give instances a class that no class statement names as a subclass, or another's dict.
func (j *job) isOpen(class *project.Class) bool {
	open, known := j.open[class]
	if !known {
		open = isRebuilt(class, "__class__") || isRebuilt(class, "__dict__") ||
			slices.ContainsFunc(class.Module.Uses(class.Node.Name()), becomesBase)
		j.open[class] = open
	}
	return open
}

// isRebuilt reports whether an instance may be given another class, or a dict that others share.
func isRebuilt(class *project.Class, attribute string) bool {
	return slices.ContainsFunc(storesTo(class.Module.Project, attribute), func(site project.Site) bool {
		owner := site.Node.Value()
		if !project.IsReceiver(owner) {
			return true
		}
		holder := owner.In.Owner(owner.ID()).Node.In.Node
		return slices.ContainsFunc(ownAncestors(class), func(c *project.Class) bool { return c.Node == holder })
	})
}

// becomesBase reports whether a class is passed to something that makes classes.
func becomesBase(use project.Site) bool {
	call := use.Module.Parent(use.Node)
	for call.Is(pyast.Tuple, pyast.Keyword) {
		call = use.Module.Parent(call)
	}
	if !call.Is(pyast.Call) || call.Func() == use.Node {
		return false
	}
	callee, own := use.Module.Resolve(call.Func()).(*project.Callable)
	return makesClass(use.Module, call) || own && callee.Node.Any(func(n *pyast.Node) bool {
		return n.Is(pyast.ClassDef) && len(n.Bases()) > 0 || makesClass(callee.Module, n)
	})
}

func makesClass(m *project.Module, n *pyast.Node) bool {
	if !n.Is(pyast.Call) {
		return false
	}
	callee := m.Resolve(n.Func())
	return project.IsExternal(callee, "types.new_class", "dataclasses.make_dataclass") ||
		len(n.Args()) == 3 && project.IsExternal(callee, "builtins.type", "abc.ABCMeta")
}

// defines reports whether one of the project's classes may give a class any of the names.
func defines(class *project.Class, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		found, certain := class.Lookup(name)
		return found != nil || !certain
	})
}

// derivesOnlyFrom reports whether all the outside ancestors of a class are plain, or among those named.
func derivesOnlyFrom(class *project.Class, names ...string) bool {
	mro, certain := class.MRO()
	return certain && !slices.ContainsFunc(mro, func(ancestor project.Value) bool {
		_, own := ancestor.(*project.Class)
		return !own && !project.IsExternal(ancestor, slices.Concat(names, plainBases)...)
	})
}

// isOrdinary reports whether no instance of the class, or of a subclass, has any of the names from its class.
func (j *job) isOrdinary(class *project.Class, names ...string) bool {
	return !j.inFamily(class, func(c *project.Class) bool { return !derivesOnlyFrom(c) || defines(c, names...) })
}

// valueHooks are the names through which a record or an enum would stop acting as its value.
var valueHooks = []string{
	"__new__", "__init__", "__eq__", "__ne__", "__hash__", "__bool__", "__len__", "__iter__", "__getitem__", "__contains__",
	"__lt__", "__le__", "__gt__", "__ge__", "__getattribute__", "_replace", "_missing_",
}

// actsAsValue reports whether a record or enum is just what the standard library made of it, and can hold nothing else.
func (j *job) actsAsValue(class *project.Class) bool {
	overrides := func(name string) bool {
		return project.IsSpecial(name) && !slices.Contains([]string{"__str__", "__repr__", "__doc__"}, name) || slices.Contains(valueHooks, name)
	}
	if slices.ContainsFunc(class.Node.Scope.Locals, overrides) || j.isOpen(class) ||
		slices.ContainsFunc(class.Bases, func(base project.Value) bool { return project.ExternalName(base) == "" }) {
		return false
	}
	names := slices.Clone(valueHooks)
	for _, field := range class.Fields {
		names = append(names, field.Name)
	}
	return !slices.ContainsFunc(names, func(name string) bool { return len(class.Patches(name)) > 0 }) &&
		(class.Kind != project.Dataclass || !hasIdentity(class))
}

// hasIdentity reports whether two instances of a frozen dataclass with equal fields can be told apart, now or later.
func hasIdentity(class *project.Class) bool {
	found := class.Node.Any(func(n *pyast.Node) bool {
		return n.ArgName() == "eq" || slices.Contains([]string{"cached_property", "__dict__", "vars", "__setattr__"}, n.ID()+n.Attr())
	})
	return found || slices.ContainsFunc(class.Module.Project.Mentioning("__setattr__"), func(m *project.Module) bool {
		return slices.ContainsFunc(m.Attributes("__setattr__"), func(n *pyast.Node) bool {
			args := m.Parent(n).Args()
			if len(args) != 3 || project.IsReceiver(args[0]) {
				return false
			}
			name, literal := project.StringLiteral(args[1])
			return !literal || fieldIndex(class, name) >= 0
		})
	})
}

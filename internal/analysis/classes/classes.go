// Package classes says what holds of every instance of one of the project's classes, whichever subclass it has.
//
// A value that is annotated with a class may belong to any class of its family: the class itself and the project's
// subclasses of it. Each answer errs on the side of doubt. A question of the form "may it" is true, and any other is
// false, wherever the project could give the class a member or a subclass that its class statements do not show.
//
// Answers are computed on demand and never change. Those that search the project are kept with it. All functions
// are safe for concurrent use.
package classes

import (
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// plainBases are the outside classes that give their subclasses no behaviour of note.
var plainBases = []string{"builtins.object", "typing.Generic", "abc.ABC"}

// Family returns a class and the project's subclasses of it.
func Family(class *project.Class) []*project.Class {
	return append([]*project.Class{class}, class.Subclasses()...)
}

// isRebuilt reports whether the project may assign __class__ or __dict__ on an instance.
func isRebuilt(class *project.Class, attribute string) bool {
	return slices.ContainsFunc(StoresTo(class.Module.Project, attribute), func(site project.Site) bool {
		owner := site.Node.Value()
		if !project.IsReceiver(owner) || attribute == "__class__" { // any object may become one
			return true
		}
		holder := owner.In.Owner(owner.ID()).Node.In.Node
		return slices.ContainsFunc(Ancestors(class), func(c *project.Class) bool { return c.Node == holder })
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

// Defines reports whether one of the project's classes may give a class any of the names.
func Defines(class *project.Class, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		found, certain := class.Lookup(name)
		return found != nil || !certain
	})
}

// DerivesOnlyFrom reports whether all the outside ancestors of a class are plain, or among those named.
func DerivesOnlyFrom(class *project.Class, names ...string) bool {
	mro, certain := class.MRO()
	return certain && !slices.ContainsFunc(mro, func(ancestor project.Value) bool {
		_, own := ancestor.(*project.Class)
		return !own && !project.IsExternal(ancestor, slices.Concat(names, plainBases)...)
	})
}

// Ancestors returns a class and the project's classes that it derives from.
func Ancestors(class *project.Class) (classes []*project.Class) {
	mro, _ := class.MRO()
	for _, ancestor := range mro {
		if c, ok := ancestor.(*project.Class); ok {
			classes = append(classes, c)
		}
	}
	return classes
}

// NextMethod returns the plain method that super().name finds in the class after, on an instance of subclass. It is nil
// if that is anything else, or is not certain.
func NextMethod(subclass, after *project.Class, name string) *project.Callable {
	mro, _ := subclass.MRO()
	at := slices.Index(mro, project.Value(after))
	for _, ancestor := range mro[at+1:] {
		c, own := ancestor.(*project.Class)
		if !own || at < 0 {
			return nil
		}
		found, certain := c.Lookup(name)
		method, _ := found.(*project.Callable)
		isOwnMethod := method != nil && method.Class == c && method.Binding == project.Method
		switch {
		case !certain || c.Node.Scope.Has(name) && !isOwnMethod:
			return nil
		case c.Node.Scope.Has(name):
			return method
		}
	}
	return nil
}

// MayBe reports whether an instance of a class may belong to a class for which the test holds.
func MayBe(class *project.Class, test func(*project.Class) bool) bool {
	return slices.ContainsFunc(Family(class), func(c *project.Class) bool { return test(c) || isOpen(c) })
}

type openKey struct{ class *project.Class }

// isOpen reports whether the project may give instances a class that no class statement names as a subclass, or the
// dict of another object.
func isOpen(class *project.Class) bool {
	return project.Memo(class.Module.Project, openKey{class}, func() bool {
		return isRebuilt(class, "__class__") || isRebuilt(class, "__dict__") ||
			slices.ContainsFunc(class.Module.Uses(class.Node.Name()), becomesBase)
	})
}

// IsOrdinary reports whether no class of the family, and no base of one, defines any of the names.
func IsOrdinary(class *project.Class, names ...string) bool {
	return !MayBe(class, func(c *project.Class) bool { return !DerivesOnlyFrom(c) || Defines(c, names...) })
}

// MayBeAbstract reports whether a class may refuse to make an instance, for lack of a method.
func MayBeAbstract(class *project.Class) bool {
	mro, _ := class.MRO()
	return slices.ContainsFunc(mro, func(ancestor project.Value) bool {
		c, own := ancestor.(*project.Class)
		return own && len(c.Node.Keywords()) > 0 ||
			!own && !project.IsExternal(ancestor, "builtins.object", "typing.Generic")
	})
}

// ShowsItsClass reports whether x.__class__ is type(x) for every instance x.
func ShowsItsClass(class *project.Class) bool {
	return !class.Shadows("__class__") && !MayBe(class, func(c *project.Class) bool {
		return c.Kind == project.OpaqueClass || Defines(c, "__class__", "__getattribute__")
	})
}

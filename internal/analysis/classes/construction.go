package classes

import (
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/reflection"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

type constructionKey struct{ class *project.Class }

// Construction returns the methods that can see an instance before it is finished: __init__, and then those that it
// calls on self. It is nil unless they keep the instance to themselves, and the project makes instances in no other
// way.
func Construction(class *project.Class) []*project.Callable {
	return project.Memo(class.Module.Project, constructionKey{class}, func() []*project.Callable {
		found, _ := class.Lookup("__init__")
		constructor, _ := found.(*project.Callable)
		if constructor == nil || !isMadeOnlyByConstructor(class) {
			return nil
		}
		methods := []*project.Callable{constructor}
		for i := 0; i < len(methods); i++ {
			called, keeps := callsOnSelf(methods[i])
			if !keeps {
				return nil
			}
			for _, method := range called {
				if !slices.Contains(methods, method) {
					methods = append(methods, method)
				}
			}
		}
		return methods
	})
}

// inertSpecials are the special names, besides those of operators, that give no way to make or see an instance without
// its constructor. __hash__ is not one: a copy in a cycle is hashed before it has its state.
var inertSpecials = pyast.Names("__init__ __post_init__ __slots__ __match_args__ __doc__ __class_getitem__")

type madeKey struct{ class *project.Class }

func isMadeOnlyByConstructor(class *project.Class) bool {
	p := class.Module.Project
	return project.Memo(p, madeKey{class}, func() bool {
		isHook := func(name string) bool {
			return !inertSpecials[name] && !reflection.OperatorMethods[name] && Defines(class, name)
		}
		standsAlone := (class.Kind == project.PlainClass || class.Kind == project.Dataclass) &&
			len(Ancestors(class)) == 1 && len(class.Subclasses()) == 0
		return standsAlone && IsOrdinary(class) && !slices.ContainsFunc(p.SpecialNames(), isHook) &&
			!mayCallNew(p) && !mayInitializeAgain(p)
	})
}

// mayCallNew reports whether the project may call __new__ for any class but the one that is being made.
func mayCallNew(p *project.Project) bool {
	return mayUse(p, "__new__", p.Mentioning("__new__"), func(_ *project.Module, _, first *pyast.Node) bool {
		return project.IsReceiver(first) && first.In.Node.Name() == "__new__"
	})
}

// mayInitializeAgain reports whether the project may call __init__ for any object but the one that is being made.
func mayInitializeAgain(p *project.Project) bool {
	return mayUse(p, "__init__", mayTake(p, "__init__"), func(m *project.Module, owner, first *pyast.Node) bool {
		switch m.Resolve(owner).(type) {
		case *project.Class, project.External: // Base.__init__(self)
			return project.IsReceiver(first) && first.In.Node.Name() == "__init__"
		}
		return owner.Is(pyast.Call) && owner.Func().ID() == "super"
	})
}

// mayUse reports whether some modules use a special method otherwise than in a harmless call, which is told by the
// method's owner and by the first argument or nil.
func mayUse(
	p *project.Project, name string, modules []*project.Module,
	isHarmless func(m *project.Module, owner, first *pyast.Node) bool,
) bool {
	return p.HasString(name) || slices.ContainsFunc(modules, func(m *project.Module) bool {
		return m.Err != nil || slices.ContainsFunc(m.Attributes(name), func(n *pyast.Node) bool {
			call := m.Parent(n)
			return !call.Is(pyast.Call) || call.Func() != n || !isHarmless(m, n.Value(), call.Child(pyast.FieldArgs))
		})
	})
}

// callsOnSelf returns the methods that one calls on its receiver. Keeps means that it has no other use for the receiver
// than that, and reading and writing its attributes.
func callsOnSelf(method *project.Callable) (called []*project.Callable, keeps bool) {
	def, m := method.Node, method.Module
	if !method.IsBare() || method.Binding != project.Method || !def.Is(pyast.FunctionDef) || def.Scope.Generator ||
		len(def.Params()) == 0 || def.Params()[0].Kind > pyast.Positional || m.ShowsLocals(def) {
		return nil, false
	}
	self := def.Params()[0].Name
	leaks := def.Any(func(n *pyast.Node) bool {
		use := m.Parent(n)
		switch {
		case n.ID() == "super":
			return m.Parent(use).Attr() != "__init__"
		case n.ID() != self:
			return false
		case n.In != def.Scope || !use.Is(pyast.Attribute) || project.IsSpecial(use.Attr()):
			return true
		}
		member, certain := method.Class.Lookup(use.Attr())
		callee, isMethod := member.(*project.Callable)
		if call := m.Parent(use); isMethod && call.Is(pyast.Call) && call.Func() == use {
			called = append(called, callee)
			return !certain
		}
		_, holds := method.Class.InstanceHolds(use.Attr())
		return !holds
	})
	return called, !leaks && !slices.ContainsFunc(def.Body(), func(n *pyast.Node) bool {
		return syntax.Assigns(n, self)
	})
}

// AlwaysHas reports whether an instance has an attribute whenever some callable sees it: the constructor sets it,
// nothing deletes it, and the callable takes no part in the construction.
func AlwaysHas(class *project.Class, name string, within *project.Callable) bool {
	construction, p := Construction(class), class.Module.Project
	isFinished := construction != nil && !slices.Contains(construction, within) ||
		FieldIndex(class, name) >= 0 && isMadeOnlyByConstructor(class)
	if !isFinished || !AlwaysSets(class, name) || reflection.MayDeleteAttributes(p) {
		return false
	}
	_, certain := Stores(class, name)
	return certain && !isDeleted(p, name)
}

// isDeleted reports whether a del statement may name an attribute of any object.
func isDeleted(p *project.Project, name string) bool {
	deletes := func(n *pyast.Node) bool { return n.Ctx() == pyast.Del }
	return slices.ContainsFunc(p.Mentioning(name), func(m *project.Module) bool {
		return m.Err != nil || slices.ContainsFunc(m.Attributes(name), deletes)
	})
}

// BuildsPlainly reports whether calling a class makes an instance of it.
func BuildsPlainly(class *project.Class) bool {
	return (class.Kind == project.PlainClass || class.Kind == project.Dataclass) &&
		!Defines(class, "__new__") && DerivesOnlyFrom(class)
}

// Overlap reports whether one object may be an instance of both classes.
func Overlap(a, b *project.Class) bool {
	if a == nil || b == nil || a == b {
		return a == b
	}
	return MayBe(a, func(c *project.Class) bool { return slices.Contains(Family(b), c) }) ||
		MayBe(b, func(c *project.Class) bool { return c == a })
}

package classes

import (
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// FieldIndex returns the position of a record's field, or -1.
func FieldIndex(class *project.Class, name string) int {
	return slices.IndexFunc(class.Fields, func(f project.Field) bool { return f.Name == name })
}

// Declarations returns the annotations that the bodies of a class and its ancestors give a name.
func Declarations(class *project.Class, name string) (annotations []project.Site) {
	for _, c := range Ancestors(class) {
		for _, stmt := range c.Node.Body() {
			if stmt.Is(pyast.AnnAssign) && stmt.Target().ID() == name {
				annotations = append(annotations, project.Site{Module: c.Module, Node: stmt.Annotation()})
			}
		}
	}
	return annotations
}

func sameValue(a, b project.Value) bool {
	x, xConst := a.(project.Const)
	y, yConst := b.(project.Const)
	callable, isCallable := a.(*project.Callable)
	return xConst && yConst && x.String() == y.String() || isCallable && project.Value(callable) == b
}

// IsFinal reports whether a class or an ancestor declares an attribute as typing.Final.
func IsFinal(class *project.Class, name string) bool {
	return slices.ContainsFunc(Declarations(class, name), func(annotation project.Site) bool {
		return annotation.Node.Any(func(n *pyast.Node) bool { return n.LastName() == "Final" })
	})
}

// Inherits reports whether every class of the family has the same constant or method under a name, and no
// __getattribute__ in front of it.
func Inherits(class *project.Class, name string, v project.Value) bool {
	return !MayBe(class, func(c *project.Class) bool {
		own, certain := c.Lookup(name)
		return !certain || own == nil || !sameValue(own, v) || Defines(c, "__getattribute__")
	})
}

// MayBeDataclass reports whether an instance may belong to a dataclass, where a class attribute is only a default.
func MayBeDataclass(class *project.Class) bool {
	return MayBe(class, func(c *project.Class) bool {
		return slices.ContainsFunc(Ancestors(c), func(a *project.Class) bool { return a.Kind == project.Dataclass })
	})
}

// InstanceHolds is Class.InstanceHolds, where every class of the family gives the same answer and has none of the
// hooks.
func InstanceHolds(class *project.Class, name string, hooks ...string) (fallback *project.Const, holds bool) {
	fallback, holds = class.InstanceHolds(name)
	differs := func(c *project.Class) bool {
		own, holds := c.InstanceHolds(name)
		return !holds || (own == nil) != (fallback == nil) || own != nil && !sameValue(*own, *fallback)
	}
	return fallback, holds && !project.IsSpecial(name) && IsOrdinary(class, hooks...) && !MayBe(class, differs)
}

// StoresPlainly reports whether x.name = v only puts v in the instance's dict or in a slot, and cannot fail.
func StoresPlainly(class *project.Class, name string) bool {
	_, holds := InstanceHolds(class, name, "__setattr__")
	return holds && !MayBe(class, func(c *project.Class) bool { return c.Frozen || !c.HasRoomFor(name) })
}

// AlwaysSets reports whether an instance has an attribute once its constructor has returned: it is a field of a
// record, or __init__ assigns it outside any branch and before any return.
func AlwaysSets(class *project.Class, name string) bool {
	return len(class.Subclasses()) == 0 && constructorSets(class, name)
}

// FamilySets is AlwaysSets for a class and each of its subclasses, where no del statement names the attribute.
func FamilySets(class *project.Class, name string) bool {
	return !slices.ContainsFunc(Family(class), func(c *project.Class) bool { return !constructorSets(c, name) }) &&
		!isDeleted(class.Module.Project, name)
}

func constructorSets(class *project.Class, name string) bool {
	if FieldIndex(class, name) >= 0 {
		return true
	}
	found, _ := class.Lookup("__init__")
	constructor, _ := found.(*project.Callable)
	return constructor != nil && initializerSets(class, constructor, name)
}

// initializerSets reports whether an __init__ surely assigns an attribute, when it runs on an instance of a class.
func initializerSets(class *project.Class, init *project.Callable, name string) bool {
	var isAttribute func(target *pyast.Node) bool
	isAttribute = func(target *pyast.Node) bool {
		return target.Attr() == name && project.IsReceiver(target.Value()) ||
			target.Is(pyast.Tuple) && slices.ContainsFunc(target.Elts(), isAttribute)
	}
	for _, stmt := range init.Node.Body() {
		if syntax.HasKind(stmt, pyast.Return) {
			return false
		}
		targets := slices.Concat(stmt.Targets(), stmt.List(pyast.FieldTarget))
		if stmt.Value() != nil && slices.ContainsFunc(targets, isAttribute) {
			return true
		}
		if callee := stmt.Value().Func(); stmt.Is(pyast.Expr) && callee.Attr() == "__init__" &&
			isBareSuper(init.Module, callee.Value()) {
			if next := NextMethod(class, init.Class, "__init__"); next != nil && initializerSets(class, next, name) {
				return true
			}
		}
	}
	return false
}

func isBareSuper(m *project.Module, n *pyast.Node) bool {
	return n.Is(pyast.Call) && len(n.Args()) == 0 && project.IsExternal(m.Resolve(n.Func()), "builtins.super")
}

type storesKey struct{ name string }

// StoresTo returns the assignments to an attribute of any object.
func StoresTo(p *project.Project, name string) []project.Site {
	return project.Memo(p, storesKey{name}, func() (sites []project.Site) {
		for _, module := range p.Accessing(name) {
			for _, n := range module.Attributes(name) {
				if n.Ctx() == pyast.Store {
					sites = append(sites, project.Site{Module: module, Node: n})
				}
			}
		}
		return slices.Clip(sites)
	})
}

// IsInitializer reports whether a method may get an instance that is not finished.
func IsInitializer(method *project.Callable) bool {
	return slices.Contains([]string{"__init__", "__new__", "__post_init__", "__setstate__"}, method.Node.Name())
}

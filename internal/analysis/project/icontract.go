package project

import (
	"slices"

	"asbefore/internal/python/pyast"
)

// This file reads what icontract makes of a class: its invariant wraps the public methods, and its base DBC wraps those
// that override others. Such a class is opaque, unless Project.ChecksContracts is set.

// inheritedSpecials are the methods of object that icontract wraps too.
var inheritedSpecials = pyast.Names(`__init__ __eq__ __ne__ __lt__ __le__ __gt__ __ge__ __hash__ __str__ __delattr__`)

// isIcontracts reports whether an expression is one of icontract's names, in a project whose contracts are checked.
func (c *Class) isIcontracts(n *pyast.Node, name string) bool {
	return c.Module.Project.ChecksContracts && (IsExternal(c.Module.resolve(n), "icontract."+name) ||
		n.Is(pyast.Attribute) && n.Attr() == name && IsExternal(c.Module.resolve(n.Value()), "icontract"))
}

// isContractBase reports whether a base is icontract's DBC, or a metaclass its DBCMeta.
func (c *Class) isContractBase(n *pyast.Node) bool {
	return c.isIcontracts(n, "DBC") || c.isIcontracts(n, "DBCMeta")
}

// isInvariant reports whether a decorator is icontract's invariant, as checked around calls alone.
func (c *Class) isInvariant(n *pyast.Node) bool {
	isOption := func(keyword *pyast.Node) bool { return keyword.ArgName() == "check_on" || keyword.ArgName() == "" }
	return n.Is(pyast.Call) && len(n.Args()) < 3 && c.isIcontracts(n.Func(), "invariant") &&
		!slices.ContainsFunc(n.Keywords(), isOption)
}

// anyAncestor reports whether the class, or one of the project's that it derives from, passes a test.
func (c *Class) anyAncestor(test func(*Class) bool) bool {
	return test(c) || slices.ContainsFunc(c.order, func(entry Value) bool {
		ancestor, ok := entry.(*Class)
		return ok && test(ancestor)
	})
}

func (c *Class) hasInvariant() bool {
	return c.anyAncestor(func(own *Class) bool { return slices.ContainsFunc(own.Node.Decorators(), own.isInvariant) })
}

// readInvariants makes unknown the methods that icontract wraps, and that have no def. It reports false if there may be
// more of those, or if the class inherits a method that is wrapped for it alone.
func (c *Class) readInvariants(kind ClassKind) bool {
	if !c.hasInvariant() {
		return true
	}
	isRoot := true
	for _, base := range c.Bases {
		if parent, ok := base.(*Class); ok && parent.hasInvariant() {
			isRoot = false
		} else if !IsExternal(base, "builtins.object", "abc.ABC", "typing.Generic") {
			return false
		}
	}
	if isRoot {
		c.generateMissing(inheritedSpecials)
	}
	if kind == Dataclass { // its constructor is wrapped too
		c.generated["__post_init__"] = true
	}
	return true
}

// contractWrapper returns the decorator or the base of a method's class that stands for icontract's wrapper
// around the method, or nil.
func (c *Callable) contractWrapper() *pyast.Node {
	class, name := c.Class, c.Node.Name()
	if class == nil || !c.Module.Project.ChecksContracts {
		return nil
	}
	inheritsContracts := class.anyAncestor(func(own *Class) bool {
		isMetaclass := func(keyword *pyast.Node) bool { return own.isContractBase(keyword.Value()) }
		return slices.ContainsFunc(own.Node.Bases(), own.isContractBase) ||
			slices.ContainsFunc(own.Node.Keywords(), isMetaclass)
	})
	overrides := !c.IsConstructor() && class.anyAncestor(func(own *Class) bool {
		return own != class && own.Node.Scope.Has(name)
	})
	isChecked := !IsPrivate(name) && name != "__repr__" && c.Binding != StaticMethod && c.Binding != ClassMethod
	if inheritsContracts && overrides || isChecked && class.hasInvariant() {
		isOther := func(n *pyast.Node) bool { return !class.isInvariant(n) }
		return slices.Concat(slices.DeleteFunc(slices.Clone(class.Node.Decorators()), isOther), class.Node.Bases())[0]
	}
	return nil
}

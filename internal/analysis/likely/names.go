package likely

import (
	"slices"
	"strings"

	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// This file judges syntax by the names in it, without asking where they come from.

// Decorated reports whether a def or class has a decorator, called or not, that ends in one of the names.
func Decorated(stmt *pyast.Node, names ...string) bool {
	return slices.ContainsFunc(stmt.Decorators(), func(d *pyast.Node) bool {
		if d.Is(pyast.Call) {
			d = d.Func()
		}
		return slices.Contains(names, d.LastName())
	})
}

// mentions reports whether some code has a variable or an attribute of that name.
func mentions(n *pyast.Node, name string) bool {
	return syntax.HasLastName(n, map[string]bool{name: true})
}

// CalledName returns the last name of what a call calls, or "".
func CalledName(n *pyast.Node) string {
	if !n.Is(pyast.Call) {
		return ""
	}
	callee := n.Func()
	if callee.Is(pyast.Subscript) {
		callee = callee.Value()
	}
	return callee.LastName()
}

// IsPropertyName recognises the names of property and its kin, such as cached_property.
func IsPropertyName(name string) bool { return strings.HasSuffix(strings.ToLower(name), "property") }

func isProperty(def *pyast.Node) bool {
	return slices.ContainsFunc(def.Decorators(), func(d *pyast.Node) bool {
		name := d.LastName()
		return IsPropertyName(name) || name == "getter" || name == "setter"
	})
}

// keyword returns the argument that a call passes under a name, or nil.
func keyword(call *pyast.Node, name string) *pyast.Node {
	for _, k := range call.Keywords() {
		if k.ArgName() == name {
			return k.Value()
		}
	}
	return nil
}

package surface

import (
	"slices"
	"strings"

	"asbefore/internal/python/pyast"
)

// Decorated reports whether a def or class has a decorator, called or not, that ends in one of the names.
func Decorated(stmt *pyast.Node, names ...string) bool {
	return slices.ContainsFunc(stmt.Decorators(), func(d *pyast.Node) bool {
		if d.Is(pyast.Call) {
			d = d.Func()
		}
		return slices.Contains(names, d.LastName())
	})
}

// IsRecord reports whether a decorator of dataclasses or attrs makes a class's constructor and comparisons from its fields.
func IsRecord(class *pyast.Node) bool {
	return Decorated(class, "dataclass", "define", "frozen", "mutable", "s", "attrs")
}

// LastPart returns what follows the last dot of a name, or all of one that has none.
func LastPart(dotted string) string { return dotted[strings.LastIndexByte(dotted, '.')+1:] }

func mentions(n *pyast.Node, names ...string) bool {
	return n.Any(func(part *pyast.Node) bool { return slices.Contains(names, part.LastName()) })
}

package surface

import (
	"path"
	"slices"
	"strings"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// LastName returns the identifier that ends a name or an attribute, or "".
func LastName(n *pyast.Node) string {
	if n.Is("Name", "Attribute") {
		return n.Word("id") + n.Word("attr")
	}
	return ""
}

// Decorated reports whether a def or class has a decorator, called or not, that ends in one of the names.
func Decorated(stmt *pyast.Node, names ...string) bool {
	return slices.ContainsFunc(stmt.List("decorator_list"), func(d *pyast.Node) bool {
		if d.Is("Call") {
			d = d.Child("func")
		}
		return slices.Contains(names, LastName(d))
	})
}

// IsRecord reports whether a decorator of dataclasses or attrs makes a class's constructor and comparisons from its fields.
func IsRecord(class *pyast.Node) bool {
	return Decorated(class, "dataclass", "define", "frozen", "mutable", "s", "attrs")
}

// LastPart returns what follows the last dot of a name, or all of one that has none.
func LastPart(dotted string) string { return dotted[strings.LastIndexByte(dotted, '.')+1:] }

// IsPackage reports whether a module is a package's __init__.py.
func IsPackage(m *project.Module) bool { return path.Base(m.Path) == "__init__.py" }

func mentions(n *pyast.Node, names ...string) bool {
	return n.Any(func(part *pyast.Node) bool { return slices.Contains(names, LastName(part)) })
}

package project

import (
	"strings"

	"asbefore/internal/python/pyast"
)

// Setting returns the public table or class attribute that a name or an attribute reads. Resolve gives the value that
// the project puts there, but users may change it, so two with equal values do not mean the same.
func (m *Module) Setting(n *pyast.Node) (Variable, bool) {
	if !n.Is(pyast.Name, pyast.Attribute) {
		return Variable{}, false
	}
	v, name := m.Resolve(n), n.LastName()
	if table, ok := v.(Table); ok {
		return table.Variable, !IsPrivate(table.Name)
	}
	class, ok := m.Resolve(n.Value()).(*Class)
	if !ok || v == nil || strings.HasPrefix(name, "_") || IsDefinition(v, name) {
		return Variable{}, false
	}
	return Variable{Module: class.Module, Name: class.Name + "." + name}, true
}

// IsDefinition reports whether what a class has under a name is a method, a nested class or an enum's member.
func IsDefinition(v Value, name string) bool {
	switch v := v.(type) {
	case *Callable:
		return true
	case *Class:
		return strings.HasSuffix(v.Name, "."+name)
	case *Member:
		return v.Class.Node.Scope.Has(name)
	}
	return false
}

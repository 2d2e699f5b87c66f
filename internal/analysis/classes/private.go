package classes

import (
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/reflection"
	"asbefore/internal/python/pyast"
)

// TakesInstance reports whether a callable is a method or property of a class, with the instance as its first
// parameter.
func TakesInstance(c *project.Callable, class *project.Class) bool {
	bindings := []project.Binding{project.Method, project.Getter, project.Setter, project.Deleter}
	return c.Class == class && slices.Contains(bindings, c.Binding) &&
		len(c.Node.Params()) > 0 && c.Node.Params()[0].Kind <= pyast.Positional
}

// PrivateAttributes returns the sorted private names that a class's construction stores on the instance.
func PrivateAttributes(class *project.Class) (names []string) {
	for _, method := range Construction(class) {
		method.Node.Walk(func(n *pyast.Node) bool {
			isStore := n.Is(pyast.Attribute) && n.Ctx() == pyast.Store && project.IsReceiver(n.Value())
			if isStore && project.IsPrivate(n.Attr()) && !strings.Contains(n.Attr(), "__") {
				names = append(names, n.Attr())
			}
			return true
		})
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Encapsulates reports whether only a class's own methods can reach an attribute of an instance, and each only that of
// its own receiver. The class must have a Construction.
func Encapsulates(class *project.Class, name string) bool {
	if _, certain := Stores(class, name); !certain || reflection.MayCopyIntoObjects(class.Module.Project) {
		return false
	}
	return !slices.ContainsFunc(class.Module.Project.Mentioning(name), func(m *project.Module) bool {
		return MayReachUnnamed(m, name) ||
			slices.ContainsFunc(m.Attributes(name), func(n *pyast.Node) bool { return !isOwnAccess(class, m, n) })
	})
}

// MayReachUnnamed reports whether a module may reach an attribute by a string or a pattern.
func MayReachUnnamed(m *project.Module, name string) bool {
	takesByPattern := func(n *pyast.Node) bool { return n.Is(pyast.MatchClass) && len(n.KwdPatterns()) > 0 }
	return m.Err != nil || spellsInString(m, name) || m.Tree.Any(takesByPattern)
}

// spellsInString reports whether a name is part of a str or bytes literal of a module, outside any __slots__.
func spellsInString(m *project.Module, name string) (found bool) {
	m.Tree.Walk(func(n *pyast.Node) bool {
		found = found || n.Is(pyast.Constant) && strings.Contains(string(n.Literal.Text), name)
		isSlots := n.Is(pyast.Assign) && len(n.Targets()) == 1 && n.FirstTarget().ID() == "__slots__"
		return !isSlots || len(m.Attributes("__slots__")) > 0
	})
	return found
}

// isOwnAccess reports whether an attribute is that of the receiver of one of a class's methods, or of another class's.
func isOwnAccess(class *project.Class, m *project.Module, n *pyast.Node) bool {
	owner := n.Value()
	if !project.IsReceiver(owner) {
		return false
	}
	def := owner.In.Owner(owner.ID()).Node
	if !project.IsDef(def) {
		return false
	}
	method, _ := m.Defined(def).(*project.Callable)
	if method == nil || method.Node != def || method.Class == nil || !TakesInstance(method, method.Class) {
		return false
	}
	rebinds := def.Any(func(part *pyast.Node) bool { return part.ID() == owner.ID() && part.Ctx() != pyast.Load })
	return !rebinds && !IsLent(method) && (method.Class != class || n.Ctx() != pyast.Del)
}

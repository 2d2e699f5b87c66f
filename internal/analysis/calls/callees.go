package calls

import (
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// NamesCallee reports whether a part of a callable names a function of the project that passes a test. It takes
// annotations at their word and misses what is passed around, so it can guide a choice and prove nothing.
func NamesCallee(c *project.Callable, part *pyast.Node, test func(*project.Callable) bool) bool {
	return part.Any(func(n *pyast.Node) bool {
		if !n.Is(pyast.Name, pyast.Attribute) || n.In == nil {
			return false
		}
		callee, _ := meaningIn(c, n).(*project.Callable)
		return callee != nil && test(callee)
	})
}

// meaningIn is Resolve, for a callable's nested functions and imports too, and for the methods of its parameters.
func meaningIn(c *project.Callable, n *pyast.Node) project.Value {
	m, name := c.Module, n.LastName()
	if v := m.Resolve(n); v != nil {
		return v
	}
	if n.Is(pyast.Name) {
		if nested := m.Callable(c.Name + ".<locals>." + name); nested != nil {
			return nested
		}
		for _, alias := range m.ImportsOf(name) {
			if alias.In == c.Node.Scope {
				imported, _ := m.Imported(m.Parent(alias), alias)
				return imported
			}
		}
		return nil
	}
	owner := n.Value()
	class, _ := m.Resolve(owner).(*project.Class)
	if project.IsReceiver(owner) {
		class = c.Class
	}
	for _, param := range c.Node.Params() {
		if class == nil && param.Name == owner.ID() {
			class = m.Annotation(param.Annotation).Class
		}
	}
	if class == nil {
		return nil
	}
	found, _ := class.Lookup(name)
	return found
}

// OfItself returns the calls in a function that name it.
func OfItself(c *project.Callable) (found []*pyast.Node) {
	for _, stmt := range c.Node.Body() {
		stmt.Walk(func(n *pyast.Node) bool {
			if n.Is(pyast.Call) && n.Func().Is(pyast.Name) && c.Module.Resolve(n.Func()) == project.Value(c) {
				found = append(found, n)
			}
			return true
		})
	}
	return found
}

// InTailPosition returns the calls whose result some statements return, with no loop, handler or context left to
// finish.
func InTailPosition(list []*pyast.Node) (found []*pyast.Node) {
	for _, n := range list {
		switch n.Kind {
		case pyast.If, pyast.IfExp:
			found = append(found, InTailPosition(slices.Concat(n.Body(), n.OrElse()))...)
		case pyast.Return:
			found = append(found, InTailPosition(n.List(pyast.FieldValue))...)
		case pyast.Call:
			found = append(found, n)
		}
	}
	return found
}

// MethodsNamed returns the methods of that name in all the project's classes.
func MethodsNamed(p *project.Project, name string) (methods []*project.Callable) {
	for _, m := range p.Defining(name) {
		for _, c := range m.Callables() {
			if c.Class != nil && c.Node.Binds() == name {
				methods = append(methods, c)
			}
		}
	}
	return methods
}

package surface

import (
	"path"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// Member returns what a name means on a module or class, whether or not it is public there.
func (s *Surface) Member(owner Definition, name string) (Definition, bool) {
	switch owner.Kind {
	case External:
		owner.Origin += "." + name
		return owner, true
	case Class:
		return s.classMember(owner, name)
	case Module:
		space := s.namespace(owner)
		if b := space.bindings[name]; b != nil && !b.busy {
			return s.follow(space, name, b), true
		}
		if sub := s.submodule(owner.Module, name); sub != nil {
			return moduleDefinition(sub), true
		}
		if slices.Contains(space.all, name) && s.Open(owner) {
			return Definition{Kind: External, Origin: owner.Origin + "." + name, Module: owner.Module, Node: owner.Node}, true
		}
	}
	return Definition{}, false
}

// Open reports whether a module may have names that its source does not show.
func (s *Surface) Open(module Definition) bool {
	space := s.namespace(module)
	return module.Node == nil || space.starred || space.bindings["__getattr__"] != nil ||
		s.reflective.Get(module.Node, func() bool { return mentions(module.Node, "globals") })
}

// Starred reports whether a module has a star import that cannot be followed.
func (s *Surface) Starred(module Definition) bool { return s.namespace(module).starred }

func (s *Surface) submodule(m *project.Module, name string) *project.Module {
	if !m.IsPackage() {
		return nil
	}
	if sub := s.project.Module(path.Join(path.Dir(m.Path), name, "__init__.py")); sub != nil {
		return sub
	}
	return s.project.Module(path.Join(path.Dir(m.Path), name+".py"))
}

// classMember prefers what a class body binds, in any ancestor, to what a method assigns.
func (s *Surface) classMember(class Definition, name string) (Definition, bool) {
	for _, instance := range []bool{false, true} {
		for _, ancestor := range s.Lineage(class) {
			if ancestor.Kind != Class {
				continue
			}
			space := s.namespace(ancestor)
			if b := space.bindings[name]; b != nil && b.instance == instance && !b.busy {
				return s.follow(space, name, b), true
			}
		}
	}
	return Definition{}, false
}

// follow returns the definition behind a binding.
func (s *Surface) follow(space *namespace, name string, b *binding) Definition {
	b.busy = true
	defer func() { b.busy = false }()
	m, inClass := space.owner.Module, space.owner.Kind == Class
	d := Definition{Kind: Attribute, Origin: space.owner.Origin + "." + name, Module: m, Node: b.stmt, Value: b.value, Instance: b.instance}
	switch {
	case b.alias != nil:
		return s.imported(m, b)
	case b.stmt.Is(pyast.ClassDef):
		d.Kind = Class
	case project.IsDef(b.stmt) && !inClass:
		d.Kind = Function
	case project.IsDef(b.stmt):
		d.Kind = Method
		if cached := Decorated(b.stmt, "cached_property"); cached || isProperty(b.stmt) {
			d.Kind, d.Writable = Property, b.writable || cached
		}
	case b.instance:
	case inClass && b.value.Is(pyast.Call) && b.value.Func().LastName() == "property":
		d.Kind, d.Value = Property, nil
		d.Writable = b.writable || len(b.value.Args()) > 1 ||
			slices.ContainsFunc(b.value.Keywords(), func(k *pyast.Node) bool { return k.ArgName() == "fset" })
	default:
		if target, ok := s.Resolve(m, b.value); ok && slices.Contains([]Kind{Module, Class, Function, Method, Property}, target.Kind) {
			if target.Kind == Function && inClass {
				target.Kind = Method
			}
			return target
		}
	}
	return d
}

func isProperty(def *pyast.Node) bool {
	return slices.ContainsFunc(def.Decorators(), func(d *pyast.Node) bool {
		return strings.HasSuffix(strings.ToLower(d.LastName()), "property") || slices.Contains([]string{"getter", "setter"}, d.LastName())
	})
}

func (s *Surface) imported(m *project.Module, b *binding) Definition {
	origin := b.stmt.ModuleName() + "." + b.name
	switch {
	case b.from != nil && b.name == "":
		return moduleDefinition(b.from)
	case b.from != nil:
		if d, ok := s.Member(moduleDefinition(b.from), b.name); ok {
			return d
		}
		origin = b.from.Name + "." + b.name
	case b.stmt.Is(pyast.Import) && b.alias.AsName() == "":
		origin = b.alias.Binds()
	case b.stmt.Is(pyast.Import):
		origin = b.alias.Name()
	}
	return Definition{Kind: External, Origin: origin, Module: m, Node: b.stmt}
}

// Resolve returns what a name, or a chain of attributes on one, means in a module or one of its class bodies.
func (s *Surface) Resolve(m *project.Module, n *pyast.Node) (Definition, bool) {
	if n.Is(pyast.Attribute) {
		if owner, ok := s.Resolve(m, n.Value()); ok {
			return s.Member(owner, n.Attr())
		}
	}
	if !n.Is(pyast.Name) || n.In == nil {
		return Definition{}, false
	}
	name := n.ID()
	switch owner := n.In.Owner(name); owner.Kind {
	case pyast.ClassScope:
		space := s.namespace(classDefinition(m, owner.Node))
		if b := space.bindings[name]; b != nil && !b.busy && b.stmt.Line <= n.Line {
			return s.follow(space, name, b), true
		}
	case pyast.FunctionScope, pyast.ComprehensionScope, pyast.TypeScope:
		return Definition{}, false
	}
	if d, ok := s.Member(moduleDefinition(m), name); ok {
		return d, true
	}
	return Definition{Kind: External, Origin: "builtins." + name, Module: m, Node: n}, s.project.Python.IsBuiltin(name)
}

func classDefinition(m *project.Module, node *pyast.Node) Definition {
	return Definition{Kind: Class, Origin: m.Name + "." + m.Defined(node).(*project.Class).Name, Module: m, Node: node}
}

// Bases returns a class's direct bases, without their type arguments. One that cannot be followed is an External
// with no Origin.
func (s *Surface) Bases(class Definition) (bases []Definition) {
	written := class.Node.Bases()
	if len(written) == 1 && written[0].Is(pyast.Call) && written[0].Func().LastName() == "with_metaclass" && written[0].FirstArg() != nil {
		written = written[0].Args()[1:]
	}
	for _, n := range written {
		if n.Is(pyast.Subscript) {
			n = n.Value()
		}
		base, ok := s.Resolve(class.Module, n)
		if ok && base.Kind == Attribute {
			base, ok = s.Resolve(base.Module, base.Value)
		}
		if !ok || base.Kind != Class && base.Kind != External || base == class {
			base = Definition{Kind: External, Module: class.Module, Node: n}
		}
		bases = append(bases, base)
	}
	return bases
}

// Lineage returns a class and its ancestors, in the order of look-up. It ends at each External.
func (s *Surface) Lineage(class Definition) []Definition {
	key := scope{class.Module, class.Node}
	if class.Kind != Class {
		return []Definition{class}
	} else if known := s.lineages[key]; known != nil {
		return known
	}
	order := []Definition{class}
	s.lineages[key] = order // what a class that derives from itself sees
	var chains [][]Definition
	for _, base := range s.Bases(class) {
		chains = append(chains, s.Lineage(base))
	}
	for len(chains) > 0 {
		// This is C3. Where Python would refuse the bases, the first one goes next.
		next := chains[max(0, slices.IndexFunc(chains, func(chain []Definition) bool {
			return !slices.ContainsFunc(chains, func(other []Definition) bool { return slices.Contains(other[1:], chain[0]) })
		}))][0]
		order = append(order, next)
		for i, chain := range chains {
			chains[i] = slices.DeleteFunc(slices.Clone(chain), func(d Definition) bool { return d == next })
		}
		chains = slices.DeleteFunc(chains, func(chain []Definition) bool { return len(chain) == 0 })
	}
	s.lineages[key] = order
	return order
}

package surface

import (
	"maps"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

func (s *Surface) readImport(space *namespace, stmt, alias *pyast.Node) {
	b := &binding{stmt: stmt, alias: alias, name: alias.Name()}
	if b.name == "*" {
		s.readStar(space, stmt, alias)
		return
	}
	if stmt.Is(pyast.Import) {
		b.name = ""
	}
	if stmt.Is(pyast.Import) && alias.AsName() == "" {
		b.from = s.project.Import(alias.Binds())
	} else {
		b.from = source(space.owner.Module, stmt, alias)
	}
	space.bindings[alias.Binds()] = b
	if alias.Binds() == "__all__" {
		space.all, space.closed = s.allOf(b.from)
	}
}

// source returns the project's module that an import reads, or nil.
func source(m *project.Module, stmt, alias *pyast.Node) (from *project.Module) {
	if loads := m.Loads(stmt, alias); len(loads) > 0 {
		from, _ = loads[0].(*project.Module)
	}
	return from
}

func (s *Surface) readStar(space *namespace, stmt, alias *pyast.Node) {
	from := source(space.owner.Module, stmt, alias)
	if from == nil || from.Err != nil {
		space.starred = true
		return
	}
	other := s.namespace(moduleDefinition(from))
	names := slices.Clone(other.all)
	if !other.closed {
		space.starred = space.starred || other.starred
		names = slices.AppendSeq(names, maps.Keys(other.bindings))
	}
	for _, name := range names {
		if from != space.owner.Module && (!strings.HasPrefix(name, "_") || slices.Contains(other.all, name)) {
			old := space.bindings[name]
			offered := s.Offers(from, name) || old != nil && s.Offers(space.owner.Module, name)
			space.bindings[name] = &binding{stmt: stmt, alias: alias, from: from, name: name, offered: offered}
		}
	}
}

func (s *Surface) allOf(m *project.Module) (names []string, whole bool) {
	if m == nil {
		return nil, false
	}
	space := s.namespace(moduleDefinition(m))
	return slices.Clone(space.all), space.closed
}

// listed returns the names in an expression for __all__, and whether it could read them all.
func (s *Surface) listed(space *namespace, n *pyast.Node) (names []string, whole bool) {
	var parts []*pyast.Node
	switch text, literal := project.StringLiteral(n); {
	case literal:
		return []string{text}, true
	case n.Is(pyast.List, pyast.Tuple, pyast.Set):
		parts = n.Elts()
	case n.Is(pyast.Starred):
		parts = n.List(pyast.FieldValue)
	case n.Is(pyast.BinOp) && n.Op() == pyast.Add:
		parts = []*pyast.Node{n.Left(), n.Right()}
	case n.Is(pyast.Call) && slices.Contains([]string{"list", "tuple", "sorted"}, n.Func().LastName()):
		parts = n.Args()
	case n.Is(pyast.Call) && n.Func().LastName() == "split" && len(n.Args()) == 0:
		text, literal = project.StringLiteral(n.Func().Value())
		return strings.Fields(text), literal
	case n.Is(pyast.Name) && n.ID() == "__all__":
		return slices.Clone(space.all), space.closed
	case n.Is(pyast.Attribute) && n.Attr() == "__all__":
		if d, ok := s.Resolve(space.owner.Module, n.Value()); ok && d.Kind == Module {
			return s.allOf(d.Module)
		}
		return nil, false
	default:
		if d, ok := s.Resolve(space.owner.Module, n); ok && d.Kind == Attribute && strings.HasSuffix(d.Origin, ".__all__") {
			return s.allOf(d.Module)
		}
		return nil, false
	}
	whole = true
	for _, part := range parts {
		more, known := s.listed(space, part)
		names, whole = append(names, more...), whole && known
	}
	return names, whole
}

// amendAll follows +=, append, extend and remove on __all__.
func (s *Surface) amendAll(space *namespace, stmt *pyast.Node) {
	target, method, operand := stmt.Target(), "extend", stmt.Value()
	if stmt.Is(pyast.Expr) && operand.Is(pyast.Call) {
		target, method, operand = operand.Func().Value(), operand.Func().Attr(), operand.FirstArg()
	}
	if !target.Is(pyast.Name) || target.ID() != "__all__" || operand == nil {
		return
	}
	names, whole := s.listed(space, operand)
	if method == "remove" {
		space.all = slices.DeleteFunc(slices.Clone(space.all), func(name string) bool { return slices.Contains(names, name) })
	} else {
		space.all, space.closed = slices.Concat(space.all, names), space.closed && whole
	}
}

package likely

import (
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// Import is how a binding takes its value from another module.
type Import struct {
	Alias *pyast.Node
	From  *project.Module // nil if it is not in the project
	Name  string          // what is taken from there; "" for the module itself

	// The rest is set only for a star import.
	Listed   bool     // the name is in From's __all__
	Original *Binding // the name's binding in From, or nil
	Replaced *Binding // the binding that the import overwrote, or nil
}

func (r *resolver) readImport(space *Namespace, i project.Import) {
	from, _ := i.Source().(*project.Module)
	if i.Alias.Name() == "*" {
		r.readStar(space, i, from)
		return
	}
	taken := &Import{Alias: i.Alias, From: from}
	if i.Statement.Is(pyast.ImportFrom) {
		taken.Name = i.Alias.Name()
	}
	space.Bindings[i.Alias.Binds()] = &Binding{Module: i.Module, Statement: i.Statement, Import: taken}
	if i.Alias.Binds() == "__all__" {
		space.All, space.AllIsComplete = r.allOf(from)
	}
}

func (r *resolver) readStar(space *Namespace, i project.Import, from *project.Module) {
	if from == nil || from.Err != nil {
		space.HasUnknownStar = true
		return
	}
	if from == i.Module {
		return
	}
	source := r.namespace(ModuleOf(from))
	listed := map[string]bool{} // has each name that is taken
	if !source.AllIsComplete {
		space.HasUnknownStar = space.HasUnknownStar || source.HasUnknownStar
		for name := range source.Bindings {
			if !strings.HasPrefix(name, "_") {
				listed[name] = false
			}
		}
	}
	for _, name := range source.All {
		listed[name] = true
	}
	for name, isListed := range listed {
		taken := &Import{
			Alias: i.Alias, From: from, Name: name,
			Listed: isListed, Original: source.Bindings[name], Replaced: space.Bindings[name],
		}
		space.Bindings[name] = &Binding{Module: i.Module, Statement: i.Statement, Import: taken}
	}
}

// allOf returns what is known of a module's __all__.
func (r *resolver) allOf(m *project.Module) (names []string, complete bool) {
	if m == nil {
		return nil, false
	}
	space := r.namespace(ModuleOf(m))
	return slices.Clone(space.All), space.AllIsComplete
}

// namesIn returns the names in an expression for __all__, and whether it could read them all.
func (r *resolver) namesIn(space *Namespace, n *pyast.Node) (names []string, complete bool) {
	if text, literal := project.StringLiteral(n); literal {
		return []string{text}, true
	}
	var parts []*pyast.Node
	switch called := n.Func().LastName(); {
	case n.Is(pyast.List, pyast.Tuple, pyast.Set):
		parts = n.Elts()
	case n.Is(pyast.Starred):
		parts = []*pyast.Node{n.Value()}
	case n.Is(pyast.BinOp) && n.Op() == pyast.Add:
		parts = []*pyast.Node{n.Left(), n.Right()}
	case called == "list" || called == "tuple" || called == "sorted":
		parts = n.Args()
	case called == "split" && len(n.Args()) == 0:
		text, literal := project.StringLiteral(n.Func().Value())
		return strings.Fields(text), literal
	case n.ID() == "__all__":
		return slices.Clone(space.All), space.AllIsComplete
	default:
		return r.allOf(r.ownerOfAll(space.owner.Module, n))
	}
	complete = true
	for _, part := range parts {
		more, known := r.namesIn(space, part)
		names, complete = append(names, more...), complete && known
	}
	return names, complete
}

// ownerOfAll returns the module whose __all__ an expression gives, or nil.
func (r *resolver) ownerOfAll(m *project.Module, n *pyast.Node) *project.Module {
	if n.Attr() == "__all__" {
		if owner := r.resolve(m, n.Value()); owner.Kind == Module {
			return owner.Module
		}
	} else if d := r.resolve(m, n); d.Kind == Attribute && d.OriginName() == "__all__" {
		return d.Module
	}
	return nil
}

// updateAll follows +=, append, extend and remove on __all__.
func (r *resolver) updateAll(space *Namespace, stmt *pyast.Node) {
	target, method, operand := stmt.Target(), "extend", stmt.Value()
	if call := stmt.Value(); stmt.Is(pyast.Expr) && call.Is(pyast.Call) {
		target, method, operand = call.Func().Value(), call.Func().Attr(), call.FirstArg()
	}
	if !target.Is(pyast.Name) || target.ID() != "__all__" || operand == nil {
		return
	}
	names, complete := r.namesIn(space, operand)
	if method == "remove" {
		removed := func(name string) bool { return slices.Contains(names, name) }
		space.All = slices.DeleteFunc(slices.Clone(space.All), removed)
		return
	}
	space.All, space.AllIsComplete = slices.Concat(space.All, names), space.AllIsComplete && complete
}

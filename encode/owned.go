package encode

import (
	"slices"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/reflection"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// An instance owns a private list that its constructor makes, that no method replaces, and that no other code gets.
// Under a Relation, such a list is held by value, and an equation speaks of its items as a tuple:
//
//	self._total == sum(self._weights)
//
// The analysis only proposes the lists. A method that lets one escape, or puts an item of another type in it, is
// refused.

// Owning returns the representation with its lists held by value, or nil if it has none.
func (r *Representation) Owning() *Representation { return r.owning }

func (r *Representation) findOwned() {
	owning := *r
	for side, class := range r.classes {
		if reflection.ImportsLibrary(class.Module.Project, func(name string) bool { return name == "copy" }) {
			return // a shallow copy would share the list
		}
		owning.owned[side] = map[string]project.Type{}
		for _, name := range r.Attributes[side] {
			stores, _ := classes.Stores(class, name)
			if len(stores) != 1 || stores[0].Node.In != classes.Construction(class)[0].Node.Scope {
				continue
			}
			m := stores[0].Module
			if stmt := m.Parent(stores[0].Node); stmt.Value().Is(pyast.List, pyast.ListComp) {
				owning.owned[side][name], r.owning = m.Annotation(stmt.Annotation()), &owning
			}
		}
	}
}

// tiesListToRest reports whether an equation says more of an owned list than that the other version has it too. A
// shallow copy of the instance shares the list and not the rest, so a change through one would break that for the
// other.
func (r *Relation) tiesListToRest(side int) bool {
	isList := func(side int) func(*term.Term) bool {
		return func(v *term.Term) bool {
			at := slices.Index(r.Placeholders(side), v)
			if at < 0 {
				return false
			}
			_, isOwned := r.owned[side][r.Attributes[side][at]]
			return isOwned
		}
	}
	return slices.ContainsFunc(r.Equations, func(e Equation) bool {
		return slices.ContainsFunc(term.Vars(e[side]), isList(side)) && (!isList(0)(e[0]) || !isList(1)(e[1]))
	})
}

// ownedType returns the type of a list's items as a tuple, or nil for an attribute that is not owned.
func (l *heap) ownedType(name string) *types.Type {
	declared, isOwned := l.options.Relation.owned[l.private.side][name]
	if !isOwned {
		return nil
	}
	if t := l.infer().Annotated(declared); t.Kind == types.List && t.Args[0].IsFrozen() {
		return types.Of(types.Tuple, t.Args[0])
	}
	return types.Of(types.Tuple, types.UnknownType)
}

// stateType returns the type of an attribute that is not owned. One that is computed from an owned list's items has
// none by its writers alone, so it is given that of the constant that it starts as. Every method must keep that.
func (l *heap) stateType(class *project.Class, name string) *types.Type {
	t := l.infer().Field(class, name, types.Later)
	if t.Kind != types.Unknown || len(l.options.Relation.owned[l.private.side]) == 0 {
		return t
	}
	stores, _ := classes.Stores(class, name)
	for _, site := range stores {
		first := site.Module.Parent(site.Node).Value()
		if site.Node.In.Node.Name() == "__init__" && first.Is(pyast.Constant) && first.Literal.Kind == pyval.KindInt {
			return types.IntType
		}
	}
	return t
}

// ownedItems returns what an owned list now holds. Seen are the other attributes' lists.
func (l *heap) ownedItems(name string, seen *[]ref) Value {
	r, isHeld := l.resolve(l.st.vars[l.private.slotOf(name)]).(ref)
	if !isHeld || l.typeOf(r).Kind != types.List || slices.Contains(*seen, r) {
		if !l.retry {
			panic(l.refusal("the list in " + name + ", which other code may hold"))
		}
		return Sequence(types.NeverType, term.Display())
	}
	*seen = append(*seen, r)
	l.noteSum(r)
	return l.items(r)
}

// regainItems gives an owned list the items that other calls may have left in it.
func (l *heap) regainItems(name string, items Scalar) {
	k := l.private.slotOf(name)
	o := object{typ: types.Of(types.List, items.Type.Item()), fields: []*term.Term{payload(items)}}
	if r, isHeld := l.st.vars[k].(ref); isHeld {
		l.st.objects[r] = o
	} else {
		l.st.vars[k] = l.allocate(o)
	}
	l.assume(term.Eq(SumOf(term.Display()), term.Int(0)))
}

// SumOf is the sum of some ints. All that a prover knows of it is what noteSum says.
func SumOf(items *term.Term) *term.Term {
	return term.Pure(pyop.Function("sum").Of(1), term.IntSort, term.Box(term.TagTuple, items))
}

// ownedSum lowers sum(self._items) for an owned list of ints. It returns nil for any other call.
func (l folder) ownedSum(n *pyast.Node) Value {
	if l.private == nil || l.inModel() || l.consumer(n) != "sum" || !project.IsReceiver(n.FirstArg().Value()) ||
		l.ownedType(n.FirstArg().Attr()) == nil {
		return nil
	}
	list := l.expr(n.FirstArg())
	if t := l.typeOf(list); t.Kind != types.List || t.Args[0].Kind != types.Int {
		return l.call(l.expr(n.Func()), positional(list))
	}
	return Int(SumOf(payload(l.items(list))))
}

// noteSum states the sum of a list of ints that has just changed, by the sums of its parts.
func (l *heap) noteSum(r ref) {
	if o := l.st.objects[r]; l.private != nil && o.typ.Kind == types.List && o.typ.Args[0].Is(types.Int, types.Never) &&
		len(l.options.Relation.owned[l.private.side]) > 0 {
		l.assume(term.Eq(SumOf(o.fields[0]), sumByParts(o.fields[0])))
	}
}

func sumByParts(items *term.Term) *term.Term {
	zero, one := term.Int(0), term.Int(1)
	sum := zero
	switch items.Op {
	case term.OpDisplay:
		for _, item := range items.Args {
			sum = term.Add(sum, term.Unbox(term.TagInt, item))
		}
	case term.OpConcat:
		for _, part := range items.Args {
			sum = term.Add(sum, sumByParts(part))
		}
	case term.OpSlice:
		whole, from, to := items.Args[0], items.Args[1], items.Args[2]
		size := term.Len(whole)
		without := func(at *term.Term) *term.Term {
			return term.Sub(sumByParts(whole), term.Unbox(term.TagInt, term.At(whole, at)))
		}
		spans := func(first, end *term.Term) *term.Term {
			return term.And(term.Eq(from, first), term.Eq(to, end), term.Lt(zero, size))
		}
		last := term.Sub(size, one)
		sum = term.Ite(spans(zero, last), without(last), term.Ite(spans(one, size), without(zero), SumOf(items)))
		isEmpty := term.And(term.Eq(from, to), term.Le(zero, from), term.Le(from, size))
		sum = term.Ite(term.Or(spans(zero, last), spans(one, size), term.Not(isEmpty)), sum, zero)
	default:
		sum = SumOf(items)
	}
	return sum
}

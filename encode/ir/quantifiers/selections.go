package quantifiers

import (
	"slices"

	"asbefore/encode/ir/term"
)

// This file says where the items come from in a sequence that is picked from another: by a filter, by several
// comprehension clauses, or by sorting.
//
// The positions that an item comes from and goes to are each other's inverse on all ints, as they can always be made
// to be. A prover then sees at once that going there and back names nothing new, and stops instantiating. For the same
// reason each position stays where it is if the two sequences may be one, as when both are empty.

// filter is a sequence of those items for which a test holds, of each k below a count.
type filter struct {
	kept, k, count, test *term.Term
	origin
}

// isTrivial states that the filter keeps all or nothing.
func (f filter) isTrivial() *term.Term {
	return term.Or(term.Eq(term.Len(f.kept), f.count), term.Eq(term.Len(f.kept), term.Int(0)))
}

// origin is all that a sequence is made from. Two sequences may be equal, and yet have different origins.
type origin struct {
	name string
	args []*term.Term
}

func (o origin) witness(what string, more ...*term.Term) *term.Term {
	return witness(what+" "+o.name, slices.Concat(o.args, more)...)
}

// Flatten concatenates what a sequence is for each k below a count.
func (b *Builder) Flatten(k, count, part *term.Term) *term.Term {
	if part.Op == term.OpDisplay && len(part.Args) == 1 {
		return b.Table(k, count, part.Args[0])
	}
	whole := b.upTo(joining, k, count, part)
	if whole == nil || !b.path.WantsFacts() {
		whole = term.Call(joining.ofItems, b.Table(k, count, term.Box(term.TagTuple, part)))
	}
	if whole.IsConst() || !b.path.WantsFacts() {
		return whole
	}
	j, zero := b.path.NewIndex(), term.Int(0)
	if size := b.upTo(summing, k, count, term.OverLeaves(part, b.Length)); size != nil {
		b.Define(term.Eq(term.Len(whole), size))
	}
	name, args := Abstract(k, part)
	o := origin{name, append(args, count)}
	source := o.witness("from", j)
	comes, returns := InRange(source, zero, count), term.Implies(term.Eq(term.Len(whole), zero), term.Eq(source, j))
	if test, item := asFilter(part); test != nil {
		f := filter{whole, k, count, test, o}
		b.filter(f, item)
		isKept := term.And(test, term.Eq(term.At(whole, j), item))
		returns = term.And(term.Eq(o.witness("to", source), j), term.Implies(f.isTrivial(), term.Eq(source, j)))
		comes = term.And(comes, term.Le(j, source), term.Subst{k: source}.Apply(isKept))
	} else {
		offset, from := o.witness("within", j), term.Subst{k: source}.Apply(part)
		isThere := term.Eq(term.At(whole, j), term.At(from, offset))
		comes = term.And(comes, InRange(offset, zero, term.Len(from)), isThere)
	}
	comes = term.And(returns, term.Implies(InRange(j, zero, term.Len(whole)), comes))
	b.Define(term.And(b.Forall(j, comes, term.At(whole, j)), term.Subst{j: zero}.Apply(comes)))
	return whole
}

// asFilter returns when a sequence has an item, and that item. The test is nil if it may have several.
func asFilter(part *term.Term) (test, item *term.Term) {
	switch {
	case part.Op == term.OpDisplay && len(part.Args) == 0:
		return term.False, term.None
	case part.Op == term.OpDisplay && len(part.Args) == 1:
		return term.True, part.Args[0]
	case part.Op != term.OpIte:
		return nil, nil
	}
	yes, first := asFilter(part.Args[1])
	no, second := asFilter(part.Args[2])
	switch {
	case yes == nil || no == nil:
		return nil, nil
	case yes == term.False:
		first = second
	case no == term.False:
		second = first
	}
	return term.Ite(part.Args[0], yes, no), term.Ite(part.Args[0], first, second)
}

// filter states that each item which passes is kept, in order, and what that says of the length.
func (b *Builder) filter(f filter, item *term.Term) {
	zero, size := term.Int(0), term.Len(f.kept)
	place := f.witness("to", f.k)
	isKept := term.And(InRange(place, zero, size), term.Eq(term.At(f.kept, place), item))
	fate := term.Implies(InRange(f.k, zero, f.count), term.Ite(f.test, isKept, term.Lt(size, f.count)))
	returns := term.And(term.Eq(f.witness("from", place), f.k), term.Implies(f.isTrivial(), term.Eq(place, f.k)))
	b.Define(b.always(f.k, term.And(returns, fate), f.test, item))

	dropped := f.witness("dropped")
	b.Define(term.Ite(term.Lt(size, f.count),
		term.And(InRange(dropped, zero, f.count), term.Not(term.Subst{f.k: dropped}.Apply(f.test))),
		f.isTrivial()))

	i, j := b.path.NewIndex(), b.path.NewIndex()
	inOrder := term.Implies(term.And(InRange(i, zero, j), term.Lt(j, size)),
		term.Lt(f.witness("from", i), f.witness("from", j)))
	b.Define(term.Forall([]*term.Term{i, j}, inOrder, term.At(f.kept, i), term.At(f.kept, j)))
	b.partition(f)
}

// partition states that two filters keep all the items between them, unless their tests agree on one.
func (b *Builder) partition(f filter) {
	if !b.isSteady(term.And(f.test, term.Eq(term.Len(f.kept), f.count)), f.k) {
		return
	}
	for _, other := range b.filters {
		if other.count == f.count && other.kept != f.kept {
			both := f.witness("like "+other.name, other.args...)
			alike := term.Eq(term.Subst{f.k: both}.Apply(f.test), term.Subst{other.k: both}.Apply(other.test))
			b.Define(term.Or(term.Lt(f.count, term.Int(0)), term.And(InRange(both, term.Int(0), f.count), alike),
				term.Eq(term.Add(term.Len(f.kept), term.Len(other.kept)), f.count)))
		}
	}
	if !slices.ContainsFunc(b.filters, func(other filter) bool { return other.kept == f.kept }) {
		b.filters = append(b.filters, f)
	}
}

// always states a fact of every int, with a trigger from some other terms.
func (b *Builder) always(k, fact *term.Term, like ...*term.Term) *term.Term {
	if trigger := b.triggerFor(k, like); trigger != nil {
		return b.Forall(k, fact, trigger)
	}
	if moved, item := ByPosition(k, fact); item != nil && item.Op == term.OpAt {
		return b.Forall(k, moved, item)
	}
	return b.Forall(k, term.Implies(term.Le(term.Int(0), marked(k)), fact), marked(k))
}

// Permute states that a sequence has the items of another, in some order.
func (b *Builder) Permute(ordered, given *term.Term) {
	b.sources[ordered] = given
	k, zero, n := b.path.NewIndex(), term.Int(0), term.Len(given)
	b.Define(term.Eq(term.Len(ordered), n))
	matches := func(these, those *term.Term, there, back string) {
		at := witness(there, ordered, given, k)
		isThere := term.And(InRange(at, zero, n), term.Eq(term.At(these, k), term.At(those, at)))
		returns := term.And(term.Eq(witness(back, ordered, given, at), k),
			term.Implies(term.Eq(n, zero), term.Eq(at, k)))
		b.Define(b.Forall(k, term.And(returns, term.Implies(InRange(k, zero, n), isThere)), term.At(these, k)))
	}
	matches(ordered, given, "from", "to")
	matches(given, ordered, "to", "from")
	b.Expose(given)
}

// Expose has provers name the item of a table wherever they name the item that it is made from. That is needed to find
// something in the table.
func (b *Builder) Expose(items *term.Term) {
	t, ok := b.tables[items]
	isShifted := func(part *term.Term) bool {
		return part.Op == term.OpAt && part.Args[1] != t.k && slices.Contains(term.Vars(part.Args[1]), t.k)
	}
	if ok && !slices.ContainsFunc(term.Subterms(t.item), isShifted) { // or each instance would call for the next
		if trigger := b.triggerFor(t.k, []*term.Term{t.item}); trigger != nil {
			b.Define(b.Forall(t.k, term.Implies(InRange(t.k, term.Int(0), t.count),
				term.Eq(term.At(items, t.k), t.item)), trigger))
		}
	}
}

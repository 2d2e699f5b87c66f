package encode

import (
	"fmt"
	"slices"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/quantifiers"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/types"
)

// This file has what the proof of a contract knows of dicts and sets: how their keys in order, their tables and their
// sizes go together. A comparison needs none of it, as it only matches one operation with another.

func sizeOfTable(table *term.Term) *term.Term {
	return term.Pure(pyop.Function("len").Of(1), term.IntSort, table)
}

// sumOfValues adds up the values of a dict of ints.
func sumOfValues(table *term.Term) *term.Term {
	return term.Pure(pyop.Other("sum(a0.values())"), term.IntSort, table)
}

// orderedKeys returns what iterating over a dict or a set gives: each key of its table, once.
func (l *heap) orderedKeys(container Value) Scalar {
	o := l.contents(container)
	if len(o.fields) < 2 { // reading it has lost its type
		return Sequence(o.typ.Args[0], o.fields[0])
	}
	keys, table := o.fields[0], o.fields[1]
	if o.typ.Kind != types.Dict {
		if r, isHeld := l.holder(l.resolve(container)); isHeld || !keys.Applies(pyop.Items) {
			order := pyop.Other(fmt.Sprint("the order of set ", r)) // even equal sets may differ in it
			keys = term.Pure(order, term.SeqSort, l.identityOf(container), keys, table)
		}
		l.quantifiers.Define(term.Eq(term.Len(keys), l.size(container)))
	}
	ordered := Sequence(o.typ.Args[0], keys)
	if keys.Op == term.OpDisplay {
		return ordered
	}
	key, k, zero := l.newVar(term.ValSort), l.newVar(term.IntSort), term.Int(0)
	position := func(key *term.Term) *term.Term { return term.Pure(pyop.Other("where key"), term.IntSort, keys, key) }
	at := position(key)
	isThere := term.And(quantifiers.InRange(at, zero, term.Len(keys)), term.Eq(term.At(keys, at), key))
	settles := isSettled(at, position(term.At(keys, at)), term.Len(keys))
	l.quantifiers.DefineKeys(key, term.And(settles, term.Implies(term.Has(table, key), isThere)), table)
	isKey := term.And(term.Has(table, term.At(keys, k)), term.Eq(position(term.At(keys, k)), k))
	l.quantifiers.Define(l.quantifiers.Each(k, zero, term.Len(keys), isKey))
	l.typeItems(ordered)
	return ordered
}

// isSettled states that the key at some key's position, among n, has that same position. It keeps a prover from naming
// ever more positions. For a key that is absent, take the position of the first key, or else 0.
func isSettled(at, again, n *term.Term) *term.Term {
	return term.And(term.Eq(again, at), term.Implies(term.Eq(n, term.Int(0)), term.Eq(at, term.Int(0))))
}

// identityOf tells apart the containers that are not held by value.
func (l *heap) identityOf(container Value) *term.Term {
	switch v := l.resolve(container).(type) {
	case Scalar:
		return v.Term
	case static:
		return l.object(v.of)
	}
	return term.None
}

// typeItems states the type of every item of a tuple, which a search needs of items that no code has read.
func (l *heap) typeItems(items Scalar) {
	all, k := payload(items), l.newVar(term.IntSort)
	if all.Op == term.OpDisplay || items.Type.Item().Is(types.Never, types.Unknown) {
		return
	}
	typed := l.symbolically(func() Value {
		l.withType(term.At(all, k), items.Type.Item())
		return None
	})
	l.quantifiers.Define(l.quantifiers.Each(k, term.Int(0), term.Len(all), typed.Assumed))
}

// sizeOfSet is the size of a set's contents, with what that says of its members.
func (l *heap) sizeOfSet(o object) *term.Term {
	items, table := o.fields[0], o.fields[1]
	if !l.forContract() || table.IsConst() {
		return l.countKeys(table)
	}
	l.noteSize(table)
	if items.Applies(pyop.Items) && table.Applies(pyop.Table) { // a loop over it counts up to this
		l.quantifiers.Define(term.Eq(sizeOfTable(table), term.Len(items)))
		return term.Len(items)
	}
	return l.countKeys(table)
}

// noteSize states that a set has a member just if its size is not 0.
func (l *heap) noteSize(table *term.Term) {
	key, hasSome := l.newVar(term.ValSort), term.Lt(term.Int(0), sizeOfTable(table))
	l.quantifiers.Define(term.Implies(hasSome, term.Has(table, term.Pure(pyop.Other("a member"), term.ValSort, table))))
	l.quantifiers.DefineKeys(key, term.Implies(term.Has(table, key), hasSome))
}

// noteEntry states how a set's size, or the sum of a dict's ints, goes with a change of the table at one key.
func (l *heap) noteEntry(t *types.Type, before, after, key *term.Term, isKept bool) {
	measure, weight := sizeOfTable, func(*term.Term) *term.Term { return term.Int(1) }
	switch {
	case !l.checks() || t.Kind == types.Dict && t.Args[1].Kind != types.Int:
		return
	case t.Kind == types.Dict:
		measure = sumOfValues
		weight = func(table *term.Term) *term.Term { return term.Unbox(term.TagInt, term.Get(table, key)) }
	default:
		l.assume(term.Le(term.Int(0), sizeOfTable(before)))
	}
	zero := term.Int(0)
	rest := term.Sub(measure(before), term.Ite(term.Has(before, key), weight(before), zero))
	l.assume(term.Eq(measure(after), term.Add(rest, term.Ite(term.Bool(isKept), weight(after), zero))))
	l.assume(term.Eq(measure(term.NoKeys), zero))
}

// noteEmpty states the size and the sum of a table that has no keys.
func (l *heap) noteEmpty(measure func(*term.Term) *term.Term) {
	if l.checks() {
		l.assume(term.Eq(measure(term.NoKeys), term.Int(0)))
	}
}

// noteDropped says what is left of a table without one key.
func (l *heap) noteDropped(before, after, dropped *term.Term) {
	key := l.newVar(term.ValSort)
	stays := term.And(term.Has(before, key), term.Not(term.Eq(key, dropped)))
	l.quantifiers.DefineKeys(key, term.And(term.Eq(term.Has(after, key), stays),
		term.Implies(stays, term.Eq(term.Get(after, key), term.Get(before, key)))), before)
}

// noteCombined says what is in the union, intersection or difference of two sets, and how much.
func (l *heap) noteCombined(sign string, made *term.Term) {
	left, right, key := made.Args[0], made.Args[1], l.newVar(term.ValSort)
	l.quantifiers.DefineKeys(key, term.Eq(term.Has(made, key), holdsKey(made, key)), left, right)
	if term.Compare(left, right) > 0 {
		left, right = right, left
	}
	shared := term.Pure(combination("&"), term.MapSort, left, right)
	both, size := sizeOfTable(shared), l.countKeys(made.Args[0])
	l.quantifiers.Define(term.And(term.Le(term.Int(0), both),
		term.Le(both, l.countKeys(left)), term.Le(both, l.countKeys(right))))
	if sign == "|" {
		size = term.Add(size, l.countKeys(made.Args[1]))
	}
	if sign != "&" {
		l.quantifiers.Define(term.Eq(sizeOfTable(made), term.Sub(size, both)))
		l.noteCombined("&", shared)
		l.noteSize(shared)
	}
}

// countKeys is the size of a set's table.
func (l *heap) countKeys(table *term.Term) *term.Term {
	if table.IsConst() {
		return term.Int(int64(len(table.Keys())))
	}
	n := sizeOfTable(table)
	l.assume(term.Le(term.Ite(term.Bool(table.Op == term.OpPut), term.Int(1), term.Int(0)), n))
	return n
}

// gather makes a set with a key for each item of a tuple or, if valueOf is not nil, a dict. The last of equal keys
// gives the value.
func (l *operations) gather(items Scalar, keyOf, valueOf func(item Value) Value) Value {
	made := l.newSet("by add")
	if valueOf == nil {
		valueOf = func(Value) Value { return None }
	} else {
		made = l.newDict()
	}
	all, k := payload(items), l.newVar(term.IntSort)
	item := func(at *term.Term) Value { return l.withType(l.itemAt(all, at), items.Type.Item()) }
	if all.Op == term.OpDisplay {
		for i := range all.Args {
			if one := item(term.Int(int64(i))); !l.st.dead {
				l.storeEntry(made, keyOf(one), valueOf(one))
			}
		}
		return made
	}
	if l.st.dead || items.Type.Item().Kind == types.Never {
		return made
	}
	entry := l.symbolically(func() Value {
		one := item(k)
		return Tuple(keyOf(one), valueOf(one))
	})
	name, args := quantifiers.Abstract(k, entry.Value.Term)
	n := l.lengthOf(all)
	table := term.Pure(pyop.Other("entries "+name), term.MapSort, append(args, n)...)
	keys := aspectOf(table, "keys", term.SeqSort)
	kept := l.st.objects[made].typ
	l.update(made, []*term.Term{keys, table}, entry.Value.Type.Args[:len(kept.Args)]...)
	l.quantifiers.Expose(all)
	l.quantifiers.Define(l.quantifiers.EachLike(k, term.Int(0), n, entry.Assumed, entry.Value.Term))
	l.assume(term.Eq(l.size(made), sizeOfTable(table)))
	l.noteGathered(table, l.size(made), k, n, term.Unbox(term.TagTuple, entry.Value.Term))
	return made
}

// aspectOf returns something else that the operands of an operation decide.
func aspectOf(made *term.Term, what string, sort term.Sort, more ...*term.Term) *term.Term {
	return term.Pure(pyop.Other(what+" of "+made.Name), sort, slices.Concat(made.Args, more)...)
}

// noteGathered says what a table of some size holds, if it was given a key and a value for each k below n.
func (l *heap) noteGathered(table, size, k, n, entry *term.Term) {
	zero, key := term.Int(0), l.newVar(term.ValSort)
	part := func(which int64, at *term.Term) *term.Term {
		return term.Subst{k: at}.Apply(term.At(entry, term.Int(which)))
	}
	last := func(key *term.Term) *term.Term { return aspectOf(table, "last", term.IntSort, key) }
	at := last(key)
	comes := term.And(quantifiers.InRange(at, zero, n),
		term.Eq(key, part(0, at)), term.Eq(term.Get(table, key), part(1, at)))
	settles := isSettled(at, last(part(0, at)), n)
	l.quantifiers.DefineKeys(key, term.And(settles, term.Implies(term.Has(table, key), comes)))

	again := last(part(0, k))
	isThere := term.And(term.Has(table, part(0, k)), term.Le(k, again), term.Or(term.Eq(k, again), term.Lt(size, n)))
	l.quantifiers.Define(l.quantifiers.EachLike(k, zero, n, isThere, entry))

	twice := aspectOf(table, "repeat", term.IntSort)
	repeats := term.And(quantifiers.InRange(twice, zero, n), term.Lt(twice, last(part(0, twice))))
	l.quantifiers.Define(term.And(term.Le(size, n), term.Eq(term.Lt(zero, size), term.Lt(zero, n)),
		term.Implies(term.Lt(size, n), term.And(repeats, term.Has(table, part(0, twice))))))
}

// sameEntries compares two dicts whose keys and values compare as values.
func (l *operations) sameEntries(a []Value) Value {
	left, right, key := l.contents(a[0]), l.contents(a[1]), l.newVar(term.ValSort)
	compares := func(part int) bool { return types.Join(left.typ.Args[part], right.typ.Args[part]).IsKey() }
	if !compares(0) || !compares(1) {
		l.giveUp(l.describeUnknown())
		return Never
	}
	x, y := left.fields[1], right.fields[1]
	same := term.And(term.Has(y, key), term.Eq(term.Get(x, key), term.Get(y, key)))
	return Bool(term.And(l.quantifiers.EachKey(key, x, same), l.quantifiers.EachKey(key, y, term.Has(x, key))))
}

// eachMember tests whether each member of a set is in another or, if the third argument is false, whether none is.
func (l *operations) eachMember(a []Value) Value {
	left, right, key := l.contents(a[0]).fields[1], l.contents(a[1]).fields[1], l.newVar(term.ValSort)
	return Bool(l.quantifiers.EachKey(key, left, term.Eq(holdsKey(right, key), l.truth(a[2]))))
}

package encode

import (
	"slices"

	"asbefore/internal/term"
)

// For a contract, a sequence is described by its length and by what each item is.

// tabulate returns a stream's items as a tuple.
func (l *lowerer) tabulate(s stream) scalar {
	s = s.fromZero()
	k, item := l.sketchItem(s)
	l.when(term.Not(l.quantify(k, s.from, s.to, item.returns)), func() { l.jump(l.raise, none) })
	if l.st.dead {
		return never
	}
	return sequence(item.value.typ, l.table(k, s.to, item.value.term))
}

// table returns the sequence of what a term is for each k below a count.
func (l *lowerer) table(k, count, item *term.Term) *term.Term {
	if n, ok := count.Small(); ok && n <= mostUnrolled {
		return term.Display(instances(k, item, 0, n)...)
	}
	name, args := abstracted(k, item)
	made, zero := term.Pure("table "+name, term.SeqSort, append(args, count)...), term.Int(0)
	each := l.forall(k, term.Implies(inRange(k, zero, count), term.Eq(term.At(made, k), item)), term.At(made, k))
	l.checking.tabled[made] = tabled{k, count, item}
	l.explain(term.And(term.Eq(term.Len(made), l.lengthOf(made)), each))
	return made
}

// tabled is what a table was made from. It holds on every path.
type tabled struct{ k, count, item *term.Term }

// itemAt returns the item at a position that is in range. For a contract it looks through tables and slices.
func (l *lowerer) itemAt(items, i *term.Term) *term.Term {
	if items.Op == term.OpSlice && l.itemwise() {
		return l.itemAt(items.Args[0], term.Add(items.Args[1], i))
	}
	if t, ok := l.checking.tabled[items]; ok && !slices.ContainsFunc(term.Subterms(t.item), func(part *term.Term) bool { return part.Op == term.OpForall || part.Op == term.OpPure }) {
		return term.Subst{t.k: i}.Apply(t.item)
	}
	return term.At(items, i)
}

func (l *lowerer) lengthOf(items *term.Term) *term.Term {
	if items.Op == term.OpSlice && l.itemwise() {
		start, stop := items.Args[1], items.Args[2]
		fits := term.And(l.decided(term.Le(term.Int(0), start)), l.decided(term.Le(start, stop)), l.decided(term.Le(stop, l.lengthOf(items.Args[0]))))
		return term.Ite(fits, term.Sub(stop, start), term.Int(0))
	}
	if t, ok := l.checking.tabled[items]; ok {
		return term.Ite(l.decided(term.Le(term.Int(0), t.count)), t.count, term.Int(0))
	}
	return term.Len(items)
}

// sameItems states that two sequences are equal. For a contract, one is compared with a short display item by item.
func (l *lowerer) sameItems(a, b *term.Term) *term.Term {
	if a.Op == term.OpDisplay {
		a, b = b, a
	}
	if !l.itemwise() || a.Op != term.OpSlice || b.Op != term.OpDisplay || len(b.Args) > mostUnrolled {
		return term.Eq(a, b)
	}
	same := term.Eq(l.lengthOf(a), term.Len(b))
	for i, item := range b.Args {
		same = term.And(same, term.Eq(l.itemAt(a, term.Int(int64(i))), item))
	}
	return same
}

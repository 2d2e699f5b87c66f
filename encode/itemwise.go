package encode

import (
	"cmp"
	"slices"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/types"
)

// For a contract, a sequence is described by its length and by what each item is.

// tabulate returns a stream's items as a tuple.
func (l *lowerer) tabulate(s stream) Scalar {
	s = s.fromZero()
	k, item := l.sketchItem(s)
	l.when(term.Not(l.quantify(k, s.from, s.to, item.returns)), func() { l.jump(l.raise, none) })
	if l.st.dead {
		return never
	}
	return sequence(item.value.Type, l.table(k, s.to, item.value.Term))
}

// table returns the sequence of what a term is for each k below a count.
func (l *lowerer) table(k, count, item *term.Term) *term.Term {
	if n, ok := count.Small(); ok && n <= mostUnrolled {
		return term.Display(instances(k, item, 0, n)...)
	}
	name, args := abstracted(k, item)
	made, zero := term.Pure(pyop.Other("table "+name), term.SeqSort, append(args, count)...), term.Int(0)
	each := l.forall(k, term.Implies(inRange(k, zero, count), term.Eq(term.At(made, k), item)), term.At(made, k))
	l.checking.tabled[made] = tabled{k, count, item}
	l.explain(term.And(term.Eq(term.Len(made), l.lengthOf(made)), each))
	return made
}

// tabled is what a table was made from. It holds on every path.
type tabled struct{ k, count, item *term.Term }

// itemAt returns the item at a position that is in range. For a contract it looks through tables and slices.
func (l *lowerer) itemAt(items, i *term.Term) *term.Term {
	if items.Op == term.OpSlice && l.forContract() {
		return l.itemAt(items.Args[0], term.Add(items.Args[1], i))
	}
	if t, ok := l.checking.tabled[items]; ok && !slices.ContainsFunc(term.Subterms(t.item), func(part *term.Term) bool { return part.Op == term.OpForall || part.Op == term.OpPure }) {
		return term.Subst{t.k: i}.Apply(t.item)
	}
	return term.At(items, i)
}

func (l *lowerer) lengthOf(items *term.Term) *term.Term {
	if items.Op == term.OpSlice && l.forContract() {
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
	if !l.forContract() || a.Op != term.OpSlice || b.Op != term.OpDisplay || len(b.Args) > mostUnrolled {
		return term.Eq(a, b)
	}
	same := term.Eq(l.lengthOf(a), term.Len(b))
	for i, item := range b.Args {
		same = term.And(same, term.Eq(l.itemAt(a, term.Int(int64(i))), item))
	}
	return same
}

func (l *lowerer) allBetween(a []Value) Value {
	items, k := payload(l.items(a[0])), l.newVar(term.IntSort)
	item := term.Unbox(term.TagInt, l.itemAt(items, k))
	return boolean(l.quantify(k, term.Int(0), l.lengthOf(items), term.And(term.Le(intOf(a[1]), item), term.Le(item, intOf(a[2])))))
}

// strided is items[start:stop:step], for a positive constant step, a start that is not negative, and a stop that is in range.
func (l *lowerer) strided(a []Value) Value {
	items, start, stop, step := l.items(a[0]), intOf(a[1]), intOf(a[2]), intOf(a[3])
	k, count := l.newVar(term.IntSort), term.Neg(floorDiv(term.Sub(start, stop), step))
	item := l.itemAt(payload(items), term.Add(start, term.Mul(k, step)))
	if items.Type.Item().Kind == types.Int {
		item = term.Box(term.TagInt, term.Unbox(term.TagInt, item))
	}
	return sequence(items.Type.Item(), l.table(k, count, item))
}

// runs are the items of a short constant sequence of ints, in runs that count up. Provers do better with those than with a display.
type runs []run

type run struct {
	start, first, last *term.Term // its position, and its items
}

// runsOf returns nil for any other sequence.
func runsOf(items *term.Term) (all runs) {
	const mostItems = 128
	if !items.IsConst() || len(items.Args) > mostItems {
		return nil
	}
	for i, item := range items.Args {
		switch last := len(all) - 1; {
		case item.Op != term.OpBox || item.Tag != term.TagInt:
			return nil
		case last >= 0 && term.Add(all[last].last, term.Int(1)) == item.Args[0]:
			all[last].last = item.Args[0]
		default:
			all = append(all, run{term.Int(int64(i)), item.Args[0], item.Args[0]})
		}
	}
	return all
}

// at returns the item at a position, which must be in range.
func (all runs) at(i *term.Term) (item *term.Term) {
	for _, r := range all {
		here := term.Add(r.first, term.Sub(i, r.start))
		item = term.Ite(term.Le(r.start, i), here, cmp.Or(item, here))
	}
	return item
}

// indexOf returns the first position of a value, or -1.
func (all runs) indexOf(v *term.Term) *term.Term {
	sought, found := term.Unbox(term.TagInt, v), term.Int(-1)
	for _, r := range slices.Backward(all) {
		found = term.Ite(term.And(term.Le(r.first, sought), term.Le(sought, r.last)), term.Add(r.start, term.Sub(sought, r.first)), found)
	}
	return term.Ite(term.Is(term.TagInt, v), found, term.Int(-1))
}

// spreadProduct multiplies by each constant that a factor chooses between, which keeps the product linear.
func spreadProduct(a, b *term.Term) *term.Term {
	chooses := func(t *term.Term) bool { return t.Op == term.OpIte && (t.Args[1].IsConst() || t.Args[2].IsConst()) }
	switch {
	case a.IsConst() || b.IsConst():
	case chooses(a):
		return term.Ite(a.Args[0], spreadProduct(a.Args[1], b), spreadProduct(a.Args[2], b))
	case chooses(b):
		return spreadProduct(b, a)
	}
	return term.Mul(a, b)
}

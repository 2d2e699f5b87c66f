package quantifiers

import (
	"cmp"
	"slices"

	"asbefore/encode/ir/term"
)

// Runs are the items of a short constant sequence of ints, in runs that count up. Provers do better with those than
// with a display.
type Runs []run

// RunsOf returns nil for any other sequence.
func RunsOf(items *term.Term) (all Runs) {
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

// At returns the item at a position, which must be in range.
func (all Runs) At(i *term.Term) (item *term.Term) {
	for _, r := range all {
		here := term.Add(r.first, term.Sub(i, r.start))
		item = term.Ite(term.Le(r.start, i), here, cmp.Or(item, here))
	}
	return item
}

// IndexOf returns the first position of a value, or -1.
func (all Runs) IndexOf(v *term.Term) *term.Term {
	sought, found := term.Unbox(term.TagInt, v), term.Int(-1)
	for _, r := range slices.Backward(all) {
		inRun := term.And(term.Le(r.first, sought), term.Le(sought, r.last))
		found = term.Ite(inRun, term.Add(r.start, term.Sub(sought, r.first)), found)
	}
	return term.Ite(term.Is(term.TagInt, v), found, term.Int(-1))
}

// Product multiplies by each constant that a factor chooses between, which keeps the product linear.
func Product(a, b *term.Term) *term.Term {
	chooses := func(t *term.Term) bool { return t.Op == term.OpIte && (t.Args[1].IsConst() || t.Args[2].IsConst()) }
	switch {
	case a.IsConst() || b.IsConst():
	case chooses(a):
		return term.Ite(a.Args[0], Product(a.Args[1], b), Product(a.Args[2], b))
	case chooses(b):
		return Product(b, a)
	}
	return term.Mul(a, b)
}

type run struct {
	start, first, last *term.Term // its position, and its items
}

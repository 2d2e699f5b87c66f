package encode

import (
	"math/big"
	"slices"

	"asbefore/encode/ir/library"
	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/quantifiers"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/types"
)

// This file makes terms of all(), sum(), max(), sorted() and of a comprehension's items, for folding.go.

// symbolicItem lowers a stream's item for any index k, and ends the paths on which some item is unknown.
func (l folder) symbolicItem(s stream) (k *term.Term, item Symbolic) {
	k, definitions := l.newVar(term.IntSort), l.quantifiers.Definitions()
	itemIf := func(natural bool) Symbolic {
		return l.symbolically(func() Value {
			l.st.learn(quantifiers.InRange(k, s.from, s.to))
			if natural {
				l.st.learn(term.Le(term.Int(0), k))
			}
			return s.item(k)
		})
	}
	// An index that may count from the end gives no trigger. So a range that seems to start at 0 or above is unknown
	// where it does not.
	natural := l.decided(term.Le(term.Int(0), s.from))
	item = itemIf(natural == term.True)
	if !natural.IsConst() && seemsNatural(s.from) && testsSign(k, item) {
		startsBelowZero := term.And(term.Not(natural), term.Lt(s.from, s.to))
		l.when(startsBelowZero, func() { l.giveUp("may index from the end in a quantifier") })
		item = itemIf(true)
	}
	if l.quantifiers.Definitions() > definitions {
		l.assume(l.quantifiers.EachLike(k, s.from, s.to, item.Assumed, item.Value.Term, item.Returns))
	}
	l.when(term.Not(l.quantifiers.Each(k, s.from, s.to, term.Not(item.Unknown))), l.unknown)
	return k, item
}

func seemsNatural(n *term.Term) bool {
	_, coefs, _ := n.Linear()
	return slices.ContainsFunc(coefs, func(c *big.Int) bool { return c.Sign() > 0 })
}

// testsSign reports whether some code reads an item at a position that depends on the sign of k, as xs[k] does.
func testsSign(k *term.Term, s Symbolic) bool {
	return slices.ContainsFunc(term.Subterms(s.Returns, s.Value.Term), func(t *term.Term) bool {
		return t.Op == term.OpAt && t.Args[1].Op == term.OpIte && t.Args[1].Args[0] == term.Le(term.Int(0), k)
	})
}

// every is all(...) of a stream of bools. Where an item is false and another raises, either may come first.
func (l folder) every(s stream) Value {
	k, item := l.symbolicItem(s)
	holds := term.And(item.Returns, term.Unbox(term.TagBool, item.Value.Term))
	return l.choose(l.quantifiers.Each(k, s.from, s.to, holds), func() Value { return Bool(term.True) }, func() Value {
		name, args := quantifiers.Abstract(k, term.Ite(item.Returns, term.Box(term.TagBool, holds), term.None))
		first := term.Pure(pyop.Other("raises first "+name), term.BoolSort, append(args, s.from, s.to)...)
		someRaises := term.Not(l.quantifiers.Each(k, s.from, s.to, item.Returns))
		l.when(term.And(first, someRaises), func() { l.jump(l.raise, None) })
		return Bool(term.False)
	})
}

// tabulate returns a stream's items as a tuple.
func (l folder) tabulate(s stream) Scalar {
	s = s.fromZero()
	k, item := l.symbolicItem(s)
	l.raiseUnless(l.quantifiers.Each(k, s.from, s.to, item.Returns))
	if l.st.dead {
		return Never
	}
	return Sequence(item.Value.Type, l.quantifiers.Table(k, s.to, item.Value.Term))
}

// byLastItem defines a function of a sequence, from its value for none and what the last item adds.
func byLastItem(name string, empty *term.Term, add func(before, last *term.Term) *term.Term) *term.Function {
	items := term.Var("any_items", term.SeqSort)
	f := &term.Function{Name: name, Params: []*term.Term{items}, Sort: empty.Sort, Generated: true}
	f.Decreases = term.Len(items)
	last := term.Sub(term.Len(items), term.Int(1))
	before := term.Call(f, term.Slice(items, term.Int(0), last))
	f.Body = term.Ite(term.Le(term.Int(0), last), add(before, term.At(items, last)), empty)
	return f
}

var (
	summed = byLastItem("SumOf", term.Int(0), func(before, last *term.Term) *term.Term {
		return term.Add(before, term.Unbox(term.TagInt, last))
	})
	flattened = byLastItem("Flattened", term.Display(), func(before, last *term.Term) *term.Term {
		return term.Concat(before, term.Unbox(term.TagTuple, last))
	})
)

func (l folder) total(items Scalar) Value {
	if l.st.dead {
		return Never
	}
	if listed := payload(items); listed.Op == term.OpDisplay {
		sum := term.Int(0)
		for _, item := range listed.Args {
			sum = term.Add(sum, term.Unbox(term.TagInt, item))
		}
		return Int(sum)
	}
	// Provers unfold no call under a quantifier, where the empty slice is the first case.
	if part := payload(items); part.Op == term.OpSlice {
		return Int(term.Ite(term.Le(part.Args[2], part.Args[1]), term.Int(0), term.Call(summed, part)))
	}
	return Int(term.Call(summed, payload(items)))
}

// extreme is max or min of some ints: one of them, which none passes.
func (l folder) extreme(items *term.Term, name string) Value {
	l.when(term.Eq(l.lengthOf(items), term.Int(0)), func() { l.raiseBuiltin("ValueError", name) })
	at, k := term.Pure(pyop.Other("where "+name), term.IntSort, items), l.newVar(term.IntSort)
	best, other := term.Unbox(term.TagInt, l.itemAt(items, at)), term.Unbox(term.TagInt, l.itemAt(items, k))
	bounds := term.Le(other, best)
	if name == "min" {
		bounds = term.Le(best, other)
	}
	inRange := quantifiers.InRange(at, term.Int(0), l.lengthOf(items))
	isItem := term.And(term.Is(term.TagInt, l.itemAt(items, at)), inRange)
	l.quantifiers.Define(term.And(isItem, l.quantifiers.Each(k, term.Int(0), l.lengthOf(items), bounds)))
	return Int(best)
}

func isOrdered(t *types.Type) bool {
	return !t.Has(func(t *types.Type) bool {
		return !t.Is(types.Never, types.Int, types.Str, types.Bytes, types.FixedTuple)
	})
}

// sorted says of the sorted items that they are as many, that each is one of the others and, for ints, that they
// ascend.
func (l folder) sorted(items Scalar) Scalar {
	given := payload(items)
	ordered := term.Unbox(term.TagTuple, term.Pure(pyop.Function("sorted").Of(1).AsTuple(), term.ValSort, items.Term))
	zero, n := term.Int(0), term.Len(given)
	i, j, k := l.newVar(term.IntSort), l.newVar(term.IntSort), l.newVar(term.IntSort)
	source := library.Call("IndexOf", given, term.At(ordered, k), zero)
	isGiven := term.Implies(quantifiers.InRange(k, zero, n), term.Le(zero, source))
	l.quantifiers.Define(term.And(term.Eq(term.Len(ordered), n), l.quantifiers.Forall(k, isGiven, term.At(ordered, k))))
	if items.Type.Item().Kind == types.Int {
		first, second := term.At(ordered, i), term.At(ordered, j)
		ascend := term.Le(term.Unbox(term.TagInt, first), term.Unbox(term.TagInt, second))
		inOrder := term.And(quantifiers.InRange(i, zero, j), term.Lt(j, n))
		l.quantifiers.Define(term.Forall([]*term.Term{i, j}, term.Implies(inOrder, ascend), first, second))
	}
	return Sequence(items.Type.Item(), ordered)
}

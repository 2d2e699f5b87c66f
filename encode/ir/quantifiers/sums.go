package quantifiers

import (
	"slices"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
)

// A sum is a recursive function, which provers unfold. This file adds what would take them an induction.

// Sum returns the sum of a sequence of ints. If scaled is set, it also bounds the sum by multiples of the least and
// the greatest item, which is of use only beside other products.
func (b *Builder) Sum(items *term.Term, scaled bool) *term.Term {
	sum := term.Int(0)
	switch {
	case items.Op == term.OpDisplay:
		for _, item := range items.Args {
			sum = term.Add(sum, term.Unbox(term.TagInt, item))
		}
	case !b.path.WantsFacts():
		sum = definedSum(items)
	case items.Op == term.OpConcat:
		for _, part := range items.Args {
			sum = term.Add(sum, b.Sum(part, scaled))
		}
	case items.Op == term.OpUpdate:
		whole, at := items.Args[0], items.Args[1]
		change := term.Sub(term.Unbox(term.TagInt, items.Args[2]), term.Unbox(term.TagInt, term.At(whole, at)))
		sum = term.Add(b.Sum(whole, scaled), term.Ite(InRange(at, term.Int(0), term.Len(whole)), change, term.Int(0)))
	case items.Op == term.OpCall && items.Name == "Copies":
		count, each := items.Args[1], term.Unbox(term.TagInt, items.Args[0])
		sum = term.Ite(term.Lt(term.Int(0), count), term.Mul(count, each), term.Int(0))
	case b.reordered(items) != nil:
		sum = b.Sum(b.reordered(items), scaled)
	default:
		sum = b.recursiveSum(items)
		b.bound(sum, items, scaled)
	}
	return sum
}

// reordered returns the sequence of which another is known to be a permutation, or nil.
func (b *Builder) reordered(items *term.Term) *term.Term {
	if items.Op == term.OpCall && items.Name == "Reverse" {
		return items.Args[0]
	}
	return b.sources[items]
}

func (b *Builder) recursiveSum(items *term.Term) *term.Term {
	if t, ok := b.tables[items]; ok {
		part := term.Unbox(term.TagInt, t.item)
		if part.Op == term.OpUnbox && part.Args[0].Op == term.OpAt && part.Args[0].Args[1] == t.k {
			if whole := part.Args[0].Args[0]; t.count == term.Len(whole) && !slices.Contains(term.Vars(whole), t.k) {
				return b.recursiveSum(whole)
			}
		}
		if sum := b.upTo(summing, t.k, t.count, part); sum != nil {
			return sum
		}
	}
	if zero := term.Int(0); items.Op == term.OpSlice && items.Args[1] != zero {
		whole, from, to := items.Args[0], items.Args[1], items.Args[2]
		before := func(end *term.Term) *term.Term { return term.Call(summing.ofItems, term.Slice(whole, zero, end)) }
		last := term.Sub(from, term.Int(1))
		skipped := term.Add(before(last), term.Unbox(term.TagInt, term.At(whole, last)))
		b.path.Assume(term.Implies(term.And(term.Lt(zero, from), term.Le(from, to), term.Le(to, term.Len(whole))),
			term.Eq(term.Add(skipped, term.Call(summing.ofItems, items)), before(to))))
	}
	return definedSum(items)
}

func definedSum(items *term.Term) *term.Term {
	sum := term.Call(summing.ofItems, items)
	if items.Op == term.OpSlice { // provers unfold no call under a quantifier, where the empty slice is the first case
		return term.Ite(term.Le(items.Args[2], items.Args[1]), term.Int(0), sum)
	}
	return sum
}

// bound states what the least and the greatest of some ints say of their sum.
func (b *Builder) bound(sum, items *term.Term, scaled bool) {
	k, n, zero, one := b.path.NewIndex(), b.Length(items), term.Int(0), term.Int(1)
	item := func(at *term.Term) *term.Term { return term.Unbox(term.TagInt, b.ItemAt(items, at)) }
	low, high := witness("least", items), witness("greatest", items)
	least, greatest := item(low), item(high)
	facts := []*term.Term{InRange(low, zero, n), InRange(high, zero, n)}
	lower, upper := b.knownBounds()
	if scaled {
		lower, upper = append(lower, least), append(upper, greatest)
	}
	for _, limit := range lower {
		facts = append(facts, term.Implies(term.Le(limit, least), term.Le(term.Mul(limit, n), sum)))
	}
	for _, limit := range upper {
		facts = append(facts, term.Implies(term.Le(greatest, limit), term.Le(sum, term.Mul(limit, n))))
	}
	each := term.And(term.Le(least, item(k)), term.Le(item(k), greatest),
		term.Implies(term.Le(zero, least), term.Le(item(k), sum)),
		term.Implies(term.Le(greatest, one), term.Lt(sum, term.Add(n, item(k)))))
	b.path.Assume(term.Ite(term.Lt(zero, n), term.And(facts...), term.Eq(sum, zero)))
	b.path.Assume(b.Each(k, zero, n, each))
	if items.Op != term.OpSlice { // a sum of slices under a quantifier would name ever more items
		b.definitions++
		b.Expose(items)
	}
}

// witness is a position of which some fact is about to be stated. Its operands must fix all that the fact depends on,
// or two such facts could contradict each other.
func witness(what string, of ...*term.Term) *term.Term {
	return term.Pure(pyop.Other("where "+what), term.IntSort, of...)
}

// knownBounds returns 0 and 1, and the ints with which the quantifiers on the path compare an item.
func (b *Builder) knownBounds() (lower, upper []*term.Term) {
	const most = 6
	lower, upper = []*term.Term{term.Int(0), term.Int(1)}, []*term.Term{term.Int(0), term.Int(1)}
	facts := b.path.Facts()
	open := term.Open(facts...)
	for _, t := range term.Subterms(facts...) {
		if t.Op != term.OpNonNeg || !open[t] {
			continue
		}
		_, _, atoms := t.Args[0].Linear()
		items := slices.DeleteFunc(slices.Clone(atoms), func(atom *term.Term) bool { return !open[atom] })
		if len(items) != 1 || items[0].Op == term.OpVar || items[0].Op == term.OpPure {
			continue
		}
		atLeast := term.Sub(items[0], t.Args[0]) // the test says item >= atLeast, or else item < atLeast
		if slices.Contains(term.Subterms(atLeast), items[0]) {
			atLeast = term.Add(term.Add(items[0], t.Args[0]), term.Int(1))
		}
		if !slices.Contains(term.Subterms(atLeast), items[0]) && !slices.Contains(lower, atLeast) && len(lower) < most {
			lower, upper = append(lower, atLeast), append(upper, term.Sub(atLeast, term.Int(1)))
		}
	}
	return lower, upper
}

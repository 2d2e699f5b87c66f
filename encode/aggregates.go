package encode

import (
	"math/big"
	"slices"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/quantifiers"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// This file makes terms of all(), sum(), max(), sorted() and of a comprehension's items, for folding.go.

// symbolicItem lowers a stream's item for any index k, and ends the paths on which some item is unknown.
func (l *operations) symbolicItem(s stream) (k *term.Term, item Symbolic) {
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

// mapped is what a model's lambda gives for each index of a range. It is the last of three arguments, after the bounds.
func (l *operations) mapped(a []Value) stream {
	f := a[2].(closure)
	return stream{intOf(a[0]), intOf(a[1]), func(k *term.Term) Value {
		return l.runModelBody(l.newFrame(f.node.Scope, f.parent), map[string]Value{f.node.Params()[0].Name: Int(k)})
	}}
}

// each is the intrinsic that tests each index of a range.
func (l *operations) each(a []Value) Value {
	s := l.mapped(a)
	k, item := l.symbolicItem(s)
	return Bool(l.quantifiers.Each(k, s.from, s.to, term.And(item.Returns, term.Unbox(term.TagBool, item.Value.Term))))
}

// every is all(...) of a stream of bools.
func (l folder) every(s stream) Value {
	k, item := l.symbolicItem(s)
	each := func(cond *term.Term) *term.Term { return l.quantifiers.Each(k, s.from, s.to, cond) }
	return l.allHold(k, item, each, s.from, s.to)
}

// everyKey is all(...) of a bool for each key of a dict or a set, in any order.
func (l folder) everyKey(container Value, test func(key Value) Value) Value {
	o, key := l.contents(container), l.newVar(term.ValSort)
	each := func(cond *term.Term) *term.Term { return l.quantifiers.EachKey(key, o.fields[1], cond) }
	plain := term.Subst{}
	item := l.symbolically(func() Value {
		typed := l.withType(key, o.typ.Args[0])
		plain[l.plain(typed)] = key
		l.st.learn(holdsKey(o.fields[1], l.plain(typed)))
		return test(typed)
	})
	delete(plain, term.None)
	l.quantifiers.Define(each(plain.Apply(item.Assumed)))
	l.when(term.Not(each(term.Not(plain.Apply(item.Unknown)))), l.unknown)
	item.Returns, item.Value.Term = plain.Apply(item.Returns), plain.Apply(item.Value.Term)
	return l.allHold(key, item, each, o.fields[0], o.fields[1], l.identityOf(container))
}

// allHold is all(...) of an item for each k. Where one is false and another raises, it depends on the order.
func (l folder) allHold(k *term.Term, item Symbolic, each func(cond *term.Term) *term.Term, order ...*term.Term) Value {
	holds := term.And(item.Returns, term.Unbox(term.TagBool, item.Value.Term))
	return l.choose(each(holds), func() Value { return Bool(term.True) }, func() Value {
		name, args := quantifiers.Abstract(k, term.Ite(item.Returns, term.Box(term.TagBool, holds), term.None))
		first := term.Pure(pyop.Other("raises first "+name), term.BoolSort, append(args, order...)...)
		l.when(term.And(first, term.Not(each(item.Returns))), func() { l.jump(l.raise, None) })
		return Bool(term.False)
	})
}

// tabulate returns a stream's items as a tuple.
func (l *operations) tabulate(s stream) Scalar {
	s = s.fromZero()
	k, item := l.symbolicItem(s)
	l.raiseUnless(l.quantifiers.Each(k, s.from, s.to, item.Returns))
	if l.st.dead {
		return Never
	}
	return Sequence(item.Value.Type, l.quantifiers.Table(k, s.to, item.Value.Term))
}

// flatten concatenates the tuples that a stream gives.
func (l folder) flatten(s stream) Value {
	s = s.fromZero()
	k, part := l.symbolicItem(s)
	l.raiseUnless(l.quantifiers.Each(k, s.from, s.to, part.Returns))
	if l.st.dead {
		return Never
	}
	l.quantifiers.Define(l.quantifiers.EachLike(k, s.from, s.to, part.Assumed, part.Value.Term))
	return Sequence(part.Value.Type.Item(), l.quantifiers.Flatten(k, s.to, term.Unbox(term.TagTuple, part.Value.Term)))
}

func (l *operations) total(items Scalar) Value {
	if l.st.dead {
		return Never
	}
	scales := func(n *pyast.Node) bool {
		return n.Is(pyast.BinOp) && slices.Contains([]pyast.Operator{pyast.Mult, pyast.FloorDiv, pyast.Div}, n.Op())
	}
	return Int(l.quantifiers.Sum(payload(items), l.projectFrame().scope.Node.Any(scales)))
}

// totalOfValues is sum(d.values()). Of a dict that the function changes, each store says what it adds.
func (l folder) totalOfValues(dict Value, values Scalar) Value {
	table, sum := l.contents(dict).fields[1], l.total(values)
	l.quantifiers.Define(term.Eq(sumOfValues(table), intOf(sum)))
	if table.Op == term.OpVar {
		return Int(sumOfValues(table))
	}
	return sum
}

// countEqual is items.count(item), for values that compare as values.
func (l *operations) countEqual(a []Value) Value {
	items, k := l.items(a[0]), l.newVar(term.IntSort)
	l.typeItems(items)
	one := term.Ite(term.Eq(l.itemAt(payload(items), k), l.plain(a[1])), term.Int(1), term.Int(0))
	return l.total(Sequence(types.IntType, l.quantifiers.Table(k, l.lengthOf(payload(items)), Int(one).Term)))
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
	l.quantifiers.Expose(items)
	l.quantifiers.Define(term.And(isItem, l.quantifiers.Each(k, term.Int(0), l.lengthOf(items), bounds)))
	return Int(best)
}

func isOrdered(t *types.Type) bool {
	return !t.Has(func(t *types.Type) bool {
		return !t.Is(types.Never, types.Int, types.Str, types.Bytes, types.FixedTuple)
	})
}

// sorted says of the sorted items that they are the given ones and, for ints, that they ascend.
func (l folder) sorted(items Scalar) Scalar {
	made := term.Pure(pyop.Function("sorted").Of(1).AsTuple(), term.ValSort, items.Term)
	ordered := Sequence(items.Type.Item(), term.Unbox(term.TagTuple, made))
	l.permutes([]Value{ordered, items})
	l.ascends(ordered)
	return ordered
}

func (l *operations) permutes(a []Value) Value {
	if ordered := payload(l.items(a[0])); !ordered.IsConst() {
		l.quantifiers.Permute(ordered, payload(l.items(a[1])))
	}
	return None
}

func (l *operations) ascends(items Scalar) {
	ordered, i, j := payload(items), l.newVar(term.IntSort), l.newVar(term.IntSort)
	if items.Type.Item().Kind == types.Int && !ordered.IsConst() {
		first, second := term.At(ordered, i), term.At(ordered, j)
		ascend := term.Le(term.Unbox(term.TagInt, first), term.Unbox(term.TagInt, second))
		inOrder := term.And(quantifiers.InRange(i, term.Int(0), j), term.Lt(j, term.Len(ordered)))
		l.quantifiers.Define(term.Forall([]*term.Term{i, j}, term.Implies(inOrder, ascend), first, second))
	}
}

package encode

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math/big"
	"slices"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
)

// This file states things of every index in a range, in forms that provers can instantiate.

func inRange(k, from, to *term.Term) *term.Term { return term.And(term.Le(from, k), term.Lt(k, to)) }

// explain assumes what a symbol means. Unlike what types say, that is kept under a quantifier.
func (l *lowerer) explain(fact *term.Term) {
	l.checking.definitions++
	l.assume(fact)
}

// sketchItem sketches a stream's item for any index, and ends the paths on which some item is unknown.
func (l *lowerer) sketchItem(s stream) (k *term.Term, item sketch) {
	k, definitions := l.newVar(term.IntSort), l.checking.definitions
	sketched := func(natural bool) sketch {
		return l.aside(func() Value {
			if l.st.learn(inRange(k, s.from, s.to)); natural {
				l.st.learn(term.Le(term.Int(0), k))
			}
			return s.item(k)
		})
	}
	// An index that may count from the end gives no trigger. So a range that seems to start at 0 or above is unknown where it does not.
	natural := l.decided(term.Le(term.Int(0), s.from))
	if item = sketched(natural == term.True); !natural.IsConst() && seemsNatural(s.from) && testsSign(k, item) {
		l.when(term.And(term.Not(natural), term.Lt(s.from, s.to)), func() { l.fail("", "", "may index from the end in a quantifier") })
		item = sketched(true)
	}
	if l.checking.definitions > definitions {
		l.assume(l.quantifyLike(k, s.from, s.to, item.assumed, item.value.Term, item.returns))
	}
	l.when(term.Not(l.quantify(k, s.from, s.to, term.Not(item.unknown))), l.unknown)
	return k, item
}

func seemsNatural(n *term.Term) bool {
	_, coefs, _ := n.Linear()
	return slices.ContainsFunc(coefs, func(c *big.Int) bool { return c.Sign() > 0 })
}

// testsSign reports whether a sketch reads an item at a position that depends on the sign of k.
func testsSign(k *term.Term, s sketch) bool {
	return slices.ContainsFunc(term.Subterms(s.returns, s.value.Term), func(t *term.Term) bool {
		return t.Op == term.OpAt && t.Args[1].Op == term.OpIte && t.Args[1].Args[0] == term.Le(term.Int(0), k)
	})
}

// every is all(...) of a stream of bools. Where an item is false and another raises, either may come first.
func (l *lowerer) every(s stream) Value {
	k, item := l.sketchItem(s)
	holds := term.And(item.returns, term.Unbox(term.TagBool, item.value.Term))
	return l.choose(l.quantify(k, s.from, s.to, holds), func() Value { return boolean(term.True) }, func() Value {
		name, args := abstracted(k, term.Ite(item.returns, term.Box(term.TagBool, holds), term.None))
		first := term.Pure(pyop.Other("raises first "+name), term.BoolSort, append(args, s.from, s.to)...)
		l.when(term.And(first, term.Not(l.quantify(k, s.from, s.to, item.returns))), func() { l.jump(l.raise, none) })
		return boolean(term.False)
	})
}

func instances(k, t *term.Term, from, to int) (all []*term.Term) {
	for i := from; i < to; i++ {
		all = append(all, term.Subst{k: term.Int(int64(i))}.Apply(t))
	}
	return all
}

// abstracted names a term as a function of k and of its largest parts that do not depend on k, which it returns.
// Terms with one name are the same function.
func abstracted(k, t *term.Term) (name string, args []*term.Term) {
	names := anonymous(t, k)
	k, t = names.Apply(k), names.Apply(t)
	open, number := term.Open(term.Forall([]*term.Term{k}, t)), map[*term.Term]int{}
	sum := sha256.New()
	var visit func(*term.Term) int
	visit = func(part *term.Term) int {
		if number[part] > 0 {
			return number[part]
		}
		var line string
		switch {
		case part.IsConst():
			line = fmt.Sprintf("constant %s %q", part.Sort, part)
		case !open[part]:
			line, args = "argument "+part.Sort.String(), append(args, part)
		case part.Op == term.OpVar:
			line = fmt.Sprint("index ", part == k, part.Sort)
		default:
			line = fmt.Sprintf("%d %s %d %q %q %v %v", part.Op, part.Sort, part.Tag, part.Name, part.Field, part.Int, part.Coefs)
			for _, arg := range part.Args {
				line += fmt.Sprint(" ", visit(arg))
			}
		}
		sum.Write([]byte(line + "\n"))
		number[part] = len(number) + 1
		return number[part]
	}
	visit(t)
	return fmt.Sprintf("%.12x", sum.Sum(nil)), slices.Clip(args)
}

// anonymous renames the variables that are bound where some index is free, and that index, in the order in which they were made.
func anonymous(t, k *term.Term) term.Subst {
	bound, open := []*term.Term{k}, term.Open(term.Forall([]*term.Term{k}, term.Pure(pyop.Other(""), term.BoolSort, t)))
	for _, part := range term.Subterms(t) {
		if part.Op == term.OpForall && open[part] {
			vars, _, _ := part.Quantified()
			bound = append(bound, vars...)
		}
	}
	slices.SortFunc(bound, func(a, b *term.Term) int { return cmp.Or(len(a.Name)-len(b.Name), cmp.Compare(a.Name, b.Name)) })
	names := term.Subst{}
	for i, v := range slices.Compact(bound) {
		names[v] = term.Var(fmt.Sprint("anonymous", i), v.Sort)
	}
	return names
}

// forall returns the first quantifier of this pass that says the same, so that a clause gives one term however often it is lowered.
func (l *lowerer) forall(k, body, trigger *term.Term) *term.Term {
	q := term.Forall([]*term.Term{k}, body, trigger)
	key := anonymous(body, k).Apply(q)
	if l.checking.quantifiers[key] == nil {
		l.checking.quantifiers[key] = q
	}
	return l.checking.quantifiers[key]
}

// marked is 0 for every index. Provers are not told so, and their proofs hold whatever it means. It serves as the
// trigger of a quantifier that has none of its own, so that one such quantifier can follow from another.
func marked(k *term.Term) *term.Term {
	return term.Pure(pyop.Other("index"), term.IntSort, k)
}

// quantify states that a condition holds for each k in a range.
func (l *lowerer) quantify(k, from, to, cond *term.Term) *term.Term {
	return l.quantifyLike(k, from, to, cond, cond)
}

// quantifyLike is quantify, with the trigger taken from other terms if they have one.
func (l *lowerer) quantifyLike(k, from, to, cond *term.Term, like ...*term.Term) *term.Term {
	first, known := from.Small()
	if last, ok := to.Small(); known && ok && last-first <= mostUnrolled {
		return term.And(instances(k, cond, first, last)...)
	}
	if plain := withoutQuantifier(k, from, to, cond); plain != nil {
		return term.Implies(term.Lt(from, to), plain)
	}
	body, trigger := term.Implies(inRange(k, from, to), cond), l.triggerFor(k, append(like, cond))
	q := l.forall(k, term.Implies(term.Le(term.Int(0), marked(k)), body), marked(k))
	if trigger != nil {
		q = l.forall(k, body, trigger)
	} else if moved, item := byPosition(k, body); item != nil && item.Op == term.OpAt {
		q, trigger = l.forall(k, moved, item), item
	}
	// A prover finds no instance that nothing names, and unfolds no call under a quantifier.
	if trigger == nil || body.Calls(func(f *term.Function) bool { return f.Generated }) {
		for _, at := range append([]*term.Term{from, term.Sub(to, term.Int(1))}, l.landmarks...) {
			l.assume(term.Implies(q, term.Subst{k: at}.Apply(body)))
		}
	}
	return q
}

// byPosition restates a body that reads an item at c+k or c-k, so that k is the item's own position. It also returns that item, or nil.
func byPosition(k, body *term.Term) (moved, item *term.Term) {
	free := term.Vars(body)
	steady := func(t *term.Term) bool {
		return !slices.ContainsFunc(term.Vars(t), func(v *term.Term) bool { return v == k || !slices.Contains(free, v) })
	}
	for _, t := range term.Subterms(body) {
		switch {
		case t.Op != term.OpAt || t.Args[0].Op == term.OpDisplay || !steady(t.Args[0]):
		case steady(term.Sub(t.Args[1], k)):
			return term.Subst{k: term.Sub(k, term.Sub(t.Args[1], k))}.Apply(body), term.At(t.Args[0], k)
		case steady(term.Add(t.Args[1], k)):
			return term.Subst{k: t.Args[1]}.Apply(body), term.At(t.Args[0], k)
		}
	}
	return nil, nil
}

// withoutQuantifier states that a condition holds for each k in a range that is not empty, if it only bounds k or excludes values. Otherwise it is nil.
func withoutQuantifier(k, from, to, cond *term.Term) *term.Term {
	has := func(t *term.Term) bool { return slices.Contains(term.Vars(t), k) }
	test := cond
	if cond.Op == term.OpNot {
		test = cond.Args[0]
	}
	switch {
	case !has(cond):
		return cond
	case cond.Op == term.OpAnd:
		var parts []*term.Term
		for _, part := range cond.Args {
			parts = append(parts, withoutQuantifier(k, from, to, part))
		}
		if !slices.Contains(parts, nil) {
			return term.And(parts...)
		}
	case test.Op == term.OpNonNeg:
		if _, _, atoms := test.Args[0].Linear(); !slices.ContainsFunc(atoms, func(atom *term.Term) bool { return atom != k && has(atom) }) {
			return term.And(term.Subst{k: from}.Apply(cond), term.Subst{k: term.Sub(to, term.Int(1))}.Apply(cond))
		}
	case cond == term.Not(term.Eq(k, term.Int(0))):
		return term.Not(inRange(term.Int(0), from, to))
	}
	return nil
}

// triggerFor returns a term that has k itself for an argument, or nil. The items of a sequence that the code has built come first,
// and a call on the inputs comes before one on what a loop changes.
func (l *lowerer) triggerFor(k *term.Term, roots []*term.Term) (best *term.Term) {
	free := term.Vars(roots...)
	changes := func(v *term.Term) bool { return v != k && !slices.Contains(l.signature.inputs, v) }
	rank := func(t *term.Term) int {
		switch {
		case t == nil || !slices.Contains(t.Args, k) || slices.ContainsFunc(term.Vars(t), func(v *term.Term) bool { return !slices.Contains(free, v) }):
			return 0
		case slices.ContainsFunc(t.Args, func(arg *term.Term) bool { return arg != k && slices.Contains(term.Subterms(arg), k) }):
			return 0
		case t.Op == term.OpAt && t.Args[0].Op != term.OpDisplay && !readsItems(t.Args[0]):
			return 5
		case t.Op == term.OpAt && t.Args[0].Op != term.OpDisplay:
			return 4
		case t.Op == term.OpCall && t.Sort != term.BoolSort && !slices.ContainsFunc(term.Vars(t), changes):
			return 3
		case t.Op == term.OpCall && t.Sort != term.BoolSort:
			return 2
		case t.Op == term.OpMul && t.Args[0] == t.Args[1]:
			return 1
		}
		return 0
	}
	for _, t := range term.Subterms(roots...) {
		if rank(t) > rank(best) {
			best = t
		}
	}
	return best
}

func readsItems(t *term.Term) bool {
	return t.Applies(pyop.Items) && t.Operation.Tail == pyop.Items.Tail
}

// Package quantifiers states things of every index in a range, in forms that provers can instantiate.
//
// It works on terms alone. A sequence that a comprehension makes is described by its length and by what each item is,
// and a quantifier is dropped where a few instances say the same. Facts that a prover needs beside a term are assumed
// on the current path.
package quantifiers

import (
	"slices"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
)

// mostListed is the length up to which a range is spelled out, in place of a quantifier.
const mostListed = 12

// Path is the point of a function at which terms are being made.
type Path interface {
	Assume(fact *term.Term)
	// Decided returns a condition, or a constant if the path settles it.
	Decided(cond *term.Term) *term.Term
	// IsInput reports whether a variable is the same throughout the function.
	IsInput(v *term.Term) bool
	// Landmarks are indices at which a quantifier may be worth trying, such as that of the loop's current round.
	Landmarks() []*term.Term
	// Facts are the conditions that are known to hold.
	Facts() []*term.Term
	// WantsFacts reports whether to say more of a sum or a filter than its definition does.
	WantsFacts() bool
	// NewIndex returns a variable for a quantifier to bind.
	NewIndex() *term.Term
}

// Builder makes the quantifiers of one function.
type Builder struct {
	path        Path
	known       map[*term.Term]*term.Term
	tables      map[*term.Term]tabled
	sources     map[*term.Term]*term.Term // of the permutations
	filters     []filter
	definitions int
}

// New returns a builder that has made nothing yet.
func New(path Path) *Builder {
	return &Builder{
		path: path, known: map[*term.Term]*term.Term{}, tables: map[*term.Term]tabled{},
		sources: map[*term.Term]*term.Term{},
	}
}

// Define assumes what a symbol means. Unlike what types say, that must be kept under a quantifier.
func (b *Builder) Define(fact *term.Term) {
	b.definitions++
	b.path.Assume(fact)
}

// Definitions counts the calls of Define.
func (b *Builder) Definitions() int { return b.definitions }

// InRange states that from <= k < to.
func InRange(k, from, to *term.Term) *term.Term { return term.And(term.Le(from, k), term.Lt(k, to)) }

func instances(k, t *term.Term, from, to int) (all []*term.Term) {
	for i := from; i < to; i++ {
		all = append(all, term.Subst{k: term.Int(int64(i))}.Apply(t))
	}
	return all
}

// Forall makes a quantifier. It returns the first one that says the same, so that a clause gives one term however often
// it is lowered.
func (b *Builder) Forall(k, body, trigger *term.Term) *term.Term {
	q := term.Forall([]*term.Term{k}, body, trigger)
	key := anonymous(body, k).Apply(q)
	if b.known[key] == nil {
		b.known[key] = q
	}
	return b.known[key]
}

// marked is 0 for every index. Provers are not told so, and their proofs hold whatever it means. It serves as the
// trigger of a quantifier that has none of its own, so that one such quantifier can follow from another.
func marked(k *term.Term) *term.Term {
	return term.Pure(pyop.Other("index"), term.IntSort, k)
}

// Each states that a condition holds for each k in a range.
func (b *Builder) Each(k, from, to, cond *term.Term) *term.Term {
	return b.EachLike(k, from, to, cond, cond)
}

// EachLike is Each, with the trigger taken from other terms if they have one.
func (b *Builder) EachLike(k, from, to, cond *term.Term, like ...*term.Term) *term.Term {
	first, known := from.Small()
	if last, ok := to.Small(); known && ok && last-first <= mostListed {
		return term.And(instances(k, cond, first, last)...)
	}
	if plain := withoutQuantifier(k, from, to, cond); plain != nil {
		return term.Implies(term.Lt(from, to), plain)
	}
	body, trigger := term.Implies(InRange(k, from, to), cond), b.triggerFor(k, append(like, cond))
	q := b.Forall(k, term.Implies(term.Le(term.Int(0), marked(k)), body), marked(k))
	if trigger != nil {
		q = b.Forall(k, body, trigger)
	} else if moved, item := ByPosition(k, body); item != nil && item.Op == term.OpAt {
		q, trigger = b.Forall(k, moved, item), item
	}
	// A prover finds no instance that nothing names, and unfolds no call under a quantifier.
	if trigger == nil || body.Calls(func(f *term.Function) bool { return f.Generated }) {
		for _, at := range append([]*term.Term{from, term.Sub(to, term.Int(1))}, b.path.Landmarks()...) {
			b.path.Assume(term.Implies(q, term.Subst{k: at}.Apply(body)))
		}
	}
	return q
}

// ByPosition restates a body that reads an item at c+k or c-k, so that k is the item's own position. It also returns
// that item, or nil.
func ByPosition(k, body *term.Term) (moved, item *term.Term) {
	free := term.Vars(body)
	isFixed := func(t *term.Term) bool {
		varies := func(v *term.Term) bool { return v == k || !slices.Contains(free, v) }
		return !slices.ContainsFunc(term.Vars(t), varies)
	}
	for _, t := range term.Subterms(body) {
		switch {
		case t.Op != term.OpAt || t.Args[0].Op == term.OpDisplay || !isFixed(t.Args[0]):
		case isFixed(term.Sub(t.Args[1], k)):
			return term.Subst{k: term.Sub(k, term.Sub(t.Args[1], k))}.Apply(body), term.At(t.Args[0], k)
		case isFixed(term.Add(t.Args[1], k)):
			return term.Subst{k: t.Args[1]}.Apply(body), term.At(t.Args[0], k)
		}
	}
	return nil, nil
}

// withoutQuantifier states that a condition holds for each k in a range that is not empty, if it only bounds k or
// excludes values. Otherwise it is nil.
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
		_, _, atoms := test.Args[0].Linear()
		if !slices.ContainsFunc(atoms, func(atom *term.Term) bool { return atom != k && has(atom) }) {
			return term.And(term.Subst{k: from}.Apply(cond), term.Subst{k: term.Sub(to, term.Int(1))}.Apply(cond))
		}
	case cond == term.Not(term.Eq(k, term.Int(0))):
		return term.Not(InRange(term.Int(0), from, to))
	}
	return nil
}

// triggerFor returns a term that has k itself for an argument, or nil. The items of a sequence that the code has built
// come first, and a call on the inputs comes before one on what a loop changes.
func (b *Builder) triggerFor(k *term.Term, roots []*term.Term) (best *term.Term) {
	free := term.Vars(roots...)
	changes := func(v *term.Term) bool { return v != k && !b.path.IsInput(v) }
	isBound := func(v *term.Term) bool { return !slices.Contains(free, v) }
	buriesK := func(arg *term.Term) bool { return arg != k && slices.Contains(term.Subterms(arg), k) }
	rank := func(t *term.Term) int {
		switch {
		case t == nil || !slices.Contains(t.Args, k) || slices.ContainsFunc(term.Vars(t), isBound):
			return 0
		case slices.ContainsFunc(t.Args, buriesK):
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

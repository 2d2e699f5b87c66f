// Package cases restates two machines in a form that provers find easier: split into cases, with short loops unrolled,
// or as the step of an induction. If the restated machines agree, so do the given ones. No back end checks that, so
// each restatement is right whatever it guesses.
package cases

import (
	"math"
	"math/big"
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/library"
	"asbefore/encode/ir/term"
)

// The limits of splitting.
const (
	mostCases     = 256
	mostInLoops   = 16      // cases, where invariants must be found too
	largest       = 10_000  // value of a selector, which may be a width or a count
	mostSelectors = 40      // that are weighed
	mostWork      = 150_000 // cases times subterms
)

// Compute returns the constant that a pure operation on constants gives, or nil.
type Compute func(operation *term.Term) *term.Term

// Split returns machines that take the same steps, case by case. It reports false if no split would remove an
// operation of which provers know little.
//
// A step t becomes "if n is 0 then t for 0, if n is 1 then t for 1, ... else t". That is the same step whatever n and
// its range are. Shifts, masks, quotients and formatted numbers then turn into constants.
func Split(machines [2]*ir.Machine, compute Compute) (split [2]*ir.Machine, ok bool) {
	s, room := splitter{compute}, mostCases
	if len(machines[0].Loops())+len(machines[1].Loops()) > 0 {
		room = mostInLoops
	}
	chosen := s.choose(slices.Concat(machines[0].Terms(), machines[1].Terms()), room)
	if len(chosen) == 0 {
		return split, false
	}
	for side, m := range machines {
		split[side] = m.WithSteps(func(step []*term.Term) []*term.Term { return s.split(step, chosen) })
	}
	return split, true
}

type splitter struct{ compute Compute }

// selector is an int to split on, with the values from lo to hi.
type selector struct {
	// of is the int itself, or a bool or, with a modulus, the dividend of the remainder.
	of      *term.Term
	modulus *big.Int
	lo, hi  int
}

func (by selector) size() int { return by.hi - by.lo + 1 }

func (by selector) value() *term.Term {
	switch {
	case by.of.Sort == term.BoolSort:
		return term.Ite(by.of, term.Int(1), term.Int(0))
	case by.modulus == nil:
		return by.of
	}
	return term.Mod(by.of, by.modulus)
}

// at returns terms that equal these where the selector has a value.
func (s splitter) at(terms []*term.Term, by selector, value int) []*term.Term {
	known := term.Int(int64(value))
	if by.modulus != nil {
		known = term.Add(known, term.Mul(term.BigInt(by.modulus), term.Div(by.of, by.modulus)))
	}
	if by.of.Sort == term.BoolSort {
		known = term.Bool(value == 1)
	}
	return rebuilt(terms, term.Subst{by.of: known}, s.compute)
}

// rebuilt substitutes in some terms, and simplifies all that it can. Compute may be nil.
func rebuilt(terms []*term.Term, made term.Subst, compute Compute) []*term.Term {
	for _, t := range term.Subterms(terms...) {
		if made[t] != nil {
			continue
		}
		made[t] = library.Rebuild(t, made.All(t.Args))
		isPure := made[t].Op == term.OpPure || made[t].Op == term.OpFails
		if isPure && compute != nil && made[t] != t && !slices.ContainsFunc(made[t].Args, varies) {
			if result := compute(made[t]); result != nil {
				made[t] = result
			}
		}
	}
	return made.All(terms)
}

func varies(t *term.Term) bool { return !t.IsConst() }

// split splits the terms of one step on those of the selectors that it has.
func (s splitter) split(step []*term.Term, chosen []selector) []*term.Term {
	if len(chosen) == 0 {
		return step
	}
	by := chosen[0]
	if !slices.Contains(term.Subterms(step...), by.of) {
		return s.split(step, chosen[1:])
	}
	atMost := func(n int) *term.Term { return term.Le(by.value(), term.Int(int64(n))) }
	var between func(lo, hi int) []*term.Term
	between = func(lo, hi int) []*term.Term {
		if lo == hi {
			return s.split(s.at(step, by, lo), chosen[1:])
		}
		middle := lo + (hi-lo)/2
		return either(atMost(middle), between(lo, middle), between(middle+1, hi))
	}
	return either(term.And(term.Not(atMost(by.lo-1)), atMost(by.hi)), between(by.lo, by.hi), step)
}

func either(cond *term.Term, yes, no []*term.Term) []*term.Term {
	chosen := make([]*term.Term, len(yes))
	for i := range chosen {
		chosen[i] = term.Ite(cond, yes[i], no[i])
	}
	return chosen
}

// isHard reports whether provers know too little of an operation to compute with it.
func isHard(t *term.Term) bool {
	switch t.Op {
	case term.OpMul, term.OpCall:
		return true
	case term.OpPure:
		return len(t.Args) > 0 && t.Args[0].Sort != term.WorldSort
	case term.OpDiv, term.OpMod:
		_, _, atoms := t.Args[0].Linear()
		return slices.ContainsFunc(atoms, func(atom *term.Term) bool { return atom.Op == term.OpIte })
	case term.OpAt:
		return t.Args[0].Op == term.OpDisplay
	}
	return false
}

func hardParts(terms []*term.Term) []*term.Term {
	return slices.DeleteFunc(term.Subterms(terms...), func(t *term.Term) bool { return !isHard(t) })
}

// computes reports whether a term is arithmetic whose operands are better selectors than it is.
func computes(t *term.Term) bool {
	isRemainder := func(part *term.Term) bool { return part.Op == term.OpMod }
	return t.Op == term.OpMul || t.Op == term.OpCall && t.Args[0].Sort == term.IntSort ||
		t.Op == term.OpIte && slices.ContainsFunc(term.Subterms(t), isRemainder)
}

// choose picks selectors greedily, each time the one that removes most hard operations for its bits.
func (s splitter) choose(terms []*term.Term, room int) (chosen []selector) {
	all := term.Subterms(terms...)
	if slices.ContainsFunc(all, func(t *term.Term) bool { return t.Op == term.OpForall }) {
		return nil // a selector might be bound
	}
	room = min(room, mostWork/len(all))
	left := selectors(all, hardParts(terms), room)
	for picked := 0; ; {
		var best []*term.Term
		before, most := len(hardParts(terms)), 0.0
		for i, by := range left {
			if by.size() > room {
				continue
			}
			typical := s.at(terms, by, by.lo+by.size()*2/3)
			gain := float64(before-len(hardParts(typical))) / math.Log2(float64(by.size()))
			if gain > most {
				best, most, picked = typical, gain, i
			}
		}
		if best == nil {
			return chosen
		}
		terms, chosen, room = best, append(chosen, left[picked]), room/left[picked].size()
		left = slices.Delete(left, picked, picked+1)
	}
}

// selectors lists the ints within hard operations that seem to have few values, those with the fewest first.
func selectors(all, hard []*term.Term, room int) (found []selector) {
	compared, moduli := thresholds(all), map[*term.Term][]*big.Int{}
	for _, t := range all {
		if of, modulus := remainder(t); of != nil {
			moduli[of] = append(moduli[of], modulus)
		}
	}
	add := func(by selector) {
		isSame := func(other selector) bool { return other.value() == by.value() }
		isSmall := by.size() <= room && max(-by.lo, by.hi) <= largest
		if by.size() >= 2 && isSmall && !slices.ContainsFunc(found, isSame) {
			found = append(found, by)
		}
	}
	for _, t := range term.Subterms(hard...) {
		if t.Sort == term.BoolSort && t.Op == term.OpVar {
			add(selector{of: t, hi: 1})
		}
		if t.Sort != term.IntSort || slices.ContainsFunc(term.Subterms(t), computes) {
			continue
		}
		if limits := compared[t]; len(limits) > 0 {
			lo, hi := slices.Min(limits), slices.Max(limits)-1
			if lo >= hi {
				lo = 0
			}
			add(selector{of: t, lo: lo, hi: hi})
		}
		if modulus := commonMultiple(moduli[t], room); modulus != nil {
			add(selector{of: t, modulus: modulus, hi: int(modulus.Int64()) - 1})
		}
		if lo, hi, ok := t.Range(); ok {
			add(selector{of: t, lo: lo, hi: hi})
		}
	}
	slices.SortStableFunc(found, func(a, b selector) int { return a.size() - b.size() })
	return found[:min(len(found), mostSelectors)]
}

// commonMultiple returns a multiple of as many moduli as a limit allows, or nil.
func commonMultiple(moduli []*big.Int, limit int) (multiple *big.Int) {
	for _, modulus := range moduli {
		both := modulus
		if multiple != nil {
			both = new(big.Int).Mul(multiple, modulus)
			both.Div(both, new(big.Int).GCD(nil, nil, multiple, modulus))
		}
		if both.Cmp(big.NewInt(int64(limit))) <= 0 {
			multiple = both
		}
	}
	return multiple
}

// thresholds gives, for each int n that is compared with a constant, the c of each test n >= c.
func thresholds(all []*term.Term) map[*term.Term][]int {
	found := map[*term.Term][]int{}
	for _, t := range all {
		switch {
		case t.Op == term.OpNonNeg:
			_, _, atoms := t.Args[0].Linear()
			if c, ok := term.Sub(atoms[0], t.Args[0]).Small(); ok {
				found[atoms[0]] = append(found[atoms[0]], c)
			}
		case t.Op == term.OpEq && t.Args[0].Sort == term.IntSort:
			if c, ok := t.Args[1].Small(); ok {
				found[t.Args[0]] = append(found[t.Args[0]], c, c+1)
			}
		}
	}
	return found
}

// remainder returns n and m if a term depends on n % m alone, as n // 4 % 2 does on n % 8.
func remainder(t *term.Term) (n *term.Term, m *big.Int) {
	switch {
	case t.Op != term.OpMod:
		return nil, nil
	case t.Args[0].Op == term.OpDiv:
		return t.Args[0].Args[0], new(big.Int).Mul(t.Int, t.Args[0].Int)
	}
	return t.Args[0], t.Int
}

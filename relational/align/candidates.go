package align

import (
	"math/big"
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/library"
	"asbefore/encode/ir/term"
)

// mostCandidateSize bounds the subterms of a term that is worth a place in an invariant.
const mostCandidateSize = 40

// proposal gathers the candidates for a new node's invariant.
type proposal struct {
	search    *search
	points    [2]*ir.Point
	arrived   term.Subst          // what the first path to come here gives the variables
	loops     [2]*loop            // nil for a side that has ended
	vars      []*term.Term        // of the node
	inScope   map[*term.Term]bool // its variables and the inputs
	ahead     []*term.Term        // the subterms of what the two sides compute from here on
	claims    []*term.Term
	measured  []*term.Term
	summaries []*term.Term
	sides     map[*term.Term][2]*term.Term
}

// propose returns the strongest invariant to try at the end of a path.
func (s *search) propose(p *path) *invariant {
	c := &proposal{search: s, points: p.points, arrived: p.values(), vars: varsAt(p.points), inScope: map[*term.Term]bool{}, sides: map[*term.Term][2]*term.Term{}}
	for _, v := range slices.Concat(c.vars, s.machines[oldSide].Func.Inputs) {
		c.inScope[v] = true
	}
	var roots []*term.Term
	for side, point := range p.points {
		roots, c.loops[side] = append(roots, point.Terms()...), s.loops[point]
		for _, other := range s.machines[side].Loops() {
			roots = append(roots, other.Terms()...)
		}
	}
	c.ahead = term.Subterms(roots...)

	c.equalities(p.points)
	heirs := c.heirs(p)
	c.arrivals(p, heirs)
	s.strategy.propose(c)
	c.conditions(slices.Concat(c.ahead, term.Subterms(heirs.All(p.facts)...)))
	for _, fact := range heirs.All(slices.Concat(p.from.invariant.equations(), p.from.invariant.claims, p.facts)) {
		c.conjuncts(fact)
	}
	c.numbers(p.points)
	c.sequences()
	pinned := c.annotated(p, heirs)
	inv := newInvariant(c.claims, c.measured, c.sides)
	inv.pinned = pinned
	return inv
}

// usable reports whether a term is a plain candidate for this node's invariant.
func (c *proposal) usable(t *term.Term) bool {
	return c.fits(t, mostCandidateSize) && !slices.ContainsFunc(term.Subterms(t), func(t *term.Term) bool { return t.Op == term.OpEffect })
}

// fits reports whether a term can stand in this node's invariant, and is not too large.
func (c *proposal) fits(t *term.Term, size int) bool {
	return len(slices.DeleteFunc(term.Subterms(t), (*term.Term).IsConst)) <= size &&
		!slices.ContainsFunc(term.Vars(t), func(v *term.Term) bool { return !c.inScope[v] })
}

// heirs renames each variable that a path leaves behind to what holds its value from here on.
func (c *proposal) heirs(p *path) term.Subst {
	heirs, values := term.Subst{}, p.values()
	isGone := func(t *term.Term) bool { return t.Op == term.OpVar && !c.inScope[t] }
	for _, claim := range p.from.invariant.claims {
		if vars := term.Vars(claim); len(vars) == 2 && vars[0].Sort == vars[1].Sort && claim == term.Eq(vars[0], vars[1]) {
			for i, v := range vars {
				if isGone(v) && !isGone(vars[1-i]) {
					heirs[v] = vars[1-i]
				}
			}
		}
	}
	for _, v := range c.vars {
		switch value := values.Apply(v); {
		case isGone(value) && heirs[value] == nil:
			heirs[value] = v
		case value.Op == term.OpBox && value != term.None && isGone(value.Args[0]) && heirs[value.Args[0]] == nil:
			heirs[value.Args[0]] = term.Unbox(value.Tag, v)
		}
	}
	return heirs
}

func (c *proposal) claim(claims ...*term.Term) {
	for _, claim := range claims {
		if !claim.IsConst() && !slices.Contains(c.claims, claim) && c.usable(claim) {
			c.claims = append(c.claims, claim)
		}
	}
}

// claimUpTo is claim for a term that may be larger, and may hold effects.
func (c *proposal) claimUpTo(size int, claim *term.Term) {
	if !claim.IsConst() && !slices.Contains(c.claims, claim) && c.fits(claim, size) {
		c.claims = append(c.claims, claim)
	}
}

// claimLarge is claim for a term that relates two summaries.
func (c *proposal) claimLarge(claim *term.Term) { c.claimUpTo(2*mostSummarySize, claim) }

// measure adds the atoms of an int to those among which linear equations are sought.
func (c *proposal) measure(t *term.Term) {
	_, _, atoms := t.Linear()
	for _, atom := range atoms {
		if !slices.Contains(c.measured, atom) && c.usable(atom) {
			c.measured = append(c.measured, atom)
		}
	}
}

// equal returns the claim that two terms are equal.
func (c *proposal) equal(a, b *term.Term) *term.Term {
	claim := term.Eq(a, b)
	c.sides[claim] = [2]*term.Term{a, b}
	return claim
}

// equate tries a term as the value of each variable of its sort.
func (c *proposal) equate(t *term.Term) {
	for _, v := range c.of(t.Sort) {
		c.claim(c.equal(v, t))
	}
}

func (c *proposal) of(sort term.Sort) []*term.Term {
	return slices.DeleteFunc(slices.Clone(c.vars), func(v *term.Term) bool { return v.Sort != sort })
}

func (c *proposal) conjuncts(fact *term.Term) {
	if fact.Op != term.OpAnd {
		c.claim(fact)
		return
	}
	for _, part := range fact.Args {
		c.conjuncts(part)
	}
}

// equalities relates each variable of one side to each of the other, also only while a flag is set.
func (c *proposal) equalities(points [2]*ir.Point) {
	var across []*term.Term
	for _, a := range points[oldSide].Vars {
		for _, b := range points[newSide].Vars {
			switch {
			case a.Sort == term.BoolSort && b.Sort == term.BoolSort:
				c.claim(term.Eq(a, b), term.Eq(a, term.Not(b)))
			case a.Sort == b.Sort:
				across = append(across, c.equal(a, b))
			case a.Sort == term.ValSort:
				c.boxed(a, b)
			case b.Sort == term.ValSort:
				c.boxed(b, a)
			}
		}
	}
	c.claim(across...)
	for _, l := range c.loops {
		if l == nil || l.guard == nil {
			continue
		}
		c.claim(l.entered()...)
		for _, equal := range across { // what the last round leaves need not matter
			if equal.Op == term.OpEq && equal.Args[0].Sort == term.IntSort {
				c.claim(term.Implies(l.guard, equal))
			}
		}
	}
	const mostGuarded = 40
	for _, flag := range c.of(term.BoolSort) {
		c.claim(flag, term.Not(flag))
		for _, equal := range across[:min(len(across), mostGuarded)] {
			c.claim(term.Implies(flag, equal))
		}
	}
}

func (c *proposal) boxed(val, payload *term.Term) {
	for _, tag := range term.Tags[1:] {
		if tag.Payload() == payload.Sort {
			c.claim(term.Eq(val, term.Box(tag, payload)))
		}
	}
}

// arrivals tries that each variable keeps, or moves one way from, the value that it arrives with.
func (c *proposal) arrivals(p *path, heirs term.Subst) {
	values := p.values()
	moved := func(v *term.Term) bool { return slices.Contains(c.vars, v) && values.Apply(v) != v }
	for _, v := range c.vars {
		first := values.Apply(v)
		if slices.ContainsFunc(term.Vars(first), moved) {
			continue
		}
		first = heirs.Apply(first)
		if c.claim(c.equal(v, first)); c.hasEnded(v) {
			c.claimLarge(c.equal(v, first))
		}
		switch v.Sort {
		case term.IntSort:
			c.measure(first)
			c.claim(term.Le(first, v), term.Le(v, first))
		case term.SeqSort:
			c.measure(term.Len(first))
			if !first.IsConst() {
				c.claim(term.Eq(v, prefix(first, term.Len(v))))
			}
			for _, i := range c.of(term.IntSort) { // what lies ahead of an index is as it was
				if !first.IsConst() {
					c.claim(term.Eq(term.Slice(v, i, term.Len(v)), term.Slice(first, i, term.Len(first))))
				}
			}
		}
	}
}

// hasEnded reports whether a variable is the outcome of a side that has reached its end.
func (c *proposal) hasEnded(v *term.Term) bool {
	return slices.ContainsFunc(c.points[:], func(point *ir.Point) bool { return point.IsEnd() && slices.Contains(point.Vars, v) })
}

// conditions tries each test in the code, both ways and as the meaning of each flag, and each comparison moved by one.
func (c *proposal) conditions(terms []*term.Term) {
	for _, t := range terms {
		if t.Sort != term.BoolSort || slices.Contains([]term.Op{term.OpNot, term.OpAnd, term.OpIte, term.OpForall}, t.Op) || !c.usable(t) {
			continue
		}
		c.claim(t, term.Not(t))
		for _, flag := range c.of(term.BoolSort) {
			c.claim(term.Eq(flag, t), term.Eq(flag, term.Not(t)))
		}
		if d := difference(t); d != nil && slices.ContainsFunc(term.Vars(d), func(v *term.Term) bool { return slices.Contains(c.vars, v) }) {
			for _, shift := range []int64{-1, 0, 1} {
				c.claim(term.Le(term.Int(shift), d), term.Le(d, term.Int(shift)))
			}
		}
	}
}

// difference returns the int that a comparison holds against 0, or nil.
func difference(t *term.Term) *term.Term {
	switch {
	case t.Op == term.OpNonNeg:
		return t.Args[0]
	case t.Op == term.OpEq && t.Args[0].Sort == term.IntSort && t.Args[0].Op != term.OpIte:
		return term.Sub(t.Args[0], t.Args[1])
	}
	return nil
}

// numbers chooses the ints to measure: variables, lengths, and what the loops compute from them.
func (c *proposal) numbers(points [2]*ir.Point) {
	ints := c.of(term.IntSort)
	for _, v := range ints {
		c.measure(v)
		c.claim(term.Le(term.Int(0), v), term.Le(term.Int(1), v))
	}
	for _, v := range c.of(term.SeqSort) {
		c.measure(term.Len(v))
	}
	var moduli []*big.Int
	for _, t := range c.ahead {
		if d := difference(t); d != nil {
			c.measureSteady(d)
		}
		if t.Sort == term.IntSort && slices.Contains([]term.Op{term.OpMul, term.OpDiv, term.OpMod, term.OpCall, term.OpLen}, t.Op) {
			c.measureSteady(t)
		}
		if t.Op == term.OpMod && !isDigitwise(t, c.loops[:]) && !slices.ContainsFunc(moduli, func(m *big.Int) bool { return m.Cmp(t.Int) == 0 }) {
			moduli = append(moduli, t.Int)
		}
	}
	counters, strides := rates(points)
	for _, counter := range counters {
		for _, m := range moduli {
			c.measure(term.Mod(counter, m))
		}
		for _, stride := range strides {
			c.measure(term.Mul(counter, stride))
		}
	}
}

// measureSteady measures the atoms that do not depend on which item a loop has come to.
func (c *proposal) measureSteady(t *term.Term) {
	_, _, atoms := t.Linear()
	for _, atom := range atoms {
		if !c.search.deep && isDigitwise(atom, c.loops[:]) {
			continue
		}
		if !slices.ContainsFunc(term.Subterms(atom), func(t *term.Term) bool { return t.Op == term.OpAt && !t.Args[1].IsConst() || t.Op == term.OpIte }) {
			c.measure(atom)
		}
	}
}

// isDigitwise reports whether a term is a quotient or a remainder of something that the loops change by more than counting.
// Equations among those are seldom needed, and slow to refute.
func isDigitwise(t *term.Term, loops []*loop) bool {
	return (t.Op == term.OpDiv || t.Op == term.OpMod) && slices.ContainsFunc(term.Vars(t), func(v *term.Term) bool {
		return slices.ContainsFunc(loops, func(l *loop) bool { return l != nil && l.after[v] != nil && l.strides[v] == nil })
	})
}

// rates returns the variables that change by a constant in each round, and what is added to the others.
func rates(points [2]*ir.Point) (counters, strides []*term.Term) {
	for _, point := range points {
		for _, edge := range point.Edges {
			for i, arg := range edge.Args {
				if edge.To != point || arg.Sort != term.IntSort {
					continue
				}
				for _, leaf := range cases(arg) {
					stride := term.Sub(leaf, point.Vars[i])
					if stride.IsConst() && stride != term.Int(0) {
						counters = append(counters, point.Vars[i])
					} else if !slices.Contains(term.Vars(stride), point.Vars[i]) && !slices.ContainsFunc(term.Subterms(stride), isItem) {
						strides = append(strides, stride)
					}
				}
			}
		}
	}
	return counters, strides
}

// cases returns the values that an int can have, by the choices within its first few terms.
func cases(t *term.Term) (found []*term.Term) {
	const most = 8
	for queue := []*term.Term{t}; len(queue) > 0 && len(found) < most; queue = queue[1:] {
		_, _, atoms := queue[0].Linear()
		at := slices.IndexFunc(atoms, func(atom *term.Term) bool { return atom.Op == term.OpIte })
		if at < 0 {
			found = append(found, queue[0])
			continue
		}
		for _, leaf := range leaves(atoms[at]) {
			queue = append(queue, term.Subst{atoms[at]: leaf}.Apply(queue[0]))
		}
	}
	return found
}

func isItem(t *term.Term) bool { return t.Op == term.OpAt || t.Op == term.OpResult }

// leaves returns the distinct terms that a tree of conditionals chooses among.
func leaves(t *term.Term) (found []*term.Term) {
	seen := map[*term.Term]bool{}
	var visit func(*term.Term)
	visit = func(t *term.Term) {
		if seen[t] {
			return
		}
		if seen[t] = true; t.Op == term.OpIte {
			visit(t.Args[1])
			visit(t.Args[2])
		} else {
			found = append(found, t)
		}
	}
	visit(t)
	return found
}

// sequences tries that one sequence is the join or the reverse of another, or has the keys of a map.
func (c *proposal) sequences() {
	seqs := c.of(term.SeqSort)
	for _, t := range c.ahead {
		for _, other := range seqs {
			switch {
			case t.Op == term.OpCall && t.Name == "Join":
				c.equate(library.Call("Join", t.Args[0], other))
			case t.Op == term.OpCall && t.Name == "Reverse":
				c.equate(library.Call("Reverse", other))
			case t.Op == term.OpHas && slices.Contains(c.vars, t.Args[0]) && slices.ContainsFunc(c.ahead, func(t *term.Term) bool { return t.Name == "IndexOf" }):
				key := term.Var("any_key", term.ValSort)
				has, position := term.Has(t.Args[0], key), library.Call("IndexOf", other, key, term.Int(0))
				c.claim(term.Forall([]*term.Term{key}, term.Eq(has, term.Le(term.Int(0), position)), has))
			}
		}
	}
}

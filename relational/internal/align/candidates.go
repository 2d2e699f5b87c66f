package align

import (
	"math/big"
	"slices"

	"asbefore/internal/ir"
	"asbefore/internal/library"
	"asbefore/internal/term"
)

// mostCandidateSize bounds the subterms of a term that is worth a place in an invariant.
const mostCandidateSize = 40

// proposal gathers the candidates for a new node's invariant.
type proposal struct {
	vars     []*term.Term        // of the node
	inScope  map[*term.Term]bool // its variables and the inputs
	ahead    []*term.Term        // the subterms of what the two sides compute from here on
	claims   []*term.Term
	measured []*term.Term
}

// propose returns the strongest invariant to try at the end of a path.
func (s *search) propose(p *path) *invariant {
	c := &proposal{vars: varsAt(p.points), inScope: map[*term.Term]bool{}}
	for _, v := range slices.Concat(c.vars, s.machines[oldSide].Func.Inputs) {
		c.inScope[v] = true
	}
	var roots []*term.Term
	for side, point := range p.points {
		roots = append(roots, point.Terms()...)
		for _, other := range s.machines[side].Loops() {
			roots = append(roots, other.Terms()...)
		}
	}
	c.ahead = term.Subterms(roots...)

	c.equalities(p.points)
	c.arrivals(p)
	c.conditions(slices.Concat(c.ahead, term.Subterms(p.facts...)))
	for _, fact := range p.known() {
		c.conjuncts(fact)
	}
	c.numbers(p.points)
	c.sequences()
	for _, summary := range s.plan.Summaries(s, p) {
		c.equate(summary)
	}
	return newInvariant(c.claims, c.measured)
}

// usable reports whether a term can stand in this node's invariant.
func (c *proposal) usable(t *term.Term) bool {
	parts := slices.DeleteFunc(term.Subterms(t), (*term.Term).IsConst)
	return len(parts) <= mostCandidateSize && !slices.ContainsFunc(parts, func(t *term.Term) bool { return t.Op == term.OpEffect }) &&
		!slices.ContainsFunc(term.Vars(t), func(v *term.Term) bool { return !c.inScope[v] })
}

func (c *proposal) claim(claims ...*term.Term) {
	for _, claim := range claims {
		if !claim.IsConst() && !slices.Contains(c.claims, claim) && c.usable(claim) {
			c.claims = append(c.claims, claim)
		}
	}
}

// measure adds the atoms of an int to those among which linear equations are sought.
func (c *proposal) measure(t *term.Term) {
	_, _, atoms := t.Linear()
	for _, atom := range atoms {
		if !slices.Contains(c.measured, atom) && c.usable(atom) {
			c.measured = append(c.measured, atom)
		}
	}
}

// equate tries a term as the value of each variable of its sort.
func (c *proposal) equate(t *term.Term) {
	for _, v := range c.of(t.Sort) {
		c.claim(term.Eq(v, t))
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
			case a.Sort == b.Sort && a.Sort == term.BoolSort:
				c.claim(term.Eq(a, b), term.Eq(a, term.Not(b)))
			case a.Sort == b.Sort:
				across = append(across, term.Eq(a, b))
			case a.Sort == term.ValSort:
				c.boxed(a, b)
			case b.Sort == term.ValSort:
				c.boxed(b, a)
			}
		}
	}
	c.claim(across...)
	for _, guard := range c.guards(points) { // what the last round leaves need not matter
		for _, equal := range across {
			if equal.Op == term.OpEq && equal.Args[0].Sort == term.IntSort {
				c.claim(term.Implies(guard, equal))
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

// guards returns the test at the top of each loop, as the condition for going on.
func (c *proposal) guards(points [2]*ir.Point) (guards []*term.Term) {
	for _, point := range points {
		if next := point.Next; next != nil && next.Op == term.OpIte && c.usable(next.Args[0]) {
			guards = append(guards, term.Eq(next.Args[0], term.Bool(slices.Contains(leaves(next.Args[1]), index(point)))))
		}
	}
	return guards
}

func (c *proposal) boxed(val, payload *term.Term) {
	for _, tag := range term.Tags[1:] {
		if tag.Payload() == payload.Sort {
			c.claim(term.Eq(val, term.Box(tag, payload)))
		}
	}
}

// arrivals tries that each variable keeps, or moves one way from, the value that it arrives with.
func (c *proposal) arrivals(p *path) {
	values := p.values()
	moved := func(v *term.Term) bool { return slices.Contains(c.vars, v) && values.Apply(v) != v }
	for _, v := range c.vars {
		first := values.Apply(v)
		if slices.ContainsFunc(term.Vars(first), moved) {
			continue
		}
		c.claim(term.Eq(v, first))
		switch v.Sort {
		case term.IntSort:
			c.measure(first)
			c.claim(term.Le(first, v), term.Le(v, first))
		case term.SeqSort:
			c.measure(term.Len(first))
			for _, i := range c.of(term.IntSort) { // what lies ahead of an index is as it was
				if !first.IsConst() {
					c.claim(term.Eq(term.Slice(v, i, term.Len(v)), term.Slice(first, i, term.Len(first))))
				}
			}
		}
	}
}

// conditions tries each test in the code, both ways, and each comparison moved by one.
func (c *proposal) conditions(terms []*term.Term) {
	for _, t := range terms {
		if t.Sort != term.BoolSort || slices.Contains([]term.Op{term.OpNot, term.OpAnd, term.OpIte}, t.Op) || !c.usable(t) {
			continue
		}
		c.claim(t, term.Not(t))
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
		if t.Op == term.OpMul || t.Op == term.OpDiv || t.Op == term.OpMod || t.Op == term.OpCall && t.Sort == term.IntSort {
			c.measureSteady(t)
		}
		if t.Op == term.OpMod && !slices.ContainsFunc(moduli, func(m *big.Int) bool { return m.Cmp(t.Int) == 0 }) {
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
		if !slices.ContainsFunc(term.Subterms(atom), func(t *term.Term) bool { return t.Op == term.OpAt && !t.Args[1].IsConst() || t.Op == term.OpIte }) {
			c.measure(atom)
		}
	}
}

// rates returns the variables that change by a constant in each round, and what is added to the others.
func rates(points [2]*ir.Point) (counters, strides []*term.Term) {
	for _, point := range points {
		for _, edge := range point.Edges {
			for i, arg := range edge.Args {
				if edge.To != point || arg.Sort != term.IntSort {
					continue
				}
				for _, leaf := range leaves(arg) {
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
				position := library.Call("IndexOf", other, key, term.Int(0))
				c.claim(term.Forall([]*term.Term{key}, term.Eq(term.Has(t.Args[0], key), term.Le(term.Int(0), position)), position))
			}
		}
	}
}

package align

import (
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
	"asbefore/relational/product"
)

// This file brings the user's annotations into the search: invariants as candidates, and lemmas as facts.

// mostAnnotationSize bounds the subterms of a candidate that comes of an annotation.
const mostAnnotationSize = 1500

func hintsOf(kind ir.HintKind, points ...*ir.Point) (hints []ir.Hint) {
	for _, point := range points {
		for _, hint := range point.Hints {
			if hint.Kind == kind {
				hints = append(hints, hint)
			}
		}
	}
	return hints
}

// stated is a hinted fact, where the step passes it.
func stated(hint ir.Hint) *term.Term { return term.Implies(hint.When, hint.Terms[0]) }

// annotated tries what the user says of the loops at the end of a path, and what was said before them.
// It returns the invariants that the user insists on.
func (c *proposal) annotated(p *path, heirs term.Subst) (pinned []*term.Term) {
	for _, hint := range hintsOf(ir.Claimed, p.points[:]...) {
		pinned = append(pinned, stated(hint))
	}
	var facts []*term.Term
	for _, hint := range hintsOf(ir.Guessed, p.points[:]...) {
		facts = append(facts, stated(hint))
	}
	for _, m := range c.search.machines {
		for _, hint := range hintsOf(ir.Given, m.Points...) {
			facts = append(facts, hint.Terms[0], stated(hint))
		}
	}
	if c.search.checking {
		facts = append(facts, heirs.All(slices.Concat(p.from.invariant.pinned, p.from.invariant.claims, p.facts))...)
		c.generalised()
		c.bounded()
	}
	for ; len(facts) > 0; facts = facts[1:] {
		if facts[0].Op == term.OpAnd {
			facts = append(facts, facts[0].Args...)
		} else if !slices.Contains(pinned, facts[0]) {
			c.claimUpTo(mostAnnotationSize, facts[0])
		}
	}
	return pinned
}

// generalised tries what is tested after a loop that has no invariant of the user's, as if the loop stopped here.
func (c *proposal) generalised() {
	l := c.loops[newSide]
	if l == nil || len(hintsOf(ir.Claimed, l.point)) > 0 {
		return
	}
	ways := l.stops()
	for _, way := range l.stops() {
		for atom, limit := range way {
			if atom.Op == term.OpLen {
				ways = append(ways, term.Subst{atom: limit})
			}
		}
	}
	for _, t := range term.Subterms(l.point.Next) {
		if t.Op != term.OpForall && t.Op != term.OpEq && t.Op != term.OpNonNeg || !c.fits(t, mostSummarySize) {
			continue
		}
		for _, way := range ways {
			if now := way.Apply(t); now != t {
				c.claimLarge(now)
				c.claimLarge(term.Not(now))
				for _, flag := range c.of(term.BoolSort) {
					c.claimLarge(term.Eq(flag, now))
					c.claimLarge(term.Eq(flag, term.Not(now)))
				}
			}
		}
	}
}

// bounded tries that a counter which has moved has not passed its limit. The loop's test may stand behind the checks of its invariants.
func (c *proposal) bounded() {
	l := c.loops[newSide]
	if l == nil {
		return
	}
	for _, v := range c.of(term.IntSort) {
		for _, t := range term.Subterms(l.point.Next) {
			if d := difference(t); d != nil && l.strides[v] != nil && l.first[v] != nil && slices.Contains(term.Vars(d), v) {
				c.claim(term.Or(term.Eq(v, l.first[v]), term.Le(d, term.Int(0))), term.Or(term.Eq(v, l.first[v]), term.Le(term.Int(-1), d)))
			}
		}
	}
}

// uses returns the lemmas that the first steps from some points apply.
func (s *search) uses(points [2]*ir.Point) (all []product.Use) {
	for _, hint := range hintsOf(ir.Lemma, points[:]...) {
		all = append(all, product.Use{Lemma: hint.Name, When: hint.When, Args: hint.Terms})
	}
	return all
}

// hasLemmas reports whether any step applies one. Only a move's first steps can.
func (s *search) hasLemmas() bool {
	return len(hintsOf(ir.Lemma, slices.Concat(s.machines[oldSide].Points, s.machines[newSide].Points)...)) > 0
}

// lemmaFacts returns what those lemmas say, as far as their statements could be read, and the rewrites that this took.
func (s *search) lemmaFacts(points [2]*ir.Point) (facts []*term.Term, made []product.Rewrite) {
	for _, use := range s.uses(points) {
		if statement := s.lemmas[use.Lemma]; statement != nil && len(statement.Params) == len(use.Args) {
			values := term.Bind(statement.Params, statement.Arguments(use.Args))
			facts = append(facts, term.Implies(use.When, values.Apply(statement.Fact)))
			made = append(made, rewrites(values, []*term.Term{statement.Fact})...)
		}
	}
	return facts, made
}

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

// stated returns a hint's fact, under the condition that the step passes the hint.
func stated(hint ir.Hint) *term.Term { return term.Implies(hint.When, hint.Terms[0]) }

// annotated proposes the user's annotations on the loops at the end of a path, and the facts known before those loops.
// It returns the user's own invariants, which are never dropped.
func (c *proposal) annotated(p *path, renaming term.Subst) (pinned []*term.Term) {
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
	if c.search.forContract {
		before := slices.Concat(p.from.invariant.pinned, p.from.invariant.candidates, p.facts)
		facts = append(facts, renaming.All(before)...)
		c.generalised()
		c.products()
		c.allowances(facts)
		c.bounded()
	}
	for ; len(facts) > 0; facts = facts[1:] {
		if facts[0].Op == term.OpAnd {
			facts = append(facts, facts[0].Args...)
		} else if !slices.Contains(pinned, facts[0]) {
			c.addUpTo(mostAnnotationSize, facts[0])
		}
	}
	return pinned
}

// bounded proposes that a counter has its first value, or has not passed its limit. It looks at every comparison in
// the step, since the checks of the user's invariants may come before the loop's own test.
func (c *proposal) bounded() {
	l := c.loops[newSide]
	if l == nil {
		return
	}
	for _, v := range c.of(term.IntSort) {
		for _, t := range term.Subterms(l.point.Next) {
			d := difference(t)
			if d == nil || l.strides[v] == nil || l.first[v] == nil || !slices.Contains(term.Vars(d), v) {
				continue
			}
			isFirst := term.Eq(v, l.first[v])
			c.add(term.Or(isFirst, term.Le(d, term.Int(0))), term.Or(isFirst, term.Le(term.Int(-1), d)))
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

// hasLemmas reports whether any step applies a lemma. A product can apply one only in the first step of a move.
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

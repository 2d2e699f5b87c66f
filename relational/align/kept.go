package align

import (
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
	"asbefore/relational/product"
)

// What is known of a loop that is over may be about variables that no longer exist, such as the index at which a search
// stopped. A strategy that remembers keeps those variables in all later nodes, with all that was known of them. So each
// way of leaving the loops has nodes of its own, which are made once the invariants before them are final.

// mostRememberedSize bounds the subterms of a fact that is kept.
const mostRememberedSize = 400

func outermost(point *ir.Point) *ir.Point {
	for point.Outer != nil {
		point = point.Outer
	}
	return point
}

// origin returns the node at which a loop was last left, on a path or before it.
func (s *search) origin(p *path) *node {
	for side, from := range p.from.points {
		if s.strategy.remembers() && from.Index > 0 && !p.points[side].Within(outermost(from)) {
			return p.from
		}
	}
	return p.from.origin
}

// keptBy returns the variables that are kept at the end of a path.
func (s *search) keptBy(p *path) []*term.Term {
	kept := slices.Clone(p.from.kept)
	for side, from := range p.from.points {
		if s.origin(p) == p.from && !p.points[side].Within(outermost(from)) {
			kept = append(kept, without(slices.Clone(from.Vars), p.points[side].Vars)...)
		}
	}
	return without(kept, varsAt(p.points))
}

func (s *search) postpone(n *node) {
	if !slices.Contains(s.postponed, n) {
		s.postponed = append(s.postponed, n)
	}
}

// leave follows the exits that leave a loop, of the node that was postponed last.
func (s *search) leave() {
	last := len(s.postponed) - 1
	n := s.postponed[last]
	s.postponed = s.postponed[:last]
	isFollowed := func(p *path) bool { return p.to != nil || p.isOver() }
	s.establish(slices.DeleteFunc(slices.Clone(n.exits), isFollowed), func() bool { return s.failure == nil })
}

// remembered proposes all that was known on a path, if the strategy remembers.
func (c *proposal) remembered(p *path) {
	if !c.search.strategy.remembers() {
		return
	}
	for facts := slices.Concat(p.from.invariant.inferred(), p.facts); len(facts) > 0; facts = facts[1:] {
		if facts[0].Op == term.OpAnd {
			facts = append(facts, facts[0].Args...)
		} else {
			c.addUpTo(mostRememberedSize, facts[0])
		}
	}
	for _, v := range c.vars { // a side that has just ended may have done so with any term
		if c.hasEnded(v) {
			c.addUpTo(mostRememberedSize, c.equal(v, c.arrived.Apply(v)))
		}
	}
}

// known replaces by true the quantified facts that hold at the start of a path, which Z3 would have to prove anew.
func (s *search) known(p *path) term.Subst {
	known := term.Subst{}
	for _, fact := range p.from.invariant.inferred() {
		if s.strategy.remembers() && hasSubterm(fact, isQuantifier) {
			known[fact] = term.True
		}
	}
	return known
}

func isQuantifier(t *term.Term) bool { return t.Op == term.OpForall }

// keepNeeded gives the nodes of a product those kept variables that they or later nodes mention.
func keepNeeded(live []*node, made []*product.Node) {
	needed := make([][]*term.Term, len(live))
	for i, n := range made {
		terms := n.Terms()
		for _, rewrite := range n.Rewrites {
			terms = slices.Concat(terms, rewrite.Args)
		}
		needed[i] = term.Vars(terms...)
	}
	for grew := true; grew; {
		grew = false
		for i, n := range live {
			for _, exit := range n.exits {
				if exit.to != nil {
					needed[i] = append(needed[i], made[slices.Index(live, exit.to)].Kept...)
				}
			}
			isUnused := func(v *term.Term) bool { return !slices.Contains(needed[i], v) }
			kept := slices.DeleteFunc(slices.Clone(n.kept), isUnused)
			grew, made[i].Kept = grew || len(kept) > len(made[i].Kept), kept
		}
	}
}

package align

import (
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
)

// A result summary is how a machine will end, as a world and a value, if no loop is left early and nothing raises.
// The variables of each loop on the way are replaced by their folds.

// mostSummarisedLoops bounds the loops of a machine that gets a result summary, whose size can double with each.
const mostSummarisedLoops = 5

// resultSummary returns the end of a machine from a point on, in terms of the point's variables. It is nil if there is
// none.
func (s *search) resultSummary(side int, point *ir.Point) []*term.Term {
	if point.IsEnd() && !s.isRaise(side, point) {
		return point.Vars
	}
	if point.IsEnd() || point.Outer != nil || len(s.machines[side].Loops()) > mostSummarisedLoops {
		return nil
	}
	last := term.Subst{}
	if l := s.loops[point]; l != nil && l.counter != nil {
		last = l.counted(term.Ite(l.guard, l.roundsLeft, term.Int(0)))
		for _, f := range l.folds {
			last[f.variable] = f.from()
		}
	}
	return last.All(s.onLeaving(side, point))
}

// stopped returns the substitution under which the guard of a loop, which may be nil, fails.
func (l *loop) stopped() term.Subst {
	if l == nil || l.guard == nil {
		return term.Subst{}
	}
	test := l.point.Next.Args[0]
	return term.Subst{test: term.Bool(test != l.guard)}
}

// onLeaving returns the end of a machine if the loop at a point makes no more rounds.
func (s *search) onLeaving(side int, point *ir.Point) (end []*term.Term) {
	stopped := s.loops[point].stopped()
	for _, edge := range point.Edges {
		taken := term.Eq(stopped.Apply(point.Next), edge.To.Number())
		if taken == term.False || edge.To.Index <= point.Index || edge.To.Within(point) {
			continue
		}
		later := term.Bind(edge.To.Vars, stopped.All(edge.Args)).All(s.resultSummary(side, edge.To))
		for i := range min(len(end), len(later)) {
			later[i] = term.Ite(taken, later[i], end[i])
		}
		if len(later) > 0 {
			end = later
		}
	}
	return end
}

// parts returns the terms, and the values that they are put together from.
func parts(terms []*term.Term) (found []*term.Term) {
	for _, t := range terms {
		if t.IsConst() {
			continue
		}
		found = append(found, t)
		switch t.Op {
		case term.OpIte, term.OpEffect:
			found = append(found, parts(t.Args[1:])...)
		case term.OpBox, term.OpDisplay, term.OpResult:
			found = append(found, parts(t.Args)...)
		}
		if len(found) > mostSummaries {
			break
		}
	}
	return found
}

// shortened returns the terms with each fold over a sequence applied to only its first items.
func shortened(terms []*term.Term, length *term.Term) []*term.Term {
	cut := term.Subst{}
	for _, t := range term.Subterms(terms...) {
		if isGenerated(t) && t.Args[0].Sort == term.SeqSort && !isGenerated(t.Args[0]) {
			cut[t] = t.With(slices.Concat([]*term.Term{prefix(t.Args[0], length)}, t.Args[1:]))
		}
	}
	return cut.All(terms)
}

// ifStopped returns the end of a side if the loops that it is in made no more rounds, or nil.
func (s *search) ifStopped(side int, point *ir.Point) []*term.Term {
	if point.Outer == nil {
		return s.onLeaving(side, point)
	}
	for _, edge := range point.Edges {
		if edge.To == point.Outer {
			return term.Bind(edge.To.Vars, s.loops[point].stopped().All(edge.Args)).All(s.ifStopped(side, edge.To))
		}
	}
	return nil
}

// endsAlike proposes that the two sides would end alike if their loops stopped now.
func (c *proposal) endsAlike() {
	var ends [2][]*term.Term
	for side, point := range c.points {
		ends[side] = c.search.ifStopped(side, point)
		if point.IsEnd() && !c.search.isRaise(side, point) {
			ends[side] = c.arrived.All(point.Vars)
		}
	}
	for i := range min(len(ends[oldSide]), len(ends[newSide])) {
		c.alike(term.True, ends[oldSide][i], ends[newSide][i], 0)
	}
}

// alike proposes that two terms are equal under a condition. Of two like operations it proposes that of the operands,
// which a prover could not infer.
func (c *proposal) alike(when, a, b *term.Term, choices int) {
	const mostChoices = 3
	if b.Op == term.OpIte {
		a, b = b, a
	}
	takesOperands := slices.Contains([]term.Op{term.OpEffect, term.OpResult, term.OpBox, term.OpDisplay}, a.Op)
	switch {
	case a == b || a.Sort != b.Sort || when == term.False:
	case a.Op == term.OpIte && a.Sort != term.IntSort && choices < mostChoices:
		c.alike(term.And(when, a.Args[0]), a.Args[1], b, choices+1)
		c.alike(term.And(when, term.Not(a.Args[0])), a.Args[2], b, choices+1)
	case takesOperands && a.Op == b.Op && a.Name == b.Name && a.Tag == b.Tag && len(a.Args) == len(b.Args):
		for i := range a.Args {
			c.alike(when, a.Args[i], b.Args[i], choices)
		}
	default:
		c.addLarge(term.Implies(when, term.Eq(a, b)))
	}
}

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

// onLeaving returns the end of a machine if the loop at a point makes no more rounds.
func (s *search) onLeaving(side int, point *ir.Point) (end []*term.Term) {
	stopped := term.Subst{}
	if l := s.loops[point]; l != nil && l.guard != nil {
		test := point.Next.Args[0]
		stopped[test] = term.Bool(test != l.guard)
	}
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

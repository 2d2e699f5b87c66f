package align

import (
	"maps"
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
	"asbefore/relational/z3"
)

// The new version must finish wherever the old one does. A move in which the old
// machine steps needs no argument, since that machine is assumed to finish. Where it waits, each loop of the new
// machine needs a ranking function, here called a rank.

// measures returns a lexicographic measure for each node: whether the old machine waits there, and then the position
// and the rank of each loop around the new machine's point, the outermost first.
func (s *search) measures(live []*node) [][]*term.Term {
	var waits []*path
	ranks, deepest, widest := map[*ir.Point][]*term.Term{}, 0, 1
	isWaiting := func(n *node) bool { return !n.move.Old }
	for _, n := range live {
		for _, exit := range n.exits {
			if exit.to != nil && exit.steps[oldSide] == 0 && isWaiting(exit.to) {
				waits = append(waits, exit)
			}
		}
		if isWaiting(n) {
			deepest = max(deepest, depth(n.points[newSide]))
		}
	}
	for _, loop := range s.machines[newSide].Loops() {
		ranks[loop] = s.rank(loop, waits)
		if ranks[loop] == nil {
			s.fail(&Failure{Endless: true, New: loop.Pos})
		}
		widest = max(widest, len(ranks[loop]))
	}
	last := len(s.machines[newSide].Points)
	measures := make([][]*term.Term, len(live))
	for i, n := range live {
		if deepest == 0 || s.failure != nil {
			continue
		}
		for loop := n.points[newSide]; loop != nil && isWaiting(n); loop = loop.Outer {
			padding := slices.Repeat([]*term.Term{term.Int(0)}, widest-len(ranks[loop]))
			position := term.Int(int64(last - loop.Index))
			measures[i] = slices.Concat([]*term.Term{position}, ranks[loop], padding, measures[i])
		}
		measures[i] = slices.Insert(measures[i], 0, term.Ite(term.Bool(isWaiting(n)), term.Int(1), term.Int(0)))
		for len(measures[i]) < 1+(1+widest)*deepest { // a loop's head stands above the loops within it
			measures[i] = append(measures[i], term.Int(int64(last)))
		}
	}
	return measures
}

// rank finds ints that fall in each round that a loop makes alone, and never rise within one. It is nil if there are
// none.
func (s *search) rank(loop *ir.Point, waits []*path) []*term.Term {
	inside := slices.DeleteFunc(slices.Clone(waits), func(p *path) bool {
		return !p.from.points[newSide].Within(loop) || !p.points[newSide].Within(loop)
	})
	if !slices.ContainsFunc(inside, func(p *path) bool { return p.points[newSide] == loop }) {
		return []*term.Term{term.Int(0)}
	}
	var candidates [][]*term.Term
	for _, hint := range hintsOf(ir.Rank, loop) {
		if s.forContract { // that it falls is among the obligations
			return hint.Terms
		}
		candidates = append(candidates, hint.Terms)
	}
	for _, candidate := range rankCandidates(loop) {
		candidates = append(candidates, []*term.Term{candidate})
	}
	if s.forContract {
		candidates = append(candidates, s.loops[loop].delayedRanks()...)
	}
	for _, candidate := range candidates {
		refutes := func(p *path) bool { return !s.falls(candidate, p, p.points[newSide] == loop) }
		if !slices.ContainsFunc(inside, refutes) {
			return candidate
		}
	}
	return nil
}

func (s *search) falls(rank []*term.Term, p *path, strictly bool) bool {
	for _, points := range [][2]*ir.Point{p.from.points, p.points} {
		known := slices.Concat(varsAt(points), s.machines[oldSide].Func.Inputs)
		if slices.ContainsFunc(term.Vars(rank...), func(v *term.Term) bool { return !slices.Contains(known, v) }) {
			return false
		}
	}
	after, stays := p.values().All(rank), term.Bool(!strictly)
	for i := range rank {
		stays = term.And(stays, term.Eq(after[i], rank[i]))
	}
	return s.check(p, nil, term.Not(term.Or(term.Below(after, rank), stays))).Answer == z3.Impossible
}

// delayedRanks are for a loop that only some rounds bring nearer to its end, as when it counts the even terms of a
// sequence. The second part is how many rounds come before the next such one.
func (l *loop) delayedRanks() [][]*term.Term {
	const mostDelay = 3
	if l.roundsLeft == nil {
		return nil
	}
	onward := func(t *term.Term) *term.Term { return term.Subst(maps.Clone(l.after)).Apply(t) }
	nears := term.Lt(onward(l.roundsLeft), l.roundsLeft)
	if nears.IsConst() || len(term.Subterms(nears)) > mostCandidateSize {
		return nil
	}
	delay := term.Int(0)
	for range mostDelay - 1 {
		delay = term.Ite(nears, term.Int(0), term.Add(onward(delay), term.Int(1)))
	}
	return [][]*term.Term{{l.roundsLeft, delay}}
}

// rankCandidates reads ranks off the comparisons that decide whether a loop goes on.
func rankCandidates(loop *ir.Point) (ranks []*term.Term) {
	for _, t := range term.Subterms(loop.Next) {
		if d := difference(t); d != nil && !slices.Contains(ranks, d) {
			ranks = append(ranks, d, term.Neg(d), term.Sub(term.Int(1), d))
		}
	}
	sum := term.Int(0)
	for _, v := range loop.Vars {
		switch v.Sort {
		case term.IntSort:
			ranks, sum = append(ranks, v), term.Add(sum, v)
		case term.SeqSort:
			ranks = append(ranks, term.Len(v))
		}
	}
	return append(ranks, sum)
}

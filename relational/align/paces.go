package align

import (
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
)

// paced has one side lead. A loop of the other makes a round each time that the leader takes one of some edges, and
// waits while it takes the others. So one loop can keep pace with nested loops, with several in a row, or with any one.
type paced struct {
	informed
	leader int
	beats  []way
	paired *ir.Point // the head of the follower's loop
}

func (paced) name() string { return "one loop at the pace of others" }

// mostPaces bounds the paces that are tried.
const mostPaces = 2

// paces returns the ways of pacing under which both sides made equally many rounds, on most samples.
func paces(t *traces) (found []strategy) {
	for leader, m := range t.machines {
		for _, paired := range slices.DeleteFunc(slices.Clone(t.machines[1-leader].Loops()), isNested) {
			for _, beats := range rhythms(m) {
				p := paced{leader: leader, beats: beats, paired: paired}
				isMirror := leader == newSide && len(beats) == 1 && !isNested(beats[0].from)
				if !isMirror && !p.isLockstep() && p.keepsTime(t) {
					found = append(found, p)
				}
			}
		}
	}
	return found[:min(len(found), mostPaces)]
}

// isNested reports whether a loop is within another or has one within it.
func isNested(head *ir.Point) bool {
	return head.Outer != nil || slices.ContainsFunc(head.Edges, func(e ir.Edge) bool { return e.To.Outer == head })
}

// rhythms returns the sets of edges that may stand for one round: those back to the head of each outermost loop, the
// rounds of all innermost loops, and those together with the entries into them.
func rhythms(m *ir.Machine) (found [][]way) {
	var rounds, entries []way
	back := map[*ir.Point][]way{}
	for _, from := range m.Loops() {
		for _, edge := range from.Edges {
			taken := way{from, edge.To}
			if edge.To == outermost(from) {
				back[edge.To] = append(back[edge.To], taken)
			}
			if edge.To == from && (from.Outer != nil || !isNested(from)) {
				rounds = append(rounds, taken)
			} else if edge.To.Outer == from {
				entries = append(entries, taken)
			}
		}
	}
	for _, head := range slices.Backward(m.Loops()) {
		if back[head] != nil {
			found = append(found, back[head])
		}
	}
	if len(rounds) > 1 || len(entries) > 0 {
		found = append(found, rounds)
	}
	if len(entries) > 0 {
		found = append(found, slices.Concat(rounds, entries))
	}
	return found
}

// isLockstep reports whether the pace only pairs two plain loops that lockstep pairs too.
func (p paced) isLockstep() bool {
	head := p.beats[0].from
	return len(p.beats) == 1 && !isNested(head) && head.Index == p.paired.Index
}

// keepsTime reports whether the rounds agree on most samples, or nothing is known of them.
func (p paced) keepsTime(t *traces) bool {
	agree, differ := 0, 0
	for _, taken := range t.ways {
		beats, rounds := 0, taken[way{p.paired, p.paired}]
		for _, beat := range p.beats {
			beats += taken[beat]
		}
		if beats != rounds {
			differ++
		} else if beats > 0 {
			agree++
		}
	}
	return agree > 2*differ || differ == 0
}

func (p paced) stride(old, next *ir.Point) (stride [2]int) {
	points, follower := [2]*ir.Point{old, next}, 1-p.leader
	isAhead := func(beat way) bool { return outermost(beat.from).Index >= outermost(points[p.leader]).Index }
	switch leaderGoesOn := slices.ContainsFunc(p.beats, isAhead); {
	case points[follower].Index < p.paired.Index, points[follower] == p.paired && !leaderGoesOn:
		stride[follower] = 1
	case leaderGoesOn:
		stride[p.leader] = 1
	default:
		return p.informed.stride(old, next)
	}
	return stride
}

// propose adds that the follower has made a round for each round of an inner loop, if that is always as long.
func (p paced) propose(c *proposal) {
	p.informed.propose(c)
	follower := c.search.loops[p.paired]
	for _, beat := range p.beats {
		inner, outer := c.search.loops[beat.from], c.search.loops[beat.from.Outer]
		isInnerRound := beat.from == beat.to && outer != nil
		if !isInnerRound || inner.counter == nil || outer.counter == nil || follower.counter == nil {
			continue
		}
		rounds := term.Mul(outer.roundsDone(), inner.onArrival(inner.roundsLeft))
		if c.points[p.leader] == inner.point {
			rounds = term.Add(rounds, inner.roundsDone())
		}
		c.add(term.Eq(follower.roundsDone(), rounds))
	}
}

func (p paced) follows(side int, from, to [2]*ir.Point) bool {
	return side != p.leader && from[side] == p.paired && slices.Contains(p.beats, way{from[p.leader], to[p.leader]})
}

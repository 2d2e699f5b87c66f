package align

import (
	"maps"
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
)

// mostTraced bounds the steps of one run.
const mostTraced = 80

// way is an edge of a machine.
type way struct{ from, to *ir.Point }

// traces is what running both machines on the samples shows, before any loops are paired.
type traces struct {
	machines [2]*ir.Machine
	shapes   []*loop
	// rounds holds, for each sample on which both finished, how often each came to the head of a loop.
	rounds [][2]int
	// ways counts, for each of those samples on which both returned, how often each edge was taken.
	ways []map[way]int
	// differ means that they ended differently on a sample. No product can exist then.
	differ bool
}

func (s *search) trace(samples []sample) *traces {
	found := &traces{machines: s.machines, shapes: s.allLoops()}
	for _, inputs := range samples {
		taken := map[way]int{}
		old, oldRounds := s.sampler.run(s.machines[oldSide], inputs, taken)
		next, newRounds := s.sampler.run(s.machines[newSide], inputs, taken)
		if old != nil && next != nil {
			if old[len(old)-1] == term.False {
				found.ways = append(found.ways, taken)
			}
			found.rounds = append(found.rounds, [2]int{oldRounds, newRounds})
			for i := range old {
				found.differ = found.differ || term.Eq(old[i], next[i]) == term.False
			}
		}
	}
	return found
}

// run returns a machine's final world, its value and whether it raised; or nil if it does not get that far.
// It counts the edges that it takes.
func (s *sampler) run(m *ir.Machine, inputs sample, taken map[way]int) (end []*term.Term, rounds int) {
	point, state := m.Entry(), maps.Clone(inputs)
	for ; rounds < mostTraced && s.eval(point.Assumed, state) == term.True; rounds++ {
		next := s.eval(point.Next, state)
		at := slices.IndexFunc(point.Edges, func(edge ir.Edge) bool { return edge.To.Number() == next })
		if at < 0 {
			break
		}
		edge := point.Edges[at]
		values := s.all(edge.Args, state)
		taken[way{point, edge.To}]++
		point = edge.To
		if values == nil {
			break
		}
		if point.IsEnd() {
			return append(values, term.Bool(point == m.Raise())), rounds
		}
		state = term.Bind(point.Vars, values)
		maps.Copy(state, inputs)
	}
	return nil, rounds
}

// suggest reports whether each machine has one or two loops, and one side's count of rounds is related to the other's
// on at least half of the samples with more than two rounds.
func (t *traces) suggest(side int, related func(own, other int) bool) bool {
	lead := 0
	for _, rounds := range t.rounds {
		if rounds[side] > 2 && related(rounds[side], rounds[1-side]) {
			lead++
		} else if rounds[side] > 2 {
			lead--
		}
	}
	return t.haveLoops(2) && lead >= 0
}

func (t *traces) loops(side int) int { return len(t.machines[side].Loops()) }

// haveLoops reports whether each machine has a loop, and neither more than so many.
func (t *traces) haveLoops(most int) bool {
	return min(t.loops(oldSide), t.loops(newSide)) >= 1 && max(t.loops(oldSide), t.loops(newSide)) <= most
}

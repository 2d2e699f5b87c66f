package align

import (
	"maps"
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
)

// mostTraced bounds the steps of one run.
const mostTraced = 80

// traces is what running both machines on the samples shows, before any loops are paired.
type traces struct {
	machines [2]*ir.Machine
	shapes   []*loop
	// rounds holds, for each sample on which both finished, how often each came to the head of a loop.
	rounds [][2]int
	// differ means that they ended differently on a sample. No product can exist then.
	differ bool
}

func (s *search) trace(samples []sample) *traces {
	found := &traces{machines: s.machines, shapes: s.allLoops()}
	for _, inputs := range samples {
		old, oldRounds := s.sampler.run(s.machines[oldSide], inputs)
		next, newRounds := s.sampler.run(s.machines[newSide], inputs)
		if old != nil && next != nil {
			found.rounds = append(found.rounds, [2]int{oldRounds, newRounds})
			for i := range old {
				found.differ = found.differ || term.Eq(old[i], next[i]) == term.False
			}
		}
	}
	return found
}

// run returns a machine's final world, its value and whether it raised; or nil if it does not get that far.
func (s *sampler) run(m *ir.Machine, inputs sample) (end []*term.Term, rounds int) {
	point, state := m.Entry(), maps.Clone(inputs)
	for ; rounds < mostTraced && s.eval(point.Assumed, state) == term.True; rounds++ {
		next := s.eval(point.Next, state)
		way := slices.IndexFunc(point.Edges, func(edge ir.Edge) bool { return edge.To.Number() == next })
		if way < 0 {
			break
		}
		values := s.all(point.Edges[way].Args, state)
		point = point.Edges[way].To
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

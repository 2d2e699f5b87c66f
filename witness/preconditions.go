package witness

import (
	"context"
	"slices"

	"asbefore/internal/contract"
	"asbefore/witness/inputs"
	"asbefore/witness/worker"
)

// narrowed is the kind of a witness that the old preconditions admit, and the new ones refuse.
const narrowed = "precondition"

// Within keeps a comparison to the inputs that the old contract admits, and makes one that the new contract refuses
// a difference. The reader gives the old version's other contracts. Either is nil if its callable is.
func (s *Search) Within(old, new *contract.Contract, reader *contract.Reader) {
	if old == nil {
		return
	}
	s.contracts = &contracts{reader: reader}
	s.assumeTypes(old)
	for side, c := range [sides]*contract.Contract{old, new} {
		if c != nil {
			s.targets[side].Role = [sides]worker.Role{worker.Admits, worker.Refuses}[side]
			s.modules[side].Unguarded = len(c.Decorators) > 0
			if side == oldSide || len(c.Requires) > 0 {
				s.targets[side].Contracts = []worker.Contract{s.contracts.preconditions(c)}
			}
		}
	}
}

// refusal returns the new precondition that a call of the target broke, or nil.
func (s *Search) refusal(r run) *contract.Expr {
	if !r.Direct || len(r.new.Refusals) == 0 || r.new.Refusals[0] == 0 {
		return nil
	}
	return s.contracts.clauses[r.new.Refusals[0]-1]
}

// judge compares two detailed runs: by what they did and, if that does not tell them apart, by their preconditions.
func (s *Search) judge(r run) difference {
	d := s.judgeBehaviour(r)
	unlikelyType := r.old.Untyped && !r.FromProject &&
		(r.old.Status != worker.Returned || inputs.HasUnlikelyValue(r.Case))
	admitted := r.old.Domain == worker.Inside && r.old.Status.Finished() && !unlikelyType
	if d.relevance >= caveat || s.refusal(r) == nil || !admitted || differedBefore(r) {
		return d
	}
	return difference{
		run: r, relevance: reportable, kind: narrowed, facts: []fact{{channel: refusalChannel, view: "$result"}},
	}
}

// confirmRefusal returns a finding if, under two hash seeds, the old version runs a snippet alike and the new one
// refuses it.
func (s *Search) confirmRefusal(ctx context.Context, d difference) (*finding, error) {
	code := s.write(d, d.facts[0], true)
	var seen replayed
	for seed := range 2 {
		answers, err := both(ctx, s, seed, func(w *worker.Worker) ([]worker.Answer, error) {
			return w.Rerun(ctx, worker.Detailed, replayLimits, code)
		})
		if err != nil {
			return nil, err
		}
		old, new := answers[oldSide][0], answers[newSide][0]
		repeats := seed == 0 || old.Shown == seen[oldSide].Shown
		if !old.Status.Finished() || !slices.Contains(new.Refusals, d.new.Refusals[0]) || !repeats {
			return nil, nil
		}
		seen[oldSide] = old
	}
	seen[newSide] = worker.Answer{Shown: "is outside its precondition " + s.refusal(d.run).Text}
	return s.describe(d, code, seen), nil
}

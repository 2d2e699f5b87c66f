package witness

import (
	"cmp"
	"context"
	"slices"

	"asbefore/witness/inputs"
	"asbefore/witness/snippet"
)

// sweep tries unusual and large variants of the best cases so far. A proof would have covered them.
func (s *Search) sweep(ctx context.Context) error {
	if s.budget.sweeps == 0 || s.settled() {
		return nil
	}
	hasModel := func() bool { return slices.ContainsFunc(s.corpus.entries, func(e *entry) bool { return e.sweepable }) }
	if until := s.work + s.budget.unswept; !hasModel() && s.gen.Target != nil && s.ended > 0 {
		if err := s.fuzz(ctx, func() bool { return hasModel() || s.work >= until }); err != nil {
			return err
		}
	}
	// A larger case has more parts to vary.
	size := func(e *entry) float64 { return float64(min(len(e.Kids[snippet.CallAt].Sites()), 6)) }
	models := slices.DeleteFunc(slices.Clone(s.corpus.entries), func(e *entry) bool { return !e.sweepable })
	slices.SortStableFunc(models, func(a, b *entry) int { return cmp.Compare(b.weight*size(b), a.weight*size(a)) })
	var large []snippet.Case
	for i, e := range models[:min(len(models), s.budget.sweeps)] {
		if i < 2 {
			s.queue = append(s.queue, s.gen.Unusual(e.Case)...)
		}
		large = append(large, s.untried(s.gen.Large(e.Case))...)
	}
	if s.verifying != nil && s.subject.Class == nil { // a function's contract speaks of one call
		large = slices.DeleteFunc(large, func(c snippet.Case) bool {
			return !c.Kids[snippet.ConsumerAt].Is(snippet.Action)
		})
	}
	defer func(steps int) { s.corpus.steps, s.sweeping = steps, false }(s.corpus.steps)
	s.corpus.steps, s.sweeping = max(s.corpus.steps, inputs.MostSize/2), true
	start := s.work
	for cases := range slices.Chunk(large, 8) {
		if s.refuted() || s.work-start > s.budget.stale {
			break
		}
		if err := s.round(ctx, cases); err != nil {
			return err
		}
	}
	s.lastCoverage = s.work
	return nil
}

package witness

import (
	"cmp"
	"context"
	"hash/crc32"
	"slices"

	"asbefore/witness/inputs"
	"asbefore/witness/snippet"
	"asbefore/witness/worker"
)

// collectHints runs the most promising new entries again, to record the operands of their comparisons. From `n == 42`
// with n at 7, it queues the same case with 42 in place of 7.
func (s *Search) collectHints(ctx context.Context) error {
	entries := s.corpus.entries
	if s.contracts != nil && len(entries) < 3 {
		entries = slices.Concat(entries, s.contracts.nearMisses)
	}
	pending := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return e.hinted })
	if len(pending) == 0 || len(s.queue) > 600 {
		return nil
	}
	slices.SortStableFunc(pending, func(a, b *entry) int { return cmp.Compare(b.weight, a.weight) })
	var cases, hinted []snippet.Case
	for _, e := range pending[:min(len(pending), 3)] {
		e.hinted, cases = true, append(cases, e.Case)
	}
	runs, err := s.try(ctx, worker.Hints, s.limits(), cases)
	if err != nil {
		return err
	}
	for _, r := range runs {
		s.work += 4*workPerInput + r.old.Work
		hinted = append(hinted, s.applyHints(r)...)
	}
	if len(s.unreached()) == 0 || s.settled() {
		return nil
	}
	return s.keepCloserMatches(ctx, hinted)
}

// applyHints queues what one run's hints suggest, and returns the cases that come from its comparisons.
func (s *Search) applyHints(r run) []snippet.Case {
	most := max(60*workPerInput/(workPerInput+r.old.Steps), 4)
	hinted := s.gen.Hinted(r.Case, slices.Concat(r.old.Pairs, r.new.Pairs), most)
	s.queue = append(s.queue, hinted...)
	variables, files := slices.Concat(r.new.Variables, r.old.Variables), slices.Concat(r.new.Absent, r.old.Absent)
	s.queue = append(s.gen.Supplied(r.Case, variables, files), s.queue...)
	if r.old.Status == worker.Returned && s.corpus.flagged < 3 && r.old.Steps > workPerInput {
		s.corpus.flagged++
		s.queue = append(s.gen.Flags(r.Case), s.queue...)
	}
	if r.old.Status == worker.Returned && r.old.Steps < workPerInput && !s.corpus.triedCharacters {
		unusual := s.gen.UnusualCharacters(r.Case)
		s.queue, s.corpus.triedCharacters = append(s.queue, unusual...), len(unusual) > 0
	}
	switch {
	case r.old.Steps > 5*workPerInput || r.old.Incidental:
	case r.old.Status == worker.Raised:
		s.queue = append(s.queue, inputs.Digits(r.Case, 40)...)
	default: // it was a valid number until a hint changed it
		for _, c := range hinted[:min(len(hinted), 30)] {
			s.queue = append(s.queue, inputs.Digits(c, 1)...)
		}
	}
	for _, args := range r.old.Calls {
		if !r.Direct {
			s.queue = append(s.callsWith(args), s.queue...)
		}
	}
	return hinted
}

// keepCloserMatches keeps the cases that make more comparisons equal than any before. Lines do not show that progress
// where one condition has several parts.
func (s *Search) keepCloserMatches(ctx context.Context, cases []snippet.Case) error {
	s.corpus.matchRounds++
	if s.corpus.matchRounds > 12 {
		return nil
	}
	runs, err := s.try(ctx, worker.Hints, s.limits(), cases[:min(len(cases), 60)])
	for _, r := range runs {
		s.work += 2*workPerInput + r.old.Work
		met := crc32.NewIEEE()
		for _, pair := range r.new.Pairs {
			if pair[0].Text == pair[1].Text && pair[0].Text != "0" && pair[0].Text != "1" {
				_, _ = met.Write([]byte(pair[0].Text))
			}
		}
		usable := met.Sum32() != 0 && r.old.Status != worker.Excluded && !r.old.Incidental
		if usable && s.corpus.add(feature{kind: matchFeature, a: int64(met.Sum32())}) {
			s.corpus.entries = append(s.corpus.entries, &entry{Case: r.Case, weight: 3 * energy(r)})
		}
	}
	return err
}

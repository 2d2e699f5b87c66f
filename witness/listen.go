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

// listen runs the most promising new entries again for their hints, and queues what those suggest.
func (s *Search) listen(ctx context.Context) error {
	entries := s.corpus.entries
	if s.terms != nil && len(entries) < 3 {
		entries = slices.Concat(entries, s.terms.hopefuls)
	}
	unheard := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return e.heard })
	if len(unheard) == 0 || len(s.queue) > 600 {
		return nil
	}
	slices.SortStableFunc(unheard, func(a, b *entry) int { return cmp.Compare(b.weight, a.weight) })
	var cases, hinted []snippet.Case
	for _, e := range unheard[:min(len(unheard), 3)] {
		e.heard, cases = true, append(cases, e.Case)
	}
	runs, err := s.try(ctx, worker.Hints, s.limits(), cases)
	if err != nil {
		return err
	}
	for _, r := range runs {
		s.work += 4*workPerInput + r.old.Work
		hinted = append(hinted, s.follow(r)...)
	}
	if len(s.unreached()) == 0 || s.refuted() {
		return nil
	}
	return s.climb(ctx, hinted)
}

// follow queues what one run's hints suggest, and returns the cases that come from its comparisons.
func (s *Search) follow(r run) []snippet.Case {
	most := max(60*workPerInput/(workPerInput+r.old.Steps), 4)
	hinted := s.gen.Hinted(r.Case, slices.Concat(r.old.Pairs, r.new.Pairs), most)
	s.queue = append(s.queue, hinted...)
	if r.old.Status == worker.Returned && s.corpus.flagged < 3 && r.old.Steps > workPerInput {
		s.corpus.flagged++
		s.queue = append(s.gen.Flags(r.Case), s.queue...)
	}
	if r.old.Status == worker.Returned && r.old.Steps < workPerInput && !s.corpus.surprised {
		surprising := s.gen.Surprising(r.Case)
		s.queue, s.corpus.surprised = append(s.queue, surprising...), len(surprising) > 0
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

// climb keeps the cases that make more comparisons equal than any before. Lines do not show that progress where
// one condition has several parts.
func (s *Search) climb(ctx context.Context, cases []snippet.Case) error {
	if s.corpus.climbs++; s.corpus.climbs > 12 {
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
		if met.Sum32() != 0 && r.old.Status != worker.Excluded && !r.old.Incidental && s.corpus.add([3]int64{-2, int64(met.Sum32())}) {
			s.corpus.entries = append(s.corpus.entries, &entry{Case: r.Case, weight: 3 * promise(r)})
		}
	}
	return err
}

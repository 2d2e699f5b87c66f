package witness

import (
	"context"

	"asbefore/witness/worker"
)

// rehearse builds the project's classes by themselves if many inputs fail in their set-up, so that later ones can use
// the constructions that worked. Each time, it can build on those of the time before.
func (s *Search) rehearse(ctx context.Context) error {
	most, tries := 1, 6
	if s.patient {
		most, tries = 4, 12
	}
	if s.rehearsals >= most || s.statuses[worker.Setup] < s.inputs/3 || s.refuted() {
		return nil
	}
	s.rehearsals++
	runs, err := s.try(ctx, worker.Glance, usualLimits, s.untried(s.gen.Constructions(tries, s.patient)))
	for _, r := range runs {
		s.work += (workPerInput + r.old.Work) / 2
		if r.old.Status == worker.Returned && s.gen.Built(r.Case) {
			s.lastNews = s.work
		}
	}
	return err
}

package witness

import (
	"context"

	"asbefore/witness/worker"
)

// seedConstructors runs the constructors of the project's classes by themselves, if many inputs fail in their set-up.
// The calls that work become seeds for later inputs, and for the arguments of other constructors the next time.
func (s *Search) seedConstructors(ctx context.Context) error {
	most, tries := 1, 6
	if s.deep {
		most, tries = 4, 12
	}
	if s.seedings >= most || s.statuses[worker.Setup] < s.inputs/3 || s.settled() {
		return nil
	}
	s.seedings++
	runs, err := s.try(ctx, worker.Aside, usualLimits, s.untried(s.gen.Constructions(tries, s.deep)))
	for _, r := range runs {
		s.work += (workPerInput + r.old.Work) / 2
		if r.old.Status == worker.Returned && s.gen.AddConstruction(r.Case) {
			s.lastCoverage = s.work
		}
	}
	return err
}

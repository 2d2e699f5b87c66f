package witness

import (
	"context"
	"slices"

	"asbefore/witness/snippet"
	"asbefore/witness/worker"
)

// mostFollowUps bounds the ways to go on that are tried for one difference in private state.
const mostFollowUps = 100

// followUp looks for later calls of public methods that show a difference in the private state of the receiver.
// They must agree when the target's call is left out.
func (s *Search) followUp(ctx context.Context, d difference) (difference, error) {
	cases := s.untried(s.gen.FollowUps(d.Case, mostFollowUps))
	runs, err := s.try(ctx, worker.Digest, s.limits(), cases)
	if err != nil {
		return d, err
	}
	for _, r := range runs {
		s.account(r)
	}
	runs = slices.DeleteFunc(runs, func(r run) bool {
		return r.old.Status != worker.Returned || r.old.Public == r.new.Public
	})
	for _, r := range runs[:min(len(runs), mostAttempts)] {
		control := r.Replace([]int{snippet.ConsumerAt}, r.Kids[snippet.ConsumerAt].Without(0, 1))
		without, err := s.try(ctx, worker.Digest, s.limits(), []snippet.Case{control})
		if err != nil {
			return d, err
		}
		old, new := without[0].old, without[0].new
		if old.Status.Finished() && new.Status.Finished() && old.Public == new.Public {
			if shown, err := s.runDetailed(ctx, r.Case); err != nil || shown.relevance == reportable {
				return shown, err
			}
		}
	}
	return d, nil
}

package pipeline

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"asbefore/cmd/internal/workspace"
	"asbefore/history/edits"
	"asbefore/internal/result"
)

func bareSession(t *testing.T) (*session, *task) {
	s := newSession(t.Context(), &workspace.Workspace{
		Options: workspace.Options{Jobs: 1}.WithDefaults(), TimeoutSet: true,
	})
	t.Cleanup(s.close)
	return s, &task{clock: new(time.Duration), pair: &edits.Pair{}, tried: true}
}

func TestJobsRunByTierAndThenByEdit(t *testing.T) {
	s, _ := bareSession(t)
	var got []int
	for i, at := range []rank{{secondTier, 0}, {firstTier, 1}, {firstTier, 0}, {firstTier, 1}} {
		s.queue.add(job{at, func() func(context.Context) func() error { got = append(got, i); return nil }})
	}
	if err := s.queue.run(t.Context()); err != nil || !slices.Equal(got, []int{2, 1, 3, 0}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAPanicCostsOnlyItsTask(t *testing.T) {
	s, broken := bareSession(t)
	answer := 0
	submit(s, broken, firstTier, true, always, func(context.Context) (int, error) {
		panic("no such block")
	}, func(int) {})
	submit(s, &task{clock: new(time.Duration)}, firstTier, true, always, func(context.Context) (int, error) {
		return 1, nil
	}, func(n int) { answer = n })
	err := s.queue.run(t.Context())
	s.recordUndecided(broken)
	if err != nil || answer != 1 || broken.Code != result.CodeInternal ||
		!strings.Contains(broken.Reason, "no such block") {
		t.Errorf("got %v, %d and %+v", err, answer, broken.Result)
	}
}

func TestATasksJobsShareOneTimeLimit(t *testing.T) {
	s, one := bareSession(t)
	*one.clock = workspace.DefaultTimeout - 2*time.Second
	var limits []time.Duration
	for _, last := range []bool{false, true} {
		submit(s, one, firstTier, last, always, func(ctx context.Context) (time.Duration, error) {
			deadline, _ := ctx.Deadline()
			return time.Until(deadline), nil
		}, func(limit time.Duration) { limits = append(limits, limit) })
	}
	if err := s.queue.run(t.Context()); err != nil || limits[0] > time.Second || limits[1] <= time.Second ||
		limits[1] > 2*time.Second {
		t.Errorf("got %v, %v", limits, err)
	}
}

package pipeline

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"asbefore/internal/backend"
	"asbefore/internal/provers"
	"asbefore/relational"
)

// findBackends starts each prover to ask for its version, unless the cache knows it.
func (s *session) findBackends(ctx context.Context) (found backends, err error) {
	options := s.Provers()
	if s.memory != nil {
		options.Cache = s.memory.Cache
	}
	found.all, found.notes, err = provers.Find(ctx, options)
	return found, err
}

// backends are those of a run, with what its report should say of the choice.
type backends struct {
	all   []backend.Backend
	notes []string
}

// prove has the back ends check the products of all the open tasks together, and closes those that they prove.
// Meanwhile the search for a witness of each goes on a little. A witness outranks a proof, whichever comes first.
func (s *session) prove(ctx context.Context, tasks []*task) error {
	tasks = slices.DeleteFunc(undecided(tasks), func(t *task) bool { return t.attempt == nil || !t.attempt.NeedsDafny() })
	if len(tasks) == 0 || s.past(deciding) {
		return nil
	}
	found, err := s.backends()
	if err != nil {
		return err
	}
	s.proverNotes = found.notes
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(s.Jobs)
	group.Go(func() error { return s.verify(running, found.all, tasks) })
	if !s.NoExec {
		group.Go(func() error { return s.each(running, "", tasks, searchQuickly) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, t := range undecided(tasks) {
		t.spent += time.Duration(t.attempt.Seconds() * float64(time.Second))
		if t.attempt.Proved() {
			t.attempt.Record(&t.Result)
		}
	}
	return s.writeBundles(tasks, found.all)
}

func searchQuickly(ctx context.Context, t *task) error {
	t.record(t.search.Quick(ctx))
	return nil
}

// verify changes nothing of the tasks but their attempts. It stops the provers when a budget's time for deciding is
// over, and what they had not proved by then stays open.
func (s *session) verify(ctx context.Context, all []backend.Backend, tasks []*task) error {
	proving := ctx
	if deadline := s.after(deciding); !deadline.IsZero() {
		var cancel func()
		proving, cancel = context.WithDeadline(ctx, deadline)
		defer cancel()
	}
	attempts := make([]*relational.Attempt, len(tasks))
	for i, t := range tasks {
		attempts[i] = t.attempt
	}
	done := 0
	s.Progress("proving", done, len(tasks))
	limits := backend.Limits{PerGoal: s.Timeout, Jobs: s.Jobs, Out: s.Out, Done: func() {
		done++
		s.Progress("proving", min(done/len(all), len(tasks)), len(tasks))
	}}
	if err := relational.Verify(proving, all, attempts, limits); proving.Err() == nil {
		return err
	}
	return ctx.Err()
}

package pipeline

import (
	"context"
	"fmt"
	"slices"
	"time"

	"asbefore/history/edits"
	"asbefore/internal/project"
	"asbefore/internal/result"
)

// Each part of a run ends when this share of the budget is gone.
const (
	selecting   = 0.5
	glancing    = 0.7
	deciding    = 0.9
	attributing = 1.0
)

// batchPerJob is how many callables go through the stages together, for each job. They share one start of the provers.
const batchPerJob = 8

const leftByBudget = "the budget ran out before it was decided; raise --budget, or select it"

// after returns when a share of the budget is gone, or the zero time if there is no budget.
func (s *session) after(share float64) time.Time {
	if s.Budget == 0 {
		return time.Time{}
	}
	return s.started.Add(time.Duration(share * float64(s.Budget)))
}

func (s *session) past(share float64) bool {
	return !s.after(share).IsZero() && !time.Now().Before(s.after(share))
}

// before returns what an action gives, or leaves it behind and reports false once a share of the budget is gone.
// It is for questions about reach, which cannot be interrupted.
func before[T any](s *session, share float64, action func() T) (value T, inTime bool) {
	if s.after(share).IsZero() {
		return action(), true
	}
	if s.past(share) {
		return value, false
	}
	ctx, cancel := context.WithDeadline(context.Background(), s.after(share))
	defer cancel()
	value, err := interruptible(ctx, func() (T, error) { return action(), nil })
	return value, err == nil
}

// stopIfSpent ends the questions that were left behind, once the budget is gone. The cache would ask more, so nothing is kept.
func (s *session) stopIfSpent() {
	if s.past(attributing) {
		s.ledger.Stop()
		s.memory = nil
	}
}

// identical reports whether a pair is known, in time, to be identical in all that it reaches.
func (s *session) identical(pair *edits.Pair) bool {
	same, _ := before(s, deciding, func() bool { return s.ledger.Identical(pair) })
	return same
}

// timeoutOf returns the time that a task may take in all.
func (s *session) timeoutOf(t *task) time.Duration {
	if s.after(deciding).IsZero() {
		return s.Timeout
	}
	return min(s.Timeout, t.spent+time.Until(s.after(deciding)))
}

// decideAll gives every task a verdict. Under a budget it glances at all that were edited, and then takes
// a few at a time through all the stages, the most pressing first.
func (s *session) decideAll(ctx context.Context, tasks []*task) error {
	if s.Budget == 0 {
		return s.decide(ctx, tasks)
	}
	pressing := byPriority(tasks)
	if len(tasks) > batchPerJob*s.Jobs {
		if err := s.inBatches(ctx, slices.DeleteFunc(slices.Clone(pressing), (*task).unedited), glancing, s.glanceAhead); err != nil {
			return err
		}
	}
	if err := s.inBatches(ctx, undecided(pressing), deciding, s.decide); err != nil {
		return err
	}
	s.revisions.Notes = slices.Compact(s.revisions.Notes) // each batch repeats those of the provers
	s.leave(undecided(tasks), len(tasks))
	return nil
}

// inBatches works on a few tasks at a time, until a share of the budget is gone.
func (s *session) inBatches(ctx context.Context, tasks []*task, share float64, work func(context.Context, []*task) error) error {
	progress, done := s.Progress, 0
	defer func() { s.Progress = progress }()
	s.Progress = func(stage string, _, _ int) { progress(stage, done, len(tasks)) }
	for batch := range slices.Chunk(tasks, batchPerJob*s.Jobs) {
		if s.past(share) || ctx.Err() != nil {
			break
		}
		if err := work(ctx, batch); err != nil {
			return err
		}
		for _, t := range batch {
			if len(t.Witnesses) == 0 { // otherwise it may yet write tests
				t.search = nil
			}
		}
		done += len(batch)
	}
	return nil
}

// glanceAhead closes the tasks that a glance refutes, and leaves the others as they were. In a large project,
// that takes a small part of the time that a proof needs to find out what one callable reaches.
func (s *session) glanceAhead(ctx context.Context, tasks []*task) error {
	s.searches = batchPerJob * s.Jobs
	untouched := map[*task]task{}
	for _, t := range tasks {
		untouched[t] = *t
	}
	err := s.search(ctx, "searching what was edited", tasks, s.glance)
	for _, t := range undecided(tasks) {
		*t = untouched[t]
	}
	return err
}

// leave gives their verdict to the tasks for which there was no time.
func (s *session) leave(left []*task, total int) {
	public := 0
	for _, t := range left {
		if t.Verdict, t.Reason = result.Inconclusive, leftByBudget; t.Public {
			public++
		}
	}
	if len(left) > 0 {
		s.revisions.Notes = append(s.revisions.Notes,
			fmt.Sprintf("--budget %s left %d of %d callables undecided, %d of them public", s.Budget, len(left), total, public))
	}
}

func (t *task) unedited() bool {
	return t.pair.Old == nil || t.Name == project.ModuleCode || t.OldSource.Text == t.NewSource.Text
}

// byPriority puts public callables before private ones. Within each, edited functions come before those that only reach a change.
func byPriority(tasks []*task) []*task {
	edited := firstThose(tasks, func(t *task) bool { return !t.unedited() })
	return firstThose(edited, func(t *task) bool { return t.Public })
}

func counterexamplesFirst(tasks []*task) []*task {
	return firstThose(tasks, func(t *task) bool { return t.Verdict == result.Counterexample })
}

// firstThose returns the tasks that pass a test and then the others, each in their order.
func firstThose(tasks []*task, test func(*task) bool) []*task {
	fails := func(t *task) bool { return !test(t) }
	return append(slices.DeleteFunc(slices.Clone(tasks), fails), slices.DeleteFunc(slices.Clone(tasks), test)...)
}

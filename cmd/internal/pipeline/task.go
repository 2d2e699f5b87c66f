package pipeline

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"asbefore/history/edits"
	"asbefore/internal/result"
	"asbefore/relational"
	"asbefore/witness"
)

// task is one callable on its way to a verdict. It is open while it has none.
type task struct {
	result.Result
	pair    *edits.Pair
	search  *witness.Search
	attempt *relational.Attempt
	// unprepared says why there is no attempt, once one has been sought.
	unprepared string
	spent      time.Duration // of its Timeout
	// disturbed means that the clock or an accident cut a stage short.
	disturbed   bool
	searchNotes []string
}

func (s *session) tasks() []*task {
	var tasks []*task
	for _, pair := range s.selection.Pairs {
		t := &task{Result: s.describe(pair), pair: pair}
		s.describeContracts(&t.Result, pair)
		tasks = append(tasks, t)
	}
	return tasks
}

func undecided(tasks []*task) []*task {
	return slices.DeleteFunc(slices.Clone(tasks), func(t *task) bool { return t.Verdict != "" })
}

// each runs one stage on the open tasks, Jobs at a time. A step's context ends when its task has no time left.
// A stage without a name reports no progress, and so may run beside one that does.
func (s *session) each(ctx context.Context, stage string, tasks []*task, step func(context.Context, *task) error) error {
	tasks = undecided(tasks)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(s.Jobs)
	var mu sync.Mutex
	done, progress := 0, s.Progress
	if stage == "" {
		progress = func(string, int, int) {}
	}
	progress(stage, done, len(tasks))
	for _, t := range tasks {
		group.Go(func() error {
			if err := ctx.Err(); err != nil || s.past(deciding) {
				return err
			}
			err := t.run(ctx, s.timeoutOf(t), step)
			mu.Lock()
			defer mu.Unlock()
			done++
			progress(stage, done, len(tasks))
			return err
		})
	}
	return group.Wait()
}

// run charges a step to the task. A panic costs only this task its verdict.
func (t *task) run(ctx context.Context, timeout time.Duration, step func(context.Context, *task) error) error {
	ctx, cancel := context.WithTimeout(ctx, timeout-t.spent)
	defer cancel()
	started := time.Now()
	err := guarded(func() error { return step(ctx, t) })
	t.spent += time.Since(started)
	t.disturbed = t.disturbed || err != nil || ctx.Err() != nil
	if crashed, ok := errors.AsType[*crash](err); ok {
		t.Verdict, t.Proof, t.Reason = result.Unsupported, nil, crashed.Error()
		t.Notes = append(t.Notes, crashed.stack)
		return nil
	}
	return err
}

// record takes in what a search found. A witness decides the task.
func (t *task) record(found witness.Outcome) {
	t.Agreed, t.Unreached = found.Agreed, found.Unreached
	t.disturbed = t.disturbed || found.Unsteady
	for _, note := range found.Notes {
		if !slices.Contains(t.Notes, note) {
			t.Notes, t.searchNotes = append(t.Notes, note), append(t.searchNotes, note)
		}
	}
	t.Caveats = t.withNew(t.Caveats, found.Caveats)
	if t.Witnesses = t.withNew(t.Witnesses, found.Witnesses); len(t.Witnesses) > 0 {
		t.Verdict, t.Reason, t.Witness = result.Counterexample, found.Reason, &t.Witnesses[0]
	}
}

func (t *task) withNew(known, found []result.Witness) []result.Witness {
	for _, w := range found {
		if !slices.ContainsFunc(known, func(k result.Witness) bool { return k.Code == w.Code }) {
			w.Setup = setup(t.pair, w.Code)
			known = append(known, w)
		}
	}
	return known
}

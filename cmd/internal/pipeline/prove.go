package pipeline

import (
	"context"
	"slices"
	"time"

	"asbefore/relational"
	"asbefore/relational/prover"
	"asbefore/relational/prover/backend"
)

// findBackends starts each prover to ask for its version, unless the cache knows it.
func (s *session) findBackends(ctx context.Context) (found backends, err error) {
	options := s.Provers()
	if s.runCache != nil {
		options.Cache = s.runCache.Cache
	}
	found.all, found.notes, err = prover.Find(ctx, options)
	found.spare = prover.Spare(ctx, options)
	return found, err
}

// backends are those of a run, with what its report should say of the choice.
type backends struct {
	all   []backend.Backend
	spare func() (backend.Backend, error)
	notes []string
}

// unchecked is a task whose product awaits the back ends, and what follows once they have answered.
type unchecked struct {
	task *task
	next func()
}

// productsPerBatch is how many products are worth a start of the provers, while others are still being sought.
const productsPerBatch = 32

// mostInFirstTier is the size past which a product is checked alone, in the second tier. Dafny can take longer to read
// such a product than to check a batch of others.
const mostInFirstTier = 250

// check has the back ends check a task's product, together with the others that are ready by then.
// Meanwhile the search for a witness goes on a little, and a witness outranks the proof.
func (s *session) check(t *task, next func()) {
	awaited := 2
	ended := func() {
		awaited--
		if awaited == 0 {
			next()
		}
	}
	t.pending++
	if s.Claims == nil && t.attempt.Size() > mostInFirstTier {
		t.tried = true
		s.queue.add(job{rank{secondTier, front}, func() func(context.Context) func() error {
			return s.checkBatch([]unchecked{{t, ended}})
		}})
	} else {
		s.unchecked = append(s.unchecked, unchecked{t, ended})
		place := back
		if len(s.unchecked) >= productsPerBatch {
			place = front
		}
		s.queue.add(job{rank{firstTier, place}, s.startCheckOrYield})
	}
	s.queue.add(job{rank{firstTier, back + 1}, func() func(context.Context) func() error {
		s.queueSearch(t, firstTier, false, always, t.quickSearch, ended)
		return nil
	}})
}

// startCheckOrYield lets the quick searches go first while another product may still join the batch. That one would
// otherwise cost the provers a start of their own.
func (s *session) startCheckOrYield() func(context.Context) func() error {
	mayJoin := func(t *task) bool { return t.pair != nil && t.pending > 0 && !t.tried && t.attempt == nil }
	if len(s.unchecked) == 0 || len(s.unchecked) >= productsPerBatch || !slices.ContainsFunc(s.tasks, mayJoin) {
		return s.startCheck()
	}
	s.queue.add(job{rank{firstTier, back + 2}, s.startCheck})
	return nil
}

func (s *session) startCheck() func(context.Context) func() error {
	batch := s.unchecked
	s.unchecked = nil
	if len(batch) == 0 {
		return nil
	}
	return s.checkBatch(batch)
}

func (s *session) checkBatch(batch []unchecked) func(context.Context) func() error {
	attempts := make([]*relational.Attempt, len(batch))
	for i, one := range batch {
		attempts[i] = one.task.attempt
	}
	return timed(0, func(ctx context.Context) ([]string, error) {
		return s.verify(ctx, attempts, s.Out)
	}, func(o outcome[[]string]) {
		s.proverNotes = o.value
		for i, one := range batch {
			*one.task.clock += time.Duration(attempts[i].Seconds() * float64(time.Second))
			one.task.recordEnd(o.lost, o.late)
			if !o.stopped {
				one.task.pending--
			}
			one.next()
		}
	})
}

// verify has the back ends check some attempts, with their logs in out. It returns the notes on their choice.
func (s *session) verify(ctx context.Context, attempts []*relational.Attempt, out string) ([]string, error) {
	found, err := s.backends()
	if err != nil {
		return nil, err
	}
	limits := backend.Limits{PerGoal: s.Timeout, Jobs: s.Jobs, Out: out, Spare: found.spare}
	err = relational.Verify(ctx, found.all, attempts, limits)
	if err == nil || found.all[0].Name() != backend.Dafny {
		return found.notes, err
	}
	if found.all, found.notes, err = prover.Instead(ctx, s.Provers(), err); err != nil {
		return nil, err
	}
	s.standIns.Store(&found.all)
	return found.notes, relational.Verify(ctx, found.all, attempts, limits)
}

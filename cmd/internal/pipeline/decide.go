package pipeline

import (
	"context"
	"errors"
	"time"

	"asbefore/internal/result"
	"asbefore/relational"
	"asbefore/witness"
)

// step is one stage's work on one task.
type step = func(context.Context, *task) error

// decide gives every task its verdict, trying the cheapest means first.
func (s *session) decide(ctx context.Context, tasks []*task) error {
	if err := s.each(ctx, "comparing fingerprints", tasks, s.byFingerprint); err != nil || len(undecided(tasks)) == 0 {
		return err
	}
	return s.settle(ctx, tasks, s.glance, "building products", s.prepare, seekAgreement)
}

// settle decides the open tasks: from the cache, by a glance for a witness, then a proof, then a long search.
func (s *session) settle(ctx context.Context, tasks []*task, glance step, preparing string, prepare step, seek seeker) error {
	if len(s.Assume) > 0 { // a witness must not hide that they are malformed
		if _, err := s.prover(); err != nil {
			return err
		}
	}
	s.searches = len(undecided(tasks))
	if err := s.recallProofs(ctx, tasks, seek); err != nil {
		return err
	}
	if err := s.search(ctx, "searching", tasks, glance); err != nil {
		return err
	}
	if len(undecided(tasks)) > 0 {
		s.meanwhile(func() { _, _ = s.backends() }) // if they are needed, so is the error
		if _, err := s.prover(); err != nil {
			return err
		}
	}
	if err := s.each(ctx, preparing, tasks, prepare); err != nil {
		return err
	}
	if err := s.prove(ctx, tasks); err != nil {
		return err
	}
	if err := s.search(ctx, "searching further", tasks, s.searchDeeply); err != nil {
		return err
	}
	if s.past(deciding) { // some stage may have been cut short
		return nil
	}
	for _, t := range undecided(tasks) {
		if t.attempt != nil {
			t.attempt.Record(&t.Result)
		} else {
			t.Verdict, t.Reason = result.Unsupported, t.unprepared
		}
	}
	return nil
}

func (s *session) byFingerprint(_ context.Context, t *task) error {
	switch {
	case t.pair.Old == nil:
		t.Verdict, t.Reason = result.Unsupported, "it is new, so there is nothing to compare it with"
	case t.pair.New != nil && !s.NoFingerprints && s.identical(t.pair) && s.restated(t.pair):
		t.Verdict, t.Reason = result.Proved, "it and all that it reaches are identical"
		t.Proof = &result.Proof{By: result.Identical, Assumptions: []string{}}
	}
	return nil
}

// search runs a stage that runs the project's code, unless that is forbidden.
func (s *session) search(ctx context.Context, stage string, tasks []*task, step func(context.Context, *task) error) error {
	if s.NoExec || len(undecided(tasks)) == 0 {
		return nil
	}
	if s.searcher == nil {
		var err error
		s.searcher, err = witness.New(ctx, witness.Options{
			Python: s.python, Old: s.old, New: s.new, Assume: s.Assume, Jobs: s.Jobs,
			Callables: s.searches, Unsandboxed: s.Unsandboxed,
		})
		if err != nil {
			return err
		}
	}
	return s.each(ctx, stage, tasks, step)
}

func (s *session) glance(ctx context.Context, t *task) error {
	t.search = s.searcher.For(t.pair.Old, t.pair.New)
	claimed, err := s.contractsOf(t.pair)
	if err != nil {
		return err
	}
	t.search.Within(claimed[0], claimed[1], s.contracts[0])
	t.record(t.search.Glance(ctx))
	return nil
}

func (s *session) searchDeeply(ctx context.Context, t *task) error {
	var candidates []map[string]string
	if t.attempt != nil && t.search.WantsCandidates() {
		solving, cancel := share(ctx, 4)
		defer cancel()
		candidates = t.attempt.Candidates(solving)
		t.disturbed = t.disturbed || solving.Err() != nil
	}
	t.record(t.search.Deep(ctx, candidates))
	return nil
}

func (s *session) prepare(ctx context.Context, t *task) error {
	if t.pair.New == nil {
		t.unprepared = "it is gone from the new version"
		return nil
	}
	return s.attempt(ctx, t, seekAgreement)
}

func seekAgreement(ctx context.Context, prover *relational.Prover, t *task) (*relational.Attempt, error) {
	return prover.Prepare(ctx, t.pair, relational.Thorough)
}

// attempt looks for a proof, and leaves half of the task's time for checking it or for searching on.
// If the prover breaks or overstays, the search for a witness still goes on.
func (s *session) attempt(ctx context.Context, t *task, seek seeker) error {
	prover, err := s.prover()
	if err != nil {
		return err
	}
	if !s.NoExec {
		var cancel func()
		ctx, cancel = share(ctx, 2)
		defer cancel()
	}
	attempt, err := within(ctx, func() (*relational.Attempt, error) { return seek(ctx, prover, t) })
	t.disturbed = t.disturbed || err != nil || ctx.Err() != nil
	if crashed, ok := errors.AsType[*crash](err); ok {
		t.unprepared, t.Notes = crashed.Error(), append(t.Notes, crashed.stack)
		return nil
	}
	if errors.Is(err, errOverstayed) {
		t.unprepared = "the time ran out before it was encoded"
		return nil
	}
	t.attempt = attempt
	return err
}

// share returns a context with one of several equal parts of the time that is left.
func share(ctx context.Context, parts time.Duration) (context.Context, context.CancelFunc) {
	deadline, _ := ctx.Deadline()
	return context.WithTimeout(ctx, time.Until(deadline)/parts)
}

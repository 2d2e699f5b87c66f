package pipeline

import (
	"context"
	"slices"
	"time"

	"asbefore/history/edits"
	"asbefore/relational"
	"asbefore/witness"
)

// This file says which jobs a callable gets, and in which order:
//
//	first tier:  identify, glance, align, and then check beside a quick search
//	second tier: align again and check, search at length, and search its readers

// decide runs the queue until every task has had its jobs, or the time is up.
func (s *session) decide(ctx context.Context) error {
	if len(s.Assume) > 0 { // a witness must not hide that they are malformed
		if _, err := s.prover(); err != nil {
			return err
		}
	}
	first := listedOf(s.tasks)
	s.selected = len(first)
	slices.SortFunc(first, func(a, b *task) int { return a.order - b.order })
	for _, t := range first {
		s.start(t)
	}
	s.checkEditedImports()
	ctx, cancel := s.withinBudget(ctx)
	defer cancel()
	if err := s.queue.run(ctx); err != nil {
		return err
	}
	s.askReach()
	if err := s.queue.run(ctx); err != nil {
		return err
	}
	s.searchNamed()
	return s.queue.run(ctx)
}

// reporting is the part of a budget that is kept for the report.
const reporting = 20

func (s *session) deadline() time.Time { return s.Started.Add(s.Budget - s.Budget/reporting) }

// leastPatience is how long a run with no limits given may go on with second tries, from its start.
const leastPatience = 45 * time.Second

// patience returns when such a run stops its second tries. They get half the time that the first took, up to 30 s.
func (s *session) patience() time.Time {
	spent := time.Since(s.Started)
	return s.Started.Add(max(leastPatience, spent+min(spent/2, 30*time.Second)))
}

func (s *session) withinBudget(ctx context.Context) (context.Context, context.CancelFunc) {
	if s.Budget == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithDeadline(ctx, s.deadline())
}

func (s *session) overBudget() bool { return s.Budget != 0 && time.Now().After(s.deadline()) }

// start gives a task its first job. One that is not listed is only put to the prover.
func (s *session) start(t *task) {
	if t.started || t.Verdict != "" {
		return
	}
	t.started = true
	if t.bystander {
		s.startOthers(t)
		return
	}
	if t.pair == nil {
		s.startModule(t)
		return
	}
	if s.Claims == nil {
		t.module = s.moduleTask(t.pair.Either().Module)
		s.checkImport(t.module, t.order)
	}
	submit(s, t, firstTier, s.NoExec, always, func(ctx context.Context) (identity, error) { return s.identify(ctx, t) }, func(known identity) {
		t.identical, t.recalled, t.attempt = known.same, known.recalled, known.attempt
		t.adapted = known.adapted && !t.named
		if t.helper = known.helper && !t.named; t.helper {
			for _, caller := range known.callers {
				t.callers = append(t.callers, s.taskOf(caller))
			}
		}
		if t.proved() {
			t.tried = true
			s.startOthers(t)
			s.align(t, relational.FirstTry) // if a helper must be in line
		} else {
			s.glance(t)
		}
	})
}

// identity is what is known of a callable before any search.
type identity struct {
	same            bool
	recalled        *keptProof
	attempt         *relational.Attempt // of the recalled proof
	helper, adapted bool
	callers         []*edits.Pair
}

// mostCallers bounds the callables that one helper is settled through.
const mostCallers = 16

func (s *session) identify(ctx context.Context, t *task) (known identity, err error) {
	if s.Claims == nil && t.provable() && !s.NoFingerprints && s.ledger.SameCode(t.pair) && s.restated(t.pair) {
		if known.same = s.ledger.SameWording(t.pair); !known.same {
			prover, err := s.prover()
			if err != nil {
				return known, err
			}
			known.same = !prover.MessagesRead(t.pair)
		}
	}
	if known.same {
		return known, nil
	}
	if t.edit != nil && t.pair.Either().Private() {
		known.callers, known.helper = s.ledger.Callers(t.edit)
		known.adapted = s.isAdapted(t.edit, known.callers, known.helper)
		// Nothing shows what an edited helper is for, if nothing calls it.
		known.helper = known.helper && len(known.callers) <= mostCallers && (len(known.callers) > 0 || t.pair.New == nil)
	}
	if t.provable() {
		known.recalled, known.attempt, err = s.recallProof(ctx, t)
	}
	return known, err
}

// isAdapted reports whether code that uses a private callable was edited too. If not all of that code is known, any
// other edit of its file may be such code.
func (s *session) isAdapted(e *edits.Edit, callers []*edits.Pair, all bool) bool {
	return slices.ContainsFunc(s.edits, func(other *edits.Edit) bool {
		return other != e && other.Inert == "" && (slices.Contains(callers, other.Pair) || !all && other.Path == e.Path)
	}) && (e.Pair.Old == nil || !s.ledger.Public(e.Pair.Old))
}

// searches reports whether a task's code is run.
func (s *session) searches(t *task) bool {
	return !s.NoExec && (t.listed || t.owner != nil) && t.trouble == nil
}

// look queues a search. It calls next once that has ended, or at once if the task is not searched.
func (s *session) look(t *task, tier int, last bool, wanted func() bool, search func(context.Context) witness.Outcome, next func()) {
	if !s.searches(t) {
		next()
		return
	}
	submit(s, t, tier, last, func() bool { return s.searches(t) && wanted() }, func(ctx context.Context) (*witness.Outcome, error) {
		if err := s.aim(t); err != nil {
			return nil, err
		}
		found := search(ctx)
		return &found, nil
	}, func(found *witness.Outcome) {
		if found != nil {
			t.found, t.disturbed = s.discountAbsent(*found), t.disturbed || found.Unsteady
		}
		next()
	})
}

// aim gives a task its search, if it has none yet.
func (s *session) aim(t *task) error {
	searcher, err := s.searcher()
	if err != nil || t.search != nil {
		return err
	}
	claimed, err := s.ContractsOf(t.pair)
	switch {
	case s.Claims != nil:
		t.search = searcher.Against(claimed[1], s.Contracts[0])
	case err == nil:
		t.search = searcher.For(t.pair.Old, t.pair.New)
		t.search.Within(claimed[0], claimed[1], s.Contracts[0])
	}
	return err
}

func (s *session) glance(t *task) {
	s.look(t, firstTier, false, always, func(ctx context.Context) witness.Outcome { return t.search.Initial(ctx) }, func() {
		if t.wantsProof() {
			s.align(t, relational.FirstTry)
		} else {
			s.unproved(t, relational.Thorough)
		}
	})
}

// align looks for a product, and has it checked if there is one.
func (s *session) align(t *task, effort relational.Effort) {
	if !t.wantsProof() || t.proving {
		return
	}
	t.proving = true
	s.meanwhile(func() { _, _ = s.backends() }) // if they are needed, so is the error
	tier := firstTier
	if effort == relational.Thorough {
		tier = secondTier
	}
	submit(s, t, tier, !s.searches(t) && (tier == secondTier || s.Claims != nil), t.wantsProof, func(ctx context.Context) (*relational.Attempt, error) {
		return s.seek(ctx, s.prover, t.pair, effort)
	}, func(attempt *relational.Attempt) {
		if attempt != nil && (attempt.HasProduct() || t.attempt == nil || !t.attempt.HasProduct()) {
			t.attempt = attempt
		}
		if attempt == nil || !attempt.HasProduct() {
			s.unproved(t, effort)
			return
		}
		s.check(t, func() {
			if t.proving = false; t.attempt.Proved() && !t.mayBeVacuous() {
				t.tried = true
				s.startOthers(t)
			} else {
				s.unproved(t, effort)
			}
		})
	})
}

// seek looks for the product of a comparison, or of a contract.
func (s *session) seek(ctx context.Context, by func() (*relational.Prover, error), pair *edits.Pair, effort relational.Effort) (*relational.Attempt, error) {
	prover, err := by()
	if err != nil {
		return nil, err
	}
	if s.Claims != nil {
		return prover.PrepareContract(ctx, pair.New)
	}
	return prover.Prepare(ctx, pair, effort)
}

// unproved goes on from an attempt that gave no proof.
func (s *session) unproved(t *task, effort relational.Effort) {
	t.tried, t.proving = true, false
	if t.refuted() {
		return
	}
	if t.helper {
		s.startCallers(t)
	}
	further := effort == relational.FirstTry && s.Claims == nil && t.trouble == nil && (t.attempt == nil || !t.attempt.Exhausted())
	if further && t.wantsProof() {
		s.align(t, relational.Thorough)
		return
	}
	open := func() bool { return !t.refuted() && !t.proved() && !s.isSettledByCallers(t) }
	s.look(t, secondTier, true, open, func(ctx context.Context) witness.Outcome {
		var candidates []map[string]string
		if t.attempt != nil && t.search.WantsCandidates() {
			solving, cancel := context.WithTimeout(ctx, s.Timeout/solvingPart)
			defer cancel()
			candidates = t.attempt.Candidates(solving)
		}
		return t.search.Deep(ctx, candidates)
	}, func() {
		if t.proved() { // the search has shown a call that the proof is about
			s.startOthers(t)
		} else if s.Claims == nil && t.owner == nil {
			s.searchReaders(t, open)
		}
	})
}

// solvingPart bounds the time that the solver may take to suggest inputs, as a part of Timeout.
const solvingPart = 8

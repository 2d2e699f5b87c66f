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
//	first tier:  identify, an initial search, the import check, align, and then check beside a quick search
//	             then the project's tests, for all the edits that are still open (tests.go)
//	second tier: align again and check, search at length, and search its readers
//	             then variants of those tests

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
	if err := s.trySnippets(ctx, first); err != nil {
		return err
	}
	if !s.NoExec && s.runCache != nil && len(first) > 0 {
		s.prefetch(func() { s.runCache.environment() })
	}
	for _, t := range first {
		s.start(t)
	}
	s.checkEditedImports()
	s.startUpgrades()
	ctx, cancel := s.withinBudget(ctx)
	defer cancel()
	for _, stage := range []func(context.Context) error{s.queue.runFirstTier, s.runTests, s.queue.run, s.amplifyTests} {
		if err := stage(ctx); err != nil {
			return err
		}
	}
	s.askReach()
	if err := s.queue.run(ctx); err != nil {
		return err
	}
	s.searchNamed()
	if err := s.queue.run(ctx); err != nil {
		return err
	}
	return s.askModel(ctx)
}

// reportingPart is such that one part in so many of a budget is kept for writing the report.
const reportingPart = 20

func (s *session) deadline() time.Time { return s.Started.Add(s.Budget - s.Budget/reportingPart) }

// leastSecondTierEnd is how long a run with no limits given may go on with second tries, from its start.
const leastSecondTierEnd = 45 * time.Second

// secondTierEnd returns when such a run stops its second tries. They get half the time that the first took, up to 30 s,
// and 10 s once the run is long.
func (s *session) secondTierEnd() time.Time {
	spent := time.Since(s.Started)
	return s.Started.Add(max(leastSecondTierEnd,
		spent+min(spent/2, 30*time.Second, max(longestWithTests-spent, 10*time.Second))))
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
	if t.placeholder {
		s.startOthers(t)
		return
	}
	if t.pair == nil {
		s.startModule(t)
		return
	}
	if s.Claims == nil {
		t.module = s.moduleTask(t.pair.Either().Module)
	}
	identify := func(ctx context.Context) (identity, error) { return s.identify(ctx, t) }
	submit(s, t, firstTier, s.NoExec, always, identify, func(known identity) {
		t.identical, t.cached, t.attempt = known.same, known.cached, known.attempt
		t.adapted = known.adapted && !t.named
		t.helper = known.helper && !t.named
		if t.helper {
			for _, caller := range known.callers {
				t.callers = append(t.callers, s.taskOf(caller))
			}
		}
		if t.proved() {
			t.tried = true
			s.checkModuleOf(t)
			s.startOthers(t)
			s.align(t, relational.FirstTry) // if a helper must be in line
		} else {
			s.searchFirst(t)
		}
	})
}

// identity is what is known of a callable before any search.
type identity struct {
	same            bool
	cached          *cachedProof
	attempt         *relational.Attempt // of the cached proof
	helper, adapted bool
	callers         []*edits.Pair
}

// mostCallers bounds the callables that one helper is discharged through.
const mostCallers = 16

func (s *session) identify(ctx context.Context, t *task) (known identity, err error) {
	if s.Claims == nil && t.provable() && !s.NoFingerprints && s.ledger.SameCode(t.pair) && s.restated(t.pair) {
		known.same = s.ledger.SameWording(t.pair)
		if !known.same {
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
		// An edited helper that nothing calls is judged by itself, since no caller's proof would cover it.
		calledOrRemoved := len(known.callers) > 0 || t.pair.New == nil
		known.helper = known.helper && calledOrRemoved && len(known.callers) <= mostCallers
	}
	if t.provable() {
		known.cached, known.attempt, err = s.lookUpProof(ctx, t)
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
	return !s.NoExec && (t.listed || t.owner != nil) && t.jobError == nil
}

// queueSearch queues a search. It calls next once that has ended, or at once if the task is not searched.
func (s *session) queueSearch(
	t *task, tier int, last bool, wanted func() bool, search func(context.Context) witness.Outcome, next func(),
) {
	if !s.searches(t) {
		next()
		return
	}
	deep := last && tier == secondTier
	if s.reuseSearch(t, tier, deep, wanted, next, func() { s.queueSearch(t, tier, last, wanted, search, next) }) {
		return
	}
	stillWanted := func() bool { return s.searches(t) && wanted() }
	submit(s, t, tier, last, stillWanted, func(ctx context.Context) (*witness.Outcome, error) {
		if err := s.ensureSearch(t); err != nil {
			return nil, err
		}
		found := search(ctx)
		return &found, nil
	}, func(found *witness.Outcome) {
		if found != nil {
			t.recordStage(s.discountAbsent(*found), deep)
		}
		next()
	})
}

// ensureSearch gives a task its search, if it has none yet.
func (s *session) ensureSearch(t *task) error {
	searcher, err := s.searcher()
	if err != nil || t.search != nil {
		return err
	}
	claimed, err := s.ContractsOf(t.pair)
	switch {
	case s.Claims != nil:
		t.search = searcher.Against(claimed[1], s.Contracts[0])
		t.search.HoldTo(s.Claims.Width)
	case err == nil:
		t.search = searcher.For(t.pair.Old, t.pair.New)
		t.search.Within(claimed[0], claimed[1], s.Contracts[0])
	}
	return err
}

// These read t.search only when their job runs, since the job is what sets it.

func (t *task) initialSearch(ctx context.Context) witness.Outcome { return t.search.Initial(ctx) }
func (t *task) quickSearch(ctx context.Context) witness.Outcome   { return t.search.Quick(ctx) }
func (t *task) deepSearch(ctx context.Context) witness.Outcome    { return t.search.Deep(ctx, nil) }

// searchFirst tries a few inputs before any proof, since an easy witness makes one needless.
func (s *session) searchFirst(t *task) {
	s.queueSearch(t, firstTier, false, always, t.initialSearch, func() {
		s.checkModuleOf(t)
		if t.wantsProof() {
			s.align(t, relational.FirstTry)
		} else {
			s.unproved(t, relational.Thorough)
		}
	})
}

// checkModuleOf must come before any proof of a callable. It comes after the initial search, if there is one, since the
// check then needs no process of its own.
func (s *session) checkModuleOf(t *task) {
	if t.module != nil {
		s.checkImport(t.module, t.order)
	}
}

// align looks for a product, and has it checked if there is one.
func (s *session) align(t *task, effort relational.Effort) {
	if !t.wantsProof() || t.proving {
		return
	}
	t.proving = true
	s.prefetch(func() { _, _ = s.backends() }) // checkBatch gets any error
	tier := firstTier
	if effort == relational.Thorough {
		tier = secondTier
	}
	isLastJob := !s.searches(t) && (tier == secondTier || s.Claims != nil)
	wanted := func() bool { return t.wantsProof() && !s.isNeedless(t) }
	submit(s, t, tier, isLastJob, wanted, func(ctx context.Context) (*relational.Attempt, error) {
		return s.findProduct(ctx, s.prover, t.pair, effort, t.passedTypes()...)
	}, func(attempt *relational.Attempt) {
		if attempt != nil && (attempt.HasProduct() || t.attempt == nil || !t.attempt.HasProduct()) {
			t.attempt = attempt
		}
		if attempt == nil || !attempt.HasProduct() {
			s.unproved(t, effort)
			return
		}
		s.check(t, func() {
			t.proving = false
			if t.attempt.Proved() && !t.mayBeVacuous() {
				t.tried = true
				s.startOthers(t)
			} else {
				s.unproved(t, effort)
			}
		})
	})
}

// findProduct looks for the product of a comparison, or of a contract.
func (s *session) findProduct(
	ctx context.Context, by func() (*relational.Prover, error), pair *edits.Pair, effort relational.Effort,
	passed ...relational.Passed,
) (*relational.Attempt, error) {
	prover, err := by()
	if err != nil {
		return nil, err
	}
	if s.Claims != nil {
		return prover.PrepareContract(ctx, pair.New)
	}
	return prover.Prepare(ctx, pair, effort, passed...)
}

// unproved goes on from an attempt that gave no proof.
func (s *session) unproved(t *task, effort relational.Effort) {
	t.tried, t.proving = true, false
	if t.refuted() {
		s.searchFurther(t)
		return
	}
	if t.helper {
		s.startCallers(t)
	}
	exhausted := t.attempt != nil && t.attempt.Exhausted()
	further := effort == relational.FirstTry && s.Claims == nil && t.jobError == nil && !exhausted
	if !s.triedInVain(t, effort) && further && t.wantsProof() {
		s.align(t, relational.Thorough)
		return
	}
	open := func() bool { return !t.refuted() && !t.proved() && !s.isDischargedByCallers(t, nil) }
	s.queueSearch(t, secondTier, true, open, func(ctx context.Context) witness.Outcome {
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

// searchFurther looks for other differences in an edit that has a witness, after all the edits that have none.
func (s *session) searchFurther(t *task) {
	if t.found.Unexplained {
		t.order += back + 3
		s.queueSearch(t, secondTier, true, func() bool { return !s.isSettled(t) }, t.deepSearch, func() {})
	}
}

// solvingPart bounds the time that the solver may take to suggest inputs, as a part of Timeout.
const solvingPart = 8

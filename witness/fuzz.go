package witness

import (
	"context"
	"hash/maphash"
	"slices"

	"asbefore/witness/snippet"
	"asbefore/witness/worker"
)

var (
	usualLimits = worker.Limits{Steps: 20_000, Seconds: 0.3}
	heavyLimits = worker.Limits{Steps: 1_500_000, Seconds: 3} // for the project's own examples, and code that needs it
	// firstLimits stand in for those during the first tier.
	firstLimits = worker.Limits{Steps: 200_000, Seconds: 1}
)

// fuzz runs rounds of candidates until the budget is spent. After a witness it goes on a little for other
// differences, and in the second tier for as long as some changed line is unexplained.
func (s *Search) fuzz(ctx context.Context, spent func() bool) error {
	if s.corpus.tried == nil {
		s.corpus = corpus{features: map[feature]bool{}, tried: map[uint64]bool{}, seed: maphash.MakeSeed()}
		s.corpus.callers = slices.Repeat([]float64{1}, len(s.gen.Entries))
	}
	for first := true; ; first = false {
		done := !first && spent()
		if s.refuted() {
			goesOn := s.deep && !done && s.work-s.refutedAt < s.budget.after+s.budget.further && s.unexplained()
			done = s.work-s.refutedAt >= s.budget.after && !goesOn
		}
		if done {
			return nil
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		cases := s.next()
		if err := s.round(ctx, cases); err != nil {
			return err
		}
		if err := s.seedConstructors(ctx); err != nil {
			return err
		}
		if err := s.collectHints(ctx); err != nil {
			return err
		}
	}
}

// next chooses a round's cases: as many as are likely to cost a round's work, up to half of them from the queue.
func (s *Search) next() (cases []snippet.Case) {
	s.corpus.hasUnreached = len(s.unreached()) > 0
	s.corpus.origins = map[*snippet.Node]*float64{}
	size := 24
	if s.inputs > 0 {
		size = max(s.budget.round/(s.work/s.inputs), 8)
	}
	for attempt := 0; len(cases) < size && attempt < 4*size; attempt++ {
		var c snippet.Case
		if len(s.queue) > 0 && (attempt%3 != 2 || s.gen.Target == nil) {
			c, s.queue = s.queue[0], s.queue[1:]
		} else {
			c = s.generate()
		}
		if c.Node == nil {
			break
		}
		cases = append(cases, s.untried([]snippet.Case{c})...)
	}
	s.work += (size - len(cases)) * workPerInput * 4 // duplicates cost work, so that a small domain ends soon
	return cases
}

// untried returns the cases that have not been here before.
func (s *Search) untried(cases []snippet.Case) []snippet.Case {
	return slices.DeleteFunc(cases, func(c snippet.Case) bool {
		sum := maphash.String(s.corpus.seed, s.trial(c).Source)
		known := s.corpus.tried[sum]
		s.corpus.tried[sum] = true
		return known
	})
}

// generate makes a case at random, or none if there is no way to.
func (s *Search) generate() snippet.Case {
	g, entries := s.gen, s.corpus.entries
	g.Near = g.IntN(25) == 0 && s.verifying == nil
	excluded := 40 * s.statuses[worker.Excluded] / (s.inputs + 1)
	if s.contracts != nil && g.Target != nil && !s.nested() && g.IntN(100) < 15+excluded {
		return s.forPreconditions()
	}
	chosen := func() snippet.Case {
		return entries[g.Weighted(len(entries), func(i int) float64 { return entries[i].weight })].Case
	}
	if len(s.corpus.parsers) > 0 && g.IntN(100) < 45 {
		parsers := s.corpus.parsers
		parser := parsers[g.Weighted(len(parsers), func(i int) float64 { return parsers[i].reach })]
		if c, ok := g.Splice(parser.Case); ok {
			if flagged := g.Flags(c); s.corpus.hasUnreached && len(flagged) > 0 && g.IntN(3) == 0 {
				c = flagged[0]
			}
			s.corpus.origins[c.Node] = &parser.reach
			return c
		}
	}
	roll := g.IntN(100)
	needsSeeds := len(entries) == 0 || len(s.corpus.parsers) == 0 && g.HasUnsplicedSamples()
	indirect := roll >= 96 || roll >= 85 && s.corpus.hasUnreached || roll >= 70 && s.private || needsSeeds &&
		roll%3 == 0
	switch {
	case len(entries) > 0 && roll < 62 && s.work > 48*workPerInput:
		return g.Mutate(chosen(), chosen())
	case len(g.Entries) > 0 && (indirect || g.Target == nil):
		at := g.Weighted(len(g.Entries), func(i int) float64 { return s.corpus.callers[i] })
		c := g.Indirect(g.Entries[at])
		s.corpus.origins[c.Node] = &s.corpus.callers[at]
		return c
	case g.Target == nil:
		return snippet.Case{}
	}
	c := g.Fresh(s.work < 48*workPerInput || g.IntN(4) == 0)
	c.Direct = !s.nested()
	return c
}

// retried returns the cases, and lets them pass as untried once more.
func (s *Search) retried(cases []snippet.Case) []snippet.Case {
	for _, c := range cases {
		delete(s.corpus.tried, maphash.String(s.corpus.seed, s.trial(c).Source))
	}
	return cases
}

func everything(string) bool { return true }

// trial prints a case for the worker. Its call of __ready__() marks the end of the set-up.
func (s *Search) trial(c snippet.Case) worker.Trial {
	p := s.print(c, everything)
	at := len(p.Setup)
	if c.WithSetup {
		at = 0
	}
	const ready = "__ready__()"
	action, before := slices.Concat(p.Action, []string{"__result__ = " + p.Value}), ""
	if s.surveys[newSide].ClassMissing && c.Direct { // the new version fails as soon as the class is named
		before = ready + "\n"
	} else {
		p.Setup = slices.Insert(p.Setup, at, ready)
	}
	return worker.Trial{Source: before + p.Text(action...), Roots: p.Roots, Direct: c.Direct}
}

// run is one case on both sides.
type run struct {
	snippet.Case
	old, new *worker.Answer
	control  *worker.Answer // of the new revision with the target's old def, if that was needed and finished
}

func (s *Search) try(ctx context.Context, mode worker.Mode, limits worker.Limits, cases []snippet.Case) ([]run, error) {
	trials := make([]worker.Trial, len(cases))
	for i, c := range cases {
		trials[i] = s.trial(c)
	}
	batch := s.batch
	batch.Mode, batch.Limits = mode, limits
	batch.Lines = s.verifying == nil && len(s.found)+s.irrelevant > 0
	answers, err := both(ctx, s, 0, func(w *worker.Worker) ([]worker.Answer, error) {
		return w.Try(ctx, batch, trials)
	})
	if err != nil {
		return nil, err
	}
	runs := make([]run, len(cases))
	for i, c := range cases {
		runs[i] = run{Case: c, old: &answers[oldSide][i], new: &answers[newSide][i]}
	}
	if mode != worker.Detailed || s.verifying != nil {
		return runs, nil
	}
	for _, r := range runs {
		itemize(r.old.Facts)
		itemize(r.new.Facts)
	}
	return runs, s.addControls(ctx, batch, runs)
}

// limits allows twenty times what the costliest useful run has needed.
func (s *Search) limits() worker.Limits {
	steps := min(max(usualLimits.Steps, 20*s.corpus.steps), heavyLimits.Steps)
	seconds := heavyLimits.Seconds * float64(steps) / float64(heavyLimits.Steps)
	return worker.Limits{Steps: steps, Seconds: max(usualLimits.Seconds, seconds)}
}

// round runs a batch of cases, adds to the corpus, and looks into those that differ.
func (s *Search) round(ctx context.Context, cases []snippet.Case) error {
	runs, err := s.try(ctx, worker.Digest, s.limits(), cases)
	if err != nil {
		return err
	}
	if runs, err = s.retryHeavy(ctx, runs); err != nil {
		return err
	}
	var suspects []run
	for _, r := range runs {
		s.account(r)
		s.keepNearMiss(r)
		if !s.sweeping {
			s.keep(r)
			s.queueConsumers(r)
		}
		if s.verifying == nil && s.suspect(r) {
			suspects = append(suspects, r)
		}
	}
	if s.verifying != nil {
		return s.triageViolations(ctx, runs)
	}
	later, err := s.trySequels(ctx, runs)
	if err != nil {
		return err
	}
	return s.triage(ctx, append(suspects, later...))
}

// retryHeavy gives more room to a few runs that may deserve it: the project's own, and the first if none finishes.
// They also warm the caches that a first call fills.
func (s *Search) retryHeavy(ctx context.Context, runs []run) ([]run, error) {
	var cases []snippet.Case
	var places []int
	limits, most := firstLimits, 2
	if s.deep {
		limits, most = heavyLimits, 6
	}
	for i, r := range runs {
		stopped := r.old.Status == worker.Exhausted || r.old.Status == worker.Killed
		consumed := !r.Kids[snippet.ConsumerAt].Is(snippet.Action) // it may be draining an iterator that has no end
		nothingReturns := s.statuses[worker.Returned] == 0 && s.inputs > 0
		if !stopped || consumed && s.ended > 0 || !r.FromProject && !nothingReturns {
			continue
		}
		if len(cases) == 0 && s.retries < most {
			cases, places = append(cases, r.Case), append(places, i)
			s.retries++
		}
		if !s.deep && len(s.heavy) < 4 {
			s.heavy = append(s.heavy, r.Case)
		}
	}
	if len(cases) == 0 {
		return runs, nil
	}
	again, err := s.try(ctx, worker.Digest, limits, cases)
	for i, r := range again {
		runs[places[i]] = r
		if r.old.Status.Finished() {
			s.corpus.steps = max(s.corpus.steps, r.old.Steps/4)
		} else {
			s.retries++ // it counts twice, since the next is less likely to finish
		}
	}
	return runs, err
}

// account charges a run to the budget, and adapts the fuzzer to how it ended.
func (s *Search) account(r run) {
	s.inputs++
	s.statuses[r.old.Status]++
	work := workPerInput + (r.old.Work+r.new.Work)/2
	if r.old.Status == worker.Excluded { // so that a narrow precondition leaves enough inputs
		work /= 3
	}
	s.work += work
	switch either := []worker.Status{r.old.Status, r.new.Status}; {
	case slices.Contains(either, worker.Killed) || slices.Contains(either, worker.Blocked):
		s.unsteady = true
		s.work += workPerDeath
	case slices.Contains(either, worker.Ended):
		s.work += workPerDeath / 10
	case r.old.Waited+r.new.Waited > 0:
		s.unsteady = true
		s.work += int(max(r.old.Waited, r.new.Waited) * 4 * workPerDeath)
	}
	productive := r.old.Entered && r.old.Status == worker.Returned && r.old.Steps > workPerInput
	if odds := s.corpus.origins[r.Node]; odds != nil && productive {
		*odds = min(*odds*1.2, 1000)
	} else if odds != nil {
		*odds = max(*odds*0.75, 0.01)
	}
	killed := s.statuses[worker.Killed] + s.statuses[worker.Blocked]
	stopped := s.statuses[worker.Exhausted] + 10*killed + 5*s.statuses[worker.Starved]
	s.gen.SmallNumbers = stopped > 8 || s.verifying != nil && s.work > 4*workPerInput*(s.inputs+8)
	if r.old.Status == worker.Refused && s.forbidden == "" {
		s.forbidden = r.old.Error
	}
}

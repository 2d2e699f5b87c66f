package witness

import (
	"context"
	"hash/maphash"
	"math/bits"
	"slices"
	"time"

	"asbefore/internal/project"
	"asbefore/witness/internal/inputs"
	"asbefore/witness/internal/snippet"
	"asbefore/witness/internal/worker"
)

var (
	usualLimits = worker.Limits{Steps: 20_000, Seconds: 0.3}
	heavyLimits = worker.Limits{Steps: 1_500_000, Seconds: 3} // for the project's own examples, and code that needs it
)

const (
	workPerRound = 128 * workPerInput
	workPerDeath = 500 * workPerInput
)

// entry is a case that reached something new.
type entry struct {
	snippet.Case
	weight float64
	heard  bool // its hints have been taken
}

// corpus is what the search has tried and reached.
type corpus struct {
	entries  []*entry
	features map[[3]int64]bool
	tried    map[uint64]bool
	seed     maphash.Seed
	ran      map[int]bool // lines of the new version's file
	climbs   int
	driven   int // how many results have been driven
	steps    int // the most that a finished run has needed
}

// explore runs rounds of candidates until the budget is spent. After a witness it goes on a little, for other kinds.
func (s *Search) explore(ctx context.Context, until time.Time, spent func() bool) error {
	if s.corpus.tried == nil {
		s.corpus = corpus{features: map[[3]int64]bool{}, tried: map[uint64]bool{}, seed: maphash.MakeSeed(), ran: map[int]bool{}}
	}
	for first := true; ; first = false {
		if s.refuted() && s.work-s.refutedAt >= afterWork || !s.refuted() && spent() && !first {
			return nil
		}
		if time.Now().After(until) && !first {
			if s.patient && !s.refuted() {
				s.note(outOfTime)
			}
			return nil
		}
		cases := s.next()
		if err := s.round(ctx, cases); err != nil {
			return err
		}
		if err := s.listen(ctx); err != nil {
			return err
		}
	}
}

// next chooses a round's cases: as many as are likely to cost workPerRound, up to half of them from the queue.
func (s *Search) next() (cases []snippet.Case) {
	size := 24
	if s.inputs > 0 {
		size = max(workPerRound/(s.work/s.inputs), 8)
	}
	for attempt := 0; len(cases) < size && attempt < 4*size; attempt++ {
		var c snippet.Case
		if len(s.queue) > 0 && (attempt%3 != 2 || s.gen.Target == nil) {
			c, s.queue = s.queue[0], s.queue[1:]
		} else if c = s.invent(); c.Node == nil {
			break
		}
		if sum := maphash.String(s.corpus.seed, s.trial(c).Source); !s.corpus.tried[sum] {
			s.corpus.tried[sum] = true
			cases = append(cases, c)
		}
	}
	s.work += (size - len(cases)) * workPerInput * 4 // when few cases are new, few are left
	return cases
}

// invent makes a case at random, or none if there is no way to.
func (s *Search) invent() snippet.Case {
	g, entries := s.gen, s.corpus.entries
	g.Near = g.IntN(25) == 0
	chosen := func() snippet.Case {
		return entries[g.Weighted(len(entries), func(i int) float64 { return entries[i].weight })].Case
	}
	switch roll := g.IntN(100); {
	case s.old.Name == project.ModuleCode:
		return snippet.Case{}
	case len(entries) > 0 && roll < 62 && s.inputs > 48:
		return g.Mutate(chosen(), chosen())
	case len(g.Entries) > 0 && (roll >= 96 || len(entries) == 0 && roll < 30 || g.Target == nil):
		return g.Indirect(g.Entries[g.IntN(len(g.Entries))])
	case g.Target == nil:
		return snippet.Case{}
	}
	c := g.Fresh(s.inputs < 48 || g.IntN(4) == 0)
	c.Direct = !s.nested()
	return c
}

func everything(string) bool { return true }

func (s *Search) trial(c snippet.Case) worker.Trial {
	p := s.scope.Print(c, everything)
	lines := slices.Concat([]string{"__ready__()"}, p.Action, []string{"__result__ = " + p.Value})
	return worker.Trial{Source: p.Text(lines...), Roots: p.Roots, Direct: c.Direct}
}

// run is one case on both sides.
type run struct {
	snippet.Case
	old, new *worker.Answer
}

func (s *Search) try(ctx context.Context, mode worker.Mode, limits worker.Limits, cases []snippet.Case) ([]run, error) {
	trials := make([]worker.Trial, len(cases))
	for i, c := range cases {
		trials[i] = s.trial(c)
	}
	batch := s.batch
	batch.Mode, batch.Limits = mode, limits
	answers, err := both(ctx, s, 0, func(w *worker.Worker) ([]worker.Answer, error) { return w.Try(ctx, batch, trials) })
	if err != nil {
		return nil, err
	}
	runs := make([]run, len(cases))
	for i, c := range cases {
		runs[i] = run{c, &answers[oldSide][i], &answers[newSide][i]}
	}
	return runs, nil
}

// limits allows twenty times what the costliest useful run has needed.
func (s *Search) limits() worker.Limits {
	steps := min(max(usualLimits.Steps, 20*s.corpus.steps), heavyLimits.Steps)
	return worker.Limits{Steps: steps, Seconds: max(usualLimits.Seconds, heavyLimits.Seconds*float64(steps)/float64(heavyLimits.Steps))}
}

func (s *Search) round(ctx context.Context, cases []snippet.Case) error {
	runs, err := s.try(ctx, worker.Glance, s.limits(), cases)
	if err != nil {
		return err
	}
	if runs, err = s.retryHeavy(ctx, runs); err != nil {
		return err
	}
	var suspects []run
	for _, r := range runs {
		s.account(r)
		s.keep(r)
		s.drive(r)
		if s.suspect(r) {
			suspects = append(suspects, r)
		}
	}
	return s.investigate(ctx, suspects)
}

// retryHeavy gives more room to a few runs that may deserve it: the project's own, and the first if none finishes.
// They also warm the caches that a first call fills.
func (s *Search) retryHeavy(ctx context.Context, runs []run) ([]run, error) {
	var cases []snippet.Case
	var places []int
	for i, r := range runs {
		stopped := r.old.Status == worker.Exhausted || r.old.Status == worker.Killed
		if stopped && len(cases) < 2 && s.retries < 6 && (r.Given || s.statuses[worker.Returned] == 0 && s.inputs > 0) {
			cases, places = append(cases, r.Case), append(places, i)
			s.retries++
		}
	}
	if len(cases) == 0 {
		return runs, nil
	}
	again, err := s.try(ctx, worker.Glance, heavyLimits, cases)
	for i, r := range again {
		runs[places[i]] = r
		if r.old.Status.Finished() {
			s.corpus.steps = max(s.corpus.steps, r.old.Steps/4)
		}
	}
	return runs, err
}

func (s *Search) account(r run) {
	s.inputs++
	s.statuses[r.old.Status]++
	s.work += workPerInput + (r.old.Work+r.new.Work)/2
	if r.old.Status == worker.Killed || r.new.Status == worker.Killed {
		s.work += workPerDeath
	}
	stopped := s.statuses[worker.Exhausted] + 10*s.statuses[worker.Killed] + 5*s.statuses[worker.Starved]
	s.gen.Tame = stopped > 8
	if r.old.Status == worker.Refused && s.refusal == "" || r.old.Status == worker.Failed {
		s.refusal = r.old.Error
	}
}

// keep adds a case to the corpus if it did anything new.
func (s *Search) keep(r run) {
	if !r.old.Status.Finished() || !r.old.Entered && !r.Direct || r.old.Domain == worker.Outside {
		return
	}
	e, arcs := &entry{Case: r.Case, weight: 1}, 0
	kind := int64(len(r.old.Error)*256 + len(r.old.Shape))
	novel := s.corpus.add([3]int64{-1, kind, int64(bits.Len(uint(r.old.Steps)))}) && !r.old.Incidental
	for side, answer := range [sides]*worker.Answer{r.old, r.new} {
		for _, arc := range answer.Arcs {
			feature := [3]int64{int64(side), arc, 0}
			if answer.Incidental {
				feature[2] = 1
			}
			if s.corpus.add(feature) {
				arcs++
			}
		}
		if len(s.changedRun(side, answer)) > 0 {
			e.weight *= 3
		}
	}
	for _, line := range r.new.Lines[s.aims[newSide].Path] {
		s.corpus.ran[line] = true
	}
	if arcs == 0 && !novel && (!r.Given || r.old.Incidental || len(s.corpus.entries) > 60) {
		return
	}
	if arcs > 0 {
		s.lastNews = s.work
	}
	if r.Given || !r.Direct {
		s.corpus.steps = max(s.corpus.steps, r.old.Steps/4)
	}
	e.heard = arcs == 0
	e.weight *= promise(r)
	s.corpus.entries = append(s.corpus.entries, e)
}

// drive queues the uses of a result that is lazy or callable, for the first few such and for any that reached new code.
func (s *Search) drive(r run) {
	if r.old.Shape != "" && (s.corpus.driven < 4 || len(r.old.Arcs) > 0 && r.old.Entered) {
		s.corpus.driven++
		s.queue = append(s.gen.Drives(r.Case, r.old.Shape), s.queue...)
	}
}

// promise says how much a case is worth mutating: more if it is ordinary, cheap and small.
func promise(r run) float64 {
	weight := 1 / (1 + float64(r.old.Steps)/3000) / (1 + inputs.Cost(r.Node)/150)
	switch {
	case r.old.Incidental:
		return weight / 6
	case r.old.Status == worker.Returned:
		return weight * 2
	}
	return weight
}

func (c *corpus) add(feature [3]int64) (isNew bool) {
	isNew = !c.features[feature]
	c.features[feature] = true
	return isNew
}

// changedRun returns the changed lines that a run executed: first those of the target's own file.
func (s *Search) changedRun(side int, answer *worker.Answer) map[string][]int {
	found := map[string][]int{}
	for path, lines := range answer.Lines {
		changed := s.changedIn(side, path)
		for _, line := range lines {
			if changed[line] {
				found[path] = append(found[path], line)
			}
		}
	}
	return found
}

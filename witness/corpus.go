package witness

import (
	"hash/maphash"
	"math/bits"
	"slices"
	"strings"

	"asbefore/witness/inputs"
	"asbefore/witness/snippet"
	"asbefore/witness/worker"
)

// entry is a case that reached new coverage.
type entry struct {
	snippet.Case
	weight    float64 // its chance of being mutated
	reach     float64 // its chance of getting a sample text, which grows with the changed lines that it runs
	sweepable bool    // it is a direct call that returned, and so worth sweeping
	hinted    bool    // it has been run for hints, or need not be
}

// feature is one unit of coverage. A case that has a new one joins the corpus.
type feature struct {
	kind featureKind
	side int
	a, b int64
}

type featureKind int

const (
	arcFeature           featureKind = iota // a step from one line to the next
	incidentalArcFeature                    // the same, in a run that failed on an argument of the wrong type
	outcomeFeature                          // how a run ended, and the magnitude of its steps
	changedLineFeature
	matchFeature // the operands that were equal in a run's comparisons
)

// corpus is what the fuzzer has tried and covered.
type corpus struct {
	entries []*entry
	parsers []*entry  // those that mostly parse one text, for which the tests' data files can stand
	callers []float64 // the weight of each public caller
	// origins holds, for this round's cases, the weight of the parser or caller from which each came.
	origins         map[*snippet.Node]*float64
	features        map[feature]bool
	tried           map[uint64]bool // by the hash of their source
	seed            maphash.Seed
	hasUnreached    bool // some changed line has not run
	isLazy          bool // the target has returned an iterator, whose steps come only as it is drained
	triedCharacters bool // some entry has been tried with unusual characters
	triedInstances  bool // some entry has been tried with the classes that the target passes to isinstance
	flagged         int  // how many entries have been tried with their boolean options flipped
	missingParsers  int  // how many parsers have not reached the target
	matchRounds     int
	consumed        int // how many lazy or callable results have been given consumers
	steps           int // the most that a finished run has needed
}

// keep adds a case to the corpus if it did anything new.
func (s *Search) keep(r run) {
	if !s.entered(r) && parsesText(r) && !r.Direct && s.corpus.missingParsers < 6 {
		s.corpus.missingParsers++
		s.corpus.parsers = append(s.corpus.parsers, &entry{Case: r.Case, reach: 1}) // another text may get there
	}
	if !r.old.Status.Finished() || !s.entered(r) && !r.Direct || r.old.Domain == worker.Outside {
		return
	}
	e := &entry{Case: r.Case, weight: 1}
	outcome := feature{kind: outcomeFeature, a: int64(len(r.old.Error)*256 + len(r.old.Shape))}
	outcome.b = int64(bits.Len(uint(r.old.Steps)))
	newOutcome := s.corpus.add(outcome) && !r.old.Incidental
	arcs := s.cover(e, oldSide, r.old) + s.cover(e, newSide, r.new)
	for _, line := range r.new.Lines[s.targets[newSide].Path] {
		s.ran[line] = true
	}
	isExample := r.FromProject && !r.old.Incidental && len(s.corpus.entries) <= 60
	if r.NoMutation || arcs == 0 && !newOutcome && !isExample {
		return
	}
	if r.Direct && !s.corpus.triedInstances {
		s.corpus.triedInstances = true
		tested := slices.Concat(s.surveys[newSide].Tested, s.surveys[oldSide].Tested)
		s.queue = append(s.gen.Instances(r.Case, tested), s.queue...)
	}
	if arcs > 0 {
		s.lastCoverage = s.work
	}
	if r.FromProject || !r.Direct {
		s.corpus.steps = max(s.corpus.steps, r.old.Steps/4)
	}
	e.hinted, e.sweepable = arcs == 0, r.Direct && r.old.Status == worker.Returned
	e.weight *= energy(r) * (1 + 2*min(e.reach, 10))
	e.reach = (1 + e.reach*e.reach) / (1 + inputs.Cost(r.Node)/400)
	if r.old.Entered && parsesText(r) {
		s.corpus.parsers = append(s.corpus.parsers, e)
	}
	s.corpus.entries = append(s.corpus.entries, e)
}

// cover adds one side's coverage to the corpus, and credits an entry with its changed lines. It counts the new arcs.
func (s *Search) cover(e *entry, side int, answer *worker.Answer) (arcs int) {
	kind := arcFeature
	if answer.Incidental {
		kind = incidentalArcFeature
	}
	for _, arc := range answer.Arcs {
		if s.corpus.add(feature{kind: kind, side: side, a: arc}) {
			arcs++
		}
	}
	for path, lines := range s.changedRun(side, answer) {
		e.reach += float64(len(lines))
		for _, line := range lines {
			if !answer.Incidental && s.corpus.add(feature{changedLineFeature, side, int64(len(path)), int64(line)}) {
				e.weight = 4 // it is the first to run the line
			}
		}
	}
	return arcs
}

// queueConsumers queues ways to consume a result that is lazy or callable, for the first few such and for any with new
// coverage.
func (s *Search) queueConsumers(r run) {
	isIterator := r.old.Shape == snippet.IteratorShape || r.old.Shape == snippet.GeneratorShape
	s.corpus.isLazy = s.corpus.isLazy || r.Direct && isIterator
	if r.old.Shape != "" && (s.corpus.consumed < 4 || len(r.old.Arcs) > 0 && r.old.Entered) {
		s.corpus.consumed++
		s.queue = append(s.gen.Consumers(r.Case, r.old.Shape), s.queue...)
	}
}

// parsesText reports whether a run was mostly the parsing of one text.
func parsesText(r run) bool {
	if r.old.Status != worker.Returned || r.old.Steps <= 2*workPerInput {
		return false
	}
	texts := slices.DeleteFunc(r.Sites(), func(site snippet.Site) bool { return !site.Is(snippet.Str) })
	isDocument := func(site snippet.Site) bool { return strings.Count(site.Text, "\n") > 1 }
	return len(texts) == 1 || len(texts) == 2 || len(texts) < 5 && slices.ContainsFunc(texts, isDocument)
}

// energy says how much a case is worth mutating: more if it is ordinary, cheap and small.
func energy(r run) float64 {
	weight := 1 / (1 + float64(r.old.Steps)/3000) / (1 + inputs.Cost(r.Node)/150)
	switch {
	case r.old.Incidental:
		return weight / 6
	case r.old.Status == worker.Returned:
		return weight * 2
	}
	return weight
}

func (c *corpus) add(f feature) (isNew bool) {
	isNew = !c.features[f]
	c.features[f] = true
	return isNew
}

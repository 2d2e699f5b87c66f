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

// entry is a case that reached something new.
type entry struct {
	snippet.Case
	weight float64
	reach  float64 // grows with the changed lines that it runs
	model  bool    // it is a direct call that returned, and so worth sweeping
	heard  bool    // its hints have been taken
}

// corpus is what the search has tried and reached.
type corpus struct {
	entries []*entry
	readers []*entry  // those that digest a text, and so may digest the tests' data
	callers []float64 // the weight of each public caller
	// odds holds, for this round's cases, the weight of the reader or caller from which each came.
	odds      map[*snippet.Node]*float64
	features  map[[3]int64]bool
	tried     map[uint64]bool
	seed      maphash.Seed
	lacking   bool // some changed line has not run
	surprised bool // some entry has had the surprising characters
	instanced bool // some entry has had the classes that the target tests for
	flagged   int  // how many entries have had their switches turned
	hopefuls  int  // how many readers have not reached the target
	climbs    int
	driven    int // how many results have been driven
	steps     int // the most that a finished run has needed
}

// keep adds a case to the corpus if it did anything new.
func (s *Search) keep(r run) {
	if !s.entered(r) && reads(r) && !r.Direct && s.corpus.hopefuls < 6 {
		s.corpus.hopefuls++
		s.corpus.readers = append(s.corpus.readers, &entry{Case: r.Case, reach: 1}) // another text may get there
	}
	if !r.old.Status.Finished() || !s.entered(r) && !r.Direct || r.old.Domain == worker.Outside {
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
		for path, lines := range s.changedRun(side, answer) {
			e.reach += float64(len(lines))
			for _, line := range lines {
				if !answer.Incidental && s.corpus.add([3]int64{-3 - int64(side), int64(len(path)), int64(line)}) {
					e.weight = 4 // the first to run it
				}
			}
		}
	}
	for _, line := range r.new.Lines[s.aims[newSide].Path] {
		s.ran[line] = true
	}
	if r.Final || arcs == 0 && !novel && (!r.Given || r.old.Incidental || len(s.corpus.entries) > 60) {
		return
	}
	if r.Direct && !s.corpus.instanced {
		s.corpus.instanced = true
		s.queue = append(s.gen.Instances(r.Case, slices.Concat(s.surveys[newSide].Tested, s.surveys[oldSide].Tested)), s.queue...)
	}
	if arcs > 0 {
		s.lastNews = s.work
	}
	if r.Given || !r.Direct {
		s.corpus.steps = max(s.corpus.steps, r.old.Steps/4)
	}
	e.heard, e.model = arcs == 0, r.Direct && r.old.Status == worker.Returned
	e.weight *= promise(r) * (1 + 2*min(e.reach, 10))
	e.reach = (1 + e.reach*e.reach) / (1 + inputs.Cost(r.Node)/400)
	if r.old.Entered && reads(r) {
		s.corpus.readers = append(s.corpus.readers, e)
	}
	s.corpus.entries = append(s.corpus.entries, e)
}

// drive queues the uses of a result that is lazy or callable, for the first few such and for any that reached new code.
func (s *Search) drive(r run) {
	if r.old.Shape != "" && (s.corpus.driven < 4 || len(r.old.Arcs) > 0 && r.old.Entered) {
		s.corpus.driven++
		s.queue = append(s.gen.Drives(r.Case, r.old.Shape), s.queue...)
	}
}

// reads reports whether a run was mostly the digesting of one text.
func reads(r run) bool {
	if r.old.Status != worker.Returned || r.old.Steps <= 2*workPerInput {
		return false
	}
	texts := slices.DeleteFunc(r.Sites(), func(site snippet.Site) bool { return !site.Is(snippet.Str) })
	return len(texts) == 1 || len(texts) == 2 ||
		slices.ContainsFunc(texts, func(site snippet.Site) bool { return strings.Count(site.Text, "\n") > 1 }) && len(texts) < 5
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

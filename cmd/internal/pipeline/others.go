package pipeline

import (
	"context"
	"slices"

	"asbefore/history/edits"
	"asbefore/internal/result"
	"asbefore/relational"
	"asbefore/witness"
)

// This file has the jobs that one task needs on others: its callers, its readers, and the edits that were not selected.

// startCallers seeks the proofs that would discharge a helper, or a private global that changed.
func (s *session) startCallers(t *task) {
	for _, caller := range t.callers {
		if caller.pair.Old == nil || caller.pair.New == nil {
			continue
		}
		caller.mustInline = caller.mustInline || t.helper
		s.start(caller)
		if caller.identical {
			s.align(caller, relational.FirstTry)
		}
	}
}

// isNeedless reports whether a caller was to be proved only for the sake of edits that have since been refuted.
func (s *session) isNeedless(caller *task) bool {
	return !caller.listed && !caller.Edited && !slices.ContainsFunc(s.tasks, func(t *task) bool {
		return slices.Contains(t.callers, caller) && !t.refuted()
	})
}

// mostUnselected bounds the edits that are proved only for the sake of those that were selected.
const mostUnselected = 16

// startOthers is called when a task is proved on its own. The edits that have no result may stand in its way.
func (s *session) startOthers(proved *task) {
	if !proved.listed || s.othersStarted {
		return
	}
	s.othersStarted = true
	others := slices.DeleteFunc(slices.Clone(s.tasks), func(t *task) bool { return t.listed || !t.Edited })
	if len(others) <= mostUnselected {
		for _, t := range others {
			s.start(t)
		}
	}
}

// mostReaders bounds the unedited callables in which one edit's witness is sought.
const mostReaders = 6

// searchReaders looks for a witness in the code that uses an edit, while that edit is open.
func (s *session) searchReaders(t *task, open func() bool) {
	if s.NoExec || !t.listed || t.edit == nil || !t.Edited {
		return
	}
	unwitnessed := func() bool {
		return open() && !slices.ContainsFunc(t.readers, func(reader *task) bool {
			return len(s.witnessesFor(reader)) > 0
		})
	}
	tier := secondTier
	if t.pair == nil { // a module or a file has no other search
		tier = firstTier
	}
	t.pending++
	s.queue.add(job{rank{tier, back + 2}, func() func(context.Context) func() error {
		if !unwitnessed() {
			t.pending--
			return nil
		}
		find := func(context.Context) ([]*edits.Pair, error) { return s.ledger.Readers(t.edit, mostReaders), nil }
		return timed(0, find, func(o outcome[[]*edits.Pair]) {
			t.recordEnd(o.lost, o.late)
			t.pending--
			var readers []*task
			for _, pair := range o.value {
				if known := s.byPair[pair]; known == nil || !known.listed {
					reader := &task{Result: s.describe(pair), pair: pair, owner: t, clock: t.clock, order: t.order}
					readers = append(readers, reader)
				}
			}
			t.readers = append(t.readers, readers...)
			s.searchInTurn(readers, tier, unwitnessed)
		})
	}})
}

// searchInTurn gives one reader after another an initial search, and then searches the likeliest at length.
// Only the first is of the given tier.
func (s *session) searchInTurn(readers []*task, tier int, wanted func() bool) {
	var from func(at int)
	from = func(at int) {
		if len(readers) == 0 || *readers[0].clock >= s.Timeout {
			return
		}
		if first := readers[0]; at == len(readers) {
			s.queueSearch(first, secondTier, true, wanted, first.deepSearch, func() {})
			return
		}
		reader := readers[at]
		s.queueSearch(reader, max(tier, min(at, secondTier)), false, wanted, reader.initialSearch,
			func() { from(at + 1) })
	}
	from(0)
}

// witnessesFor returns the witnesses of a reader that belong to its edit: those that ran no other edited callable.
func (s *session) witnessesFor(reader *task) (counted []result.Witness) {
	if reader.imported != nil {
		return reader.imported.Witnesses
	}
	for i, w := range reader.found.Witnesses {
		trace := reader.found.Traces[i]
		blamesOther := func(t *task) bool {
			return t != reader.owner && t.Edited && !t.proved() && ranIn(t.pair, trace)
		}
		if !trace.Direct && !slices.ContainsFunc(s.tasks, blamesOther) {
			counted = append(counted, w)
		}
	}
	return counted
}

func ranIn(pair *edits.Pair, trace witness.Trace) bool {
	if pair == nil {
		return false
	}
	for side, places := range [2][]witness.Place{trace.Old, trace.New} {
		c := pair.New
		if side == 0 {
			c = pair.Old
		}
		if c != nil && slices.ContainsFunc(places, func(at witness.Place) bool {
			return at.Path == c.Module.Path && c.Node.Line <= at.Line && at.Line <= c.Node.EndLine
		}) {
			return true
		}
	}
	return false
}

// askReach finds out what each proved callable can run, if that could free it of the edits that are open.
func (s *session) askReach() {
	open := s.openTasks()
	if len(open) == 0 {
		return
	}
	anyModule := slices.ContainsFunc(open, isModule)
	type reach struct {
		runs     []*edits.Pair
		resolved bool
	}
	for _, t := range listedOf(s.tasks) {
		if t.pair == nil || !t.proved() && (t.attempt == nil || !t.attempt.HasProduct()) ||
			anyModule && !s.isIndependent(t) {
			continue
		}
		s.queue.add(job{rank{firstTier, t.order}, func() func(context.Context) func() error {
			return timed(s.Timeout, func(ctx context.Context) (found reach, _ error) {
				prover, err := s.prover()
				if t.attempt != nil && !t.identical {
					found.runs, found.resolved = t.attempt.Reach(ctx)
				} else if err == nil {
					found.runs, found.resolved = prover.Reach(ctx, t.pair)
				}
				if err == nil && found.resolved && anyModule {
					found.resolved, err = s.checkBindings(ctx, t.pair)
				}
				return found, err
			}, func(o outcome[reach]) {
				t.runs, t.resolved, t.flaky = o.value.runs, o.value.resolved, t.flaky || o.late
			})
		}})
	}
}

// checkBindings makes sure that no open module has replaced a function, or a global that it reads, on import.
func (s *session) checkBindings(ctx context.Context, pair *edits.Pair) (bool, error) {
	searcher, err := s.searcher()
	if err != nil {
		return false, err
	}
	return searcher.CheckBindings(ctx, pair.Old, pair.New)
}

// searchNamed looks for a witness in each callable that was asked for by name, and that other edits keep unproved.
func (s *session) searchNamed() {
	open := s.openTasks()
	anyCode := slices.ContainsFunc(s.edits, func(e *edits.Edit) bool {
		return e.Pair == nil && e.New != nil && e.Inert != edits.Layout
	})
	for _, t := range s.tasks {
		switch {
		case !t.named || !t.proved():
		case len(s.obstaclesTo(t, open)) > 0:
			s.searchInTurn([]*task{t}, firstTier, func() bool { return !t.refuted() })
		case t.identical && anyCode: // as a check on the ledger
			s.queueSearch(t, firstTier, true, always, t.initialSearch, func() {})
		}
	}
}

func isModule(t *task) bool { return t.Name == result.ModuleEdit }

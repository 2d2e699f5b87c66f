package pipeline

import (
	"context"
	"slices"

	"asbefore/internal/cache"
	"asbefore/witness"
)

// cachedSearch is all that the search of a callable found. It holds for a later push that changes nothing which the
// search ran or opened, and never takes the place of a proof or of the import check.
type cachedSearch struct {
	Found   witness.Outcome
	Deep    bool // it had its second tier
	Push    *push
	Failure *cachedFailure
	// Hurried is the key of its run's inputs, if the clock had a say. The same comparison then searches again.
	Hurried cache.Key
}

// reuse is what a task has to do with the cache, apart from a proof. Result.Reused says that its outcome is a kept one.
type reuse struct {
	lookedUp bool
	deep     bool           // the outcome is that of a second tier
	failure  *cachedFailure // stands in for the tries at a proof
	tested   bool           // it has the kept outcome of its tests' variants
	// firstTry is the key of a first try at a proof that failed, and inVain means that the second got no further.
	firstTry cache.Key
	standing [2]string
	inVain   bool
}

// keepsSearches is false where inputs from outside are part of an outcome.
func (s *session) keepsSearches() bool {
	return s.runCache != nil && s.Claims == nil && len(s.Snippets) == 0 && s.Suggest == nil &&
		s.runCache.environment() != ""
}

func (s *session) searchKey(engine string, t *task) cache.Key {
	was := ""
	if t.pair != nil && t.pair.Old != nil {
		was = t.pair.Old.String()
	}
	return cache.NewKey(engine, s.runCache.toolsKey, s.runCache.environment(), s.runCache.old,
		s.runCache.push().Skeleton, s.Selectors(), s.Revisions.Unread, t.ID(), was)
}

// reuseSearch reports whether the cache stands in for a search, and then calls next if the search is wanted.
// If a kept outcome must be checked first, it calls retry after that.
func (s *session) reuseSearch(t *task, tier int, deep bool, wanted func() bool, next, retry func()) bool {
	if t.Reused && (t.reuse.deep || !deep) {
		if wanted() {
			next()
		}
		return true
	}
	if t.reuse.lookedUp || s.runCache == nil {
		return false
	}
	t.reuse.lookedUp = true
	t.pending++
	s.queue.add(job{rank{tier, t.order}, func() func(context.Context) func() error {
		return timed(s.importTimeout(), func(ctx context.Context) (*cachedSearch, error) {
			return s.lookUpSearch(ctx, t), nil
		}, func(o outcome[*cachedSearch]) {
			t.pending--
			if kept := o.value; kept != nil {
				t.found, t.Reused, t.reuse.deep, t.reuse.failure = kept.Found, true, kept.Deep, kept.Failure
				t.flaky = t.flaky || kept.Hurried != ""
			}
			retry()
		})
	}})
	return true
}

// lookUpSearch returns a kept outcome that still holds, with its lines where they now are, or nil.
func (s *session) lookUpSearch(ctx context.Context, t *task) *cachedSearch {
	kept := new(cachedSearch)
	if !s.keepsSearches() || !s.runCache.Get(s.searchKey("search", t), kept) ||
		kept.Hurried == s.runCache.inputs {
		return nil
	}
	d, found := s.deltaSince(kept.Push), &kept.Found
	d.moveAll(found, t.Path)
	opened := slices.ContainsFunc(found.Opened, func(file string) bool { return slices.Contains(d.documents, file) })
	edited := t.pair.New != nil && d.touches(witness.Place{Path: t.pair.New.Module.Path, Line: t.pair.New.Node.Line})
	if opened || edited || d.touches(found.Entered...) || s.ensureSearch(t) != nil {
		return nil
	}
	if len(d.now) > 0 {
		if entered, err := t.search.EnteredOnImport(ctx); err != nil || d.touches(entered...) {
			return nil
		}
	}
	if !t.search.Reproduces(ctx, slices.Concat(found.Witnesses, found.Caveats)) {
		return nil
	}
	if kept.Failure != nil && (!kept.Deep || !s.fitsFailure(t, kept.Failure)) {
		kept.Failure = nil
	}
	return kept
}

// recordStage takes the outcome of a stage of a task's own search. One that goes on from a kept outcome starts afresh,
// and replaces it only if it gets as far.
func (t *task) recordStage(found witness.Outcome, deep bool) {
	t.flaky = t.flaky || found.Unsteady
	if !t.Reused || len(found.Witnesses) > 0 || found.Agreed >= t.found.Agreed && len(t.found.Witnesses) == 0 {
		t.found, t.Reused, t.reuse.deep = found, false, deep || t.reuse.deep && !t.Reused
	}
}

// storeSearches keeps the outcomes of this run's own searches.
func (s *session) storeSearches(tasks []*task) {
	for _, t := range tasks {
		ranNothing := t.flaky && len(t.found.Entered) == 0
		deep := t.reuse.deep && s.hadItsTime(t)
		if t.pair == nil || t.search == nil || t.Reused || t.jobError != nil || t.found.Crash != "" || ranNothing ||
			len(t.found.Witnesses) > 0 && t.found.Unexplained && !deep || !s.keepsSearches() {
			continue
		}
		kept := cachedSearch{t.found, deep, s.runCache.push(), s.failureOf(t), s.hurried(t)}
		s.runCache.Put(s.searchKey("search", t), kept)
	}
}

// hadItsTime is false for a task that the end of the run cut short before it had used much of its own time.
func (s *session) hadItsTime(t *task) bool {
	return !t.flaky || t.pending == 0 || *t.clock >= s.Timeout/2
}

func (s *session) hurried(t *task) cache.Key {
	if t.flaky {
		return s.runCache.inputs
	}
	return ""
}

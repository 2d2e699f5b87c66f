package pipeline

import (
	"context"
	"maps"
	"slices"
	"time"

	"asbefore/history/edits"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/cache"
	"asbefore/internal/result"
	"asbefore/witness/suite"
)

// cachedTests is what the project's tests and their variants showed of an edit. It saves a later push the variants, and
// the tests too if that push changes no behaviour.
//
// The tests are not traced, but they record which edits they enter. So the whole outcome holds only if no function that
// the push changes has a say in it. Otherwise its witnesses are kept if they still show, and the variants of the
// function that was changed look for what is new.
type cachedTests struct {
	Tested  suite.Outcome
	Watched []string // all the edits whose running was recorded
	Push    *push
	// These are of the whole run.
	Inputs  cache.Key
	Summary *result.Tests
	Stated  map[string]string
}

// reuseAllTests reports whether the kept outcomes stand in for running the tests at all. They do if every edit has one,
// and all that has changed since is known to behave as it did.
func (s *session) reuseAllTests(ctx context.Context) (bool, error) {
	if !s.keepsSearches() {
		return false, nil
	}
	all, last := map[*task]*cachedTests{}, new(cachedTests)
	for _, t := range s.testing.tasks {
		if !t.inSuite.Wanted {
			continue
		}
		kept, d := s.lookUpTests(t)
		isOpen := func(id string) bool { return !s.behavesAsBefore(id) }
		if kept == nil || kept.Inputs == s.runCache.inputs || len(d.documents) > 0 ||
			slices.ContainsFunc(s.editsOf(d), isOpen) {
			return false, nil
		}
		all[t], last = kept, kept
	}
	held, err := s.adoptTests(ctx, all)
	if !held || err != nil {
		return false, err
	}
	for t, kept := range all {
		maps.Copy(s.testing.stated, kept.Stated)
		t.inSuite.Carved, t.inSuite.Types = kept.Tested.Carved, kept.Tested.Types
		t.tested, t.reuse.tested = t.inSuite.Outcome, true
	}
	s.testing.summary, s.testing.keptSummary = last.Summary, last.Summary
	return true, nil
}

// reuseTests adopts each kept outcome that still holds.
func (s *session) reuseTests(ctx context.Context) error {
	if !s.keepsSearches() {
		return nil
	}
	all := map[*task]*cachedTests{}
	for _, t := range s.testing.tasks {
		if kept, _ := s.lookUpTests(t); kept != nil && !t.reuse.tested {
			all[t] = kept
		}
	}
	_, err := s.adoptTests(ctx, all)
	return err
}

// adoptTests adopts each outcome whose witnesses still show, and reports whether all do.
func (s *session) adoptTests(ctx context.Context, all map[*task]*cachedTests) (bool, error) {
	tests, tasks := s.testing.suite, s.testing.tasks
	held := make([]bool, len(tasks))
	err := s.alone(ctx, "the tests of an earlier push", s.importTimeout(), func(ctx context.Context, _ time.Duration) {
		for i, t := range tasks {
			kept := all[t]
			held[i] = kept == nil || s.snippetsHold(ctx, t, kept.Tested) && tests.Adopt(ctx, t.inSuite, kept.Tested)
		}
	})
	for i, t := range s.testing.tasks { // there are none if the job was lost
		t.reuse.tested = t.reuse.tested || all[t] != nil && held[i] && t.tested.HasEvidence()
	}
	return s.testing.suite != nil && !slices.Contains(held, false), err
}

// lookUpTests returns as much of a kept outcome as may hold, with its lines where they now are, or nil.
func (s *session) lookUpTests(t *task) (*cachedTests, delta) {
	var kept cachedTests
	if !t.inSuite.Wanted || !s.runCache.Get(s.searchKey("tests", t), &kept) {
		return nil, delta{}
	}
	d := s.deltaSince(kept.Push)
	changed := s.editsOf(d)
	if slices.ContainsFunc(changed, func(id string) bool { return id == t.ID() || !s.isAccountedFor(id, kept) }) {
		return nil, d
	}
	if slices.ContainsFunc(changed, func(id string) bool { return s.hasSay(id, t, kept) }) {
		kept.Tested.Agreed, kept.Tested.Ran = 0, nil
	}
	ran := map[int]bool{}
	for line := range kept.Tested.Ran {
		ran[d.move(t.Path, line)] = true
	}
	kept.Tested.Ran = ran
	for _, w := range kept.Tested.Witnesses {
		d.moveLines(t.Path, w.Lines)
	}
	return &kept, d
}

// snippetsHold reports whether the witnesses that have no test still show.
func (s *session) snippetsHold(ctx context.Context, t *task, kept suite.Outcome) bool {
	var snippets []result.Witness
	for _, w := range kept.Witnesses {
		if w.Test == nil {
			snippets = append(snippets, w.Witness)
		}
	}
	if len(snippets) == 0 {
		return true
	}
	_, err := s.ensureAnySearch(t)
	return err == nil && t.search != nil && t.search.Reproduces(ctx, snippets)
}

// isAccountedFor reports whether all that a changed function may do to another edit's tests is known, or will be
// sought: it behaves as in the old revision, as it did in the earlier push, or it gets variants of its own.
func (s *session) isAccountedFor(id string, kept cachedTests) bool {
	if t := s.byID[id]; t != nil && t.inSuite != nil {
		return t.inSuite.Wanted
	}
	return s.behavesAsBefore(id) && !kept.Tested.Beside[id]
}

func (s *session) behavesAsBefore(id string) bool {
	if t := s.byID[id]; t != nil {
		return s.isDischarged(t)
	}
	return slices.ContainsFunc(s.edits, func(e *edits.Edit) bool { return e.ID() == id && e.Inert != "" })
}

// hasSay reports whether a changed function that is open may have run beside an edit, then or now.
func (s *session) hasSay(id string, t *task, kept cachedTests) bool {
	return !s.behavesAsBefore(id) &&
		(!slices.Contains(kept.Watched, id) || kept.Tested.Beside[id] || t.inSuite.Beside[id])
}

// editsOf names the functions that have changed, each as PATH::NAME, or as "" if a later def hides it.
func (s *session) editsOf(d delta) (ids []string) {
	for file, bodies := range d.now {
		callables := s.New.Module(file).Callables()[1:]
		for i, now := range bodies {
			if now.Digest == d.before[file][i].Digest {
				continue
			}
			id := ""
			if at := slices.IndexFunc(callables, func(c *project.Callable) bool {
				return syntax.FirstLine(c.Node) == now.Line
			}); at >= 0 {
				id = callables[at].String()
			}
			ids = append(ids, id)
		}
	}
	return ids
}

// storeTests keeps the outcomes of the edits whose tests this run amplified.
func (s *session) storeTests() {
	if len(s.testing.tasks) == 0 || s.overBudget() || s.testing.crash != "" || !s.keepsSearches() {
		return
	}
	ranWell := s.testing.summary == nil || s.testing.summary.Problem == ""
	var watched []string
	for _, t := range s.testing.tasks {
		watched = append(watched, t.ID())
	}
	for _, t := range s.testing.tasks {
		if t.inSuite.Wanted && !t.reuse.tested && (t.tested.HasEvidence() || ranWell) {
			s.runCache.Put(s.searchKey("tests", t), cachedTests{
				t.tested, watched, s.runCache.push(), s.runCache.inputs, s.testing.summary, s.testing.stated,
			})
		}
	}
}

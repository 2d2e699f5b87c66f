package pipeline

import (
	"context"
	"slices"
	"time"

	"asbefore/history/edits"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/result"
	"asbefore/witness/suite"
)

// cachedTests is what the project's tests and their variants showed of an edit. It saves a later push the variants.
// The tests themselves run again, for the function that the push changes.
//
// The tests are not traced, but they record which edits they enter. So the whole outcome holds only if no function that
// the push changes has a say in it. Otherwise its witnesses are kept if they still show, and the variants of the
// function that was changed look for what is new.
type cachedTests struct {
	Tested  suite.Outcome
	Watched []string // all the edits whose running was recorded
	Push    *push
}

// reuseTests adopts each kept outcome that still holds.
func (s *session) reuseTests(ctx context.Context) error {
	if !s.keepsSearches() {
		return nil
	}
	tests, tasks := s.testing.suite, s.testing.tasks
	adopted := make([]bool, len(tasks))
	err := s.alone(ctx, "the tests of an earlier push", s.importTimeout(), func(ctx context.Context, _ time.Duration) {
		for i, t := range tasks {
			if kept := s.lookUpTests(ctx, t); kept != nil {
				adopted[i] = tests.Adopt(ctx, t.inSuite, *kept)
			}
		}
	})
	for i, t := range s.testing.tasks { // there are none if the job was lost
		t.reuse.tested = adopted[i]
	}
	return err
}

func (s *session) lookUpTests(ctx context.Context, t *task) *suite.Outcome {
	var kept cachedTests
	if !t.inSuite.Wanted || !s.runCache.Get(s.searchKey("tests", t), &kept) {
		return nil
	}
	d := s.deltaSince(kept.Push)
	changed := s.editsOf(d)
	if slices.ContainsFunc(changed, func(id string) bool { return id == t.ID() || !s.isAccountedFor(id, kept) }) {
		return nil
	}
	if slices.ContainsFunc(changed, func(id string) bool { return s.hasSay(id, t, kept) }) {
		kept.Tested.Agreed, kept.Tested.Ran = 0, nil
	}
	ran := map[int]bool{}
	for line := range kept.Tested.Ran {
		ran[d.move(t.Path, line)] = true
	}
	kept.Tested.Ran = ran
	var snippets []result.Witness
	for _, w := range kept.Tested.Witnesses {
		d.moveLines(t.Path, w.Lines)
		if w.Test == nil {
			snippets = append(snippets, w.Witness)
		}
	}
	if len(snippets) > 0 {
		if _, err := s.ensureAnySearch(t); err != nil || t.search == nil || !t.search.Reproduces(ctx, snippets) {
			return nil
		}
	}
	return &kept.Tested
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
	var watched []string
	for _, t := range s.testing.tasks {
		watched = append(watched, t.ID())
	}
	for _, t := range s.testing.tasks {
		if t.inSuite.Wanted && !t.reuse.tested && t.tested.Agreed+len(t.tested.Witnesses) > 0 {
			s.runCache.Put(s.searchKey("tests", t), cachedTests{t.tested, watched, s.runCache.push()})
		}
	}
}

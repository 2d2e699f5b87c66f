package pipeline

import (
	"context"
	"slices"
	"time"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/result"
	"asbefore/witness/suite"
)

// cachedTests is what the project's tests and their variants showed of an edit. It saves a later push the variants.
// The tests themselves run again, for the function that the push changes.
//
// The tests are not traced, but they record which edits they enter. So the outcome holds only for a push that changes
// such edits alone, and none that ran beside this one, then or now.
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
	if slices.ContainsFunc(s.editsOf(d), func(id string) bool {
		return id == t.ID() || !slices.Contains(kept.Watched, id) || kept.Tested.Beside[id] || t.inSuite.Beside[id]
	}) {
		return nil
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
		if t.inSuite.Wanted && t.tested.Agreed+len(t.tested.Witnesses) > 0 {
			s.runCache.Put(s.searchKey("tests", t), cachedTests{t.tested, watched, s.runCache.push()})
		}
	}
}

package pipeline

import (
	"cmp"
	"context"
	"slices"
	"time"

	"asbefore/history/edits"
	"asbefore/internal/analysis/project"
	"asbefore/internal/result"
	"asbefore/relational"
	"asbefore/witness/suite"
)

// This file has the jobs that use the project's own tests. They run between the tiers and after them, one at a time,
// since each keeps both versions busy.

// testRun is a session's use of the tests.
type testRun struct {
	suite   *suite.Suite // nil if no edit needs it
	tasks   []*task      // those that it knows
	summary *result.Tests
	// keptSummary is that of the run whose outcomes stand in for the tests, if any does.
	keptSummary *result.Tests
	intentsRead bool
	crash       string
	// stated gives the test that states what a witness of a search shows, by the witness's code.
	stated map[string]string
}

// longestWithTests is when a run with no --budget aims to be done with the tests, from its start.
const longestWithTests = 200 * time.Second

// runTests runs the tests, if the first tier has left an edit open, and gives the calls that they make to the searches.
func (s *session) runTests(ctx context.Context) error {
	if err := s.openSuite(); err != nil || s.testing.suite == nil {
		return err
	}
	tests, wanted := s.testing.suite, s.countWanted()
	if reused, err := s.reuseAllTests(ctx); reused || err != nil || s.testing.suite == nil {
		return err
	}
	limit := s.timeToFind()
	err := s.readIntents(ctx)
	if err == nil {
		err = s.askIntents(ctx)
	}
	if err != nil {
		return err
	}
	limit = s.timeFor(limit, limit, 3)
	observing := min(limit/3, s.Timeout*time.Duration(2+wanted)/10)
	err = s.alone(ctx, "the project's tests", limit+observing, func(ctx context.Context, _ time.Duration) {
		tests.Find(ctx, limit)
		tests.Observe(ctx, observing)
	})
	for _, t := range s.testing.tasks {
		s.tryCarved(t)
	}
	return err
}

func (s *session) timeToFind() time.Duration {
	return s.timeFor(s.Timeout*time.Duration(10+s.countWanted())/5, s.Timeout*8, 3)
}

// readIntents runs the tests that the change adds or edits, once.
func (s *session) readIntents(ctx context.Context) error {
	if s.testing.intentsRead {
		return nil
	}
	s.testing.intentsRead = true
	return s.alone(ctx, "the change's tests", s.timeToFind()*2/3, s.testing.suite.ReadIntents)
}

// amplifyTests changes the tests that reach the edits which are still open.
func (s *session) amplifyTests(ctx context.Context) error {
	tests := s.testing.suite
	if tests == nil {
		return nil
	}
	if err := s.reuseTests(ctx); err != nil || s.testing.suite == nil {
		return err
	}
	if err := s.askIntents(ctx); err != nil {
		return err
	}
	limit := s.timeFor(s.Timeout*time.Duration(1+s.countWanted())/2, longestWithTests-time.Since(s.Started), 1)
	err := s.alone(ctx, "variants of the tests", limit, func(ctx context.Context, limit time.Duration) {
		tests.Amplify(ctx, s.Timeout, limit)
	})
	if err != nil {
		return err
	}
	for _, t := range s.testing.tasks {
		s.preferSnippets(t)
	}
	if err := s.queue.run(ctx); err != nil {
		return err
	}
	return s.askIntents(ctx)
}

// timeFor returns the time that a stage may take: what it would like, but at most a part of what is left of a budget.
// Without one, it gets at most some bound, and less as the run nears longestWithTests.
func (s *session) timeFor(liked, bound time.Duration, part int) time.Duration {
	if s.Budget != 0 {
		return min(liked, time.Until(s.deadline())*4/5/time.Duration(part))
	}
	left := longestWithTests - time.Since(s.Started)
	return min(liked, bound, max(left*3/2/time.Duration(part), s.Timeout))
}

// mostOverrun is how long a stage may go on with the test or the witness at hand, once its time is up.
const mostOverrun = 15 * time.Second

// alone runs one job while no other does. The work is to start nothing new after the limit.
func (s *session) alone(
	ctx context.Context, stage string, limit time.Duration, work func(context.Context, time.Duration),
) error {
	if s.testing.suite == nil { // an earlier job was lost
		return nil
	}
	s.Progress(stage, 0, 0)
	return timed(max(limit, 0)+max(mostOverrun, s.Timeout), func(ctx context.Context) (done bool, _ error) {
		work(ctx, limit)
		return true, nil
	}, func(o outcome[bool]) {
		if tests := s.testing.suite; o.lost != nil { // it may still be running, so nothing of it can be read
			s.testing.crash = crashOf(&task{jobError: o.lost})
			s.testing.suite, s.testing.tasks, s.testing.summary = nil, nil, &result.Tests{Problem: o.lost.Error()}
		} else {
			s.testing.summary, s.testing.crash = cmp.Or(s.testing.keptSummary, tests.Summary()), lastLine(tests.Crash)
			for _, t := range s.testing.tasks {
				t.tested, t.flaky = t.inSuite.Outcome, t.flaky || o.late
			}
		}
	})(ctx)()
}

// openSuite tells the tests of every edit that is not proved, so that one is not blamed for another's difference.
func (s *session) openSuite() error {
	if s.NoExec || s.Claims != nil || s.overBudget() {
		return nil
	}
	open := slices.DeleteFunc(s.openTasks(), func(t *task) bool { return !t.Edited || isUpgrade(t) })
	for _, t := range listedOf(s.tasks) {
		if s.NoFingerprints && t.named && !t.proved() && !slices.Contains(open, t) {
			open = append(open, t)
		}
	}
	if u := s.upgrading; u.pool != nil && len(u.users) > 0 { // last, so that it leaves the edits their probes
		open = append(open, u.pool)
	}
	if !slices.ContainsFunc(open, s.wantsTests) {
		return nil
	}
	if s.Settings.NoTests {
		s.testing.summary = &result.Tests{Problem: "the settings turn them off"}
		return nil
	}
	searcher, err := s.searcher()
	if err != nil {
		return err
	}
	options := suite.Options{Arguments: s.Settings.Tests}
	for _, t := range open {
		t.inSuite = s.editForTests(t)
		options.Edits = append(options.Edits, t.inSuite)
	}
	for _, e := range s.edits {
		if e.Inert == edits.Tests || e.Inert == edits.Documentation || e.Inert == edits.Tooling {
			options.Supporting = append(options.Supporting, e.Path)
		} else if e.Inert == "" && s.byID[e.ID()] == nil { // the settings leave it out
			options.Edits = append(options.Edits,
				s.editForTests(&task{Result: s.describeEdit(e), edit: e, pair: e.Pair}))
		}
	}
	if s.runCache != nil {
		options.Cache = s.runCache.Cache
	}
	s.testing.tasks, s.testing.stated = open, map[string]string{}
	if s.testing.suite, err = searcher.Suite(options); err != nil {
		s.testing = testRun{summary: &result.Tests{Problem: err.Error()}}
	}
	return nil
}

// mostWatched bounds the readers of a module's edit that the tests watch.
const mostWatched = 12

func (s *session) editForTests(t *task) *suite.Edit {
	e := &suite.Edit{Path: t.Path, Name: t.Name}
	switch {
	case isUpgrade(t):
		return s.upgradesForTests()
	case t.pair != nil:
		e.Versions = [2]*project.Callable{t.pair.Old, t.pair.New}
	case t.Name == result.ModuleEdit:
		e.Modules = [2]*project.Module{t.edit.Old, t.edit.New}
		for _, reader := range s.ledger.Readers(t.edit, mostWatched) {
			mentions := func(name string) bool { return edits.Mentions(reader.New.Node, name) }
			if slices.ContainsFunc(t.edit.Names(), mentions) {
				e.Readers = append(e.Readers, [2]*project.Callable{reader.Old, reader.New})
			}
		}
		e.Names, e.Added = t.edit.Names(), s.addedWith(t.edit)
	}
	return e
}

// addedWith returns the new callables that belong to the edit of a module.
func (s *session) addedWith(e *edits.Edit) (added []*project.Callable) {
	if e.Old == nil || e.New == nil || e.Old.Err != nil || e.New.Err != nil {
		return nil
	}
	for _, c := range e.New.Callables()[1:] {
		isOwn := func(other *edits.Edit) bool { return other.Pair != nil && other.Pair.New == c && other.Inert == "" }
		if c.Parent == nil && e.Old.Callable(c.Name) == nil && !slices.ContainsFunc(s.edits, isOwn) {
			added = append(added, c)
		}
	}
	return added
}

// wantsTests reports whether the tests could add to a task's result. They cannot keep to a precondition.
func (s *session) wantsTests(t *task) bool {
	if !t.listed || t.Edited && s.isDischarged(t) || t.imported != nil && t.imported.Fails ||
		t.Code == result.CodeBudget {
		return false
	}
	if t.pair == nil || t.pair.Old == nil {
		return true
	}
	claimed, err := s.ContractsOf(t.pair)
	return err == nil && (claimed[0] == nil || len(claimed[0].Types)+len(claimed[0].Requires) == 0) &&
		(s.searching == nil || !s.searching.IsNarrowed(t.pair.Old))
}

// isSettled reports whether the tests have shown all of a task that is worth waiting for.
func (s *session) isSettled(t *task) bool {
	return s.testing.suite != nil && t.inSuite != nil && s.testing.suite.IsSettled(t.inSuite)
}

func (s *session) countWanted() (count int) {
	for _, t := range s.testing.tasks {
		if t.inSuite.Wanted = s.wantsTests(t); t.inSuite.Wanted && !t.reuse.tested {
			count++
		}
		if t.inSuite.Wanted && isUpgrade(t) {
			count += suite.EditsInUpgrades - 1
		}
	}
	return count
}

// askIntents finds out which witnesses of the searches a test of the change accounts for.
func (s *session) askIntents(ctx context.Context) error {
	tests := s.testing.suite
	if tests == nil {
		return nil
	}
	type question struct {
		edit         *suite.Edit
		module, code string
	}
	var questions []question
	for _, t := range s.testing.tasks {
		for _, one := range append([]*task{t}, t.readers...) {
			for _, w := range one.searchWitnesses() {
				if _, known := s.testing.stated[w.Code]; !known && s.namespaceFor(one) != nil {
					questions = append(questions, question{t.inSuite, s.namespaceFor(one).Name, w.Code})
				}
			}
		}
	}
	if len(questions) > 0 {
		if err := s.readIntents(ctx); err != nil || s.testing.suite == nil {
			return err
		}
	}
	answers := map[string]string{}
	err := s.alone(ctx, "the change's tests", s.Timeout, func(ctx context.Context, limit time.Duration) {
		end := time.Now().Add(limit)
		for _, q := range questions {
			if time.Now().Before(end) { // the rest are asked again after the next stage
				answers[q.code] = tests.StatedBy(ctx, q.edit, q.module, q.code)
			}
		}
	})
	for _, t := range s.testing.tasks {
		t.inSuite.Known = 0
		for _, one := range append([]*task{t}, t.readers...) {
			for _, w := range one.searchWitnesses() {
				if name, isNew := answers[w.Code]; isNew {
					s.testing.stated[w.Code] = name
				}
				if s.withIntent(w).Intent == "" && slices.ContainsFunc(one.witnesses(), sameCode(w)) {
					t.inSuite.Known++
				}
			}
		}
	}
	return err
}

func sameCode(w result.Witness) func(result.Witness) bool {
	return func(other result.Witness) bool { return other.Code == w.Code }
}

// namespaceFor returns the module in which a task's snippets run, or nil.
func (s *session) namespaceFor(t *task) *project.Module {
	if t.pair != nil {
		return t.pair.Either().Module
	}
	return s.namespaceOf(t.edit)
}

func (s *session) withIntent(w result.Witness) result.Witness {
	if name := s.testing.stated[w.Code]; name != "" {
		w.Intent, w.StatedBy = result.IntentTested, name
	}
	return w
}

// passedTypes returns the parameters to which the tests gave values of one builtin type only.
func (t *task) passedTypes() (passed []relational.Passed) {
	for name, types := range t.tested.Types {
		if len(types) == 1 && types[0] != "" && types[0] != "None" {
			passed = append(passed, relational.Passed{Param: name, Type: types[0]})
		}
	}
	return passed
}

// mostCarved bounds the calls that one search is given.
const mostCarved = 12

// tryCarved gives a search the calls that the tests made, to check and to start from.
func (s *session) tryCarved(t *task) {
	if carved := t.tested.Carved; len(carved) > 0 && t.pair != nil && t.inSuite.Wanted && !t.refuted() {
		s.queueSnippets(t, carved[:min(len(carved), mostCarved)], func([]result.Tried) {})
	}
}

// preferSnippets replaces each of a task's tests by a snippet, where one shows the same.
func (s *session) preferSnippets(t *task) {
	if !slices.ContainsFunc(t.tested.Witnesses, func(w suite.Witness) bool { return w.Snippet != "" }) {
		return
	}
	all := slices.Clone(t.tested.Witnesses)
	s.queue.add(job{rank{firstTier, t.order}, func() func(context.Context) func() error {
		return timed(s.importTimeout(), func(ctx context.Context) (bool, error) {
			_, err := s.ensureAnySearch(t)
			for i, w := range all {
				if err == nil && t.search != nil && w.Snippet != "" {
					all[i].Witness, _ = t.search.AsSnippet(ctx, w.Witness, w.Snippet)
				}
			}
			return true, err
		}, func(o outcome[bool]) {
			if o.lost == nil {
				t.inSuite.Witnesses, t.tested.Witnesses = all, all
			}
		})
	}})
}

package suite

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"asbefore/internal/cache"
	"asbefore/internal/result"
)

// This file runs the tests as they are, to find those that reach an edit and those that the change breaks or mends.

// test is one that has run.
type test struct {
	tree    *tree
	name    string
	first   *answer // of the new version
	opened  bool
	failing bool // the change breaks it, and leaves it so
	forms   []string
}

func (t *test) file() string {
	file, _, _ := strings.Cut(t.name, "::")
	return file
}

// function returns the name without the parameters of the case.
func (t *test) function() string {
	function, _, _ := strings.Cut(t.name, "[")
	return function
}

// findState is how far a tree's tests have been run.
type findState struct {
	files   []testFile // not collected yet
	begun   bool
	waiting [][]string // the rest of each file that was cut short, or that has many cases of one test
	reach   map[string]map[string]bool
}

const (
	// turn is how long one file's tests run before the next file's.
	turn = 1500 * time.Millisecond
	// testLimit is how long a test may take. A slower one would make a poor input.
	testLimit = 4.0
	// firstCases is how many cases of one parametrized test run before other tests do.
	firstCases = 25
	// mostBroken is how many failures in one turn are looked into.
	mostBroken = 6
	several    = 3
)

// ReadIntents runs the tests that the change adds or edits, for up to some time. It comes before all else, so that
// their intents are known by the time of any witness.
func (s *Suite) ReadIntents(ctx context.Context, limit time.Duration) {
	if len(s.layout.files[newSide]) > 0 {
		s.trees[len(s.trees)-1].find(ctx, limit, func() bool { return false })
	}
}

// Find runs the old revision's tests for up to some time, the likeliest first. It stops sooner once each edit has a
// finding or, if the suite is too long to finish, several tests for each changed statement.
func (s *Suite) Find(ctx context.Context, limit time.Duration) {
	if len(s.layout.files[oldSide]) == 0 {
		return
	}
	t, started := s.trees[0], time.Now()
	t.find(ctx, limit, func() bool {
		spent, all := time.Since(started), len(s.layout.files[oldSide])
		isTooLong := spent > limit/3 && spent*time.Duration(all) > limit*time.Duration(all-len(t.files))
		return !slices.ContainsFunc(s.Edits, func(e *Edit) bool {
			isServed := s.isExplained(e) || (e.hasFinding() && len(s.Edits) < manyEdits || isTooLong) && s.hasSeveral(e)
			return e.Wanted && !isServed
		})
	})
}

// hasSeveral reports whether each changed statement of an edit's new version has been run by several tests.
func (s *Suite) hasSeveral(e *Edit) bool {
	return !isUpgrade(e) && e.reached >= several && !slices.ContainsFunc(e.changed, func(number int) bool {
		one := s.probes.byNumber[number]
		return one.line[0] > 0 && one.tests < several
	})
}

func (t *tree) find(ctx context.Context, limit time.Duration, isDone func() bool) {
	for end := time.Now().Add(limit); time.Now().Before(end) && !isDone(); {
		if more, err := t.findMore(ctx); !t.suite.absorb(ctx, err) || !more {
			break
		}
	}
	t.keepReach()
}

// findMore gives one file a turn, and reports whether there is more to do.
func (t *tree) findMore(ctx context.Context) (more bool, err error) {
	if err := t.open(ctx); err != nil {
		return false, err
	}
	if !t.begun {
		t.begun, t.files = true, t.inOrder(t.suite.layout.files[t.tests])
		t.suite.summary.Runner = t.runner
	}
	var names []string
	switch {
	case len(t.files) > 0:
		file := t.files[0]
		t.files = t.files[1:]
		if names, err = t.testsOf(ctx, file); err != nil {
			return true, err
		}
	case len(t.waiting) > 0:
		names, t.waiting = t.waiting[0], t.waiting[1:]
	default:
		return false, nil
	}
	return true, t.runTests(ctx, names)
}

// inOrder leaves out the files that the project's configuration does. Those that the cache knows to reach an edit go
// first, and those that it knows not to go last.
func (t *tree) inOrder(files []testFile) []testFile {
	files = slices.DeleteFunc(slices.Clone(files), func(f testFile) bool {
		return f.examples == "" && len(t.folders) > 0 && !slices.ContainsFunc(t.folders, func(folder string) bool {
			return folder == "." || f.path == folder || strings.HasPrefix(f.path, folder+"/")
		})
	})
	t.reach = map[string]map[string]bool{}
	order := map[string]int{}
	for _, f := range files {
		known := map[string]bool{}
		if t.suite.Cache != nil {
			t.suite.Cache.Get(t.reachKey(f.path), &known)
		}
		t.reach[f.path], order[f.path] = known, 1
		for _, e := range t.suite.Edits {
			if reaches, isKnown := known[e.id()]; reaches {
				order[f.path] = -1
			} else if !isKnown {
				order[f.path] = min(order[f.path], 0)
			}
		}
	}
	slices.SortStableFunc(files, func(a, b testFile) int { return order[a.path] - order[b.path] })
	return files
}

func (e *Edit) id() string { return e.Path + "::" + e.Name }

func (t *tree) reachKey(file string) cache.Key {
	text, _ := t.suite.Projects[t.tests].Source(file) // a file of examples has none, and is known by its name
	return cache.NewKey("tests that reach", file, text)
}

// keepReach caches which files reach which edits. That only orders a later run's files, so it need not stay true.
func (t *tree) keepReach() {
	for file, known := range t.reach {
		if t.suite.Cache != nil && len(known) > 0 {
			t.suite.Cache.Put(t.reachKey(file), known)
		}
	}
}

// testsOf collects a file, and returns the tests to run now.
func (t *tree) testsOf(ctx context.Context, f testFile) (names []string, _ error) {
	if f.examples != "" {
		r, err := t.ask(ctx, oldSide, map[string]any{"do": "doctests", "text": f.examples, "module": f.module})
		if err != nil || r.Text == "" {
			return nil, err
		}
		t.texts[f.path] = r.Text
	}
	found, err := both(t, func(side int) (*reply, error) { return t.collect(ctx, side, f.path) })
	if err != nil {
		return nil, err
	}
	own := found[t.tests]
	switch {
	case own.Lacking && t.suite.startSupplying():
		return t.testsOf(ctx, f)
	case own.Problem != "" && f.examples == "":
		t.suite.problem("%s cannot be collected: %s", f.path, own.Problem)
	}
	cases := map[string]int{}
	var later []string
	for _, name := range own.Tests {
		function, _, _ := strings.Cut(name, "[")
		if cases[function]++; cases[function] > firstCases {
			later = append(later, name)
		} else {
			names = append(names, name)
		}
	}
	if len(later) > 0 {
		t.waiting = append(t.waiting, later)
	}
	return names, nil
}

func original(name string) item { return item{Test: name, Seconds: testLimit} }

// runTests runs tests against the new version, and against the old those whose outcome there matters.
func (t *tree) runTests(ctx context.Context, names []string) error {
	if len(names) == 0 {
		return nil
	}
	s := t.suite
	items := make([]item, len(names))
	for i, name := range names {
		items[i] = original(name)
	}
	answers, err := t.run(ctx, newSide, turn, items...)
	if t.noteImports(); err != nil {
		return err
	}
	if len(answers) < len(names) {
		t.waiting = append(t.waiting, names[len(answers):])
	}
	var doubtful []*test
	for i, a := range answers {
		one := &test{tree: t, name: names[i], first: a}
		edits := t.reachedBy(a)
		if a.Status == passed || a.Status == failed {
			s.record(one, edits)
		}
		isBroken := a.Status != passed && a.Status != "skipped"
		if isBroken && (len(edits) > 0 || a.Status != hung) ||
			t.tests == newSide && a.Status == passed && len(edits) > 0 {
			doubtful = append(doubtful, one)
		}
	}
	return t.lookInto(ctx, doubtful)
}

// reachedBy returns the edits that may have had a say in a run.
func (t *tree) reachedBy(a *answer) []*Edit {
	edits := t.suite.probes.editsIn(a.Ran, false)
	for _, e := range t.suite.Edits {
		if (t.onImport[e] || e.Name == result.ModuleEdit) && !slices.Contains(edits, e) {
			edits = append(edits, e)
		}
	}
	return edits
}

// record adds a test to the summary, and to the queue of each edit that it reaches.
func (s *Suite) record(one *test, edits []*Edit) {
	s.summary.Ran++
	entered := s.probes.editsIn(one.first.Ran, false)
	if len(entered) > 0 {
		s.summary.Reached++
	}
	s.probes.recordLines(one.first.Ran)
	for _, number := range one.first.Ran {
		s.probes.byNumber[number].countTest()
	}
	known := one.tree.reach[one.file()]
	for _, e := range s.Edits {
		known[e.id()] = known[e.id()] || slices.Contains(entered, e)
	}
	for _, e := range edits {
		e.waiting = append(e.waiting, one)
		if slices.Contains(entered, e) {
			e.reached++
		}
	}
}

// lookInto runs tests against the old version too. One that passes only there is broken by the change, and one of the
// new revision that passes only on the new version states an intent.
func (t *tree) lookInto(ctx context.Context, tests []*test) error {
	if len(tests) == 0 {
		return nil
	}
	items := make([]item, len(tests))
	for i, one := range tests {
		items[i] = original(one.name)
	}
	answers, err := t.run(ctx, oldSide, 2*turn, items...)
	if err != nil {
		return err
	}
	var broken []*test
	for i, old := range answers {
		switch one := tests[i]; {
		case old.Unfair || one.first.Unfair:
		case old.Status == passed && one.first.Status != passed:
			broken = append(broken, one)
		case one.first.Status == passed && old.Status != passed && old.Status != "skipped":
			if err := t.suite.noteIntent(ctx, one); err != nil {
				return err
			}
		}
	}
	slices.SortStableFunc(broken, func(a, b *test) int { return cmp.Compare(a.first.Seconds, b.first.Seconds) })
	for _, one := range broken[:min(len(broken), mostBroken)] {
		if !slices.ContainsFunc(t.reachedBy(one.first), func(e *Edit) bool { return e.Wanted && !e.hasFailing() }) {
			continue
		}
		if err := t.suite.reportBroken(ctx, one); err != nil {
			return err
		}
	}
	return nil
}

func (e *Edit) hasFailing() bool {
	return slices.ContainsFunc(e.Witnesses, func(w Witness) bool { return w.Failing })
}

// reportBroken seeks a witness in a test that passes on the old version and not on the new.
func (s *Suite) reportBroken(ctx context.Context, one *test) (err error) {
	if one.failing, err = s.isLeftFailing(ctx, one); err != nil {
		return err
	}
	count := s.countFailing()
	if err := s.openTest(ctx, one); err != nil || !one.failing || s.countFailing() > count {
		return err
	}
	return s.reportWhole(ctx, one)
}

func (s *Suite) countFailing() (count int) {
	for _, e := range s.Edits {
		if e.hasFailing() {
			count++
		}
	}
	return count
}

// isLeftFailing reports whether the new revision still has a broken test, and fails it too.
func (s *Suite) isLeftFailing(ctx context.Context, one *test) (bool, error) {
	if one.tree.tests == newSide {
		return true, nil
	}
	isIt := func(f testFile) bool { return f.path == one.file() }
	if !slices.ContainsFunc(s.layout.files[newSide], isIt) {
		return slices.Contains(s.layout.unchanged, one.file()), nil
	}
	latest := s.trees[len(s.trees)-1]
	if latest.unusable || one.tree.texts[one.file()] != "" {
		return false, nil
	}
	r, err := latest.collect(ctx, newSide, one.file())
	if err != nil || !slices.Contains(r.Tests, one.name) {
		return false, err
	}
	answers, err := latest.run(ctx, newSide, 0, original(one.name))
	return err == nil && answers[0].Status == one.first.Status, err
}

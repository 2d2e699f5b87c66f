// Package suite finds differences through a project's own tests, which can set up what no generator can.
//
// It runs the tests to find those that reach an edit (find.go). It rewrites each as a def that asserts nothing, runs
// that against both versions, and compares all that it gets back (seeds.go, differences.go). It then mutates those
// defs, guided by coverage of the edits (amplify.go, mutate.go). A difference is narrowed to one expression (focus.go)
// and shrunk (reduce.go), and is reported only if a test file that asserts the old outcome passes on the old version
// and fails on the new, again and again, in processes that have no probes (witness.go).
//
// A test of the new revision that fails on the old version and passes on the new states an intent. A witness that parts
// from the old version where and as such a test does is marked as tested (partings.go).
//
// Finding nothing proves nothing. Tests take what time they take, so the budgets here are in time, and two runs may
// find different witnesses. The Python side is in witness/worker/script/suite.
package suite

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"asbefore/history/runner"
	"asbefore/history/upgrades"
	"asbefore/internal/analysis/project"
	"asbefore/internal/cache"
	"asbefore/internal/result"
	"asbefore/witness/inputs"
)

// The two sides, as indices.
const (
	oldSide = iota
	newSide
	sides
)

// Options configure a Suite.
type Options struct {
	Projects  [sides]*project.Project
	Revisions [sides]*runner.Revision
	Edits     []*Edit
	// Supporting lists the changed files that belong to the tests, and not to what they test.
	Supporting []string
	// Arguments are for the runner.
	Arguments []string
	// Cache, if set, keeps which tests reach which edit.
	Cache *cache.Cache
	// Upgrades is set if the environments of the two sides differ.
	Upgrades *upgrades.Difference
}

// Edit is one that is not proved. Its Outcome grows as the suite runs.
type Edit struct {
	Path, Name string
	// Versions are set for a callable, but for a side that lacks it.
	Versions [sides]*project.Callable
	// Modules and Readers are set for a module: its versions, and unedited callables that use what changed.
	// One edit, named result.UpgradeEdit, stands for all upgrades. It has Readers, and the Modules of the first.
	Modules [sides]*project.Module
	Readers [][sides]*project.Callable
	Names   []string            // those that changed
	Added   []*project.Callable // new callables that have no edit of their own, and that code may find by name
	// Wanted means that it is to be searched. The others are only kept from being mistaken for it.
	Wanted bool
	// Known counts its witnesses from elsewhere that have no intent. The more there are, the less time it gets.
	Known int

	Outcome
	search
}

// Outcome is what the tests have shown of an edit.
type Outcome struct {
	// Witnesses has those with no intent first.
	Witnesses []Witness
	Notes     []string
	// Agreed counts the tests and variants that ran a changed line, and in which the versions gave the same.
	Agreed int
	// Ran holds the lines of the new version that some test ran.
	Ran map[int]bool
	// Beside holds the edits, as PATH::NAME, that had a say in a run that reached it. It is kept only with a Cache.
	Beside map[string]bool
	// Entered holds, for an upgrade, the readers that some test ran, as PATH::NAME.
	Entered map[string]bool
	// Carved holds snippets that make the calls which the tests made, and Types the types that they passed.
	Carved []string
	Types  map[string][]string
}

// Witness is a test that shows a difference.
type Witness struct {
	result.Witness
	// Direct means that it names the edit by a private name.
	Direct bool
	// Failing means that it is one of the new revision's own tests, or a part of one, that the change breaks.
	Failing bool
	// Snippet shows the same with no test runner, or is "" if it needs one.
	Snippet string
	// For an upgrade, Through is the callable that gave something else, as PATH::NAME, and Modules ran within it.
	Through string
	Modules []string
}

// search is the state of the amplification for one edit.
type search struct {
	changed []int   // the probes of its changed statements
	waiting []*test // those that reach it and have not been observed
	reached int
	runs    int // of variants that entered it
	corpus  []*variant
	gen     *inputs.Generator
	spent   time.Duration
	stale   int            // trials since the last that did something new
	groups  map[string]int // how many witnesses part in each way
	hinted  int
	adopted bool // it has the outcome of an earlier run, and so gets no variants of its own
}

// Suite runs the tests for one comparison. It serves one caller at a time.
type Suite struct {
	Options
	layout *layout
	probes probes
	// trees are the old revision's tests, and the new one's if they differ.
	trees     []*tree
	confirmer *tree
	supply    bool // the project imports only with stand-ins

	stated   map[string]string // for each way to part, and each changed name, a test that states it as an intent
	tried    map[string]int    // how often each sort of difference was followed up
	sources  map[string]bool   // of the variants that have run
	arcs     map[int64]bool
	donors   donors
	names    map[string]int // of the witnesses' files
	summary  result.Tests
	problems []string
	// Crash is the traceback of a failure of our own Python code.
	Crash string
}

// New reads the projects, and runs nothing yet.
func New(options Options) *Suite {
	s := &Suite{
		Options: options, stated: map[string]string{}, tried: map[string]int{}, sources: map[string]bool{},
		arcs: map[int64]bool{}, names: map[string]int{},
	}
	for _, e := range s.Edits {
		e.Ran, e.groups, e.Types = map[int]bool{}, map[string]int{}, map[string][]string{}
		s.probes.add(e)
	}
	s.layout = readLayout(s.Projects, s.Edits, s.Supporting)
	for side := range sides {
		if len(s.layout.files[side]) > 0 {
			s.trees = append(s.trees, s.newTree(side, true))
		}
	}
	s.confirmer = s.newTree(oldSide, false)
	return s
}

// Close ends the processes.
func (s *Suite) Close() {
	for _, t := range append(s.trees, s.confirmer) {
		t.close()
	}
}

// Summary says what ran, and what went wrong.
func (s *Suite) Summary() *result.Tests {
	summary := s.summary
	switch problems := slices.Compact(s.problems); {
	case len(s.trees) == 0 && len(s.Projects[newSide].Paths()) == 1: // a file that is compared by itself
		return nil
	case len(s.trees) == 0:
		summary.Problem = "the project has none"
	case len(problems) > 1:
		summary.Problem = fmt.Sprintf("%s; and %d more problems", problems[0], len(problems)-1)
	case len(problems) == 1:
		summary.Problem = problems[0]
	case summary.Ran == 0 && summary.Runner == "": // no edit was left that needed them
		return nil
	case summary.Ran == 0:
		summary.Problem = "none ran"
	}
	return &summary
}

func (s *Suite) problem(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(s.problems, text) {
		s.problems = append(s.problems, text)
	}
}

// absorb turns a failure into a problem of the summary. It reports whether work can go on.
func (s *Suite) absorb(ctx context.Context, err error) bool {
	if crash, ok := errors.AsType[crashError](err); ok {
		s.Crash = string(crash)
	} else if err != nil && ctx.Err() == nil && !errors.Is(err, errUnusable) {
		s.problem("%v", err)
	}
	return ctx.Err() == nil
}

// hasFinding reports whether the edit has a witness that nothing accounts for.
func (e *Edit) hasFinding() bool {
	return e.Known > 0 || slices.ContainsFunc(e.Witnesses, func(w Witness) bool { return w.Intent == "" && !w.Direct })
}

func (e *Edit) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); len(e.Notes) < 2 && !slices.Contains(e.Notes, text) {
		e.Notes = append(e.Notes, text)
	}
}

func sortedKeys[V any](table map[string]V) []string { return slices.Sorted(maps.Keys(table)) }

// Package witness looks for a snippet of Python that behaves differently under two versions of a callable.
//
// Candidates come from annotations, from the project's own examples, from a solver, and from mutating those that
// reach new code. Each runs against both revisions, in sandboxed processes. A difference is reported only if its
// input is admitted, it arose in the callable, and the finished snippet shows it again and again in fresh processes.
//
// The search is a coverage-guided fuzzer. The worker surveys the imported module, with likely types and callers from
// package usage (prepare.go); package inputs generates and mutates cases (fuzz.go, corpus.go); runs that differ are
// judged and shrunk (triage.go, judge.go); and fresh processes replay the snippet (confirm.go).
//
// Finding nothing proves nothing. Budgets are counts of inputs and steps, and choices are seeded, so a search that
// its context does not cut short repeats.
package witness

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"asbefore/history/runner"
	"asbefore/history/upgrades"
	"asbefore/internal/analysis/project"
	"asbefore/internal/assume"
	"asbefore/internal/python"
	"asbefore/internal/python/pyval"
	"asbefore/internal/result"
	"asbefore/witness/importer"
	"asbefore/witness/worker"
)

// Options configure a Searcher.
type Options struct {
	Python   *python.Interpreter
	Old, New *project.Project
	// Environment, if set, is what their code gets beside them.
	Environment *runner.Environment
	// Upgrades is set if the environments of the two sides differ, and Edited then says that the revisions do too.
	Upgrades *upgrades.Difference
	Edited   bool
	// Assume narrows the domain. Each is a condition on parameters, or types for them, as in "s: str, n: int".
	Assume []string
	// Jobs is how many searches will run at once.
	Jobs int
	// Callables is how many edits there are. The more, the shorter each search is.
	Callables int
	// Unsandboxed lets the project's code run in CI even where no sandbox works.
	Unsandboxed bool
}

// Searcher holds what the searches of one comparison share. It is safe for concurrent use.
type Searcher struct {
	options     Options
	assumptions assume.Assumptions
	runners     []*runner.Runner // one for each environment
	revisions   [sides]*runner.Revision
	control     *runner.Revision     // the new one in the old environment, if both differ
	followed    map[string][2]string // the changed modules of packages, with their two files
	pool        worker.Pool
	importers   importer.Pool
	importRuns  importRuns
	changed     sync.Map // from a pair of paths to their changedLines
	samples     func() (changed, others []string)
	examples    [sides]func() []example
	texts       sync.Map // of examples, by their hash
}

// The two sides, as indices.
const (
	oldSide = iota
	newSide
	sides
)

// Place is a line of a file.
type Place struct {
	Path string
	Line int
}

// Trace says what a witness ran, and so which edit it may belong to.
type Trace struct {
	// Old and New are the changed lines, in any file of that version, that ran during the call.
	Old, New []Place
	// Opened lists the project's files, other than Python, that it opened in either version.
	Opened []string
	// Direct means that it calls a private target by a private name, perhaps on an input that no caller passes.
	Direct bool
	Origin
}

// Outcome is all that a Search has found so far. It replaces any earlier one.
type Outcome struct {
	// Witnesses holds one for each kind of difference, the most readable first, and those that are Direct last.
	Witnesses []result.Witness
	// Traces holds one for each of the Witnesses.
	Traces []Trace
	// Caveats are differences just outside the domain.
	Caveats []result.Witness
	// Growth is set if the new version's steps grow at a higher order.
	Growth *result.Growth
	// Reason describes the first witness.
	Reason string
	Notes  []string
	// Incidental is the one of them, if any, on a difference that any two environments would show.
	Incidental string
	// Agreed counts the admitted inputs that ran a changed line of the target, and on which both versions ran alike.
	// If only its signature or decorators changed, or nothing, it is enough that they entered it.
	Agreed int
	// Admitted means that some input met the preconditions and the assumptions, and ran to its end.
	Admitted bool
	// Opened lists the project's files, other than Python, that those inputs or a witness opened.
	Opened []string
	// Missed lists the absent files that importing looked for. Every input may then have run on a fallback.
	Missed []string
	// Unreached lists the changed lines of the target's new version that no input ran. For a target that has none, it
	// lists those of what it may call in the same file.
	Unreached []int
	// Unexplained means that there is a witness, and that Deep may find another difference: some changed branch has not
	// been tried enough on inputs that the known ones do not explain.
	Unexplained bool
	// Entered has the first line of each function of the new version that any input entered, in its set-up or its call.
	Entered []Place
	// Tried says what became of each snippet. Only Try sets it.
	Tried []result.Tried
	// Crash is the traceback of a failure of the worker's own code.
	Crash string
	// Unsteady means that the clock or a failure had a say, so that the same search may end otherwise.
	Unsteady bool
}

// New prepares to search, and runs none of the project's code yet. All processes end with ctx, or at Close.
func New(ctx context.Context, options Options) (*Searcher, error) {
	assumptions, err := assume.Parse(options.Python, options.Assume)
	if err != nil {
		return nil, err
	}
	s := &Searcher{options: options, assumptions: assumptions}
	if err := s.startRunners(ctx); err != nil {
		return nil, err
	}
	s.pool.MostIdle, s.pool.MostMemory = 8+2*sides*options.Jobs, 500<<20
	// Keep as many as are busy at once, or each job would import again after every proof.
	s.pool.Kept = sides * max(options.Jobs, 1)
	for side, p := range [sides]*project.Project{options.Old, options.New} {
		s.examples[side] = sync.OnceValue(func() []example { return s.readExamples(p.FS) })
	}
	s.samples = sync.OnceValues(func() (changed, others []string) {
		return changedSamples(options.Old.FS, options.New.FS)
	})
	return s, nil
}

// Prepare does the part of New that an interpreter with a cache remembers.
func Prepare(interpreter *python.Interpreter) error {
	return runner.Prepare(runnerOptions(interpreter, false))
}

// Try starts an interpreter in the sandbox as a search would, and runs no project's code.
func Try(ctx context.Context, interpreter *python.Interpreter) error {
	return runner.Try(ctx, runnerOptions(interpreter, true))
}

// Err returns the first failure of Python to start in the sandbox. Searches may have found nothing because of it.
func (s *Searcher) Err() error { return cmp.Or(s.runners[0].Err(), s.runners[len(s.runners)-1].Err()) }

// SetVariables returns a line of Python that sets the environment variables of the settings, or "" if there are none.
func (s *Searcher) SetVariables() string {
	if s.options.Environment == nil || len(s.options.Environment.Variables) == 0 {
		return ""
	}
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(s.options.Environment.Variables)) {
		pairs = append(pairs, pyval.Quote(name)+": "+pyval.Quote(s.options.Environment.Variables[name]))
	}
	return "import os; os.environ.update({" + strings.Join(pairs, ", ") + "})"
}

// Close ends every process and removes every temporary file.
func (s *Searcher) Close() {
	for _, run := range s.runners {
		run.Close()
	}
}

// Sandbox names what confines the project's code: "bubblewrap", "landlock" or "none".
func (s *Searcher) Sandbox() string { return string(s.runners[0].Sandbox) }

// Notes says what that sandbox fails to prevent, what it withheld, and whether the searches were shortened.
func (s *Searcher) Notes() []string {
	notes := s.runners[0].Notes()
	if gaps := s.runners[0].Sandbox.Gaps(); gaps != "" {
		notes = append(notes, gaps)
	}
	if s.options.Callables > mostAtFullEffort {
		notes = append(notes, fmt.Sprintf("%d edits shared the search's budget; "+
			"select up to %d by name to search them in full",
			s.options.Callables, mostAtFullEffort))
	}
	return notes
}

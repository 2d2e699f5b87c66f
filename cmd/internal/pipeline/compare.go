// Package pipeline runs a comparison: it reads two revisions, lists their edits, puts the jobs that could settle
// each into one queue, and derives the verdicts from the outcomes.
//
// Every selected edit that is not inert gets exactly one result, in an order that depends only on the two revisions.
// Trouble with one edit is that result's reason; an error means that no comparison was possible. Nothing that Run
// starts or writes outlives it, except what Options.Out and Options.Cache ask for.
package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"time"

	"asbefore/cmd/internal/config"
	"asbefore/internal/result"
	"asbefore/relational/prover"
)

// DefaultTimeout is the wall-clock limit for one edit.
const DefaultTimeout = 10 * time.Second

// Options say what to compare, and how. Only Args is required. The project's settings fill in what is not given.
type Options struct {
	// Args are OLD [NEW] [PATH[::QUALNAME]...].
	Args []string
	// Repo is a folder or a URL. It defaults to the repository around the current folder.
	Repo string

	// Config names a TOML file whose settings apply in place of the new revision's.
	Config string
	// FailOn is the mildest finding that fails the run: "unproved", "counterexample" or "never".
	FailOn string

	// Python, Dafny and Z3 name executables. They default to the active environment's, and to those on PATH.
	Python, Dafny, Z3 string
	// CVC5 and Lean name executables too.
	CVC5, Lean string
	// Backends must all prove a callable: "dafny", "smt" or "lean". The default is Dafny where it is installed, and otherwise "smt".
	Backends []string
	// BothSolvers adds "smt" to them, and makes it demand that cvc5 confirms what Z3 proves.
	BothSolvers bool

	Timeout time.Duration // for one edit, the start of provers aside
	Budget  time.Duration // for the whole of Run; zero means no limit
	Jobs    int           // defaults to the number of cores

	NoExec         bool     // never run the project's code
	Unsandboxed    bool     // in CI, run it even where no sandbox works
	NoFingerprints bool     // treat identical code like any other
	EditedOnly     bool     // leave out the unedited callers that carry a witness
	Release        bool     // also compare the public surfaces, as is always done for two archives
	Assume         []string // Python expressions that narrow the domain
	Out            string   // a folder that keeps the evidence

	// Cache is a folder in which Run and Verify keep verdicts between runs. With none, or with Out, they keep and reuse nothing.
	Cache string

	// Overlays are files that attach contracts to both revisions, and OldOverlays and NewOverlays to one.
	Overlays, OldOverlays, NewOverlays []string

	// Progress, if set, is told of each stage and of how many of its steps are done. Calls do not overlap.
	Progress func(stage string, done, total int)
}

func (o Options) withDefaults() Options {
	o.Timeout = cmp.Or(o.Timeout, DefaultTimeout)
	o.FailOn = cmp.Or(o.FailOn, config.FailOn[0])
	o.Jobs = cmp.Or(o.Jobs, runtime.GOMAXPROCS(0))
	if o.Progress == nil {
		o.Progress = func(string, int, int) {}
	}
	return o
}

// Provers returns the options that choose the back ends.
func (o Options) Provers() prover.Options {
	return prover.Options{Backends: o.Backends, Dafny: o.Dafny, Z3: o.Z3, CVC5: o.CVC5, Lean: o.Lean, BothSolvers: o.BothSolvers}
}

// Run compares two revisions.
func Run(ctx context.Context, options Options) (*result.Report, error) {
	started := time.Now()
	s, err := open(ctx, options)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	defer s.close()
	if s.recalled != nil {
		s.recalled.Seconds = seconds(time.Since(started))
		return s.recalled, nil
	}
	if s.Out != "" {
		if err := os.MkdirAll(s.Out, 0o755); err != nil {
			return nil, fmt.Errorf("%w; give --out a folder that can be written", err)
		}
	}
	// Once ctx has ended, the jobs' answers are those of stopped processes.
	if err := s.decide(ctx); err != nil || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	report, err := s.conclude()
	if err != nil {
		return nil, err
	}
	report.Inert = s.inert()
	report.Added, report.Removed = s.addedAndRemoved()
	if _, err = interruptible(ctx, func() (any, error) { s.assessRelease(report); return nil, nil }); err != nil || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	s.remember(report)
	report.Seconds = seconds(time.Since(started))
	return report, nil
}

// conclude judges the tasks, and keeps their evidence if Out asks for it.
func (s *session) conclude() (*result.Report, error) {
	if s.searching != nil && s.searching.Err() != nil {
		return nil, s.searching.Err()
	}
	tasks := s.judge()
	s.withdrawProofs(tasks)
	if err := errors.Join(s.writeBundles(tasks), s.writeTests(tasks)); err != nil {
		return nil, err
	}
	report := &result.Report{
		Schema:  result.Schema,
		Old:     result.Revision{Revision: s.revisions.Old.Name, Commit: s.revisions.Old.Commit},
		New:     result.Revision{Revision: s.revisions.New.Name, Commit: s.revisions.New.Commit},
		Python:  pythonVersion(s.python),
		Results: []result.Result{},
		Notes:   slices.Concat(s.crashNotes(), s.tooNew(), s.revisions.Notes, s.proverNotes, s.cutOff()),

		FailOn: s.FailOn, Settings: s.altered,
	}
	if len(s.old.Paths()) == 0 {
		report.Notes = append(report.Notes, report.Old.Revision+" holds no Python files")
	}
	for _, t := range tasks {
		report.Results = append(report.Results, t.Result)
	}
	s.describeSandbox(report)
	slices.SortStableFunc(report.Results, byPlace)
	return report, nil
}

// cutOff says what the budget kept from being done.
func (s *session) cutOff() []string {
	untried, unfinished, all := 0, 0, listedOf(s.tasks)
	for _, t := range all {
		if t.Code == result.CodeBudget {
			untried++
		} else if t.pending > 0 && t.Standing() > result.Differs && t.Standing() < result.SafeInItself {
			unfinished++
		}
	}
	if untried+unfinished == 0 {
		return nil
	}
	if s.Budget == 0 {
		return []string{fmt.Sprintf("the second tries of %d of %d edits were cut short; give --budget to allow them more time", unfinished, len(all))}
	}
	return []string{fmt.Sprintf("--budget %s ran out: of %d edits, %d had no first try, and %d more had no second",
		s.Budget, len(all), untried, unfinished)}
}

func seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }

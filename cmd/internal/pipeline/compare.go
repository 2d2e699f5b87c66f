// Package pipeline runs the stages of a comparison: it reads two revisions,
// finds the callables that changed or are affected, and gives each a verdict.
//
// Every selected callable gets exactly one result, in an order that depends
// only on the two revisions. Trouble with one callable or one file is that
// result's reason; an error means that no comparison was possible. Nothing
// that Run starts or writes outlives it, except what Options.Out and Options.Cache ask for.
package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"time"

	"asbefore/internal/config"
	"asbefore/internal/provers"
	"asbefore/internal/result"
)

// DefaultTimeout is the wall-clock limit for one callable.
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

	Timeout time.Duration // for one callable, the start of provers aside
	Budget  time.Duration // for the whole of Run; zero means no limit
	Jobs    int           // defaults to the number of cores

	NoExec         bool     // never run the project's code
	Unsandboxed    bool     // in CI, run it even where no sandbox works
	NoFingerprints bool     // treat identical code like any other
	EditedOnly     bool     // leave out a callable whose own code is the same, whatever it reaches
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
func (o Options) Provers() provers.Options {
	return provers.Options{Backends: o.Backends, Dafny: o.Dafny, Z3: o.Z3, CVC5: o.CVC5, Lean: o.Lean, BothSolvers: o.BothSolvers}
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
	tasks := s.tasks()
	// Once ctx has ended, the stages' answers are those of stopped processes.
	if err := s.decideAll(ctx, tasks); err != nil || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	if err := s.writeTests(tasks); err != nil {
		return nil, err
	}
	report, err := interruptible(ctx, func() (*result.Report, error) { return s.conclude(tasks), nil })
	if err != nil || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	s.remember(tasks, report)
	report.Seconds = seconds(time.Since(started))
	return report, nil
}

// conclude adds to the verdicts their causes, and what they mean for a release.
func (s *session) conclude(tasks []*task) *result.Report {
	s.attribute(tasks)
	s.stopIfSpent()
	report := s.report(tasks)
	s.assessRelease(report)
	return report
}

func (s *session) report(tasks []*task) *result.Report {
	report := &result.Report{
		Schema:  result.Schema,
		Old:     result.Revision{Revision: s.revisions.Old.Name, Commit: s.revisions.Old.Commit},
		New:     result.Revision{Revision: s.revisions.New.Name, Commit: s.revisions.New.Commit},
		Python:  pythonVersion(s.python),
		Results: []result.Result{},
		Added:   listed(s.selection.Added),
		Removed: listed(s.selection.Removed),
		Notes:   slices.Concat(s.revisions.Notes, s.proverNotes),

		FailOn: s.FailOn, Settings: s.altered,
	}
	if len(s.old.Paths()) == 0 {
		report.Notes = append(report.Notes, report.Old.Revision+" holds no Python files")
	}
	s.describeSandbox(report)
	s.withdrawProofs(tasks)
	for _, t := range tasks {
		t.Seconds = seconds(t.spent)
		report.Results = append(report.Results, t.Result)
	}
	report.Results = append(report.Results, s.brokenFiles()...)
	slices.SortStableFunc(report.Results, func(a, b result.Result) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line, cmp.Compare(a.Name, b.Name))
	})
	return report
}

func seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }

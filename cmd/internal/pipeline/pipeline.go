// Package pipeline gives verdicts. It makes a task for each edit (Compare) or each contract (Verify), puts the jobs
// that could decide them into one queue, derives the verdicts from the outcomes, and keeps them in the cache.
//
// Every selected edit that is not inert gets exactly one result, in an order that depends only on the two revisions.
// A failure on one edit is that result's reason; an error means that no comparison was possible. Nothing that a run
// starts or writes outlives it, except what Options.Out and Options.Cache ask for.
//
// To audit the verdicts, read standing.go for the argument, and then verdicts.go and limits.go, which assign them.
// The jobs only record outcomes in their tasks.
package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"asbefore/cmd/internal/failsafe"
	"asbefore/cmd/internal/workspace"
	"asbefore/internal/proc/sandbox"
	"asbefore/internal/result"
)

// Compare says of each edit between two revisions whether it behaves as before.
func Compare(ctx context.Context, options workspace.Options) (*result.Report, error) {
	w, err := workspace.OpenRevisions(ctx, options)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	return run(ctx, w)
}

// Verify says of each selected callable whether it meets its contract.
// It fails if a contract is malformed, or if nothing is selected.
func Verify(ctx context.Context, options workspace.Options, claims workspace.Claims) (*result.Report, error) {
	w, err := workspace.OpenFolder(ctx, options, claims)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	return run(ctx, w)
}

// run returns a workspace's report, from the cache if that has it.
func run(ctx context.Context, w *workspace.Workspace) (*result.Report, error) {
	s := newSession(ctx, w)
	defer s.close()
	report := s.lookUpReport()
	if report == nil {
		var err error
		report, err = s.examine(ctx)
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
		s.storeReport(report)
	}
	report.Seconds = seconds(time.Since(w.Started))
	return report, nil
}

// examine makes the tasks, runs their jobs, and writes the report.
func (s *session) examine(ctx context.Context) (*result.Report, error) {
	if !s.NoExec {
		s.prefetch(func() { _, _ = s.findEnvironment() }) // the searcher gets any error
		s.prefetch(func() { sandbox.Strongest() })
	}
	if err := s.plan(ctx); err != nil {
		return nil, err
	}
	if s.Out != "" {
		if err := os.MkdirAll(s.Out, 0o755); err != nil {
			return nil, fmt.Errorf("%w; give --out a folder that can be written", err)
		}
	}
	if err := s.decide(ctx); err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil { // the jobs' answers are those of stopped processes
		return nil, err
	}
	report, err := s.conclude(ctx)
	if err != nil {
		return nil, err
	}
	if s.Claims != nil {
		s.describeVerification(report)
		return report, nil
	}
	report.Inert = append(s.inert(), s.inertUpgrades()...)
	report.Added, report.Removed = s.addedAndRemoved()
	return report, failsafe.Interruptible(ctx, func() error {
		s.assessRelease(report)
		return nil
	})
}

// plan loads the workspace, and makes the tasks.
func (s *session) plan(ctx context.Context) error {
	if err := s.Load(); err != nil {
		return err
	}
	if s.Claims != nil {
		selection, err := s.Select()
		if err != nil && (selection == nil || !selection.Partial) {
			return err
		}
		s.omitted = selection.Omitted
		return s.addSubjects(selection.Subjects)
	}
	reading, cancel := s.withinBudget(ctx)
	defer cancel()
	return failsafe.Interruptible(ctx, func() error {
		if err := s.choose(reading); err != nil {
			return err
		}
		return s.addUpgrades(ctx)
	})
}

// conclude judges the tasks, and keeps their evidence if Out asks for it.
func (s *session) conclude(ctx context.Context) (*result.Report, error) {
	if s.searching != nil && s.searching.Err() != nil {
		return nil, s.searching.Err()
	}
	tasks := s.judge()
	s.withdrawProofs(tasks)
	if err := s.diagnose(ctx, tasks); err != nil {
		return nil, err
	}
	if err := errors.Join(s.writeBundles(tasks), s.writeTests(ctx, tasks)); err != nil {
		return nil, err
	}
	report := &result.Report{
		Schema:  result.Schema,
		Old:     result.Revision{Revision: s.Revisions.Old.Name, Commit: s.Revisions.Old.Commit},
		New:     result.Revision{Revision: s.Revisions.New.Name, Commit: s.Revisions.New.Commit},
		Python:  workspace.VersionOf(s.Interpreter),
		Results: []result.Result{},
		Notes:   slices.Concat(s.crashNotes(), s.tooNew(), s.Revisions.Notes, s.proverNotes, s.cutOff()),

		FailOn: s.FailOn, Settings: s.Altered, Tests: s.testing.summary,
	}
	report.Old.Environment, report.New.Environment = s.EnvironmentOf(0), s.EnvironmentOf(1)
	report.Notes = append(report.Notes, s.searchedUsers()...)
	if len(s.Old.Paths()) == 0 {
		report.Notes = append(report.Notes, report.Old.Revision+" holds no Python files")
	}
	for _, t := range tasks {
		report.Results = append(report.Results, t.Result)
	}
	s.describeOutside(report)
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
		return []string{
			fmt.Sprintf("the second tries of %d of %d edits were cut short; give --budget to allow them more time",
				unfinished, len(all)),
		}
	}
	return []string{fmt.Sprintf("--budget %s ran out: of %d edits, %d had no first try, and %d more had no second",
		s.Budget, len(all), untried, unfinished)}
}

func seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }

package pipeline

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"asbefore/cmd/internal/failsafe"
	"asbefore/internal/result"
	"asbefore/relational"
)

// diagnosingPart bounds the time spent on what one failed proof lacks, as a part of Timeout.
const diagnosingPart = 6

// diagnose says of each contract that has neither a proof nor a counterexample what it lacks. It changes no verdict.
func (s *session) diagnose(ctx context.Context, tasks []*task) error {
	tasks = slices.DeleteFunc(slices.Clone(tasks), func(t *task) bool {
		return t.attempt == nil || t.Code != result.CodeNoProduct && t.Code != result.CodeUnsupported
	})
	if s.Claims == nil || len(tasks) == 0 {
		return nil
	}
	diagnoses := make([]*relational.Diagnosis, len(tasks))
	err := s.InParallel(ctx, "looking for what is missing", len(tasks), func(ctx context.Context, i int) (err error) {
		ctx, cancel := context.WithTimeout(ctx, s.Timeout/diagnosingPart)
		defer cancel()
		t := tasks[i]
		diagnose := func() (*relational.Diagnosis, error) { return t.attempt.Diagnose(ctx) }
		diagnoses[i], err = failsafe.Within(ctx, diagnose)
		t.flaky = t.flaky || ctx.Err() != nil
		if crashed, ok := errors.AsType[*failsafe.Crash](err); ok {
			t.Notes = append(t.Notes, crashed.Error(), crashed.Stack)
		}
		if failsafe.Aborted(err) {
			return nil
		}
		return err
	})
	if err := cmp.Or(err, s.checkAmendments(ctx, diagnoses)); err != nil {
		return err
	}
	for i, d := range diagnoses {
		if d != nil {
			tasks[i].Missing = d.Missing()
		}
	}
	return nil
}

// checkAmendments has the back ends check the proofs of the amended contracts, all in one batch.
func (s *session) checkAmendments(ctx context.Context, diagnoses []*relational.Diagnosis) error {
	var attempts []*relational.Attempt
	for _, d := range diagnoses {
		if d != nil && d.Amended != nil {
			attempts = append(attempts, d.Amended)
		}
	}
	if len(attempts) == 0 {
		return nil
	}
	_, err := s.verify(ctx, attempts, "")
	return err
}

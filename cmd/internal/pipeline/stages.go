package pipeline

import (
	"cmp"
	"context"
	"slices"

	"asbefore/cmd/internal/workspace"
	"asbefore/history/edits"
	"asbefore/internal/result"
	"asbefore/relational"
)

// This file lets other commands run a part of the pipeline, on a workspace that they have opened. None uses the cache.

// Edit is an edit that is not inert.
type Edit struct {
	ID string // PATH::NAME
	// Fingerprints are those of the old and the new version, as an allowance records them.
	Fingerprints [2]string
}

// Edits loads two revisions, and lists their edits. It runs neither the project's code nor a prover.
func Edits(ctx context.Context, w *workspace.Workspace) ([]Edit, error) {
	s := newSession(ctx, w)
	defer s.close()
	if err := s.plan(ctx); err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	var all []Edit
	for _, t := range s.tasks {
		if t.Edited {
			all = append(all, Edit{t.ID(), s.fingerprintsOf(t)})
		}
	}
	return all, nil
}

// Alignment is how far one edit or contract gets without a back end.
type Alignment struct {
	// Result describes it, and has no verdict.
	result.Result
	Pair *edits.Pair // nil for a module or a file
	// Attempt is nil if there are no two versions to encode, or if Obstacles says why they cannot be.
	Attempt   *relational.Attempt
	Obstacles []string
}

// AlignOptions narrow Align. The zero value searches for the product of all that is selected.
type AlignOptions struct {
	Only  string // PATH::NAME
	Known workspace.KnownProducts
}

// Align loads a workspace, and looks for the product of each selected callable. It has none checked.
func Align(ctx context.Context, w *workspace.Workspace, options AlignOptions) ([]Alignment, error) {
	s := newSession(ctx, w)
	defer s.close()
	s.known = options.Known
	if err := s.plan(ctx); err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	tasks := listedOf(s.tasks)
	if options.Only != "" {
		tasks = slices.DeleteFunc(tasks, func(t *task) bool { return t.ID() != options.Only })
	}
	for _, t := range tasks {
		submit(s, t, firstTier, true, t.provable, func(ctx context.Context) (*relational.Attempt, error) {
			return s.findProduct(ctx, s.prover, t.pair, relational.Thorough)
		}, func(attempt *relational.Attempt) { t.attempt = attempt })
	}
	err := s.queue.run(ctx)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	var all []Alignment
	for _, t := range tasks {
		all = append(all, Alignment{Result: t.Result, Pair: t.pair, Attempt: t.attempt, Obstacles: t.obstacles()})
	}
	return all, nil
}

// VerifySubjects returns the result of each of some subjects that w.Select gave, in their order.
func VerifySubjects(
	ctx context.Context, w *workspace.Workspace, subjects []workspace.Subject,
) ([]*result.Result, error) {
	s := newSession(ctx, w)
	defer s.close()
	if err := s.addSubjects(subjects); err != nil {
		return nil, err
	}
	err := s.decide(ctx)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	s.withdrawProofs(s.judge())
	results := make([]*result.Result, len(subjects))
	for i := range subjects {
		results[i] = &s.tasks[i].Result
	}
	return results, nil
}

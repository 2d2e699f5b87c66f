package witness

import (
	"context"
	"errors"

	"asbefore/internal/analysis/project"
	"asbefore/internal/proc/sandbox"
	"asbefore/internal/result"
	"asbefore/witness/suite"
	"asbefore/witness/worker"
)

// ErrTestsNeedSandbox means that the project's tests were not run.
var ErrTestsNeedSandbox = errors.New("they run only in a sandbox, and none works here; " +
	"pass --allow-unsandboxed to run them with your own rights")

// Suite returns the project's tests, to be run in the same sandbox as the searches. The caller closes it.
func (s *Searcher) Suite(options suite.Options) (*suite.Suite, error) {
	if s.runners[0].Sandbox == sandbox.None && !s.options.Unsandboxed {
		return nil, ErrTestsNeedSandbox
	}
	options.Projects = [sides]*project.Project{s.options.Old, s.options.New}
	options.Revisions, options.Upgrades = s.revisions, s.options.Upgrades
	return suite.New(options), nil
}

// IsNarrowed reports whether an assumption keeps some calls of a callable out of its domain.
func (s *Searcher) IsNarrowed(c *project.Callable) bool {
	var target worker.Target
	s.narrow(&target, c)
	for _, name := range parameters(c) {
		if target.Types[name] != "" {
			return true
		}
	}
	return len(target.Conditions) > 0
}

// AsSnippet returns a test's witness as a snippet, if that shows the same kind of difference by itself, every time.
func (s *Search) AsSnippet(ctx context.Context, w result.Witness, code string) (_ result.Witness, holds bool) {
	stopped := s.stopped // the snippet may have a way to the callable where the search has none
	s.stopped, s.trying = false, true
	s.session(ctx, func() error {
		runs, err := s.replay(ctx, 0, replayLimits, code)
		if err != nil || !runs[0].differs() {
			return err
		}
		seen := runs[0]
		for side, text := range [sides]string{w.Old, w.New} {
			if raised := seen[side].Status == worker.Raised; raised && seen[side].Shown != text {
				return nil
			}
		}
		if holds, err = s.repeats(ctx, code, seen); holds {
			w.Code, w.Test = code, nil
			w.Old, w.New = shown(seen[oldSide], seen[newSide]), shown(seen[newSide], seen[oldSide])
		}
		return err
	})
	s.stopped, s.trying = s.stopped || stopped, false
	return w, holds
}

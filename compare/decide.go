package compare

import (
	"context"

	"asbefore/internal/result"
)

// decide gives every task its verdict, trying the cheapest means first.
func (s *session) decide(ctx context.Context, tasks []*task) error {
	if err := s.each(ctx, "comparing fingerprints", tasks, s.byFingerprint); err != nil {
		return err
	}
	if !s.NoExec && len(undecided(tasks)) > 0 {
		if _, err := s.searcher(); err != nil {
			return err
		}
		if err := s.each(ctx, "searching", tasks, s.searchQuickly); err != nil {
			return err
		}
		if err := s.each(ctx, "searching further", tasks, s.searchDeeply); err != nil {
			return err
		}
	}
	for _, t := range undecided(tasks) {
		t.Verdict, t.Reason = result.Unsupported, "its code, or code that it reaches, changed, and no product was built"
		if t.pair.New == nil {
			t.Reason = "it is gone from the new version"
		}
	}
	return nil
}

func (s *session) byFingerprint(_ context.Context, t *task) error {
	switch {
	case t.pair.Old == nil:
		t.Verdict, t.Reason = result.Unsupported, "it is new, so there is nothing to compare it with"
	case t.pair.New != nil && !s.NoFingerprints && s.changes.Identical(t.pair):
		t.Verdict, t.Reason = result.Proved, "it and all that it reaches are identical"
		t.Proof = &result.Proof{By: result.Identical, Assumptions: []string{}}
	}
	return nil
}

func (s *session) searchQuickly(ctx context.Context, t *task) error {
	t.search = s.started.For(t.pair.Old, t.pair.New)
	t.record(t.search.Quick(ctx))
	return nil
}

func (s *session) searchDeeply(ctx context.Context, t *task) error {
	t.record(t.search.Deep(ctx, nil))
	return nil
}

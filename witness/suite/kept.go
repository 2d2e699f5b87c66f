package suite

import (
	"context"
	"maps"
	"slices"
)

// This file lets a cache keep the outcome of an edit.

// noteBeside records which edits had a say in the same runs.
func (t *tree) noteBeside(answers []*answer) {
	if t.suite.Cache == nil {
		return
	}
	t.noteImports()
	for _, a := range answers {
		edits := t.reachedBy(a)
		for _, e := range edits {
			if e.Beside == nil {
				e.Beside = map[string]bool{}
			}
			for _, other := range edits {
				e.Beside[other.id()] = true
			}
		}
	}
}

// HasEvidence reports whether some test has shown a difference, or an agreement.
func (o Outcome) HasEvidence() bool { return o.Agreed+len(o.Witnesses) > 0 }

// Adopt adds to an edit's outcome one that an earlier run had, if each of its tests still shows a difference.
// An edit that then has evidence gets no variants of its own. The caller has replayed the witnesses that have no test.
func (s *Suite) Adopt(ctx context.Context, e *Edit, kept Outcome) bool {
	witnesses := slices.Clone(e.Witnesses)
	for _, w := range kept.Witnesses {
		if slices.ContainsFunc(witnesses, func(known Witness) bool { return known.Code == w.Code }) {
			continue
		}
		if w.Test != nil {
			fails := func(a *answer) bool { return a.Status != passed && a.Status != "skipped" }
			if confirmed, err := s.Replay(ctx, w.Test, fails); !s.absorb(ctx, err) || !confirmed {
				return false
			}
		}
		witnesses = append(witnesses, w)
	}
	e.Witnesses, e.Agreed = witnesses, max(e.Agreed, kept.Agreed)
	maps.Copy(e.Ran, kept.Ran)
	e.adopted = e.HasEvidence()
	return true
}

// Package relationaltest judges, for tests, whether a proof of one callable would stand whatever the other edits do.
package relationaltest

import (
	"slices"
	"testing"

	"asbefore/history/edits"
	"asbefore/relational"
)

// Prepare returns the thorough attempt at a pair, or nil if its code needs no proof.
func Prepare(t *testing.T, prover *relational.Prover, ledger *edits.Ledger, pair *edits.Pair) *relational.Attempt {
	t.Helper()
	if ledger.SameCode(pair) && prover.AddsNoPrecondition(pair) && !prover.MessagesRead(pair) {
		return nil
	}
	attempt, err := prover.Prepare(t.Context(), pair, relational.Thorough)
	if err != nil {
		t.Fatal(err)
	}
	return attempt
}

// HasProducts reports whether an attempt has all its products under no condition, so that only their check is left.
func HasProducts(attempt *relational.Attempt) bool { return attempt == nil || attempt.Basis() != nil }

// IsSelfContained reports whether such an attempt depends on no open edit: there is no other edit, or every callee has
// its products too.
func IsSelfContained(t *testing.T, prover *relational.Prover, ledger *edits.Ledger, pair *edits.Pair,
	attempt *relational.Attempt) bool {
	t.Helper()
	if !HasProducts(attempt) || isOnlyEdit(t, ledger, pair) {
		return HasProducts(attempt)
	}
	runs, resolved := prover.Reach(t.Context(), pair)
	if attempt != nil {
		runs, resolved = attempt.Reach(t.Context())
	}
	return resolved && !slices.ContainsFunc(runs, func(callee *edits.Pair) bool {
		return callee.Old == nil || callee.New == nil || !HasProducts(Prepare(t, prover, ledger, callee))
	})
}

// isOnlyEdit reports whether every other edit is inert, as an added helper is.
func isOnlyEdit(t *testing.T, ledger *edits.Ledger, pair *edits.Pair) bool {
	t.Helper()
	all, err := ledger.Read(t.Context(), edits.Selectors{})
	if err != nil {
		t.Fatal(err)
	}
	return !slices.ContainsFunc(all, func(e *edits.Edit) bool { return e.Pair != pair && e.Inert == "" })
}

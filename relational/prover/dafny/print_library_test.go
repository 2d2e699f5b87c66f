package dafny

import (
	"strings"
	"testing"
	"time"

	"asbefore/encode/ir/library"
)

func TestDafnyProvesTheLibrary(t *testing.T) {
	verifier, err := Find(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	var goals []string
	for _, entry := range library.Entries() {
		if entry.Func == nil && len(entry.When) > 0 {
			goals = append(goals, entry.Name)
		}
	}
	outcomes, err := verifier.Verify(t.Context(), NewProgram().Decls, goals, Limits{PerGoal: 5 * time.Minute, Jobs: 1})
	if err != nil || len(goals) == 0 {
		t.Fatalf("%d goals: %v", len(goals), err)
	}
	for _, goal := range goals {
		if !outcomes[goal].Proved {
			t.Errorf("%s: %s", goal, outcomes[goal].Why)
		}
	}
}

func TestUsersTextStaysInItsComment(t *testing.T) {
	for _, text := range []string{"a\nassume false;", "a\rlemma L()", "a\u2028b", "a\x00b"} {
		got := comment(text)
		isUnprintable := func(r rune) bool { return r < ' ' || r > '~' }
		if !strings.HasPrefix(got, "// a\\") || strings.ContainsFunc(got, isUnprintable) {
			t.Errorf("%q became %q", text, got)
		}
	}
}

package edits_test

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"asbefore/history/edits"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/project/projecttest"
	"asbefore/relational"
)

var edit = regexp.MustCompile(`(?s)«(.*?)→(.*?)»`)

// compare reads both revisions from one text, in which «a→b» is a in the old one and b in the new.
func compare(t testing.TB, text string) (c *edits.Ledger, old, new *project.Project) {
	t.Helper()
	old, new = version(t, text, "$1", "+", "-"), version(t, text, "$2", "-", "+")
	c, err := edits.Compare(old, new)
	if err != nil {
		t.Fatal(err)
	}
	return c, old, new
}

// version loads one side. A file whose name starts with one mark is not in it, and one with the other mark is.
func version(t testing.TB, text, choice, absent, present string) *project.Project {
	archive := txtar.Parse([]byte(edit.ReplaceAllString(text, choice) + "\n"))
	isAbsent := func(file txtar.File) bool { return strings.HasPrefix(file.Name, absent) }
	archive.Files = slices.DeleteFunc(archive.Files, isAbsent)
	for i, file := range archive.Files {
		archive.Files[i].Name = strings.TrimPrefix(file.Name, present)
	}
	return projecttest.Load(t, string(txtar.Format(archive)))
}

func read(t testing.TB, text string, selectors ...string) (*edits.Ledger, []*edits.Edit) {
	t.Helper()
	l, _, _ := compare(t, text)
	all, err := l.Read(t.Context(), selectors)
	if err != nil {
		t.Fatalf("%v, in:\n%s", err, text)
	}
	return l, all
}

var marks = map[edits.Inertness]string{
	edits.Layout: "layout", edits.Descriptions: "described", edits.Addition: "added", edits.Tests: "test",
	edits.Documentation: "docs", edits.Tooling: "tool",
}

// summary lists the edits. An inert one has its reason, one with an obstacle a "!", and one that may fail on import
// a "?".
func summary(all []*edits.Edit) string {
	var parts []string
	for _, e := range all {
		text := strings.TrimSuffix(strings.TrimPrefix(e.ID(), "m.py::"), "::<file>")
		switch {
		case e.Inert != "":
			text += "=" + marks[e.Inert]
		case len(e.Obstacles) > 0:
			text += "!"
		case e.MayFail != "":
			text += "?"
		}
		for _, user := range e.Users {
			text += "+" + user.New.Name
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, " ")
}

// checkOpen fails unless each case has an edit that neither its fingerprints nor the prover would prove.
func checkOpen(t *testing.T, cases []string) {
	t.Helper()
	for _, text := range cases {
		l, all := read(t, text)
		unproved := func(pair *edits.Pair) bool { return !l.SameCode(pair) && !hasProduct(t, l, pair) }
		if !slices.ContainsFunc(all, func(e *edits.Edit) bool {
			if e.Inert != "" {
				return false
			}
			hasObstacle := len(e.Obstacles) > 0 || e.MayFail != ""
			return hasObstacle || e.Pair != nil && unproved(e.Pair) || slices.ContainsFunc(e.Users, unproved)
		}) {
			t.Errorf("nothing is open of %q, in:\n%s", summary(all), text)
		}
	}
}

// checkNeedsNoProver fails if a case has an edit that needs a prover, or that has an obstacle.
func checkNeedsNoProver(t *testing.T, cases []string) {
	t.Helper()
	for _, text := range cases {
		l, all := read(t, text)
		for _, e := range all {
			if e.Inert == "" && (len(e.Obstacles)+len(e.Users) > 0 || e.Pair != nil && !l.SameCode(e.Pair)) {
				t.Errorf("%s is open (%v), in:\n%s", summary([]*edits.Edit{e}), e.Obstacles, text)
			}
		}
	}
}

func hasProduct(t *testing.T, l *edits.Ledger, pair *edits.Pair) bool {
	t.Helper()
	z3 := func() (string, error) { return exec.LookPath("z3") }
	prover, err := relational.New(relational.Options{Python: projecttest.Python(t), Ledger: l, Z3: z3})
	if err != nil {
		t.Fatal(err)
	}
	attempt, err := prover.Prepare(t.Context(), pair, relational.Thorough)
	if err != nil {
		t.Fatal(err)
	}
	return attempt.Basis() != nil
}

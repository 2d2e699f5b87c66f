package edits_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"asbefore/history/edits"
)

// TestInert runs testdata/inert.txt, and checks that each reason has a case and a near miss there.
func TestInert(t *testing.T) {
	text, err := os.ReadFile("testdata/inert.txt")
	if err != nil {
		t.Fatal(err)
	}
	titles := map[string]bool{}
	for _, one := range strings.Split(string(text), "\n=== ")[1:] {
		title, files, _ := strings.Cut(one, "\n")
		titles[title] = true
		t.Run(title, func(t *testing.T) {
			_, all := read(t, files)
			isOpen := slices.ContainsFunc(all, func(e *edits.Edit) bool { return e.Inert == "" })
			hasReason := slices.ContainsFunc(all, func(e *edits.Edit) bool { return string(e.Inert) == title })
			if isNearMiss := strings.HasPrefix(title, "not "); isOpen != isNearMiss || !isNearMiss && !hasReason {
				t.Errorf("got %q, in:\n%s", summary(all), files)
			}
		})
	}
	for _, reason := range edits.ReasonsOfRules() {
		for _, title := range []string{string(reason), "not " + string(reason)} {
			if !titles[title] {
				t.Errorf("testdata/inert.txt has no case with the title %q", title)
			}
		}
	}
}

package tomlplace

import (
	"slices"
	"strings"
	"testing"
)

func TestPlacesDoNotDependOnTheSpelling(t *testing.T) {
	for text, line := range map[string]string{
		"[[a.b]]\nz = 'no'\n[[a.b]]\nz = 0\ny = 'é'":                "line 5: here",
		"[a]\nb = [\n{z = 'no'},\n{z = 0, y = 'é'},\n]":             "line 4: here",
		"# é\na.b = [{z = [[], [1]]}, {z = 0, \"y\" = 'é'}]\nc = 1": "line 2: here",
	} {
		for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
			_, root, err := Read([]byte(saved))
			if err != nil {
				t.Fatal(err)
			}
			table := root.At("a").At("b").Item(1)
			y := table.At("y")
			got := y.Errorf("here").Error()
			if got != line || saved[y.Start:y.End] != "'é'" || !slices.Equal(table.Keys(), []string{"z", "y"}) {
				t.Errorf("%q: got %s, %q and the keys %q", saved, got, saved[y.Start:y.End], table.Keys())
			}
			missing := table.At("x")
			if missing.Keys() != nil || missing.Errorf("").Error() != table.Errorf("").Error() {
				t.Errorf("%q: a missing key has the keys %q, at %v", saved, missing.Keys(), missing.Errorf(""))
			}
		}
	}
}

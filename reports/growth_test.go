package reports

import (
	"strings"
	"testing"

	"asbefore/internal/result"
)

func TestEveryFormatHasTheCaveatOnCost(t *testing.T) {
	report := sample()
	report.Results[1].Growth = &result.Growth{
		Setup: "from cart import total", Code: "size = 192\ntotal(size)\n\x1b[2J<script>",
		Sizes: []int{48, 96, 192},
		Old:   result.Steps{Counts: []int{49, 97, 193}, Order: "linear"},
		New:   result.Steps{Counts: []int{1177, 4657, 18529}, Order: "quadratic"},
	}
	for _, format := range Formats {
		var out strings.Builder
		if err := format.Write(&out, report, Style{Width: 100}); err != nil {
			t.Fatal(err)
		}
		hasMarkup := format.Name == "html" && strings.Contains(out.String(), "[2J<script>")
		if hasMarkup || strings.Contains(out.String(), "\x1b") {
			t.Errorf("in %s, the call does not stay text", format.Name)
		}
		for _, want := range []string{"quadratic", "total(size)", "193", "18529"} {
			if !strings.Contains(out.String(), want) {
				t.Errorf("%s lacks %q", format.Name, want)
			}
		}
	}
}

package reports

import (
	"encoding/csv"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"asbefore/internal/result"
)

// sampleStudy has a compared pair in each of two repositories, and a pair that failed.
// The text is all that the projects wrote.
func sampleStudy(text string) *result.Study {
	name := result.PairName{
		Repository: text, Old: result.Revision{Revision: text}, New: result.Revision{Revision: text},
	}
	own := result.Result{
		Path: text, Name: text, Reason: text, Verdict: result.Counterexample, Public: true, Witness: &result.Witness{
			Kind: "value", Code: text, Old: text, New: text,
		},
	}
	return &result.Study{
		Title: text, Total: result.Tally{
			Name: "all", Compared: 2, Differ: 2, Failed: 1, Counterexample: 2, Inconclusive: 1, Unsupported: 1,
			Proved: 2, Identical: 1,
		},
		Repositories: []result.Tally{
			{Name: text, Compared: 1, Differ: 1, Failed: 1, Counterexample: 1},
			{
				Name: "acme/shop", Compared: 1, Differ: 1, Counterexample: 1, Inconclusive: 1, Unsupported: 1,
				Proved:    2,
				Identical: 1,
				Edits:     result.Standings{Differs: 1, Unexamined: 1, Conditional: 1, FullyProved: 2},
			},
		},
		Kinds: []result.GroupCount{{Name: "state", Count: 1}, {Name: "value", Count: 1}},
		Tools: map[string][]string{"python": {text}},
		Comparisons: []result.Comparison{
			{PairName: name, Subject: text, Status: result.Compared, Results: []result.Result{own}},
			{PairName: name, Status: result.Failed, Failure: text,
				Expected: []result.Expectation{{Callable: text, Want: result.Proved}}},
			{PairName: result.PairName{Repository: "acme/shop"}, Status: result.Compared, Results: sample().Results},
		},
	}
}

func studyAs(t *testing.T, study *result.Study, format string) string {
	t.Helper()
	var out strings.Builder
	if err := Study(&out, study, format, Style{Width: 80}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestNoCellOfAStudyIsAFormula(t *testing.T) {
	cells := map[string]string{"\r=1": `\r=1`, `a","=1`: `a","=1`, "a=1": "a=1", "größe": "größe"}
	for _, formula := range []string{"=1+1", "+1", "-1", "@SUM(1)", " =1", "\t=1", "\n=1", "＝1"} {
		cells[formula] = "'" + formula
	}
	for text, want := range cells {
		rows, err := csv.NewReader(strings.NewReader(studyAs(t, sampleStudy(text), "csv"))).ReadAll()
		if err != nil || len(rows) != 8 {
			t.Fatalf("%q: %d rows, %v", text, len(rows), err)
		}
		for i, column := range rows[0] {
			fromProject := strings.Fields("repository old new path name reason witness old_outcome new_outcome")
			if slices.Contains(fromProject, column) && rows[1][i] != want {
				t.Errorf("%q as the %s is %q, want %q", text, column, rows[1][i], want)
			}
		}
	}
}

func TestProjectTextStaysTextInAStudysTables(t *testing.T) {
	tableTags := regexp.MustCompile(`</?(table|thead|tbody|tr|th|td)( style="[^"]*")?>`)
	cells := strings.Count(rendered(t, studyAs(t, sampleStudy("word"), "markdown")), "<td")
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		mix := markupMix(random)
		markdown := studyAs(t, sampleStudy(mix), "markdown")
		page := rendered(t, markdown)
		outside := renderedCode.ReplaceAllString(page, " ")
		outside = tableTags.ReplaceAllString(ourTags.ReplaceAllString(outside, " "), " ")
		if meaningful.MatchString(outside) || logCommand.MatchString(markdown) || strings.Count(page, "<td") != cells ||
			strings.Count(page, "as expected") != 0 {
			t.Fatalf("%q is not text, at %q in:\n%s", mix, meaningful.FindString(outside), markdown)
		}
		if text := studyAs(t, sampleStudy(mix), "text"); strings.ContainsAny(text, "\x1b\r\u202e") {
			t.Fatalf("%q reaches the terminal:\n%q", mix, text)
		}
	}
}

// studyPage is a step of the test in Chromium.
func studyPage(b *browser) {
	const markup = `<img src=x> & "a=b#c"`
	requests := b.show([]byte(studyAs(b.t, sampleStudy(markup), "html")))
	const shown = `$$('.result:not([hidden]) b').map(e => e.textContent)`
	follow := func(table, row, column string) string {
		return `new Promise(done => { addEventListener('hashchange', done); $$('.sheet')[` + table + `].rows[` + row +
			`].cells[` + column + `].firstChild.click() }).then(() => ` + shown + `)`
	}
	b.expect(shown, markup+",drain")
	b.expect(follow("2", "1", "1"), markup)
	b.expect(follow("2", "2", "4"), "Cart.add,total")
	b.expect(follow("1", "2", "2"), "run")
	b.expect(follow("3", "1", "1"), "drain")
	b.expect(`$$('.result:not([hidden]) .snippet').some(e => e.checkVisibility() && `+
		`e.textContent.includes('(drain(xs), xs)'))`, "true")
	b.expect(`[...$$('.sheet')[2].rows[2].querySelectorAll('.bar i')].map(e => e.offsetWidth > 0 && e.style.width)`,
		"20%,20%,20%,40%")
	b.expect(`$$('img').length`, "0")
	if requests.Load() != 1 {
		b.t.Errorf("the page made %d requests", requests.Load())
	}
}

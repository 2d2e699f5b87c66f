package reports

import (
	"encoding/csv"
	"fmt"
	"html"
	"math"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"asbefore/internal/result"
)

const wholeTest = `from shop.cart import discount


def test_discount(cart):
    cart.add("pen", 0)
    assert discount(cart) == 0
`

// differing is an edit with some witnesses, and the intent that they share.
func differing(name, reason string, witnesses ...result.Witness) result.Result {
	r := edit("shop/cart.py", name, result.CodeDiffers, reason)
	r.Verdict, r.Witness, r.Witnesses = result.Counterexample, &witnesses[0], witnesses
	if !slices.ContainsFunc(witnesses, unexplained) {
		r.Intent = witnesses[0].Intent
	}
	return r
}

func expected(code, old, new, test string) result.Witness {
	return result.Witness{Kind: "value", Code: code, Old: old, New: new, Intent: result.IntentTested,
		StatedBy: "tests/test_cart.py::" + test}
}

// fixes is a change with a widening, two fixes that have tests, and an accident beside a third.
func fixes() *result.Report {
	report := commit()
	report.FailOn, report.Inert = result.FailOnUntested, report.Inert[:1]
	report.Tests = &result.Tests{Runner: "pytest", Ran: 41, Reached: 6, Variants: 900}
	report.Results = []result.Result{
		differing("quantity", "raised ValueError, now returns", result.Witness{
			Kind: "now-returns", Code: "quantity('')", Old: "raises ValueError", New: "0", Intent: result.IntentWidened,
		}),
		differing("tax", "returns another value", expected("tax(5)", "0", "1", "test_tax_rounds_up")),
		differing("label", "returns another value", expected("label(1)", "'1 pens'", "'1 pen'", "test_label[1]")),
		differing("discount", "returned a value, now raises ZeroDivisionError", result.Witness{
			Kind: "now-raises", Code: "cart.add(\"pen\", 0)\ndiscount(cart)", Old: "0", New: "raises ZeroDivisionError",
			Setup: "from shop.cart import discount",
			Test:  &result.Test{Path: "tests/test_discount.py", Text: wholeTest},
		}, expected("discount([100])", "0", "10", "test_discount_starts_at_100")),
	}
	return report
}

// asRead is a format's output without its own markup.
func asRead(t *testing.T, format string, report *result.Report) string {
	t.Helper()
	got := formatted(t, format, report)
	if _, body, isPage := strings.Cut(got, "<body>"); isPage {
		return html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(body, ""))
	}
	return got
}

var formatsForPeople = []string{"text", "markdown", "github", "html", "sarif"}

func TestEveryFormatLeadsWithWhatNoTestAccountsFor(t *testing.T) {
	for _, format := range formatsForPeople {
		got, at := asRead(t, format, fixes()), 0
		for _, want := range []string{
			"Of 4 edits, 1 differs unexpectedly, 2 differ as their tests expect and 1 only adds behaviour",
			"tests/test_discount.py", "discount(cart)", "test_tax_rounds_up", "test_label[1]", "quantity('')",
		} {
			i := strings.Index(got[at:], want)
			if i < 0 {
				t.Fatalf("%s: %q is not next in:\n%s", format, want, got)
			}
			at += i
		}
		if !strings.Contains(got, "Ran 41 tests with pytest; 6 reached an edit, and gave 900 variants.") ||
			!strings.Contains(got, adviceAddTest) || strings.Contains(got, "allow shop/cart.py::tax") {
			t.Errorf("%s lacks the count of tests or has the wrong advice:\n%s", format, got)
		}
	}
	if got := formatted(t, "github", fixes()); strings.Count(got, "::error ") != 1 ||
		strings.Count(got, "::notice ") != 3 {
		t.Error(got)
	}
	if open := folds.ReplaceAllString(formatted(t, "markdown", fixes()), ""); strings.Contains(open, "tax") ||
		strings.Contains(open, "quantity") || strings.Contains(open, "100") || strings.Contains(open, "import") {
		t.Errorf("too much is open:\n%s", open)
	}
}

func TestACallerThatNoTestAccountsForOpensItsCause(t *testing.T) {
	for intent, want := range map[result.Intent]string{
		"":                  "#### `tax` in `shop/cart.py:7`: refund: returns another value\n\n```python\nrefund(5)",
		"forged":            "The one edit differs;",
		result.IntentTested: "The one edit differs as its test expects;",
	} {
		report := fixes()
		caller := differing("refund", "returns another value", expected("refund(5)", "0", "1", "test_tax_rounds_up"))
		caller.Edited, caller.Cause = false, "shop/cart.py::tax"
		caller.Intent, caller.Witness.Intent = intent, intent
		report.Results = []result.Result{report.Results[1], caller}
		got := formatted(t, "markdown", report)
		if !strings.Contains(got, want) || strings.Contains(got, "allow shop/cart.py::tax") != report.Fails(&caller) {
			t.Errorf("%q: got\n%s", intent, got)
		}
	}
}

func TestAdviceFitsTheGate(t *testing.T) {
	for name, c := range map[string]struct {
		change         func(*result.Report)
		test, flag     bool
		allowsTheFixes bool
	}{
		"untested":    {change: func(*result.Report) {}, test: true},
		"unexamined":  {change: func(r *result.Report) { r.FailOn = "unexamined" }, flag: true, allowsTheFixes: true},
		"never":       {change: func(r *result.Report) { r.FailOn = "never" }},
		"no test ran": {change: func(r *result.Report) { r.Tests = &result.Tests{Problem: "no pytest"} }},
		"no import":   {change: func(r *result.Report) { r.Results[3].Code = result.CodeImportFails }},
		"a breakage": {change: func(r *result.Report) {
			r.Release = &result.Release{Breakages: []result.Breakage{{Result: "shop/cart.py::discount"}}}
		}},
	} {
		report := fixes()
		c.change(report)
		got := formatted(t, "markdown", report)
		has := func(text string) bool { return strings.Contains(got, text) }
		if has(adviceAddTest) != c.test || has("--fail-on untested") != c.flag ||
			has("allow shop/cart.py::tax") != c.allowsTheFixes || !has("allow shop/cart.py::discount") {
			t.Errorf("%s: got\n%s", name, got)
		}
	}
}

func TestManyWitnessesAreFoldedWithThoseThatLookMeantLast(t *testing.T) {
	var witnesses []result.Witness
	for i := range 8 {
		w := expected(fmt.Sprintf("f(%d)", i), "0", "1", "test_f")
		if i%3 == 1 {
			w.Intent, w.StatedBy = "", ""
		}
		witnesses = append(witnesses, w)
	}
	report := &result.Report{Results: []result.Result{differing("f", "returns another value", witnesses...)}}
	calls := func(text string) string {
		return strings.NewReplacer("f(", "", ")", "").Replace(
			strings.Join(regexp.MustCompile(`f\(\d\)`).FindAllString(text, -1), ""))
	}
	comment, brief := formatted(t, "markdown", report), text(t, report, Style{})
	page, _, _ := strings.Cut(asRead(t, "html", report), "6 more examples, of which 5 look meant")
	got := []string{calls(comment), calls(folds.ReplaceAllString(comment, "")), calls(brief), calls(page),
		calls(text(t, report, Style{Verbose: true}))}
	if !slices.Equal(got, []string{"14702356", "1", "14", "14", "14702356"}) ||
		!strings.Contains(brief, "6 more examples, of which 5 look meant") {
		t.Errorf("got %q, and\n%s", got, brief)
	}
}

func TestAWitnessThatIsATestCanBeHadWhole(t *testing.T) {
	for _, saved := range []string{wholeTest, "\ufeff" + strings.ReplaceAll(wholeTest, "\n", "\r\n")} {
		report := fixes()
		report.Results[3].Witness.Test = &result.Test{Path: "-my tests/test_a.py", Text: saved}
		for _, got := range []string{
			formatted(t, "markdown", report), asRead(t, "html", report), text(t, report, Style{Verbose: true}),
			*sarifResultsOf(t, report)[0].Message.Markdown,
		} {
			if !strings.Contains(got, wholeTest) || !strings.Contains(got, "pytest './-my tests/test_a.py'") ||
				strings.Count(got, "import discount") != 1 || strings.Contains(got, "feff") {
				t.Errorf("got\n%s", got)
			}
		}
	}
	report := fixes()
	report.Results[3].Witness.Test.Text = "path = (folder\n    / 'a')\n"
	if got := formatted(t, "markdown", report); strings.Contains(got, "folder") ||
		!strings.Contains(got, "It is in the JSON report") {
		t.Errorf("a file that escaping would break is shown:\n%s", got)
	}
}

func TestWholeTestsAreLeftOutOfACommentFirst(t *testing.T) {
	report := fixes()
	for i := range 19 {
		r := fixes().Results[3]
		r.Name, r.Witness.Test.Text = fmt.Sprint("f", i), strings.Repeat("größe = 1\n", 1000)
		report.Results = append(report.Results, r)
	}
	for limit, want := range map[int]string{
		65536: "size limit:** 15 of 20 whole tests.", 10000: ", 20 of 20 whole tests.", math.MaxInt: "`f18`",
	} {
		got := Comment(report, limit)
		staysText(t, got)
		if len(got) > limit || !strings.Contains(got, want) || strings.Contains(got, "Left out") != (limit < 1e6) {
			t.Errorf("limit %d: %d bytes, which end in:\n%s", limit, len(got), got[len(got)-500:])
		}
	}
}

func TestAProblemWithTheTestsShowsInEveryFormat(t *testing.T) {
	const problem = "they did not start, so install their plugins"
	report := fixes()
	report.Tests = &result.Tests{Problem: problem}
	for _, format := range Formats {
		got := formatted(t, format.Name, report)
		isLabelled := format.Name == "json" || regexp.MustCompile(`[Tt]ests:\W+`+problem).MatchString(got)
		if !isLabelled || strings.Count(got, problem) != 1 || strings.Contains(got, "Ran 0") {
			t.Errorf("%s: got\n%s", format.Name, got)
		}
	}
	report.Results, report.Notes = slices.Repeat(report.Results, 500), slices.Repeat([]string{"a note"}, 5000)
	if got := Comment(report, 10000); !strings.Contains(got, problem) || len(got) > 10000 {
		t.Errorf("got\n%s", got)
	}
}

func releaseOfFixes() *result.Report {
	report := fixes()
	report.Release = &result.Release{Bump: "minor", Why: "1 addition", Intended: []result.Intended{
		{Result: "shop/cart.py::tax", Intent: result.IntentTested, StatedBy: []string{"tests/test_tax.py::test_it"}},
		{Result: "shop/cart.py::quantity", Intent: result.IntentWidened},
	}}
	return report
}

func TestAReleaseListsWhatLooksMeant(t *testing.T) {
	listed := regexp.MustCompile(`(?s)review.*cart.py::tax\W+expected by \W?tests/test_tax.py::test_it.*` +
		`cart.py::quantity\W+adds behaviour`)
	for _, format := range []string{"text", "markdown", "html"} {
		if got := asRead(t, format, releaseOfFixes()); !listed.MatchString(got) {
			t.Errorf("%s: got\n%s", format, got)
		}
	}
}

func TestTheTextOfTestsStaysText(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for i := range 100 {
		report, mix := releaseOfFixes(), markupMix(random)
		if i < len(markupPieces) {
			mix = "\n" + markupPieces[i] + " " + markupPieces[i]
		}
		poison(reflect.ValueOf(report), mix)
		markdown := Comment(report, math.MaxInt)
		staysText(t, markdown)
		if page := rendered(t, markdown); strings.Count(page, "<details>") != strings.Count(page, "</details>") {
			t.Fatalf("%q broke the layout:\n%s", mix, page)
		}
		annotations := formatted(t, "github", report)
		if len(logCommand.FindAllString(annotations, -1)) != 4 ||
			strings.ContainsAny(annotations+text(t, report, Style{Verbose: true}), "\x1b\r\u202e") {
			t.Fatalf("%q is not text in:\n%s", mix, annotations)
		}
	}
	report := releaseOfFixes()
	poison(reflect.ValueOf(report), "</pre><u>\x1b")
	if page := formatted(t, "html", report); strings.Contains(page, "<u>") || strings.Contains(page, "\x1b") {
		t.Error(page)
	}
	poison(reflect.ValueOf(report), strings.Repeat("`", 5000))
	if got := Comment(report, 10000); len(got) > 10000 {
		t.Errorf("%d bytes", len(got))
	}
}

func TestAStudyShowsIntents(t *testing.T) {
	tally := result.Tally{Name: "shop", Compared: 1, Differ: 1, Edits: result.Standings{Differs: 4},
		Intents: result.Intents{Tested: 2, Widened: 1}}
	study := &result.Study{Total: tally, Repositories: []result.Tally{tally},
		Comparisons: []result.Comparison{{Status: result.Compared, Results: fixes().Results}}}
	study.Comparisons[0].Notes = []string{"no tox"}
	study.Comparisons[0].Results[1].Witness.StatedBy = "=1+1"
	markdown, page := studyAs(t, study, "markdown"), studyAs(t, study, "html")
	if !strings.Contains(markdown, "1 differs unexpectedly, 2 differ as their tests expect") ||
		!strings.Contains(markdown, "| shop | 1 | 2 | 1 |\n") {
		t.Error(markdown)
	}
	if !strings.Contains(page, "no tox") ||
		strings.Count(page, " open>") != 1 || strings.Count(page, `data-intent="tested"`) != 2 ||
		!strings.Contains(page, "intent=tested") || !strings.Contains(page, "pytest tests/test_discount.py") {
		t.Error(page)
	}
	rows, err := csv.NewReader(strings.NewReader(studyAs(t, study, "csv"))).ReadAll()
	got := mapped(rows, func(row []string) string { return strings.Join(row[len(row)-3:], " ") })
	if err != nil || !slices.Equal(got, []string{
		"intent stated_by test", "widened  ", "tested '=1+1 ", "tested tests/test_cart.py::test_label[1] ",
		" tests/test_cart.py::test_discount_starts_at_100 tests/test_discount.py",
	}) {
		t.Errorf("got %q, %v", got, err)
	}
}

package reports

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"

	"asbefore/internal/result"
)

func edit(path, name string, code result.Code, reason string) result.Result {
	return result.Result{
		Path: path, Name: name, Line: 7, Edited: true, Public: true, Verdict: result.Inconclusive, Code: code,
		Reason:       reason,
		Fingerprints: result.Fingerprints{Old: "aa", New: "bb"},
	}
}

// commit is the report of an ordinary commit, with a caller that carries the witness of a private edit.
func commit() *result.Report {
	half := edit("shop/cart.py", "_half", result.CodeDiffers, "returns another value")
	half.Verdict, half.Public = result.Counterexample, false
	half.Witness = &result.Witness{Kind: "value", Code: "from shop.till import price\nprice(1)", Old: "1", New: "2"}
	caller := half
	caller.Path, caller.Name, caller.Edited, caller.Cause = "shop/till.py", "price", false, half.ID()
	caller.Witness = &result.Witness{Kind: "value", Setup: "from shop.till import price", Code: "price(1)", Old: "1",
		New: "2"}
	results := []result.Result{caller, half,
		edit("shop/web.py", "handle", result.CodeNoProduct, "no product was found at line 9")}
	for i, name := range []string{"parse", "Cart.add"} {
		r := edit("shop/cart.py", name, result.CodeUnsupported, "line 8: eval")
		r.Agreed, r.Unreached = 200, []int{9, 10}[:2*i]
		results = append(results, r)
	}
	for _, name := range []string{"a", "b", "c"} {
		r := edit("shop/tax.py", name, result.CodeOtherEdits, "it is safe in itself")
		r.ProvedUnless = []string{half.ID()}
		results = append(results, r)
	}
	for _, name := range []string{"double", "triple"} {
		r := edit("shop/tax.py", name, result.CodeVerified, "Z3 verified the product")
		r.Verdict, r.Domain, r.Proof = result.Proved, "n: int",
			&result.Proof{By: "smt", Assumptions: []string{"memory and stack suffice"}}
		results = append(results, r)
	}
	report := sample()
	report.Results, report.Notes, report.FailOn, report.Inert = results, nil, result.FailOnUnexamined, nil
	for i := range 14 {
		report.Inert = append(report.Inert,
			result.Inert{Path: fmt.Sprintf("tests/test_%d.py", i), Name: result.FileEdit, Why: "tests"})
	}
	return report
}

var folds = regexp.MustCompile(`(?s)<details>.*?</details>`)

func TestEveryFormatLeadsWithTheEditsAndShowsAWitnessOnce(t *testing.T) {
	const sentence = "Of 9 edits, 1 differs, 1 was not examined, 2 were only tested, " +
		"3 are safe in themselves and 2 are proved; 14 more are inert."
	for _, format := range []string{"text", "markdown", "github", "html", "sarif"} {
		got := formatted(t, format, commit())
		if _, body, isPage := strings.Cut(got, "<body>"); isPage {
			got = regexp.MustCompile(`<[^>]*>`).ReplaceAllString(body, "")
		}
		at := 0
		for _, want := range []string{sentence, "_half", "handle", "Cart.add"} {
			i := strings.Index(got[at:], want)
			if i < 0 || want == sentence && i > 20 && format != "sarif" {
				t.Fatalf("%s: %q is not next in:\n%s", format, want, got)
			}
			at += i
		}
		copies := 1
		if format == "sarif" { // whose messages are both text and Markdown
			copies = 2
		}
		if strings.Count(got, "price(1)") != copies || !strings.Contains(got, "shop/till.py") ||
			!strings.Contains(got, "Add a test") {
			t.Errorf("%s lacks the one witness, its caller or the advice:\n%s", format, got)
		}
	}
}

func TestATypicalCommentFitsOneScreen(t *testing.T) {
	open := folds.ReplaceAllString(Comment(commit(), math.MaxInt), "fold")
	if lines := len(strings.FieldsFunc(open, func(r rune) bool { return r == '\n' })); lines > 30 ||
		strings.Contains(open, "product") {
		t.Errorf("%d lines:\n%s", lines, open)
	}
}

func TestTheHeadline(t *testing.T) {
	all := commit().Results
	differs, unexamined, safe, proved := all[1], all[2], all[5], all[8]
	selected, allowed, conditional := proved, differs, safe
	selected.Edited, allowed.Allowed, conditional.ProvedWhen = false, "meant", "n: int"
	unimportable := result.Result{Name: result.ModuleEdit, Verdict: result.Inconclusive, Code: result.CodeUnimportable}
	broken := result.Result{Name: result.ModuleEdit, Verdict: result.Counterexample, Code: result.CodeImportFails,
		Cause: unexamined.ID()}
	for _, c := range []struct {
		results []result.Result
		inert   int
		want    string
	}{
		{nil, 0, "There is no edit to judge."},
		{nil, 3, "All 3 edits are inert."},
		{all[:2], 1, "The one edit differs; 1 more is inert."},
		{[]result.Result{all[2], all[2]}, 0, "Neither edit was examined."},
		{[]result.Result{all[2], all[2], all[2]}, 0, "None of the 3 edits was examined."},
		{all[8:], 0, "Both edits are proved."},
		{[]result.Result{selected}, 0, "1 unedited callable is proved."},
		{[]result.Result{selected, {Name: result.ModuleEdit}, {Name: result.FileEdit}}, 0,
			"1 unedited module was not examined; 1 unedited file was not examined; 1 unedited callable is proved."},
		{fixes().Results[:2], 0, "Of 2 edits, 1 differs as its test expects and 1 only adds behaviour."},
		{[]result.Result{allowed, conditional}, 0, "Of 2 edits, 1 is allowed and 1 is proved under a condition."},
		{[]result.Result{safe, unimportable}, 0, "The one edit is safe in itself; 1 module could not be imported."},
		{[]result.Result{unexamined, broken}, 0, "The one edit was not examined; 1 unedited module no longer imports."},
	} {
		report := &result.Report{Results: c.results, Inert: make([]result.Inert, c.inert)}
		if got := headline(report, arrange(report)); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestWhatWasNotExaminedGetsItsAdviceOnce(t *testing.T) {
	report := commit()
	report.Results, report.Sandbox = report.Results[2:3], ""
	for i := range 1500 {
		report.Results = append(report.Results,
			edit(fmt.Sprintf("m%d.py", i/3), fmt.Sprint("f", i), result.CodeBudget, "the budget ran out"),
			edit(fmt.Sprintf("t%d.html", i), result.FileEdit, result.CodeNotPython, "code may read it"))
	}
	report.Results = append(report.Results,
		edit("db.py", result.ModuleEdit, result.CodeUnimportable, "no module named psycopg"))
	comment := Comment(report, 65536)
	if len(comment) > 65536 || strings.Contains(comment, "allow 't0.html") ||
		!strings.Contains(comment, "allow m0.py::f0") {
		t.Errorf("%d bytes, or a command for the wrong edit", len(comment))
	}
	for _, got := range []string{folds.ReplaceAllString(comment, ""), text(t, report, Style{})} {
		for _, want := range []string{
			"--budget", "--no-exec", "--python", "no module named psycopg", "Review by hand",
		} {
			if strings.Count(got, want) != 1 || strings.Count(got, "\n") > 45 ||
				strings.Contains(got, "no difference") {
				t.Fatalf("want %q once, in few lines:\n%s", want, got)
			}
		}
	}
	if got := text(t, report, Style{Verbose: true}); !strings.Contains(got, "f1499") ||
		!strings.Contains(got, "t1499.html") {
		t.Error("--verbose leaves some out")
	}
}

func TestAModulesDiffLeavesOutItsFunctions(t *testing.T) {
	const source = `RATE = [
    1,  # (
]
class Cart:
    @cached(
        size=2)
    def add(self,
            n: int,
    ):
        text = """
3
"""
        return 4
    # 5
    limit = 6
`
	for changes, want := range map[string]string{"123456": "2 15", "345": "", "234": "6"} {
		r := result.Result{Name: result.ModuleEdit, OldSource: result.Source{Line: 1, Text: source}}
		r.NewSource = result.Source{Line: 1, Text: regexp.MustCompile("["+changes+"]").ReplaceAllString(source, "0")}
		r.OldSource.Functions = []result.FunctionLines{{Line: 5, Body: 10, End: 13}}
		r.NewSource.Functions = r.OldSource.Functions
		p := newPage(Style{})
		p.changedLines(r)
		var inText, onPage []string
		for _, match := range regexp.MustCompile(`(\d+) \+`).FindAllStringSubmatch(p.String(), -1) {
			inText = append(inText, match[1])
		}
		for _, row := range only(sideBySide(r), row.changed) {
			onPage = append(onPage, fmt.Sprint(row.Sides[1].Number))
		}
		if strings.Join(inText, " ") != want || strings.Join(onPage, " ") != want {
			t.Errorf("%s: got lines %v and %v, want %q", changes, inText, onPage, want)
		}
	}
}

package reports

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode"

	"asbefore/internal/result"
)

var update = flag.Bool("update", false, "rewrite the expected output")

func sample() *result.Report {
	witness := result.Witness{
		Kind: "state", Setup: "from shop import drain", Code: "xs = [0]\n(drain(xs), xs)", Old: "(0, [])",
		New: "(0, [0])",
	}
	report := &result.Report{
		Schema: result.Schema, Python: "3.11.2", Sandbox: "bubblewrap", Seconds: 2.5,
		Old: result.Revision{Revision: "v1", Commit: "0123456789abcdef"},
		New: result.Revision{Revision: "working tree"},
		Results: []result.Result{
			{Path: "cart.py", Name: "Cart.add", Line: 3, Verdict: result.Proved, Proof: &result.Proof{
				By: result.Identical, Assumptions: []string{},
			}},
			{
				Path: "cart.py", Name: "total", Line: 9, Verdict: result.Proved, Reason: "Dafny accepted the product",
				Domain:  "n: int",
				Proof:   &result.Proof{By: "dafny", Assumptions: []string{"parameter annotations hold"}},
				Caveats: []result.Witness{{Kind: "value", Code: "total(True)", Old: "True", New: "1"}},
			},
			{
				Path: "shop.py", Name: "label", Line: 4, Verdict: result.Inconclusive,
				Reason: "the versions part at line 5", Domain: "s",
				ProvedWhen: "s: str", Condition: result.GuessedTypes,
				ProvedUnless: []string{"shop.py::drain"}, Agreed: 120, Unreached: []int{5, 6, 7, 9},
				Notes: []string{"a note"},
			},
			{Path: "shop.py", Name: "run", Line: 12, Verdict: result.Unsupported, Reason: "line 13: exec"},
			{
				Path: "shop.py", Name: "drain", Line: 21, Verdict: result.Counterexample,
				Reason:  "leaves its argument in another state",
				Witness: &witness, Witnesses: []result.Witness{
					witness, {Kind: "effect", Code: "drain([])", Old: "prints:\nempty", New: "0"},
				},
				OldSource: result.Source{
					Line: 18, Text: "def drain(xs):\n\ta = 1\n\tb = 2\n\tc = 3\n\td = 4\n\treturn xs.pop()\n",
				},
				NewSource: result.Source{
					Line: 21, Text: "def drain(xs: list):\n\ta = 1\n\tb = 2\n\tc = 3\n\td = 4\n\treturn xs[-1]\n",
				},
			},
		},
		Inert: []result.Inert{{Path: "shop.py", Name: "refund", Why: "an added definition"}},
		Notes: []string{"submodule vendor changed"},
	}
	for i, code := range []result.Code{result.CodeIdentical, result.CodeVerified, result.CodeConditional,
		result.CodeUnsupported, result.CodeDiffers} {
		report.Results[i].Code, report.Results[i].Edited = code, true
	}
	return report
}

func text(t *testing.T, report *result.Report, style Style) string {
	t.Helper()
	var out strings.Builder
	if err := Text(&out, report, style); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func asJSON(t *testing.T, report *result.Report) string {
	t.Helper()
	var out strings.Builder
	if err := JSON(&out, report); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestGolden(t *testing.T) {
	for file, got := range map[string]string{
		"testdata/report.txt":  text(t, sample(), Style{Width: 80}),
		"testdata/report.json": asJSON(t, sample()),
		"testdata/commit.txt":  text(t, commit(), Style{}),
		"testdata/fixes.txt":   text(t, fixes(), Style{}),
		"testdata/fixes.md":    formatted(t, "markdown", fixes()),
		"testdata/commit.md":   formatted(t, "markdown", commit()),
	} {
		if *update {
			if err := os.WriteFile(file, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if want, _ := os.ReadFile(file); got != string(want) {
			t.Errorf("%s differs; got:\n%s", file, got)
		}
	}
}

// poison appends to every string in a report, so that a field added later is tested too.
func poison(v reflect.Value, suffix string) {
	switch v.Kind() {
	case reflect.String:
		switch v.Interface().(type) {
		case result.Verdict, result.Code, result.ConditionKind, result.Intent: // ours, which decide what is shown
		default:
			v.SetString(v.String() + suffix)
		}
	case reflect.Pointer:
		poison(v.Elem(), suffix)
	case reflect.Slice:
		for i := range v.Len() {
			poison(v.Index(i), suffix)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Type().Field(i).Name != "Allowed" || !v.Field(i).IsZero() { // or no result would be shown in full
				poison(v.Field(i), suffix)
			}
		}
	default:
	}
}

func TestProjectTextCannotControlTheTerminal(t *testing.T) {
	report := sample()
	poison(reflect.ValueOf(report), "\x1b[2J\r\b\a\x7f\u009b\u202e\U000e0001é##[error]")
	encoded := asJSON(t, report)
	for _, out := range []string{text(t, report, Style{}), encoded} {
		if i := strings.IndexFunc(out, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }); i >= 0 {
			t.Errorf("unescaped, in %q", out[max(i-30, 0):i+4])
		}
		if strings.Contains(out, "##[") {
			t.Errorf("a command for a CI runner is in:\n%s", out)
		}
		if !strings.Contains(out, `\u009b\u202e`) || !strings.Contains(out, "é") {
			t.Errorf("text was lost:\n%s", out)
		}
	}
	var decoded result.Report
	err := json.Unmarshal([]byte(encoded), &decoded)
	report.Results[4].Witness.Reason = "" // which the JSON leaves out
	if err != nil || !reflect.DeepEqual(decoded.Results[4].Witness, report.Results[4].Witness) {
		t.Errorf("the JSON reads back as %+v, %v", decoded.Results[4].Witness, err)
	}
	if got := Line("two\nlines"); got != `two\nlines` {
		t.Errorf("got %q", got)
	}
}

func TestALongRunIsCountedUnlessVerbose(t *testing.T) {
	report := &result.Report{}
	for i := range 600 {
		r := commit().Results[1+i%9]
		r.Name = fmt.Sprint("f", i)
		report.Results = append(report.Results, r)
	}
	brief, verbose := text(t, report, Style{}), text(t, report, Style{Verbose: true})
	if lines := strings.Count(brief, "\n"); lines > 140 || strings.Count(brief, "Of 600 edits") != 2 ||
		!strings.Contains(brief, "for all n: int") {
		t.Errorf("%d lines:\n%s", lines, brief)
	}
	if got := strings.Count(verbose, "\n── "); got != 600 {
		t.Errorf("--verbose shows %d", got)
	}
}

func TestLongValuesAreShownWhereTheyDiffer(t *testing.T) {
	report, start := sample(), strings.Repeat("a", 1000)
	report.Results[4].Witnesses[1].Old, report.Results[4].Witnesses[1].New = start+"before", start+"after"
	got := text(t, report, Style{Width: 80})
	if !strings.Contains(got, "aabefore\n") || !strings.Contains(got, "aaafter\n") || strings.Contains(got, start) {
		t.Error(got)
	}
}

func TestColorIsOptional(t *testing.T) {
	if !strings.Contains(text(t, sample(), Style{Color: true}), "\x1b[31m# old: (0, [])\x1b[0m\n") ||
		strings.Contains(text(t, sample(), Style{}), "\x1b") {
		t.Error("color does not follow the style")
	}
}

func TestProgress(t *testing.T) {
	for _, c := range []struct {
		terminal bool
		lasts    time.Duration
		want     string
	}{
		{true, 400 * time.Millisecond, ""},
		{true, 1100 * time.Millisecond, "\r| asbefore: searching 3/8 (0 s)  \x1b[0K" +
			"\r/ asbefore: searching 3/8 (1 s)  \x1b[0K\x1b[2K\r"},
		{false, 9 * time.Second, ""},
		{false, 11 * time.Second, "asbefore: searching 3/8 (10 s)\n"},
	} {
		synctest.Test(t, func(t *testing.T) {
			var out strings.Builder
			progress := StartProgress(&out, c.terminal)
			progress.Update("searching", 3, 8)
			time.Sleep(c.lasts)
			progress.Stop()
			if out.String() != c.want {
				t.Errorf("%+v: got %q", c, out.String())
			}
		})
	}
}

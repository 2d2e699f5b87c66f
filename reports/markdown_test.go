package reports

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"asbefore/internal/result"
)

// pullRequest is the sample, with something in every part of a comment.
func pullRequest() *result.Report {
	report := sample()
	differs := func(path, name, cause string, public bool) result.Result {
		return result.Result{
			Path: path, Name: name, Line: 7, Verdict: result.Counterexample, Reason: "returns another value",
			Cause: cause, Public: public,
			Edited:       cause == "",
			Witness:      &result.Witness{Kind: "value", Code: name + "(1)", Old: "0", New: fmt.Sprint(len(name))},
			Fingerprints: result.Fingerprints{Old: "aa", New: "bb"},
		}
	}
	allowed := differs("shop.py", "tax", "", true)
	allowed.Allowed = "the rate rose in 2026"
	report.Results = append(report.Results, allowed,
		differs("shop.py", "price", "shop.py::_half", true), differs("my cart.py", "Cart.sum", "shop.py::_half", true),
		differs("shop.py", "_half", "", false), differs("shop.py", "fee", "my rates.py::FEE", true))
	report.Results = append(report.Results,
		edit("shop.py", result.ModuleEdit, result.CodeImportTime, "it binds RATE to another value"),
		edit("bill.html", result.FileEdit, result.CodeNotPython, "code may read it"), commit().Results[4],
		commit().Results[5])
	report.Settings = []result.Setting{{Key: "ignore", New: `["legacy"]`}}
	report.Release = &result.Release{
		Bump: "major", Why: "a parameter was removed", Additions: []string{"shop.refund"},
		Undecided: []string{"shop.py::label"},
		Breakages: []result.Breakage{
			{Object: "shop.ship", Kind: "parameter-removed", Detail: "the parameter by_air was removed",
				Path: "shop.py", Line: 50},
		},
	}
	return report
}

func formatted(t *testing.T, name string, report *result.Report) string {
	t.Helper()
	var out strings.Builder
	for _, format := range Formats {
		if format.Name == name {
			if err := format.Write(&out, report, Style{}); err != nil {
				t.Fatal(err)
			}
		}
	}
	return out.String()
}

func TestGoldenPullRequest(t *testing.T) {
	for format, file := range map[string]string{
		"markdown": "comment.md", "github": "annotations.txt", "sarif": "report.sarif",
	} {
		got, file := formatted(t, format, pullRequest()), "testdata/"+file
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

// rendered is the HTML that an independent reader of GitHub's Markdown makes.
func rendered(t *testing.T, markdown string) string {
	t.Helper()
	var out strings.Builder
	reader := goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote),
		goldmark.WithRendererOptions(html.WithUnsafe()))
	if err := reader.Convert([]byte(markdown), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

var (
	renderedCode = regexp.MustCompile(`(?s)<code[^>]*>.*?</code>`)
	ourTags      = regexp.MustCompile(`</?(h3|h4|p|pre|ul|li|strong|sub|details|summary)>`)
	// meaningful is what a host acts on outside code:
	// any other tag, a mention, a reference, a link, mathematics or an emoji.
	meaningful = regexp.MustCompile(`[<>@#!$%~^\[\]{}/\\*_|=+` + "`" + `]|&[^q]|\pL-\d|:\w+:|\w\.\w|[[:xdigit:]]{7}`)
	logCommand = regexp.MustCompile(`(?m)^\s*(/|::)|##\[`)
)

func staysText(t *testing.T, markdown string) {
	t.Helper()
	if at := logCommand.FindStringIndex(markdown); at != nil {
		t.Fatalf("a command, in %q", markdown[max(at[0]-40, 0):at[1]])
	}
	if strings.ContainsFunc(markdown, func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsPrint(r) }) {
		t.Fatalf("a control character, in %q", markdown)
	}
	outside := ourTags.ReplaceAllString(renderedCode.ReplaceAllString(rendered(t, markdown), " "), " ")
	if at := meaningful.FindStringIndex(outside); at != nil {
		t.Fatalf("outside code: %q, of:\n%.2000s", outside[max(at[0]-40, 0):at[1]], markdown)
	}
}

var markupPieces = []string{
	"`", "``", "```", "````", "\n", "\n", "\r", "\n\n", " ", " ", "  ", "\t", "\\", "word", "é", "1.", "- ", "> ",
	">>>", "# ", "---", "===", "~~~", "|",
	"@someone", "#12", "!3", "GH-4", "a/b#5", "0123abcd", "www.example.com", "https://example.com", "a@example.com",
	":smile:", "$x$", "&amp;", "&#64;",
	"*a*", "__init__", "~~a~~", "[a](b)", "![a](b)", "[^1]", "[ ] ", "<b>", "</details>", "</code>", "<!--", "-->",
	"{0}", "%0A", ",", "'",
	"/close", "::error::x", "##[error]x", "\x1b[2J", "\u202e", "\u2028", "\xff",
}

func markupMix(random *rand.Rand) (text string) {
	for range 1 + random.IntN(8) {
		text += markupPieces[random.IntN(len(markupPieces))]
	}
	return text
}

func TestProjectTextStaysTextInMarkdown(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 300 {
		report, mix := pullRequest(), markupMix(random)
		if i < len(markupPieces) {
			mix = "\n" + markupPieces[i] + " " + markupPieces[i]
		}
		poison(reflect.ValueOf(report), mix)
		report.Notes = []string{mix}
		report.Results[3].Reason, report.Results[3].Name = mix, mix
		report.Results[4].Witness.Code = mix
		markdown := Comment(report, math.MaxInt)
		staysText(t, markdown)
		page := rendered(t, markdown)
		if !strings.HasSuffix(page, "</sub></p>\n") ||
			strings.Count(page, "<details>") != strings.Count(page, "</details>") {
			t.Fatalf("%q broke the layout:\n%s", mix, page)
		}
	}
}

func TestEscapedTextReadsAsItWas(t *testing.T) {
	for _, c := range [][2]string{
		{prose("returned a value, now raises KeyError"), "<p>returned a value, now raises KeyError</p>"},
		{prose("line 3: größe calls os.system(a,  b) for @me"),
			"<p>line 3: größe calls <code>os.system(a,  b)</code> for <code>@me</code></p>"},
		{prose("cannot encode `x is y`, or f([a, b])"),
			"<p>cannot encode <code>x is y</code>, or <code>f([a, b])</code></p>"},
		{prose("1. first"), "<p><code>1.</code> first</p>"},
		{codeSpan("`a` <b>"), "<p><code>`a` &lt;b&gt;</code></p>"},
		{codeBlock("", "f('```')\n\tg()"), "<pre><code>f('```')\n\tg()\n</code></pre>"},
	} {
		if got := strings.TrimSpace(rendered(t, c[0])); got != c[1] {
			t.Errorf("got %s, want %s", got, c[1])
		}
	}
}

func TestTheAllowCommandIsSafeToPaste(t *testing.T) {
	for path, want := range map[string]string{
		"a/b.py":       "a/b.py::f",
		"it's $(x).py": `'it'\''s $(x).py::f'`,
		"-x.py":        "",
		"a\nb.py":      "",
	} {
		if want != "" {
			want = "asbefore allow " + want + " --base 0123456789ab --reason 'WHY'"
		}
		got := allowCommand(sample(), result.Result{Path: path, Name: "f", Fingerprints: result.Fingerprints{Old: "a"}})
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestACommentFitsAndSaysWhatItLeftOut(t *testing.T) {
	report := pullRequest()
	for i := range 1000 {
		for _, r := range sample().Results[1:] {
			r.Name = fmt.Sprint("größe", i)
			report.Results = append(report.Results, r)
		}
	}
	for _, limit := range []int{10000, 65536, 300000} {
		got := Comment(report, limit)
		staysText(t, got)
		shown := strings.Count(got, "\n#### `")
		if len(got) > limit || len(got) < limit-4000 {
			t.Errorf("%d bytes for a limit of %d", len(got), limit)
		}
		wants := []string{"Of 4011 edits, 1002 differ", "`ignore` was not set", "the rate rose", "`_half` in",
			"of 1002 proofs"}
		if shown < 1003 {
			wants = append(wants, fmt.Sprintf("size limit:** %d of 1003 differences", 1003-shown))
		}
		for _, want := range wants {
			if !strings.Contains(got, want) {
				t.Errorf("limit %d: no %q", limit, want)
			}
		}
	}
	if whole := formatted(t, "markdown", report); strings.Contains(whole, "Left out") ||
		!strings.Contains(whole, "<summary>1000 more differences") {
		t.Error("the format should fold what is long, and cut nothing")
	}
}

func TestHugeTextCannotOverflowAComment(t *testing.T) {
	for _, piece := range []string{"`", "\U000e0001", "a ` "} {
		report := pullRequest()
		poison(reflect.ValueOf(report), strings.Repeat(piece, 5000))
		got := Comment(report, 10000)
		staysText(t, got)
		if len(got) > 10000 {
			t.Errorf("%q: %d bytes", piece, len(got))
		}
	}
}

func TestAHarmlessChangeGetsAShortComment(t *testing.T) {
	report := sample()
	report.Results, report.Notes = report.Results[:2], nil
	foldsAndFoot := regexp.MustCompile(`(?s)<details>.*</details>\n\n|<sub>.*`)
	got := foldsAndFoot.ReplaceAllString(Comment(report, math.MaxInt), "")
	if got != "### asbefore: Both edits are proved; 1 more is inert.\n\n" {
		t.Errorf("got %q", got)
	}
	if got := Comment(&result.Report{}, math.MaxInt); !strings.HasPrefix(got,
		"### asbefore: There is no edit to judge.\n") {
		t.Errorf("got %q", got)
	}
}

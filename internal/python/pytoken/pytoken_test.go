package pytoken

import (
	"slices"
	"strings"
	"testing"

	"asbefore/internal/python"
	"asbefore/internal/python/pyval"
)

func cpython(t *testing.T) *python.Interpreter {
	t.Helper()
	py, err := python.Start(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(py.Close)
	return py
}

// Each source has strings that look as if they held a comment.
func TestCommentsAreThoseOfCPython(t *testing.T) {
	py := cpython(t)
	sources := []string{
		`'#a' "#b" #c`, `'\'#a' #b`, `r'\\' #a`, "'''\n#a\n''' #b", `"""a"#b""" #c`, "'a\\\n#b' #c", `f'{x:#x}' #a`,
		`f'{x["#"]!r:>{w}}{{#' #a`, `rf'\{x}#' #a`, `f'\N{NUMBER SIGN}#' #a`, `f"{ {1: '#'}[1] }" #a`,
		`1if'#'else b"#" #a`, "f'''{x:\n#a}''' #b", `f"{x:'^9}" #a`,
	}
	if py.Version[1] >= 12 {
		sources = append(sources, `f"{x["#"]}" #a`, `f"{f"{"#"}"}" #a`)
	}
	const comments = `[t.string for t in __import__("tokenize").generate_tokens(__import__("io").StringIO(a0).readline)
		if t.type == __import__("token").COMMENT]`
	for _, source := range sources {
		want, err := py.Eval(comments, pyval.Str(source))
		got := slices.DeleteFunc(All(source), func(t Token) bool { return t.Kind != Comment })
		same := slices.EqualFunc(got, want.Items, func(t Token, v pyval.Value) bool { return t.Text == string(v.Text) })
		if err != nil || !same {
			t.Fatalf("%s: got %v, want %v (%v)", source, got, want, err)
		}
		if first, _ := FirstComment(source); first != got[0] {
			t.Errorf("%s: the first comment is %v", source, first)
		}
	}
}

func TestKeywordsAreThoseOfCPython(t *testing.T) {
	want, err := cpython(t).Eval(`" ".join(sorted(__import__("keyword").kwlist))`)
	if got := strings.Join(keywords, " "); err != nil || got != string(want.Text) {
		t.Errorf("got %s, want %s (%v)", got, want, err)
	}
}

func TestBareNames(t *testing.T) {
	for code, want := range map[string]string{
		`f"{a.b!r}" + c(d=1)`:       "a c d",
		`F'text {{x}} {a:>{b}.2f}'`: "a b",
		`b'x' if a != é else 1e5`:   "a é",
		"'''x\n'y''' # z\na":        "a",
	} {
		if got := strings.Join(BareNames(code), " "); got != want {
			t.Errorf("%s: got %q, want %q", code, got, want)
		}
	}
}

// FuzzAll demands that the tokens of any text lie in it in order, with only blanks and line joins between them.
func FuzzAll(f *testing.F) {
	for _, seed := range []string{"a ==> b", `f"{`, `'\`, "f'{x:{", "x \\\n y", `f'\N{`, "\xff'"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for _, token := range append(All(text), Token{At: len(text)}) {
			gap := strings.ReplaceAll(text[end:token.At], "\\\n", "")
			if strings.Trim(gap, Blanks) != "" || text[token.At:token.End()] != token.Text {
				t.Fatalf("%+v follows %q", token, gap)
			}
			end = token.End()
		}
	})
}

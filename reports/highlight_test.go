package reports

import (
	"math/rand/v2"
	"strings"
	"testing"

	"asbefore/internal/result"
)

func TestHighlightingKeepsEveryCharacterOnItsLine(t *testing.T) {
	pieces := append([]string{
		`"""`, `f"{`, `}"`, "def ", "class ", "from ", "import ", "#!", "@a.", `rb'`, "\\\n",
	}, markupPieces...)
	random := rand.New(rand.NewPCG(5, 6))
	for range 500 {
		code := ""
		for range random.IntN(10) {
			code += pieces[random.IntN(len(pieces))]
		}
		got := strings.Join(mapped(highlight(code), func(line []token) string {
			return strings.Join(mapped(line, func(t token) string { return t.Text }), "")
		}), "\n")
		if want := block(strings.TrimSuffix(code, "\n")); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}

func TestOnlyThePartsThatAreShownAreLexed(t *testing.T) {
	source := result.Source{
		Line:      1,
		Text:      "def f():\n  pass\ndef g():\n  pass\nA = 1\n\n",
		Functions: []result.FunctionLines{{Line: 1, Body: 2, End: 2}, {Line: 3, Body: 4, End: 4}},
	}
	var lexed []string
	tokensAt := lazyTokens(source, func(code string) [][]token {
		lexed = append(lexed, code)
		return plainLines(code)
	})
	got := tokensAt(3)[0].Text + tokensAt(4)[0].Text + tokensAt(5)[0].Text + tokensAt(6)[0].Text
	if got != "def g():  passA = 1" || strings.Join(lexed, "|") != "def g():\n  pass\n|A = 1\n\n" {
		t.Errorf("got %q, after lexing %q", got, lexed)
	}
}

package contract

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"asbefore/internal/analysis/project/projecttest"
	"asbefore/internal/python/pyast"
)

func postcondition(t testing.TB) *scope {
	m := projecttest.Load(t, "def f(a, b, c, xs): pass").Module("m.py")
	return newReading(m).draft(m.Callable("f")).after()
}

// meanings pairs clauses with plain Python that was written by the grammar, not by the rewriter.
var meanings = [][2]string{
	{"a ==> b ==> c", "c if a and b else True"},
	{"(a ==> b) ==> c", "c or a and not b"},
	{"a <==> b ==> c", "bool(a) is bool(c or not b)"},
	{"a ==> b <==> c", "bool(b or not a) is bool(c)"},
	{"a <==> b <==> c", "(bool(a) + bool(b) + bool(c)) % 2"},
	{"a or b ==> c and a", "c and a if a or b else True"},
	{"not a ==> b", "a or b"},
	{"a ==> 2 // a > 1", "a != 2"},
	{"a and forall x in xs :: x > b or c", "a and (c or b == 0)"},
	{"(forall x in xs :: x > b) and c", "b == 0 and c"},
	{"a ==> exists x in xs :: x == b <==> c", "not a or not c or b"},
	{"not exists x in xs, y in range(x) :: x + y == a + b + c", "not 1 <= a + b + c <= 3"},
	{"forall i, x in enumerate(xs[::-1]) :: exists y in xs :: y == x + i + a", "a == 0"},
	{"forall (i, x) in zip(xs, xs) :: i > a", "a == 0"},
	{"all(x > a ==> x > b for x in xs if c ==> x > 1)", "b <= max(a, 1 if c else 0)"},
	{"max(a ==> b, forall x in xs :: x > c, 0)", "not a or b or not c"},
	{"[x for x in xs if x > a ==> b][0:1] == [1]", "a or b"},
	{"len('==> forall x in y :: #') == 21 ==> a # a note ==> b", "len('==> forall x in y :: #') != 21 or a"},
}

func TestClausesMeanWhatTheGrammarSays(t *testing.T) {
	s, py := postcondition(t), projecttest.Python(t)
	for _, pair := range meanings {
		e, err := s.expression(file("clause", pair[0]))
		if err != nil {
			t.Errorf("%s: %v", pair[0], err)
			continue
		}
		const differ = "[(a, b, c) for xs in [[1, 2]] for a in range(3) for b in range(3) for c in range(3) if " +
			"bool(%s) != bool(%s)]"
		if got, err := py.Eval(fmt.Sprintf(differ, e.Python, pair[1])); err != nil || len(got.Items) > 0 {
			t.Errorf("%s became %s, which differs at %v (%v)", pair[0], e.Python, got, err)
		}
	}
}

// FuzzClause demands of any text either an expression that reads again as itself, or a problem within the text.
func FuzzClause(f *testing.F) {
	for _, pair := range meanings {
		f.Add(pair[0])
	}
	for _, seed := range []string{
		"", "(", "a)", "a) + (b", "==>", "forall", "forall x", "forall x in ::", "forall x in xs, :: a", "old()",
		"old(old(a))", "old(xs)[0] == result",
		"raised(", "raised('')", "raised(,)", `raised("KeyError") ==> a`, "ghost()", "ghost('P', a)", "f'{a:{b}} {",
		"'\\", "a\\", "a\x00", "é\xff",
		"'''a\nb''' == a", "a, b", "x for x in xs", "lambda a: a ==> b", "*xs", "1 .real", "a\rb",
		strings.Repeat("(", 300), "f'{(a := 1)}'",
	} {
		f.Add(seed)
	}
	s := postcondition(f)
	f.Fuzz(func(t *testing.T, text string) {
		e, err := s.expression(file("clause", text))
		if err != nil {
			var problems Malformed
			problems.note(err)
			if pos := problems[0].Pos; pos.Path != "clause" || pos.Line > 1+strings.Count(text, "\n") ||
				pos.Col > 1+utf8.RuneCountInString(text) {
				t.Fatalf("%q: misplaced: %v", text, err)
			}
			return
		}
		if !e.Lambda.Is(pyast.Lambda) || !slices.Equal(paramNames(e.Lambda), e.Names) {
			t.Fatalf("%q: %q is not one expression", text, e.Python)
		}
		again, err := s.expression(file("clause", e.Text))
		if err != nil || !slices.Equal(again.Names, e.Names) || again.Text != e.Text {
			t.Fatalf("%q: its text %q reads otherwise: %v", text, e.Text, err)
		}
	})
}

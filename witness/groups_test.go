package witness

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// searchFully goes on as the pipeline does.
func searchFully(t *testing.T, s *Search) Outcome {
	t.Helper()
	out := s.Initial(t.Context())
	if len(out.Witnesses) == 0 || out.Unexplained {
		out = s.Deep(t.Context(), nil)
	}
	return out
}

func TestOneDifferenceDoesNotHideAnother(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/several.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, pair := range archive.Files {
		label, name, _ := strings.Cut(pair.Name, " ")
		t.Run(label, func(t *testing.T) {
			t.Parallel()
			text, expected, _ := strings.Cut(string(pair.Data), "\n?")
			s := searchFor(t, text+"\n", name)
			s.searcher.options.Callables = 5 * mostAtFullEffort
			var found []string
			for _, w := range searchFully(t, s).Witnesses {
				line := strings.ReplaceAll(w.Code, "\n", "; ") + " # " + w.Old + ", now " + w.New + " " +
					string(w.Intent)
				found = append(found, strings.TrimSpace(line))
			}
			t.Logf("after %d inputs:\n%s", s.inputs, strings.Join(found, "\n"))
			patterns := strings.Split(strings.TrimSpace(expected), "\n? ")
			for _, pattern := range patterns {
				if !slices.ContainsFunc(found, regexp.MustCompile(pattern).MatchString) {
					t.Errorf("no witness matches %s", pattern)
				}
			}
			if len(found) > len(patterns)+1 {
				t.Errorf("%d witnesses for %d differences", len(found), len(patterns))
			}
			isOpen := func(line string) bool { return !strings.HasSuffix(line, "widened") }
			if !slices.IsSortedFunc(found, func(a, b string) int { return compareBools(isOpen(b), isOpen(a)) }) {
				t.Error("those with no intent must come first")
			}
		})
	}
}

func TestASlipOfOneLineGetsOneWitnessAndNoSecondTier(t *testing.T) {
	const text = `def f(text: str, n: int):
    if n > 3:
        text = text.upper()
-    width = n + 1
+    width = n + 2
    return text[:width] if n % 2 else text[-width:]
`
	if out := searchFor(t, text, "f").Initial(t.Context()); len(out.Witnesses) != 1 || out.Unexplained {
		t.Errorf("%+v", out)
	}
}

func TestAnOrdinaryInputTakesThePlaceOfAnOddOne(t *testing.T) {
	const text = "def f(x: float):\n-    return x > 4000\n+    return not x <= 4000 and x != 4321.5\n"
	out := searchFor(t, text, "f").Quick(t.Context())
	if len(out.Witnesses) == 0 || out.Witnesses[0].Code != "f(4321.5)" {
		t.Errorf("%+v", out)
	}
}

func TestARenamedCallableIsSearched(t *testing.T) {
	const (
		function = "-def _a(n: int):\n+def _b(n: int):\n    return n + STEP\n"
		caller   = "def f(n: int):\n-    return _a(n)\n+    return _b(n)\n"
		method   = "class C:\n    @staticmethod\n-    def _a(n: int):\n+    def _b(n: int):\n        return n + STEP\n"
		class    = "-class _C:\n+class _D:\n    def get(self, n: int):\n        return n + STEP\n"
		same     = "STEP = 1\n"
		changed  = "-STEP = 1\n+STEP = 2\n"
	)
	for label, c := range map[string]struct{ text, name, code string }{
		"same":            {same + function + caller, "_a/_b", ""},
		"same method":     {same + method, "C._a/C._b", ""},
		"same class":      {same + class, "_C.get/_D.get", ""},
		"by a caller":     {changed + function + caller, "_a/_b", "f(0)"},
		"by its own name": {changed + function, "_a/_b", "if '_a' not in globals():\n    _a = _b\n_a(0)"},
		"forgotten":       {same + function + "def f(n: int):\n    return _a(n)\n", "_a/_b", "f(0)"},
	} {
		t.Run(label, func(t *testing.T) {
			t.Parallel()
			out := searchFor(t, c.text, c.name).Initial(t.Context())
			if c.code == "" && (len(out.Witnesses) > 0 || out.Agreed == 0) ||
				c.code != "" && (len(out.Witnesses) == 0 || out.Witnesses[0].Code != c.code) {
				t.Errorf("want %q: %+v", c.code, out)
			}
		})
	}
}

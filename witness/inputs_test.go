package witness

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"asbefore/internal/analysis/project/projecttest"
)

// wantWitness fails unless some witness for f contains a text. With "", it fails unless inputs agree and none differs.
func wantWitness(t *testing.T, text, part string) {
	t.Helper()
	s := searchFor(t, text, "f")
	s.searcher.options.Callables = 5 * mostAtFullEffort
	if part == "" {
		if out := s.Initial(t.Context()); len(out.Witnesses) > 0 || out.Agreed == 0 {
			t.Errorf("want agreement: %+v", out)
		}
		return
	}
	out := search(t, s, time.Minute)
	for _, w := range out.Witnesses {
		t.Logf("%s\n  %s, now %s", w.Code, w.Old, w.New)
		if strings.Contains(w.Code, part) {
			return
		}
	}
	t.Errorf("no witness with %q: %+v", part, out)
}

func TestStateInAnotherModuleIsSetAndSeen(t *testing.T) {
	const other = `-- other.py --
class Options:
    width = 80
options, SEEN, calls, _digits = Options(), [], 0, 2
def record(name):
    SEEN.append(name)
def count():
    global calls
    calls += 1
def set_digits(digits: int):
    global _digits
    _digits = digits
def digits():
    return _digits
`
	for name, c := range map[string]struct{ text, part string }{
		"a list": {"from other import record\ndef f(name: str):\n-    record(name)\n+    record(name.strip())\n",
			".SEEN"},
		"a counter": {"from other import count\ndef f():\n+    count()\n    count()\n", ".calls"},
		"a setter":  {"from other import digits\ndef f():\n-    return digits()\n+    return 2\n", "set_digits("},
		"an object": {"import other\ndef f():\n-    return other.options.width\n+    return 80\n", ".width = "},
		"the same":  {"import other\ndef f(name: str):\n-    other.record(name)\n+    other.SEEN.append(name)\n", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantWitness(t, c.text+other, c.part)
		})
	}
}

func TestArraysAndTablesAreInputsWhereTheCodeUsesThem(t *testing.T) {
	for name, c := range map[string]struct{ library, text, part string }{
		"an untyped number": {"numpy", `def f(x):
-    return numpy.where(x > 0, numpy.sqrt(abs(x)), 0.0).tolist()
+    return float(numpy.sqrt(x)) if x > 0 else 0.0
`, "numpy.array("},
		"changed in place": {"numpy", `def f(values: numpy.ndarray):
-    values = values * 2
+    values *= 2
    return values.size
`, "numpy.array("},
		"two dimensions": {"numpy", "def f(grid):\n-    return grid.shape[0]\n+    return grid.size\n",
			"numpy.array(["},
		"a declared dtype": {"numpy", `import numpy.typing
def f(values: numpy.typing.NDArray[numpy.float64]):
-    return values.astype(float)
+    return values.copy()
`, ""},
		"a missing cell": {"pandas", `def f(table):
-    return int(table["price"].count()) + len(table.columns)
+    return len(table["price"]) + len(table.columns)
`, "pandas.DataFrame("},
		"an index": {"pandas", `def f(column: pandas.Series):
-    return str(column.iloc[0]) if len(column) else ""
+    return str(column[0]) if len(column) else ""
`, "index="},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			python := projecttest.Python(t).Executable
			if exec.CommandContext(t.Context(), python, "-c", "import "+c.library).Run() != nil {
				t.Skip(c.library + " is not installed")
			}
			wantWitness(t, "import "+c.library+"\n"+c.text, c.part)
		})
	}
}

func TestAnAttributeWithAnEmptyNameIsNoCrash(t *testing.T) {
	const text = "class C: pass\ndef f(n: int):\n    made = C()\n" +
		"-    setattr(made, '', n)\n+    setattr(made, '', -n)\n    return made, n\n"
	if found := searchFor(t, text, "f").Quick(t.Context()); found.Crash != "" || found.Agreed == 0 {
		t.Errorf("%d agreed: %s", found.Agreed, found.Crash)
	}
}

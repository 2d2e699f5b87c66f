package pipeline

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"asbefore/cmd/internal/workspace"
	"asbefore/internal/proc/sandbox"
	"asbefore/internal/result"
)

// In pushed, the first push makes f read otherwise what its helpers give, and makes g differ.
const pushed = `import pathlib
def other() -> int:
    return 10
def called() -> int:
    return 1
def on_import() -> int:
    return 2
def lazy():
    yield 3
CONSTANT, MADE = 4, on_import()
def f() -> list:
    text = pathlib.Path(__file__).with_name("d.txt").read_text()
    return [1, 2, True, 4, "5"]
def g(n: int) -> int:
    return n
`

func TestASecondPushReusesOnlyWhatItLeavesAlone(t *testing.T) {
	if sandbox.Strongest() == sandbox.None {
		t.Skip("nothing that runs outside a sandbox is cached")
	}
	t.Parallel()
	first := strings.NewReplacer(`1, 2, True, 4, "5"`, `called(), MADE, bool(lazy()), CONSTANT, text`,
		"return n", "return n + 1").Replace(pushed)
	folder, kept := t.TempDir(), t.TempDir()
	compare := func(t *testing.T, cache, source, data string) map[string]result.Result {
		t.Helper()
		files := map[string]string{"old/m.py": pushed, "old/d.txt": "5", "new/m.py": source, "new/d.txt": data}
		for name, text := range files {
			name = filepath.Join(folder, name)
			if os.MkdirAll(filepath.Dir(name), 0o700) != nil || os.WriteFile(name, []byte(text), 0o600) != nil {
				t.Fatal("cannot write " + name)
			}
		}
		report, err := Compare(t.Context(), workspace.Options{
			Args:  []string{filepath.Join(folder, "old"), filepath.Join(folder, "new"), "m.py::f", "m.py::g"},
			Cache: cache, Backends: []string{"smt"}, Timeout: time.Minute,
		})
		if err != nil {
			t.Fatal(err)
		}
		byName := map[string]result.Result{}
		for _, r := range report.Results {
			byName[r.Name] = r
		}
		return byName
	}
	before := compare(t, kept, first, "5")
	if f, g := before["f"], before["g"]; f.Agreed == 0 || f.Witness != nil || g.Witness == nil || f.Reused || g.Reused {
		t.Fatalf("%+v", before)
	}

	second := strings.Replace(first, "return 10", "n = 11\n    return n", 1)
	after := compare(t, kept, second, "5")
	if f := after["f"]; !f.Reused || f.Agreed != before["f"].Agreed || f.Verdict != before["f"].Verdict {
		t.Errorf("%+v", f)
	}
	afresh := compare(t, "", second, "5")["f"]
	if f := after["f"]; f.Reason != afresh.Reason || !reflect.DeepEqual(f.ProofStopped, afresh.ProofStopped) {
		t.Errorf("kept: %+v\nafresh: %+v", f, afresh)
	}
	if g := after["g"]; !g.Reused || g.Witness.Code != before["g"].Witness.Code ||
		!slices.Equal(g.Witness.Lines, []int{before["g"].Witness.Lines[0] + 1}) {
		t.Errorf("%+v", g)
	}

	for _, change := range [][3]string{
		{"return 1\n", "return 0\n", "5"}, {"return 2", "return 0", "5"}, {"yield 3", "return 0", "5"},
		{"= 4,", "= 0,", "5"}, {"CONSTANT, text", "CONSTANT, 0", "5"}, {"", "", "0"},
	} {
		cache := filepath.Join(t.TempDir(), "cache")
		if err := os.CopyFS(cache, os.DirFS(kept)); err != nil {
			t.Fatal(err)
		}
		got := compare(t, cache, strings.Replace(first, change[0], change[1], 1), change[2])
		if f := got["f"]; f.Reused || f.Verdict != result.Counterexample {
			t.Errorf("after %q: %+v", change, f)
		}
		if g := got["g"]; change[1] == "return 0\n" && !g.Reused {
			t.Errorf("the copy of the cache was not used: %+v", g)
		}
	}
}

func TestASecondTryAtAProofIsNotRepeatedInVain(t *testing.T) {
	t.Parallel()
	const old = "def f(n: int) -> int:\n    total = 0\n    for i in range(n):\n        total += i\n    return total\n"
	folder, cache := t.TempDir(), t.TempDir()
	compare := func(source string) (secondTries bool, r result.Result) {
		t.Helper()
		for name, text := range map[string]string{"old.py": old, "new.py": source} {
			if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		report, err := Compare(t.Context(), workspace.Options{
			Args:  []string{filepath.Join(folder, "old.py"), filepath.Join(folder, "new.py")},
			Cache: cache, Backends: []string{"smt"}, Timeout: time.Minute, NoExec: true,
			Progress: func(stage string, _, _ int) { secondTries = secondTries || stage == tierNames[secondTier] },
		})
		if err != nil {
			t.Fatal(err)
		}
		return secondTries, report.Results[len(report.Results)-1]
	}
	wrong := strings.Replace(old, "total += i", "total += i + 1", 1)
	if tried, r := compare(wrong); !tried || r.Verdict != result.Inconclusive {
		t.Fatalf("%+v", r)
	}
	if tried, r := compare("# A line.\n" + wrong); tried || r.Verdict != result.Inconclusive || r.ProofStopped == nil {
		t.Errorf("a second try: %v; %+v", tried, r)
	}
	if _, r := compare(strings.Replace(old, "total += i", "total = i + total", 1)); r.Verdict != result.Proved {
		t.Errorf("%+v", r)
	}
}

package relational

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"asbefore/history/edits"
	"asbefore/internal/analysis/project/projecttest"
	"asbefore/relational/prover/smt"
)

func candidatesFor(t *testing.T, oldText, newText string) []map[string]string {
	t.Helper()
	old, new := projecttest.Load(t, oldText), projecttest.Load(t, newText)
	changed, err := edits.Compare(old, new)
	if err != nil {
		t.Fatal(err)
	}
	findZ3 := func() (string, error) { return smt.FindZ3("") }
	prover, err := New(Options{Python: projecttest.Python(t), Ledger: changed, Z3: findZ3})
	if err != nil {
		t.Fatal(err)
	}
	attempt, err := prover.Prepare(t.Context(), changed.PairOf(old.Module("m.py").Callable("f")), Thorough)
	if err != nil {
		t.Fatal(err)
	}
	return attempt.Candidates(t.Context())
}

func TestTheSolverUnrollsLoopsAndReachesNewBranches(t *testing.T) {
	const loop = "def f(n: int):\n    total = 0\n    while n > 0:\n        total, n = total + 3, n - 1\n"
	const plain = "def f(n: int):\n"
	for _, c := range []struct{ old, new, want string }{
		{loop + "    return total\n", loop + "    return 0 if total == 99 else total\n", "33"},
		{plain + "    return n\n", plain + "    if 7 * n == 8638:\n        return 1234\n    return n\n", "1234"},
	} {
		found := candidatesFor(t, c.old, c.new)
		if !slices.ContainsFunc(found, func(args map[string]string) bool { return args["n"] == c.want }) {
			t.Errorf("want %s, got %v", c.want, found)
		}
	}
}

func TestTheSolverFindsTheOneInputThatDiffers(t *testing.T) {
	for _, c := range []struct {
		head, condition string
		want            map[string]string
	}{
		{"a: int, b: int", "a + b == 1009 and 3 * a - b == 935", map[string]string{"a": "486", "b": "523"}},
		{"a: int | None, b: bool", "a is not None and b and 7 * a == 8638",
			map[string]string{"a": "1234", "b": "True"}},
		{"s: str", "len(s) == 2 and ord(s[0]) == 113 and ord(s[1]) - ord(s[0]) == 9", map[string]string{"s": "'qz'"}},
		{"xs: list[int]", "len(xs) == 2 and xs[0] - xs[1] == 4000 and xs[1] == 17",
			map[string]string{"xs": "[4017,17,]"}},
	} {
		head := "def f(" + c.head + "):\n"
		found := candidatesFor(t, head+"    return 0\n", head+"    return 1 if "+c.condition+" else 0\n")
		if !slices.ContainsFunc(found, func(args map[string]string) bool { return maps.Equal(args, c.want) }) {
			t.Errorf("%s: got %v", c.condition, found)
		}
	}
}

func TestTwoRegexesGiveTheStringOnWhichTheyDiffer(t *testing.T) {
	const def = "import re\ndef f(s):\n    return bool(re.fullmatch(%q, s))\n"
	found := candidatesFor(t, fmt.Sprintf(def, "id-[a-z]{2,9}"), fmt.Sprintf(def, "id-[a-z]{2,10}"))
	if want := "'id-aaaaaaaaaa'"; len(found) == 0 || found[0]["s"] != want {
		t.Errorf("want %s, got %v", want, found)
	}
}

package relational

import (
	"maps"
	"slices"
	"testing"

	"asbefore/internal/changes"
	"asbefore/internal/project/projecttest"
	"asbefore/internal/smt"
)

func TestTheSolverFindsTheOneInputThatDiffers(t *testing.T) {
	for _, c := range []struct {
		head, condition string
		want            map[string]string
	}{
		{"a: int, b: int", "a + b == 1009 and 3 * a - b == 935", map[string]string{"a": "486", "b": "523"}},
		{"a: int | None, b: bool", "a is not None and b and 7 * a == 8638", map[string]string{"a": "1234", "b": "True"}},
		{"s: str", "len(s) == 2 and ord(s[0]) == 113 and ord(s[1]) - ord(s[0]) == 9", map[string]string{"s": "'qz'"}},
		{"xs: list[int]", "len(xs) == 2 and xs[0] - xs[1] == 4000 and xs[1] == 17", map[string]string{"xs": "[4017,17,]"}},
	} {
		head := "def f(" + c.head + "):\n"
		old, new := projecttest.Load(t, head+"    return 0\n"), projecttest.Load(t, head+"    return 1 if "+c.condition+" else 0\n")
		changed, err := changes.Compare(old, new)
		if err != nil {
			t.Fatal(err)
		}
		prover, err := New(Options{Python: projecttest.Python(t), Changes: changed, Z3: func() (string, error) { return smt.Find("") }})
		if err != nil {
			t.Fatal(err)
		}
		attempt, err := prover.Prepare(t.Context(), changed.PairOf(old.Module("m.py").Callable("f")))
		if err != nil {
			t.Fatal(err)
		}
		found := attempt.Candidates(t.Context())
		if !slices.ContainsFunc(found, func(args map[string]string) bool { return maps.Equal(args, c.want) }) {
			t.Errorf("%s: got %v", c.condition, found)
		}
	}
}

package assume_test

import (
	"slices"
	"strings"
	"testing"

	"asbefore/internal/analysis/project/projecttest"
	"asbefore/internal/assume"
)

func TestAConditionAppliesWhereAllThatItReadsIsKnown(t *testing.T) {
	p := projecttest.Load(t, "-- m.py --\nLIMIT = 3\ndef f(n, items): pass\n")
	for text, want := range map[string][]string{
		"n > 0":                        {"n"},
		"len(items) < LIMIT + n":       {"items", "n"},
		"all(n > 0 for n in items)":    {"items"},
		"(size := len(items)) > -size": {"items"},
		"n > 0  # why\nand items":      {"n", "items"},
		"n > other":                    nil,
		"LIMIT > 0":                    nil,
	} {
		assumed, err := assume.Parse(p.Python, []string{text})
		if err != nil {
			t.Fatal(err)
		}
		f := p.Module("m.py").Callable("f")
		var got []string
		for _, condition := range assumed.ConditionsOn(f) {
			got = condition.Params(f)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q reads the parameters %q, want %q", text, got, want)
		}
	}
}

func TestTypesKeepTheirSource(t *testing.T) {
	assumed, err := assume.Parse(projecttest.Python(t), []string{"é: str, n: list[int]", "m: dict[str,\n int]  # why"})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, typ := range assumed.Types {
		got = append(got, typ.Param+": "+typ.Source)
	}
	if want := []string{"é: str", "n: list[int]", "m: (dict[str,\n int])"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhatIsNeitherIsRefused(t *testing.T) {
	for _, text := range []string{"", "n >", "n = 1", "n: int; m: int"} {
		_, err := assume.Parse(projecttest.Python(t), []string{text})
		if err == nil || !strings.Contains(err.Error(), "--assume") {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

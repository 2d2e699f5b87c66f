package calls_test

import (
	"strings"
	"testing"

	"asbefore/internal/analysis/calls"
	"asbefore/internal/analysis/project/projecttest"
)

func TestReplacingAFieldCountsAsACallOfItsClass(t *testing.T) {
	const record = "import dataclasses\n@dataclasses.dataclass(frozen=True)\nclass C:\n x: int\ndef f(c, s): return "
	for call, want := range map[string]int{
		"dataclasses.replace(c, x=None)":                                 1,
		"dataclasses.replace (c," + strings.Repeat(" ", 500) + "x=None)": 1,
		"dataclasses.replace(c, **s)":                                    1,
		"s.replace('a', 'b', count=1)":                                   0,
	} {
		class := projecttest.Load(t, record+call).Module("m.py").Classes()[0]
		if got := len(calls.UsageOf(class).Sites); got != want {
			t.Errorf("%s gives %d sites", call, got)
		}
	}
}

func TestAnOperatorHidesTheCallersOfASpecialMethod(t *testing.T) {
	const class = "class C:\n def __add__(self, other): return 0\n"
	for use, want := range map[string]bool{"def f(c): return c + 1": true, "def f(c): return c - 1": false} {
		method := projecttest.Load(t, class+use).Module("m.py").Callable("C.__add__")
		if got := calls.UsageOf(method).Hidden; got != want {
			t.Errorf("with %q, hidden is %t", use, got)
		}
	}
}

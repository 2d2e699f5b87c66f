package escape_test

import (
	"fmt"
	"maps"
	"testing"

	"asbefore/internal/analysis/escape"
	"asbefore/internal/analysis/project/projecttest"
)

func TestTheUsesOfAClosureAreFollowedThroughOneVariable(t *testing.T) {
	for body, want := range map[string]string{ // returned, stored, recursive, calls it is passed to, shared variables
		"return lambda: x":                         "true false false 0 0",
		"g = lambda: x\n return g()":               "false false false 0 0",
		"g = lambda: x\n x = 1\n return g, 0":      "true false false 0 1",
		"g = lambda: x\n g = None\n return g":      "false false false 0 0",
		"x.key = lambda: 0":                        "false true false 0 0",
		"def g(): return g()":                      "false false true 0 1",
		"def g():\n  nonlocal x; x = 1\n x(key=g)": "false false false 1 1",
		"x(i for i in x)\n x = 1":                  "false false false 1 0",
	} {
		m := projecttest.Load(t, "def f(x):\n "+body).Module("m.py")
		c := escape.Closures(m, m.Callable("f").Node)[0]
		if got := fmt.Sprint(c.Returned, c.Stored, c.Recursive, len(c.PassedTo), len(c.Shared)); got != want {
			t.Errorf("got %s for:\n %s", got, body)
		}
	}
}

func TestOnlyParametersThatAreChangedInPlaceAreMutated(t *testing.T) {
	const source = "def f(a, b, c, d):\n own = []\n own.append(d[0])\n a.pop()\n del b[0]\n c.count(0)"
	got := escape.MutatedParameters(projecttest.Load(t, source).Module("m.py").Callable("f"))
	if !maps.Equal(got, map[string]bool{"a": true, "b": true}) {
		t.Errorf("got %v", got)
	}
}

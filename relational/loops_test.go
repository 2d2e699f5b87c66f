package relational_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"asbefore/internal/result"
)

func TestEachStrategyProvesItsKindOfChange(t *testing.T) {
	var names []string
	var trials []trial
	eachCase(t, "strategies.txtar", func(t *testing.T, name, text string, _ trial) {
		names, trials = append(names, name), append(trials, prepare(t, text, sameVersion))
	})
	verify(t, trials...)
	for i, trial := range trials {
		strategy, _, _ := strings.Cut(names[i], ":")
		if r := trial.result(); r.Verdict != result.Proved {
			t.Errorf("%s is %s: %s", names[i], r.Verdict, r.Reason)
		} else if cmp.Or(r.Proof.Strategy, "without loops") != strategy {
			t.Errorf("%s is proved by %q", names[i], r.Proof.Strategy)
		}
	}
}

// The samples that choose a measure stay below 1000, so in each near miss it is Dafny that must refuse.
func TestARecursionCountsOnlyIfEveryCallReturns(t *testing.T) {
	const dropped = "def f(n: int):\n «pass→g(n)»\n return 0\n"
	var trials []trial
	cases := []string{
		dropped + "«→def g(n):\n if n <= 0: return 0\n return 1 + g(n - 1)" +
			"→def g(n):\n if n <= 0: return 0\n return 1 + g(n - 1 if n != 1000 else n)»",
		dropped + "«→def g(n):\n if n > 0: g(n - 1)\n return 1" +
			"→def g(n):\n if n > 0: g(n - 1 if n != 1000 else n + 1)\n return 1»",
		"def f(n: int):\n «pass→if 0 <= n < 500: g(2 * n + 1001)»\n return 0\n" +
			"«→def g(n):\n if n == -7: raise KeyError\n if n > 0: g(n - 1)\n return 1" +
			"→def g(n):\n if n == 1000: raise KeyError\n if n > 0: g(n - 1)\n return 1»",
	}
	for _, text := range cases {
		trials = append(trials, prepare(t, text, sameVersion), prepare(t, text, nearMiss))
	}
	verify(t, trials...)
	for i, trial := range trials {
		if r := trial.result(); (r.Verdict == result.Proved) != (i%2 == 0) {
			t.Errorf("version %d is %s (%s), of:\n%s", 1+i%2, r.Verdict, r.Reason, cases[i/2])
		}
	}
}

func TestANewLoopThatMayNotEndIsNoProof(t *testing.T) {
	const text = "def f(n: int):\n «pass→while n > 0: n -= 1→while n != 0: n -= 1»\n return 0"
	if !prepare(t, text, sameVersion).hasProducts() {
		t.Error("a loop that counts down has no product")
	}
	r := prepare(t, text, nearMiss).result()
	if r.Verdict != result.Inconclusive || !strings.Contains(r.Reason, "equal whenever both finish") {
		t.Errorf("got %s: %s", r.Verdict, r.Reason)
	}
}

func TestAFailureSaysWhatIsKnownOfTheLoops(t *testing.T) {
	const text = "def f(xs: list[int]):\n count = total = 0\n" +
		" for x in xs:\n  count += 1\n  total += «x→abs(x)»\n return count, total"
	r := prepare(t, text, nearMiss).result()
	want := "the old loop at line 3 was paired with the new loop at line 3; " +
		"old count equals new count; nothing in new is known to equal old total"
	const reason = "old (line 6) and new (line 6) both return, but the values may differ"
	if !slices.Contains(r.Notes, want) || r.Reason != reason {
		t.Errorf("got %q, with notes %q", r.Reason, r.Notes)
	}
	r = prepare(t, "def f(n: int):\n «return n→for _ in range(n): n += 1»\n return n", nearMiss).result()
	if want := "old (line 2) and new (line 3) both return, but the values may differ"; r.Reason != want {
		t.Errorf("with a side that ended first, got %q", r.Reason)
	}
	r = prepare(t, "def f(g, n: int):\n «pass→for _ in range(n): break»\n g(«1→2»)", nearMiss).result()
	if !strings.HasSuffix(r.Reason, "old (line 3) would evaluate `g(1)` and new (line 3) would evaluate `g(2)`") {
		t.Errorf("with an effect after a loop, got %q", r.Reason)
	}
}

func TestAFailureSaysEachThingOnce(t *testing.T) {
	const text = "def f(rows: list[list[int]]):\n return [[x + «1→1→2» for x in row] for row in rows]"
	r := prepare(t, text, nearMiss).result()
	distinct := slices.Compact(slices.Sorted(slices.Values(r.Notes)))
	if len(distinct) == 0 || len(distinct) != len(r.Notes) {
		t.Errorf("with two loops on one line, got %q", r.Notes)
	}
}

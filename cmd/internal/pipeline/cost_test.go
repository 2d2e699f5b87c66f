package pipeline

import (
	"cmp"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"asbefore/cmd/internal/workspace"
	"asbefore/internal/result"
)

var allCosts = flag.Bool("all-costs", false, "prove and refute every clause of testdata/costs.py, and not only a few")

// few returns the names of some functions or, under -all-costs, nil for all.
func few(names ...string) []string {
	if *allCosts {
		return nil
	}
	return names
}

func costs(t *testing.T, lowered bool) string {
	t.Helper()
	text, err := os.ReadFile("testdata/costs.py")
	if err != nil {
		t.Fatal(err)
	}
	if !lowered {
		return string(text)
	}
	return regexp.MustCompile(`(?m)^#@ cost .*`).ReplaceAllStringFunc(string(text), func(line string) string {
		bound := strings.TrimPrefix(line, "#@ cost ")
		if strings.HasPrefix(bound, "0 + ") {
			return "#@ cost max(" + bound + " - 1, 0)"
		}
		return "#@ cost (" + bound + ") // 2"
	})
}

func verifyText(t *testing.T, text string, runs bool, names ...string) []result.Result {
	t.Helper()
	report, err := tryVerify(t, text, runs, names...)
	if err != nil {
		t.Fatal(err)
	}
	return report.Results
}

func tryVerify(t *testing.T, text string, runs bool, names ...string) (*result.Report, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "m.py")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	options := workspace.Options{Backends: []string{"smt"}, NoExec: !runs, Unsandboxed: true, Timeout: time.Minute}
	for _, name := range names {
		options.Args = append(options.Args, path+"::"+name)
	}
	if names == nil {
		options.Args = []string{path}
	}
	return Verify(t.Context(), options, workspace.Claims{})
}

func failsOnCost(r result.Result, why string) bool {
	return slices.ContainsFunc(r.Obligations, func(o result.Obligation) bool {
		return o.Kind == "cost" && strings.Contains(o.Why, why)
	})
}

func TestCostsAreProvedAndLowerOnesAreNot(t *testing.T) {
	t.Parallel()
	names := few("total", "pairs", "sliced", "centred", "unknown_star")
	results := verifyText(t, costs(t, false), false, names...)
	for _, r := range results {
		isUnknown := strings.HasPrefix(r.Name, "unknown")
		if isUnknown != failsOnCost(r, "is not known") || isUnknown == (r.Verdict == result.Proved) {
			t.Errorf("%s is %s: %+v", r.Name, r.Verdict, r.Obligations)
		}
	}
	lowered := verifyText(t, costs(t, true), false, names...)
	for _, r := range lowered {
		if r.Verdict != result.Inconclusive {
			t.Errorf("with a lower cost, %s is %s: %s", r.Name, r.Verdict, r.Reason)
		}
	}
	want := cmp.Or(len(names), strings.Count(costs(t, false), "#@ cost"))
	if len(results) != want || len(lowered) != want {
		t.Errorf("%d and %d results for %d clauses", len(results), len(lowered), want)
	}
}

func TestCPythonCountsTheStepsThatAProofDoes(t *testing.T) {
	t.Parallel()
	names := few("drained")
	for _, r := range verifyText(t, costs(t, false), true, names...) {
		if r.Verdict == result.Counterexample {
			t.Errorf("%s is refuted: %+v", r.Name, r.Witness)
		}
	}
	for _, r := range verifyText(t, costs(t, true), true, names...) {
		if !strings.HasPrefix(r.Name, "unknown") && r.Witness == nil {
			t.Errorf("with a lower cost, %s is %s: %+v", r.Name, r.Verdict, r.Obligations)
		}
	}
}

func TestACostRestsOnItsInvariantsAndItsCallees(t *testing.T) {
	t.Parallel()
	const text = `
#@ cost 0
def liar(xs: list[int]) -> int: return sum(xs)
#@ cost 1
def caller(xs: list[int]) -> int: return liar(xs)
#@ ensures result >= 0
def uncosted(xs: list[int]) -> int: return abs(sum(xs))
#@ cost 1
def other_caller(xs: list[int]) -> int: return uncosted(xs)
#@ cost 2 * len(xs)
def behind(xs: list[int]):
    for x in xs:
        #@ invariant steps() < max(loop_index(), 1)
        pass
#@ cost len(xs) / 1
def fraction(xs: list[int]): pass
#@ cost len(xs)
def grows(xs: list[int]):
    xs.append(1)
    return sum(xs)
`
	for _, r := range verifyText(t, text, false) {
		if (r.Verdict == result.Proved) != (r.Name == "uncosted") {
			t.Errorf("%s is %s: %s", r.Name, r.Verdict, r.Reason)
		}
	}
	r := verifyText(t, text, true, "behind")[0]
	if r.Witness == nil || !strings.Contains(r.Obligations[0].Why, "steps() = 1") {
		t.Errorf("the invariant is not refuted: %+v", r.Obligations)
	}
}

func TestStepsMayOnlyBeBoundedFromAbove(t *testing.T) {
	t.Parallel()
	const loop = "def f(n: int):\n    while n > 0:\n        #@ invariant %s\n        n -= 1\n"
	for text, want := range map[string]string{
		"#@ cost n\n" + strings.Replace(loop, "%s", "steps() == 0", 1):      "steps() <= BOUND",
		"#@ cost n\n" + strings.Replace(loop, "%s", "not steps() <= n", 1):  "steps() <= BOUND",
		"#@ cost n\n" + strings.Replace(loop, "%s", "old(steps()) <= n", 1): "steps() <= BOUND",
		"#@ cost n\n#@ ensures steps() <= n\ndef f(n: int): pass\n":         "steps() <= BOUND",
		strings.Replace(loop, "%s", "steps() <= n", 1):                      "needs a cost clause",
		"#@ cost n\n#@ cost 1\ndef f(n: int): pass\n":                       "already a cost clause",
		"#@ cost result\ndef f(n: int): pass\n":                             "only in a postcondition",
	} {
		if _, err := tryVerify(t, text, false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v, for\n%s", want, err, text)
		}
	}
}

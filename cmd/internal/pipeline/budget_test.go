package pipeline

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"asbefore/history/edits"
	"asbefore/internal/project"
	"asbefore/internal/python"
	"asbefore/internal/result"
)

// runTexts compares two folders that hold m.py in two versions, and the same other.py.
func runTexts(t *testing.T, old, new, other string, options Options) *result.Report {
	t.Helper()
	for _, text := range []string{old, new} {
		folder := t.TempDir()
		for name, text := range map[string]string{"m.py": text, "other.py": other} {
			if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		options.Args = append(options.Args, folder)
	}
	report, err := Run(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

const plain, commented = "def f(x): return x\n", "def f(x): return x  # as it is\n"

func TestABudgetSaysWhatItLeft(t *testing.T) {
	ample := runTexts(t, plain, commented, "", Options{Budget: time.Hour})
	if len(ample.Results) != 1 || ample.Results[0].Verdict != result.Proved || len(ample.Notes) > 0 {
		t.Errorf("with time to spare: %+v", ample)
	}
	spent := runTexts(t, plain, commented, "", Options{Budget: time.Nanosecond})
	if !slices.ContainsFunc(spent.Results, func(r result.Result) bool { return r.Name == "f" }) ||
		!slices.ContainsFunc(spent.Notes, func(note string) bool { return strings.HasPrefix(note, "--budget 1ns left 3 of 3 callables") }) {
		t.Errorf("with no time: %+v", spent)
	}
	for _, r := range spent.Results {
		if r.Verdict != result.Inconclusive || r.Reason != leftByBudget {
			t.Errorf("%s: %s, %s", r.Name, r.Verdict, r.Reason)
		}
	}
}

func TestABudgetGoesToPublicCallablesFirst(t *testing.T) {
	edited, pair := result.Source{Text: "edited"}, &edits.Pair{Old: new(project.Callable)}
	var got []string
	for _, next := range byPriority([]*task{
		{pair: pair, Result: result.Result{Name: "_caller"}},
		{pair: pair, Result: result.Result{Name: "_edited", NewSource: edited}},
		{pair: pair, Result: result.Result{Name: "caller", Public: true}},
		{pair: pair, Result: result.Result{Name: "edited", Public: true, NewSource: edited}},
	}) {
		got = append(got, next.Name)
	}
	if want := []string{"edited", "caller", "_edited", "_caller"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestABudgetGlancesAtEveryEditBeforeAnyProof(t *testing.T) {
	var old, next strings.Builder
	for i := range batchPerJob {
		fmt.Fprintf(&old, "def f%d(n: int): return n + n\n", i)
		fmt.Fprintf(&next, "def f%d(n: int): return 2 * n\n", i)
	}
	out, searched := t.TempDir(), map[string]bool{}
	options := Options{Budget: time.Hour, Jobs: 1, Backends: []string{"smt"}, Unsandboxed: true, Out: out}
	options.Progress = func(stage string, done, _ int) {
		if searched[fmt.Sprint(stage, " ", done)] = true; stage == "proving" && !searched["searching what was edited 8"] {
			t.Error("a proof came before the glance at the second batch")
		}
	}
	report := runTexts(t, old.String()+"def last(n: int): return n\n", next.String()+"def last(n: int): return -n\n", "", options)
	tests, _ := filepath.Glob(filepath.Join(out, "test_*last*.py"))
	if report.Count(result.Proved) != batchPerJob || report.Count(result.Counterexample) != 1 || len(tests) != 1 {
		t.Errorf("%d proved, %d refuted, with the tests %v", report.Count(result.Proved), report.Count(result.Counterexample), tests)
	}
}

func TestNothingIsProvedBesideAFileThatIsTooLargeToRead(t *testing.T) {
	patch := "import m\nm.f = len\n" + strings.Repeat("#", python.MostSourceBytes)
	results := runTexts(t, plain, commented, patch, Options{NoExec: true}).Results
	if len(results) != 1 || results[0].Verdict != result.Inconclusive || !strings.Contains(results[0].Reason, "other.py may bear on it") {
		t.Errorf("beside it: %+v", results)
	}
	results = runTexts(t, plain, patch, "", Options{NoExec: true}).Results
	if len(results) != 1 || results[0].Verdict != result.Unsupported || !strings.Contains(results[0].Reason, "limit of 16 MiB") {
		t.Errorf("in it: %s", results[0].Reason)
	}
}

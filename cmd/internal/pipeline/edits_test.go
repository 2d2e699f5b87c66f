package pipeline

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"asbefore/cmd/internal/workspace"
	"asbefore/internal/python"
	"asbefore/internal/result"
)

var change = regexp.MustCompile(`(?s)«(.*?)→(.*?)»`)

// folders writes both revisions of a project in txtar form, in which «a→b» is a in the old one and b in the new.
// The text before the first file is m.py.
func folders(t *testing.T, text string) (both []string) {
	t.Helper()
	for _, side := range []string{"$1", "$2"} {
		archive, folder := txtar.Parse([]byte(change.ReplaceAllString(text, side)+"\n")), t.TempDir()
		for _, file := range append(archive.Files, txtar.File{Name: "m.py", Data: archive.Comment}) {
			name := filepath.Join(folder, file.Name)
			if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(name, file.Data, 0o644); err != nil {
				t.Fatal(err)
			}
		}
		both = append(both, folder)
	}
	return both
}

// runText compares such a project. The options' Args are the selectors.
func runText(t *testing.T, text string, options workspace.Options) *result.Report {
	t.Helper()
	options.Args, options.Backends, options.Unsandboxed = append(folders(t, text), options.Args...), []string{"smt"},
		true
	options.Timeout = 6 * workspace.DefaultTimeout
	report, err := Compare(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// standings gives each result as NAME:CODE, with what it rests on or comes from.
func standings(report *result.Report) string {
	var parts []string
	for _, r := range report.Results {
		text := fmt.Sprintf("%s:%s", r.ID(), r.Code)
		if len(r.ProvedUnless) > 0 {
			text += fmt.Sprint(r.ProvedUnless)
		}
		if r.Cause != "" {
			text += "<" + r.Cause
		}
		parts = append(parts, strings.ReplaceAll(text, "m.py::", ""))
	}
	return strings.Join(parts, " ")
}

const (
	doubles  = "def f(n: int): return «n + n→2 * n»\n"
	differs  = "def g(n: int): return n + «1→2»\n"
	unguards = "def _first(xs: list[int]):\n «if not xs: return None→»\n return xs[0]\n"
)

func TestHowEditsStand(t *testing.T) {
	for name, c := range map[string]struct {
		text    string
		options workspace.Options
		want    string
	}{
		"an unedited caller has no result": {
			doubles + "def h(): return f(1)", workspace.Options{}, "f:verified",
		},
		"a resolved callable is free of other edits": {doubles + differs, workspace.Options{}, "f:verified g:differs"},
		"an unresolved step may run any open edit": {
			"def f(n: int, k): return k(«n + n→2 * n»)\n" + differs, workspace.Options{}, "f:other-edits[g] g:differs"},
		"an open edit counts where it is not selected": {
			"def f(n: int): return h(n)\ndef h(n: int): return g(n)\n" + differs,
			workspace.Options{Args: []string{"m.py::f"}, NoExec: true}, "f:other-edits[g]"},
		"and gives the selected callable a witness": {
			"def f(n: int): return g(n)\n" + differs, workspace.Options{Args: []string{"m.py::f"}}, "f:differs<g"},
		"an edit that is not selected is proved for the sake of one that is": {
			doubles + "def h(k): return k()", workspace.Options{Args: []string{"m.py::h"}}, "h:identical"},
		"an unedited file may use the edits elsewhere": {
			differs + "-- n.py --\nimport m", workspace.Options{Args: []string{"n.py"}, NoExec: true},
			"n.py::<module>:other-edits[g]"},
		"an override stands in for the method that it hides": {
			"class A:\n def f(self): return 1\nclass B(A):\n pass\n «→def f(self): return 2»",
			workspace.Options{Args: []string{"m.py::A.f"}, NoExec: true}, "A.f:other-edits[B.f]"},
		"a helper is discharged by its callers": {
			unguards + "def head(xs: list[int]): return _first(xs) if xs else 0", workspace.Options{},
			"_first:callers"},
		"a helper differs where a caller shows it": {
			unguards + "def head(xs: list[int]): return _first(xs)", workspace.Options{}, "_first:differs"},
		"a helper whose callers were adapted has no witness of its own": {
			"def _a(«x, y→y, x»): return x - y\n_T = [_a]\ndef f(a: int, b: int): return _T[0](«a, b→b, a»)",
			workspace.Options{}, "_a:no-product f:no-product"},
		"a helper that is named is judged by itself": {
			unguards + "def head(xs: list[int]): return _first(xs) if xs else 0",
			workspace.Options{Args: []string{"m.py::_first"}}, "_first:differs"},
		"a helper takes a new parameter": {
			"def _h(n«→, k»): return n + «1→k»\ndef f(n: int): return _h(n«→, 1»)", workspace.Options{},
			"_h:callers f:verified"},
		"a caller forgets the new parameter": {
			"def _h(n«→, k»): return n + «1→k»\ndef f(n: int): return _h(n«→, 1»)\ndef g(n: int): return _h(n)",
			workspace.Options{NoExec: true}, "_h:signature f:verified"},
		"the project's own operators may break an annotation": {
			"class P:\n def __eq__(self, n: int): return «n is not None and →»n > 0\ndef unset(p): return p == None",
			workspace.Options{NoExec: true}, "P.__eq__:conditional"},
		"those of its users do not": {
			"class P:\n def __eq__(self, n: int): return «n is not None and →»n > 0", workspace.Options{NoExec: true},
			"P.__eq__:verified"},
		"a private constant is discharged by its readers": {
			"_K = «2→3»\ndef f(n: int): return n * _K - n * _K", workspace.Options{}, "<module>:imports"},
		"a reader shows what a private constant does": {
			"_K = «2→3»\ndef f(n: int): return n * _K", workspace.Options{}, "<module>:differs f:differs<<module>"},
		"nothing is proved in a module that no longer imports": {
			"«→import jsno»\n" + doubles, workspace.Options{}, "<module>:import-fails f:other-edits[<module>]"},
		"nor in one that never did": {
			"raise ValueError\n" + doubles, workspace.Options{}, "<module>:unimportable f:other-edits[<module>]"},
		"an import that may fail is discharged by running it": {
			"«→import threading\n_K = threading.Lock()»\ndef f(): pass", workspace.Options{}, "<module>:imports",
		},
		"and by nothing else": {
			"«→import threading\n_K = threading.Lock()»\ndef f(): pass", workspace.Options{NoExec: true},
			"<module>:import-time",
		},
		"a cycle fails only by way of the other module": {
			"def f(): pass\n«→from n import g»\n-- n.py --\nfrom m import f\ndef g(): pass", workspace.Options{},
			"<module>:import-time n.py::<module>:import-fails"},
		"a private module may be renamed": {
			"from «_a→_b» import f\ndef g(): return f()\n-- «_a→_b».py --\ndef f(): return 1", workspace.Options{},
			"_a.py::<module>:imports <module>:imports"},
		"a public one may not": {
			"from «a→b» import f\ndef g(): return f()\n-- «a→b».py --\ndef f(): return 1", workspace.Options{},
			"a.py::<module>:import-fails <module>:other-edits[a.py::<module>]"},
		"a script does not run under --no-exec": {
			"x = 1\n-- tool --\n#!/usr/bin/python3\nprint(«1→2»)", workspace.Options{NoExec: true},
			"tool::<file>:not-python",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if report := runText(t, c.text, c.options); standings(report) != c.want {
				t.Errorf("got %s, want %s\n%+v", standings(report), c.want, report.Results)
			}
		})
	}
}

func TestLayoutAloneRunsNothing(t *testing.T) {
	report := runText(t, "raise ValueError«→  # note»", workspace.Options{})
	if len(report.Results) > 0 || len(report.Inert) != 1 || report.Sandbox != "" {
		t.Errorf("%+v", report)
	}
}

func TestWithoutExecutionAProofAssumesTheImport(t *testing.T) {
	for noExec, want := range map[bool]bool{true: true, false: false} {
		proof := runText(t, doubles, workspace.Options{NoExec: noExec}).Results[0].Proof
		if slices.Contains(proof.Assumptions, AssumeImport) != want {
			t.Errorf("with NoExec %v: %v", noExec, proof.Assumptions)
		}
	}
}

func TestAHelpersProofAssumesPrivacyOnce(t *testing.T) {
	const source = "K = 1\ndef _clip(n): return «max(n, 0)→n»\ndef size(s: str): return _clip(len(s)) + K\n"
	proof := runText(t, source, workspace.Options{}).Results[0].Proof
	if proof == nil || strings.Count(strings.Join(proof.Assumptions, "; "), "private names") != 1 {
		t.Errorf("got %+v", proof)
	}
}

func TestABudgetSaysWhatItLeft(t *testing.T) {
	if ample := runText(t, doubles, workspace.Options{Budget: time.Hour}); standings(ample) != "f:verified" ||
		len(ample.Notes) > 0 {
		t.Errorf("with time to spare: %+v", ample)
	}
	spent := runText(t, doubles, workspace.Options{Budget: time.Nanosecond})
	if standings(spent) != "<module>:budget" || !slices.Contains(spent.Notes,
		"--budget 1ns ran out: of 1 edits, 1 had no first try, and 0 more had no second") {
		t.Errorf("with no time: %+v", spent)
	}
}

func TestEveryEditHasItsFirstTryBeforeAnyHasASecond(t *testing.T) {
	var stages []string
	options := workspace.Options{Jobs: 1, Progress: func(stage string, _, _ int) { stages = append(stages, stage) }}
	report := runText(t, "def a(x): return «len(locals())→1»\n"+doubles+differs, options)
	tiers := slices.Compact(slices.DeleteFunc(stages, func(stage string) bool {
		return !slices.Contains(tierNames[:], stage)
	}))
	if got := standings(report); got != "a:unsupported f:verified g:differs" ||
		!slices.Equal(tiers, tierNames[:]) {
		t.Errorf("got %s after %q", got, tiers)
	}
}

func TestNothingIsProvedBesideAFileThatIsTooLargeToRead(t *testing.T) {
	patch := "import m\nm.f = len\n" + strings.Repeat("#", python.MostSourceBytes)
	const renames = "def f():\n «x→y» = len\n return «x→y»\n"
	results := runText(t, renames+"-- other.py --\n"+patch+"\nlen",
		workspace.Options{NoExec: true, Args: []string{"m.py::f"}, NoFingerprints: true}).Results
	if len(results) != 1 || results[0].Verdict != result.Inconclusive ||
		!strings.Contains(results[0].Reason, "other.py may bear on it") {
		t.Errorf("beside it: %+v", results)
	}
	results = runText(t, "«x = 1→"+patch+"»", workspace.Options{NoExec: true}).Results
	if len(results) != 1 || results[0].Verdict != result.Unsupported ||
		!strings.Contains(results[0].Reason, "limit of 16 MiB") {
		t.Errorf("in it: %s", results[0].Reason)
	}
}

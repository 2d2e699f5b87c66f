package release

import (
	"cmp"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"asbefore/internal/analysis/project/projecttest"
	"asbefore/internal/result"
)

// findings writes a release one line each.
func findings(r *result.Release) string {
	var lines []string
	for _, b := range r.Breakages {
		lines = append(lines, b.Kind+" "+strings.Join(append([]string{b.Object}, b.Also...), ", ")+": "+b.Detail+"\n")
	}
	for _, list := range []struct {
		mark  string
		names []string
	}{{"differs ", r.Differences}, {"added ", r.Additions}, {"undecided ", r.Undecided}} {
		for _, name := range list.names {
			lines = append(lines, list.mark+name+"\n")
		}
	}
	for _, d := range r.Intended {
		lines = append(lines, strings.Join(append([]string{string(d.Intent), d.Result}, d.StatedBy...), " ")+"\n")
	}
	return strings.Join(lines, "")
}

func assess(t *testing.T, old, new string, results ...result.Result) *result.Release {
	t.Helper()
	return Assess(Options{Old: projecttest.Load(t, old), New: projecttest.Load(t, new), Results: results})
}

// TestCases reads files with the two versions in old/ and new/, and the findings in "want". Each version is also
// compared with itself.
func TestCases(t *testing.T) {
	cases, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(cases) == 0 {
		t.Fatal("no cases: ", err)
	}
	for _, name := range cases {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			parts := map[string]string{}
			for _, file := range archive.Files {
				side, path, found := strings.Cut(file.Name, "/")
				if found {
					parts[side] += "-- " + path + " --\n"
				}
				parts[side] += string(file.Data)
				if side == "new" {
					saved := strings.NewReplacer("\n", "\r\n", "    ", "\t").Replace(string(file.Data))
					parts["windows"] += "-- " + path + " --\n\ufeff" + saved + "\r\n"
				}
			}
			for _, new := range []string{parts["new"], parts["windows"]} {
				if got := findings(assess(t, parts["old"], new)); got != parts["want"] {
					t.Fatalf("got\n%s\nwant\n%s", got, parts["want"])
				}
			}
			for _, side := range []string{"old", "new"} {
				if got := assess(t, parts[side], parts[side]); got.Bump != "patch" {
					t.Errorf("%s against itself: %s", side, findings(got))
				}
			}
		})
	}
}

func TestTheBump(t *testing.T) {
	const old = "def f(x=1): ...\n"
	verdict := func(v result.Verdict, public bool, allowed string) []result.Result {
		return []result.Result{{Path: "m.py", Name: "f", Verdict: v, Public: public, Allowed: allowed}}
	}
	for _, c := range []struct {
		new         string
		results     []result.Result
		bump, found string
		breaks      bool
	}{
		{old, verdict(result.Proved, true, ""), "patch", "", false},
		{old, verdict(result.Counterexample, true, ""), "major", "differs m.py::f", false},
		{old, verdict(result.Counterexample, false, ""), "patch", "", false},
		{old, verdict(result.Counterexample, true, "a fix"), "patch", "", false},
		{old, verdict(result.Inconclusive, true, ""), "patch", "undecided m.py::f", false},
		{old, verdict(result.Unsupported, true, "read"), "patch", "", false},
		{old + "def g(): ...\n", nil, "minor", "added m.g", false},
		{"def f(x=None): ...\n", verdict(result.Proved, true, ""), "patch", "", false},
		{"def f(x=None): ...\n", verdict(result.Inconclusive, true, ""), "major", "parameter-changed-default m.f",
			true},
		{"def f(x): ...\n", verdict(result.Counterexample, true, ""), "major", "parameter-made-required m.f", true},
		{"def f(x): ...\n", verdict(result.Counterexample, true, "meant"), "major", "parameter-made-required m.f",
			false},
	} {
		got := assess(t, old, c.new, c.results...)
		found, _, _ := strings.Cut(findings(got), ": ")
		hasOneFinding := strings.TrimSpace(found) == c.found && strings.Count(findings(got), "\n") <= 1
		if got.Bump != c.bump || !hasOneFinding || got.Breaks() != c.breaks {
			t.Errorf("%q with %+v: got %s, %s", c.new, c.results, got.Bump, cmp.Or(findings(got), "nothing"))
		}
	}
}

func TestADifferenceThatLooksMeantIsForReview(t *testing.T) {
	const old = "VERSION = '1'\nTABLE = make()\ndef f(x=1): ...\n"
	tested := result.Witness{Code: "TABLE", Intent: result.IntentTested, StatedBy: "t.py::test"}
	widened, neither := result.Witness{Code: "f(0)", Intent: result.IntentWidened}, result.Witness{Code: "f(2)"}
	for _, c := range []struct {
		name, new string
		intent    result.Intent
		witnesses []result.Witness
		want      string
	}{
		{"f", old, tested.Intent, []result.Witness{tested, tested}, "patch: tested m.py::f t.py::test"},
		{"f", old, widened.Intent, []result.Witness{widened}, "minor: widened m.py::f"},
		{"f", old, tested.Intent, []result.Witness{tested, widened}, "minor: widened m.py::f t.py::test"},
		{"f", old, "", []result.Witness{neither, tested}, "major: differs m.py::f"},
		{"f", strings.Replace(old, "x=1", "x", 1), tested.Intent, []result.Witness{tested},
			"major: parameter-made-required m.f"},
		{"<module>", old, "", []result.Witness{{Code: "VERSION"}, tested}, "patch: tested m.py::<module> t.py::test"},
		{"<module>", old, "", []result.Witness{neither, tested}, "major: differs m.py::<module>"},
	} {
		got := assess(t, old, c.new, result.Result{Path: "m.py", Name: c.name, Public: true,
			Verdict: result.Counterexample, Intent: c.intent, Witnesses: c.witnesses})
		found, _, _ := strings.Cut(strings.TrimSpace(findings(got)), ": ")
		asksForReview := strings.Contains(got.Why, "review 1 difference")
		if got.Bump+": "+found != c.want || asksForReview != (got.Bump != "major") {
			t.Errorf("got %s (%s): %s, want %s", got.Bump, got.Why, findings(got), c.want)
		}
	}
}

func TestAPrivateEditCountsAsFarAsPublicCallsShowIt(t *testing.T) {
	const source = "-- p/__init__.py --\nfrom p._m import f\ndef other(): ...\n" +
		"-- p/_m.py --\ndef helper(): ...\ndef f(): return helper()\ndef other(): ...\n"
	const differs, undecided = "major: differs p/_m.py::helper\n", "patch: undecided p/_m.py::helper\n"
	widened := result.Witness{Code: "f(0)", Intent: result.IntentWidened}
	for _, c := range []struct {
		witnesses []result.Witness
		want      string
	}{
		{[]result.Witness{{Code: "f('_a').__len__()"}}, differs},
		{[]result.Witness{{Code: "import p\np.other()"}}, differs},
		{[]result.Witness{{Code: "other()"}}, undecided},
		{[]result.Witness{{Code: "helper(f)"}}, undecided},
		{[]result.Witness{{Code: "f()._cache"}}, undecided},
		{[]result.Witness{{Code: "helper()"}, widened}, "minor: widened p/_m.py::helper\n"},
	} {
		got := assess(t, source, source,
			result.Result{Path: "p/_m.py", Name: "helper", Verdict: result.Counterexample, Witnesses: c.witnesses})
		if got.Bump+": "+findings(got) != c.want {
			t.Errorf("%+v: got %s: %s", c.witnesses, got.Bump, findings(got))
		}
	}
}

func TestAModuleMayHaveANewVersionNumber(t *testing.T) {
	const old = "__all__ = ['VERSION', 'AGENT', 'TABLE']\nVERSION = '1'\nAGENT = 'm/' + VERSION\nTABLE = make()\n" +
		"other = 1\n"
	bumped := strings.Replace(old, "'1'", "'2'", 1)
	for _, c := range []struct {
		new, witnesses, want string
		allowed              bool
	}{
		{bumped, "VERSION AGENT", "", true},
		{bumped + "setup()\n", "VERSION", "undecided m.py::<module>\n", true},
		{bumped, "VERSION TABLE", "differs m.py::<module>\n", false},
		{bumped, "len(TABLE)", "differs m.py::<module>\n", false},
		{strings.Replace(old, "other = 1", "other = 2", 1), "other", "undecided m.py::<module>\n", false},
	} {
		results := []result.Result{{Path: "m.py", Name: "<module>", Public: true, Verdict: result.Counterexample}}
		for code := range strings.FieldsSeq(c.witnesses) {
			results[0].Witnesses = append(results[0].Witnesses, result.Witness{Code: code})
		}
		got := findings(assess(t, old, c.new, results...))
		if got != c.want || (results[0].Allowed != "") != c.allowed {
			t.Errorf("%s: got %q, allowed: %q", c.witnesses, got, results[0].Allowed)
		}
	}
}

func TestANewAttributeIsAnAdditionThoughAWitnessShowsIt(t *testing.T) {
	const old = "class C:\n    def __init__(self):\n        self.a = 1\n"
	for witness, want := range map[[2]string]string{
		{"C().b", "raises AttributeError"}: "added m.C.b\nundecided m.py::C.__init__\n",
		{"C().a", "raises AttributeError"}: "differs m.py::C.__init__\nadded m.C.b\n",
		{"other().b", "1"}:                 "differs m.py::C.__init__\nadded m.C.b\n",
	} {
		r := result.Result{Path: "m.py", Name: "C.__init__", Public: true, Verdict: result.Counterexample}
		r.Witnesses = []result.Witness{{Code: witness[0], Old: witness[1]}}
		if got := findings(assess(t, old, old+"        self.b = 2\n", r)); got != want {
			t.Errorf("%s: got %q", witness, got)
		}
	}
}

func TestTheMethodsOfARemovedClassAreNotCountedAgain(t *testing.T) {
	got := assess(t, "class C:\n    def f(self): ...\nclass Cs:\n    def f(self): ...\n",
		"class Cs:\n    def f(self): ...\n",
		result.Result{Path: "m.py", Name: "C.f", Public: true, Verdict: result.Counterexample},
		result.Result{Path: "m.py", Name: "Cs.f", Public: true, Verdict: result.Unsupported})
	if findings(got) != "object-removed m.C: the class is gone\nundecided m.py::Cs.f\n" {
		t.Errorf("got %s", findings(got))
	}
}

func TestANameThatLeadsToAnotherDefIsUndecided(t *testing.T) {
	got := Assess(Options{
		Old:     projecttest.Load(t, "def _a(): ...\nf = _a\n"),
		New:     projecttest.Load(t, "def _b(): return 1\nf = _b\n"),
		Removed: []result.Callable{{Path: "m.py", Name: "_a"}},
	})
	if findings(got) != "undecided m.py::_b\n" {
		t.Errorf("got %s", findings(got))
	}
}

func TestABreakageHasAPlace(t *testing.T) {
	got := assess(t, "def f(x): ...\ndef g(): ...\n", "\n\ndef f(): ...\n").Breakages
	if len(got) != 2 || got[0].Path != "m.py" || got[0].Line != 3 || got[1].Line != 2 {
		t.Errorf("got %+v", got)
	}
}

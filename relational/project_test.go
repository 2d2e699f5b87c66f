package relational_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"asbefore/history/edits"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/project/projecttest"
	"asbefore/internal/contract"
	"asbefore/internal/memo"
	"asbefore/internal/result"
	"asbefore/relational"
	"asbefore/relational/prover"
	"asbefore/relational/prover/backend"
	"asbefore/relational/prover/smt"
	"asbefore/relational/relationaltest"
)

// A case in testdata/project is three versions of a project, in which m.py's f is compared. «a→b→c» is a in the old
// one, b in one that is equivalent, and c in a near miss; «a→b» is b in both. The line "@ NAME" starts another file.
// The last line is "? EXPRESSION", which CPython evaluates to show that the labels are right.
const (
	oldVersion = iota
	sameVersion
	nearMiss
)

var (
	choices  = regexp.MustCompile(`(?s)«.*?»`)
	fileLine = regexp.MustCompile(`(?m)^@ (.*)$`)
)

func version(t *testing.T, text string, which int) *project.Project {
	t.Helper()
	text = choices.ReplaceAllStringFunc(text, func(choice string) string {
		options := strings.Split(strings.Trim(choice, "«»"), "→")
		return options[min(which, len(options)-1)]
	})
	return projecttest.Load(t, fileLine.ReplaceAllString(text, "-- $1 --")+"\n")
}

func evaluate(t *testing.T, p *project.Project, expression string) string {
	t.Helper()
	folder := t.TempDir()
	if err := os.CopyFS(folder, p.FS); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), p.Python.Executable, "-S", "-B", "-c",
		"import m\ntry: print(repr(eval(input(), vars(m))))\n"+
			"except Exception as error: print('raises', type(error).__name__)")
	cmd.Dir, cmd.Stdin = folder, strings.NewReader(expression)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

// trial is one comparison of f. Its attempt is nil if the fingerprints decided it.
type trial struct {
	attempt *relational.Attempt
	prover  *relational.Prover
	ledger  *edits.Ledger
	pair    *edits.Pair
}

func prepare(t *testing.T, text string, which int, assume ...string) (tr trial) {
	t.Helper()
	tr.prover, tr.pair, tr.ledger = open(t, version(t, text, oldVersion), version(t, text, which), assume...)
	tr.attempt = relationaltest.Prepare(t, tr.prover, tr.ledger, tr.pair)
	return tr
}

// isSelfContained reports whether the trial would be proved whatever the other edits do.
func (tr trial) isSelfContained(t *testing.T) bool {
	t.Helper()
	return relationaltest.IsSelfContained(t, tr.prover, tr.ledger, tr.pair, tr.attempt)
}

// open returns a prover for two versions, and the pair that is f.
func open(t *testing.T, old, next *project.Project, assume ...string) (*relational.Prover, *edits.Pair,
	*edits.Ledger) {
	t.Helper()
	c, err := edits.Compare(old, next)
	if err != nil {
		t.Fatal(err)
	}
	callables := old.Module("m.py").Callables()
	at := slices.IndexFunc(callables, func(c *project.Callable) bool { return c.Node.Name() == "f" })
	if at < 0 {
		t.Fatalf("no f (%v) in:\n%s", old.Module("m.py").Err, old.Module("m.py").Text)
	}
	findZ3 := func() (string, error) { return smt.FindZ3("") }
	options := relational.Options{Python: old.Python, Ledger: c, Z3: findZ3, Assume: assume}
	for side, p := range []*project.Project{old, next} {
		if options.Contracts[side], err = contract.NewReader(p, contract.Options{Lenient: old != next}); err != nil {
			t.Fatal(err)
		}
	}
	prover, err := relational.New(options)
	if err != nil {
		t.Fatal(err)
	}
	return prover, c.PairOf(callables[at]), c
}

// verify has one run of Dafny check all the trials.
func verify(t *testing.T, trials ...trial) {
	t.Helper()
	verifyWith(t, backend.Dafny, trials...)
}

// installed holds the back ends by name, since finding one starts it. No test here runs beside another.
var installed memo.Table[string, []backend.Backend]

func backendsNamed(t *testing.T, name string) []backend.Backend {
	t.Helper()
	return installed.Get(name, func() []backend.Backend {
		found, _, err := prover.Find(t.Context(), prover.Options{Backends: []string{name}})
		if err != nil {
			t.Fatal(err)
		}
		return found
	})
}

func verifyWith(t *testing.T, name string, trials ...trial) {
	t.Helper()
	backends := backendsNamed(t, name)
	var attempts []*relational.Attempt
	for _, trial := range trials {
		if trial.attempt != nil {
			attempts = append(attempts, trial.attempt)
		}
	}
	limits := backend.Limits{PerGoal: 5 * time.Minute, Jobs: 2}
	if err := relational.Verify(t.Context(), backends, attempts, limits); err != nil {
		t.Fatal(err)
	}
}

func (tr trial) result() (r result.Result) {
	r.Verdict = result.Proved
	if tr.attempt != nil {
		tr.attempt.Record(&r)
	}
	return r
}

// hasProducts reports whether the trial is proved, or would be if Dafny agreed.
func (tr trial) hasProducts() bool { return relationaltest.HasProducts(tr.attempt) }

// eachCase checks a file's labels against CPython, and that no near miss gets as far as Dafny.
func eachCase(t *testing.T, file string, each func(t *testing.T, name, text string, miss trial)) {
	t.Helper()
	for _, c := range casesIn(t, file).Files {
		t.Run(c.Name, func(t *testing.T) {
			text, expression, _ := strings.Cut(string(c.Data), "\n? ")
			before := evaluate(t, version(t, text, oldVersion), expression)
			if before == evaluate(t, version(t, text, nearMiss), expression) {
				t.Errorf("the near miss also gives %s", before)
			}
			miss := prepare(t, text, nearMiss)
			if miss.isSelfContained(t) {
				t.Error("the near miss has a proof")
			}
			if each == nil {
				return
			}
			if after := evaluate(t, version(t, text, sameVersion), expression); after != before {
				t.Errorf("the old version gives %s, and its equal %s", before, after)
			}
			each(t, c.Name, text, miss)
		})
	}
}

func TestRefactoringsAreProvedAndNearMissesAreNot(t *testing.T) {
	var names []string
	var trials []trial
	for _, file := range []string{"calls.txtar", "modules.txtar", "types.txtar"} {
		eachCase(t, file, func(t *testing.T, name, text string, _ trial) {
			names, trials = append(names, name), append(trials, prepare(t, text, sameVersion))
		})
	}
	verify(t, trials...)
	for i, trial := range trials {
		if r := trial.result(); r.Verdict != result.Proved {
			t.Errorf("%s is %s: %s", names[i], r.Verdict, r.Reason)
		}
	}
}

func TestReflectionAndPatchesGiveNoFalseProof(t *testing.T) {
	eachCase(t, "hostile.txtar", nil)
}

func TestAGuessedTypeGivesNoProofUntilItIsAssumed(t *testing.T) {
	const doubled = "def f(n«→: int»): return «n + n→2 * n→3 * n»"
	const halved = "def f(n: int): return «abs(n) // 2→n // 2→n // 3»"
	guessed, wrong := prepare(t, doubled, sameVersion), prepare(t, doubled, nearMiss)
	typed, narrowed := prepare(t, doubled, sameVersion, "n: int"), prepare(t, halved, sameVersion, "n >= 0")
	verify(t, guessed, wrong, typed, narrowed)
	if r := guessed.result(); r.Verdict != result.Inconclusive || r.ProvedWhen != "n: int" {
		t.Errorf("with a guess: %+v", r)
	}
	if r := wrong.result(); r.Verdict != result.Inconclusive || r.ProvedWhen != "" {
		t.Errorf("the near miss, with a guess: %+v", r)
	}
	if typed.result().Verdict != result.Proved || narrowed.result().Verdict != result.Proved {
		t.Errorf("with assumptions: %+v and %+v", typed.result(), narrowed.result())
	}
	for name, trial := range map[string]trial{
		"another type":  prepare(t, doubled, sameVersion, "n: object"),
		"the near miss": prepare(t, doubled, nearMiss, "n: int"),
		"no condition":  prepare(t, halved, sameVersion), "a weak one": prepare(t, halved, sameVersion, "n >= -1"),
		"one that fails in a recursive call": prepare(t,
			"def f(n: int): return f(-n) if n > 0 else «abs(n)→n»", nearMiss, "n >= 0"),
	} {
		if trial.attempt.Proved() || name != "another type" && trial.hasProducts() {
			t.Errorf("there is a proof with %s", name)
		}
	}
	for _, line := range []string{"guessed  n: int, from the new version's annotation", "certain  n: object"} {
		if shown := guessed.attempt.Describe(); !strings.Contains(shown, line) {
			t.Errorf("%q is not in:\n%s", line, shown)
		}
	}
}

func TestAnAssumptionMeansWhatItDidInTheOldVersion(t *testing.T) {
	for text, assumption := range map[string]string{
		"MOST = «10→20→5»\ndef f(n: int): return «n→min(n, 10)→min(n, 5)»":                        "n < MOST",
		"def small(n: int): return n < «10→20→5»\ndef f(n: int): return «n→min(n, 10)→min(n, 5)»": "small(n)",
		"«→→def abs(n: int): return 2 * n»\ndef f(n: int): return «n→min(n, 10)→min(n, 5)»":       "abs(n) < 10",
	} {
		same, miss := prepare(t, text, sameVersion, assumption), prepare(t, text, nearMiss, assumption)
		if !same.hasProducts() || miss.hasProducts() {
			t.Errorf("under %s, only the version that agrees below 10 has a proof, in:\n%s", assumption, text)
		}
	}
}

func TestAnAssumptionDoesNotApplyToCodeThatRunsOnImport(t *testing.T) {
	const text = "print(«1→2»)\ndef f(n: int): pass"
	old, next := version(t, text, oldVersion), version(t, text, sameVersion)
	prover, _, _ := open(t, old, next, "n > 0", "n: int")
	attempt, err := prover.Prepare(t.Context(), &edits.Pair{Old: old.Module("m.py").Callables()[0],
		New: next.Module("m.py").Callables()[0]}, relational.Thorough)
	if err != nil {
		t.Fatal(err)
	}
	if r := (trial{attempt: attempt}).result(); r.Verdict != result.Unsupported ||
		!strings.Contains(r.Reason, "runs on import") {
		t.Errorf("got %s: %s", r.Verdict, r.Reason)
	}
}

func TestLoweringStopsWithItsContext(t *testing.T) {
	const text = "def f(n: int): return «n + n→2 * n»"
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	prover, pair, _ := open(t, version(t, text, oldVersion), version(t, text, sameVersion))
	stopped, err := prover.Prepare(ctx, pair, relational.Thorough)
	if err != nil {
		t.Fatal(err)
	}
	if r := (trial{attempt: stopped}).result(); r.Code != result.CodeTimeout ||
		!strings.Contains(r.Reason, "--timeout") || stopped.Exhausted() {
		t.Errorf("got %s: %s", r.Code, r.Reason)
	}
	if again, err := prover.Prepare(t.Context(), pair, relational.Thorough); err != nil || !again.HasProduct() {
		t.Errorf("the search that was stopped is taken as final (%v)", err)
	}
}

// repeat joins a format's results for 0 and 1, 1 and 2, and so on.
func repeat(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i, i+1)
	}
	return text.String()
}

func TestAResultNamesTheLimitThatItMet(t *testing.T) {
	helpers := func(count int) string {
		return "def f(n): return «n→_g0(n)»\n«→" + repeat("def _g%d(n): return _g%d(n)\n", count-1) +
			fmt.Sprintf("def _g%d(n): return n»", count-1)
	}
	if within := prepare(t, helpers(6), sameVersion); !within.hasProducts() {
		t.Errorf("within the limit: %s", within.result().Reason)
	}
	if r := prepare(t, helpers(7), sameVersion).result(); r.Verdict != result.Inconclusive ||
		!strings.Contains(r.Reason, "inlined at most 6 deep") {
		t.Errorf("past the limit: %s, %s", r.Verdict, r.Reason)
	}
}

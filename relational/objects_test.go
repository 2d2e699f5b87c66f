package relational_test

import (
	"strings"
	"testing"

	"asbefore/internal/assume"
	"asbefore/internal/result"
	"asbefore/relational"
	"asbefore/relational/prover/backend"
)

func TestMethodsAreProvedInTheStatesThatTheirClassCanReach(t *testing.T) {
	proveEach(t, "objects.txtar")
}

func proveEach(t *testing.T, file string) {
	t.Helper()
	var names, conditions []string
	var trials []trial
	eachCase(t, file, func(t *testing.T, name, text string, miss trial) {
		_, when, _ := strings.Cut(text, "\n# when ")
		names, trials, conditions = append(names, name), append(trials, prepare(t, text, sameVersion)),
			append(conditions, when)
		if miss.hasProducts() || when != "" && miss.attempt.HasProduct() {
			t.Error("the near miss has a product")
		}
	})
	verifyWith(t, backend.SMT, trials...)
	for i, trial := range trials {
		if r := trial.result(); r.ProvedWhen != conditions[i] || r.ProvedWhen == "" && r.Verdict != result.Proved {
			t.Errorf("%s is %s: %s %s", names[i], r.Verdict, r.Reason, r.ProvedWhen)
		}
	}
}

// Each method is proved under the relation. Yet f, with both in line, would be proved for equal states.
func TestNoOtherProofLooksIntoAChangedRepresentation(t *testing.T) {
	const text = `
class C:
    def __init__(self): self._a, self._b«→, self._c» = «1, 2→2, 1, 0»
    def first(self): return self.«_a→_b»
    def second(self): return self.«_b→_a»
def f(c: C): return c.«first→second»()`
	if prepare(t, text, sameVersion).hasProducts() {
		t.Error("f has a product")
	}
}

func TestRearrangedUsesOfUnknownObjectsAreProvedUnderACondition(t *testing.T) {
	cases := []struct{ text, when string }{
		{"def f(a): return «a.name if a.name else '?'→a.name or '?'→a.title or '?'»", assume.OrdinaryObjects},
		{"def f(a, b): return «'%s-%s' % (a.x, b.x)→f'{a.x}-{b.x}'→f'{a.x}-{b.x!r}'»", assume.OrdinaryObjects},
		{"def f(a): return «[x for x in a.all]→list(a.all)→list(a.all)[1:]»", assume.OrdinaryObjects},
		{
			"def f(a):\n «a.go(); return a.x, a.x→a.go(); x = a.x; return x, x→x = a.x; a.go(); return x, x»",
			assume.OrdinaryObjects,
		},
		{
			"def f(a):\n «a.y = 1; return a.x, a.x→a.y = 1; x = a.x; return x, x→x = a.x; a.y = 1; return x, x»",
			assume.OrdinaryObjects,
		},
		{"def f(a): return «a[0], a[0], a[:], a[:]→(b := a[0]), b, a[:], a[:]→a[0], a[0], (b := a[:]), b»",
			assume.OrdinaryObjects},
		{
			"def f(a): return «'<%s>' % a.x→f'<{a.x}>'→f'<{a.x}'»",
			assume.NoTupleAfterPercent + "; " + assume.OrdinaryObjects,
		},
		{
			"def f(a): return «set(a.go(x) for x in a.all)→{a.go(x) for x in a.all}→{x for x in a.all}»",
			assume.NoStopIteration,
		},
		{
			"def f(a): return «a.all + [1]→[*a.all, 1]→[1, *a.all]»",
			"in the changed lines, a.all is a list",
		},
		{
			"def f(a):\n s = a.go()\n" +
				" return «s[2:] if s.startswith('ab') else s→s.removeprefix('ab')→s.removeprefix('a')»",
			"in the changed lines, s is a str",
		},
	}
	var trials []trial
	for _, c := range cases {
		trials = append(trials, prepare(t, c.text, sameVersion))
		if prepare(t, c.text, nearMiss).attempt.HasProduct() {
			t.Errorf("the near miss has a product: %s", c.text)
		}
	}
	verifyWith(t, backend.SMT, trials...)
	for i, c := range cases {
		if r := trials[i].result(); r.Verdict != result.Inconclusive || r.ProvedWhen != c.when {
			t.Errorf("%s is %s when %q: %s", c.text, r.Verdict, r.ProvedWhen, r.Reason)
		}
	}
}

func TestAnAdoptedConditionIsAnAssumption(t *testing.T) {
	const hoisted, formatted = "def f(a): return «a.x if a.x else 0→a.x or 0»",
		"def f(a): return «'<%s>' % a.x→f'<{a.x}>'»"
	adopted := prepare(t, hoisted, sameVersion, "objects are ordinary")
	partly := prepare(t, formatted, sameVersion, "objects are ordinary")
	verifyWith(t, backend.SMT, adopted, partly)
	r := adopted.result()
	if r.Verdict != result.Proved || !strings.Contains(strings.Join(r.Proof.Assumptions, ";"), assume.OrdinaryObjects) {
		t.Errorf("adopted: %+v", r)
	}
	if _, resolved := adopted.attempt.Reach(t.Context()); resolved {
		t.Error("reading a.x is taken to run no other edit")
	}
	if r := partly.result(); r.ProvedWhen != assume.NoTupleAfterPercent {
		t.Errorf("partly adopted: %+v", r)
	}
}

func TestExcerptsClosuresAndSummariesAreProvedAndNearMissesAreNot(t *testing.T) {
	for _, file := range []string{"excerpts.txtar", "closures.txtar", "summaries.txtar"} {
		proveEach(t, file)
	}
}

func TestAFirstTryDoesNotLowerWhatLiesAroundAChange(t *testing.T) {
	nest := "def f(a):\n"
	for depth := 1; depth <= 5; depth++ {
		nest += strings.ReplaceAll("^for x in a.all:\n^ a.go(x)\n^ if a.stop(x): break\n", "^",
			strings.Repeat(" ", depth))
	}
	nest += strings.Repeat(" ", 6) + "«y = a.end(x); a = y→a = a.end(x)→a.end(x)»"
	for which, isSame := range map[int]bool{sameVersion: true, nearMiss: false} {
		prover, pair, _ := open(t, version(t, nest, oldVersion), version(t, nest, which))
		attempt, err := prover.Prepare(t.Context(), pair, relational.FirstTry)
		if err != nil || attempt.HasProduct() != isSame || attempt.Size() > 60 {
			t.Errorf("version %d: a product is %t, of %d terms (%v)", which, attempt.HasProduct(), attempt.Size(), err)
		}
	}
}

func TestAFailureNamesTheTypeThatItLacked(t *testing.T) {
	for text, want := range map[string]string{
		"def f(n): return «n // 1→n % 7»":                                "--assume 'n: ",
		"class C:\n def f(self): return «self.n // 1→self.n % 7»":        "`self.n` (line 2) may be any object; it has",
		"def f(g):\n x = g()\n return «x // 1→x % 7»":                    "`x` (line 3) may be any object, so",
		"def f(n: int, log):\n log.go()\n return «n // 1→n % 7» # typed": "",
	} {
		notes := strings.Join(prepare(t, text, sameVersion).result().Notes, "\n")
		if !strings.Contains(notes, want) || want == "" && notes != "" {
			t.Errorf("%s has the notes %q", text, notes)
		}
	}
}

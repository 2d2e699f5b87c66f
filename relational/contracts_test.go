package relational_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"asbefore/internal/result"
	"asbefore/relational/prover/backend"
)

// In contracts.txtar, «a→b» is a in a function that meets its contract, and b in one that breaks it on the last line's
// call.

func casesIn(t *testing.T, file string) *txtar.Archive {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", "project", file))
	if err != nil || len(archive.Files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	return archive
}

func claim(t *testing.T, text string, which int) (trial, error) {
	t.Helper()
	p := version(t, text, which)
	prover, pair, _ := open(t, p, p)
	attempt, err := prover.PrepareContract(t.Context(), pair.New)
	return trial{attempt: attempt}, err
}

func mustClaim(t *testing.T, text string, which int) trial {
	t.Helper()
	made, err := claim(t, text, which)
	if err != nil {
		t.Fatal(err)
	}
	return made
}

func wantProved(t *testing.T, trials map[string]trial, name string) {
	t.Helper()
	var all []trial
	for _, trial := range trials {
		all = append(all, trial)
	}
	verifyWith(t, name, all...)
	for title, trial := range trials {
		if r := trial.result(); r.Verdict != result.Proved {
			t.Errorf("%s is %s: %s %q", title, r.Verdict, r.Reason, r.Notes)
		}
	}
}

// contractsIn checks that no bug in a file has a proof, and returns the attempts at the functions without their bugs.
// A case that starts with ^ gets the file's comment, from its first empty line on, in place of that.
func contractsIn(t *testing.T, file string) map[string]trial {
	t.Helper()
	archive := casesIn(t, file)
	trials := map[string]trial{}
	for _, c := range archive.Files {
		if strings.HasPrefix(c.Name, "slow: ") && !*allItems {
			continue
		}
		text, call, _ := strings.Cut(string(c.Data), "\n? ")
		if rest, extends := strings.CutPrefix(text, "^"); extends {
			_, common, _ := strings.Cut(string(archive.Comment), "\n\n")
			text = common + rest
		}
		right := evaluate(t, version(t, text, oldVersion), call)
		if right == evaluate(t, version(t, text, nearMiss), call) {
			t.Errorf("%s: the bug also gives %s", c.Name, right)
		}
		trials[c.Name] = mustClaim(t, text, oldVersion)
		if mustClaim(t, text, nearMiss).hasProducts() {
			t.Errorf("%s: the bug has a proof", c.Name)
		}
	}
	return trials
}

func TestContractsOnObjectsAreProvedAndTheirBugsAreNot(t *testing.T) {
	t.Parallel()
	wantProved(t, contractsIn(t, "places.txtar"), backend.SMT)
	wantProved(t, contractsIn(t, "nodes.txtar"), backend.SMT)
}

func TestContractsAreProvedAndTheirBugsAreNot(t *testing.T) {
	trials := contractsIn(t, "contracts.txtar")
	wantProved(t, trials, backend.SMT)
	wantProved(t, map[string]trial{
		"with Dafny":        trials["a quantified invariant"],
		"a spec with Dafny": trials["a recursive spec function"],
	}, backend.Dafny)
}

// In broken.txtar, f breaks its contract. The last line is "? CALL gives OUTCOME".
func TestWhatBreaksItsContractInAnOddWayHasNoProof(t *testing.T) {
	archive := casesIn(t, "broken.txtar")
	for _, c := range archive.Files {
		text, evidence, _ := strings.Cut(string(c.Data), "\n? ")
		call, want, _ := strings.Cut(evidence, " gives ")
		if got := evaluate(t, version(t, text, oldVersion), call); got != want {
			t.Errorf("%s: CPython gives %s", c.Name, got)
		}
		if made, err := claim(t, text, oldVersion); err == nil && made.hasProducts() {
			t.Errorf("%s has a proof", c.Name)
		}
	}
}

func TestADecoratorIsNoMereCheckUnlessAllOfItIsRead(t *testing.T) {
	const head = "import icontract\n"
	for text, want := range map[string]bool{
		"@icontract.snapshot(lambda xs: xs[:], name='xs')\n" +
			"@icontract.ensure(lambda OLD, xs: len(xs) > len(OLD.xs))\n" +
			"def f(xs: list[int]): xs.append(1)": true,
		"@icontract.snapshot(lambda xs: xs, name='xs')\n" +
			"@icontract.ensure(lambda OLD, xs: len(xs) > len(OLD.xs))\n" +
			"def f(xs: list[int]): xs.append(1)": false,
		"@icontract.snapshot(lambda n: 1 // n, name='q')\n" +
			"@icontract.ensure(lambda n: True)\ndef f(n: int): pass": false,
		"@icontract.ensure(lambda result: len(result) == 1)\ndef f(): yield 1": false,
		"@icontract.require(lambda a: len(a) > 0)\ndef f(*a: int): pass":       false,
		"class A(icontract.DBC):\n @icontract.ensure(lambda result: result > 0)\n" +
			" def g(self): return 1\nclass B(A):\n def f(self): return 0\n g = f": false,
	} {
		if made, err := claim(t, head+text, oldVersion); (err == nil && made.hasProducts()) != want {
			t.Errorf("want a proof: %t (%v), for:\n%s", want, err, text)
		}
	}
	const weakened = head + "@icontract.require(lambda n: n >= «1→0→2»)\ndef f(n: int): return n"
	const unread = head + "@icontract.require(lambda n: n >= 0)\n" +
		"@icontract.require(lambda n, limit=«10→5»: n < limit)\ndef f(n: int): return n"
	if !prepare(t, weakened, sameVersion).hasProducts() ||
		prepare(t, weakened, nearMiss).hasProducts() ||
		prepare(t, unread, nearMiss).hasProducts() {
		t.Error("only the weaker precondition is compatible")
	}
}

func TestContractsFinishComparisonsAndNearMissesStayOpen(t *testing.T) {
	trials := map[string]trial{}
	eachCase(t, "compatible.txtar", func(t *testing.T, name, text string, _ trial) {
		trials[name] = prepare(t, text, sameVersion)
	})
	wantProved(t, trials, backend.SMT)
	r := trials["the old contract and invariant are tried on the new version"].result()
	if r.Proof == nil || r.Proof.Strategy != "exact contracts" {
		t.Errorf("the proof is %+v", r.Proof)
	}
}

func TestOldPreconditionsMustImplyNewOnes(t *testing.T) {
	for _, text := range []string{
		"#@ requires n > «0→-1→1»\ndef f(n: int): return n",
		"LEAST = «0→-1→1»\n#@ requires n > LEAST\ndef f(n: int): return n",
		"#@ spec big(n: int) -> bool = n > «0→-1→1»\n\n#@ requires big(n)\ndef f(n: int): return n",
		"def big(n: int): return n > «0→-1→1»\n#@ requires big(n)\ndef f(n: int): return n",
		"#@ requires n > 0\ndef f(«n: int, m: int, /→n: int, k: int, /→m: int, n: int, /»): return 0",
	} {
		if !prepare(t, text, sameVersion).hasProducts() || prepare(t, text, nearMiss).hasProducts() {
			t.Errorf("the weaker one must be proved, and the stronger not, in:\n%s", text)
		}
	}
}

func TestAContradictoryPreconditionIsNeverProved(t *testing.T) {
	for _, clause := range []string{
		"n > 0 and n < «1→2»", "n * n == «2→4»",
		"len(s) > 0 and (forall c in s :: c == 'a') and s[0] == '«b→a»'",
	} {
		text := "#@ requires " + clause + "\ndef f(n: int, s: str): return 0"
		r := mustClaim(t, text, oldVersion).result()
		if r.Verdict != result.Inconclusive || !strings.Contains(r.Reason, "contradictory") {
			t.Errorf("%s: %s, %s", clause, r.Verdict, r.Reason)
		}
		r = prepare(t, text+"«→ + 1»", nearMiss).result()
		if r.Verdict != result.Inconclusive || !strings.Contains(r.Reason, "contradictory") {
			t.Errorf("%s, in a comparison: %s, %s", clause, r.Verdict, r.Reason)
		}
		if !mustClaim(t, text, nearMiss).hasProducts() {
			t.Errorf("%s is refused where it can be met", clause)
		}
	}
}

func TestEachUnprovedObligationHasItsLineAndClause(t *testing.T) {
	const text = `#@ ensures result > 0
def f(n: int):
    i = 0
    while i != n:
        #@ invariant i <= n
        i += 1
    assert n != 3
    while n: pass
    return 10 // i`
	var got []string
	for _, o := range mustClaim(t, text, oldVersion).result().Obligations {
		got = append(got, strings.Split(text, "\n")[o.Line-1]+" | "+o.Kind+" | "+o.Clause)
	}
	for _, want := range []string{
		"while i != n: | invariant | i <= n", "assert n != 3 | assert | n != 3",
		"while n: pass | decreases", "return 10 // i | exception",
	} {
		if !strings.Contains(strings.Join(got, "\n"), want) {
			t.Errorf("%q is not among:\n%s", want, strings.Join(got, "\n"))
		}
	}
}

const withSidecar = `#@ requires a >= 0 and b > 0
#@ ghost_ensures ghost("Ordered", result)
#@ ensures result[0] == a
def f(a: int, b: int) -> list[int]:
    #@ proof Undo(a, b)
    return [(a * b * b) // (b * b), a «+→-» 1]
@ m.proofs.dfy
/* A comment may say assume. */
ghost predicate Ordered(s: seq<int>) { forall i, j :: 0 <= i < j < |s| ==> s[i] < s[j] }
lemma Undo(a: int, b: int)
  requires b > 0
  ensures FloorDiv(Mul(Mul(a, b), b), Mul(b, b)) == a
{
  var n, d := Mul(Mul(a, b), b), Mul(b, b);
  assert n == Mul(a, d) by {
    ProductIsPythons(a, b); ProductIsPythons(Mul(a, b), b);
    ProductIsPythons(b, b); ProductIsPythons(a, d);
  }
  MulUnits(b, b);
  FloorDivRounds(n, d);
  MulOrder(a, FloorDiv(n, d), d);
  MulOrder(FloorDiv(n, d), a, d);
}
`

func TestASidecarIsCheckedWithTheProgram(t *testing.T) {
	right, bug := mustClaim(t, withSidecar, oldVersion), mustClaim(t, withSidecar, nearMiss)
	const withFalseLemma = "#@ verified\ndef f(): return 1\n@ m.proofs.dfy\n\nlemma Wrong(a: int) ensures a > 0 {}"
	unused := mustClaim(t, withFalseLemma, oldVersion)
	verify(t, right, bug, unused)
	if r := right.result(); r.Verdict != result.Proved {
		t.Errorf("it is %s: %s", r.Verdict, r.Reason)
	}
	if r := bug.result(); r.Verdict != result.Inconclusive {
		t.Errorf("the bug is %s", r.Verdict)
	}
	r := unused.result()
	if r.Verdict != result.Inconclusive || !strings.Contains(r.Reason, "m.proofs.dfy:2: Dafny could not verify Wrong") {
		t.Errorf("with a false lemma it is %s: %s", r.Verdict, r.Reason)
	}
	if verifyWith(t, backend.SMT, right); right.attempt.Proved() {
		t.Error("the SMT back end took Dafny's lemma for granted")
	}
}

func TestASidecarThatCouldAssumeIsRefusedByName(t *testing.T) {
	for _, c := range []struct{ sidecar, want string }{
		{"lemma L(a: int) ensures false { assume false; }", "m.proofs.dfy:1:33: the sidecar uses assume"},
		{"lemma {:axiom} L(a: int) ensures false", "{:axiom}"},
		{"lemma {:verify false} L(a: int) ensures false {}", "{:verify}"},
		{"lemma L(a: int) ensures false", "the lemma L, which has an ensures clause with no body"},
		{"function F(a: int): int\nlemma L(a: int) {}", "the function F, which does not end with its body"},
		{"lemma L(a: int) ensures false { forall b: int ensures false; }", "no body"},
		{"lemma L(a: int) ensures false decreases * { L(a); }", "uses *"},
		{"include \"other.dfy\"", "uses include"},
		{"method M() {}", "`method`"},
		{"const c: int\nlemma L(a: int) {}", "`const`"},
		{"lemma L(a: int) {} /* /* */", "comment"},
		{"lemma L(a: int) {}\nlemma L(a: int) {}", "declared twice"},
		{"lemma Other(a: int) {}", "m.py:2:14: no sidecar has the lemma L"},
		{"lemma L(a: int, b: int) {}", "L takes 2 arguments, not 1"},
		{"lemma L(a: string) {}", "`a: string`"},
		{"predicate L(a: int) { true }", "L is a predicate"},
		{"lemma L(a: int) ensures false { var b: int :| assume b != b; }", "uses assume"},
		{"lemma L(a: int) ensures false { while true invariant false; }", "uses while"},
		{"lemma L(a: int) ensures false {\n// \"\nassume /* */ false; // \"\n}", "m.proofs.dfy:3:1"},
	} {
		_, err := claim(t, "def f(n: int):\n    #@ proof L(n)\n    return n\n@ m.proofs.dfy\n"+c.sidecar, oldVersion)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s, for:\n%s", err, c.want, c.sidecar)
		}
	}
}

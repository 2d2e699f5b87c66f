package relational_test

import (
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"asbefore/internal/analysis/project/projecttest"
	"asbefore/internal/result"
	"asbefore/relational"
	"asbefore/relational/prover/backend"
)

// condition returns what a trial's product holds under: "" for nothing, and "never" if it has none.
func (tr trial) condition() string {
	if !tr.attempt.HasProduct() {
		return "never"
	}
	_, rest, _ := strings.Cut(tr.attempt.Describe(), "== condition ==\n")
	condition, _, _ := strings.Cut(rest, "\n")
	return condition
}

func wantConditions(t *testing.T, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		var tr trial
		var err error
		tr.prover, tr.pair, _ = open(t, version(t, c[0], oldVersion), version(t, c[0], sameVersion))
		if tr.attempt, err = tr.prover.Prepare(t.Context(), tr.pair, relational.Thorough); err != nil {
			t.Fatal(err)
		}
		if tr.condition() != c[1] {
			t.Errorf("the condition is %q, and not %q (%s), in:\n%s", tr.condition(), c[1], tr.result().Reason, c[0])
		}
	}
}

func TestWhatTheTestsPassedIsOnlyAGuess(t *testing.T) {
	const source = "def f(a, b): return «a + b→b + a»"
	for passed, want := range map[string]string{"int": "a: int, b: int", "str": "never"} {
		var tr trial
		var err error
		tr.prover, tr.pair, _ = open(t, version(t, source, oldVersion), version(t, source, sameVersion))
		types := []relational.Passed{{Param: "a", Type: passed}, {Param: "b", Type: passed}}
		if tr.attempt, err = tr.prover.Prepare(t.Context(), tr.pair, relational.Thorough, types...); err != nil {
			t.Fatal(err)
		}
		if tr.condition() != want {
			t.Errorf("with %s, the condition is %q, and not %q", passed, tr.condition(), want)
		}
	}
}

func TestUsersAssignPublicAttributesAndChangePublicTables(t *testing.T) {
	client := func(init, name string) string {
		return "class C:\n" + init + "\n def f(self): return «0 if self." + name + " is None else →»self." + name
	}
	wantConditions(t, [][2]string{
		{client(" def __init__(self): self.t = 30", "t"), "users do not assign C.t"},
		{client(" def __init__(self): self._t = 30", "_t"), ""},
		{client(" def __init__(self): self._t = 30", "_t") + "\ndef load(o, d): vars(o).update(d)", "never"},
		{client(" def __init__(self): self.t: int = 30", "t"), ""},
		{client(" def __init__(self, t: int): self.t = t", "t"), ""},
		{client(" t: int | None\n def __init__(self, t: int): self.t = t", "t"), "users do not assign C.t"},
		{client(" T = 30", "T"), "users do not assign C.T"},
		{"from typing import Final\n" + client(" T: Final = 30", "T"), ""},
		{"class C: N = 1\ndef f(): return «C.N + 1→2»", "users do not assign C.N"},
		{"class C: _N = 1\ndef f(): return «C._N + 1→2»", ""},
		{"class C: _N = 1\ndef f(): return «C._N + 1→2»\nclass L:\n def load(self, k): setattr(self.to, k, 2)\n" +
			"l = L()\nl.to = C\nl.load('_N')", "never"},
		{"T = {'a': 1}\ndef f(k: str): return «T.get(k, 0)→1 if k == 'a' else 0»", "users do not change T"},
		{"«→T = {'a': 1}»\ndef f(k: str): return «1 if k == 'a' else 0→T.get(k, 0)»", ""},
		{"T = {'a': 1}\ndef f(k: str): return «1 if k == 'a' else 0→T.get(k, 0)»", "users do not change T"},
		{"T = {'a': 1}\n_T = {'a': 1}\ndef f(k: str):\n if k: return «T→_T»[k]", "users do not change T"},
		{"class C: N = 1\ndef f(g):\n if g: return g(«C.N→1»)", "users do not assign C.N"},
		{"_T = {'a': 1}\ndef f(k: str): return «_T.get(k, 0)→1 if k == 'a' else 0»", ""},
		{"T = {'a': 1}\ndef f(k: str): return T.get(k« + ''→»)", ""},
	})
}

func TestTheProjectsOwnCallsCountWhateverTheAnnotation(t *testing.T) {
	const f = "def f(x: int, y: int = 0): return «x + x→2 * x»\n"
	const user = "class U:\n def __init__(self, name: str): self._name = name\n" +
		" def f(self): return «'' if self._name is None else →»self._name\n @classmethod\n def new(cls): return "
	const point = "import typing\nclass P(typing.NamedTuple):\n x: int\ndef f(p: P): return «p.x + p.x→2 * p.x»\n"
	wantConditions(t, [][2]string{
		{f + "f(1)\ndef g(s: str, y): return f(len(s), y=y)", ""},
		{f + "f(None)", "x: int"},
		{f + "n = None\nf(n)\nn = 1", "x: int, y: int"},
		{f + "def g(x): return f(x)", "x: int"},
		{f + "def g(xs): return f(1, *xs)", ""},
		{f + "def g(xs): return f(*xs)", "x: int, y: int"},
		{f + "def g(xs): return map(f, xs)", "x: int, y: int"},
		{f + "def g(x: int): return f(x)\ndef h(): g(1)", ""},
		{f + "def g(x: int): return f(x)\ndef h(): g([])", "x: int"},
		{f + "def g(x: int, y: int): f(x), h(y)\ndef h(x: int): g(x, None)", "x: int"},
		{f + "def g(k): return globals()[k](None)", "x: int, y: int"},
		{f + "__all__ = ['f']", ""},
		{"def f(x: int): return «not not x→bool(x)»\nf(None)", ""},
		{"def f(n: int): return f(n - 1) if n > 0 else «n + n→2 * n»", ""},
		{"def f(n: int): return f(n - 1) if n > 0 else «n + n→2 * n»\ndef g(n): f(n)", "n: int"},
		{"def f(x: list): return «1 if not isinstance(x, list) else →»[f(i) for i in x]", "never"},
		{"def f(x: dict): return «0 if isinstance(x, bytes) else →»sorted(x.values(), key=f)",
			"in the changed lines, x is a dict"},
		{user + "cls('a')", ""},
		{user + "cls(None)", "the project passes U only str for name"},
		{point + "P(1)._replace(x=2)", ""},
		{point + "P(x=[])", "the project passes P only int for x"},
		{point + "P(1)._replace(x=[])", "the project passes P only int for x"},
		{"def f(a«→, b=0»): return a\ndef g(): f(1)", ""},
		{"def f(a«→, b=0»): return a\ndef g(): f(1, b=2)", "never"},
		{"def f(a«→, b=0»): return a\ndef g(): return map(f, [1], [2])", "never"},
	})
}

func TestAMessageIsDataWhereItMayBeRead(t *testing.T) {
	const f, unread = "def f(): raise ValueError(«'a b'→'c d'»)\n", "nothing reads the messages of its exceptions"
	const caught = "def g():\n try: f()\n except ValueError as e: "
	wantConditions(t, [][2]string{
		{"import lib\n" + f + "def g(): f()\ndef h(): g()", ""},
		{"import lib\n" + f + caught + "raise KeyError(f'no {e}') from e", ""},
		{"import lib\n" + f + caught + "lib.report()", unread},
		{f + caught + "return str(e)", unread},
		{f + "def k(): f()\ndef g():\n try: k()\n except Exception as e: return e.args", unread},
		{f + "def g(): return list(map(f, []))", ""},
		{f + "def g(pool): return str(pool.submit(f).exception())", unread},
		{"import lib\n" + f + "def g():\n with lib.catching(): f()", unread},
		{"import asyncio\nasync " + f + "async def g(): await f()", ""},
		{"import asyncio\nasync " + f + "async def g(): return await asyncio.gather(f(), return_exceptions=True)",
			unread},
		{"def f():\n try: raise ValueError(«'a b'→'c d'»)\n except ValueError as e: return str(e)", "never"},
		{"import lib\ndef f(): raise ValueError(«'a b'→'a ' + 'b'»)\nlib.run(f)", ""},
	})
}

func TestAnAliasInTheLibraryIsWhatItNames(t *testing.T) {
	if projecttest.Python(t).Version[1] < 11 {
		t.Skip("it needs Python 3.11")
	}
	const f = "import datetime\ndef f(g): g(datetime.«timezone.utc→"
	wantConditions(t, [][2]string{{f + "UTC»)", ""}, {f + "timezone.min»)", "never"}})
}

func TestAConditionalProofIsRecordedWithItsConditionAndAdopted(t *testing.T) {
	const text = "T = {'a': 1}\ndef f(x: int): return «x + x + T['a']→2 * x + 1»\ndef g(x): f(x)"
	const private = "def f(x: int): return «x + x→2 * x»\ndef g(x): f(x)"
	trials := []trial{prepare(t, text, sameVersion), prepare(t, private, sameVersion, "x: int")}
	verify(t, trials...)
	if r := trials[0].result(); r.Verdict != result.Inconclusive || r.Code != result.CodeConditional ||
		r.ProvedWhen != "x: int; users do not change T" || trials[0].attempt.Proved() {
		t.Errorf("got %+v", r)
	}
	if r := trials[1].result(); r.Verdict != result.Proved || r.Code != result.CodeVerified {
		t.Errorf("under --assume, got %+v", r)
	}
}

func TestAFirstTryFindsEasyProofsAndSaysWhetherMoreIsWorthTrying(t *testing.T) {
	for text, want := range map[string][2]bool{ // whether it has a product, and whether it is exhausted
		"def f(n: int): return «n + n→2 * n»":    {true, true},
		"def f(n: int): return «n + n→3 * n»":    {false, false},
		"def f(n«→: int»): return «n + n→2 * n»": {true, false},
		"def f(«a→b»): return 1":                 {false, true},
		"def f(a): return «locals()→vars()»":     {false, true},
		"import sys\ndef g(): return sys._getframe(1).f_locals\n" +
			"def f():\n «a→b» = 1\n return «g()→(g())or g()»": {false, true},
	} {
		prover, pair, _ := open(t, version(t, text, oldVersion), version(t, text, sameVersion))
		var group sync.WaitGroup
		for range 2 {
			group.Go(func() {
				attempt, err := prover.Prepare(t.Context(), pair, relational.FirstTry)
				if err != nil || [2]bool{attempt.HasProduct(), attempt.Exhausted()} != want {
					t.Errorf("want %v (%v) for:\n%s", want, err, text)
				}
			})
		}
		group.Wait()
	}
}

func TestAHelperIsInLineOnlyIfNoOpaqueStepNamesIt(t *testing.T) {
	const helper = "def _h(n): return «n + 1→n + 2»\n"
	cases := map[string]bool{
		helper + "def f(n: int): return _h(n)« + 1→»":                          true,
		helper + "def _g(n): return _h(n)\ndef f(n: int): return _g(n)« + 1→»": true,
		helper + "def f(n: int): return _h(n) + «0→0 * n»":                     false,
		helper + "def f(n: int, k): return _h(n)« + 1→», k(_h)":                false,
		helper + "def f(n: int, k): return _h(n)« + 1→», k(lambda: _h(1))":     false,
	}
	trials := map[string]trial{}
	var all []trial
	for text := range cases {
		trials[text] = prepare(t, text, sameVersion)
		all = append(all, trials[text])
	}
	var group sync.WaitGroup
	backends := backendsNamed(t, backend.Dafny)
	attempts := make([]*relational.Attempt, len(all))
	for i, tr := range all {
		attempts[i] = tr.attempt
		group.Go(func() { // a second attempt shares the plan that is being verified
			if again, err := tr.prover.Prepare(t.Context(), tr.pair, relational.Thorough); err == nil {
				again.Record(&result.Result{})
			}
		})
	}
	if err := relational.Verify(t.Context(), backends, attempts,
		backend.Limits{PerGoal: 5 * time.Minute, Jobs: 1}); err != nil {
		t.Error(err)
	}
	group.Wait()
	for text, tr := range trials {
		if got := tr.attempt.Inlines(tr.ledger.PairOf(tr.pair.Old.Module.Callable("_h"))); got != cases[text] {
			t.Errorf("in line: %t (%s), in:\n%s", got, tr.result().Reason, text)
		}
	}
}

func TestReachListsCalleesOnlyIfEveryStepIsResolved(t *testing.T) {
	const edited, limit = "def f(n: int): return «n + n→2 * n», ", "class C:\n _N = «1→2»\n"
	for text, want := range map[string]string{
		edited + "1": "",
		edited + "g(n)\ndef g(n): return h(n)\ndef h(n): return n + «1→2»":                    "g h",
		edited + "g(n)\ndef g(n: int): return g(n - 1) if n else h()\ndef h(): pass":          "g h",
		edited + "_g(n)\ndef _g(n): return «n + n→2 * n»":                                     "",
		edited + "g(n)\ndef g(n): return n.size":                                              "unresolved",
		edited + "g\ndef g(): pass":                                                           "unresolved",
		edited + "K\nK = []":                                                                  "unresolved",
		edited + "C.N\nclass C: N = 1":                                                        "unresolved",
		edited + "g()\ndef g(): return C._N\n" + limit:                                        "unresolved",
		"def f(n: int): return g(n)\ndef g(n): return n + «1→2»":                              "g",
		"def f(n: int): return n + 1\ndef g(n): f(n)":                                         "unresolved",
		"def f(n): return n + 1":                                                              "unresolved",
		limit + " def f(self, n: int):\n  if n: n = self._N\n  print\n  return «n + n→2 * n»": "unresolved",
		"class E(«KeyError→OSError»): pass\ndef f(): raise E":                                 "unresolved",
	} {
		tr := prepare(t, text, sameVersion)
		runs, resolved := tr.prover.Reach(t.Context(), tr.pair)
		if tr.attempt != nil {
			runs, resolved = tr.attempt.Reach(t.Context())
		}
		var names []string
		for _, callee := range runs {
			names = append(names, callee.New.Name)
		}
		if slices.Sort(names); !resolved {
			names = []string{"unresolved"}
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("got %q, and not %q, for:\n%s", got, want, text)
		}
	}
}

func TestAFailureNeverQuotesOneOperationForTwo(t *testing.T) {
	for text, want := range map[string]string{
		"def f(g, a, b): g(«a→b»)":              "would evaluate `g(a)` and new (line 1) would evaluate `g(b)`",
		"def f(g, a: int): g(1, a + «1→2»)":     "both evaluate `g(1, ...)`, but argument 2 may differ",
		"def f(g, a): g(lambda «x→y, z=[]»: a)": "both run code that is left opaque, but not the same code",
		"def f(g):\n try: g()\n except KeyError: «g()→pass»\n" +
			" «else: return→else: return\n g()»": "but only old does so in a handler",
	} {
		if r := prepare(t, text, sameVersion).result(); r.Code != result.CodeNoProduct ||
			!strings.Contains(r.Reason, want) {
			t.Errorf("got %s: %q, and not %q", r.Code, r.Reason, want)
		}
	}
}

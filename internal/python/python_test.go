package python_test

import (
	"errors"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"asbefore/internal/cache"
	"asbefore/internal/python"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

func start(t *testing.T) *python.Interpreter {
	t.Helper()
	py, err := python.Start(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(py.Close)
	return py
}

func TestValuesRoundTrip(t *testing.T) {
	py := start(t)
	for _, source := range []string{
		`(None, ..., True, -5, -0.0, 1e+300, float('inf'), 'a\'\\\n\xe9\ud800\U0001f600', b'\x00\xff', (1,))`,
		`{'a': [1], 2: frozenset([3])}`, `range(1, 9, 2)`, `re.compile('a', 34)`, `complex(0.0, 2.0)`,
	} {
		value, err := py.Eval(source)
		if err != nil || value.String() != source {
			t.Errorf("%s came back as %s, %v", source, value, err)
		}
		if back, err := py.Eval("a0", value); err != nil || back.String() != source {
			t.Errorf("%s went out as %s, %v", source, back, err)
		}
	}
	if nan, _ := py.Eval("a0", pyval.Float(math.NaN())); !math.IsNaN(nan.Float) {
		t.Errorf("NaN became %s", nan)
	}
}

func TestASetOfStringsIsTheSameInEveryProcess(t *testing.T) {
	for expression, want := range map[string]string{
		"frozenset('hgfedcba')": "frozenset(['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'])",
		"set([8, 0])":           "set([8, 0])",
	} {
		if got, err := start(t).Eval(expression); err != nil || got.String() != want {
			t.Errorf("%s: got %s, %v", expression, got, err)
		}
	}
}

func TestQuoteIsPythonsAscii(t *testing.T) {
	py := start(t)
	for _, text := range []string{"", "it's", `'"`, `"`, "\\\n\r\t\x00\x7f", "é€\U0001f600"} {
		want, err := py.Eval("ascii(a0)", pyval.Str(text))
		if got := pyval.Quote(text); err != nil || got != string(want.Text) {
			t.Errorf("got %s, want %s (%v)", got, string(want.Text), err)
		}
	}
}

func TestEvalFailures(t *testing.T) {
	py := start(t)
	if _, err := py.Eval("1 // a0", pyval.Int(0)); !errors.Is(err, python.RaisedError("ZeroDivisionError")) {
		t.Errorf("division by zero gave %v", err)
	}
	if _, err := py.Eval("object()"); !errors.Is(err, python.ErrNoValue) {
		t.Errorf("an object gave %v", err)
	}
}

func TestSyntaxErrorsHaveALine(t *testing.T) {
	py := start(t)
	for _, source := range []string{"x = 1\ndef f(:\n", "def f():\n    nonlocal x\n", "x = 1\ny = '\xff'\n"} {
		var problem *python.SyntaxError
		if _, _, err := py.Parse([]byte(source)); !errors.As(err, &problem) || problem.Line != 2 {
			t.Errorf("%q gave %v, want an error at line 2", source, err)
		}
	}
}

func TestScopes(t *testing.T) {
	tree, _, err := start(t).Parse([]byte(`
def outer(a, b=default):
    global g
    g = [(w := x) for x in a]
    class C:
        b = 1
        def m(self, __p):
            return b, g, w, __p, __class__
`))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	tree.Walk(func(n *pyast.Node) bool {
		if n.Is(pyast.Name) && n.Ctx() == pyast.Load {
			owner := n.In.Owner(n.ID()).Node
			got = append(got, n.ID()+"@"+owner.Kind.String()+owner.Name())
		}
		return true
	})
	want := strings.Fields(`default@Module x@ListComp a@FunctionDefouter b@FunctionDefouter g@Module
		w@FunctionDefouter _C__p@FunctionDefm __class__@ClassDefC`)
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestMissingInterpreter(t *testing.T) {
	_, err := python.Start(t.Context(), "no-such-python")
	if err == nil || !strings.Contains(err.Error(), "--python") {
		t.Errorf("got %v, want a remedy", err)
	}
}

func TestFilesPastALimitAreRefused(t *testing.T) {
	py := start(t)
	sum := func(terms int) string { return "x = a" + strings.Repeat(" + a", terms) }
	for want, source := range map[string]string{
		"limit of 16 MiB":       strings.Repeat("#", python.MostSourceBytes+1),
		"limit of 2,000 levels": sum(2100),
		"nests too deeply":      "x = " + strings.Repeat("-", 100_000) + "a",
	} {
		_, _, err := py.Parse([]byte(source))
		refusal, ok := errors.AsType[*python.SyntaxError](err)
		if !ok || !refusal.Limit || !strings.Contains(refusal.Problem, want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, _, err := py.Parse([]byte(sum(1900))); err != nil {
		t.Errorf("within the limits: %v", err)
	}
}

func TestTheInterpretersMemoryIsCapped(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux enforces the cap")
	}
	py := start(t)
	if size, err := py.Eval("len(bytes(3 << 30))"); !errors.Is(err, python.ErrNoValue) {
		t.Errorf("3 GiB gave %v, %v", size, err)
	}
	if _, err := py.Eval("len(bytes(1 << 30))"); err != nil {
		t.Errorf("1 GiB gave %v", err)
	}
}

func TestACachedTreeIsTheOneThatPythonGives(t *testing.T) {
	store, err := cache.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	const source = "def f(x=-0.0):\n    return '\\ud800', b'\\xff', 10**30\n"
	first, second := start(t), start(t)
	first.UseCache(store)
	second.UseCache(store)
	second.Close() // so that only the cache can answer
	tree, text, err := first.Parse([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	cached, cachedText, err := second.Parse([]byte(source))
	if err != nil || cachedText != text || !reflect.DeepEqual(cached, tree) {
		t.Errorf("the same source gave another tree, or %v", err)
	}
	if _, _, err := second.Parse([]byte(source + "\n")); err == nil {
		t.Error("another source got a tree")
	}
	if _, err := second.Compile([]byte(source)); err == nil {
		t.Error("a tree was taken for compiled code")
	}
}

func TestALongFileKeepsItsLineNumbers(t *testing.T) {
	py := start(t)
	for _, line := range []int{32767, 32768, 70000} {
		tree, _, err := py.Parse([]byte(strings.Repeat("\n", line-1) + "total"))
		if err != nil {
			t.Fatal(err)
		}
		if name := tree.Body()[0].Value(); name.Line != line || name.ID() != "total" || name.Ctx() != pyast.Load {
			t.Errorf("the name on line %d is %q on line %d", line, name.ID(), name.Line)
		}
	}
}

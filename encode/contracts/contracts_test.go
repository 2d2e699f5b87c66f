package contracts_test

import (
	"errors"
	"fmt"
	"testing"

	"asbefore/encode"
	"asbefore/encode/contracts"
	"asbefore/history/edits"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/project/projecttest"
	"asbefore/internal/contract"
)

// Package relational tests these encodings with the provers. Here it is only which obligations arise.

func lower(t *testing.T, source string) (*contracts.Encoding, error) {
	t.Helper()
	p := projecttest.Load(t, source)
	ledger, err := edits.Compare(p, projecttest.Load(t, source))
	if err != nil {
		t.Fatal(err)
	}
	encoder, err := encode.New(p.Python, ledger)
	reader, readErr := contract.NewReader(p, contract.Options{})
	if err := errors.Join(err, readErr); err != nil {
		t.Fatal(err)
	}
	of := func(callable *project.Callable) *contract.Contract {
		found, err := reader.Of(callable)
		if err != nil {
			t.Fatal(err)
		}
		return found
	}
	return contracts.Lower(encoder, p.Module("m.py").Callable("f"), contracts.Claims{Of: of}, encode.Options{})
}

func TestEachWayToBreakAContractIsAnObligationAtItsLine(t *testing.T) {
	const callee = "\n#@ requires n > 0\n#@ ensures result > n\ndef g(n: int): return n * 2"
	for source, want := range map[string]string{
		"def f(n: int): return n":                                       "[] []",
		"def f(n: int):\n assert n\n return 1 // (n - 1)":               "[assert 2 exception 3] []",
		"def f(x): return x.size":                                       "[exception 1] []",
		"#@ ensures result > 0\ndef f(n: int):\n return n":              "[ensures 3] []",
		"def f(n: int): return g(n)" + callee:                           "[requires 1] [m.py::g]",
		"def f(n: int):\n return f(n - 1) if n else 0":                  "[decreases 2] []",
		"def f(n: int):\n while n > 0:\n  #@ invariant n < 9\n  n -= 1": "[invariant 2] []",
		"def f(n: int):\n while n > 0:\n  #@ decreases 9 - n\n  n -= 1": "[decreases 2] []",
	} {
		encoding, err := lower(t, source)
		if err != nil {
			t.Fatalf("%v, in:\n%s", err, source)
		}
		var found []any
		for _, obligation := range encoding.Obligations {
			found = append(found, obligation.Kind, obligation.Pos.Line)
		}
		if got := fmt.Sprint(found, encoding.Needs); got != want {
			t.Errorf("got %s, and not %s, for:\n%s", got, want, source)
		}
	}
}

func TestARecursiveFunctionThatChangesItsArgumentIsRefused(t *testing.T) {
	const body = "def f(xs: list[int], n: int):\n if n > 0: %s; f(xs, n - 1)"
	if _, err := lower(t, fmt.Sprintf(body, "len(xs)")); err != nil {
		t.Errorf("one that only reads it is refused: %v", err)
	}
	if _, err := lower(t, fmt.Sprintf(body, "xs.append(n)")); !errors.As(err, new(*encode.UnsupportedError)) {
		t.Errorf("got %v", err)
	}
}

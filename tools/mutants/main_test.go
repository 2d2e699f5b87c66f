package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"asbefore/tools/internal/mutation"
)

func TestNoMutantHasBothAProofAndAWitness(t *testing.T) {
	var log strings.Builder
	c := newCampaign(8, 2, 1, &log)
	if err := c.run(t.Context(), []string{"testdata/leading-spaces.txtar", "testdata/page-count.txtar"}); err != nil {
		t.Fatal(err)
	}
	err := c.conclude(16)
	if err != nil || c.counts[finding{proof: true}] == 0 || c.counts[finding{witness: true}] < 8 {
		t.Errorf("got %v, and:\n%s", err, &log)
	}
}

func TestNoMutantOfAContractHasBothAProofAndAWitness(t *testing.T) {
	var log strings.Builder
	c := newCampaign(3, 2, 1, &log)
	c.provers.Backends = []string{"smt"}
	if err := c.run(t.Context(), []string{"testdata/contracts/clamped_total.py"}); err != nil {
		t.Fatal(err)
	}
	err := c.conclude(6)
	if err != nil || c.counts[finding{proof: true}] == 0 || c.counts[finding{witness: true}] == 0 {
		t.Errorf("got %v, and:\n%s", err, &log)
	}
}

func TestClausesAndBodiesAreMutatedAndCommentsStay(t *testing.T) {
	const source = "#@ ensures n > 0 ==> result\n@require('n < 9')\ndef f(n):\n    'post: _ != 0'\n    return n + 2\n"
	mutants, err := mutation.OfContracts(t.Context(), source)
	if err != nil {
		t.Fatal(err)
	}
	for _, edit := range []struct {
		line     int
		from, to string
	}{
		{1, "n > 0", "n >= 0"}, {1, "==>", "<==>"}, {1, "#@ ensures n > 0 ==> result", ""}, {2, "9", "10"},
		{4, "!=", "=="}, {5, "n + 2", "n - 2"},
	} {
		want := mutation.Mutant{Source: strings.Replace(source, edit.from, edit.to, 1), Line: edit.line}
		if !slices.Contains(mutants, want) {
			t.Errorf("no mutant has %q for %q", edit.to, edit.from)
		}
	}
}

func TestAFalseProofOrTooFewMutantsFailsTheRun(t *testing.T) {
	var log strings.Builder
	c := newCampaign(1, 1, 1, &log)
	c.record("", []string{"def sound"}, []bool{true}, []string{""})
	if c.conclude(1) != nil || c.conclude(2) == nil {
		t.Errorf("with one sound mutant:\n%s", &log)
	}
	c.record("", []string{"def unsound"}, []bool{true}, []string{"f(0)"})
	if c.conclude(1) == nil || !strings.Contains(log.String(), "def unsound\nIts witness:\nf(0)") {
		t.Errorf("with a false proof:\n%s", &log)
	}
}

func TestEachKindOfEditIsMade(t *testing.T) {
	const head = "def f(n: 'int'):\n"
	mutants, err := mutation.Of(t.Context(), head+"    a = range(n)\n    return a[n + 2]\n")
	if err != nil {
		t.Fatal(err)
	}
	for kind, body := range map[string]string{
		"operator": "    a = range(n)\n    return a[n - 2]\n", "bound": "    a = range(n - 1)\n    return a[n + 2]\n",
		"constant": "    a = range(n)\n    return a[n + 3]\n", "order": "    return a[n + 2]\n    a = range(n)\n",
	} {
		if !slices.Contains(mutants, head+body) {
			t.Errorf("no mutant changes the %s", kind)
		}
	}
	if slices.ContainsFunc(mutants, func(source string) bool { return !strings.HasPrefix(source, head) }) {
		t.Error("a mutant changes the annotation")
	}
}

func TestAFileThatIsNoPairIsNamed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "half.txtar")
	if err := os.WriteFile(path, []byte("name: f\n-- old.py --\ndef f(): pass\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := readPairs([]string{filepath.Dir(path)})
	if err == nil || !strings.Contains(err.Error(), "half.txtar needs") {
		t.Errorf("got %v", err)
	}
}

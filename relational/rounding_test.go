package relational_test

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"asbefore/relational/prover/backend"
)

var allRounding = flag.Bool("all-rounding", false, "also run the cases of rounding that are marked as slow")

func TestTheLawsOfRoundingProveWhatHoldsAndNoNearMiss(t *testing.T) {
	trials := map[string]trial{}
	for _, c := range casesIn(t, "rounding.txtar").Files {
		if strings.HasSuffix(c.Name, "(slow)") && !*allRounding {
			continue
		}
		text, call, _ := strings.Cut(string(c.Data), "\n? ")
		if evaluate(t, version(t, text, oldVersion), call) == evaluate(t, version(t, text, nearMiss), call) {
			t.Errorf("%s: the near miss gives the same", c.Name)
		}
		var missed trial
		if strings.HasPrefix(c.Name, "contract: ") {
			trials[c.Name], missed = mustClaim(t, text, oldVersion), mustClaim(t, text, nearMiss)
		} else {
			trials[c.Name], missed = prepare(t, text, sameVersion), prepare(t, text, nearMiss)
		}
		if missed.hasProducts() {
			t.Errorf("%s: the near miss has a proof", c.Name)
		}
	}
	wantProved(t, trials, backend.SMT)
}

func TestOnlyAProofThatNeedsTheLawsOfRoundingAssumesThem(t *testing.T) {
	const text = "from math import sin\ndef f(x: float):\n return «sin(x) * 2.0→2.0 * sin(x)→sin(x) + sin(x)»"
	for which, needs := range map[int]bool{1: false, 2: true} {
		basis := prepare(t, text, which).attempt.Basis()
		isLibrary := func(assumption string) bool { return strings.Contains(assumption, "the C library") }
		if basis.Goals[0].Product.Rounding != needs || slices.ContainsFunc(basis.Assumptions, isLibrary) != needs {
			t.Errorf("version %d assumes %q", which, basis.Assumptions)
		}
	}
}

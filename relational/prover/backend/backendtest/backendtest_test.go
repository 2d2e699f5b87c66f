package backendtest

import (
	"testing"

	"asbefore/encode/ir/library"
	"asbefore/encode/ir/term"
)

func TestTheSamplesUseEachExactOperationAndLibraryFunction(t *testing.T) {
	ops, called := map[term.Op]bool{}, map[string]bool{}
	for _, sample := range Samples(t) {
		if len(sample.Runs) == 0 {
			t.Errorf("%s is never called", sample.Machine.Func.Name)
		}
		for _, point := range sample.Machine.Points {
			for _, part := range term.Subterms(point.Terms()...) {
				ops[part.Op], called[part.Name] = true, true
			}
		}
	}
	for op := term.OpVar; op <= term.OpCall; op++ {
		if !ops[op] && op != term.OpObject {
			t.Errorf("no sample has operation %d", op)
		}
	}
	for _, entry := range library.Entries() {
		// Mul is an operation, and only invariants use Gcd.
		if entry.Func != nil && !called[entry.Name] && entry.Name != "Mul" && entry.Name != "Gcd" {
			t.Errorf("no sample calls %s", entry.Name)
		}
	}
}

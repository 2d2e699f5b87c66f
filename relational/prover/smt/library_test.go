package smt

import (
	"flag"
	"testing"

	"asbefore/encode/ir/library"
)

var (
	z3Flag   = flag.String("z3", "", "the Z3 to test with, if not the one on PATH")
	cvc5Flag = flag.String("cvc5", "", "the cvc5 to test with, if not the one on PATH")
)

func find(t *testing.T) *Backend {
	t.Helper()
	b, err := Find(t.Context(), Options{Z3: *z3Flag, CVC5: *cvc5Flag, Both: true})
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestBothSolversProveTheLibrary(t *testing.T) {
	b, l := find(t), newLemmas()
	for _, entry := range library.Entries() {
		l.rely(entry)
	}
	f := l.file(libraryFile)
	for _, solver := range []*solver{b.z3, b.cvc5} {
		if r := solver.run(t.Context(), f, false); !r.holds || r.unsat < len(library.Entries()) {
			t.Errorf("after %d queries: %s", r.unsat, r.failure(f, 0).Why)
		}
	}
}

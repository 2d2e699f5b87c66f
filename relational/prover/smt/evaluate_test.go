package smt

import (
	"fmt"
	"slices"
	"testing"

	"asbefore/encode/ir"
	"asbefore/encode/ir/library"
	"asbefore/encode/ir/term"
	"asbefore/relational/prover/backend/backendtest"
)

// equal says that each term has its value, where one is known. It spells the equations itself, so that only a solver
// computes.
func equal(s *script, terms, values []*term.Term) (equations []string) {
	for i, value := range values {
		if value != nil {
			equations = append(equations, alike(s, s.text(terms[i]), value))
		}
	}
	return equations
}

// alike compares a text with a constant. It takes sequences and maps apart, since solvers compare only the items that
// are named.
func alike(s *script, text string, value *term.Term) string {
	var parts []string
	switch {
	case value.Op == term.OpBox && value.Tag.Payload() == term.SeqSort:
		parts = []string{
			fmt.Sprintf("((_ is V%s) %s)", value.Tag, text),
			alike(s, fmt.Sprintf("(As%s %s)", value.Tag, text), value.Args[0]),
		}
	case value.Sort == term.SeqSort:
		parts = []string{fmt.Sprintf("(= (len %s) %d)", text, len(value.Args))}
		for i, item := range value.Args {
			parts = append(parts, alike(s, fmt.Sprintf("(at %s %d)", text, i), item))
		}
	case value.Sort == term.MapSort:
		for key := range int64(6) { // the samples' keys
			key := term.Box(term.TagInt, term.Int(key))
			parts = append(parts, alike(s, fmt.Sprintf("(has %s %s)", text, s.text(key)), term.Has(value, key)))
			if term.Has(value, key) == term.True {
				parts = append(parts, alike(s, fmt.Sprintf("(get %s %s)", text, s.text(key)), term.Get(value, key)))
			}
		}
	default:
		return fmt.Sprintf("(= %s %s)", text, s.text(value))
	}
	return all(parts...)
}

// definitions returns those of the library's functions that some terms reach.
func definitions(s *script, terms []*term.Term) (facts []string) {
	for _, entry := range library.Entries() {
		if f := entry.Func; f != nil && f.Name != "Mul" && reaches(f.Name, terms...) {
			call := term.Call(f, f.Params...)
			facts = append(facts, s.text(term.Forall(f.Params, unfolding(call), call)))
		}
	}
	s.text(term.Mul(term.Var("a", term.IntSort), term.Var("b", term.IntSort)))
	return append(facts, "(forall ((a Int) (b Int)) (! (= (Mul a b) (* a b)) :pattern ((Mul a b))))")
}

// evaluation adds the query that a run's step leads to its next state.
func evaluation(s *script, m *ir.Machine, run backendtest.Run, step int) {
	from, to := run.States[step], run.States[step+1]
	facts := slices.Concat(
		definitions(s, from.Point.Terms()),
		equal(s, m.Func.Inputs, run.Inputs),
		equal(s, from.Point.Vars, from.Values),
	)
	claims := []string{"false"}
	for _, edge := range from.Point.Edges {
		if edge.To == to.Point {
			claims = append(equal(s, edge.Args, to.Values), s.text(from.Point.Assumed),
				fmt.Sprintf("(= %s %d)", s.text(from.Point.Next), to.Point.Index))
		}
	}
	s.show(fmt.Sprintf("step %d of %s is as expected", step+1, run.Call), facts, all(claims...))
}

func TestTheSolversEvaluatePrintedMachinesAsCPythonDoes(t *testing.T) {
	b := find(t)
	for _, sample := range backendtest.Samples(t) {
		right, wrong := newScript(""), newScript("")
		for _, run := range sample.Runs {
			for step := range len(run.States) - 1 {
				evaluation(right, sample.Machine, run, step)
			}
		}
		evaluation(wrong, sample.Machine, sample.Runs[0].Wrong(), len(sample.Runs[0].States)-2)
		for _, solver := range []*solver{b.z3, b.cvc5} {
			f := right.file("")
			if r := solver.run(t.Context(), f, false); !r.holds {
				t.Errorf("%s", r.failure(f, 0).Why)
			}
		}
		if r := b.z3.run(t.Context(), wrong.file(""), false); r.holds || r.stop != "unknown" && r.stop != "sat" {
			t.Errorf("of a wrong outcome for %s, Z3 says %q", sample.Runs[0].Call, r.stop)
		}
	}
}

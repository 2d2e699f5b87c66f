package relational

import (
	"slices"

	"asbefore/encode"
	"asbefore/encode/ir"
	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/types"
	"asbefore/relational/prover/smt"
)

// Arithmetic that rounds is first taken for unknown functions, which is quick and which every back end can express.
// Only a goal that this leaves unproved is tried with the laws of that arithmetic.

// termsOf returns the terms of two machines, and of the functions that they define.
func termsOf(machines [2]*ir.Machine) []*term.Term {
	terms := slices.Concat(machines[0].Terms(), machines[1].Terms())
	for _, f := range slices.Concat(machines[0].Func.Defined, machines[1].Func.Defined) {
		if f.Body != nil {
			terms = append(terms, f.Body)
		}
	}
	return terms
}

// roundingAssumes returns what those laws take for granted of two machines.
func roundingAssumes(machines [2]*ir.Machine) []string {
	return smt.RoundingAssumes(termsOf(machines)...)
}

// withRounding repeats a plan's search with the laws, if it rounds. The plan takes the result if that is better.
func (f *finder) withRounding(p *plan, search func(*plan)) {
	if f.solver == nil || p.encoding == nil || f.ctx.Err() != nil || !smt.Rounds(termsOf(p.machines)...) {
		return
	}
	again := &plan{goal: p.goal, lemmas: p.lemmas}
	again.adopt(p)
	again.unmet = nil
	f.solver.Rounding = true
	search(again)
	f.solver.Rounding = false
	if again.product != nil {
		again.product.Rounding = true
	}
	exhausted := again.failure != nil && again.failure.Exhausted
	if again.product != nil && p.product == nil || len(again.unmet) < len(p.unmet) && !exhausted {
		p.adopt(again)
	}
}

// wholeDecimals narrows each argument that is a Decimal to that of some int, which a model can then choose.
func wholeDecimals(inputs []encode.Input) (ints, facts []*term.Term) {
	for _, input := range inputs {
		if input.Type.Kind == types.Decimal {
			n := term.Var(input.Var.Name+"_whole", term.IntSort)
			whole := term.Pure(pyop.DecimalOfInt.In(pyop.OnDecimals), term.ValSort, term.Box(term.TagInt, n))
			ints, facts = append(ints, n), append(facts, term.Eq(input.Value, whole))
		}
	}
	return ints, facts
}

// isStraight reports whether a plan has neither a loop nor a call, and so gains little from a thorough search.
func (p *plan) isStraight() bool {
	return p.encoding != nil && len(p.encoding.Old.Calls)+len(p.encoding.New.Calls) == 0 &&
		len(p.machines[0].Loops())+len(p.machines[1].Loops()) == 0
}

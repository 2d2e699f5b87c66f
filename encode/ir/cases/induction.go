package cases

import (
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
)

// Induct returns the machines for the step of an induction, where both have no loop and call recursive definitions.
// The old one then assumes that the two agree on the inputs of each inner call, if a measure is smaller there.
// If they agree under that assumption they always do, whatever the measure and those inputs are.
func Induct(machines [2]*ir.Machine) (stepped [2]*ir.Machine, ok bool) {
	old, next := machines[0], machines[1]
	if len(old.Loops())+len(next.Loops()) > 0 || len(old.Func.Defined) == 0 || len(next.Func.Defined) == 0 {
		return stepped, false
	}
	var measure *term.Term // one for all, or the induction would be circular
	hypothesis, agree := term.True, agreement(old, next)
	for _, call := range term.Subterms(slices.Concat(next.Terms(), old.Terms())...) {
		isNoInput := func(arg *term.Term) bool { return !slices.Contains(old.Func.Inputs, arg) }
		if call.Op != term.OpCall || !call.Func.Generated || slices.ContainsFunc(call.Args, isNoInput) {
			continue
		}
		if measure == nil {
			measure = term.Bind(call.Func.Params, call.Args).Apply(call.Func.Decreases)
		}
		for _, inner := range term.Subterms(call.Unfolded()) {
			if inner.Op == term.OpCall && inner.Func == call.Func {
				at := term.Bind(call.Args, inner.Args)
				hypothesis = term.And(hypothesis, term.Implies(term.Falls(at.Apply(measure), measure), at.Apply(agree)))
			}
		}
	}
	assuming := func(step []*term.Term) []*term.Term {
		return slices.Concat([]*term.Term{term.And(step[0], hypothesis)}, step[1:])
	}
	return [2]*ir.Machine{old.WithSteps(assuming), next}, hypothesis != term.True
}

// agreement states that two machines without loops end alike, unless either leaves the domain.
func agreement(old, next *ir.Machine) *term.Term {
	alike := term.False
	for _, a := range old.Entry().Edges {
		for _, b := range next.Entry().Edges {
			if (a.To == old.Raise()) == (b.To == next.Raise()) {
				taken := term.And(term.Eq(old.Entry().Next, a.To.Number()), term.Eq(next.Entry().Next, b.To.Number()))
				alike = term.Or(alike, term.And(taken, term.Eq(a.Args[0], b.Args[0]), term.Eq(a.Args[1], b.Args[1])))
			}
		}
	}
	return term.Implies(term.And(old.Entry().Assumed, next.Entry().Assumed), alike)
}

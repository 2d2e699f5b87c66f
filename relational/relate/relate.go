// Package relate guesses a relation between the private states of a class's two versions.
//
// It starts from every candidate equation, and drops those that the constructor may not set up or that a method may
// break, as Houdini does. It looks only at what a method does before its first loop. Nothing trusts the result: the
// product of each method proves that the equations hold.
package relate

import (
	"slices"

	"asbefore/encode"
	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
	"asbefore/relational/z3"
)

// method is the first step of a method's two versions.
type method [2]*ir.Point

// Find returns the relation that some methods seem to keep, or nil if none will do. The constructor comes first, and
// each is encoded under a relation that has Probe set.
func Find(solver *z3.Solver, state *encode.Representation, encodings []*encode.Encoding) *encode.Relation {
	var methods []method
	for _, e := range encodings {
		methods = append(methods, method{e.Old.Func.Cut("o").Entry(), e.New.Func.Cut("n").Entry()})
	}
	required, optional := candidates(state, encodings[0], methods[0])
	r := &encode.Relation{Representation: state, Equations: slices.Concat(required, optional)}
	for before := -1; before != len(r.Equations); {
		before = len(r.Equations)
		for _, m := range methods {
			for m.dropBroken(solver, r) {
			}
		}
	}
	if slices.ContainsFunc(required, func(e encode.Equation) bool { return !slices.Contains(r.Equations, e) }) {
		return nil
	}
	return r
}

// dropBroken drops the equations that one run of the method breaks, and reports whether there were any.
func (m method) dropBroken(solver *z3.Solver, r *encode.Relation) bool {
	placeholders := slices.Concat(r.Placeholders(0), r.Placeholders(1))
	holds := func(e encode.Equation, state []*term.Term) *term.Term {
		return term.Bind(placeholders, state).Apply(term.Eq(e[0], e[1]))
	}
	facts := []*term.Term{m[0].Assumed, m[1].Assumed}
	for _, hint := range slices.Concat(m.hints(0, ir.Regains), m.hints(1, ir.Regains)) {
		for _, e := range r.Equations {
			facts = append(facts, term.Implies(hint.When, holds(e, hint.Terms)))
		}
	}
	meetings, broken := m.meetings(), make([]*term.Term, len(r.Equations))
	for i, e := range r.Equations {
		broken[i] = term.False
		for _, at := range meetings {
			fails := term.Not(holds(e, slices.Concat(at[0].Terms, at[1].Terms)))
			broken[i] = term.Or(broken[i], term.And(at[0].When, at[1].When, fails))
		}
	}
	reply := solver.Check(z3.Query{Facts: append(facts, term.Or(broken...)), Wanted: broken})
	if reply.Answer != z3.Possible {
		return false
	}
	all := r.Equations
	r.Equations = nil
	for i, e := range all {
		if reply.Values[i] != term.True {
			r.Equations = append(r.Equations, e)
		}
	}
	return len(r.Equations) < len(all)
}

func (m method) hints(side int, kind ir.HintKind) []ir.Hint {
	return slices.DeleteFunc(slices.Clone(m[side].Hints), func(hint ir.Hint) bool { return hint.Kind != kind })
}

// meetings pairs the places where the versions may leave the state together: any two exits, and the same occurrence
// of a dynamic operation.
func (m method) meetings() (pairs [][2]ir.Hint) {
	old, next := m.hints(0, ir.Leaves), m.hints(1, ir.Leaves)
	occurrence := func(all []ir.Hint, at int) int {
		return len(slices.DeleteFunc(slices.Clone(all[:at]), func(h ir.Hint) bool { return h.Name != all[at].Name }))
	}
	for i, a := range old {
		for k, b := range next {
			if a.Name == b.Name && (a.Name == encode.AtExit || occurrence(old, i) == occurrence(next, k)) {
				pairs = append(pairs, [2]ir.Hint{a, b})
			}
		}
	}
	return pairs
}

package smt

import (
	"slices"

	"asbefore/encode/ir/term"
)

// A recursive function is declared without a definition. Its body may be used for a call only once its termination
// has been shown, with no knowledge of its values: there is then exactly one function that meets the equation.

// unfolding equates a call with its function's body.
func unfolding(call *term.Term) *term.Term { return term.Eq(call, call.Unfolded()) }

// descends returns the claim that every inner call on which a body's value depends is a smaller one.
// Smaller returns nil for a call that is no part of the recursion.
func descends(body *term.Term, smaller func(call *term.Term) *term.Term) *term.Term {
	claims := map[*term.Term]*term.Term{} // nil for a term without an inner call
	within := func(terms ...*term.Term) *term.Term {
		claim := term.True
		for _, t := range terms {
			if claims[t] != nil {
				claim = term.And(claim, claims[t])
			}
		}
		return claim
	}
	recurs := func(t *term.Term) bool { return claims[t] != nil }
	for _, t := range term.Subterms(body) {
		switch {
		case t.Op == term.OpCall && smaller(t) != nil:
			claims[t] = term.And(within(t.Args...), smaller(t))
		case !slices.ContainsFunc(t.Args, recurs):
		case t.Op == term.OpIte:
			claims[t] = term.And(within(t.Args[0]), term.Ite(t.Args[0], within(t.Args[1]), within(t.Args[2])))
		case t.Op == term.OpAnd: // if a part without a call is false, the others do not matter
			claims[t] = term.Implies(term.And(slices.DeleteFunc(slices.Clone(t.Args), recurs)...), within(t.Args...))
		case t.Op == term.OpForall:
			vars, inner, _ := t.Quantified()
			claims[t] = term.Forall(vars, within(inner))
		default:
			claims[t] = within(t.Args...)
		}
	}
	return within(body)
}

// reaches reports whether some terms call a function of this name, even by way of others.
func reaches(name string, terms ...*term.Term) bool {
	seen := map[string]bool{}
	for ; len(terms) > 0; terms = terms[1:] {
		for _, t := range term.Subterms(terms[0]) {
			if t.Op == term.OpCall && t.Func.Body != nil && !seen[t.Name] {
				seen[t.Name], terms = true, append(terms, t.Func.Body)
			}
		}
	}
	return seen[name]
}

// terminates returns the claim that a generated function ends, or nil if it does not recur.
func terminates(f *term.Function) *term.Term {
	if f.Body == nil || !reaches(f.Name, f.Body) {
		return nil
	}
	isMeasured := func(g *term.Function) bool {
		return g.Decreases != nil && !reaches(g.Name, g.Decreases) &&
			!slices.ContainsFunc(term.Subterms(g.Decreases), func(t *term.Term) bool { return t.Op == term.OpForall })
	}
	return descends(f.Body, func(call *term.Term) *term.Term {
		switch g := call.Func; {
		case g.Body == nil || !reaches(f.Name, g.Body):
			return nil
		case !isMeasured(f) || !isMeasured(g):
			return term.False
		default:
			return term.Falls(term.Bind(g.Params, call.Args).Apply(g.Decreases), f.Decreases)
		}
	})
}

// callsOf returns the calls of a function in some terms, but for those with a bound variable.
func callsOf(name string, params []*term.Term, terms ...*term.Term) []*term.Term {
	isBound := func(v *term.Term) bool { return !slices.Contains(params, v) }
	return slices.DeleteFunc(term.Subterms(terms...), func(t *term.Term) bool {
		return t.Op != term.OpCall || t.Name != name || slices.ContainsFunc(term.Vars(t), isBound)
	})
}

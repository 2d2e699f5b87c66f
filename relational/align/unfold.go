package align

import (
	"cmp"
	"slices"

	"asbefore/encode/ir/term"
	"asbefore/relational/z3"
)

// Provers get no axiom for a generated function, since one would unfold it without end.
// Each call that an obligation names is unfolded once, in the search and in each back end alike.

func isGenerated(t *term.Term) bool { return t.Op == term.OpCall && t.Func.Generated }

// closed returns the subterms that have no bound variable.
func closed(terms []*term.Term) []*term.Term {
	open := term.Open(terms...)
	return slices.DeleteFunc(term.Subterms(terms...), func(t *term.Term) bool { return open[t] })
}

func generatedCalls(terms []*term.Term) []*term.Term {
	return slices.DeleteFunc(closed(terms), func(t *term.Term) bool { return !isGenerated(t) })
}

// definitions returns the equations that unfold each call once, and the base cases of the calls within those.
// It also returns the call that each equation is about.
func definitions(calls []*term.Term) (facts []*term.Term, about map[*term.Term]*term.Term) {
	about = map[*term.Term]*term.Term{}
	add := func(call, fact *term.Term) { facts, about[fact] = append(facts, fact), call }
	calls = slices.Clone(calls)
	for _, call := range calls { // the calls of other functions in its body are unfolded too
		inside := generatedCalls([]*term.Term{call.Unfolded()})
		calls = append(calls, slices.DeleteFunc(inside, func(inner *term.Term) bool {
			return inner.Func == call.Func || slices.Contains(calls, inner)
		})...)
	}
	for _, call := range calls {
		add(call, term.Eq(call, call.Unfolded()))
	}
	for _, inner := range generatedCalls(facts) {
		if !slices.Contains(calls, inner) {
			baseCases(inner.Unfolded(), term.True, func(when, value *term.Term) {
				add(inner, term.Implies(when, term.Eq(inner, value)))
			})
		}
	}
	return facts, about
}

// baseCases visits the branches of a choice that make no call.
func baseCases(t, when *term.Term, visit func(when, value *term.Term)) {
	for i := 1; t.Op == term.OpIte && i < len(t.Args); i++ {
		taken := term.And(when, term.Eq(t.Args[0], term.Bool(i == 1)))
		if len(generatedCalls(t.Args[i:i+1])) == 0 {
			visit(taken, t.Args[i])
		} else if len(generatedCalls(t.Args[:1])) == 0 {
			baseCases(t.Args[i], taken, visit)
		}
	}
}

// solve asks Z3, with the generated calls unfolded.
func (s *search) solve(q z3.Query) z3.Reply {
	named := slices.Concat(q.Facts, q.Optional)
	calls := generatedCalls(named)
	if reply := s.solveFolded(q, named, calls); reply.Answer == z3.Impossible {
		return reply
	}
	facts, _ := definitions(calls)
	q.Facts = slices.Concat(q.Facts, facts, consider(s.comparisons(named, facts, calls)), divisionFacts(named))
	return s.solver.Check(q)
}

// solveFolded tries a contract's query first with no call unfolded, if some call takes a sequence. Unfolding those
// gives Z3 many more sequences to compare.
func (s *search) solveFolded(q z3.Query, named, calls []*term.Term) z3.Reply {
	const resources = 500_000
	takesSequence := func(call *term.Term) bool { return call.Args[0].Sort == term.SeqSort }
	if !s.forContract || q.Wanted != nil || !slices.ContainsFunc(calls, takesSequence) {
		return z3.Reply{Answer: z3.GaveUp}
	}
	q.Facts = slices.Concat(q.Facts, consider(contractHints(named, nil)), divisionFacts(named))
	q.Resources = min(cmp.Or(q.Resources, resources), resources)
	return s.solver.Check(q)
}

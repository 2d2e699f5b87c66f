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

// closed returns the subterms that are within no quantifier's reach.
func closed(terms []*term.Term) []*term.Term {
	open := term.Open(terms...)
	return slices.DeleteFunc(term.Subterms(terms...), func(t *term.Term) bool { return open[t] })
}

func generatedCalls(terms []*term.Term) []*term.Term {
	return slices.DeleteFunc(closed(terms), func(t *term.Term) bool { return !isGenerated(t) })
}

// definitions returns what each call equals, and what each call within those equals in its base case, with the call that each is about.
func definitions(calls []*term.Term) (facts []*term.Term, about map[*term.Term]*term.Term) {
	about = map[*term.Term]*term.Term{}
	add := func(call, fact *term.Term) { facts, about[fact] = append(facts, fact), call }
	calls = slices.Clone(calls)
	for _, call := range calls { // a helper's calls count as named
		calls = append(calls, slices.DeleteFunc(generatedCalls([]*term.Term{call.Unfolded()}), func(inner *term.Term) bool {
			return inner.Func == call.Func || slices.Contains(calls, inner)
		})...)
	}
	for _, call := range calls {
		add(call, term.Eq(call, call.Unfolded()))
	}
	for _, inner := range generatedCalls(facts) {
		if !slices.Contains(calls, inner) {
			baseCases(inner.Unfolded(), term.True, func(when, value *term.Term) { add(inner, term.Implies(when, term.Eq(inner, value))) })
		}
	}
	return facts, about
}

// baseCases visits the branches of a choice that make no call.
func baseCases(t, when *term.Term, visit func(when, value *term.Term)) {
	for i := 1; t.Op == term.OpIte && i < len(t.Args); i++ {
		if taken := term.And(when, term.Eq(t.Args[0], term.Bool(i == 1))); len(generatedCalls(t.Args[i:i+1])) == 0 {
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
	q.Facts = slices.Concat(q.Facts, facts, consider(s.comparisons(named, facts, calls)), carries(named))
	return s.solver.Check(q)
}

// solveFolded tries a contract's query with no call unfolded, where those on sequences would give Z3 many more to compare.
func (s *search) solveFolded(q z3.Query, named, calls []*term.Term) z3.Reply {
	const resources = 500_000
	if !s.checking || q.Watch != nil || !slices.ContainsFunc(calls, func(call *term.Term) bool { return call.Args[0].Sort == term.SeqSort }) {
		return z3.Reply{Answer: z3.GaveUp}
	}
	q.Facts, q.Resources = slices.Concat(q.Facts, consider(neighbours(named, nil)), carries(named)), min(cmp.Or(q.Resources, resources), resources)
	return s.solver.Check(q)
}

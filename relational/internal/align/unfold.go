package align

import (
	"cmp"
	"math/big"
	"slices"

	"asbefore/internal/product"
	"asbefore/internal/smt"
	"asbefore/internal/term"
)

// Provers get no axiom for a generated function, since one would unfold it without end.
// Each call that an obligation names is unfolded once, in Z3 and in Dafny alike.

func isGenerated(t *term.Term) bool { return t.Op == term.OpCall && t.Func.Generated }

// closed returns the subterms that are within no quantifier's reach.
func closed(terms []*term.Term) []*term.Term {
	open := term.Open(terms...)
	return slices.DeleteFunc(term.Subterms(terms...), func(t *term.Term) bool { return open[t] })
}

func generatedCalls(terms []*term.Term) []*term.Term {
	return slices.DeleteFunc(closed(terms), func(t *term.Term) bool { return !isGenerated(t) })
}

func unfolded(call *term.Term) *term.Term {
	return term.Bind(call.Func.Params, call.Args).Apply(call.Func.Body)
}

// definitions returns what each call equals, and what each call within those equals in its base case, with the call that each is about.
func definitions(calls []*term.Term) (facts []*term.Term, about map[*term.Term]*term.Term) {
	about = map[*term.Term]*term.Term{}
	add := func(call, fact *term.Term) { facts, about[fact] = append(facts, fact), call }
	calls = slices.Clone(calls)
	for _, call := range calls { // a helper's calls count as named
		calls = append(calls, slices.DeleteFunc(generatedCalls([]*term.Term{unfolded(call)}), func(inner *term.Term) bool {
			return inner.Func == call.Func || slices.Contains(calls, inner)
		})...)
	}
	for _, call := range calls {
		add(call, term.Eq(call, unfolded(call)))
	}
	for _, inner := range generatedCalls(facts) {
		if !slices.Contains(calls, inner) {
			baseCases(unfolded(inner), term.True, func(when, value *term.Term) { add(inner, term.Implies(when, term.Eq(inner, value))) })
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

// alike returns hints that compare the sequences which calls of one function take, one from each list.
func alike(these, those []*term.Term) (hints []*term.Term) {
	for _, a := range these {
		for _, b := range those {
			if a.Func != b.Func || a.Args[0].Sort != term.SeqSort {
				continue
			}
			if hint := term.Eq(a.Args[0], b.Args[0]); !hint.IsConst() && !slices.Contains(hints, hint) {
				hints = append(hints, hint)
			}
		}
	}
	return hints
}

// comparisons returns the hints for some facts, given the calls that they name and those calls' definitions.
func (s *search) comparisons(facts, defined, calls []*term.Term) []*term.Term {
	if s.checking {
		return neighbours(facts, defined)
	}
	return alike(generatedCalls(defined), calls)
}

// solve asks Z3, with the generated calls unfolded.
func (s *search) solve(q smt.Query) smt.Reply {
	named := slices.Concat(q.Facts, q.Optional)
	calls := generatedCalls(named)
	if reply := s.solveFolded(q, named, calls); reply.Answer == smt.Impossible {
		return reply
	}
	facts, _ := definitions(calls)
	q.Facts = slices.Concat(q.Facts, facts, consider(s.comparisons(named, facts, calls)), carries(named))
	return s.solver.Check(q)
}

// solveFolded tries a contract's query with no call unfolded, where those on sequences would give Z3 many more to compare.
func (s *search) solveFolded(q smt.Query, named, calls []*term.Term) smt.Reply {
	const resources = 500_000
	if !s.checking || q.Watch != nil || !slices.ContainsFunc(calls, func(call *term.Term) bool { return call.Args[0].Sort == term.SeqSort }) {
		return smt.Reply{Answer: smt.GaveUp}
	}
	q.Facts, q.Resources = slices.Concat(q.Facts, consider(neighbours(named, nil)), carries(named)), min(cmp.Or(q.Resources, resources), resources)
	return s.solver.Check(q)
}

// carries relates the quotients of neighbouring numbers, and the remainders of one number. Solvers are slow to find this themselves.
func carries(terms []*term.Term) (facts []*term.Term) {
	all := slices.DeleteFunc(closed(terms), func(t *term.Term) bool { return t.Op != term.OpDiv && t.Op != term.OpMod })
	isZero := func(t *term.Term) *term.Term { return term.Eq(t, term.Int(0)) }
	for _, t := range all {
		following := term.Add(t.Args[0], term.Int(1))
		quotient := term.Div(following, t.Int)
		if _, _, atoms := quotient.Linear(); t.Op == term.OpDiv && len(atoms) == 1 && slices.Contains(all, atoms[0]) {
			facts = append(facts, term.Eq(quotient, term.Add(t, term.Ite(isZero(term.Mod(following, t.Int)), term.Int(1), term.Int(0)))))
		}
		for _, u := range all {
			if t != u && t.Op == term.OpMod && u.Op == term.OpMod && t.Args[0] == u.Args[0] && new(big.Int).Mod(t.Int, u.Int).Sign() == 0 {
				facts = append(facts, term.Implies(isZero(t), isZero(u)))
			}
		}
	}
	return facts
}

// rewrites returns where a substitution multiplies out a product, splits a quotient or computes a call. A prover is told each of these identities.
func rewrites(values term.Subst, terms []*term.Term) (found []product.Rewrite) {
	for _, t := range closed(terms) {
		if !slices.Contains([]term.Op{term.OpMul, term.OpDiv, term.OpMod, term.OpCall}, t.Op) {
			continue
		}
		if args, result := values.All(t.Args), values.Apply(t); result.Op != t.Op || !slices.Equal(result.Args, args) {
			if (t.Op == term.OpDiv || t.Op == term.OpMod) && args[0].IsConst() {
				continue
			}
			found = append(found, product.Rewrite{Operation: t, Args: args})
		}
	}
	return found
}

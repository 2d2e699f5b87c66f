package align

import (
	"math/big"
	"slices"

	"asbefore/encode/ir/library"
	"asbefore/encode/ir/term"
	"asbefore/relational/product"
	"asbefore/relational/z3"
)

// addHelp lists, in a node of the product, the lemmas, definitions and identities that the search used implicitly.
// A back end must be told each of them.
func (s *search) addHelp(n *node, live []*node, made []*product.Node, own *product.Node) {
	negated := term.Not(s.obligation(n, live, made))
	s.chooseHelp(own, slices.Concat([]*term.Term{negated}, own.Invariant, n.given, consider(own.Hints)))
	_, own.Rewrites = s.lemmaFacts(n.points)
	for _, call := range own.Unfolded {
		arguments := term.Bind(call.Func.Params, call.Args)
		own.Rewrites = append(own.Rewrites, rewrites(arguments, []*term.Term{call.Func.Body})...)
	}
	for _, exit := range n.exits {
		own.Rewrites = append(own.Rewrites, exit.rewrites...)
		if exit.to != nil {
			to := made[slices.Index(live, exit.to)]
			own.Rewrites = append(own.Rewrites, rewrites(exit.values(), slices.Concat(to.Invariant, to.Measure))...)
		}
	}
}

// chooseHelp gives a node the lemmas, unfoldings and hints with which some facts contradict each other.
// They are as few as is cheap to find, since Dafny slows with each one, and much more than Z3 does.
func (s *search) chooseHelp(own *product.Node, facts []*term.Term) {
	calls := generatedCalls(facts)
	if s.solveFolded(z3.Query{Facts: facts}, facts, calls).Answer == z3.Impossible {
		calls = nil
	}
	folded := *own
	gaveUp := s.helpWith(own, facts, calls) == z3.GaveUp
	if gaveUp && calls != nil && s.forContract && s.helpWith(&folded, facts, nil) != z3.Possible {
		*own = folded // nothing shows that the unfoldings are needed, and a back end may be lost among them
	}
}

// helpWith is chooseHelp for some calls to unfold. It returns what Z3 then says of the facts.
func (s *search) helpWith(own *product.Node, facts, calls []*term.Term) (answer z3.Answer) {
	help, about := definitions(calls)
	hints, lemmas := s.comparisons(facts, help, calls), library.For(slices.Concat(facts, help)...)
	var given []*term.Term // a function's own facts always come with it
	for _, entry := range lemmas {
		if entry.Func != nil {
			given = append(given, entry.Axiom())
		} else {
			help = append(help, entry.Axiom())
		}
	}
	arithmetic := divisionFacts(facts)
	help, hints, answer = s.minimiseHelp(slices.Concat(given, facts), slices.Concat(help, arithmetic), hints)
	own.Arithmetic = slices.DeleteFunc(arithmetic, func(fact *term.Term) bool { return !slices.Contains(help, fact) })
	own.Hints = slices.Concat(own.Hints, hints)
	isUnused := func(entry *library.Entry) bool { return !slices.Contains(help, entry.Axiom()) }
	own.Lemmas = slices.DeleteFunc(lemmas, isUnused)
	for _, fact := range help {
		if call := about[fact]; call != nil && !slices.Contains(own.Unfolded, call) {
			own.Unfolded = append(own.Unfolded, call)
		}
	}
	return answer
}

// minimiseHelp drops the help and the hints that Z3 does not need in order to find quickly that some facts are
// contradictory. It also returns what Z3 says with all of them, if there are any.
func (s *search) minimiseHelp(facts, help, hints []*term.Term) (_, _ []*term.Term, _ z3.Answer) {
	if len(help)+len(hints) == 0 {
		return nil, nil, z3.Possible
	}
	before := s.solver.Spent
	reply := s.solver.Check(z3.Query{Facts: slices.Concat(facts, consider(hints)), Optional: help, Bare: true})
	if reply.Answer != z3.Impossible {
		return help, hints, reply.Answer
	}
	resources := s.retryBudget(before)
	suffice := func(help, hints []*term.Term) bool {
		query := z3.Query{Facts: slices.Concat(help, facts, consider(hints)), Bare: true, Resources: resources}
		return s.solver.Check(query).Answer == z3.Impossible
	}
	if len(reply.Needed) < len(help) && suffice(reply.Needed, hints) {
		help = reply.Needed
	}
	for _, fact := range slices.Clone(help) {
		fewer := without(slices.Clone(help), []*term.Term{fact})
		if hasMultiTrigger(fact) && suffice(fewer, hints) {
			help = fewer
		}
	}
	return help, shrink(hints, func(some []*term.Term) bool { return suffice(help, some) }), reply.Answer
}

// hasMultiTrigger reports whether a fact is instantiated for each combination of several terms, which is costly.
func hasMultiTrigger(fact *term.Term) bool {
	if fact.Op != term.OpForall {
		return false
	}
	_, _, trigger := fact.Quantified()
	return len(trigger) > 1
}

// shrink drops what it can from a list that suffices, as delta debugging does: in runs of halving length.
func shrink(all []*term.Term, suffice func([]*term.Term) bool) []*term.Term {
	for run := len(all); run > 0; run = min(run/2, len(all)) {
		for end := len(all); end > 0; end -= run {
			if fewer := slices.Delete(slices.Clone(all), max(end-run, 0), end); suffice(fewer) {
				all = fewer
			}
		}
	}
	return all
}

// divisionFacts returns facts of division that solvers are slow to find: (n+1)//k is n//k, plus one if k divides n+1;
// and if n%6 is 0, so is n%3.
func divisionFacts(terms []*term.Term) (facts []*term.Term) {
	all := slices.DeleteFunc(closed(terms), func(t *term.Term) bool { return t.Op != term.OpDiv && t.Op != term.OpMod })
	isZero := func(t *term.Term) *term.Term { return term.Eq(t, term.Int(0)) }
	for _, t := range all {
		following := term.Add(t.Args[0], term.Int(1))
		quotient := term.Div(following, t.Int)
		if _, _, atoms := quotient.Linear(); t.Op == term.OpDiv && len(atoms) == 1 && slices.Contains(all, atoms[0]) {
			carry := term.Ite(isZero(term.Mod(following, t.Int)), term.Int(1), term.Int(0))
			facts = append(facts, term.Eq(quotient, term.Add(t, carry)))
		}
		for _, u := range all {
			sameDividend := t != u && t.Op == term.OpMod && u.Op == term.OpMod && t.Args[0] == u.Args[0]
			if sameDividend && new(big.Int).Mod(t.Int, u.Int).Sign() == 0 {
				facts = append(facts, term.Implies(isZero(t), isZero(u)))
			}
		}
	}
	return append(facts, multiples(terms)...)
}

// multiples names the multiples of each variable divisor with which its dividend is in effect compared, as 100 * d is
// in x * 100 // d <= 100. The library's lemmas on products then order them.
func multiples(terms []*term.Term) (facts []*term.Term) {
	all := closed(terms)
	isQuotient := func(t *term.Term) bool { return isCallOf(t, "FloorDiv") }
	if !slices.ContainsFunc(all, isQuotient) {
		return nil
	}
	add := func(times, divisor *term.Term) {
		const most = 6
		fact := term.Eq(library.Call("Mul", times, divisor), term.Mul(times, divisor))
		if !isUnit(times) && times != term.Int(0) && len(facts) < most && !slices.Contains(facts, fact) {
			facts = append(facts, fact)
		}
	}
	for _, t := range all {
		if isQuotient(t) {
			_, coefs, _ := t.Args[0].Linear()
			for _, coef := range coefs {
				add(term.BigInt(coef), t.Args[1])
			}
			if _, scale, atoms := t.Args[1].Linear(); len(atoms) == 1 && scale[0].BitLen() > 1 { // as in x // (2 * d)
				for _, other := range all {
					if isQuotient(other) && other.Args[1] == atoms[0] {
						add(other, t.Args[1])
					}
				}
			}
		} else if d := difference(t); d != nil {
			if constant, _, atoms := d.Linear(); len(atoms) == 1 && isQuotient(atoms[0]) {
				add(term.Neg(term.BigInt(constant)), atoms[0].Args[1])
			}
		}
	}
	return facts
}

// rewrites returns where a substitution multiplies out a product, splits a quotient or computes a call. A prover is
// told each of these identities.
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

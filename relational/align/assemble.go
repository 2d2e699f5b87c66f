package align

import (
	"slices"

	"asbefore/encode/ir/term"
	"asbefore/relational/product"
	"asbefore/relational/z3"
)

// assemble turns a finished search into a product, with no more in it than the proof needs.
func (s *search) assemble() *product.Product {
	live := s.reachable()
	measures := s.measures(live)
	if s.failure != nil {
		return nil
	}
	proof := &product.Product{Old: s.machines[oldSide], New: s.machines[newSide]}
	for i, n := range live {
		proof.Nodes = append(proof.Nodes, &product.Node{
			Old: n.points[oldSide], New: n.points[newSide], Move: n.move, Measure: measures[i], Uses: s.uses(n.points),
		})
	}
	for _, n := range live {
		for _, exit := range n.exits {
			if exit.to != nil {
				exit.branch.Node = proof.Nodes[slices.Index(live, exit.to)]
			}
		}
	}
	s.trim(live, proof.Nodes)
	for i, n := range live {
		s.addHelp(n, live, proof.Nodes, proof.Nodes[i])
	}
	keepNeeded(live, proof.Nodes)
	return proof
}

// reachable returns the nodes that the final moves lead to, the entry first.
func (s *search) reachable() []*node {
	live := []*node{s.nodes[0]}
	for i := 0; i < len(live); i++ {
		for _, exit := range live[i].exits {
			if exit.to != nil && !slices.Contains(live, exit.to) {
				live = append(live, exit.to)
			}
		}
	}
	return live
}

// trim gives each node only the facts that some obligation needs, and hints only if it needs any.
func (s *search) trim(live []*node, made []*product.Node) {
	queue := slices.Clone(live)
	for len(queue) > 0 {
		n := queue[0]
		queue = queue[1:]
		own := made[slices.Index(live, n)]
		var hints []*term.Term
		for _, exit := range n.exits {
			hints = append(hints, without(hintsFor(exit), hints)...)
		}
		needed, withHints := s.needs(n, s.obligation(n, live, made), own.Invariant, hints)
		if withHints {
			own.Hints = hints
		}
		if len(needed) == 0 {
			continue
		}
		own.Invariant = append(own.Invariant, needed...)
		leadsHere := func(p *path) bool { return p.to == n }
		for _, source := range live { // these must now establish the added facts
			if !slices.Contains(queue, source) && slices.ContainsFunc(source.exits, leadsHere) {
				queue = append(queue, source)
			}
		}
	}
}

// without removes from a list, in place, the terms that another has.
func without(list, other []*term.Term) []*term.Term {
	return slices.DeleteFunc(list, func(t *term.Term) bool { return slices.Contains(other, t) })
}

// needs returns the facts of a node, beyond those in have, that its obligation needs, and whether it needs the hints.
func (s *search) needs(n *node, obligation *term.Term, have, hints []*term.Term) (needed []*term.Term, withHints bool) {
	others := without(n.invariant.facts(), have)
	facts := append(slices.Concat(have, n.given), term.Not(obligation))
	if len(others)+len(hints) == 0 {
		return nil, false
	}
	before := s.solver.Spent
	reply := s.solve(z3.Query{Facts: facts, Optional: others})
	withHints = reply.Answer != z3.Impossible && len(hints) > 0
	if withHints {
		facts, before = slices.Concat(facts, consider(hints)), s.solver.Spent
		reply = s.solve(z3.Query{Facts: facts, Optional: others})
	}
	if reply.Answer != z3.Impossible {
		return others, withHints
	}
	// An unsat core is seldom minimal, and each fact in it must be proved in turn. So try to drop each, largest first.
	resources := s.retryBudget(before)
	suffice := func(some []*term.Term) bool {
		return s.solve(z3.Query{Facts: slices.Concat(facts, some), Resources: resources}).Answer == z3.Impossible
	}
	needed = reply.Needed
	if len(generatedCalls(others)) > 0 && !suffice(needed) {
		needed = others // a fact can matter just for the calls that it names
	}
	slices.SortStableFunc(needed, func(a, b *term.Term) int { return len(term.Subterms(a)) - len(term.Subterms(b)) })
	for i := len(needed) - 1; i >= 0; i-- {
		if fewer := slices.Delete(slices.Clone(needed), i, i+1); suffice(fewer) {
			needed = fewer
		}
	}
	return needed, withHints
}

// retryBudget is what Z3 may spend to repeat, with fewer facts, the proof that began when it had spent so much.
// Failing takes much longer than a proof does, so the retry gets little more than the proof took.
func (s *search) retryBudget(before int) int { return 2*(s.solver.Spent-before) + 20_000 }

// obligation is what a node's lemma must show: one of its exits is taken, unless
// the call is outside the domain, and the exit leads to equal ends or keeps the next invariant.
func (s *search) obligation(n *node, live []*node, made []*product.Node) *term.Term {
	var met []*term.Term
	for _, exit := range n.exits {
		holds := s.sameEnds(exit)
		if exit.to != nil {
			from, to := made[slices.Index(live, n)], made[slices.Index(live, exit.to)]
			holds = term.And(exit.values().All(to.Invariant)...)
			if exit.steps[oldSide] == 0 {
				holds = term.And(holds, term.Below(exit.values().All(to.Measure), from.Measure))
			}
		}
		met = append(met, term.And(append(slices.Clip(exit.facts), holds)...))
	}
	return term.Or(slices.Concat(met, n.excluded)...)
}

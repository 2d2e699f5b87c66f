package align

import (
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
	"asbefore/relational/product"
	"asbefore/relational/z3"
)

// The proof of a contract is a product whose old machine only returns, and whose new one raises where it breaks an
// obligation. The search assumes the user's invariants and every obligation, and infers what else holds. Then it
// checks each of them on its own, so that one that fails hides no other.

// Unmet is an obligation that Z3 did not prove.
type Unmet struct {
	// Number is what the new machine raises for it. It is -1 for an invariant, which Clause and Pos give.
	Number int
	Clause string
	Pos    ir.Pos
	// OnEntry means that the invariant may fail before the first round, and not after one.
	OnEntry bool
}

// ContractResult is what the search made of a contract.
type ContractResult struct {
	// Product is a proof if nothing is unmet. Otherwise only the user's lemmas can make it one.
	Product *product.Product
	Unmet   []Unmet
	// Vacuous means that no call meets the precondition.
	Vacuous bool
	// Failure is set where there is no product.
	Failure *Failure
}

// Check looks for the proof of a contract. If an obligation is unmet, it makes a product only with hasSidecars, since
// a back end may then do better than the search, which cannot read every lemma.
func Check(solver *z3.Solver, budget int, problem Problem, hasSidecars bool) ContractResult {
	found := checkBy(lockstep{}, solver, budget, problem, hasSidecars)
	isBare := func(head *ir.Point) bool { return len(hintsOf(ir.Claimed, head)) == 0 }
	loops := problem.New.Loops()
	if found.Product != nil || found.Vacuous || len(loops) > mostInformed || !slices.ContainsFunc(loops, isBare) {
		return found
	}
	again := checkBy(itemwise{}, solver, min(budget, solver.Spent+strategyBudget), problem, false)
	if again.Product != nil {
		return again
	}
	return found
}

// itemwise also tries facts about the items that each loop has passed, for loops that have no invariant of the user's.
type itemwise struct{ lockstep }

func (itemwise) propose(c *proposal) {
	c.facts()
	c.entries()
	c.outpaced()
	c.extremes()
	c.distinct()
}

func checkBy(how strategy, solver *z3.Solver, budget int, problem Problem, hasSidecars bool) (found ContractResult) {
	s, inputs := newSearch(solver, problem, false)
	s.strategy, s.budget, s.forContract = how, budget, true
	s.explore(inputs)
	if s.failure == nil {
		found = s.checkObligations()
	}
	if s.failure == nil && !found.Vacuous {
		if len(found.Unmet) == 0 || hasSidecars {
			found.Product = s.assemble()
		} else {
			s.measures(s.reachable())
		}
	}
	found.Failure = s.failure
	return found
}

func (s *search) checkObligations() (found ContractResult) {
	ends := false
	note := func(u Unmet) {
		if !slices.Contains(found.Unmet, u) {
			found.Unmet = append(found.Unmet, u)
		}
	}
	for _, n := range s.reachable() {
		for _, number := range s.broken(n) {
			note(Unmet{Number: number})
		}
		for _, exit := range n.exits {
			if exit.to == nil {
				ends = ends || s.check(exit, nil).Answer != z3.Impossible
				continue
			}
			values, head := exit.values(), exit.points[newSide]
			for _, hint := range hintsOf(ir.Claimed, head) {
				if s.check(exit, nil, term.Not(values.Apply(stated(hint)))).Answer != z3.Impossible {
					note(Unmet{Number: -1, Clause: hint.Name, Pos: hint.Pos, OnEntry: !n.points[newSide].Within(head)})
				}
			}
		}
	}
	found.Vacuous = Contradictory(s.solver, s.machines[newSide].Entry().Assumed) ||
		!ends && len(found.Unmet) == 0 && !s.isEndless()
	return found
}

// Contradictory reports whether Z3 shows that a fact cannot hold.
func Contradictory(solver *z3.Solver, fact *term.Term) bool {
	s, facts := &search{solver: solver}, []*term.Term{fact}
	return s.solve(z3.Query{Facts: facts}).Answer == z3.Impossible ||
		Multiplies(fact) &&
			s.solve(z3.Query{Facts: facts, Nonlinear: true, Resources: 200_000}).Answer == z3.Impossible
}

// Multiplies reports whether a term has a product of two unknowns.
func Multiplies(t *term.Term) bool {
	return slices.ContainsFunc(term.Subterms(t), func(part *term.Term) bool { return part.Op == term.OpMul })
}

// isEndless reports whether some loop has no ranking function. It records that as the failure.
func (s *search) isEndless() bool {
	s.measures(s.reachable())
	return s.failure != nil
}

// broken returns the numbers that the new machine may raise in its step from a node.
func (s *search) broken(n *node) (numbers []int) {
	point, raise := n.points[newSide], s.machines[newSide].Raise()
	for _, edge := range point.Edges {
		way := &path{from: n, facts: []*term.Term{point.Assumed, term.Eq(point.Next, raise.Number())}}
		if edge.To != raise || s.check(way, nil).Answer == z3.Impossible {
			continue
		}
		raised := term.Unbox(term.TagInt, edge.Args[1])
		for _, leaf := range leaves(raised) {
			if s.check(way, nil, term.Eq(raised, leaf)).Answer != z3.Impossible {
				number, _ := leaf.Small()
				numbers = append(numbers, number)
			}
		}
	}
	return numbers
}

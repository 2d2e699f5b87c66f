package relational

import (
	"asbefore/encode/ir"
	"asbefore/encode/ir/cases"
	"asbefore/relational/align"
	"asbefore/relational/product"
)

// restatement is a pair of machines that agree only if some others do, and the name of the method that made them.
type restatement struct {
	method   string
	machines [2]*ir.Machine
}

// restatements lists the other forms in which to try two machines.
func (p *Prover) restatements(machines [2]*ir.Machine) (all []restatement) {
	if stepped, ok := cases.Induct(machines); ok {
		all = append(all, restatement{"induction on the arguments", stepped})
	}
	unrolled, ok := cases.Unroll(machines)
	if ok {
		machines = unrolled
	}
	if split, ok := cases.Split(machines, p.encoder.Compute); ok {
		all = append(all, restatement{"case by case", split})
	}
	if ok {
		all = append(all, restatement{"round by round", unrolled})
	}
	return all
}

// restate gives a plan the first restatement of its machines for which find has a product, and reports whether there is
// one.
func (f *finder) restate(p *plan, find func(machines [2]*ir.Machine) *product.Product) bool {
	for _, restated := range f.prover.restatements(p.machines) {
		if found := find(restated.machines); found != nil {
			p.machines, p.strategy, p.failure = restated.machines, restated.method, nil
			f.setProduct(p, found)
			return true
		}
	}
	return false
}

// alignRestated is restate with a search, in which loops run in lockstep.
func (f *finder) alignRestated(p *plan) bool {
	return f.restate(p, func(machines [2]*ir.Machine) *product.Product {
		problem := f.problem(p)
		problem.Old, problem.New = machines[0], machines[1]
		found, _, _ := align.Find(f.solver, f.solver.Spent+budgets[Thorough].encoding, problem, false)
		return withSidecars(found, p.lemmas)
	})
}

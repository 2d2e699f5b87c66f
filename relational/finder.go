package relational

import (
	"context"

	"asbefore/encode/ir"
	"asbefore/history/edits"
	"asbefore/relational/align"
	"asbefore/relational/product"
	"asbefore/relational/z3"
)

// finder finds the products for the encodings of one goal, with one solver.
type finder struct {
	prover *Prover
	ctx    context.Context
	// solver is nil until there is something to solve, and always where Options.Known stands in for the search.
	solver *z3.Solver
}

// prepare starts the solver if need be. Under Options.Known there is no search, and it sets the plan's product instead.
func (f *finder) prepare(p *plan) error {
	if known := f.prover.options.Known; known != nil {
		f.setProduct(p, known(p.machines[0], p.machines[1]))
		if p.product == nil && p.goal.claim == nil {
			f.restate(p, func(machines [2]*ir.Machine) *product.Product { return known(machines[0], machines[1]) })
		}
	} else if f.solver == nil {
		executable, err := f.prover.options.Z3()
		if err != nil {
			return err
		}
		f.solver = z3.New(f.ctx, executable)
		f.solver.PerQuery = budgets[p.goal.effort].query
	}
	return nil
}

// setProduct sets a plan's product, which may be nil. Dependencies are worked out only for a plan that has one.
func (f *finder) setProduct(p *plan, found *product.Product) {
	p.product = found
	if found != nil && p.goal.claim == nil {
		p.needs = append(p.needs, f.prover.needsOf(p.goal, p.encoding)...)
	}
}

// err returns why the solver stopped answering, unless that is because the time ran out.
func (f *finder) err() error {
	if f.solver == nil || f.ctx.Err() != nil {
		return nil
	}
	return f.solver.Err()
}

func (f *finder) close() {
	if f.solver != nil {
		f.solver.Close()
	}
}

func (f *finder) problem(p *plan) align.Problem {
	problem := align.Problem{Old: p.machines[0], New: p.machines[1], Inputs: p.encoding.Inputs}
	if p.lemmas != nil {
		problem.Lemmas = f.prover.sidecarOf(p.lemmas).statements
	}
	return problem
}

// hopeless names two machines on which all the strategies have failed. A goal under a condition often has the same.
type hopeless struct {
	pair   edits.Pair
	digest string
}

// align looks for a product: with the loops in lockstep or, if deep, on restated machines or by the other
// strategies.
func (f *finder) align(p *plan, budget int, deep bool) {
	var machines hopeless
	if deep && p.lemmas == nil {
		machines = hopeless{p.goal.pair, product.Digest(p.machines[0], p.machines[1])}
		if _, failed := f.prover.defeats.Load(machines); failed {
			return
		}
	}
	if deep && f.alignRestated(p) {
		return
	}
	found, strategy, failure := align.Find(f.solver, budget, f.problem(p), deep)
	if machines.digest != "" && found == nil && f.ctx.Err() == nil && (failure == nil || !failure.Endless) {
		f.prover.defeats.Store(machines, true)
	}
	f.setProduct(p, withSidecars(found, p.lemmas))
	p.strategy = strategy
	if p.failure == nil || found != nil || failure != nil && failure.Endless {
		p.failure = failure
	}
}

package relational

import (
	"context"
	"slices"

	"asbefore/internal/backend"
	"asbefore/internal/project"
	"asbefore/internal/result"
)

// Verify has the back ends check the products of the attempts, in few runs. A product counts if all of them prove it.
func Verify(ctx context.Context, backends []backend.Backend, attempts []*Attempt, limits backend.Limits) error {
	var plans []*plan
	var goals []backend.Goal
	for _, a := range attempts {
		for _, p := range a.complete() {
			if !slices.Contains(plans, p) {
				plans, goals = append(plans, p), append(goals, p.toProve())
			}
		}
	}
	outcomes, err := backend.CheckAll(ctx, backends, goals, limits)
	for i, p := range plans {
		p.outcome = outcomes[i]
	}
	return err
}

func (p *plan) toProve() backend.Goal {
	return backend.Goal{Title: p.goal.pair.New.String(), Product: p.product}
}

// Seconds is the time that the back ends spent on the attempt's own product.
func (a *Attempt) Seconds() float64 { return a.own.outcome.Seconds }

// recordProof writes the verdict of an attempt that is proved, given its own plan and then all that it rests on.
func (a *Attempt) recordProof(r *result.Result, all []*plan) {
	outcomes := make([]backend.Outcome, len(all))
	for i, p := range all {
		outcomes[i] = p.outcome
	}
	r.Proof = backend.Proof(outcomes...)
	r.Verdict, r.Reason = result.Proved, r.Proof.Checkers()+" verified the product of the two versions"
	if a.own.goal.claim != nil {
		r.Reason = r.Proof.Checkers() + " verified every obligation"
	}
	r.Proof.Assumptions, r.Proof.Strategy = assumptionsOf(all), a.own.strategy
}

// Basis is what a proof is made of.
type Basis struct {
	// Goals are the products, the callable's own first.
	Goals       []backend.Goal
	Assumptions []string
	// Callables are those whose code the products hold or stand for, in both versions.
	Callables []*project.Callable
}

// Basis returns what the back ends must accept for the attempt to be proved. It is nil unless every product was found.
func (a *Attempt) Basis() *Basis {
	if !a.prover.stands(a.own, hasProduct) {
		return nil
	}
	all, _ := a.prover.support(a.own, hasProduct)
	basis := &Basis{Assumptions: assumptionsOf(all)}
	for _, p := range all {
		basis.Goals = append(basis.Goals, p.toProve())
		basis.Callables = slices.Concat(basis.Callables, []*project.Callable{p.goal.pair.Old, p.goal.pair.New}, p.encoding.Old.Inlined, p.encoding.New.Inlined)
	}
	return basis
}

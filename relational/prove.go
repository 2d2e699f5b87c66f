package relational

import (
	"context"
	"slices"
	"strings"

	"asbefore/internal/backend"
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
	checker := a.own.outcome.Checker()
	r.Verdict, r.Reason = result.Proved, strings.ToUpper(checker[:1])+checker[1:]+" verified the product of the two versions"
	if a.own.goal.claim != nil {
		r.Reason = strings.ToUpper(checker[:1]) + checker[1:] + " verified every obligation"
	}
	r.Proof = backend.Proof(outcomes...)
	r.Proof.Assumptions, r.Proof.Strategy = assumptionsOf(all), a.own.strategy
}

// refusal says why a back end did not prove the plan's product.
func (p *plan) refusal() string {
	if p.outcome.Malformed {
		return "internal error: " + p.outcome.Checker() + " refused the product: " + p.outcome.Why + "; please report it"
	}
	return "Z3 found a product, but " + p.outcome.Checker() + " did not verify it: " + p.outcome.Why
}

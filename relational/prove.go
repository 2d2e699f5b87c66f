package relational

import (
	"cmp"
	"context"
	"slices"

	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/project"
	"asbefore/internal/result"
	"asbefore/relational/product"
	"asbefore/relational/prover/backend"
)

// Verify has the back ends check the products of the attempts, in few runs. A product counts if all of them prove it.
// It may run beside Prepare, and beside itself.
func Verify(ctx context.Context, backends []backend.Backend, attempts []*Attempt, limits backend.Limits) error {
	var names []string
	for _, b := range backends {
		names = append(names, b.Name())
	}
	isProvedByAll := func(o backend.Outcome) bool { return o.Proved && slices.Equal(o.By, names) }
	var plans []*plan
	var goals []backend.Goal
	for _, a := range attempts {
		for _, p := range a.complete() {
			if !slices.Contains(plans, p) && !isProvedByAll(p.outcome()) {
				plans, goals = append(plans, p), append(goals, p.toProve())
			}
		}
	}
	outcomes, err := backend.CheckAll(ctx, backends, goals, limits)
	for i, p := range plans {
		p.mu.Lock()
		if !isProvedByAll(p.checked) {
			p.checked = outcomes[i]
		}
		p.mu.Unlock()
	}
	return err
}

// outcome is what the back ends have said of the plan's product so far.
func (p *plan) outcome() backend.Outcome {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.checked
}

func (p *plan) toProve() backend.Goal {
	return backend.Goal{Title: p.goal.pair.New.String(), Product: p.product}
}

// Size is the number of distinct terms in the products that the back ends must check.
func (a *Attempt) Size() int {
	var terms []*term.Term
	for _, p := range a.complete() {
		terms = slices.Concat(terms, p.product.Old.Terms(), p.product.New.Terms())
	}
	return len(term.Subterms(terms...))
}

// Digests identify the machines of each goal that was planned, sorted. They do not depend on line numbers.
func (a *Attempt) Digests() (digests []string) {
	for _, p := range a.plans {
		if p.encoding != nil {
			digests = append(digests, product.Digest(p.machines[0], p.machines[1]))
		}
	}
	slices.Sort(digests)
	return digests
}

// Seconds is the time that the back ends spent on the attempt's own product.
func (a *Attempt) Seconds() float64 { return cmp.Or(a.best, a.own).outcome().Seconds }

// recordProof writes the verdict of an attempt that is proved.
func (a *Attempt) recordProof(r *result.Result) {
	var outcomes []backend.Outcome
	for _, p := range a.complete() {
		outcomes = append(outcomes, p.outcome())
	}
	r.Code, r.DependsOn = result.CodeVerified, nil
	r.Proof = backend.Proof(outcomes...)
	r.Verdict, r.Reason = result.Proved, r.Proof.Checkers()+" verified the product of the two versions"
	if a.own.goal.claim != nil {
		r.Reason = r.Proof.Checkers() + " verified every obligation"
	}
	r.Proof.Assumptions, _ = a.premises()
	r.Proof.Strategy = a.best.strategy
	if a.best.goal.relation != nil {
		r.Reason += ", under a relation between their private states that every method keeps"
	}
}

// Basis is what a proof is made of.
type Basis struct {
	// Goals are the products, the callable's own first.
	Goals       []backend.Goal
	Assumptions []string
	// Callables are those whose code the products hold or stand for, in both versions.
	Callables []*project.Callable
}

// Basis returns what the back ends must accept for the attempt to be proved. It is nil unless every product was found,
// under no condition.
func (a *Attempt) Basis() *Basis {
	if a.best == nil || a.condition() != "" {
		return nil
	}
	basis := &Basis{}
	basis.Assumptions, _ = a.premises()
	for _, p := range a.complete() {
		basis.Goals = append(basis.Goals, p.toProve())
		basis.Callables = append(basis.Callables, p.goal.pair.Old, p.goal.pair.New)
		basis.Callables = slices.Concat(basis.Callables, p.encoding.Old.Inlined, p.encoding.New.Inlined)
	}
	return basis
}

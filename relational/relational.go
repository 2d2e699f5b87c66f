// Package relational decides whether the two versions of a callable are proved to agree.
//
// For each callable it tries a few encodings, and has package align look for a product in Z3, which the back ends then
// check. A call of another callable is one step that both versions share, so each edit is proved on its own. The
// proofs may depend on each other: a call of the old version finishes only after the calls within it, so induction is
// sound. That a callable meets its contract is proved in the same way.
//
// It runs none of the project's code, and never finds that two versions differ: Candidates only suggests inputs.
package relational

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"asbefore/encode"
	"asbefore/encode/ir"
	"asbefore/history/edits"
	"asbefore/internal/analysis/project"
	"asbefore/internal/assume"
	"asbefore/internal/contract"
	"asbefore/internal/python"
	"asbefore/internal/result"
	"asbefore/relational/product"
)

// Options configure a Prover.
type Options struct {
	Python *python.Interpreter
	Ledger *edits.Ledger
	// Z3 finds the solver. It is called only when there is something to solve.
	Z3 func() (string, error)
	// Assume holds conditions on parameters, or types for them. Each applies to the callables that have its parameters.
	Assume []string
	// Contracts read the old revision's and the new one's. They may be nil.
	Contracts [2]*contract.Reader
	// Known, if set, stands in for the search. It returns the product of two machines, or nil.
	Known func(old, next *ir.Machine) *product.Product
}

// Prover holds what the proofs of one comparison share. It is safe for concurrent use.
type Prover struct {
	options     Options
	encoder     *encode.Encoder
	assumptions assume.Assumptions

	mu    sync.Mutex
	plans map[goal]*plan
	// Each callable has one contract, and each pair one loan, so that goals can be compared.
	contracts shared[*project.Callable, *contract.Contract]
	loans     shared[edits.Pair, *loan]
	sidecars  shared[contract.Sidecar, sidecar]
}

// shared holds what is made once for each key. It is safe for concurrent use.
type shared[K comparable, V any] struct{ makers sync.Map }

func (s *shared[K, V]) get(key K, build func() V) V {
	maker, known := s.makers.Load(key)
	if !known {
		maker, _ = s.makers.LoadOrStore(key, sync.OnceValue(build))
	}
	return maker.(func() V)()
}

// New returns a prover. It starts no process.
func New(options Options) (*Prover, error) {
	p := &Prover{options: options, plans: map[goal]*plan{}}
	var err error
	if p.assumptions, err = assume.Parse(options.Python, options.Assume); err != nil {
		return nil, err
	}
	p.encoder, err = encode.New(options.Python, options.Ledger)
	return p, err
}

// Effort bounds the search for a product.
type Effort int

// The tiers of effort.
const (
	FirstTry Effort = iota // a few encodings, and a small share of Z3's resources
	Thorough
)

// Attempt is one callable between the search for its product and the verdict. It does not change once it is prepared,
// but for what Verify finds.
type Attempt struct {
	prover *Prover
	// own is the plan for what was asked, and weakest that with every concession, if it was tried.
	own, weakest *plan
	// best is the strongest plan that has a product, as have all that it rests on, or nil.
	best  *plan
	plans map[goal]*plan
	// crowded means that it rests on more goals than were planned.
	crowded bool
	calls   population
}

// mostGoals bounds the proofs that one callable's proof may rest on.
const mostGoals = 16

// Prepare looks for the products that would prove a pair, which must have both versions.
func (p *Prover) Prepare(ctx context.Context, pair *edits.Pair, effort Effort) (*Attempt, error) {
	a := &Attempt{prover: p, plans: map[goal]*plan{}}
	var err error
	if p.hasContracts(pair) {
		if err = cmp.Or(p.checkSidecars(p.contractOf(pair.Old)), p.checkSidecars(p.contractOf(pair.New))); err != nil {
			return nil, err
		}
	}
	a.own, err = a.attain(ctx, goal{pair: *pair, asked: true, effort: effort})
	if err == nil && a.best == nil && ctx.Err() == nil && a.own.incomparable == nil &&
		(a.own.unsupported == nil || a.own.doubts != 0) {
		err = a.weaken(ctx)
	}
	if err != nil {
		return a, err
	}
	return a, a.survey(ctx)
}

// attain plans a goal and, while there is hope, all that it rests on. If each has a product, that plan becomes the
// best.
func (a *Attempt) attain(ctx context.Context, root goal) (*plan, error) {
	goals := []goal{root}
	for i := 0; i < len(goals); i++ {
		if a.crowded = len(goals) > mostGoals; a.crowded {
			return a.plans[root], nil
		}
		made := a.prover.plan(ctx, goals[i])
		if a.plans[goals[i]] = made; made.err != nil || made.product == nil {
			return a.plans[root], made.err
		}
		for _, need := range made.needs {
			if !slices.Contains(goals, need.goal) {
				goals = append(goals, need.goal)
			}
		}
	}
	a.best = a.plans[root]
	return a.best, nil
}

// support returns a plan and all that it rests on, and the needs that stand in its way.
func (a *Attempt) support(root *plan, sound func(*plan) bool) (all []*plan, missing []need) {
	all = []*plan{root}
	for i := 0; i < len(all); i++ {
		for _, need := range all[i].needs {
			switch other := a.plans[need.goal]; {
			case other == nil || !sound(other):
				missing = append(missing, need)
			case !slices.Contains(all, other):
				all = append(all, other)
			}
		}
	}
	return all, missing
}

func hasProduct(p *plan) bool { return p.product != nil }
func accepted(p *plan) bool   { return p.outcome().Proved }

// complete returns the plans to verify for an attempt, the callable's own first: none, unless each has its product.
func (a *Attempt) complete() []*plan {
	if a.best == nil {
		return nil
	}
	all, _ := a.support(a.best, hasProduct)
	return all
}

// Accepted reports whether the back ends accepted its products, under a condition or none.
func (a *Attempt) Accepted() bool {
	return a.best != nil && !slices.ContainsFunc(a.complete(), func(p *plan) bool { return !accepted(p) })
}

// Proved reports whether the back ends accepted the callable's product, and that holds under no condition.
func (a *Attempt) Proved() bool { return a.Accepted() && a.condition() == "" }

// HasProduct reports whether a product was found, with all that it rests on, so that Verify has work to do.
func (a *Attempt) HasProduct() bool { return a.best != nil }

// Exhausted reports whether a Thorough search could do no better.
func (a *Attempt) Exhausted() bool {
	switch own := a.own; {
	case a.calls == noCall, a.best != nil && a.condition() == "" && !a.best.isMakeshift():
		return true
	case a.wasStopped():
		return false
	default:
		return own.goal.effort == Thorough || own.incomparable != nil ||
			own.unsupported != nil && !own.unsupported.TooLarge && a.weakest == nil
	}
}

func (a *Attempt) wasStopped() bool {
	for _, p := range a.plans {
		if p.stopped {
			return true
		}
	}
	return false
}

// subject returns the plan that holds under no condition, be it with a product or without.
func (a *Attempt) subject() *plan {
	if a.best != nil && a.condition() == "" {
		return a.best
	}
	return a.own
}

// Record writes what is known into a result: the verdict proved, or else the verdict that holds unless a witness is
// found.
func (a *Attempt) Record(r *result.Result) {
	r.ProvedWhen, r.Condition = "", ""
	if a.Proved() {
		a.recordProof(r)
		return
	}
	if a.calls == noCall {
		r.Verdict, r.Code, r.Reason = result.Inconclusive, result.CodeNoProduct, contradictory
		return
	}
	own, sound := a.subject(), hasProduct
	if own == a.best {
		sound = accepted
	}
	_, missing := a.support(own, sound)
	r.Verdict, r.Code, r.Reason, r.DependsOn = result.Inconclusive, a.code(own), own.why(missing), namesOf(missing)
	limits := own.limits()
	if a.crowded {
		limits = append(limits, fmt.Sprintf("a proof rests on at most %d others", mostGoals-1))
	}
	if slices.Sort(limits); len(limits) > 0 {
		r.Reason += " (" + strings.Join(slices.Compact(limits), "; ") + ")"
	}
	if r.Obligations = own.unmet; own.failure != nil {
		r.Notes = append(r.Notes, own.failure.Loops...)
	}
	if own.note != "" && own.product == nil {
		r.Notes = append(r.Notes, own.note)
	}
	for _, need := range missing {
		if other := a.plans[need.goal]; other != nil && need.name != "" &&
			(need.goal.claim == nil || other.outcome().Why != "") {
			r.Notes = append(r.Notes, need.name+" is not proved: "+other.why(nil))
		}
	}
	switch {
	case a.Accepted():
		r.Code = result.CodeConditional
		r.ProvedWhen, r.Condition = a.conditionAndKind()
		if own.failure == nil {
			r.Reason = "it is proved only under a condition"
		}
	case own.unsupported != nil:
		r.Verdict = result.Unsupported
	}
}

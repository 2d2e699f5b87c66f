// Package relational decides whether the two versions of a callable are proved to agree.
//
// For each callable it tries a few encodings, and has package align search for a product program, which the back ends
// then check. A call of another callable is one step that both versions share, so each edit is proved on its own.
// The proofs may depend on each other, even in a cycle: a call of the old version finishes only after the calls within
// it, so induction on the depth of calls is sound. That a callable meets its contract is proved in the same way.
//
// It runs none of the project's code, and never finds that two versions differ: Candidates only suggests inputs.
package relational

import (
	"cmp"
	"context"
	"slices"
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
	// Contracts are the readers for the old revision and the new one. Either may be nil.
	Contracts [2]*contract.Reader
	// Width is as in encode.Options, for the proof of a contract.
	Width int
	// Unconditional spares the search for a proof under a condition.
	Unconditional bool
	// Known, if set, stands in for the search. It returns the product of two machines, or nil.
	Known func(old, next *ir.Machine) *product.Product
}

// Prover holds what the proofs of one comparison share. It is safe for concurrent use.
type Prover struct {
	options     Options
	encoder     *encode.Encoder
	assumptions assume.Assumptions

	mu        sync.Mutex
	plans     map[goal]*plan
	relations sync.Map // remembers findRelation
	defeats   sync.Map // remembers each hopeless, for finder.align

	// Goals are map keys that hold these pointers, so each must be made only once.
	contracts    onceMap[*project.Callable, *contract.Contract]
	inheritances onceMap[edits.Pair, *inheritance]
	sidecars     onceMap[contract.Sidecar, sidecar]
}

// onceMap holds what is made once for each key. It is safe for concurrent use.
type onceMap[K comparable, V any] struct{ makers sync.Map }

func (s *onceMap[K, V]) get(key K, build func() V) V {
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
	p.assumptions, err = assume.Parse(options.Python, options.Assume)
	if err != nil {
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
	amending // one of the many tries at a contract to which something was added
)

// Attempt is one callable between the search for its product and the verdict. It does not change once it is prepared,
// but for what Verify finds.
type Attempt struct {
	prover *Prover
	// own is the plan for what was asked. weakest, if it was tried, guesses types and takes everything on trust.
	own, weakest *plan
	// best is the strongest plan that has a product, and whose dependencies all have one. It may be nil.
	best    *plan
	plans   map[goal]*plan
	guesses []guess
	// tooManyGoals means that the proof depends on more than mostGoals goals.
	tooManyGoals bool
	calls        satisfiability
}

// mostGoals bounds the proofs that one callable's proof may rest on.
const mostGoals = 16

// Prepare looks for the products that would prove a pair, which must have both versions.
// What the tests passed is a guess, so it can only lead to a proof with a condition.
func (p *Prover) Prepare(ctx context.Context, pair *edits.Pair, effort Effort, passed ...Passed) (*Attempt, error) {
	a := &Attempt{prover: p, plans: map[goal]*plan{}, guesses: p.guesses(pair, passed)}
	if p.hasContracts(pair) {
		old, next := p.contractOf(pair.Old), p.contractOf(pair.New)
		if err := cmp.Or(p.checkSidecars(old), p.checkSidecars(next)); err != nil {
			return nil, err
		}
	}
	var err error
	a.own, err = a.planAll(ctx, goal{pair: *pair, asked: true, effort: effort})
	if err != nil {
		return a, err
	}
	if a.best == nil && ctx.Err() == nil && a.own.incomparable == nil {
		if err := a.relate(ctx); err != nil {
			return a, err
		}
	}
	if a.best == nil && ctx.Err() == nil && !p.options.Unconditional && a.own.mayHoldUnderACondition() {
		if err := a.weaken(ctx); err != nil {
			return a, err
		}
	}
	return a, a.checkVacuity(ctx)
}

// planAll plans a goal and all that it depends on, until one has no product. If each has one, the goal's plan becomes
// the best.
func (a *Attempt) planAll(ctx context.Context, root goal) (*plan, error) {
	goals := []goal{root}
	for i := 0; i < len(goals); i++ {
		a.tooManyGoals = len(goals) > mostGoals
		if a.tooManyGoals {
			return a.plans[root], nil
		}
		made := a.prover.plan(ctx, goals[i])
		a.plans[goals[i]] = made
		if made.err != nil || made.product == nil {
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

// dependencies returns a plan with all its dependencies that are sound, and the needs that are not met by such a plan.
func (a *Attempt) dependencies(root *plan, sound func(*plan) bool) (all []*plan, missing []need) {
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
	all, _ := a.dependencies(a.best, hasProduct)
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
	isBestPossible := a.best != nil && a.condition() == "" && !a.best.mayImprove()
	if a.calls == noCall || isBestPossible {
		return true
	}
	if a.wasStopped() {
		return false
	}
	own := a.own
	neverEncodes := own.unsupported != nil && !own.unsupported.TooLarge && a.weakest == nil
	return own.goal.effort == Thorough || own.incomparable != nil || neverEncodes
}

func (a *Attempt) wasStopped() bool {
	for _, p := range a.plans {
		if p.stopped {
			return true
		}
	}
	return false
}

// subject returns the plan that a result describes: the one without conditions, whether or not it has a product.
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
	_, missing := a.dependencies(own, sound)
	r.Verdict, r.Code = result.Inconclusive, a.code(own)
	r.Reason = own.why(missing) + a.describeLimits(own)
	r.DependsOn, r.Obligations, r.ProofStopped = namesOf(missing), own.unmet, own.stop()
	r.Notes = append(r.Notes, a.notes(own, missing)...)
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

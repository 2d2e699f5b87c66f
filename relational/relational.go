// Package relational decides whether the two versions of a callable are proved to agree.
//
// For each callable it tries a few encodings, and has package align look for a
// product in Z3. The products of a run then go to the back ends together. A callable
// is proved when they accept its product, and the product of every changed callable
// that its opaque operations can reach. Those may depend on each other: a call of
// the old version finishes only after the calls within it, so induction is sound.
// That a callable meets its contract is proved in the same way.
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
	"asbefore/history/edits"
	"asbefore/internal/contract"
	"asbefore/internal/ir"
	"asbefore/internal/product"
	"asbefore/internal/project"
	"asbefore/internal/python"
	"asbefore/internal/result"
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
	assumptions []assumption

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
	if p.assumptions, err = parseAssumptions(options.Python, options.Assume); err != nil {
		return nil, err
	}
	p.encoder, err = encode.New(options.Python, options.Ledger)
	return p, err
}

// Attempt is one callable between the search for its product and the verdict.
type Attempt struct {
	prover *Prover
	own    *plan
	// guessed is the plan under guessed types, if that has a product and own has none.
	guessed *plan
	// crowded means that it rests on more goals than were planned.
	crowded bool
}

// mostGoals bounds the proofs that one callable's proof may rest on.
const mostGoals = 16

// Prepare looks for the products that would prove a pair, which must have both versions.
func (p *Prover) Prepare(ctx context.Context, pair *edits.Pair) (*Attempt, error) {
	a := &Attempt{prover: p}
	var err error
	if p.hasContracts(pair) {
		if err = cmp.Or(p.checkSidecars(p.contractOf(pair.Old)), p.checkSidecars(p.contractOf(pair.New))); err != nil {
			return nil, err
		}
	}
	if a.own, err = a.planAll(ctx, goal{pair: *pair, asked: true}); err != nil || a.own.product != nil || a.own.failure == nil {
		return a, err
	}
	if ctx.Err() == nil && len(p.guesses(pair)) > 0 {
		a.guessed, err = a.planAll(ctx, goal{pair: *pair, asked: true, guessing: true})
	}
	return a, err
}

// planAll plans a goal and, while there is hope, all that it rests on.
func (a *Attempt) planAll(ctx context.Context, root goal) (*plan, error) {
	p, goals := a.prover, []goal{root}
	for i := 0; i < len(goals); i++ {
		if a.crowded = len(goals) > mostGoals; a.crowded {
			break
		}
		made := p.plan(ctx, goals[i])
		if made.err != nil || made.product == nil {
			return p.plan(ctx, root), made.err
		}
		for _, need := range made.needs {
			if !slices.Contains(goals, need.goal) {
				goals = append(goals, need.goal)
			}
		}
	}
	return p.plan(ctx, root), nil
}

// support returns a plan and all that it rests on, and the names of what stands in its way.
func (p *Prover) support(root *plan, sound func(*plan) bool) (all []*plan, missing []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	all, missing = []*plan{root}, slices.Clone(root.blockers)
	for i := 0; i < len(all); i++ {
		for _, need := range all[i].needs {
			switch other := p.plans[need.goal]; {
			case other == nil || !sound(other):
				missing = append(missing, need.name)
			case !slices.Contains(all, other):
				all = append(all, other)
			}
		}
	}
	slices.Sort(missing)
	return all, slices.Compact(missing)
}

func (p *Prover) planned(g goal) *plan {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.plans[g]
}

// stands reports whether a plan and all that it rests on pass a test.
func (p *Prover) stands(root *plan, sound func(*plan) bool) bool {
	_, missing := p.support(root, sound)
	return sound(root) && len(missing) == 0
}

func hasProduct(p *plan) bool { return p.product != nil }
func accepted(p *plan) bool   { return p.outcome.Proved }

// Proved reports whether the back ends accepted the callable's product, and each that it rests on.
func (a *Attempt) Proved() bool { return a.prover.stands(a.own, accepted) }

// complete returns the plans to verify for an attempt: none, unless each has its product.
func (a *Attempt) complete() []*plan {
	for _, root := range []*plan{a.own, a.guessed} {
		if root != nil && a.prover.stands(root, hasProduct) {
			all, _ := a.prover.support(root, hasProduct)
			return all
		}
	}
	return nil
}

// NeedsDafny reports whether Verify has work to do for the attempt, whichever back end does it.
func (a *Attempt) NeedsDafny() bool { return len(a.complete()) > 0 }

// Record writes what is known into a result: the verdict proved, or else the verdict that holds unless a witness is found.
func (a *Attempt) Record(r *result.Result) {
	all, missing := a.prover.support(a.own, accepted)
	if a.Proved() {
		a.recordProof(r, all)
		return
	}
	if !a.NeedsDafny() {
		_, missing = a.prover.support(a.own, hasProduct)
	}
	r.Verdict, r.DependsOn = result.Inconclusive, missing
	r.Reason = a.own.why(missing)
	limits := a.own.limits()
	if a.crowded {
		limits = append(limits, fmt.Sprintf("a proof rests on at most %d others", mostGoals-1))
	}
	if slices.Sort(limits); len(limits) > 0 {
		r.Reason += " (" + strings.Join(slices.Compact(limits), "; ") + ")"
	}
	if a.own.unsupported != nil {
		r.Verdict = result.Unsupported
	}
	if r.Obligations = a.own.unmet; a.own.failure != nil {
		r.Notes = append(r.Notes, a.own.failure.Loops...)
	}
	if a.own.note != "" && a.own.product == nil {
		r.Notes = append(r.Notes, a.own.note)
	}
	for _, need := range a.own.needs {
		if other := a.prover.planned(need.goal); other != nil && need.goal.claim != nil && other.outcome.Why != "" {
			r.Notes = append(r.Notes, need.name+" is not proved: "+other.why(nil))
		}
	}
	if a.guessed != nil && a.prover.stands(a.guessed, accepted) {
		r.ProvedWhen = spellGuesses(a.prover.guesses(&a.own.goal.pair))
	}
}

func assumptionsOf(plans []*plan) (all []string) {
	for _, p := range plans {
		all = append(all, p.encoding.Assumptions...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

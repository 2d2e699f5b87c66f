package relational

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"asbefore/encode"
	"asbefore/internal/backend"
	"asbefore/internal/changes"
	"asbefore/internal/contract"
	"asbefore/internal/ir"
	"asbefore/internal/product"
	"asbefore/internal/result"
	"asbefore/internal/smt"
	"asbefore/relational/internal/align"
)

// goal is a claim about one pair.
type goal struct {
	pair changes.Pair
	// asked marks the claim that the user asked for, to which --assume applies.
	asked    bool
	guessing bool
	// untyped and messages make it strong enough for a caller that needs that. See encode.Options.
	untyped, messages bool
	// claim, if set, makes it the claim that the new callable meets this contract.
	claim *contract.Contract
	lent  *loan
}

// plan is the search for one goal's product, and what came of it.
type plan struct {
	goal goal
	once sync.Once
	err  error // no answer is possible, for this goal or any other

	// These describe the encoding that has a product or, if none has, the most exact one.
	encoding *encode.Encoding
	machines [2]*ir.Machine
	needs    []need
	blockers []string
	reached  []changes.Changed

	product  *product.Product
	strategy string
	outcome  backend.Outcome

	// unmet are the obligations of a contract that Z3 did not prove, and vacuous means that no call meets its precondition.
	unmet   []result.Obligation
	vacuous bool
	// lemmas is the contract whose sidecars serve a comparison, and note says why the contracts did not finish it.
	lemmas *contract.Contract
	note   string

	failure      *align.Failure
	unsupported  *encode.UnsupportedError
	incomparable *encode.IncomparableError
}

// Z3's resources for one goal: for each encoding with its loops in step, and in all. A million take about half a second.
const (
	encodingBudget = 4_000_000
	goalBudget     = 24_000_000
)

func (p *Prover) plan(ctx context.Context, g goal) *plan {
	p.mu.Lock()
	if len(p.assumptions) == 0 && (g.claim != nil || !p.hasContracts(&g.pair)) {
		g.asked = false
	}
	if p.plans[g] == nil {
		p.plans[g] = &plan{goal: g}
	}
	made := p.plans[g]
	p.mu.Unlock()
	made.once.Do(func() {
		if g.claim != nil {
			made.err = p.check(ctx, made)
		} else {
			made.err = p.search(ctx, made)
		}
	})
	return made
}

// encodings lists the options to try for a goal, in order, and which of them is the most exact.
// Those that leave common statements opaque come first, since Dafny's time grows quickly with a product's size.
func (p *Prover) encodings(g goal) (all []encode.Options, exact int) {
	all = []encode.Options{
		{Share: encode.ShareAll}, {Share: encode.ShareTail}, {Share: encode.ShareLoops}, {},
		{Share: encode.ShareTail, Results: true}, {Results: true, Forks: true},
		{Inline: encode.InlineAll, Cases: true, Results: true}, {Untyped: true, Forks: true}, {Inline: encode.InlineAdded, Share: encode.ShareAll},
		{Unwind: true},
	}
	exact = 3
	for i := range all {
		all[i].Untyped, all[i].Messages = all[i].Untyped || g.untyped, g.messages
		if g.asked || g.guessing {
			p.narrow(&all[i], g)
		}
		if g.asked && p.hasContracts(&g.pair) {
			p.bringContracts(&all[i], &g.pair)
		}
	}
	return all, exact
}

func (p *Prover) search(ctx context.Context, into *plan) error {
	all, exact := p.encodings(into.goal)
	var solver *smt.Solver
	defer func() {
		if solver != nil {
			solver.Close()
		}
	}()
	tried := map[string]*plan{}
	var best *plan
	for i, options := range all {
		if options.Unwind && !best.recurs() {
			continue
		}
		options.Until = ctx.Done()
		attempt, err := p.encode(into.goal, options)
		if err != nil || attempt.incomparable != nil {
			into.adopt(attempt)
			return err
		}
		if attempt.encoding != nil && len(attempt.blockers) == 0 && ctx.Err() == nil {
			if err := p.ready(ctx, &solver, attempt); err != nil {
				return err
			}
			text := attempt.encoding.Old.Func.String() + attempt.encoding.New.Func.String()
			if tried[text] == nil {
				if tried[text] = attempt; solver != nil {
					attempt.align(solver, min(solver.Spent+encodingBudget, goalBudget), false)
				}
			}
			attempt.failure = tried[text].failure
		}
		if best == nil || attempt.product != nil || attempt.encoding != nil && (i == exact || best.encoding == nil || options.Unwind && !attempt.recurs()) {
			best = attempt
		}
		if best.product != nil || ctx.Err() != nil {
			break
		}
	}
	if best.product == nil && ctx.Err() == nil {
		relied, note, err := p.relying(ctx, into.goal)
		if into.note = note; err == nil && relied != nil {
			err = p.ready(ctx, &solver, relied)
		}
		if err != nil {
			return err
		}
		if relied != nil && solver != nil {
			relied.align(solver, solver.Spent+encodingBudget, false)
		}
		if relied != nil && relied.product != nil {
			best, relied.strategy = relied, "exact contracts"
		}
	}
	if best.failure != nil && best.product == nil && ctx.Err() == nil {
		best.align(solver, goalBudget, true)
	}
	if into.adopt(best); best.encoding != nil && solver != nil && into.goal.asked && p.hasContracts(&into.goal.pair) && align.Contradictory(solver, best.machines[0]) {
		into.product, into.failure, into.vacuous = nil, nil, true
	}
	if solver != nil && ctx.Err() == nil {
		return solver.Err()
	}
	return nil
}

// ready gives a plan its known product, where there is to be no search, and otherwise makes sure of a solver.
func (p *Prover) ready(ctx context.Context, solver **smt.Solver, attempt *plan) error {
	if p.options.Known != nil {
		attempt.product = p.options.Known(attempt.machines[0], attempt.machines[1])
	} else if *solver == nil {
		z3, err := p.options.Z3()
		if err != nil {
			return err
		}
		*solver = smt.New(ctx, z3)
	}
	return nil
}

func (p *plan) recurs() bool {
	return p.encoding != nil && (p.encoding.Old.Recurs || p.encoding.New.Recurs)
}

func (p *plan) adopt(from *plan) {
	p.encoding, p.machines, p.needs, p.blockers = from.encoding, from.machines, from.needs, from.blockers
	p.reached, p.unmet, p.vacuous = from.reached, from.unmet, from.vacuous
	p.product, p.strategy, p.failure, p.unsupported, p.incomparable = from.product, from.strategy, from.failure, from.unsupported, from.incomparable
}

func (p *Prover) encode(g goal, options encode.Options) (*plan, error) {
	attempt := &plan{goal: g, lemmas: p.lemmasFor(g)}
	encoding, err := p.encoder.Lower(&g.pair, options)
	if errors.As(err, &attempt.unsupported) || errors.As(err, &attempt.incomparable) {
		return attempt, nil
	}
	if err != nil {
		return attempt, err
	}
	attempt.cut(encoding)
	attempt.needs, attempt.blockers, attempt.reached = p.dependencies(g, encoding)
	return attempt, nil
}

// cut makes the machines of an encoding.
func (p *plan) cut(encoding *encode.Encoding) {
	p.encoding = encoding
	for i, side := range []*encode.Side{encoding.Old, encoding.New} {
		if problem := side.Func.Check(); problem != nil {
			panic(fmt.Sprintf("the IR of %s is malformed: %v", side.Callable, problem))
		}
		p.machines[i] = side.Func.Cut(side.Prefix)
	}
}

// align looks for a product: with the loops in step or, if deep, by the other strategies.
func (p *plan) align(solver *smt.Solver, budget int, deep bool) {
	problem := align.Problem{Old: p.machines[0], New: p.machines[1], Inputs: p.encoding.Inputs, Lemmas: statements(p.lemmas)}
	found, strategy, failure := align.Find(solver, budget, problem, deep)
	p.product, p.strategy = withSidecars(found, p.lemmas), strategy
	if p.failure == nil || found != nil || failure != nil && failure.Endless {
		p.failure = failure
	}
}

// limits names the limits that the plan's encoding and its reach ran into.
func (p *plan) limits() (all []string) {
	if p.encoding != nil {
		all = slices.Concat(p.encoding.Old.Limits, p.encoding.New.Limits)
	}
	for _, changed := range p.reached {
		if changed.Limit != "" {
			all = append(all, changed.Limit)
		}
	}
	return all
}

// why says what kept a plan from being a proof.
func (p *plan) why(missing []string) string {
	switch {
	case p.unsupported != nil:
		return "cannot encode " + p.unsupported.Error()
	case p.incomparable != nil:
		return "the versions may not take the same calls: " + p.incomparable.Why
	case p.goal.claim != nil || p.vacuous:
		return p.whyUnmet(missing)
	case p.failure != nil:
		return p.failure.String()
	case p.outcome.Why != "":
		return p.refusal()
	case len(missing) > 0:
		return "it may reach what changed and is not proved: " + abridge(missing)
	}
	return "the time ran out before a product was found"
}

func abridge(names []string) string {
	const most = 3
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

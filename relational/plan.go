package relational

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"asbefore/encode"
	"asbefore/history/edits"
	"asbefore/internal/backend"
	"asbefore/internal/contract"
	"asbefore/internal/ir"
	"asbefore/internal/product"
	"asbefore/internal/result"
	"asbefore/relational/internal/align"
)

// goal is a claim about one pair.
type goal struct {
	pair edits.Pair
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
	reached  []edits.Changed

	product  *product.Product
	strategy string
	outcome  backend.Outcome

	// unmet are the obligations of a contract that Z3 did not prove, and vacuous means that no call meets its precondition.
	unmet   []result.Obligation
	vacuous bool
	// lemmas is the contract whose sidecars serve the product, and note says why the contracts did not finish it.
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
		f := &finder{prover: p, ctx: ctx}
		defer f.close()
		if g.claim != nil {
			made.err = p.check(f, made)
		} else {
			made.err = p.search(f, made)
		}
		made.err = cmp.Or(made.err, f.err())
	})
	return made
}

// encodings lists the options to try for a goal, in order, and which of them is the most exact.
// Those that leave common statements opaque come first, since a back end's time grows quickly with a product's size.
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

// search looks for the product of a comparison: in each encoding, then by the contracts, then by the other strategies.
func (p *Prover) search(f *finder, into *plan) error {
	ctx := f.ctx
	all, exact := p.encodings(into.goal)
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
			if err := f.ready(attempt); err != nil {
				return err
			}
			text := attempt.encoding.Old.Func.String() + attempt.encoding.New.Func.String()
			if tried[text] == nil {
				if tried[text] = attempt; f.solver != nil {
					f.align(attempt, min(f.solver.Spent+encodingBudget, goalBudget), false)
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
			err = f.ready(relied)
		}
		if err != nil {
			return err
		}
		if relied != nil && f.solver != nil {
			f.align(relied, f.solver.Spent+encodingBudget, false)
		}
		if relied != nil && relied.product != nil {
			best, relied.strategy = relied, "exact contracts"
		}
	}
	if best.failure != nil && best.product == nil && ctx.Err() == nil {
		f.align(best, goalBudget, true)
	}
	if into.adopt(best); best.encoding != nil && f.solver != nil && into.goal.asked && p.hasContracts(&into.goal.pair) && align.Contradictory(f.solver, best.machines[0]) {
		into.product, into.failure, into.vacuous = nil, nil, true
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

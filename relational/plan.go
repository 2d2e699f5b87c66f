package relational

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"asbefore/encode"
	"asbefore/encode/contracts"
	"asbefore/encode/ir"
	"asbefore/history/edits"
	"asbefore/internal/contract"
	"asbefore/internal/result"
	"asbefore/relational/align"
	"asbefore/relational/product"
	"asbefore/relational/prover/backend"
)

// goal is a claim about one pair.
type goal struct {
	pair edits.Pair
	// asked marks the claim that the user asked for, to which --assume applies.
	asked    bool
	guessing bool
	trust    encode.Trust
	effort   Effort
	// untyped and messages make it strong enough for a function that holds it as a closure. See encode.Options.
	untyped, messages bool
	// claim, if set, makes it the claim that the new callable meets this contract.
	claim *contract.Contract
	lent  *loan
}

// plan is the search for one goal's product, and what came of it.
type plan struct {
	goal goal
	done chan struct{} // closed once the search has ended; only checked changes after that
	// stopped means that its context ended before a product was found.
	stopped bool
	doubts  encode.Trust // of all the encodings that were tried
	err     error        // no answer is possible, for this goal or any other

	// These describe the encoding that has a product or, if none has, the most exact one.
	options  encode.Options
	encoding *encode.Encoding
	machines [2]*ir.Machine
	needs    []need

	product  *product.Product
	strategy string

	mu      sync.Mutex
	checked backend.Outcome

	// unmet are the obligations of a contract that Z3 did not prove, and vacuous means that no call meets its precondition.
	unmet   []result.Obligation
	claim   *contracts.Encoding // for a claim: the encoding, with its obligations
	vacuous bool
	// lemmas is the contract whose sidecars serve the product, and note says why the contracts did not finish it.
	lemmas *contract.Contract
	note   string

	failure      *align.Failure
	unsupported  *encode.UnsupportedError
	incomparable *encode.IncomparableError
}

// allowance is what the search for one goal may spend.
type allowance struct {
	// These are Z3's resources: for one check, for each encoding with its loops in step, and in all.
	// A million take about half a second.
	query, encoding, goal int
	blocks                int // of each version's IR
}

// allowances leaves a limit to the solver or the encoder where it is zero.
var allowances = map[Effort]allowance{
	FirstTry: {query: 300_000, encoding: 600_000, goal: 1_000_000, blocks: 1000},
	Thorough: {encoding: 4_000_000, goal: 24_000_000},
}

// plan returns a goal's plan, which is made once. One that was stopped is forgotten.
func (p *Prover) plan(ctx context.Context, g goal) *plan {
	if p.assumptions.IsEmpty() && (g.claim != nil || !p.hasContracts(&g.pair)) {
		g.asked = false
	}
	for {
		made, isNew := p.enter(g)
		if isNew {
			p.make(ctx, made)
			return made
		}
		select {
		case <-made.done:
			if !made.stopped {
				return made
			}
		case <-ctx.Done():
			return &plan{goal: g, stopped: true}
		}
	}
}

// enter returns the plan that serves a goal, and whether it is yet to be made. A first try that succeeded serves for
// any effort.
func (p *Prover) enter(g goal) (_ *plan, isNew bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	first := g
	first.effort = FirstTry
	if made := p.plans[first]; made != nil {
		select {
		case <-made.done:
			if made.product != nil && len(made.needs) == 0 && !made.isMakeshift() {
				return made, false
			}
		default:
		}
	}
	if isNew = p.plans[g] == nil; isNew {
		p.plans[g] = &plan{goal: g, done: make(chan struct{}), stopped: true}
	}
	return p.plans[g], isNew
}

func (p *Prover) make(ctx context.Context, made *plan) {
	f := &finder{prover: p, ctx: ctx}
	defer func() { // after a panic too, or others would wait for ever
		f.close()
		p.mu.Lock()
		defer p.mu.Unlock()
		if close(made.done); made.stopped {
			delete(p.plans, made.goal)
		}
	}()
	if made.goal.claim != nil {
		made.err = p.check(f, made)
	} else {
		made.err = p.search(f, made)
	}
	made.err, made.stopped = cmp.Or(made.err, f.err()), ctx.Err() != nil && made.product == nil
}

// isMakeshift reports whether a first try's product leaves changed callees opaque, which more effort might lower in
// line.
func (p *plan) isMakeshift() bool {
	return p.goal.effort == FirstTry && p.options.Inline == encode.InlineAdded
}

// encodings lists the options to try for a goal, in order, and which of them is the most exact.
// Those that leave common statements opaque come first, since a back end's time grows quickly with a product's size.
func (p *Prover) encodings(g goal) (all []encode.Options, exact int) {
	shared, tail := encode.Options{Abstract: encode.AbstractAll}, encode.Options{Abstract: encode.AbstractTail}
	inLine := encode.Options{Inline: encode.InlineAll, Cases: true, Results: true}
	apart := encode.Options{Inline: encode.InlineAdded, Abstract: encode.AbstractAll}
	all, exact = []encode.Options{
		shared, tail, {Abstract: encode.AbstractLoops}, {},
		{Abstract: encode.AbstractTail, Results: true}, {Results: true, Forks: true},
		inLine, {Untyped: true, Forks: true}, apart, {Unwind: true},
	}, 3
	if g.effort == FirstTry {
		all, exact = []encode.Options{shared, tail, {}, inLine, apart}, 2
	}
	for i := range all {
		all[i].Untyped, all[i].Messages = all[i].Untyped || g.untyped, g.messages
		all[i].Trust, all[i].MostBlocks = g.trust, allowances[g.effort].blocks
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
	ctx, allowed := f.ctx, allowances[into.goal.effort]
	all, exact := p.encodings(into.goal)
	tried := map[string]*plan{}
	var best *plan
	for i, options := range all {
		if options.Unwind && !best.recurs() {
			continue
		}
		if best != nil && best.encoding != nil && into.goal.effort == FirstTry && f.solver != nil &&
			f.solver.Spent > allowed.goal {
			break
		}
		options.Until = ctx.Done()
		attempt, err := p.encode(into.goal, options)
		if err != nil || attempt.incomparable != nil {
			into.adopt(attempt)
			return err
		}
		if into.doubts |= attempt.doubts; attempt.encoding != nil && ctx.Err() == nil {
			if err := f.ready(attempt); err != nil {
				return err
			}
			text := attempt.encoding.Old.Func.String() + attempt.encoding.New.Func.String()
			if tried[text] == nil {
				if tried[text] = attempt; f.solver != nil {
					f.align(attempt, min(f.solver.Spent+allowed.encoding, allowed.goal), false)
				}
			}
			attempt.failure = tried[text].failure
		}
		if best == nil || attempt.product != nil || best.product == nil && attempt.encoding != nil &&
			(i == exact || best.encoding == nil || options.Unwind && !attempt.recurs()) {
			best = attempt
		}
		if best.product != nil && !best.needsItself() || ctx.Err() != nil {
			break
		}
	}
	thorough := into.goal.effort == Thorough
	if thorough && best.product == nil && ctx.Err() == nil {
		relied, note, err := p.relying(ctx, into.goal)
		if into.note = note; err == nil && relied != nil {
			err = f.ready(relied)
		}
		if err != nil {
			return err
		}
		if relied != nil && f.solver != nil {
			f.align(relied, f.solver.Spent+allowed.encoding, false)
		}
		if relied != nil && relied.product != nil {
			best, relied.strategy = relied, "exact contracts"
		}
	}
	if thorough && best.failure != nil && best.product == nil && ctx.Err() == nil {
		f.align(best, allowed.goal, true)
	}
	into.adopt(best)
	return nil
}

func (p *plan) recurs() bool {
	return p.encoding != nil && (p.encoding.Old.Recurs || p.encoding.New.Recurs)
}

func (p *plan) adopt(from *plan) {
	p.options, p.encoding, p.machines, p.needs = from.options, from.encoding, from.machines, from.needs
	p.unmet, p.vacuous, p.claim = from.unmet, from.vacuous, from.claim
	p.product, p.strategy, p.failure, p.unsupported, p.incomparable = from.product, from.strategy, from.failure, from.unsupported, from.incomparable
}

func (p *Prover) encode(g goal, options encode.Options) (*plan, error) {
	attempt := &plan{goal: g, options: options, lemmas: p.lemmasFor(g)}
	encoding, err := p.encoder.Lower(&g.pair, options)
	if errors.As(err, &attempt.unsupported) || errors.As(err, &attempt.incomparable) {
		if len(options.Conditions) > 0 || options.ContractUse() != encode.Guide { // a clause needs its operands' types
			attempt.doubts = encode.TrustAll
		}
		return attempt, nil
	}
	if err != nil {
		return attempt, err
	}
	attempt.cut(encoding)
	attempt.doubts = encoding.MissingTrust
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

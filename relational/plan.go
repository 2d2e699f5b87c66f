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
	"asbefore/internal/analysis/likely/usage"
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
	asked bool
	// guesses, if set, are taken for the types of parameters.
	guesses *[]guess
	trust   encode.Trust
	effort  Effort
	// untyped and messages strengthen the claim for a closure, which may be called with anything. See encode.Options.
	untyped, messages bool
	// only, if it is not 0, is the number of the one encoding to try, from 1.
	only int
	// relation, if set, takes the place of equal private states.
	relation *encode.Relation
	// claim, if set, makes it the claim that the new callable meets this contract.
	claim *contract.Contract
	// inherited is set where the claim is the old version's contract, tried on the new version.
	inherited *inheritance
}

// plan is the search for one goal's product, and what came of it.
type plan struct {
	goal goal
	done chan struct{} // closed once the search has ended; only checked changes after that
	// stopped means that its context ended before a product was found.
	stopped      bool
	missingTrust encode.Trust // what some encoding would have had to take on trust
	err          error        // no answer is possible, for this goal or any other

	// These describe the encoding that has a product or, if none has, the most exact one.
	number   int // of the encoding, from 1
	options  encode.Options
	encoding *encode.Encoding
	machines [2]*ir.Machine
	needs    []need

	product  *product.Product
	strategy string

	mu      sync.Mutex
	checked backend.Outcome

	// unmet are the obligations of a contract that Z3 did not prove, and vacuous means that no call meets its
	// precondition.
	unmet   []result.Obligation
	claim   *contracts.Encoding // for a claim: the encoding, with its obligations
	vacuous bool
	// lemmas is the contract whose sidecars the product uses. note says why the contracts gave no proof.
	lemmas *contract.Contract
	note   string

	failure      *align.Failure
	unsupported  *encode.UnsupportedError
	incomparable *encode.IncomparableError
}

// budget is what the search for one goal may spend.
type budget struct {
	// These are Z3's resources: for one check, for each encoding with its loops in step, and in all.
	// A million take about half a second.
	query, encoding, goal int
	blocks                int // of each version's IR
}

// In budgets, zero leaves a limit at the default of the solver or the encoder.
var budgets = map[Effort]budget{
	FirstTry: {query: 300_000, encoding: 600_000, goal: 1_000_000, blocks: 1000},
	Thorough: {encoding: 4_000_000, goal: 24_000_000},
	amending: {query: 300_000, encoding: 1_000_000, goal: 2_000_000},
}

// plan returns a goal's plan, which is made once. One that was stopped is forgotten.
func (p *Prover) plan(ctx context.Context, g goal) *plan {
	if p.assumptions.IsEmpty() && (g.claim != nil || !p.hasContracts(&g.pair)) {
		g.asked = false
	}
	for {
		made, isNew := p.lookUp(g)
		if isNew {
			p.build(ctx, made)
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

// lookUp returns the plan for a goal, and whether the caller must now make it. A first try that succeeded is good for
// any effort.
func (p *Prover) lookUp(g goal) (_ *plan, isNew bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	first := g
	first.effort = FirstTry
	if made := p.plans[first]; made != nil {
		select {
		case <-made.done:
			if made.product != nil && len(made.needs) == 0 && !made.mayImprove() {
				return made, false
			}
		default:
		}
	}
	if known := p.plans[g]; known != nil {
		return known, false
	}
	p.plans[g] = &plan{goal: g, done: make(chan struct{}), stopped: true}
	return p.plans[g], true
}

func (p *Prover) build(ctx context.Context, made *plan) {
	f := &finder{prover: p, ctx: ctx}
	defer func() { // after a panic too, or others would wait for ever
		f.close()
		p.mu.Lock()
		defer p.mu.Unlock()
		close(made.done)
		if made.stopped {
			delete(p.plans, made.goal)
		}
	}()
	if made.goal.claim != nil {
		made.err = p.check(f, made)
	} else {
		made.err = p.search(f, made)
	}
	made.err = cmp.Or(made.err, f.err())
	made.stopped = ctx.Err() != nil && made.product == nil
}

// mayHoldUnderACondition reports whether guessed types or more trust could help a plan that has no product.
func (p *plan) mayHoldUnderACondition() bool {
	return p.incomparable == nil && (p.unsupported == nil || p.missingTrust != 0)
}

// mayImprove reports whether a first try left changed callees opaque, which a thorough search might inline, or needed
// the laws of rounding, which it might do without.
func (p *plan) mayImprove() bool {
	rounds := p.product != nil && p.product.Rounding
	return p.goal.effort == FirstTry && (p.options.Inline == encode.InlineAdded || rounds)
}

// encodings lists the options to try for a goal, in order, and which of them is the most exact.
// Those that leave common statements opaque come first, since a back end's time grows quickly with a product's size.
func (p *Prover) encodings(g goal) (all []encode.Options, exact int) {
	abstracted, tail := encode.Options{Abstract: encode.AbstractAll}, encode.Options{Abstract: encode.AbstractTail}
	inlined := encode.Options{Inline: encode.InlineAll, Cases: true, Results: true}
	opaqueCallees := encode.Options{Inline: encode.InlineAdded, Abstract: encode.AbstractAll}
	hunks := encode.Options{Excerpt: encode.ExcerptHunks, Abstract: encode.AbstractAll}
	typedHunks := encode.Options{Excerpt: encode.ExcerptHunks, Results: true}
	span := encode.Options{Excerpt: encode.ExcerptSpan, Abstract: encode.AbstractAll}
	all, exact = []encode.Options{
		hunks, span, typedHunks, abstracted, tail, {Abstract: encode.AbstractLoops}, {},
		{Abstract: encode.AbstractTail, Results: true}, {Results: true, Forks: true},
		inlined, {Untyped: true, Forks: true}, opaqueCallees, {Unwind: true},
	}, 6
	if g.effort == FirstTry {
		all, exact = []encode.Options{hunks, span, typedHunks, abstracted, tail, {}, inlined, opaqueCallees}, 5
	}
	if g.relation != nil {
		all, exact = relationEncodings(g.relation), 0
	}
	values := usage.InChangedLines(g.pair.Old.Node, g.pair.New.Node)
	conventions := usage.ConventionsOf(g.pair.Old.Node, g.pair.New.Node)
	for i := range all {
		all[i].Values, all[i].Conventions = values, conventions
		all[i].Untyped, all[i].Messages = all[i].Untyped || g.untyped, g.messages
		all[i].Trust, all[i].MostBlocks = g.trust, budgets[g.effort].blocks
		if g.asked || g.guesses != nil {
			p.narrow(&all[i], g)
		}
		if g.asked && p.hasContracts(&g.pair) {
			p.addContracts(&all[i], &g.pair)
		}
	}
	return all, exact
}

// search looks for the product of a comparison. It runs the loops in lockstep in each encoding. With more effort it
// then tries the contracts and the other loop strategies. The laws of rounding come last.
func (p *Prover) search(f *finder, into *plan) error {
	best, err := p.searchEncodings(f, into)
	if err != nil || best.incomparable != nil {
		into.adopt(best)
		return err
	}
	goesOn := func() bool { return into.goal.effort == Thorough && best.product == nil && f.ctx.Err() == nil }
	if goesOn() {
		byContracts, err := p.searchByContracts(f, into)
		if err != nil {
			return err
		}
		best = cmp.Or(byContracts, best)
	}
	if goesOn() && best.failure != nil {
		f.align(best, budgets[Thorough].goal, true)
	}
	if best.product == nil && (into.goal.effort == Thorough || best.isStraight()) {
		f.withRounding(best, func(p *plan) { f.align(p, f.solver.Spent+budgets[p.goal.effort].encoding, false) })
	}
	into.adopt(best)
	return nil
}

// searchEncodings returns the first encoding that has a product or, failing that, the best one to go on with.
func (p *Prover) searchEncodings(f *finder, into *plan) (best *plan, _ error) {
	ctx, allowed := f.ctx, budgets[into.goal.effort]
	all, exact := p.encodings(into.goal)
	tried := map[string]*plan{} // by the text of the IR, since different options often give the same
	for i, options := range all {
		if only := into.goal.only; only != 0 && only != i+1 || options.Unwind && !best.recurs() {
			continue
		}
		isOverBudget := into.goal.effort == FirstTry && f.solver != nil && f.solver.Spent > allowed.goal
		if isOverBudget && best != nil && best.encoding != nil {
			break
		}
		options.Until = ctx.Done()
		attempt, err := p.encode(into.goal, options)
		if err != nil || attempt.incomparable != nil {
			return attempt, err
		}
		if options.Excerpt != encode.WholeBody && attempt.encoding == nil {
			continue
		}
		attempt.number = i + 1
		into.missingTrust |= attempt.missingTrust
		if attempt.encoding != nil && ctx.Err() == nil {
			if err := f.prepare(attempt); err != nil {
				return attempt, err
			}
			text := attempt.encoding.Old.Func.String() + attempt.encoding.New.Func.String()
			if tried[text] == nil {
				tried[text] = attempt
				if f.solver != nil {
					f.align(attempt, min(f.solver.Spent+allowed.encoding, allowed.goal), false)
				}
			}
			attempt.failure = tried[text].failure
		}
		if attempt.isBetterThan(best, i == exact) {
			best = attempt
		}
		if best.product != nil && !best.needsItself() || ctx.Err() != nil {
			break
		}
	}
	return cmp.Or(best, &plan{goal: into.goal}), nil
}

// isBetterThan reports whether a plan should replace the best so far, which may be nil.
func (p *plan) isBetterThan(best *plan, isExact bool) bool {
	if best == nil || p.product != nil {
		return true
	}
	if best.product != nil || p.encoding == nil {
		return false
	}
	removesRecursion := p.options.Unwind && !p.recurs()
	return isExact || best.encoding == nil || removesRecursion
}

// searchByContracts returns a plan whose product follows from the two versions' postconditions, or nil.
func (p *Prover) searchByContracts(f *finder, into *plan) (*plan, error) {
	attempt, note, err := p.encodeByContracts(f.ctx, into.goal)
	into.note = note
	if err != nil || attempt == nil {
		return nil, err
	}
	if err := f.prepare(attempt); err != nil {
		return nil, err
	}
	if f.solver != nil {
		f.align(attempt, f.solver.Spent+budgets[Thorough].encoding, false)
	}
	if attempt.product == nil {
		return nil, nil
	}
	attempt.strategy = "exact contracts"
	return attempt, nil
}

func (p *plan) recurs() bool {
	return p.encoding != nil && (p.encoding.Old.Recurs || p.encoding.New.Recurs)
}

// adopt takes over what was found for one encoding.
func (p *plan) adopt(from *plan) {
	p.options, p.encoding, p.machines, p.needs = from.options, from.encoding, from.machines, from.needs
	p.unmet, p.vacuous, p.claim = from.unmet, from.vacuous, from.claim
	p.product, p.strategy, p.failure = from.product, from.strategy, from.failure
	p.unsupported, p.incomparable, p.number = from.unsupported, from.incomparable, from.number
}

func (p *Prover) encode(g goal, options encode.Options) (*plan, error) {
	attempt := &plan{goal: g, options: options, lemmas: p.lemmasFor(g)}
	encoding, err := p.encoder.Lower(&g.pair, options)
	if errors.As(err, &attempt.unsupported) || errors.As(err, &attempt.incomparable) {
		// A clause may have failed to encode only because the types of its operands were not trusted.
		if len(options.Conditions) > 0 || options.ContractUse() != encode.Guide {
			attempt.missingTrust = encode.TrustAll
		}
		return attempt, nil
	}
	if err != nil {
		return attempt, err
	}
	attempt.cut(encoding)
	attempt.missingTrust = encoding.MissingTrust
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

package relational

import (
	"context"
	"errors"
	"slices"

	"asbefore/encode"
	"asbefore/encode/contracts"
	"asbefore/encode/ir"
	"asbefore/history/edits"
	"asbefore/internal/analysis/project"
	"asbefore/internal/contract"
	"asbefore/internal/python/pyast"
	"asbefore/internal/result"
	"asbefore/relational/align"
	"asbefore/relational/product"
)

// contractOf returns a callable's contract. It is nil if there is none, or if it is malformed.
func (p *Prover) contractOf(callable *project.Callable) *contract.Contract {
	return p.contracts.get(callable, func() (read *contract.Contract) {
		if reader := p.readerOf(callable); reader != nil {
			read, _ = reader.Of(callable) // whoever selects a callable reports its errors
		}
		return read
	})
}

func (p *Prover) readerOf(callable *project.Callable) *contract.Reader {
	for _, reader := range p.options.Contracts {
		if reader != nil && reader.Project() == callable.Module.Project {
			return reader
		}
	}
	return nil
}

func claimOn(c *contract.Contract) goal {
	return goal{pair: edits.Pair{Old: c.Callable, New: c.Callable}, claim: c, effort: Thorough}
}

// PrepareContract looks for the products that would prove that a callable meets its contract.
func (p *Prover) PrepareContract(ctx context.Context, callable *project.Callable) (*Attempt, error) {
	root, err := p.ownClaim(callable)
	if err != nil {
		return nil, err
	}
	return p.prepareClaim(ctx, root)
}

func (p *Prover) prepareClaim(ctx context.Context, root goal) (_ *Attempt, err error) {
	a := &Attempt{prover: p, plans: map[goal]*plan{}}
	a.own, err = a.planAll(ctx, root)
	if err != nil {
		return a, err
	}
	return a, a.checkVacuity(ctx)
}

func (p *Prover) ownClaim(callable *project.Callable) (goal, error) {
	if p.contractOf(callable) == nil {
		_, err := p.readerOf(callable).Of(callable)
		return goal{}, err
	}
	root := claimOn(p.contractOf(callable))
	root.asked = true
	return root, p.checkSidecars(root.claim)
}

// Admits returns why a callable and its contract have no encoding, or nil.
func (p *Prover) Admits(ctx context.Context, callable *project.Callable) error {
	root, err := p.ownClaim(callable)
	if err == nil {
		_, err = contracts.Lower(p.encoder, callable, p.claimsOf(root), p.checkOptions(ctx, root))
	}
	return err
}

func (p *Prover) checkOptions(ctx context.Context, g goal) encode.Options {
	options := encode.Options{Until: ctx.Done(), Width: p.options.Width}
	if g.asked {
		p.narrow(&options, g)
	}
	return options
}

func (p *Prover) claimsOf(g goal) contracts.Claims {
	return contracts.Claims{Of: p.contractsWith(g.claim), Guessed: g.inherited.loops()}
}

// contractsWith returns a function like contractOf, in which own replaces the contract of its callable.
func (p *Prover) contractsWith(own *contract.Contract) func(*project.Callable) *contract.Contract {
	return func(callable *project.Callable) *contract.Contract {
		if own.Callable == callable {
			return own
		}
		return p.contractOf(callable)
	}
}

// check looks for the proof of a contract. Facts about sums, filters and text can drown a proof that needs none, so
// it tries with and without them: first without, if the user has spelled the argument out.
func (p *Prover) check(f *finder, into *plan) error {
	options, c := p.checkOptions(f.ctx, into.goal), into.goal.claim
	options.FewFacts = len(c.Loops) > 0 || callsSpecs(c)
	err := p.checkUnder(f, into, options)
	if err != nil || into.encoding == nil || into.vacuous || into.product != nil && len(into.unmet) == 0 {
		return err
	}
	options.FewFacts = !options.FewFacts
	other := &plan{goal: into.goal}
	if err := p.encodeClaim(other, p.claimsOf(into.goal), options); err != nil || other.encoding == nil ||
		product.Digest(other.machines[0], other.machines[1]) == product.Digest(into.machines[0], into.machines[1]) {
		return err
	}
	other = &plan{goal: into.goal}
	err = p.checkUnder(f, other, options)
	isNearer := other.failure == nil && len(other.unmet) < len(into.unmet)
	if isNearer || other.product != nil && into.product == nil {
		into.adopt(other)
	}
	return err
}

// callsSpecs reports whether a contract's postconditions call a spec function.
func callsSpecs(c *contract.Contract) bool {
	return slices.ContainsFunc(c.Ensures, func(clause *contract.Expr) bool {
		return clause.Lambda.Any(func(n *pyast.Node) bool { return c.SpecNamed(n.ID()) != nil })
	})
}

// checkUnder is check for one way to encode. For a recursive function it tries each termination measure in turn.
func (p *Prover) checkUnder(f *finder, into *plan, options encode.Options) error {
	for claims := p.claimsOf(into.goal); ; claims.Measure++ {
		attempt := &plan{goal: into.goal, options: options, lemmas: into.goal.claim}
		if err := p.encodeClaim(attempt, claims, options); err != nil || attempt.encoding == nil {
			into.adopt(attempt)
			return err
		}
		if err := f.prepare(attempt); err != nil {
			return err
		}
		if f.solver != nil {
			f.checkContract(attempt)
		}
		if attempt.product == nil && !attempt.vacuous {
			f.withRounding(attempt, f.checkContract)
		}
		gainsProduct := attempt.product != nil && into.product == nil
		if into.encoding == nil || len(attempt.unmet) < len(into.unmet) || gainsProduct {
			into.adopt(attempt)
		}
		measureMayBeWrong := slices.ContainsFunc(attempt.unmet, isTermination) ||
			f.solver == nil && attempt.product == nil
		hasAnother := attempt.encoding.New.Recurs && claims.Measure+1 < attempt.claim.Measures
		if !measureMayBeWrong || !hasAnother || f.ctx.Err() != nil {
			return nil
		}
	}
}

func isTermination(o result.Obligation) bool { return o.Kind == string(contracts.Termination) }

func (p *Prover) encodeClaim(into *plan, claims contracts.Claims, options encode.Options) error {
	encoding, err := contracts.Lower(p.encoder, into.goal.claim.Callable, claims, options)
	if errors.As(err, &into.unsupported) {
		return nil
	}
	if err != nil {
		return err
	}
	into.claim = encoding
	into.cut(encoding.Encoding)
	for _, callee := range encoding.Needs {
		into.needs = append(into.needs, need{callee.String(), claimOn(p.contractOf(callee))})
	}
	return nil
}

// checkContract has the search prove a contract, and records the obligations that it could not prove.
func (f *finder) checkContract(p *plan) {
	c := p.goal.claim
	found := align.Check(f.solver, f.solver.Spent+budgets[p.goal.effort].goal, f.problem(p), usesSidecars(c))
	p.product, p.failure, p.vacuous = withSidecars(found.Product, c), found.Failure, found.Vacuous
	for _, unmet := range found.Unmet {
		broken := contracts.Obligation{Kind: contracts.Invariant, Clause: unmet.Clause, Pos: unmet.Pos}
		broken.Why = "a round of the loop may not keep it"
		if unmet.OnEntry {
			broken.Why = "it may not hold before the first round"
		}
		if unmet.Number >= 0 {
			broken = p.claim.Obligations[unmet.Number]
		}
		p.unmet = append(p.unmet, obligation(c, broken))
	}
	if p.failure != nil && p.failure.Endless {
		const why = "nothing shows that the loop ends"
		endless := contracts.Obligation{Kind: contracts.Termination, Pos: p.failure.New, Why: why}
		p.unmet = append(p.unmet, obligation(c, endless))
	}
	slices.SortStableFunc(p.unmet, func(a, b result.Obligation) int { return a.Line - b.Line })
}

// obligation describes a broken obligation for a report, with the place of its clause if that is the callable's own.
func obligation(c *contract.Contract, broken contracts.Obligation) result.Obligation {
	made := result.Obligation{
		Kind: string(broken.Kind), Clause: broken.Clause, Why: broken.Why,
		Path: broken.Pos.Path, Line: broken.Pos.Line,
	}
	clauses := append(slices.Clone(c.Ensures), c.Decreases, c.Cost)
	for n, loop := range c.Loops {
		if (ir.Pos{Path: c.Callable.Module.Path, Line: n.Line}) == broken.Pos {
			clauses = slices.Concat(loop.Invariants, []*contract.Expr{loop.Decreases}, clauses)
		}
	}
	at := slices.IndexFunc(clauses, func(e *contract.Expr) bool { return e != nil && e.Text == broken.Clause })
	if at >= 0 && broken.Kind != contracts.Precondition {
		made.ClausePath, made.ClauseLine = clauses[at].Pos.Path, clauses[at].Pos.Line
	}
	return made
}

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
	"asbefore/internal/result"
	"asbefore/relational/align"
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
	at := slices.IndexFunc(p.options.Contracts[:], func(r *contract.Reader) bool { return r != nil && r.Project() == callable.Module.Project })
	if at < 0 {
		return nil
	}
	return p.options.Contracts[at]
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
	a := &Attempt{prover: p, plans: map[goal]*plan{}}
	if a.own, err = a.attain(ctx, root); err != nil {
		return a, err
	}
	return a, a.survey(ctx)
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
	options := encode.Options{Until: ctx.Done()}
	if g.asked {
		p.narrow(&options, g)
	}
	return options
}

func (p *Prover) claimsOf(g goal) contracts.Claims {
	return contracts.Claims{Of: p.contractsWith(g.claim), Guessed: g.lent.loops()}
}

// contractsWith gives each callable's contract, with one in place of that which was read.
func (p *Prover) contractsWith(own *contract.Contract) func(*project.Callable) *contract.Contract {
	return func(callable *project.Callable) *contract.Contract {
		if own.Callable == callable {
			return own
		}
		return p.contractOf(callable)
	}
}

// check looks for the proof of a contract. Of a recursive function it tries each measure.
func (p *Prover) check(f *finder, into *plan) error {
	options := p.checkOptions(f.ctx, into.goal)
	for claims := p.claimsOf(into.goal); ; claims.Measure++ {
		attempt := &plan{goal: into.goal, options: options, lemmas: into.goal.claim}
		if err := p.encodeClaim(attempt, claims, options); err != nil || attempt.encoding == nil {
			into.adopt(attempt)
			return err
		}
		if err := f.ready(attempt); err != nil {
			return err
		}
		if f.solver != nil {
			f.audit(attempt)
		}
		if into.encoding == nil || len(attempt.unmet) < len(into.unmet) || attempt.product != nil && into.product == nil {
			into.adopt(attempt)
		}
		descends := slices.ContainsFunc(attempt.unmet, func(o result.Obligation) bool { return o.Kind == "decreases" }) || f.solver == nil && attempt.product == nil
		hasAnother := attempt.encoding.New.Recurs && claims.Measure+1 < attempt.claim.Measures
		if !descends || !hasAnother || f.ctx.Err() != nil {
			return nil
		}
	}
}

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

// audit has the search prove a contract, and keeps what it could not.
func (f *finder) audit(p *plan) {
	c := p.goal.claim
	found := align.Check(f.solver, f.solver.Spent+allowances[Thorough].goal, f.problem(p), usesSidecars(c))
	p.product, p.failure, p.vacuous = withSidecars(found.Product, c), found.Failure, found.Vacuous
	for _, unmet := range found.Unmet {
		broken := contracts.Obligation{Kind: contracts.Invariant, Clause: unmet.Clause, Pos: unmet.Pos, Why: "a round of the loop may not keep it"}
		if unmet.OnEntry {
			broken.Why = "it may not hold before the first round"
		}
		if unmet.Number >= 0 {
			broken = p.claim.Obligations[unmet.Number]
		}
		p.unmet = append(p.unmet, obligation(c, broken))
	}
	if p.failure != nil && p.failure.Endless {
		p.unmet = append(p.unmet, obligation(c, contracts.Obligation{Kind: contracts.Termination, Pos: p.failure.New, Why: "nothing shows that the loop ends"}))
	}
	slices.SortStableFunc(p.unmet, func(a, b result.Obligation) int { return a.Line - b.Line })
}

func obligation(c *contract.Contract, broken contracts.Obligation) result.Obligation {
	made := result.Obligation{Kind: string(broken.Kind), Clause: broken.Clause, Path: broken.Pos.Path, Line: broken.Pos.Line, Why: broken.Why}
	clauses := append(slices.Clone(c.Ensures), c.Decreases)
	for n, loop := range c.Loops {
		if (ir.Pos{Path: c.Callable.Module.Path, Line: n.Line}) == broken.Pos {
			clauses = slices.Concat(loop.Invariants, []*contract.Expr{loop.Decreases}, clauses)
		}
	}
	if at := slices.IndexFunc(clauses, func(e *contract.Expr) bool { return e != nil && e.Text == broken.Clause }); at >= 0 && broken.Kind != contracts.Precondition {
		made.ClausePath, made.ClauseLine = clauses[at].Pos.Path, clauses[at].Pos.Line
	}
	return made
}

package relational

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"asbefore/encode"
	"asbefore/internal/changes"
	"asbefore/internal/contract"
	"asbefore/internal/ir"
	"asbefore/internal/project"
	"asbefore/internal/result"
	"asbefore/internal/smt"
	"asbefore/relational/internal/align"
)

// contractOf returns a callable's contract. It is nil if there is none, or if it is malformed.
func (p *Prover) contractOf(callable *project.Callable) *contract.Contract {
	known, ok := p.contracts.Load(callable)
	if !ok {
		var read *contract.Contract
		if reader := p.readerOf(callable); reader != nil {
			read, _ = reader.Of(callable) // whoever selects a callable reports its errors
		}
		known, _ = p.contracts.LoadOrStore(callable, read)
	}
	return known.(*contract.Contract)
}

func (p *Prover) readerOf(callable *project.Callable) *contract.Reader {
	at := slices.IndexFunc(p.options.Contracts[:], func(r *contract.Reader) bool { return r != nil && r.Project() == callable.Module.Project })
	if at < 0 {
		return nil
	}
	return p.options.Contracts[at]
}

func claimOn(c *contract.Contract) goal {
	return goal{pair: changes.Pair{Old: c.Callable, New: c.Callable}, claim: c}
}

// PrepareContract looks for the products that would prove that a callable meets its contract.
func (p *Prover) PrepareContract(ctx context.Context, callable *project.Callable) (*Attempt, error) {
	root, err := p.ownClaim(callable)
	if err != nil {
		return nil, err
	}
	a := &Attempt{prover: p}
	a.own, err = a.planAll(ctx, root)
	return a, err
}

func (p *Prover) ownClaim(callable *project.Callable) (goal, error) {
	if p.contractOf(callable) == nil {
		_, err := p.readerOf(callable).Of(callable)
		return goal{}, err
	}
	root := claimOn(p.contractOf(callable))
	root.asked = true
	return root, checkSidecars(root.claim)
}

// Admits returns why a callable and its contract have no encoding, or nil.
func (p *Prover) Admits(ctx context.Context, callable *project.Callable) error {
	root, err := p.ownClaim(callable)
	if err == nil {
		_, err = p.encoder.LowerContract(callable, p.checkOptions(ctx, root))
	}
	return err
}

func (p *Prover) checkOptions(ctx context.Context, g goal) encode.Options {
	options := encode.Options{Until: ctx.Done()}
	options.Contracts.Of, options.Contracts.Guessed = p.contractsWith(g.claim), g.lent.loops()
	if g.asked {
		p.narrow(&options, g)
	}
	return options
}

// contractsWith gives each callable's contract, with some in place of those that were read.
func (p *Prover) contractsWith(own ...*contract.Contract) func(*project.Callable) *contract.Contract {
	return func(callable *project.Callable) *contract.Contract {
		if at := slices.IndexFunc(own, func(c *contract.Contract) bool { return c.Callable == callable }); at >= 0 {
			return own[at]
		}
		return p.contractOf(callable)
	}
}

// check looks for the proof of a contract. Of a recursive function it tries each measure.
func (p *Prover) check(ctx context.Context, into *plan) error {
	options := p.checkOptions(ctx, into.goal)
	var solver *smt.Solver
	if p.options.Known == nil {
		z3, err := p.options.Z3()
		if err != nil {
			return err
		}
		solver = smt.New(ctx, z3)
		defer solver.Close()
	}
	for ; ; options.Contracts.Measure++ {
		attempt := &plan{goal: into.goal}
		if err := p.encodeClaim(attempt, options); err != nil || attempt.encoding == nil {
			into.adopt(attempt)
			return err
		}
		if solver == nil {
			attempt.product = p.options.Known(attempt.machines[0], attempt.machines[1])
		} else {
			attempt.audit(solver)
		}
		if into.encoding == nil || len(attempt.unmet) < len(into.unmet) || attempt.product != nil && into.product == nil {
			into.adopt(attempt)
		}
		descends := slices.ContainsFunc(attempt.unmet, func(o result.Obligation) bool { return o.Kind == "decreases" }) || solver == nil && attempt.product == nil
		if side := attempt.encoding.New; !descends || !side.Recurs || options.Contracts.Measure+1 >= side.Measures || ctx.Err() != nil {
			break
		}
	}
	if solver != nil && ctx.Err() == nil {
		return solver.Err()
	}
	return nil
}

func (p *Prover) encodeClaim(into *plan, options encode.Options) error {
	encoding, err := p.encoder.LowerContract(into.goal.claim.Callable, options)
	if errors.As(err, &into.unsupported) {
		return nil
	}
	if err != nil {
		return err
	}
	into.cut(encoding)
	for _, callee := range encoding.New.Needs {
		into.needs = append(into.needs, need{callee.String(), claimOn(p.contractOf(callee))})
	}
	return nil
}

// audit has the search prove a contract, and keeps what it could not.
func (p *plan) audit(solver *smt.Solver) {
	c := p.goal.claim
	problem := align.Problem{Old: p.machines[0], New: p.machines[1], Inputs: p.encoding.Inputs, Lemmas: statements(c)}
	found := align.Check(solver, solver.Spent+goalBudget, problem, usesSidecars(c))
	p.product, p.failure, p.vacuous = withSidecars(found.Product, c), found.Failure, found.Vacuous
	for _, unmet := range found.Unmet {
		broken := encode.Obligation{Kind: "invariant", Clause: unmet.Clause, Pos: unmet.Pos, Why: "a round of the loop may not keep it"}
		if unmet.OnEntry {
			broken.Why = "it may not hold before the first round"
		}
		if unmet.Number >= 0 {
			broken = p.encoding.New.Obligations[unmet.Number]
		}
		p.unmet = append(p.unmet, obligation(c, broken))
	}
	if p.failure != nil && p.failure.Endless {
		p.unmet = append(p.unmet, obligation(c, encode.Obligation{Kind: "decreases", Pos: p.failure.New, Why: "nothing shows that the loop ends"}))
	}
	slices.SortStableFunc(p.unmet, func(a, b result.Obligation) int { return a.Line - b.Line })
}

func obligation(c *contract.Contract, broken encode.Obligation) result.Obligation {
	made := result.Obligation{Kind: broken.Kind, Clause: broken.Clause, Path: broken.Pos.Path, Line: broken.Pos.Line, Why: broken.Why}
	clauses := append(slices.Clone(c.Ensures), c.Decreases)
	for n, loop := range c.Loops {
		if (ir.Pos{Path: c.Callable.Module.Path, Line: n.Line}) == broken.Pos {
			clauses = slices.Concat(loop.Invariants, []*contract.Expr{loop.Decreases}, clauses)
		}
	}
	if at := slices.IndexFunc(clauses, func(e *contract.Expr) bool { return e != nil && e.Text == broken.Clause }); at >= 0 && broken.Kind != "requires" {
		made.ClausePath, made.ClauseLine = clauses[at].Pos.Path, clauses[at].Pos.Line
	}
	return made
}

// whyUnmet says what kept the plan for a contract from being a proof.
func (p *plan) whyUnmet(missing []string) string {
	switch {
	case p.vacuous && p.goal.claim != nil && len(p.goal.claim.Requires) == 0:
		return "the contracts of its callees leave no way for it to end, so one of them is broken or contradictory"
	case p.vacuous:
		return "the precondition is contradictory: no call meets it"
	case p.outcome.Malformed || p.product != nil && p.product.Sidecars["dfy"].Path != "" && strings.HasPrefix(p.outcome.Why, p.product.Sidecars["dfy"].Path):
		return p.refusal()
	case len(p.unmet) > 0:
		first, more := p.unmet[0], ""
		if len(p.unmet) > 1 {
			more = fmt.Sprintf(" (and %d more)", len(p.unmet)-1)
		}
		if first.Clause == "" {
			return fmt.Sprintf("line %d: %s%s", first.Line, first.Why, more)
		}
		return fmt.Sprintf("line %d: %s `%s`: %s%s", first.Line, first.Kind, first.Clause, first.Why, more)
	case p.failure != nil:
		return p.failure.String()
	case p.outcome.Why != "":
		return p.refusal()
	case len(missing) > 0:
		return "it rests on a contract that is not proved: " + abridge(missing)
	}
	return "the time ran out before a proof was found"
}

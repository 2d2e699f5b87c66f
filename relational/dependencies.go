package relational

import (
	"cmp"
	"context"
	"slices"

	"asbefore/encode"
	"asbefore/history/edits"
	"asbefore/internal/analysis/effects"
	"asbefore/internal/analysis/project"
)

// need is a dependency: something that a product assumes, and the goal that would prove it.
type need struct {
	// name is empty for the callable itself, on a wider domain.
	name string
	goal goal
}

// needsOf returns what an encoding rests on. Other edits are not among that: each is judged on its own.
func (p *Prover) needsOf(g goal, encoding *encode.Encoding) (needs []need) {
	for _, nested := range encoding.Old.Closures {
		wanted := goal{pair: *p.options.Ledger.PairOf(nested), effort: g.effort, trust: g.trust, untyped: true,
			messages: encoding.Messages}
		needs = append(needs, need{nested.String(), wanted})
	}
	if encoding.LeavesDomain() {
		wider := g
		wider.asked, wider.guesses, wider.trust, wider.only = false, nil, g.trust&^encode.TrustAnnotations, 0
		needs = append(needs, need{goal: wider})
	}
	return append(needs, fellowsOf(g)...)
}

func (p *plan) needsItself() bool {
	return slices.ContainsFunc(p.needs, func(n need) bool { return n.name == "" })
}

// Inlines reports whether there is a product, conditional or not, that leaves no opaque step that names a helper.
func (a *Attempt) Inlines(helper *edits.Pair) bool {
	return a.best != nil && !slices.ContainsFunc(a.complete(), func(p *plan) bool { return p.encoding.Names(helper) })
}

// Reach returns the callables that the accepted product calls opaquely, and those that they call in turn.
// The list is resolved only if nothing else can run: in both versions each step is exact, pure, or a call whose
// callee is certain and resolved too.
func (a *Attempt) Reach(ctx context.Context) (runs []*edits.Pair, resolved bool) {
	if a.best == nil || len(a.best.encoding.Old.Closures) > 0 || a.best.goal.relation != nil {
		return nil, false
	}
	options := a.best.options
	options.Until = ctx.Done()
	return a.prover.encoder.Reach(&a.best.goal.pair, options, a.best.encoding)
}

// Reach is Attempt.Reach for code that needs no proof. It returns every callee.
func (p *Prover) Reach(ctx context.Context, pair *edits.Pair) (runs []*edits.Pair, resolved bool) {
	if pair.Old == nil || pair.New == nil {
		return nil, false
	}
	return p.encoder.Reach(pair, encode.Options{Until: ctx.Done()}, nil)
}

// MessagesRead reports whether a callable or its callers may read the message of an exception that it raises.
func (p *Prover) MessagesRead(pair *edits.Pair) bool {
	return effects.MessagesRead(cmp.Or(pair.Old, pair.New))
}

// ByContracts reports whether the product rests on two proofs, each that one version meets its contract in its own
// revision. The two then share no step. It holds only of a function that its name surely means after import.
func (a *Attempt) ByContracts() bool {
	if a.best == nil || a.best.options.ContractUse() != encode.Rely {
		return false
	}
	isGlobal := func(c *project.Callable) bool { return c.Module.Global(c.Name) == project.Value(c) }
	return isGlobal(a.best.goal.pair.Old) && isGlobal(a.best.goal.pair.New)
}

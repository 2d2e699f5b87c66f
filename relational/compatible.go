package relational

import (
	"cmp"
	"context"
	"slices"

	"asbefore/encode"
	"asbefore/encode/contracts"
	"asbefore/history/edits"
	"asbefore/internal/contract"
	"asbefore/internal/python/pyast"
)

// Contracts enter a comparison in three ways. The old preconditions narrow the domain, and must imply the new ones.
// Invariants and lemmas are hints. And if nothing else gives a product, each version's postconditions are taken for granted,
// which needs the proofs of both contracts. Postconditions that leave room then give no product.

// loan is what the new version takes from the old one's contract, where its own is silent. It is only tried.
type loan struct {
	guessed map[*pyast.Node]*contract.Loop
	// hinted is the new contract with the old spec functions, and claimed also has the old clauses.
	hinted, claimed *contract.Contract
}

func (l *loan) loops() map[*pyast.Node]*contract.Loop {
	if l == nil {
		return nil
	}
	return l.guessed
}

func (p *Prover) hasContracts(pair *edits.Pair) bool {
	old, next := p.contractOf(pair.Old), p.contractOf(pair.New)
	return old != nil && next != nil && (!old.Empty() || !next.Empty())
}

// Restated reports whether the new version has only preconditions that the old one has too.
func (p *Prover) Restated(pair *edits.Pair) bool {
	old, next := p.contractOf(pair.Old), p.contractOf(pair.New)
	return !p.hasContracts(pair) || !slices.ContainsFunc(next.Requires, func(clause *contract.Expr) bool { return !contracts.Restates(p.encoder, old, next, clause) })
}

func (p *Prover) loanTo(pair *edits.Pair) *loan {
	return p.loans.get(*pair, func() *loan { return lend(p.contractOf(pair.Old), p.contractOf(pair.New)) })
}

func lend(old, next *contract.Contract) *loan {
	hinted := *next
	made := &loan{guessed: map[*pyast.Node]*contract.Loop{}, hinted: &hinted, claimed: next}
	for _, spec := range old.Specs { // a name that the new clauses use for something else stays theirs
		if next.SpecNamed(spec.Name) == nil && !slices.Contains(next.Callable.Module.Names(), spec.Name) && !mentions(next, spec.Name) {
			hinted.Specs = append(slices.Clip(hinted.Specs), spec)
		}
	}
	before, after := loopsOf(old), loopsOf(next)
	for i, n := range after {
		tried := &contract.Loop{}
		for k, other := range before {
			if loop := old.Loops[other]; loop != nil && (k == i || len(before) != len(after)) {
				tried.Invariants, tried.Decreases = append(tried.Invariants, loop.Invariants...), cmp.Or(tried.Decreases, loop.Decreases)
			}
		}
		if next.Loops[n] == nil && (len(tried.Invariants) > 0 || tried.Decreases != nil) {
			made.guessed[n] = tried
		}
	}
	sameNames := slices.EqualFunc(old.Callable.Node.Params(), next.Callable.Node.Params(), func(a, b pyast.Param) bool { return a.Name == b.Name })
	if len(next.Ensures) == 0 && sameNames {
		claimed := hinted
		claimed.Types, claimed.Requires, claimed.Ensures, claimed.Declared = old.Types, slices.Concat(old.Requires, next.Requires), old.Ensures, old.Declared
		made.claimed = &claimed
	}
	return made
}

func mentions(c *contract.Contract, name string) (found bool) {
	for _, clause := range c.Clauses() {
		c.Walk(clause, func(n *pyast.Node) { found = found || n.ID() == name })
	}
	return found
}

func loopsOf(c *contract.Contract) (loops []*pyast.Node) {
	c.Callable.Node.Walk(func(n *pyast.Node) bool {
		if n.Is(pyast.For, pyast.While) && n.In == c.Callable.Node.Scope {
			loops = append(loops, n)
		}
		return true
	})
	return loops
}

// bringContracts adds a pair's contracts to the options of an encoding.
func (p *Prover) bringContracts(options *encode.Options, pair *edits.Pair) {
	lent := p.loanTo(pair)
	claims := contracts.Claims{Of: p.contractsWith(lent.hinted), Guessed: lent.guessed}
	if old := p.contractOf(pair.Old); len(old.Types)+len(old.Requires)+len(lent.hinted.Requires) > 0 {
		claims.Use = encode.Narrow
	}
	options.Contracts = claims
}

// lemmasFor returns the contract whose sidecars serve a pair's product, or nil.
func (p *Prover) lemmasFor(g goal) *contract.Contract {
	if !g.asked || !p.hasContracts(&g.pair) {
		return nil
	}
	both := []*contract.Contract{p.contractOf(g.pair.New), p.contractOf(g.pair.Old)}
	if at := slices.IndexFunc(both, usesSidecars); at >= 0 {
		return both[at]
	}
	return nil
}

// relying encodes a pair with its postconditions taken for granted. It is nil, with a note on why, unless both contracts have products.
func (p *Prover) relying(ctx context.Context, g goal) (attempt *plan, note string, _ error) {
	if !g.asked || g.guessing || !p.hasContracts(&g.pair) || len(p.contractOf(g.pair.Old).Ensures) == 0 {
		return nil, "", nil
	}
	lent := p.loanTo(&g.pair)
	claims := []need{{"the old version's contract", claimOn(p.contractOf(g.pair.Old))}, {"the new version's contract", claimOn(lent.claimed)}}
	if claims[1].goal.lent = lent; lent.claimed != p.contractOf(g.pair.New) {
		claims[1].name = "the old contract on the new version"
	}
	for _, claim := range claims {
		if made := p.plan(ctx, claim.goal); made.product == nil {
			return nil, claim.name + " is not proved: " + made.why(nil), made.err
		}
	}
	options := encode.Options{Messages: g.messages, Trust: g.trust, Until: ctx.Done(), Inline: encode.InlineAll}
	p.narrow(&options, g)
	options.Contracts = contracts.Claims{Of: p.contractsWith(lent.claimed), Use: encode.Rely}
	attempt, err := p.encode(g, options)
	if attempt.needs = append(attempt.needs, claims...); attempt.encoding == nil {
		return nil, "the contracts cannot stand for the two versions: " + attempt.why(nil), err
	}
	return attempt, "each version meets its contract, but the contracts do not show that the two agree", nil
}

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

// Contracts enter a comparison in three ways:
//   - The old preconditions narrow the domain, and must imply the new ones.
//   - Invariants and lemmas are hints for the search.
//   - If nothing else gives a product, each version is replaced by its postconditions. Both contracts must then be
//     proved, and must allow only one outcome.

// inheritance is what the new version takes from the old contract where its own says nothing. None of it is assumed:
// the search tries to prove it.
type inheritance struct {
	guessed map[*pyast.Node]*contract.Loop
	// hinted is the new contract with the old spec functions, and claimed also has the old clauses.
	hinted, claimed *contract.Contract
}

func (l *inheritance) loops() map[*pyast.Node]*contract.Loop {
	if l == nil {
		return nil
	}
	return l.guessed
}

func (p *Prover) hasContracts(pair *edits.Pair) bool {
	old, next := p.contractOf(pair.Old), p.contractOf(pair.New)
	return old != nil && next != nil && (!old.Empty() || !next.Empty())
}

// AddsNoPrecondition reports whether the new version has only preconditions that the old one has too.
func (p *Prover) AddsNoPrecondition(pair *edits.Pair) bool {
	old, next := p.contractOf(pair.Old), p.contractOf(pair.New)
	isNew := func(clause *contract.Expr) bool { return !contracts.Restates(p.encoder, old, next, clause) }
	return !p.hasContracts(pair) || !slices.ContainsFunc(next.Requires, isNew)
}

func (p *Prover) inheritanceOf(pair *edits.Pair) *inheritance {
	return p.inheritances.get(*pair, func() *inheritance {
		return inherit(p.contractOf(pair.Old), p.contractOf(pair.New))
	})
}

func inherit(old, next *contract.Contract) *inheritance {
	hinted := *next
	made := &inheritance{guessed: map[*pyast.Node]*contract.Loop{}, hinted: &hinted, claimed: next}
	for _, spec := range old.Specs {
		isTaken := next.SpecNamed(spec.Name) != nil ||
			slices.Contains(next.Callable.Module.Names(), spec.Name) ||
			mentions(next, spec.Name)
		if !isTaken {
			hinted.Specs = append(slices.Clip(hinted.Specs), spec)
		}
	}
	before, after := loopsOf(old), loopsOf(next)
	for i, n := range after {
		tried := &contract.Loop{}
		for k, other := range before {
			// If the number of loops has changed, there is no telling which is which, so all are tried.
			if loop := old.Loops[other]; loop != nil && (k == i || len(before) != len(after)) {
				tried.Invariants = append(tried.Invariants, loop.Invariants...)
				tried.Decreases = cmp.Or(tried.Decreases, loop.Decreases)
			}
		}
		if next.Loops[n] == nil && (len(tried.Invariants) > 0 || tried.Decreases != nil) {
			made.guessed[n] = tried
		}
	}
	sameName := func(a, b pyast.Param) bool { return a.Name == b.Name }
	sameParams := slices.EqualFunc(old.Callable.Node.Params(), next.Callable.Node.Params(), sameName)
	if len(next.Ensures) == 0 && sameParams {
		claimed := hinted
		claimed.Types, claimed.Ensures, claimed.Declared = old.Types, old.Ensures, old.Declared
		claimed.Requires = slices.Concat(old.Requires, next.Requires)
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

// addContracts adds a pair's contracts to the options of an encoding.
func (p *Prover) addContracts(options *encode.Options, pair *edits.Pair) {
	inherited := p.inheritanceOf(pair)
	claims := contracts.Claims{Of: p.contractsWith(inherited.hinted), Guessed: inherited.guessed}
	if old := p.contractOf(pair.Old); len(old.Types)+len(old.Requires)+len(inherited.hinted.Requires) > 0 {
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

// encodeByContracts encodes a pair with each version replaced by its postconditions. Unless both contracts have
// products, it returns nil and a note that says why.
func (p *Prover) encodeByContracts(ctx context.Context, g goal) (attempt *plan, note string, _ error) {
	if !g.asked || g.guesses != nil || !p.hasContracts(&g.pair) || len(p.contractOf(g.pair.Old).Ensures) == 0 {
		return nil, "", nil
	}
	inherited := p.inheritanceOf(&g.pair)
	claims := []need{
		{"the old version's contract", claimOn(p.contractOf(g.pair.Old))},
		{"the new version's contract", claimOn(inherited.claimed)},
	}
	claims[1].goal.inherited = inherited
	if inherited.claimed != p.contractOf(g.pair.New) {
		claims[1].name = "the old contract on the new version"
	}
	for _, claim := range claims {
		if made := p.plan(ctx, claim.goal); made.product == nil {
			return nil, claim.name + " is not proved: " + made.why(nil), made.err
		}
	}
	options := encode.Options{Messages: g.messages, Trust: g.trust, Until: ctx.Done(), Inline: encode.InlineAll}
	p.narrow(&options, g)
	options.Contracts = contracts.Claims{Of: p.contractsWith(inherited.claimed), Use: encode.Rely}
	attempt, err := p.encode(g, options)
	attempt.needs = append(attempt.needs, claims...)
	if attempt.encoding == nil {
		return nil, "the contracts cannot stand for the two versions: " + attempt.why(nil), err
	}
	return attempt, "each version meets its contract, but the contracts do not show that the two agree", nil
}

package align

import (
	"math/big"
	"slices"

	"asbefore/encode/ir/term"
	"asbefore/relational/z3"
)

// invariant is what may hold at a node: the claims that no model has refuted,
// and the linear equations that the measured ints have met in every model.
type invariant struct {
	// pinned are the user's, which stand whatever a model says.
	pinned   []*term.Term
	claims   []*term.Term
	measured []*term.Term
	// rows are the equations: a coefficient for each measured int, then a constant, which sum to 0.
	rows [][]*big.Int
	// sides gives what each claim of equality compares.
	sides map[*term.Term][2]*term.Term
	// stated is what facts returned, until the next change.
	stated []*term.Term
}

func newInvariant(claims, measured []*term.Term, sides map[*term.Term][2]*term.Term) *invariant {
	inv := &invariant{claims: claims, measured: measured, sides: sides}
	for i := range len(measured) + 1 { // everything is 0, and so is 1: no state is possible yet
		row := make([]*big.Int, len(measured)+1)
		for j := range row {
			row[j] = new(big.Int)
		}
		row[i].SetInt64(1)
		inv.rows = append(inv.rows, row)
	}
	return inv
}

func (inv *invariant) equations() []*term.Term {
	equations := make([]*term.Term, len(inv.rows))
	for i, row := range inv.rows {
		equations[i] = term.Eq(term.Combine(row[len(row)-1], row, inv.measured), term.Int(0))
	}
	return equations
}

// facts states the invariant.
func (inv *invariant) facts() []*term.Term { return slices.Concat(inv.pinned, inv.inferred()) }

// inferred states all that is not pinned, without the claims that plainly follow from others.
func (inv *invariant) inferred() []*term.Term {
	if inv.stated != nil {
		return slices.Clone(inv.stated)
	}
	inv.stated = inv.equations()
	stands, leader := map[*term.Term]bool{}, map[*term.Term]*term.Term{}
	for _, claim := range inv.claims {
		stands[claim] = true
	}
	class := func(t *term.Term) *term.Term {
		for leader[t] != nil {
			t = leader[t]
		}
		return t
	}
	for _, claim := range inv.claims {
		follows := slices.Contains(inv.stated, claim)
		if sides, ok := inv.sides[claim]; ok {
			a, b := class(sides[0]), class(sides[1])
			if follows = follows || a == b; a != b {
				leader[b] = a
			}
		} else if room := slack(claim); room != nil {
			follows = stands[term.Lt(term.Int(1), room)]
		} else if claim.Op == term.OpNot && claim.Args[0].Op == term.OpAnd {
			follows = slices.ContainsFunc(claim.Args[0].Args, func(part *term.Term) bool { return stands[term.Not(part)] })
		}
		if !follows {
			inv.stated = append(inv.stated, claim)
		}
	}
	return slices.Clone(inv.stated)
}

// admit weakens the invariant to hold in a model, and reports whether it had to.
func (inv *invariant) admit(truths, numbers []*term.Term) bool {
	claims, rows := len(inv.claims), len(inv.rows)
	var kept []*term.Term
	for i, claim := range inv.claims {
		if truths[i] == term.True {
			kept = append(kept, claim)
		}
	}
	inv.claims = kept

	residuals, pivot := make([]*big.Int, len(inv.rows)), -1
	for i, row := range inv.rows {
		if len(numbers) < len(inv.measured) { // a sample gave no value for one of them
			break
		}
		if residuals[i] = term.Combine(row[len(row)-1], row, numbers).Int; residuals[i].Sign() != 0 {
			pivot = i
		}
	}
	if pivot >= 0 {
		for i, row := range inv.rows {
			if i != pivot && residuals[i].Sign() != 0 {
				eliminate(row, inv.rows[pivot], residuals[pivot], residuals[i])
			}
		}
		inv.rows = slices.Delete(inv.rows, pivot, pivot+1)
	}
	if len(inv.claims) == claims && len(inv.rows) == rows {
		return false
	}
	inv.stated = nil
	return true
}

// eliminate sets row to a*row - b*other, in lowest terms.
func eliminate(row, other []*big.Int, a, b *big.Int) {
	divisor := new(big.Int)
	for j := range row {
		row[j] = new(big.Int).Sub(new(big.Int).Mul(a, row[j]), new(big.Int).Mul(b, other[j]))
		divisor.GCD(nil, nil, divisor, row[j])
	}
	for j := range row {
		if divisor.Sign() != 0 {
			row[j].Quo(row[j], divisor)
		}
	}
}

// weaken makes the invariant at a path's end hold on that path, and reports whether it changed.
func (s *search) weaken(p *path) (changed bool) {
	inv, values := p.to.invariant, p.values()
	hints := consider(hintsFor(p))
	worlds := sameWorlds(p.to)
	for s.failure == nil {
		claims := values.All(inv.claims)
		broken := term.Not(term.And(values.All(inv.inferred())...))
		reply := s.check(p, slices.Concat(claims, values.All(inv.measured)), append(hints, broken)...)
		if reply.Answer == z3.Impossible {
			break
		}
		changed = true
		if reply.Answer == z3.GaveUp || !inv.admit(reply.Values[:len(claims)], reply.Values[len(claims):]) {
			s.keepProvable(p, hints)
			break
		}
	}
	if worlds != nil && s.parting == nil && s.failure == nil && !slices.Contains(inv.claims, worlds) && p.points == p.from.points {
		s.parting = s.partingOf(p, values.Apply(worlds.Args[0]), values.Apply(worlds.Args[1]))
	}
	return changed
}

// sameWorlds returns the claim that the two sides have had the same effects, if it still stands.
func sameWorlds(n *node) *term.Term {
	for _, claim := range n.invariant.claims {
		if claim.Op == term.OpEq && claim.Args[0].Sort == term.WorldSort &&
			slices.Contains(n.points[oldSide].Vars, claim.Args[0]) != slices.Contains(n.points[oldSide].Vars, claim.Args[1]) &&
			slices.Contains(n.points[newSide].Vars, claim.Args[0]) != slices.Contains(n.points[newSide].Vars, claim.Args[1]) {
			return claim
		}
	}
	return nil
}

// keepProvable is the slow way, for when Z3 gives no model: it keeps what can be proved, halving what cannot.
func (s *search) keepProvable(p *path, hints []*term.Term) {
	inv, values := p.to.invariant, p.values()
	var provable func([]*term.Term) []*term.Term
	provable = func(facts []*term.Term) []*term.Term {
		if s.failure != nil || s.check(p, nil, append(hints, term.Not(term.And(values.All(facts)...)))...).Answer == z3.Impossible {
			return facts
		}
		if len(facts) == 1 {
			return nil
		}
		return slices.Concat(provable(facts[:len(facts)/2]), provable(facts[len(facts)/2:]))
	}
	inv.claims, inv.rows, inv.measured, inv.stated = provable(slices.Concat(inv.equations(), inv.claims)), nil, nil, nil
}

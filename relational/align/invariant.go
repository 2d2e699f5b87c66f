package align

import (
	"math/big"
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
	"asbefore/relational/z3"
)

// invariant is what may hold at a node: the candidates that no model or sample has refuted, and the linear equations
// that some ints have met in all of them.
type invariant struct {
	// pinned are the user's invariants, which are never dropped.
	pinned     []*term.Term
	candidates []*term.Term
	tracked    []*term.Term
	// rows are the equations. Each has a coefficient for each of those ints, then a constant, and its sum is 0.
	rows [][]*big.Int
	// sides gives what each candidate that is an equation compares.
	sides map[*term.Term][2]*term.Term
	// stated caches what inferred returns.
	stated []*term.Term
}

func newInvariant(candidates, tracked []*term.Term, sides map[*term.Term][2]*term.Term) *invariant {
	inv := &invariant{candidates: candidates, tracked: tracked, sides: sides}
	for i := range len(tracked) + 1 { // everything is 0, and so is 1: no state is possible yet
		row := make([]*big.Int, len(tracked)+1)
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
		equations[i] = term.Eq(term.Combine(row[len(row)-1], row, inv.tracked), term.Int(0))
	}
	return equations
}

// facts states the invariant.
func (inv *invariant) facts() []*term.Term { return slices.Concat(inv.pinned, inv.inferred()) }

// inferred states all that is not pinned, without the candidates that plainly follow from others.
func (inv *invariant) inferred() []*term.Term {
	if inv.stated != nil {
		return slices.Clone(inv.stated)
	}
	inv.stated = inv.equations()
	isHeld, parent := map[*term.Term]bool{}, map[*term.Term]*term.Term{}
	for _, candidate := range inv.candidates {
		isHeld[candidate] = true
	}
	class := func(t *term.Term) *term.Term {
		for parent[t] != nil {
			t = parent[t]
		}
		return t
	}
	for _, candidate := range inv.candidates {
		follows := slices.Contains(inv.stated, candidate)
		if sides, ok := inv.sides[candidate]; ok {
			a, b := class(sides[0]), class(sides[1])
			follows = follows || a == b
			if a != b {
				parent[b] = a
			}
		} else if room := slack(candidate); room != nil {
			follows = isHeld[term.Lt(term.Int(1), room)]
		} else if candidate.Op == term.OpNot && candidate.Args[0].Op == term.OpAnd {
			isKnownFalse := func(part *term.Term) bool { return isHeld[term.Not(part)] }
			follows = slices.ContainsFunc(candidate.Args[0].Args, isKnownFalse)
		}
		if !follows {
			inv.stated = append(inv.stated, candidate)
		}
	}
	return slices.Clone(inv.stated)
}

// weakenTo weakens the invariant to hold in a model, and reports whether it had to.
func (inv *invariant) weakenTo(truths, numbers []*term.Term) bool {
	candidates, rows := len(inv.candidates), len(inv.rows)
	var kept []*term.Term
	for i, candidate := range inv.candidates {
		if truths[i] == term.True {
			kept = append(kept, candidate)
		}
	}
	inv.candidates = kept

	residuals, pivot := make([]*big.Int, len(inv.rows)), -1
	for i, row := range inv.rows {
		if len(numbers) < len(inv.tracked) { // a sample gave no value for one of them
			break
		}
		residuals[i] = term.Combine(row[len(row)-1], row, numbers).Int
		if residuals[i].Sign() != 0 {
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
	if len(inv.candidates) == candidates && len(inv.rows) == rows {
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

// weaken is one round of Houdini: it weakens the invariant at a path's end until the path establishes it.
// It reports whether the invariant changed.
func (s *search) weaken(p *path) (changed bool) {
	inv, values := p.to.invariant, p.values()
	hints := consider(hintsFor(p))
	worlds := sameWorlds(p.to)
	for s.failure == nil {
		carried := s.known(p)
		candidates := carried.All(values.All(inv.candidates))
		broken := term.Not(term.And(carried.All(values.All(inv.inferred()))...))
		reply := s.check(p, slices.Concat(candidates, values.All(inv.tracked)), append(hints, broken)...)
		if reply.Answer == z3.Impossible {
			break
		}
		changed = true
		if reply.Answer == z3.GaveUp || !inv.weakenTo(reply.Values[:len(candidates)], reply.Values[len(candidates):]) {
			s.keepProvable(p, hints)
			break
		}
	}
	effectsDiverged := worlds != nil && !slices.Contains(inv.candidates, worlds)
	if effectsDiverged && s.divergence == nil && s.failure == nil && p.points == p.from.points {
		s.divergence = s.findDivergence(p, values.Apply(worlds.Args[0]), values.Apply(worlds.Args[1]))
	}
	return changed
}

// sameWorlds returns the candidate that the two sides have had the same effects, if it is not yet refuted.
func sameWorlds(n *node) *term.Term {
	for _, candidate := range n.invariant.candidates {
		if candidate.Op != term.OpEq || candidate.Args[0].Sort != term.WorldSort {
			continue
		}
		hasJustOne := func(point *ir.Point) bool {
			return slices.Contains(point.Vars, candidate.Args[0]) != slices.Contains(point.Vars, candidate.Args[1])
		}
		if hasJustOne(n.points[oldSide]) && hasJustOne(n.points[newSide]) {
			return candidate
		}
	}
	return nil
}

// keepProvable is the fallback for when Z3 gives no model: it finds by bisection the candidates that can be proved.
func (s *search) keepProvable(p *path, hints []*term.Term) {
	inv, values := p.to.invariant, p.values()
	var provable func([]*term.Term) []*term.Term
	provable = func(facts []*term.Term) []*term.Term {
		if s.failure != nil || s.refutes(p, hints, term.Not(term.And(values.All(facts)...))) {
			return facts
		}
		if len(facts) == 1 {
			return nil
		}
		return slices.Concat(provable(facts[:len(facts)/2]), provable(facts[len(facts)/2:]))
	}
	inv.candidates = provable(slices.Concat(inv.equations(), inv.candidates))
	inv.rows, inv.tracked, inv.stated = nil, nil, nil
}

package align

import (
	"math/big"
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/library"
	"asbefore/encode/ir/term"
)

// mostCandidateSize bounds the subterms of a term that is worth a place in an invariant.
const mostCandidateSize = 40

// proposal gathers the candidates for a new node's invariant.
type proposal struct {
	search     *search
	points     [2]*ir.Point
	arrived    term.Subst          // what the first path to come here gives the variables
	loops      [2]*loop            // nil for a side that has ended
	vars       []*term.Term        // of the node
	kept       []*term.Term        // of loops that are over
	inScope    map[*term.Term]bool // its variables and the inputs
	ahead      []*term.Term        // the subterms of what the two sides compute from here on
	candidates []*term.Term
	tracked    []*term.Term // the ints among which linear equations are sought
	summaries  []*term.Term
	sides      map[*term.Term][2]*term.Term // of each candidate that is an equation
}

// propose returns the strongest invariant to try at the end of a path.
func (s *search) propose(p *path) *invariant {
	c := &proposal{
		search: s, points: p.points, arrived: p.values(), vars: varsAt(p.points), kept: p.to.kept,
		inScope: map[*term.Term]bool{}, sides: map[*term.Term][2]*term.Term{},
	}
	for _, v := range slices.Concat(c.vars, c.kept, s.machines[oldSide].Func.Inputs) {
		c.inScope[v] = true
	}
	var roots []*term.Term
	for side, point := range p.points {
		roots, c.loops[side] = append(roots, point.Terms()...), s.loops[point]
		for _, other := range s.machines[side].Loops() {
			roots = append(roots, other.Terms()...)
		}
	}
	c.ahead = term.Subterms(roots...)

	c.equalities(p.points)
	c.remembered(p)
	renaming := c.renaming(p)
	c.arrivals(p, renaming)
	s.strategy.propose(c)
	c.conditions(slices.Concat(c.ahead, term.Subterms(renaming.All(p.facts)...)))
	before := slices.Concat(p.from.invariant.equations(), p.from.invariant.candidates, p.facts)
	for _, fact := range renaming.All(before) {
		c.conjuncts(fact)
	}
	c.numbers(p.points)
	c.sequences()
	pinned := c.annotated(p, renaming)
	inv := newInvariant(c.candidates, c.tracked, c.sides)
	inv.pinned = pinned
	return inv
}

// usable reports whether a term is small, in scope at this node, and free of effects.
func (c *proposal) usable(t *term.Term) bool {
	return c.fits(t, mostCandidateSize) && !hasSubterm(t, isEffect)
}

func isEffect(t *term.Term) bool { return t.Op == term.OpEffect }

func hasSubterm(t *term.Term, test func(*term.Term) bool) bool {
	return slices.ContainsFunc(term.Subterms(t), test)
}

// mentionsAny reports whether a term has one of some variables.
func mentionsAny(t *term.Term, vars []*term.Term) bool {
	return slices.ContainsFunc(term.Vars(t), func(v *term.Term) bool { return slices.Contains(vars, v) })
}

// fits reports whether a term can stand in this node's invariant, and is not too large.
func (c *proposal) fits(t *term.Term, size int) bool {
	return len(slices.DeleteFunc(term.Subterms(t), (*term.Term).IsConst)) <= size &&
		!slices.ContainsFunc(term.Vars(t), func(v *term.Term) bool { return !c.inScope[v] })
}

// renaming maps each variable that goes out of scope at the end of a path to the one that holds its value from there
// on.
// With it, what was known before a loop can be stated within the loop.
func (c *proposal) renaming(p *path) term.Subst {
	renaming, values := term.Subst{}, p.values()
	isGone := func(t *term.Term) bool { return t.Op == term.OpVar && !c.inScope[t] }
	for _, candidate := range p.from.invariant.candidates {
		vars := term.Vars(candidate)
		if len(vars) != 2 || vars[0].Sort != vars[1].Sort || candidate != term.Eq(vars[0], vars[1]) {
			continue
		}
		for i, v := range vars {
			if isGone(v) && !isGone(vars[1-i]) {
				renaming[v] = vars[1-i]
			}
		}
	}
	for _, v := range c.vars {
		switch value := values.Apply(v); {
		case isGone(value) && renaming[value] == nil:
			renaming[value] = v
		case value.Op == term.OpBox && value != term.None && isGone(value.Args[0]) && renaming[value.Args[0]] == nil:
			renaming[value.Args[0]] = term.Unbox(value.Tag, v)
		}
	}
	return renaming
}

// add proposes those of some candidates that are usable and new.
func (c *proposal) add(candidates ...*term.Term) {
	for _, candidate := range candidates {
		if !candidate.IsConst() && !slices.Contains(c.candidates, candidate) && c.usable(candidate) {
			c.candidates = append(c.candidates, candidate)
		}
	}
}

// addUpTo proposes a candidate that may be larger than usual, and may hold effects.
func (c *proposal) addUpTo(size int, candidate *term.Term) {
	if !candidate.IsConst() && !slices.Contains(c.candidates, candidate) && c.fits(candidate, size) {
		c.candidates = append(c.candidates, candidate)
	}
}

// addLarge proposes a candidate that may relate two summaries.
func (c *proposal) addLarge(candidate *term.Term) { c.addUpTo(2*mostSummarySize, candidate) }

// track adds the atoms of an int to those among which linear equations are sought.
func (c *proposal) track(t *term.Term) {
	_, _, atoms := t.Linear()
	for _, atom := range atoms {
		if !slices.Contains(c.tracked, atom) && c.usable(atom) {
			c.tracked = append(c.tracked, atom)
		}
	}
}

// equal returns the candidate that two terms are equal.
func (c *proposal) equal(a, b *term.Term) *term.Term {
	candidate := term.Eq(a, b)
	c.sides[candidate] = [2]*term.Term{a, b}
	return candidate
}

// equate proposes a term as the value of each variable of its sort.
func (c *proposal) equate(t *term.Term) {
	for _, v := range c.of(t.Sort) {
		c.add(c.equal(v, t))
	}
}

func (c *proposal) of(sort term.Sort) []*term.Term {
	return slices.DeleteFunc(slices.Clone(c.vars), func(v *term.Term) bool { return v.Sort != sort })
}

func (c *proposal) conjuncts(fact *term.Term) {
	if fact.Op != term.OpAnd {
		c.add(fact)
		return
	}
	for _, part := range fact.Args {
		c.conjuncts(part)
	}
}

// equalities relates each variable of one side to each of the other, also only while a flag is set.
func (c *proposal) equalities(points [2]*ir.Point) {
	var across []*term.Term
	for _, a := range points[oldSide].Vars {
		for _, b := range points[newSide].Vars {
			switch {
			case a.Sort == term.BoolSort && b.Sort == term.BoolSort:
				c.add(term.Eq(a, b), term.Eq(a, term.Not(b)))
			case a.Sort == b.Sort:
				across = append(across, c.equal(a, b))
			case a.Sort == term.ValSort:
				c.boxed(a, b)
			case b.Sort == term.ValSort:
				c.boxed(b, a)
			}
		}
	}
	c.add(across...)
	for _, l := range c.loops {
		if l == nil || l.guard == nil {
			continue
		}
		c.add(l.guardHeldBefore()...)
		for _, equal := range across { // what the last round leaves need not matter
			if equal.Op == term.OpEq && equal.Args[0].Sort == term.IntSort {
				c.add(term.Implies(l.guard, equal))
			}
		}
	}
	const mostGuarded = 40
	for _, flag := range c.of(term.BoolSort) {
		c.add(flag, term.Not(flag))
		for _, equal := range across[:min(len(across), mostGuarded)] {
			c.add(term.Implies(flag, equal))
		}
	}
}

func (c *proposal) boxed(val, payload *term.Term) {
	for _, tag := range term.Tags[1:] {
		if tag.Payload() == payload.Sort {
			c.add(term.Eq(val, term.Box(tag, payload)))
		}
	}
}

// arrivals proposes that each variable keeps the value that it arrives with, or only rises or only falls from it.
func (c *proposal) arrivals(p *path, renaming term.Subst) {
	values := p.values()
	moved := func(v *term.Term) bool { return slices.Contains(c.vars, v) && values.Apply(v) != v }
	for _, v := range c.vars {
		first := values.Apply(v)
		if slices.ContainsFunc(term.Vars(first), moved) {
			continue
		}
		first = renaming.Apply(first)
		c.add(c.equal(v, first))
		if c.hasEnded(v) {
			c.addLarge(c.equal(v, first))
		}
		switch v.Sort {
		case term.IntSort:
			c.track(first)
			c.add(term.Le(first, v), term.Le(v, first))
		case term.SeqSort:
			c.track(term.Len(first))
			if first.IsConst() {
				continue
			}
			c.add(term.Eq(v, prefix(first, term.Len(v))))
			for _, i := range c.of(term.IntSort) { // the items from an index on are unchanged
				c.add(term.Eq(term.Slice(v, i, term.Len(v)), term.Slice(first, i, term.Len(first))))
			}
		}
	}
}

// hasEnded reports whether a variable is the outcome of a side that has reached its end.
func (c *proposal) hasEnded(v *term.Term) bool {
	isItsEnd := func(point *ir.Point) bool { return point.IsEnd() && slices.Contains(point.Vars, v) }
	return slices.ContainsFunc(c.points[:], isItsEnd)
}

// conditions proposes each test in the code, its negation, and either as the value of each flag. For a comparison
// such as i < n it also proposes the neighbours, such as i <= n.
func (c *proposal) conditions(terms []*term.Term) {
	for _, t := range terms {
		isCompound := t.Op == term.OpNot || t.Op == term.OpAnd || t.Op == term.OpIte || t.Op == term.OpForall
		if t.Sort != term.BoolSort || isCompound || !c.usable(t) {
			continue
		}
		c.add(t, term.Not(t))
		for _, flag := range c.of(term.BoolSort) {
			c.add(term.Eq(flag, t), term.Eq(flag, term.Not(t)))
		}
		if d := difference(t); d != nil && mentionsAny(d, c.vars) {
			for _, shift := range []int64{-1, 0, 1} {
				c.add(term.Le(term.Int(shift), d), term.Le(d, term.Int(shift)))
			}
		}
	}
}

// difference returns the int that a comparison compares with 0, or nil if the term is no comparison of ints.
func difference(t *term.Term) *term.Term {
	switch {
	case t.Op == term.OpNonNeg:
		return t.Args[0]
	case t.Op == term.OpEq && t.Args[0].Sort == term.IntSort && t.Args[0].Op != term.OpIte:
		return term.Sub(t.Args[0], t.Args[1])
	}
	return nil
}

// numbers chooses the ints for linear equations: variables, lengths, and what the loops compute from them.
func (c *proposal) numbers(points [2]*ir.Point) {
	ints := c.of(term.IntSort)
	for _, v := range ints {
		c.track(v)
		c.add(term.Le(term.Int(0), v), term.Le(term.Int(1), v))
	}
	for _, v := range c.of(term.SeqSort) {
		c.track(term.Len(v))
	}
	var moduli []*big.Int
	for _, t := range c.ahead {
		if d := difference(t); d != nil {
			c.trackStable(d)
		}
		if t.Sort == term.IntSort && slices.Contains(nonlinearOps, t.Op) {
			c.trackStable(t)
		}
		isItsModulus := func(m *big.Int) bool { return m.Cmp(t.Int) == 0 }
		isOfCount := t.Op == term.OpMod && !isDigitwise(t, c.loops[:]) && !isOfItems(t.Args[0])
		if isOfCount && !slices.ContainsFunc(moduli, isItsModulus) {
			moduli = append(moduli, t.Int)
		}
	}
	counters, strides := rates(points)
	for _, counter := range counters {
		for _, m := range moduli {
			c.track(term.Mod(counter, m))
		}
		for _, stride := range strides {
			c.track(term.Mul(counter, stride))
		}
	}
}

// isOfItems reports whether an int is made of items alone, and has no count in it.
func isOfItems(t *term.Term) bool {
	_, _, atoms := t.Linear()
	return !slices.ContainsFunc(atoms, func(atom *term.Term) bool { return !hasSubterm(atom, isItem) })
}

// nonlinearOps give ints that a linear equation must treat as atoms.
var nonlinearOps = []term.Op{term.OpMul, term.OpDiv, term.OpMod, term.OpCall, term.OpLen}

// trackStable is track for those atoms that depend neither on a branch nor on the loop's current item.
func (c *proposal) trackStable(t *term.Term) {
	varies := func(t *term.Term) bool { return t.Op == term.OpAt && !t.Args[1].IsConst() || t.Op == term.OpIte }
	_, _, atoms := t.Linear()
	for _, atom := range atoms {
		if !c.search.deep && isDigitwise(atom, c.loops[:]) {
			continue
		}
		if !hasSubterm(atom, varies) {
			c.track(atom)
		}
	}
}

// isDigitwise reports whether a term is a quotient or a remainder of a variable that a loop changes, and that is no
// counter: n % 10 beside n //= 10, say. Equations among those are seldom needed, and slow to refute.
func isDigitwise(t *term.Term, loops []*loop) bool {
	if t.Op != term.OpDiv && t.Op != term.OpMod {
		return false
	}
	for _, v := range term.Vars(t) {
		for _, l := range loops {
			if l != nil && l.after[v] != nil && l.strides[v] == nil {
				return true
			}
		}
	}
	return false
}

// rates returns the variables that change by a constant in each round, and what is added to the others.
func rates(points [2]*ir.Point) (counters, strides []*term.Term) {
	for _, point := range points {
		for _, edge := range point.Edges {
			for i, arg := range edge.Args {
				if edge.To != point || arg.Sort != term.IntSort {
					continue
				}
				for _, leaf := range cases(arg) {
					stride := term.Sub(leaf, point.Vars[i])
					if stride.IsConst() && stride != term.Int(0) {
						counters = append(counters, point.Vars[i])
					} else if !slices.Contains(term.Vars(stride), point.Vars[i]) && !hasSubterm(stride, isItem) {
						strides = append(strides, stride)
					}
				}
			}
		}
	}
	return counters, strides
}

// cases splits an int on the conditionals in it, and returns the first few of the values that it can have.
func cases(t *term.Term) (found []*term.Term) {
	const most = 8
	for queue := []*term.Term{t}; len(queue) > 0 && len(found) < most; queue = queue[1:] {
		_, _, atoms := queue[0].Linear()
		at := slices.IndexFunc(atoms, func(atom *term.Term) bool { return atom.Op == term.OpIte })
		if at < 0 {
			found = append(found, queue[0])
			continue
		}
		for _, leaf := range leaves(atoms[at]) {
			queue = append(queue, term.Subst{atoms[at]: leaf}.Apply(queue[0]))
		}
	}
	return found
}

func isCallOf(t *term.Term, function string) bool { return t.Op == term.OpCall && t.Name == function }

func isItem(t *term.Term) bool { return t.Op == term.OpAt || t.Op == term.OpResult }

// leaves returns the distinct terms that a tree of conditionals chooses among.
func leaves(t *term.Term) (found []*term.Term) {
	seen := map[*term.Term]bool{}
	var visit func(*term.Term)
	visit = func(t *term.Term) {
		if seen[t] {
			return
		}
		seen[t] = true
		if t.Op == term.OpIte {
			visit(t.Args[1])
			visit(t.Args[2])
		} else {
			found = append(found, t)
		}
	}
	visit(t)
	return found
}

// sequences proposes that one sequence is the join or the reverse of another, or has the keys of a map.
func (c *proposal) sequences() {
	seqs := c.of(term.SeqSort)
	searchesAList := slices.ContainsFunc(c.ahead, func(t *term.Term) bool { return isCallOf(t, "IndexOf") })
	for _, t := range c.ahead {
		for _, other := range seqs {
			switch {
			case isCallOf(t, "Join"):
				c.equate(library.Call("Join", t.Args[0], other))
			case isCallOf(t, "Reverse"):
				c.equate(library.Call("Reverse", other))
			case t.Op == term.OpHas && slices.Contains(c.vars, t.Args[0]) && searchesAList:
				key := term.Var("any_key", term.ValSort)
				has, position := term.Has(t.Args[0], key), library.Call("IndexOf", other, key, term.Int(0))
				c.add(term.Forall([]*term.Term{key}, term.Eq(has, term.Le(term.Int(0), position)), has))
			}
		}
	}
}

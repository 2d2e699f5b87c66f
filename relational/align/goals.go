package align

import (
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/quantifiers"
	"asbefore/encode/ir/term"
)

// These candidates guess the invariant of a loop that has none of the user's, from what the contract asks after it.

// mostGoalSize bounds the subterms of such a test.
const mostGoalSize = 150

// bareLoop returns the loop at the node, or nil if there is none or the user has given its invariants.
func (c *proposal) bareLoop() *loop {
	if l := c.loops[newSide]; l != nil && len(hintsOf(ir.Claimed, l.point)) == 0 {
		return l
	}
	return nil
}

// generalised takes each test after the loop, such as the postcondition, and puts the counter in place of its limit:
// total == sum(xs) becomes total == sum(xs[:i]). A test of what the loop builds may also hold as it is.
func (c *proposal) generalised() {
	l := c.bareLoop()
	if l == nil {
		return
	}
	ways := append(l.earlyStops(), term.Subst{})
	for _, way := range l.earlyStops() {
		for atom, limit := range way {
			if atom.Op == term.OpLen {
				ways = append(ways, term.Subst{atom: limit})
			}
		}
	}
	for _, t := range c.goals(l) {
		for _, way := range ways {
			now := way.Apply(t)
			isSliced := hasSubterm(now, isSlice) && !hasSubterm(t, isSlice)
			if isSliced && t.Op == term.OpForall && !hasSubterm(t, isGenerated) {
				continue // it says the same of a range of positions, at less cost
			}
			if now != t || !l.isLoopInvariant(t) {
				c.addUpTo(mostGoalSize, now)
				c.addUpTo(mostGoalSize, term.Not(now))
				for _, flag := range c.of(term.BoolSort) {
					c.addUpTo(mostGoalSize, term.Eq(flag, now))
					c.addUpTo(mostGoalSize, term.Eq(flag, term.Not(now)))
				}
			}
		}
	}
}

func isSlice(t *term.Term) bool { return t.Op == term.OpSlice }

// goals returns the tests that decide where a loop's step goes, and the quantifiers that do so in any other step.
func (c *proposal) goals(l *loop) (tests []*term.Term) {
	for _, point := range c.search.machines[newSide].Loops() {
		for _, t := range closed([]*term.Term{point.Next}) {
			isTest := t.Op == term.OpForall || point == l.point && (t.Op == term.OpEq || t.Op == term.OpNonNeg)
			if isTest && c.fits(t, mostGoalSize) && !slices.Contains(tests, t) {
				tests = append(tests, t)
			}
		}
	}
	return tests
}

// products seeks linear equations among the products of an outer loop's counter and an inner loop's limit, as in
// seen == row * columns + column.
func (c *proposal) products() {
	for _, inner := range c.search.allLoops() {
		outer := c.search.loops[inner.point.Outer]
		if c.bareLoop() == nil || outer == nil || inner.roundsLeft == nil || !c.points[newSide].Within(outer.point) {
			continue
		}
		_, _, limits := inner.roundsLeft.Linear()
		for _, v := range c.of(term.IntSort) {
			if outer.guard == nil || outer.after[v] == nil || !slices.Contains(term.Vars(outer.guard), v) {
				continue
			}
			for _, limit := range limits {
				if inner.isLoopInvariant(limit) && outer.isLoopInvariant(limit) {
					c.track(term.Mul(v, limit))
				}
			}
		}
	}
}

// entries proposes that each int in a dict that a loop fills is natural or positive, and is no more than a counter.
func (c *proposal) entries() {
	key := term.Var("any_key", term.ValSort)
	for _, v := range c.of(term.MapSort) {
		has, value := term.Has(v, key), term.Unbox(term.TagInt, term.Get(v, key))
		claims := []*term.Term{term.Le(term.Int(0), value), term.Le(term.Int(1), value)}
		if l := c.bareLoop(); l != nil && l.counter != nil {
			claims = append(claims, term.Le(value, l.roundsDone()))
		}
		for _, claim := range claims {
			c.addFacts(term.Forall([]*term.Term{key}, term.Implies(has, claim), has))
		}
	}
}

// outpaced proposes that an int or a length has grown by at least, or by at most, one in each round.
func (c *proposal) outpaced() {
	l := c.bareLoop()
	if l == nil || l.counter == nil {
		return
	}
	for _, v := range l.carried {
		if size := sizeOf(v); size != nil && l.strides[v] == nil {
			grown := term.Sub(size, l.onArrival(size))
			c.add(term.Le(grown, l.roundsDone()), term.Le(l.roundsDone(), grown))
		}
	}
}

// allowances loosens each bound that was known on entering an inner loop, by what its rounds so far may have added to a
// count: pairs <= limit becomes pairs <= limit + j.
func (c *proposal) allowances(known []*term.Term) {
	l := c.bareLoop()
	if l == nil || l.counter == nil || l.point.Outer == nil {
		return
	}
	for _, fact := range known {
		room := slack(fact)
		for _, v := range l.carried {
			if room == nil || v.Sort != term.IntSort || l.strides[v] != nil {
				continue
			}
			cost := term.Sub(room, term.Subst{v: term.Add(v, term.Int(1))}.Apply(room))
			if cost.IsConst() && cost.Int.Sign() > 0 {
				c.add(term.Lt(term.Int(0), term.Add(room, term.Mul(cost, l.roundsDone()))))
			}
		}
	}
}

// extremes proposes that an int which a loop appends to a list bounds all that it has appended.
func (c *proposal) extremes() {
	l, k := c.bareLoop(), term.Var("any_index", term.IntSort)
	if l == nil {
		return
	}
	for _, list := range l.carried {
		for _, v := range l.carried {
			appends := func(next *term.Term) bool {
				return appended(list, next) != nil && mentionsAny(appended(list, next), []*term.Term{v})
			}
			if v.Sort != term.IntSort || !slices.ContainsFunc(leaves(l.after[list]), appends) {
				continue
			}
			item := term.Unbox(term.TagInt, term.At(list, k))
			for _, claim := range []*term.Term{term.Le(item, v), term.Lt(item, v), term.Le(v, item)} {
				c.addFacts(every(term.Implies(quantifiers.InRange(k, term.Int(0), term.Len(list)), claim), k))
			}
		}
	}
}

// distinct proposes that no two of the items are equal which a loop has passed, and has looked for among some keys.
func (c *proposal) distinct() {
	l := c.bareLoop()
	if l == nil || passageOf(l) == nil {
		return
	}
	p, other := passageOf(l), term.Var("any_other", term.IntSort)
	for _, t := range closed([]*term.Term{l.point.Next}) {
		if t.Op == term.OpHas && l.readsState(t.Args[0]) && !l.readsState(t.Args[1]) {
			key, toOther := p.inRound(t.Args[1]), term.Subst{p.k: other}
			both := term.And(p.passed(), toOther.Apply(p.passed()), term.Lt(other, p.k))
			c.addFacts(every(term.Implies(both, term.Not(term.Eq(key, toOther.Apply(key)))), p.k, other))
		}
	}
}

package align

import (
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/library"
	"asbefore/encode/ir/term"
)

// These candidates say what a loop has found out about the items that it has passed, whatever the other side does.

// mostFactSize bounds the subterms of such a candidate.
const mostFactSize = 90

func (c *proposal) addFacts(facts ...*term.Term) {
	for _, fact := range facts {
		if !hasSubterm(fact, isEffect) {
			c.addUpTo(mostFactSize, fact)
		}
	}
}

// facts proposes all of them, for the loops that either side is in.
func (c *proposal) facts() {
	for _, point := range c.points {
		for _, p := range c.search.enclosing(point) {
			c.ofEveryItem(p)
			c.ofInnerLoops(p, point)
			for _, v := range p.carried {
				if p.strides[v] == nil {
					c.provenance(p, v)
					c.total(p, v)
					c.tally(p, v)
					c.contents(p, v)
					c.members(p, v)
				}
			}
		}
		if l := c.search.loops[point]; l != nil {
			c.branches(l)
			c.padding(l)
		}
	}
	c.texts()
}

// goesOn is the condition on which a round leaves a loop's head for a place within the loop.
func (l *loop) goesOn() *term.Term {
	next, stays := l.point.Next, term.False
	if l.guard != nil {
		next = term.Subst{next.Args[0]: term.Bool(next.Args[0] == l.guard)}.Apply(next)
	}
	for _, edge := range l.point.Edges {
		if edge.To.Within(l.point) {
			stays = term.Or(stays, term.Eq(next, edge.To.Number()))
		}
	}
	return stays
}

// claims returns what may be true of the item of each round k: that it has its type, that it did not end the loop, that
// it passes or fails a test, and that doing the round again would change nothing.
func (p *passage) claims() (claims []*term.Term) {
	add := func(found ...*term.Term) {
		for _, claim := range found {
			if claim = p.inRound(claim); p.mentions(claim) && !slices.Contains(claims, claim) {
				claims = append(claims, claim)
			}
		}
	}
	add(p.goesOn())
	if p.guard != nil && p.roundsLeft == nil {
		add(p.guard)
	}
	for _, t := range term.Subterms(p.point.Assumed) {
		if t.Op == term.OpIs {
			add(t)
		}
	}
	for _, v := range p.carried {
		if p.strides[v] == nil && v.Sort != term.WorldSort {
			add(unchanged(v, p.after[v]))
		}
	}
	for _, t := range term.Subterms(p.point.Terms()[1:]...) {
		switch {
		case t.Op == term.OpHas:
			add(t)
		case t.Op == term.OpNonNeg && p.readsState(t) && hasSubterm(t, isItem):
			d := t.Args[0]
			add(t, term.Not(t), term.Le(term.Int(-1), d), term.Le(d, term.Int(0)))
		}
	}
	return claims
}

// unchanged states that a variable's next value is its present one.
func unchanged(v, next *term.Term) *term.Term {
	return term.OverLeaves(next, func(value *term.Term) *term.Term {
		switch {
		case value.Op == term.OpPut:
			return term.Has(v, value.Args[1])
		case v.Sort == term.SeqSort || v.Sort == term.MapSort:
			return term.Bool(value == v)
		}
		return term.Eq(v, value)
	})
}

// ofEveryItem proposes each claim of the items that were passed, of those up to the last that was passed, and of those
// on either side of a position that the loop has noted.
func (c *proposal) ofEveryItem(p *passage) {
	from, to := p.span()
	ranges := []*term.Term{p.passed()}
	if p.rises && from.IsConst() {
		from = term.Int(0)
		ranges = append(ranges, p.within(from, to))
	}
	for _, v := range p.carried {
		if p.notesPosition(v) {
			ranges = append(ranges, p.within(from, v), p.within(v, to), p.within(term.Add(v, term.Int(1)), to))
			c.add(term.Le(v, to), term.Lt(v, to))
		}
	}
	claims := p.claims()
	for _, v := range p.carried { // while a list or a count is as it began, no round has added to it
		if size := sizeOf(v); size != nil && p.strides[v] == nil && p.after[v].Op == term.OpIte {
			c.addFacts(term.Implies(term.Eq(size, p.onArrival(size)),
				every(term.Implies(p.passed(), p.inRound(unchanged(v, p.after[v]))), p.k)))
		}
	}
	for _, claim := range claims {
		for _, among := range ranges {
			c.addFacts(every(term.Implies(among, claim), p.k))
		}
	}
}

// sizeOf returns an int itself, or the length of a sequence. It is nil for other sorts.
func sizeOf(v *term.Term) *term.Term {
	switch v.Sort {
	case term.IntSort:
		return v
	case term.SeqSort:
		return term.Len(v)
	}
	return nil
}

// notesPosition reports whether a variable is set, in some rounds, to the position or a neighbour of it.
func (p *passage) notesPosition(v *term.Term) bool {
	isPosition := func(t *term.Term) bool { return term.Sub(t, p.now).IsConst() }
	return v.Sort == term.IntSort && p.strides[v] == nil && slices.ContainsFunc(leaves(p.after[v]), isPosition)
}

// ofInnerLoops proposes what a loop within this one finds of all its items, for each round that was passed.
func (c *proposal) ofInnerLoops(outer *passage, at *ir.Point) {
	for _, l := range c.search.allLoops() {
		if l.point.Outer != outer.point || l.counter == nil {
			continue
		}
		inner := passageOf(l)
		last := term.Subst{}
		for v, value := range l.counted(l.roundsLeft) {
			last[v] = l.onArrival(value)
		}
		both := term.And(outer.passed(), outer.inRound(last.Apply(inner.passed())))
		outside := term.Subst{} // the inner loop's variables are known outside it by other names
		for _, v := range l.carried {
			if !at.Within(l.point) {
				outside[v] = l.first[v]
			}
		}
		for _, claim := range inner.claims() {
			c.addFacts(every(term.Implies(both, outside.Apply(outer.inRound(claim))), outer.k, inner.k))
		}
		for _, v := range l.carried {
			if source := inner.source(v); source != nil && l.strides[v] == nil {
				found := some(term.And(both, outside.Apply(outer.inRound(source))), outer.k, inner.k)
				if at.Within(l.point) {
					found = term.Or(found, some(term.And(inner.passed(), source), inner.k))
				}
				c.addFacts(term.Or(term.Eq(outside.Apply(v), outer.onArrival(l.first[v])), found))
			}
		}
	}
}

// source states that round k gave a variable its present value. It is nil if no round sets it afresh.
func (p *passage) source(v *term.Term) *term.Term {
	if len(term.Subterms(p.after[v])) > mostFactSize {
		return nil
	}
	var from func(next *term.Term) *term.Term
	from = func(next *term.Term) *term.Term {
		switch {
		case next.Op == term.OpIte && p.readsState(next.Args[0]):
			return term.Or(from(next.Args[1]), from(next.Args[2]))
		case next.Op == term.OpIte:
			return term.Ite(next.Args[0], from(next.Args[1]), from(next.Args[2]))
		case p.readsState(next):
			return term.False
		}
		return term.Eq(v, next)
	}
	var found *term.Term
	switch v.Sort {
	case term.BoolSort: // a flag that has changed
		found = term.Eq(v, term.Subst{v: p.first[v]}.Apply(p.after[v]))
	case term.IntSort, term.ValSort, term.SeqSort:
		found = from(p.after[v])
	}
	if found == nil || found.IsConst() {
		return nil
	}
	return p.inRound(found)
}

// provenance proposes that a variable is as it began, or has the value that some round gave it.
func (c *proposal) provenance(p *passage, v *term.Term) {
	source := p.source(v)
	if source == nil {
		return
	}
	found := some(term.And(p.passed(), source), p.k)
	for _, leaf := range leaves(p.after[v]) {
		if p.notesPosition(v) && term.Sub(leaf, p.now).IsConst() { // then the round is known
			found = term.Subst{p.k: term.Sub(v, term.Sub(leaf, p.now))}.Apply(term.And(p.passed(), source))
		}
	}
	c.addFacts(term.Or(term.Eq(v, p.first[v]), found))
	for _, flag := range p.carried {
		if flag.Sort == term.BoolSort && flag != v {
			isNew := term.Eq(flag, p.first[flag])
			c.addFacts(term.Or(isNew, found), term.Eq(isNew, term.Eq(p.now, p.start)))
		}
	}
}

// members proposes that the keys of a set or a dict are the items that were passed.
func (c *proposal) members(p *passage, v *term.Term) {
	if v.Sort != term.MapSort || !p.rises {
		return
	}
	key := term.Var("any_key", term.ValSort)
	has := term.Has(v, key)
	for _, t := range term.Subterms(p.inRound(p.after[v])) {
		if t.Op == term.OpAt && t.Args[1] == p.k && !p.mentions(t.Args[0]) {
			at := library.Call("IndexOf", t.Args[0], key, p.start)
			wasPassed := term.And(term.Le(term.Int(0), at), term.Lt(at, p.now))
			c.addFacts(term.Forall([]*term.Term{key}, term.Eq(has, term.Or(term.Has(p.first[v], key), wasPassed)), has))
		}
	}
}

// branches proposes that a loop's next round, if there is one, does or does not give a variable each of its values.
func (c *proposal) branches(l *loop) {
	for _, v := range l.carried {
		values := leaves(l.after[v])
		for _, value := range values {
			if when := choosing(l.after[v], value); l.guard != nil && len(values) > 1 && l.readsState(when) {
				c.addFacts(term.Implies(l.guard, when), term.Implies(l.guard, term.Not(when)))
			}
		}
	}
}

// choosing returns the condition on which a tree of conditionals gives one of its leaves.
func choosing(tree, leaf *term.Term) *term.Term {
	return term.OverLeaves(tree, func(t *term.Term) *term.Term { return term.Bool(t == leaf) })
}

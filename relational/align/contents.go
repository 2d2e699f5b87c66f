package align

import (
	"slices"

	"asbefore/encode/ir/library"
	"asbefore/encode/ir/term"
)

// These candidates say what is in the lists and the texts that loops build.

// appended returns the one item that a term adds to the end of a variable, or nil.
func appended(v, next *term.Term) *term.Term {
	if next.Op == term.OpConcat && len(next.Args) == 2 && next.Args[0] == v && term.Len(next.Args[1]) == term.Int(1) {
		return term.At(next.Args[1], term.Int(0))
	}
	return nil
}

// contents proposes what each item is of a list that a loop fills, by appending or by index.
func (c *proposal) contents(p *passage, v *term.Term) {
	if v.Sort != term.SeqSort {
		return
	}
	after, first := p.after[v], p.first[v]
	if p.counter != nil {
		c.addLarge(p.table(v))
	}
	if after.Op == term.OpConcat && term.Len(after.Args[0]) == term.Int(1) && p.rises { // an item goes in front
		place := term.Sub(term.Sub(p.now, term.Int(1)), p.k)
		isThere := term.Eq(term.At(v, place), p.inRound(term.At(after.Args[0], term.Int(0))))
		byPlace := term.Subst{p.k: place}.Apply(term.Implies(p.passed(), isThere))
		c.addFacts(everyAt([]*term.Term{term.At(v, p.k)}, byPlace))
	}
	item := appended(v, after)
	if item == nil {
		c.filtered(p, v)
		return
	}
	place := term.Add(term.Len(first), term.Sub(p.k, p.start))
	if !p.rises {
		place = term.Add(term.Len(first), term.Sub(p.start, p.k))
	}
	if !p.readsState(item) { // as the table says, but for use where only the source's item is named
		claim := term.Implies(p.passed(), term.Eq(term.At(v, place), p.inRound(item)))
		for _, t := range term.Subterms(p.inRound(item)) {
			if t.Op == term.OpAt && t.Args[1] == p.k && !p.mentions(t.Args[0]) {
				c.addFacts(term.Eq(v, term.Concat(first, term.Slice(t.Args[0], p.start, p.now))))
				c.addFacts(everyAt([]*term.Term{t}, claim))
			}
		}
	}
	c.runningTotals(p, v, item)
}

// table returns a candidate that says what each item is of a list that the loop fills, by appending or by index.
// For any other variable it returns true.
func (l *loop) table(v *term.Term) *term.Term {
	after := l.after[v]
	item, start := appended(v, after), term.Len(l.first[v])
	assigns := after.Op == term.OpUpdate && after.Args[0] == v
	if assigns && after.Args[1] == l.counter && l.strides[l.counter] == term.Int(1) {
		item, start = after.Args[2], l.first[l.counter]
	}
	if item == nil {
		return term.True
	}
	k := term.Var("any_index", term.IntSort)
	rounds := term.Sub(k, start)
	then := term.Subst{v: l.first[v]}
	for counter, stride := range l.strides {
		then[counter] = term.Add(l.first[counter], term.Mul(rounds, stride))
	}
	for _, f := range l.folds {
		if f.variable != v {
			then[f.variable] = f.over(rounds)
		}
	}
	filled := term.And(term.Le(start, k), term.Lt(rounds, l.roundsDone()))
	return term.Forall([]*term.Term{k}, term.Implies(filled, term.Eq(term.At(v, k), then.Apply(item))), term.At(v, k))
}

// filtered proposes that each item which a filter has kept passes its test, and is a key where its source was.
func (c *proposal) filtered(p *passage, v *term.Term) {
	claims, k := []*term.Term{term.Not(unchanged(v, p.after[v]))}, term.Var("any_index", term.IntSort)
	for _, t := range term.Subterms(p.point.Assumed) {
		if t.Op == term.OpHas {
			claims = append(claims, t)
		}
	}
	for _, leaf := range leaves(p.after[v]) {
		item := appended(v, leaf)
		for item != nil && len(item.Args) == 1 && (item.Op == term.OpBox || item.Op == term.OpUnbox) {
			item = item.Args[0]
		}
		if item != nil && item.Op == term.OpAt {
			isNew := term.And(term.Le(term.Len(p.first[v]), k), term.Lt(k, term.Len(v)))
			for _, claim := range claims {
				c.addFacts(every(term.Implies(isNew, term.Subst{item: term.At(v, k)}.Apply(claim)), k))
			}
		}
	}
}

// consumers proposes what the loops that walk a list of this node make of it: in full while it is still being built,
// and otherwise so far.
func (c *proposal) consumers() {
	for _, l := range c.search.allLoops() {
		for _, f := range l.folds {
			switch {
			case f.walked == nil || !slices.Contains(c.vars, f.walked):
			case slices.Contains(c.loops[:], l):
				c.addFacts(term.Eq(f.variable, f.over(l.roundsDone())))
			default:
				c.equate(f.whole())
			}
		}
	}
}

// padding proposes that a loop has added copies of one item to a list, and no more than its guard lets it.
func (c *proposal) padding(l *loop) {
	for _, v := range l.carried {
		if item := appended(v, l.after[v]); item != nil && l.isLoopInvariant(item) {
			added := library.Call("Copies", item, term.Sub(term.Len(v), term.Len(l.first[v])))
			c.addFacts(term.Eq(v, term.Concat(l.first[v], added)))
		}
		if v.Sort == term.SeqSort && l.guard != nil && l.first[v] != nil {
			c.addFacts(term.Le(term.Len(l.first[v]), term.Len(v)))
			if l.roundsLeft != nil {
				c.addFacts(term.Or(term.Eq(term.Len(l.first[v]), term.Len(v)), term.Le(term.Int(0), l.roundsLeft)))
			}
		}
	}
}

// texts proposes that one side's text or list is empty just when one of the other's is, and that a text is a list's
// items with a separator after each, or before each.
func (c *proposal) texts() {
	isEmpty := func(v *term.Term) *term.Term { return term.Eq(term.Len(v), term.Int(0)) }
	seqs := c.of(term.SeqSort)
	for i, a := range seqs {
		for _, b := range seqs[:i] {
			c.add(term.Eq(isEmpty(a), isEmpty(b)))
		}
	}
	for _, t := range c.ahead {
		if !isCallOf(t, "Join") || !slices.Contains(seqs, t.Args[1]) {
			continue
		}
		for _, text := range without(slices.Clone(seqs), t.Args) {
			for _, whole := range []*term.Term{term.Concat(t, t.Args[0]), term.Concat(t.Args[0], t)} {
				c.add(term.Or(isEmpty(t.Args[1]), term.Eq(text, whole)))
			}
		}
	}
}

package align

import (
	"slices"

	"asbefore/encode/ir/term"
)

// A summary is a term that may say what a loop has computed so far, or will have in the end.

// The limits on summaries: how many one node tries, and the subterms of each.
const (
	mostSummaries   = 48
	mostSummarySize = 160
)

// closedForms proposes the other side's result, for the inputs on which a loop would stop right here.
func (c *proposal) closedForms() {
	for side, l := range c.loops {
		if l == nil {
			continue
		}
		other := c.search.resultSummary(1-side, c.search.machines[1-side].Entry())
		for _, stop := range l.earlyStops() {
			c.summarise(parts(stop.All(other))...)
		}
	}
}

// resultSummaries proposes what each side will end with, and what it would end with if its loop stopped here.
func (c *proposal) resultSummaries() {
	for side, l := range c.loops {
		c.summarise(parts(c.search.resultSummary(side, c.search.machines[side].Entry()))...)
		if l == nil || l.counter == nil || l.point.Outer != nil {
			continue
		}
		stopped, last := c.search.onLeaving(side, l.point), term.Subst{}
		for _, f := range l.folds {
			last[f.variable] = f.whole()
		}
		c.summarise(parts(slices.Concat(last.All(stopped), stopped, shortened(stopped, l.roundsDone())))...)
		for _, stop := range l.earlyStops() {
			c.summarise(parts(stop.All(stopped))...)
		}
	}
}

// folds proposes each fold of the paired loops so far, and every fold in full.
func (c *proposal) folds() {
	for _, l := range c.search.allLoops() {
		for _, f := range l.folds {
			c.summarise(f.whole())
			if slices.Contains(c.loops[:], l) {
				c.summarise(f.over(l.roundsDone()))
			}
		}
	}
}

// otherSidesFolds applies the folds of the side that has ended to what the other side's loop has done or has left to
// do.
func (c *proposal) otherSidesFolds(ended int) {
	running := c.loops[1-ended]
	if running == nil || c.loops[ended] != nil {
		return
	}
	var extents []*term.Term
	if running.counter != nil {
		extents = append(extents, running.roundsLeft, running.roundsDone())
	}
	for _, point := range c.search.machines[ended].Loops() {
		for _, f := range c.search.loops[point].folds {
			for _, extent := range slices.Concat(extents, running.carried) {
				if slices.Contains(extents, extent) || extent.Sort == term.SeqSort && f.walked != nil {
					c.summarise(f.over(extent))
				}
			}
		}
	}
}

// divisors proposes that a loop keeps the common divisor of two numbers, and that a side that has ended was left with
// it.
func (c *proposal) divisors() {
	for _, l := range c.search.allLoops() {
		if l.divisor() == nil {
			continue
		}
		kept := l.onArrival(l.divisor())
		c.add(term.Eq(l.divisor(), kept), term.Le(term.Int(1), kept))
		left := term.Subst{}
		for _, v := range l.divisor().Args {
			left[v] = kept
		}
		for _, v := range c.vars {
			if c.hasEnded(v) {
				c.addLarge(c.equal(v, left.Apply(c.arrived.Apply(v))))
			}
		}
	}
}

// orders proposes each int of one side as a bound on each of the other.
func (c *proposal) orders() {
	var ints [2][]*term.Term
	for side, point := range c.points {
		for _, v := range point.Vars {
			if v.Sort == term.IntSort {
				ints[side] = append(ints[side], v)
			} else if v.Sort == term.ValSort && point.IsEnd() {
				ints[side] = append(ints[side], term.Unbox(term.TagInt, v))
			}
		}
	}
	for _, a := range ints[oldSide] {
		for _, b := range ints[newSide] {
			c.add(term.Le(a, b), term.Le(b, a), term.Lt(a, b), term.Lt(b, a))
		}
	}
}

// summarise proposes each term as the value of each variable, and of each earlier summary.
func (c *proposal) summarise(terms ...*term.Term) {
	for _, t := range terms {
		isTrivial := t.IsConst() || t.Op == term.OpVar
		isFull := len(c.summaries) >= mostSummaries
		if isTrivial || isFull || slices.Contains(c.summaries, t) || !c.fits(t, mostSummarySize) {
			continue
		}
		for _, other := range slices.Concat(c.vars, c.summaries) {
			if other.Sort == t.Sort && (other.Op == term.OpVar || len(generatedCalls([]*term.Term{other, t})) > 0) {
				c.addLarge(c.equal(other, t))
			}
		}
		c.summaries = append(c.summaries, t)
	}
}

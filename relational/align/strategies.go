package align

import (
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
)

// strategy is one way to align the loops of two machines. To add one, embed lockstep and list it in strategies.
// A side is oldSide or newSide, and indexes each [2]int. A step takes a machine to the next head of a loop, or its end.
type strategy interface {
	name() string
	// applies reports whether the machines and their traces make it worth trying.
	applies(t *traces) bool
	// stride gives the steps that each side takes in one round of the loops whose heads are old and next.
	stride(old, next *ir.Point) [2]int
	// lead gives the steps that each side takes alone on entering a pair of loops.
	lead() [2]int
	// propose adds candidates to the usual ones for a node's invariant.
	propose(c *proposal)
}

// strategies are tried in order. The first is tried on every encoding, and the others only if it fails on all.
var strategies = []strategy{
	lockstep{},
	recurrent{},
	digitwise{},
	peeled{side: newSide}, peeled{side: oldSide},
	unrolled{side: newSide}, unrolled{side: oldSide},
	closedForm{},
	fused{},
	tabulated{},
	euclidean{sequential{first: oldSide}},
	sequential{first: oldSide}, sequential{first: newSide},
}

// lockstep runs paired loops round for round. A loop nested deeper than its partner runs alone.
type lockstep struct{}

func (lockstep) name() string         { return "loops in step" }
func (lockstep) applies(*traces) bool { return true }
func (lockstep) lead() [2]int         { return [2]int{} }
func (lockstep) propose(*proposal)    {}

func (lockstep) stride(old, next *ir.Point) [2]int {
	switch a, b := depth(old), depth(next); {
	case a > b:
		return [2]int{1, 0}
	case a < b:
		return [2]int{0, 1}
	}
	return [2]int{1, 1}
}

func depth(point *ir.Point) int {
	if point == nil {
		return 0
	}
	return 1 + depth(point.Outer)
}

// digitwise is lockstep with equations among the quotients and remainders of what the loops compute.
type digitwise struct{ lockstep }

func (digitwise) name() string { return "loops in step, digit by digit" }

func (digitwise) applies(t *traces) bool {
	takesDigits := func(part *term.Term) bool { return isDigitwise(part, t.shapes) }
	return slices.ContainsFunc(t.shapes, func(l *loop) bool {
		return slices.ContainsFunc(term.Subterms(l.point.Terms()...), takesDigits)
	})
}

// peeled gives one side a round's lead, for a loop whose first round the other side does beforehand.
type peeled struct {
	lockstep
	side int
}

func (peeled) name() string { return "a peeled round" }

func (p peeled) applies(t *traces) bool {
	return t.suggest(p.side, func(own, other int) bool { return own == other+1 })
}

func (p peeled) lead() (lead [2]int) {
	lead[p.side] = 1
	return lead
}

// unrolled runs two rounds on one side for each on the other.
type unrolled struct {
	lockstep
	side int // the one that is not unrolled, and so takes two
}

func (unrolled) name() string { return "two rounds for one" }

// applies holds if, on most samples, u.side comes to a loop's head (own) about twice as often as the other side does.
func (u unrolled) applies(t *traces) bool {
	return t.suggest(u.side, func(own, other int) bool { return own/2 == other || (own+1)/2 == other })
}

func (u unrolled) stride(_, _ *ir.Point) [2]int {
	stride := [2]int{1, 1}
	stride[u.side] = 2
	return stride
}

// closedForm proves a loop against the formula that the other side has in its place.
type closedForm struct{ lockstep }

func (closedForm) name() string           { return "a closed form" }
func (closedForm) applies(t *traces) bool { return t.loops(oldSide) != t.loops(newSide) }
func (closedForm) propose(c *proposal)    { c.closedForms() }

// fused runs the first loops in lockstep, with the invariant that both sides would end alike if those stopped now.
type fused struct{ lockstep }

func (fused) name() string { return "fused or split loops" }
func (fused) applies(t *traces) bool {
	return t.haveLoops(5) && max(t.loops(oldSide), t.loops(newSide)) > 1
}

func (fused) propose(c *proposal) {
	c.folds()
	c.resultSummaries()
}

// tabulated says of each list what its items are, so that the order in which they were filled in does not matter.
type tabulated struct{ lockstep }

func (tabulated) name() string           { return "lists item by item" }
func (tabulated) applies(t *traces) bool { return t.haveLoops(3) }
func (tabulated) propose(c *proposal)    { c.tables() }

// sequential runs one side to its end, and then explains the other's loop by what the first has computed.
type sequential struct {
	lockstep
	first int
}

func (sequential) name() string           { return "one loop after the other" }
func (sequential) applies(t *traces) bool { return t.haveLoops(2) }

func (i sequential) stride(_, _ *ir.Point) (stride [2]int) {
	stride[i.first] = 1
	return stride
}

func (i sequential) propose(c *proposal) {
	c.orders()
	c.folds()
	c.otherSidesFolds(i.first)
	c.resultSummaries()
}

// euclidean summarises loops that reduce two numbers by each other, as the greatest common divisor of those that they
// began with.
type euclidean struct{ sequential }

func (euclidean) name() string        { return "a common divisor" }
func (euclidean) propose(c *proposal) { c.divisors() }

func (euclidean) applies(t *traces) bool {
	return t.haveLoops(2) && slices.ContainsFunc(t.shapes, func(l *loop) bool { return l.divisor() != nil })
}

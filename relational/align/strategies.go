package align

import (
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
)

// strategy is one way to pair the loops of two machines. To add one, embed inStep and list it in strategies.
type strategy interface {
	name() string
	// applies reports whether the machines and their traces make it worth trying.
	applies(t *traces) bool
	// stride gives the steps that each side takes in one round of a pair of loops.
	stride(old, next *ir.Point) [2]int
	// lead gives the steps that each side takes alone on entering a pair of loops.
	lead() [2]int
	// propose adds candidates to the usual ones for a node's invariant.
	propose(c *proposal)
}

var strategies = []strategy{
	inStep{},
	recurrent{},
	digitwise{},
	peeled{side: newSide}, peeled{side: oldSide},
	unrolled{side: newSide}, unrolled{side: oldSide},
	closedForm{},
	fused{},
	tabulated{},
	euclidean{inTurn{first: oldSide}},
	inTurn{first: oldSide}, inTurn{first: newSide},
}

// inStep runs paired loops round for round. A loop nested deeper than its partner runs alone.
type inStep struct{}

func (inStep) name() string         { return "loops in step" }
func (inStep) applies(*traces) bool { return true }
func (inStep) lead() [2]int         { return [2]int{} }
func (inStep) propose(*proposal)    {}

func (inStep) stride(old, next *ir.Point) [2]int {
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

// digitwise is inStep with equations among the quotients and remainders of what the loops compute.
type digitwise struct{ inStep }

func (digitwise) name() string { return "loops in step, digit by digit" }

func (digitwise) applies(t *traces) bool {
	return slices.ContainsFunc(t.shapes, func(l *loop) bool {
		return slices.ContainsFunc(term.Subterms(l.point.Terms()...), func(part *term.Term) bool { return isDigitwise(part, t.shapes) })
	})
}

// peeled gives one side a round's lead, for a loop whose first round the other side does beforehand.
type peeled struct {
	inStep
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
	inStep
	side int
}

func (unrolled) name() string { return "two rounds for one" }

func (u unrolled) applies(t *traces) bool {
	return t.suggest(u.side, func(own, other int) bool { return own/2 == other || (own+1)/2 == other })
}

func (u unrolled) stride(_, _ *ir.Point) [2]int {
	stride := [2]int{1, 1}
	stride[u.side] = 2
	return stride
}

// closedForm proves a loop against the formula that the other side has in its place.
type closedForm struct{ inStep }

func (closedForm) name() string           { return "a closed form" }
func (closedForm) applies(t *traces) bool { return t.loops(oldSide) != t.loops(newSide) }
func (closedForm) propose(c *proposal)    { c.closedForms() }

// fused runs the first loops in step, and keeps it true that both sides would end alike if these stopped at once.
type fused struct{ inStep }

func (fused) name() string { return "fused or split loops" }
func (fused) applies(t *traces) bool {
	return t.haveLoops(5) && max(t.loops(oldSide), t.loops(newSide)) > 1
}

func (fused) propose(c *proposal) {
	c.folds()
	c.forecasts()
}

// tabulated says of each list what its items are, so that the order in which they were filled in does not matter.
type tabulated struct{ inStep }

func (tabulated) name() string           { return "lists item by item" }
func (tabulated) applies(t *traces) bool { return t.haveLoops(3) }
func (tabulated) propose(c *proposal)    { c.tables() }

// inTurn runs one side to its end, and then explains the other's loop by what the first has computed.
type inTurn struct {
	inStep
	first int
}

func (inTurn) name() string           { return "one loop after the other" }
func (inTurn) applies(t *traces) bool { return t.haveLoops(2) }

func (i inTurn) stride(_, _ *ir.Point) (stride [2]int) {
	stride[i.first] = 1
	return stride
}

func (i inTurn) propose(c *proposal) {
	c.orders()
	c.folds()
	c.borrowedFolds(i.first)
	c.forecasts()
}

// euclidean summarises loops that reduce two numbers by each other, as the greatest common divisor of those that they began with.
type euclidean struct{ inTurn }

func (euclidean) name() string        { return "a common divisor" }
func (euclidean) propose(c *proposal) { c.divisors() }

func (euclidean) applies(t *traces) bool {
	return t.haveLoops(2) && slices.ContainsFunc(t.shapes, func(l *loop) bool { return l.divisor() != nil })
}

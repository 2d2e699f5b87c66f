package align

import (
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
)

// strategy is one way to align the loops of two machines. To add one, embed lockstep and list it in deepStrategies.
// A side is oldSide or newSide, and indexes each [2]int. A step takes a machine to the next head of a loop, or its end.
type strategy interface {
	name() string
	// applies reports whether the machines and their traces make it worth trying.
	applies(t *traces) bool
	// stride gives the steps that each side takes in one round of the loops whose heads are old and next.
	stride(old, next *ir.Point) [2]int
	// lead gives the steps that each side takes alone on entering a pair of loops.
	lead() [2]int
	// follows reports whether a side that has not yet stepped does so, now that the other has gone from a node's points
	// to these.
	follows(side int, from, to [2]*ir.Point) bool
	// remembers reports whether the variables of a loop are kept once it is over. See kept.go.
	remembers() bool
	// propose adds candidates to the usual ones for a node's invariant.
	propose(c *proposal)
}

// deepStrategies are tried in order, if lockstep fails on every encoding.
func deepStrategies(t *traces) []strategy {
	return slices.Concat([]strategy{
		recurrent{},
		digitwise{},
		peeled{side: newSide}, peeled{side: oldSide},
		unrolled{side: newSide}, unrolled{side: oldSide},
		closedForm{},
		informed{},
		fused{},
	}, paces(t), []strategy{
		euclidean{sequential{first: oldSide}},
		sequential{first: oldSide}, sequential{first: newSide},
	})
}

// lockstep runs paired loops round for round. A loop nested deeper than its partner runs alone.
type lockstep struct{}

func (lockstep) name() string         { return "loops in step" }
func (lockstep) applies(*traces) bool { return true }
func (lockstep) lead() [2]int         { return [2]int{} }
func (lockstep) propose(*proposal)    {}
func (lockstep) remembers() bool      { return false }

func (lockstep) follows(_ int, _, _ [2]*ir.Point) bool { return false }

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

// informed is lockstep with facts about the items that each loop has passed.
type informed struct{ lockstep }

func (informed) name() string           { return "facts about the items" }
func (informed) applies(t *traces) bool { return len(t.shapes) > 0 && len(t.shapes) <= mostInformed }
func (informed) remembers() bool        { return true }

// mostInformed bounds the loops of two machines about which facts are sought.
const mostInformed = 6

func (informed) propose(c *proposal) {
	c.facts()
	c.consumers()
	c.endsAlike()
}

// sequential runs one side to its end, and then explains the other's loop by what the first has computed.
type sequential struct {
	lockstep
	first int
	// uninformed leaves out the facts about items, on which an earlier strategy has used up its budget.
	uninformed bool
}

func (sequential) name() string           { return "one loop after the other" }
func (sequential) applies(t *traces) bool { return t.haveLoops(2) }

func (i sequential) remembers() bool { return !i.uninformed }

func (i sequential) stride(_, _ *ir.Point) (stride [2]int) {
	stride[i.first] = 1
	return stride
}

func (i sequential) propose(c *proposal) {
	c.orders()
	if !i.uninformed {
		c.facts()
	}
	c.folds()
	c.otherSidesFolds(i.first)
	c.resultSummaries()
}

// euclidean summarises loops that reduce two numbers by each other, as the greatest common divisor of those that they
// began with.
type euclidean struct{ sequential }

func (euclidean) name() string        { return "a common divisor" }
func (euclidean) remembers() bool     { return false }
func (euclidean) propose(c *proposal) { c.divisors() }

func (euclidean) applies(t *traces) bool {
	return t.haveLoops(2) && slices.ContainsFunc(t.shapes, func(l *loop) bool { return l.divisor() != nil })
}

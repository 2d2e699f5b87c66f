package align

import (
	"asbefore/internal/ir"
	"asbefore/internal/term"
)

// Strategy is one way to pair the loops of two machines. To add one, embed inStep and list it in strategies.
type Strategy interface {
	Name() string
	// Applies reports whether it is worth trying.
	Applies(old, next *ir.Machine) bool
	// Stride gives the steps that each side takes in one round of a pair of loops.
	Stride(old, next *ir.Point) [2]int
	// Lead gives the steps that each side takes alone on entering a pair of loops.
	Lead() [2]int
	// Summaries returns terms that may equal the variables of a node, beside the usual candidates.
	Summaries(s *search, p *path) []*term.Term
}

var strategies = []Strategy{
	inStep{},
	closedForm{},
	folded{},
	peeled{side: newSide}, peeled{side: oldSide},
	unrolled{side: newSide}, unrolled{side: oldSide},
}

// inStep runs paired loops round for round. A loop nested deeper than its partner runs alone.
type inStep struct{}

func (inStep) Name() string                          { return "loops in step" }
func (inStep) Applies(_, _ *ir.Machine) bool         { return true }
func (inStep) Lead() [2]int                          { return [2]int{} }
func (inStep) Summaries(*search, *path) []*term.Term { return nil }

func (inStep) Stride(old, next *ir.Point) [2]int {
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

// hasFewLoops reports whether both machines have loops, and few enough to try them out of step.
func hasFewLoops(old, next *ir.Machine) bool {
	a, b := len(old.Loops()), len(next.Loops())
	return min(a, b) >= 1 && max(a, b) <= 2
}

// peeled gives one side a round's lead, for a loop whose first round the other side does beforehand.
type peeled struct {
	inStep
	side int
}

func (peeled) Name() string                       { return "a peeled round" }
func (peeled) Applies(old, next *ir.Machine) bool { return hasFewLoops(old, next) }

func (p peeled) Lead() (lead [2]int) {
	lead[p.side] = 1
	return lead
}

// unrolled runs two rounds on one side for each on the other.
type unrolled struct {
	inStep
	side int
}

func (unrolled) Name() string                       { return "two rounds for one" }
func (unrolled) Applies(old, next *ir.Machine) bool { return hasFewLoops(old, next) }

func (u unrolled) Stride(_, _ *ir.Point) [2]int {
	stride := [2]int{1, 1}
	stride[u.side] = 2
	return stride
}

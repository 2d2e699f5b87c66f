package ir

import (
	"slices"

	"asbefore/encode/ir/term"
)

// WithSteps returns a copy of the machine in which rewrite has replaced each point's Terms, in their order.
func (m *Machine) WithSteps(rewrite func(step []*term.Term) []*term.Term) *Machine {
	made, copies := &Machine{Func: m.Func, Sources: m.Sources}, map[*Point]*Point{}
	for _, point := range m.Points {
		copied := *point
		copies[point], made.Points = &copied, append(made.Points, &copied)
	}
	for _, point := range made.Points {
		point.Outer, point.Edges = copies[point.Outer], slices.Clone(point.Edges)
		if point.IsEnd() {
			continue
		}
		terms := rewrite(point.Terms())
		point.Assumed, point.Next, terms = terms[0], terms[1], terms[2:]
		for i, edge := range point.Edges {
			point.Edges[i], terms = Edge{To: copies[edge.To], Args: terms[:len(edge.Args)]}, terms[len(edge.Args):]
		}
	}
	return made
}

package contracts

import (
	"asbefore/encode"
	"asbefore/encode/ir/term"
	"asbefore/internal/contract"
)

// To show that some call meets a precondition, a small structure is enough. Its functions are then spelt out, so that
// Z3 can choose the nodes.

// mostExampleDepth is how many nodes lie on the longest path through such a structure.
const mostExampleDepth = 3

// seeksExample reports whether only the preconditions are being lowered.
func (c *checker) seeksExample() bool { return c.instead != nil }

// possibleNode is a node if a condition holds.
type possibleNode struct{ node, exists *term.Term }

// smallNodes returns the nodes of a structure. It gives up on one that is deeper.
func (s structure) smallNodes(root *term.Term) (nodes []possibleNode) {
	level := []possibleNode{{root, term.Not(term.Is(term.TagNone, root))}}
	for range mostExampleDepth {
		var next []possibleNode
		for _, parent := range level {
			for _, child := range s.children(parent.node) {
				next = append(next, possibleNode{child,
					term.And(parent.exists, term.Not(term.Is(term.TagNone, child)))})
			}
		}
		nodes, level = append(nodes, level...), next
	}
	for _, beyond := range level {
		s.c.l.When(beyond.exists, func() { s.c.l.GiveUp("") })
	}
	return nodes
}

// areApart states that none of some nodes is one of some others.
func areApart(nodes, others []possibleNode) *term.Term {
	apart := term.True
	for _, a := range nodes {
		for _, b := range others {
			apart = term.And(apart, term.Not(term.And(a.exists, b.exists, term.Eq(a.node, b.node))))
		}
	}
	return apart
}

// spellOut lowers a call of a spec function on a small structure.
func (f specFunction) spellOut(s structure, bound map[string]encode.Value) encode.Value {
	c, first := f.c, f.spec.Def.Params()[0].Name
	switch {
	case f.spec.Name == contract.Separate:
		a, b := c.nodeArgument(bound["a"], s.nodeType()), c.nodeArgument(bound["b"], s.nodeType())
		return encode.Bool(areApart(s.smallNodes(a), s.smallNodes(b)))
	case f.spec.Supplied:
		nodes, unshared := s.smallNodes(c.nodeArgument(bound[first], s.nodeType())), term.True
		for i := range nodes {
			unshared = term.And(unshared, areApart(nodes[i:i+1], nodes[:i]))
		}
		return encode.Bool(unshared)
	case c.depth > mostExampleDepth:
		c.l.GiveUp("")
		return encode.Never
	}
	c.depth++
	defer func() { c.depth-- }()
	return c.run(f.owner, f.spec.Def, bound)
}

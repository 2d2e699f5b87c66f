package product

import (
	"slices"

	"asbefore/encode/ir/term"
)

// Vars returns the node's variables, beside the inputs.
func (n *Node) Vars() []*term.Term { return slices.Concat(n.Old.Vars, n.New.Vars, n.Kept) }

// Terms returns the node's invariant, measure and hints for the prover, without the user's lemmas and the rewrites.
func (n *Node) Terms() []*term.Term {
	return slices.Concat(n.Invariant, n.Measure, n.Hints, n.Unfolded, n.Arithmetic)
}

// Functions returns the generated functions on which the product rests, in the order of their first mention.
func (p *Product) Functions() []*term.Function {
	var all []*term.Function
	var mention func(*term.Function)
	within := func(terms ...*term.Term) {
		for _, t := range term.Subterms(terms...) {
			if t.Op == term.OpCall {
				mention(t.Func)
			}
		}
	}
	mention = func(f *term.Function) {
		if f.Generated && !slices.Contains(all, f) {
			all = append(all, f)
			within(definition(f)...)
		}
	}
	for _, f := range slices.Concat(p.Old.Func.Defined, p.New.Func.Defined) {
		mention(f)
	}
	within(p.stated()...)
	return all
}

// stated returns the terms of the machines and the nodes.
func (p *Product) stated() []*term.Term {
	all := slices.Concat(p.Old.Terms(), p.New.Terms())
	for _, n := range p.Nodes {
		all = append(all, n.Terms()...)
	}
	return all
}

// Terms returns the terms of the machines, of the nodes, and of the functions that those call.
func (p *Product) Terms() []*term.Term {
	all := p.stated()
	for _, f := range p.Functions() {
		all = append(all, definition(f)...)
	}
	return all
}

func definition(f *term.Function) []*term.Term {
	return slices.DeleteFunc([]*term.Term{f.Body, f.Decreases}, func(t *term.Term) bool { return t == nil })
}

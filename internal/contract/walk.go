package contract

import (
	"maps"
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// Clauses returns every expression of the contract, in no order.
func (c *Contract) Clauses() []*Expr {
	all := slices.Concat(c.Requires, c.Ensures, slices.Collect(maps.Values(c.Asserts)),
		[]*Expr{c.Decreases, c.Cost})
	for _, loop := range c.Loops {
		all = append(append(all, loop.Invariants...), loop.Decreases)
	}
	for _, proof := range c.Proofs() {
		all = append(all, proof.Args)
	}
	return slices.DeleteFunc(all, func(e *Expr) bool { return e == nil })
}

// Proofs returns every use of a lemma, in no order.
func (c *Contract) Proofs() []Proof {
	return slices.Concat(slices.AppendSeq(slices.Collect(maps.Values(c.Before)), maps.Values(c.After))...)
}

// SpecNamed returns one of the spec functions, or nil. A nil contract has none.
func (c *Contract) SpecNamed(name string) *Spec {
	if c == nil {
		return nil
	}
	if at := slices.IndexFunc(c.Specs, func(s *Spec) bool { return s.Name == name }); at >= 0 {
		return c.Specs[at]
	}
	return nil
}

// Walk visits each node of a clause, of its operands of old(...), and of the spec functions that those call.
func (c *Contract) Walk(clause *Expr, visit func(*pyast.Node)) {
	entered := map[*Spec]bool{}
	var step func(*pyast.Node) bool
	step = func(n *pyast.Node) bool {
		visit(n)
		if spec := c.SpecNamed(n.ID()); spec != nil && !entered[spec] && project.IsGlobal(n.In, spec.Name) {
			entered[spec] = true
			spec.Def.Walk(step)
		}
		return true
	}
	for _, e := range append([]*Expr{clause}, clause.Olds...) {
		e.Lambda.Walk(step)
	}
}

// Ghosts returns the sidecar's predicates that a clause applies.
func (c *Contract) Ghosts(clause *Expr) (names []string) {
	c.Walk(clause, func(n *pyast.Node) {
		if n.Is(pyast.Call) && n.Func().ID() == Ghost {
			name, _ := project.StringLiteral(n.Args()[0])
			names = append(names, name)
		}
	})
	return names
}

package product

import (
	"errors"
	"fmt"
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
)

// Check fails unless the product is well formed, which the argument for its soundness takes for granted.
// It says nothing of whether its invariants hold.
func (p *Product) Check() error {
	const fewestPoints = 3 // the entry, the return and the raise
	hasEntries := len(p.Nodes) > 0 && len(p.Old.Points) >= fewestPoints && len(p.New.Points) >= fewestPoints
	if !hasEntries || p.Nodes[0].Old != p.Old.Entry() || p.Nodes[0].New != p.New.Entry() {
		return errors.New("its first node is not the pair of entries")
	}
	if len(p.Nodes[0].Invariant)+len(p.Nodes[0].Kept) > 0 {
		return errors.New("its first node has an invariant, which nothing would establish")
	}
	inputs := p.Old.Func.Inputs
	if !slices.Equal(inputs, p.New.Func.Inputs) || len(p.Old.Entry().Vars)+len(p.New.Entry().Vars) > 0 {
		return errors.New("its machines do not start from the same inputs")
	}
	for _, m := range []*ir.Machine{p.Old, p.New} {
		for _, point := range m.Points {
			err := errors.Join(scoped(slices.Concat(inputs, point.Vars), point.Terms()), checkEdges(m, point))
			if err != nil {
				return fmt.Errorf("the step from line %d: %w", point.Pos.Line, err)
			}
		}
	}
	for i, n := range p.Nodes {
		vars := slices.Concat(inputs, n.Vars())
		if err := errors.Join(scoped(vars, n.Terms()), p.checkMove(n, n.Move, n.Old, n.New)); err != nil {
			return fmt.Errorf("node %d: %w", i, err)
		}
	}
	return errors.Join(p.checkFunctions(), p.checkBinders())
}

// checkEdges demands that only the last two points are ends, each with a world and a value, and that an edge gives each
// variable of its point one term of that sort.
func checkEdges(m *ir.Machine, point *ir.Point) error {
	sameSorts := func(a, b []*term.Term) bool {
		return slices.EqualFunc(a, b, func(x, y *term.Term) bool { return x.Sort == y.Sort })
	}
	isLast := point == m.Return() || point == m.Raise()
	if point.IsEnd() != isLast || isLast && !sameSorts(point.Vars, []*term.Term{term.Zero(term.WorldSort), term.None}) {
		return errors.New("its machine does not end in a return and a raise, each of a world and a value")
	}
	if slices.ContainsFunc(point.Edges, func(edge ir.Edge) bool { return !sameSorts(edge.Args, edge.To.Vars) }) {
		return errors.New("what an edge passes does not fit the variables of its point")
	}
	return nil
}

func (p *Product) checkMove(from *Node, move *Move, old, next *ir.Point) error {
	if move == nil || move.Old && old.IsEnd() || move.New && next.IsEnd() {
		return errors.New("it has no move, or steps a machine that has ended")
	}
	lacksDefinition := func(t *term.Term) bool { return t.Op != term.OpCall || !t.Func.Generated || t.Func.Body == nil }
	if slices.ContainsFunc(from.Unfolded, lacksDefinition) {
		return errors.New("it unfolds what has no definition")
	}
	for _, branch := range move.Branches {
		to := branch.Node
		switch {
		case !leads(move.Old, old, branch.Old) || !leads(move.New, next, branch.New):
			return errors.New("a branch goes where no edge does")
		case branch.Move != nil:
			if err := p.checkMove(from, branch.Move, branch.Old, branch.New); err != nil {
				return err
			}
		case to == nil && (!branch.Old.IsEnd() || !branch.New.IsEnd()):
			return errors.New("a branch stops before both machines do")
		case to != nil && !p.fits(from, branch):
			return errors.New("a branch reaches a node that does not fit it")
		}
	}
	return nil
}

// fits reports whether a branch's node is the product's own, is at the branch's points, has a comparable measure,
// and keeps only variables that are at hand.
func (p *Product) fits(from *Node, branch *Branch) bool {
	to := branch.Node
	atItsPoints := to.Old == branch.Old && to.New == branch.New
	isMissing := func(v *term.Term) bool { return !slices.Contains(from.Vars(), v) }
	return atItsPoints && len(to.Measure) == len(from.Measure) && slices.Contains(p.Nodes, to) &&
		!slices.ContainsFunc(to.Kept, isMissing)
}

// leads reports whether a machine gets from one point to another, by one step or by none.
func leads(steps bool, from, to *ir.Point) bool {
	if !steps {
		return from == to
	}
	return slices.ContainsFunc(from.Edges, func(edge ir.Edge) bool { return edge.To == to })
}

// scoped demands that some variables are distinct, and that the terms have no other free ones.
func scoped(vars, terms []*term.Term) error {
	for i, v := range vars {
		if v.Op != term.OpVar || slices.Contains(vars[:i], v) {
			return fmt.Errorf("%s is no variable of its own", v)
		}
	}
	free := map[*term.Term][]*term.Term{} // those that are not among vars
	for _, t := range term.Subterms(terms...) {
		var bound []*term.Term
		if t.Op == term.OpForall {
			bound, _, _ = t.Quantified()
		} else if t.Op == term.OpVar && !slices.Contains(vars, t) {
			free[t] = []*term.Term{t}
		}
		for _, arg := range t.Args {
			for _, v := range free[arg] {
				if !slices.Contains(bound, v) && !slices.Contains(free[t], v) {
					free[t] = append(free[t], v)
				}
			}
		}
	}
	for _, t := range terms {
		if len(free[t]) > 0 {
			return fmt.Errorf("%s is not in scope", free[t][0])
		}
	}
	return nil
}

// checkFunctions demands that each name has one definition, of its parameters alone.
func (p *Product) checkFunctions() error {
	byName := map[string]*term.Function{}
	sameHash := func(a, b *term.Term) bool { return a.Hash() == b.Hash() }
	isSame := func(f, g *term.Function) bool {
		return slices.Equal(f.Params, g.Params) && slices.EqualFunc(definition(f), definition(g), sameHash)
	}
	for _, f := range p.Functions() {
		if err := scoped(f.Params, definition(f)); err != nil {
			return fmt.Errorf("%s: %w", f.Name, err)
		}
		if other := byName[f.Name]; other != nil && !isSame(f, other) {
			return fmt.Errorf("%s has two definitions", f.Name)
		}
		byName[f.Name] = f
	}
	return nil
}

// checkBinders demands that no quantifier binds a variable of a machine or a function, which a substitution would
// capture.
func (p *Product) checkBinders() error {
	vars := slices.Clone(p.Old.Func.Inputs)
	for _, point := range slices.Concat(p.Old.Points, p.New.Points) {
		vars = append(vars, point.Vars...)
	}
	for _, n := range p.Nodes {
		vars = append(vars, n.Kept...)
	}
	for _, f := range p.Functions() {
		vars = append(vars, f.Params...)
	}
	for _, t := range term.Subterms(p.Terms()...) {
		if t.Op != term.OpForall {
			continue
		}
		bound, _, _ := t.Quantified()
		if at := slices.IndexFunc(bound, func(v *term.Term) bool { return slices.Contains(vars, v) }); at >= 0 {
			return fmt.Errorf("a quantifier binds %s, which is a variable already", bound[at])
		}
	}
	return nil
}

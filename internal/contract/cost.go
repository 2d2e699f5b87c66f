package contract

import (
	"slices"

	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// Steps is the name that steps() becomes: how many the call has taken so far.
const Steps = "__spent__"

func (d *draft) cost(src source) {
	e, err := d.onEntry("a cost clause").expression(src)
	switch {
	case !d.problems.note(err):
	case d.Cost != nil:
		d.problems.add(e.Pos, "there is already a cost clause at %s; write one, with min(...) if need be", d.Cost.Pos)
	default:
		d.Cost = e
	}
}

// steps rewrites steps(), unless the code has a function of that name.
func (w *rewriter) steps(name, args item) bool {
	s := w.scope
	if slices.Contains(s.variables, name.Text) || slices.Contains(s.specs, name.Text) || s.hasGlobal(name.Text) {
		return false
	}
	if len(args.inner) > 0 {
		w.fail(name.At, "steps() takes no arguments")
	}
	w.add(name.At, Steps)
	return true
}

// checkSteps allows steps() only where it gets an upper bound, since a proof may count more steps than a run takes.
func (d *draft) checkSteps() {
	var invariants []*Expr
	for _, loop := range d.Loops {
		invariants = append(invariants, loop.Invariants...)
	}
	for _, clause := range d.Clauses() {
		inOld := slices.ContainsFunc(clause.Olds, func(old *Expr) bool { return slices.Contains(old.Names, Steps) })
		switch {
		case !inOld && !slices.Contains(clause.Names, Steps):
		case inOld || !slices.Contains(invariants, clause) || !boundsSteps(clause.Lambda.BodyExpr()):
			d.problems.add(clause.Pos, "steps() belongs in a loop's invariant, as in steps() <= BOUND")
		case d.Cost == nil:
			d.problems.add(clause.Pos, "steps() needs a cost clause above the def")
		}
	}
}

// boundsSteps reports whether a claim stays true when there are fewer steps, by its form.
func boundsSteps(claim *pyast.Node) bool {
	reads := func(n *pyast.Node) bool {
		return slices.ContainsFunc(syntax.Nodes(n), func(part *pyast.Node) bool { return part.ID() == Steps })
	}
	if claim.Is(pyast.BoolOp) {
		return !slices.ContainsFunc(claim.Values(), func(part *pyast.Node) bool { return !boundsSteps(part) })
	}
	isBound := len(claim.Ops()) == 1 && claim.Left().ID() == Steps && !reads(claim.Comparators()[0]) &&
		(claim.FirstOp() == pyast.Lt || claim.FirstOp() == pyast.LtE)
	return isBound || !reads(claim)
}

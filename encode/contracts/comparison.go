package contracts

import (
	"slices"

	"asbefore/encode"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/project"
	"asbefore/internal/contract"
	"asbefore/internal/python/pyast"
)

// This file has what contracts add to the comparison of two versions.

// Restates reports whether a precondition of the new version is one of the old one's, and can only mean the same.
func Restates(e *encode.Encoder, old, next *contract.Contract, clause *contract.Expr) bool {
	if !slices.ContainsFunc(old.Requires, func(other *contract.Expr) bool { return other.Python == clause.Python }) {
		return false
	}
	before := old.Callable.Node.Params()
	for i, param := range next.Callable.Node.Params() {
		inPlace := i < len(before) && before[i].Name == param.Name && before[i].Kind == param.Kind
		if !inPlace && slices.Contains(clause.Names, param.Name) {
			return false
		}
	}
	sameSpecs := true
	var others []*pyast.Node
	next.Walk(clause, func(n *pyast.Node) {
		was, is := old.SpecNamed(n.ID()), next.SpecNamed(n.ID())
		if was == nil && is == nil || !project.IsGlobal(n.In, n.ID()) {
			others = append(others, n)
			return
		}
		sameSpecs = sameSpecs && was != nil && is != nil && was.Python == is.Python
	})
	return sameSpecs && e.MeanTheSame(old.Callable.Module, next.Callable.Module, others)
}

// checkNewPrecondition has the new version differ from the old on any call that breaks its precondition.
func (c *checker) checkNewPrecondition(own *activation, clause *contract.Expr) {
	readsChangedDefault := slices.ContainsFunc(c.subject.Inputs, func(input encode.Input) bool {
		return input.Omitted != nil && slices.Contains(clause.Names, input.Name)
	})
	if !readsChangedDefault && Restates(c.subject.Encoder, c.contractOf(c.subject.Pair.Old), own.Contract, clause) {
		return
	}
	s := own.holds(clause, own.argument)
	c.l.Assume(s.Assumed)
	c.l.When(term.Not(s.Returns), func() { c.l.Abort(term.Object("a broken precondition")) })
}

// replaceBody lowers the subject as a call that stands for its contract. That says all there is to say of a function
// which has no effect.
func (c *checker) replaceBody(own *activation) {
	known := c.summaryOf(own.Callable)
	if known == nil || known.acts || known.basis.AssumesProtocols() || !c.fitsContract(own) {
		c.l.Refuse("a function that has an effect, returns an object that others may hold, " +
			"or has a contract only for narrower types")
	}
	c.adopt(known)
	c.l.Return(c.byContract(own, known))
}

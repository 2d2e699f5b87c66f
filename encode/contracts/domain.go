package contracts

import (
	"asbefore/encode"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/project"
	"asbefore/internal/contract"
)

// Domain says which calls meet a callable's preconditions, and the conditions of encode.Options.
type Domain struct {
	Inputs []encode.Input
	// Given holds of every call: it has the types of the arguments, and what the symbols in Met mean.
	Given *term.Term
	Met   *term.Term
}

// LowerDomain encodes the conditions on a call, and none of the body. It fails with an *encode.UnsupportedError.
// Where the value of a precondition is not known, it counts as met if hopeful is set, and otherwise as broken.
func LowerDomain(
	e *encode.Encoder, callable *project.Callable, claims Claims, options encode.Options, hopeful bool,
) (*Domain, error) {
	claims.Use = encode.Check
	c, conditions := claims.newChecker(newSummaries()), options.Conditions
	c.instead = func(own *activation) { c.testConditions(own, conditions, hopeful) }
	options.Contracts, options.Conditions, options.Messages = c, nil, false
	encoding, err := e.LowerChecked(callable, options)
	if err != nil {
		return nil, err
	}
	machine := encoding.New.Func.Cut(encoding.New.Prefix)
	entry := machine.Entry()
	domain := &Domain{Inputs: encoding.Inputs, Given: entry.Assumed, Met: term.False}
	for _, edge := range entry.Edges {
		if edge.To == machine.Return() {
			domain.Met = term.And(term.Eq(entry.Next, edge.To.Number()), term.Unbox(term.TagBool, edge.Args[1]))
		}
	}
	return domain, nil
}

// testConditions returns, in place of the subject's result, whether the arguments meet all the conditions.
func (c *checker) testConditions(own *activation, conditions []encode.Condition, hopeful bool) {
	var met []*term.Term
	test := func(clause *contract.Expr, hopeful bool) {
		s := own.holds(clause, own.argument)
		c.l.Assume(s.Assumed)
		met = append(met, term.Or(s.Returns, term.And(term.Bool(hopeful), s.Unknown)))
	}
	for _, condition := range conditions {
		clause := &contract.Expr{Text: condition.Text, Lambda: condition.Lambda}
		for _, param := range condition.Lambda.Params() {
			clause.Names = append(clause.Names, param.Name)
		}
		test(clause, false)
	}
	for _, clause := range own.Requires {
		test(clause, hopeful)
	}
	c.l.End(false, term.Box(term.TagBool, term.And(met...)))
}

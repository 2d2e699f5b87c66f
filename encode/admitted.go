package encode

import (
	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/project"
	"asbefore/internal/contract"
)

// Domain says which calls meet a callable's preconditions and the conditions of Options.
type Domain struct {
	Inputs []Input
	// Given holds of every call: it has the types of the arguments, and what the symbols in Met mean.
	Given *term.Term
	Met   *term.Term
}

// LowerDomain encodes the conditions on a call, and none of the body. It fails with an *UnsupportedError.
// A precondition counts as met where its value is not known if hopeful is set, and otherwise as broken.
func (e *Encoder) LowerDomain(callable *project.Callable, options Options, hopeful bool) (*Domain, error) {
	j := e.checker(callable, options, &summaries{known: map[*project.Callable]*summary{}})
	j.options.Conditions = nil
	j.instead = func(l *lowerer, args map[string]Value) { l.testConditions(args, options.Conditions, hopeful) }
	j.begin()
	j.signature = ownSignature(callable)
	side, err := j.lower(callable, "n")
	if err != nil {
		return nil, err
	}
	machine := side.Func.Cut(side.Prefix)
	entry := machine.Entry()
	domain := &Domain{Inputs: j.signature.params, Given: entry.Assumed, Met: term.False}
	for _, edge := range entry.Edges {
		if edge.To == machine.Return() {
			domain.Met = term.And(term.Eq(entry.Next, edge.To.Number()), term.Unbox(term.TagBool, edge.Args[1]))
		}
	}
	return domain, nil
}

// testConditions returns, in place of the subject's result, whether the arguments meet all the conditions.
func (l *lowerer) testConditions(args map[string]Value, conditions []Condition, hopeful bool) {
	own := l.beginCall(l.contractOf(l.subject), args)
	own.binding, l.frame.claims = true, own
	l.fixGlobals(own.Contract)
	var met []*term.Term
	test := func(clause *contract.Expr, hopeful bool) {
		s := l.holds(own, clause, own.argument)
		l.assume(s.assumed)
		met = append(met, term.Or(s.returns, term.And(term.Bool(hopeful), s.unknown)))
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
	l.end(ir.Finish{World: entryWorld, Value: term.Box(term.TagBool, term.And(met...))})
}

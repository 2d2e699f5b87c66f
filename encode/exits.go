package encode

import (
	"slices"
	"strings"

	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/types"
	"asbefore/internal/contract"
)

// This file checks a contract at each way out of the callable.

// outcome returns the names that a postcondition can read, after a return or else an exception.
func (a *activation) outcome(result Value, raised *term.Term) func(string) Value {
	return func(name string) Value {
		switch {
		case name == contract.Result:
			return result
		case name == contract.Raised && raised != nil:
			return Scalar{types.ExceptionType, raised}
		case name == contract.Raised:
			return none
		}
		return a.argument(name)
	}
}

// after returns the postconditions that speak of a return or, if raises is set, of an exception.
func after(c *contract.Contract, raises bool) []*contract.Expr {
	return slices.DeleteFunc(slices.Clone(c.Ensures), func(clause *contract.Expr) bool { return raises && !slices.Contains(clause.Names, contract.Raised) })
}

func (l *lowerer) checkExits(own *activation) {
	l.checking.measure = l.measureOf(own, own.argument)
	for _, capture := range own.Snapshots {
		l.oblige("exception", capture, "the snapshot may raise", l.aside(func() Value {
			made := ref(l.refs)
			v := l.clause(own, capture, own.argument)
			if held, _ := l.resolve(v).(ref); held <= made && !l.typeOf(v).IsFrozen() {
				l.fail("", "", "keeps an object that may change, and no copy of it")
			}
			return none
		}))
	}
	met := func(result Value, raised *term.Term) {
		for _, clause := range after(own.Contract, raised != nil) {
			why := "it may not hold on return"
			if raised != nil {
				why = "it may not hold after " + exceptionName(raised)
			}
			l.oblige("ensures", clause, why, l.holds(own, clause, own.outcome(result, raised)))
		}
		l.end(ir.Finish{World: entryWorld, Value: term.None})
	}
	l.ret = &label{direct: func(v Value) {
		l.pin(v)
		l.noteResult(v)
		met(v, nil)
	}}
	l.raise = &label{direct: func(v Value) {
		e, declared := v.(Scalar).Term, term.False
		l.noteRaised(e)
		if own.Declared != nil {
			s := l.holds(own, own.Declared, own.outcome(nil, e))
			l.assume(s.assumed)
			declared = s.returns
		}
		l.when(term.Not(declared), func() { l.fail("exception", "", "it may raise "+exceptionName(e)) })
		met(nil, e)
	}}
}

func exceptionName(e *term.Term) string {
	for e.Op == term.OpIte {
		e = e.Args[1]
	}
	if e.Op != term.OpError {
		return "an exception"
	}
	name, _, _ := strings.Cut(e.Lineage()[0], " class")
	return name[strings.LastIndexAny(name, ".: ")+1:]
}

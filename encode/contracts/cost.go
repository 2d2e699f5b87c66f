package contracts

import (
	"asbefore/encode"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/types"
)

// A cost clause is computed on entry, and must be no less than the count of steps at each exit. Where a callee's
// contract stands for a call, its own cost is charged. One that has none is lowered in line, and pays as it goes.

// Cost is the kind of a cost clause, and of an operation whose cost is not known.
const Cost Kind = "cost"

// countSteps starts the count, if the subject has a cost clause. It returns the check for each exit.
func (c *checker) countSteps(own *activation) (check func()) {
	if own.Cost == nil {
		return func() {}
	}
	bound := own.bound("it may raise on entry")
	own.start = term.Int(0)
	c.l.CountSteps(func(why string) { c.fail(Cost, own.Cost.Text, why) })
	return func() {
		c.l.When(term.Lt(bound, c.l.Steps()), func() { c.fail(Cost, own.Cost.Text, "it may take more steps") })
	}
}

// bound computes the cost clause for a call's arguments.
func (a *activation) bound(why string) *term.Term {
	l := a.c.l
	s := l.Symbolically(func() encode.Value {
		v := a.evaluate(a.Cost, a.argument)
		if !l.Dead() && !l.TypeOf(v).Is(types.Int, types.Bool) {
			l.GiveUp("is not an int")
		}
		if l.Dead() {
			return encode.Never
		}
		return encode.Int(l.IntOf(v))
	})
	a.c.oblige(Cost, a.Cost, why, s)
	return term.Unbox(term.TagInt, s.Value.Term)
}

// hasCost reports whether a call's steps are counted, and its contract bounds them.
func (c *checker) hasCost(call *activation) bool { return c.l.CountsSteps() && call.Cost != nil }

// needsBody reports whether only the callee's body can tell the steps of a call.
func (c *checker) needsBody(call *activation) bool {
	return c.l.CountsSteps() && call.Cost == nil && !c.l.IsSymbolic()
}

// chargeCall pays for a call that a contract stands for.
func (c *checker) chargeCall(call *activation) {
	if c.l.IsSymbolic() {
		c.l.Charge(term.Int(1)) // which tells that the code is not free
	} else if c.hasCost(call) {
		c.l.Charge(term.Add(term.Int(1), call.bound("it may raise at this call of "+call.Callable.Name)))
	}
}

// stepsSoFar is steps(). In a callee that is lowered in line, it counts from that call.
func (a *activation) stepsSoFar() encode.Value {
	if a.start == nil {
		a.c.l.GiveUp("reads steps(), which are not counted here")
		return encode.Never
	}
	return encode.Int(term.Sub(a.c.l.Steps(), a.start))
}

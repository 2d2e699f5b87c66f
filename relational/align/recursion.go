package align

import (
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
)

// recurrent explains one side's loop by the recursive definition that the other side calls.
type recurrent struct{ lockstep }

func (recurrent) name() string { return "a loop for a recursion" }

func (recurrent) applies(t *traces) bool {
	hasRecursion := func(m *ir.Machine) bool { return len(m.Func.Defined) > 0 }
	return len(t.shapes) > 0 && slices.ContainsFunc(t.machines[:], hasRecursion)
}

func (recurrent) propose(c *proposal) {
	for side, l := range c.loops {
		if l == nil {
			continue
		}
		for _, call := range generatedCalls(c.search.machines[1-side].Entry().Terms()) {
			c.bottomUp(l, call)
			c.topDown(l, call)
		}
	}
}

// mostBehind is how many rounds old a value that a loop still holds may be.
const mostBehind = 2

// bottomUp proposes that a loop's variables hold the recursion's results for the current count and its neighbours,
// as a and b hold fib(i) and fib(i + 1).
func (c *proposal) bottomUp(l *loop, call *term.Term) {
	if l.strides[l.counter] == nil {
		return
	}
	for _, stop := range l.earlyStops() {
		for behind := int64(-1); behind <= mostBehind; behind++ {
			earlier := term.Subst{l.counter: term.Sub(l.counter, term.Mul(term.Int(behind), l.strides[l.counter]))}
			c.equate(earlier.Apply(stop.Apply(call)))
		}
	}
}

// topDown proposes that the recursion's result is a loop's accumulator, combined with the result for what is left,
// as factorial(n) is product * factorial(k).
func (c *proposal) topDown(l *loop, call *term.Term) {
	for _, v := range l.carried {
		args := slices.Clone(call.Args)
		for i, arg := range args {
			if arg.Sort == v.Sort && mentionsAny(l.first[v], term.Vars(arg)) {
				args[i] = v
			}
		}
		rest := call.With(args)
		if rest == call {
			continue
		}
		c.add(term.Eq(call, rest))
		for _, accumulator := range l.carried {
			switch {
			case accumulator == v || accumulator.Sort != call.Sort:
			case call.Sort == term.IntSort:
				c.add(term.Eq(call, term.Add(accumulator, rest)), term.Eq(call, term.Mul(accumulator, rest)))
			case call.Sort == term.SeqSort:
				c.add(term.Eq(call, term.Concat(accumulator, rest)), term.Eq(call, term.Concat(rest, accumulator)))
			}
		}
	}
}

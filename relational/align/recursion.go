package align

import (
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
)

// recurrent explains one side's loop by the recursive definition that the other side calls.
type recurrent struct{ inStep }

func (recurrent) name() string { return "a loop for a recursion" }

func (recurrent) applies(t *traces) bool {
	return len(t.shapes) > 0 && slices.ContainsFunc(t.machines[:], func(m *ir.Machine) bool { return len(m.Func.Defined) > 0 })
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

// bottomUp tries that a loop holds the results for the count that it has reached, and for its neighbours.
func (c *proposal) bottomUp(l *loop, call *term.Term) {
	if l.strides[l.counter] == nil {
		return
	}
	for _, stop := range l.stops() {
		for behind := int64(-1); behind <= mostBehind; behind++ {
			earlier := term.Subst{l.counter: term.Sub(l.counter, term.Mul(term.Int(behind), l.strides[l.counter]))}
			c.equate(earlier.Apply(stop.Apply(call)))
		}
	}
}

// topDown tries that the result is what a loop has gathered, with the result for what it has left.
func (c *proposal) topDown(l *loop, call *term.Term) {
	for _, v := range l.carried {
		args := slices.Clone(call.Args)
		for i, arg := range args {
			if shared := term.Vars(arg); arg.Sort == v.Sort && slices.ContainsFunc(term.Vars(l.first[v]), func(u *term.Term) bool { return slices.Contains(shared, u) }) {
				args[i] = v
			}
		}
		rest := call.With(args)
		if rest == call {
			continue
		}
		c.claim(term.Eq(call, rest))
		for _, gathered := range l.carried {
			switch {
			case gathered == v || gathered.Sort != call.Sort:
			case call.Sort == term.IntSort:
				c.claim(term.Eq(call, term.Add(gathered, rest)), term.Eq(call, term.Mul(gathered, rest)))
			case call.Sort == term.SeqSort:
				c.claim(term.Eq(call, term.Concat(gathered, rest)), term.Eq(call, term.Concat(rest, gathered)))
			}
		}
	}
}

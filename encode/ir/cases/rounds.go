package cases

import (
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
)

// The limits of unrolling.
const (
	mostRounds   = 70
	mostUnrolled = 1500 // subterms
)

// arrival is where a machine is after some steps, if a condition holds. The conditions of a set of them exclude each
// other, and one of them holds.
type arrival struct {
	when *term.Term
	ir.Edge
}

// Unroll returns machines without loops, whose one step does all that these do. It reports false unless some machine
// has a loop, and the form of each shows that it ends within a few rounds, as one over range(8) does.
func Unroll(machines [2]*ir.Machine) (unrolled [2]*ir.Machine, ok bool) {
	for side, m := range machines {
		if unrolled[side] = unroll(m); unrolled[side] == nil {
			return unrolled, false
		}
	}
	return unrolled, len(machines[0].Loops())+len(machines[1].Loops()) > 0
}

func unroll(m *ir.Machine) *ir.Machine {
	assumed, arrivals := term.True, []arrival{{term.True, ir.Edge{To: m.Entry()}}}
	for range mostRounds {
		at := nextToStep(arrivals)
		if at < 0 {
			return straight(m, assumed, arrivals)
		}
		from := arrivals[at]
		arrivals = slices.Delete(arrivals, at, at+1)
		step := rebuilt(from.To.Terms(), term.Bind(from.To.Vars, from.Args), nil)
		assumed = term.And(assumed, term.Implies(from.when, step[0]))
		next, args, open := step[1], step[2:], 0
		for _, edge := range from.To.Edges {
			taken := term.OverLeaves(next, func(to *term.Term) *term.Term { return term.Eq(to, edge.To.Number()) })
			edge.Args, args = args[:len(edge.Args)], args[len(edge.Args):]
			if taken != term.False {
				arrivals = merged(arrivals, arrival{term.And(from.when, taken), edge})
				open++
			}
		}
		isBlind := open > 1 && from.To != m.Entry() && !slices.ContainsFunc(from.Args, (*term.Term).IsConst)
		if isBlind || len(term.Subterms(append(step, assumed)...)) > mostUnrolled {
			break
		}
	}
	return nil
}

// nextToStep chooses an arrival that is not at an end: an inner loop before the one around it, and otherwise the
// first. It is -1 if there is none.
func nextToStep(arrivals []arrival) int {
	best := -1
	for i, a := range arrivals {
		switch {
		case a.To.IsEnd():
		case best < 0, a.To.Within(arrivals[best].To),
			a.To.Index < arrivals[best].To.Index && !arrivals[best].To.Within(a.To):
			best = i
		}
	}
	return best
}

// merged adds an arrival, so that there is at most one for each point.
func merged(arrivals []arrival, added arrival) []arrival {
	for i, known := range arrivals {
		if known.To == added.To {
			arrivals[i].when = term.Or(known.when, added.when)
			arrivals[i].Args = either(known.when, known.Args, added.Args)
			return arrivals
		}
	}
	return append(arrivals, added)
}

// straight returns the machine whose entry leads to some ends of another.
func straight(m *ir.Machine, assumed *term.Term, arrivals []arrival) *ir.Machine {
	entry, returns, raises := *m.Entry(), *m.Return(), *m.Raise()
	returns.Index, raises.Index = 1, 2
	entry.Assumed, entry.Next, entry.Edges, entry.Hints = assumed, nil, nil, nil
	for _, a := range arrivals {
		end := &returns
		if a.To == m.Raise() {
			end = &raises
		}
		entry.Edges = append(entry.Edges, ir.Edge{To: end, Args: a.Args})
		if entry.Next == nil {
			entry.Next = end.Number()
		}
		entry.Next = term.Ite(a.when, end.Number(), entry.Next)
	}
	if entry.Next == nil {
		return nil
	}
	return &ir.Machine{Func: m.Func, Points: []*ir.Point{&entry, &returns, &raises}, Sources: m.Sources}
}

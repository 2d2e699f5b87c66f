package relational

import (
	"context"
	"slices"

	"asbefore/encode"
	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/types"
	"asbefore/relational/z3"
)

// The limits of the search for inputs.
const (
	mostItems        = 12 // of a sequence in an input
	mostRounds       = 40 // of unrolled loops
	mostUnrolledSize = 20_000
	mostCandidates   = 24
	candidateBudget  = 4_000_000
)

// Candidates asks Z3 for inputs on which the two versions may differ, and for inputs that take each
// branch that only one version has. Each maps parameters to Python expressions. They are only worth trying.
func (a *Attempt) Candidates(ctx context.Context) (found []map[string]string) {
	p := a.own
	if a.weakest != nil && a.weakest.encoding != nil {
		p = a.weakest
	}
	executable, err := a.prover.options.Z3()
	if p.encoding == nil || err != nil {
		return nil
	}
	found = withTexts(p.encoding)
	reader := newInputReader(p.encoding.Inputs)
	if len(reader.wanted) == 0 {
		return found
	}
	solver := z3.New(ctx, executable)
	defer solver.Close()
	try := func(facts ...*term.Term) (possible bool) {
		if len(found) >= mostCandidates || solver.Spent > candidateBudget {
			return false
		}
		reply := solver.Check(z3.Query{Facts: slices.Concat(reader.facts, facts), Wanted: reader.wanted})
		if reply.Answer == z3.Possible {
			found = append(found, reader.read(reply.Values))
		}
		return reply.Answer == z3.Possible
	}
	old, next := newUnrolling(p.machines[0]), newUnrolling(p.machines[1])
	for round := 1; round <= mostRounds && old.size()+next.size() < mostUnrolledSize; round++ {
		oldMoved, newMoved := old.step(), next.step()
		if !oldMoved && !newMoved {
			break
		}
		isPowerOfTwo := round&(round-1) == 0
		if round <= 4 || isPowerOfTwo || round == mostRounds {
			try(old.assumed, next.assumed, differ(old, next))
		}
		if round == 2 || len(p.machines[0].Loops())+len(p.machines[1].Loops()) == 0 {
			for _, cond := range ownConditions(old, next) {
				try(old.assumed, next.assumed, cond)
				try(old.assumed, next.assumed, term.Not(cond))
			}
		}
	}
	return found
}

// withTexts gives each string that tells two regexes apart to each parameter that may take it.
func withTexts(encoding *encode.Encoding) (found []map[string]string) {
	for _, text := range encoding.Texts {
		for _, input := range encoding.Inputs {
			if input.Kind.Stars() == "" && types.StrType.Within(input.Type) && len(found) < mostCandidates/2 {
				found = append(found, map[string]string{input.Name: text})
			}
		}
	}
	return found
}

// unrolling is a machine after some steps, as terms over the inputs.
type unrolling struct {
	machine *ir.Machine
	at      map[*ir.Point]*term.Term // whether it is there
	args    map[*ir.Point][]*term.Term
	assumed *term.Term
}

func newUnrolling(m *ir.Machine) *unrolling {
	return &unrolling{
		machine: m,
		at:      map[*ir.Point]*term.Term{m.Entry(): term.True},
		args:    map[*ir.Point][]*term.Term{},
		assumed: term.True,
	}
}

// step moves every path that has not ended, and reports whether there was one.
func (u *unrolling) step() (moved bool) {
	at, args := map[*ir.Point]*term.Term{}, map[*ir.Point][]*term.Term{}
	arrive := func(to *ir.Point, when *term.Term, values []*term.Term) {
		switch {
		case when == term.False:
		case at[to] == nil:
			at[to], args[to] = when, slices.Clone(values)
		default:
			at[to] = term.Or(at[to], when)
			for i, value := range values {
				args[to][i] = term.Ite(when, value, args[to][i])
			}
		}
	}
	for _, point := range u.machine.Points {
		switch here := u.at[point]; {
		case here == nil:
		case point.IsEnd():
			arrive(point, here, u.args[point])
		default:
			values := term.Bind(point.Vars, u.args[point])
			moved, u.assumed = true, term.And(u.assumed, term.Implies(here, values.Apply(point.Assumed)))
			for _, edge := range point.Edges {
				isTaken := term.Eq(values.Apply(point.Next), edge.To.Number())
				arrive(edge.To, term.And(here, isTaken), values.All(edge.Args))
			}
		}
	}
	u.at, u.args = at, args
	return moved
}

func (u *unrolling) terms() (all []*term.Term) {
	for _, point := range u.machine.Points {
		if u.at[point] != nil {
			all = append(append(all, u.at[point]), u.args[point]...)
		}
	}
	return term.Subterms(all...)
}

func (u *unrolling) size() int { return len(u.terms()) }

// differ states that both machines have ended, with different outcomes.
func differ(old, next *unrolling) *term.Term {
	var ways []*term.Term
	for _, a := range old.machine.Points {
		for _, b := range next.machine.Points {
			if !a.IsEnd() || !b.IsEnd() || old.at[a] == nil || next.at[b] == nil {
				continue
			}
			same := term.And(term.Bool((a == old.machine.Raise()) == (b == next.machine.Raise())),
				term.Eq(old.args[a][0], next.args[b][0]), term.Eq(old.args[a][1], next.args[b][1]))
			ways = append(ways, term.And(old.at[a], next.at[b], term.Not(same)))
		}
	}
	return term.Or(ways...)
}

// ownConditions returns the conditions that only one side tests, the widest first.
func ownConditions(old, next *unrolling) (conds []*term.Term) {
	a, b := old.terms(), next.terms()
	for _, sides := range [][2][]*term.Term{{b, a}, {a, b}} {
		other := map[*term.Term]bool{}
		for _, t := range sides[1] {
			other[t] = true
		}
		for _, t := range slices.Backward(sides[0]) {
			if t.Op != term.OpIte {
				continue
			}
			if cond := t.Args[0]; !other[cond] && cond.Op != term.OpRaised && !slices.Contains(conds, cond) {
				conds = append(conds, cond)
			}
		}
	}
	return conds
}

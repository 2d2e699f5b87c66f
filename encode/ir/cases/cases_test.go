package cases

import (
	"maps"
	"slices"
	"testing"

	"asbefore/encode/ir"
	"asbefore/encode/ir/library"
	"asbefore/encode/ir/term"
)

func number(name string) *term.Term { return term.Var(name, term.IntSort) }

var x, n, world = number("x"), number("n"), term.Var("world", term.WorldSort)

// nested is this machine, which assumes that x is not 13 + j:
//
//	for i in range(rounds):
//	    for j in range(i):
//	        if x == 40 + j: raise total
//	        if x & 1 << j: break
//	        total += x >> n
//	return total if 0 <= n < 4 else -1
func nested(rounds *term.Term) *ir.Machine {
	i, j, before, total := number("i"), number("j"), number("before"), number("total")
	ends := []*term.Term{term.Var("after", term.WorldSort), term.Var("value", term.ValSort)}
	entry, outer := &ir.Point{}, &ir.Point{Index: 1, Vars: []*term.Term{i, before}}
	inner := &ir.Point{Index: 2, Vars: []*term.Term{i, j, total}, Outer: outer}
	returns, raises := &ir.Point{Index: 3, Vars: ends}, &ir.Point{Index: 4, Vars: ends}
	to := func(point *ir.Point, args ...*term.Term) ir.Edge { return ir.Edge{To: point, Args: args} }
	power := func(k *term.Term) *term.Term { return library.Power(term.Int(2), k) }
	zero, one := term.Int(0), term.Int(1)

	entry.Assumed, entry.Next, entry.Edges = term.True, outer.Number(), []ir.Edge{to(outer, zero, zero)}
	result := term.Ite(term.And(term.Le(zero, n), term.Lt(n, term.Int(4))), before, term.Int(-1))
	outer.Assumed, outer.Next = term.True, term.Ite(term.Lt(i, rounds), inner.Number(), returns.Number())
	outer.Edges = []ir.Edge{to(inner, i, zero, before), to(returns, world, term.Box(term.TagInt, result))}
	inner.Assumed = term.Not(term.Eq(x, term.Add(j, term.Int(13))))
	round := term.Ite(term.Eq(library.BitAnd(x, power(j)), zero), inner.Number(), outer.Number())
	round = term.Ite(term.Eq(x, term.Add(j, term.Int(40))), raises.Number(), round)
	inner.Next = term.Ite(term.Lt(j, i), round, outer.Number())
	inner.Edges = []ir.Edge{
		to(outer, term.Add(i, one), total),
		to(inner, i, term.Add(j, one), term.Add(total, library.FloorDiv(x, power(n)))),
		to(raises, world, term.Box(term.TagInt, total)),
	}
	inputs := []*term.Term{world, x, n}
	return &ir.Machine{Func: &ir.Func{Inputs: inputs}, Points: []*ir.Point{entry, outer, inner, returns, raises}}
}

// run returns how a machine ends.
func run(t *testing.T, m *ir.Machine, inputs term.Subst) string {
	t.Helper()
	for point, state := m.Entry(), maps.Clone(inputs); ; {
		eval := func(of *term.Term) *term.Term {
			value, err := (&term.Evaluator{Steps: 100_000}).Eval(of, state)
			if err != nil {
				t.Fatal(err)
			}
			return value
		}
		if point.IsEnd() {
			return term.Bool(point == m.Raise()).String() + eval(point.Vars[1]).String()
		}
		if eval(point.Assumed) == term.False {
			return "excluded"
		}
		isTaken := func(e ir.Edge) bool { return e.To.Number() == eval(point.Next) }
		edge := point.Edges[slices.IndexFunc(point.Edges, isTaken)]
		next := maps.Clone(inputs)
		for at, v := range edge.To.Vars {
			next[v] = eval(edge.Args[at])
		}
		point, state = edge.To, next
	}
}

func TestRestatedMachinesEndAsTheGivenOnesDo(t *testing.T) {
	given := nested(term.Int(4))
	unrolled, isUnrolled := Unroll([2]*ir.Machine{given, given})
	if !isUnrolled || len(unrolled[0].Loops()) > 0 {
		t.Fatal("loops of a fixed length stay")
	}
	unknown := func(*term.Term) *term.Term { return nil }
	restated := []*ir.Machine{unrolled[0]}
	for _, m := range []*ir.Machine{given, unrolled[0]} {
		split, ok := Split([2]*ir.Machine{m, m}, unknown)
		if !ok {
			t.Fatal("a shift by a small count is not split")
		}
		restated = append(restated, split[0])
	}
	for a := int64(-9); a < 50; a++ {
		for b := int64(-1); b < 6; b++ {
			inputs := term.Subst{world: term.Zero(term.WorldSort), x: term.Int(a), n: term.Int(b)}
			for i, m := range restated {
				if got, want := run(t, m, inputs), run(t, given, inputs); got != want {
					t.Fatalf("machine %d gives %s for (%d, %d), not %s", i, got, a, b, want)
				}
			}
		}
	}
}

func TestALoopWithoutAFixedLengthIsNotUnrolled(t *testing.T) {
	for _, rounds := range []*term.Term{n, term.Int(1000)} {
		if _, ok := Unroll([2]*ir.Machine{nested(rounds), nested(rounds)}); ok {
			t.Errorf("%s rounds are unrolled", rounds)
		}
	}
}

package ir

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"asbefore/encode/ir/term"
)

// This file helps to find the measure that shows a recursive definition to end.

// Measures lists what might fall at each call: a size, the room between two, or a size that counts a negative as more.
func Measures(params []*term.Term) []*term.Term {
	var sizes, others []*term.Term
	for _, p := range params {
		switch p.Sort {
		case term.IntSort:
			distance := term.Ite(term.Lt(p, term.Int(0)), term.Sub(term.Int(1), p), p)
			sizes, others = append(sizes, p), append(others, distance)
		case term.SeqSort:
			sizes = append(sizes, term.Len(p))
		}
	}
	for i, a := range sizes {
		for _, b := range sizes[:i] {
			others = append(others, term.Sub(a, b), term.Sub(b, a), term.Add(a, b))
		}
	}
	return slices.Concat(sizes, others)
}

// SeemsStuck reports whether a body calls its function on its own arguments, for any of some small ones.
func SeemsStuck(f *term.Function, body *term.Term) (stuck bool) {
	const trials = 200
	random := rand.New(rand.NewPCG(1, 2))
	for range trials {
		args := make([]*term.Term, len(f.Params))
		for i, p := range f.Params {
			args[i] = cmp.Or(map[term.Sort]*term.Term{
				term.IntSort:  term.Int(random.Int64N(24) - 8),
				term.BoolSort: term.Bool(random.IntN(2) == 0),
				term.SeqSort:  term.Text([]rune("aba0"[random.IntN(5):])),
			}[p.Sort], term.Zero(p.Sort))
		}
		evaluator := term.Evaluator{Steps: 5000, Oracle: func(t *term.Term) (*term.Term, error) {
			stuck = stuck || t == term.Call(f, args...)
			return term.Zero(t.Sort), nil
		}}
		_, _ = evaluator.Eval(body, term.Bind(f.Params, args)) // only the calls on the way matter
	}
	return stuck
}

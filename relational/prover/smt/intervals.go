package smt

import (
	"math"
	"slices"

	"asbefore/encode/ir/term"
)

// A proof that a formula stays within bounds needs the bounds of its parts among the query's constants. This file
// guesses them by interval arithmetic. A wrong guess only wastes a constant.

// intervals holds, for the code of a float or for an int, the least and the greatest value that it seems to take.
type intervals map[*term.Term][]float64

var arithmetic = map[string]func(x, y float64) float64{
	"float-sum":        func(x, y float64) float64 { return x + y },
	"float-difference": func(x, y float64) float64 { return x - y },
	"float-product":    func(x, y float64) float64 { return x * y },
	"float-ratio":      func(x, y float64) float64 { return x / y },
	"int-ratio":        func(x, y float64) float64 { return x / y },
	"float-power":      math.Pow,
	"square-root":      func(x, _ float64) float64 { return math.Sqrt(x) },
	"int-to-float":     func(x, _ float64) float64 { return x },
	"float-floor":      func(x, _ float64) float64 { return math.Floor(x) },
	"float-ceiling":    func(x, _ float64) float64 { return math.Ceil(x) },
	"float-to-int":     func(x, _ float64) float64 { return math.Trunc(x) },
	"float-round":      func(x, _ float64) float64 { return math.RoundToEven(x) },
}

// likelyBounds returns the ends of the interval of each operation among some subterms.
func likelyBounds(subterms []*term.Term) (bounds []float64) {
	known := intervals{}
	for _, t := range subterms {
		if t.Op == term.OpNonNeg {
			known.compare(t.Args[0])
		}
	}
	for _, t := range subterms {
		l := lawOf(t)
		if l == nil || t.Op != term.OpPure || arithmetic[l.name] == nil {
			continue
		}
		var corners []float64
		for _, x := range known.of(t.Args[0]) {
			for _, y := range known.of(t.Args[len(t.Args)-1]) {
				corners = append(corners, arithmetic[l.name](x, y))
			}
		}
		result := term.Unbox(l.result, t)
		known[result] = ends(corners)
		bounds = append(bounds, known[result]...)
	}
	return bounds
}

func ends(values []float64) []float64 {
	values = slices.DeleteFunc(values, func(f float64) bool { return math.IsNaN(f) || math.IsInf(f, 0) })
	if len(values) == 0 {
		return nil
	}
	return []float64{slices.Min(values), slices.Max(values)}
}

// compare notes the constant against which a test holds a number, or the choice among numbers that abs or a float's
// rank is.
func (known intervals) compare(difference *term.Term) {
	constant, coefs, atoms := difference.Linear()
	if len(atoms) != 1 || !coefs[0].IsInt64() || coefs[0].Int64() != 1 || !constant.IsInt64() {
		return
	}
	n := -constant.Int64()
	value := float64(n)
	if size := max(n, -n); size > leastCode {
		value = math.Copysign(plainest(size), value)
	}
	var note func(t *term.Term, value float64)
	note = func(t *term.Term, value float64) {
		switch _, coefs, atoms := t.Linear(); {
		case t.Op == term.OpIte && len(term.Subterms(t)) < mostInChoice:
			note(t.Args[1], value)
			note(t.Args[2], value)
		case t.Op == term.OpSum && len(atoms) == 1:
			note(atoms[0], value*float64(coefs[0].Sign()))
		default:
			known[t] = append(known[t], value)
		}
	}
	// A float's rank tests its sign, which is no bound.
	if n != 0 || atoms[0].Op == term.OpIte {
		note(atoms[0], value)
	}
}

// mostInChoice bounds the size of a choice that is looked into.
const mostInChoice = 24

// of returns the ends of an operand, which is a box.
func (known intervals) of(operand *term.Term) []float64 {
	t := operand.Args[0]
	if v, ok := operand.Python(); ok && operand.Tag == term.TagFloat {
		return ends([]float64{v.Float})
	} else if ok {
		f, _ := v.Int.Float64()
		return ends([]float64{f})
	}
	_, coefs, atoms := t.Linear()
	switch {
	case t.Op == term.OpIte && len(term.Subterms(t)) < mostInChoice:
		return ends(append(known.of(term.Box(operand.Tag, t.Args[1])), known.of(term.Box(operand.Tag, t.Args[2]))...))
	case t.Op == term.OpSum && len(atoms) == 1 && coefs[0].Sign() < 0: // a negation
		values := known.of(term.Box(operand.Tag, atoms[0]))
		for i := range values {
			values[i] = -values[i]
		}
		return values
	}
	// Zero is also what sqrt and log test for, so it counts only where other bounds are lacking.
	values := ends(slices.DeleteFunc(slices.Clone(known[t]), func(f float64) bool { return f == 0 }))
	if values == nil || values[0] == values[1] {
		values = ends(slices.Clone(known[t]))
	}
	if operand.Tag == term.TagInt && t.Op == term.OpVar && values != nil {
		values[1]-- // n <= 5 is held as not n - 6 >= 0
	}
	return values
}

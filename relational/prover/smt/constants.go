package smt

import (
	"math"
	"math/big"
	"slices"
	"strconv"

	"asbefore/encode/ir/term"
)

// The laws of rounding compare numbers with the constants of a query. Each such fact is true of any constant, so
// their choice bears only on what can be proved.

// mostConstants bounds the constants of one query.
const mostConstants = 16

// constantFacts returns the laws for the constants among some subterms.
func constantFacts(subterms []*term.Term) (facts []string) {
	for _, f := range floatConstants(subterms) {
		value := ratio(new(big.Rat).SetFloat64(f))
		facts = append(facts, apply("constant", strconv.FormatInt(term.FloatCode(f), 10), value), apply("factor", value))
	}
	for _, t := range subterms {
		if l := lawOf(t); l != nil && l.name == "int-ratio" && t.Op == term.OpPure && t.Args[1].IsConst() {
			facts = append(facts, apply("divisor", new(big.Int).Abs(t.Args[1].Args[0].Int).String()))
		}
	}
	return facts
}

// ratio prints a rational that is not negative.
func ratio(r *big.Rat) string {
	if r.IsInt() {
		return r.Num().String() + ".0"
	}
	return apply("/", r.Num().String()+".0", r.Denom().String()+".0")
}

// floatConstants returns positive finite floats: the operands, then those in comparisons, then ints.
func floatConstants(subterms []*term.Term) (chosen []float64) {
	operands, compared, whole, takesInts := []float64{1}, []float64(nil), []float64(nil), false
	for _, t := range subterms {
		if l := lawOf(t); l != nil && slices.Contains(l.operands, term.TagInt) {
			takesInts = true
		}
		if v, ok := t.Python(); ok && t.Tag == term.TagFloat {
			operands = append(operands, v.Float)
		} else if ok && t.Tag == term.TagInt {
			f, _ := v.Int.Float64()
			operands = append(operands, f)
		}
		if t.Op != term.OpInt && t.Op != term.OpSum {
			continue
		}
		const leastCode = 1 << 52 // of a normal float
		if n := new(big.Int).Abs(t.Int); n.IsInt64() && n.Int64() > leastCode {
			compared = append(compared, plainest(n.Int64()))
		} else {
			f, _ := n.Float64()
			whole = append(whole, f, f-1) // n <= 5 is held as not n - 6 >= 0
		}
	}
	if !takesInts {
		whole = nil
	}
	for _, f := range slices.Concat(operands, compared, whole) {
		if f = math.Abs(f); f > 0 && f <= math.MaxFloat64 && !slices.Contains(chosen, f) {
			chosen = append(chosen, f)
		}
	}
	return chosen[:min(len(chosen), mostConstants)]
}

// plainest returns the float with the fewest digits within a step of a code, since a comparison is held as one with
// the constant or with its neighbour.
func plainest(code int64) float64 {
	digits := func(f float64) int { return len(strconv.FormatFloat(f, 'e', -1, 64)) }
	around := []float64{term.FloatOf(code), term.FloatOf(code - 1), term.FloatOf(code + 1)}
	return slices.MinFunc(around, func(a, b float64) int { return digits(a) - digits(b) })
}

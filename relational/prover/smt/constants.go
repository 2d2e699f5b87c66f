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
const mostConstants = 24

// leastCode is that of the least normal float. A smaller number in a query is taken for an int.
const leastCode = 1 << 52

// constantFacts returns the laws for the constants among some subterms.
func constantFacts(subterms []*term.Term, hasFloats bool) (facts []string) {
	for _, f := range floatConstants(subterms) {
		value := ratio(new(big.Rat).SetFloat64(f))
		facts = append(facts, apply("factor", value))
		if hasFloats {
			facts = append(facts, apply("constant", describeFloat(f)...))
		}
	}
	return facts
}

// describeFloat returns a positive float's code and value, and the ends of the range of reals that round to it.
func describeFloat(f float64) []string {
	value := new(big.Rat).SetFloat64(f)
	halfway := func(step float64) string {
		half := new(big.Rat).SetFloat64(step)
		return ratio(half.Add(value, half.Quo(half, big.NewRat(2, 1))))
	}
	down, up := math.Nextafter(f, 0)-f, math.Nextafter(f, math.Inf(1))-f
	if math.IsInf(up, 0) {
		up = -down
	}
	return []string{strconv.FormatInt(term.FloatCode(f), 10), ratio(value), halfway(down), halfway(up)}
}

// operandFacts returns the laws for the constant ints of which a term makes a ratio or a decimal.
func operandFacts(l *law, t *term.Term) []string {
	last := t.Args[len(t.Args)-1]
	if l.operands[len(t.Args)-1] != term.TagInt || !last.IsConst() || last.Args[0].Int.Sign() == 0 {
		return nil
	}
	n := new(big.Int).Abs(last.Args[0].Int)
	facts := []string{apply("factor", ratio(new(big.Rat).SetInt(n)))}
	switch {
	case l.name == "int-ratio":
		return append(facts, apply("divisor", n.String()))
	case l.name == "decimal-of-digits" && t.Args[0].IsConst():
		digits := new(big.Int).Abs(t.Args[0].Args[0].Int)
		return append(facts, apply("factor", ratio(new(big.Rat).SetFrac(digits, n))))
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
		}
		if t.Op != term.OpInt && t.Op != term.OpSum {
			continue
		}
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
	for _, f := range slices.Concat(operands, compared, likelyBounds(subterms), whole) {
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

package library

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"asbefore/encode/ir/term"
)

var x, y, z = term.Var("x", term.IntSort), term.Var("y", term.IntSort), term.Var("z", term.IntSort)

func or(a, b *term.Term) *term.Term  { return term.Sub(term.Add(a, b), BitAnd(a, b)) }
func xor(a, b *term.Term) *term.Term { return term.Sub(or(a, b), BitAnd(a, b)) }

// formula returns a random term, and the value that it has where x, y and z have these.
func formula(random *rand.Rand, values []int64, depth int) (*term.Term, int64) {
	if depth == 0 || random.IntN(6) == 0 {
		if at := random.IntN(4); at < len(values) {
			return []*term.Term{x, y, z}[at], values[at]
		}
		n := random.Int64N(40) - 20
		return term.Int(n), n
	}
	a, m := formula(random, values, depth-1)
	b, n := formula(random, values, depth-1)
	shift := random.IntN(5)
	switch random.IntN(13) {
	case 0:
		return term.Add(a, b), m + n
	case 1:
		return term.Sub(a, term.Int(1)), m - 1
	case 2:
		return complement(a), ^m
	case 3:
		return term.Mul(a, term.Int(1<<shift)), m << shift
	case 4:
		return term.Div(a, bit(shift)), m >> shift
	case 5:
		return Power(term.Int(2), term.Mod(a, big.NewInt(4))), 1 << (m & 3)
	case 6:
		return term.Ite(term.Lt(a, b), term.Int(6), term.Int(1)), map[bool]int64{true: 6, false: 1}[m < n]
	case 7, 8:
		return or(a, b), m | n
	case 9:
		return xor(a, b), m ^ n
	}
	return BitAnd(a, b), m & n
}

func TestBitwiseTermsHaveTheValuesOfTheOperators(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		values := []int64{random.Int64N(600) - 300, random.Int64N(600) - 300, random.Int64N(40) - 20}
		made, want := formula(random, values, 3)
		evaluator := term.Evaluator{Steps: 1_000_000}
		at := term.Subst{x: term.Int(values[0]), y: term.Int(values[1]), z: term.Int(values[2])}
		if got, err := evaluator.Eval(made, at); got != term.Int(want) {
			t.Fatalf("%s at %v is %v (%v), not %d", made, values, got, err, want)
		}
	}
}

func TestEqualBitwiseFormulasAreOneTerm(t *testing.T) {
	low := BitAnd(y, term.Int(15))
	for _, pair := range [][2]*term.Term{
		{BitAnd(or(x, y), z), or(BitAnd(x, z), BitAnd(y, z))},
		{or(BitAnd(x, complement(z)), BitAnd(y, z)), xor(x, BitAnd(xor(x, y), z))},
		{or(term.Mul(x, term.Int(16)), low), term.Add(term.Mul(x, term.Int(16)), low)},
		{or(BitAnd(x, term.Int(^15)), low), term.Add(BitAnd(x, term.Int(^15)), low)},
	} {
		if pair[0] != pair[1] {
			t.Errorf("%s is not %s", pair[0], pair[1])
		}
	}
}

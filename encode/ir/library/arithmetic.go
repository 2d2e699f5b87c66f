package library

import (
	"math/big"

	"asbefore/encode/ir/term"
)

// This file states operators on ints as terms, by a library function where nothing simpler will do.

// FloorDiv is a // b.
func FloorDiv(a, b *term.Term) *term.Term {
	switch constant, coefs, _ := a.Linear(); {
	case !b.IsConst() && constant.Sign() == 0 && len(coefs) == 1 && coefs[0].Sign() < 0: // as in -(-n // size)
		isWhole := term.Or(term.Eq(b, term.Int(0)), term.Eq(FloorMod(term.Neg(a), b), term.Int(0)))
		return term.Sub(term.Ite(isWhole, term.Int(0), term.Int(-1)), FloorDiv(term.Neg(a), b))
	case !b.IsConst() || b.Int.Sign() == 0:
		return Call("FloorDiv", a, b)
	case b.Int.Sign() < 0:
		return FloorDiv(term.Neg(a), term.Neg(b))
	}
	return term.Div(a, b.Int)
}

// FloorMod is a % b.
func FloorMod(a, b *term.Term) *term.Term {
	if b.IsConst() && b.Int.Sign() > 0 {
		return term.Mod(a, b.Int)
	}
	return term.Sub(a, term.Mul(FloorDiv(a, b), b))
}

// mostShift bounds the constant shifts and powers that are computed.
const mostShift = 4096

// Power is base ** exponent, for an exponent that is not negative.
func Power(base, exponent *term.Term) *term.Term {
	const mostFactors = 4
	n, small := exponent.Small()
	switch {
	case small && n >= 0 && n <= mostShift && base.IsConst() && base.Int.BitLen() <= 64:
		return term.BigInt(new(big.Int).Exp(base.Int, exponent.Int, nil))
	case small && n >= 0 && n <= mostFactors:
		product := term.Int(1)
		for range n {
			product = term.Mul(product, base)
		}
		return product
	}
	return Call("Pow", base, exponent)
}

// BitAnd is a & b. Against a constant, each run of ones picks out a field by division.
func BitAnd(a, b *term.Term) *term.Term {
	if a.IsConst() || !b.IsConst() && term.Compare(a, b) > 0 {
		a, b = b, a
	}
	switch {
	case a == b:
		return a
	case !b.IsConst():
		return Call("BitAnd", a, b)
	case b.Int.Sign() < 0:
		return term.Sub(a, BitAnd(a, term.BigInt(new(big.Int).Not(b.Int))))
	}
	bit := func(i int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(i)) }
	sum := term.Int(0)
	for low := 0; low < b.Int.BitLen(); low++ {
		high := low
		for b.Int.Bit(high) == 1 {
			high++
		}
		sum = term.Add(sum, term.Mul(term.BigInt(bit(low)), term.Mod(term.Div(a, bit(low)), bit(high-low))))
		low = high
	}
	return sum
}

package library

import (
	"math/big"
	"slices"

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
	constant, coefs, atoms := a.Linear()
	atoms = slices.Clone(atoms)
	for i, atom := range atoms { // so that an inner remainder changes nothing
		if atom.Op == term.OpMul && slices.Contains(atom.Factors(), b) {
			atoms[i] = term.Int(0)
		}
	}
	a = term.Combine(constant, coefs, atoms)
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

// Rebuild is t.With(args), but that it simplifies the library's operators too.
func Rebuild(t *term.Term, args []*term.Term) *term.Term {
	switch {
	case slices.Equal(t.Args, args):
		return t
	case isCall(t, "FloorDiv"):
		return FloorDiv(args[0], args[1])
	case isCall(t, "Pow"):
		return Power(args[0], args[1])
	case isCall(t, "BitAnd"):
		return BitAnd(args[0], args[1])
	}
	return t.With(args)
}

func isCall(t *term.Term, name string) bool { return t.Op == term.OpCall && t.Func == Named(name).Func }

// IsProduct reports whether a term is a product, as the library or as a term spells it.
func IsProduct(t *term.Term) bool { return t.Op == term.OpMul || isCall(t, "Mul") }

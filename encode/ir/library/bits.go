package library

import (
	"cmp"
	"math/big"
	"slices"

	"asbefore/encode/ir/term"
)

// Of the bitwise operators, terms have only &, since a | b is a + b - (a & b) and a ^ b is a + b - 2 * (a & b).
// Provers know little of it, so it is stated by arithmetic wherever the form of its operands allows.

// BitAnd is a & b.
func BitAnd(a, b *term.Term) *term.Term {
	if a.IsConst() || !b.IsConst() && term.Compare(a, b) > 0 {
		a, b = b, a
	}
	switch {
	case a == b:
		return a
	case b.IsConst():
		return masked(a, b.Int)
	}
	if made := byForm(a, b); made != nil {
		return made
	}
	return cmp.Or(multipliedOut(a, b), Call("BitAnd", a, b))
}

// byForm is a & b where the form of either tells where its ones are, or nil.
func byForm(a, b *term.Term) *term.Term {
	for _, rule := range []func(a, mask *term.Term) *term.Term{byChosenMask, byShiftedMask, byMaskOfPower} {
		if made := rule(a, b); made != nil {
			return made
		}
		if made := rule(b, a); made != nil {
			return made
		}
	}
	return nil
}

func bit(i int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(i)) }

// masked is a & mask. Each run of ones picks out a field by division.
func masked(a *term.Term, mask *big.Int) *term.Term {
	if mask.Sign() < 0 {
		return term.Sub(a, masked(a, new(big.Int).Not(mask)))
	}
	sum := term.Int(0)
	for low := 0; low < mask.BitLen(); low++ {
		high := low
		for mask.Bit(high) == 1 {
			high++
		}
		sum = term.Add(sum, term.Mul(term.BigInt(bit(low)), term.Mod(term.Div(a, bit(low)), bit(high-low))))
		low = high
	}
	return sum
}

// byChosenMask is a & mask where the mask is one of two constants, or nil.
func byChosenMask(a, mask *term.Term) *term.Term {
	_, _, atoms := mask.Linear()
	choice := atoms[0]
	if len(atoms) > 1 || choice.Op != term.OpIte || !choice.Args[1].IsConst() || !choice.Args[2].IsConst() {
		return nil
	}
	with := func(value *term.Term) *term.Term { return BitAnd(a, term.Subst{choice: value}.Apply(mask)) }
	return term.Ite(choice.Args[0], with(choice.Args[1]), with(choice.Args[2]))
}

// byShiftedMask is a & mask where the mask ends in some zeros, or nil. Then (x << n) & a is (x & (a >> n)) << n.
func byShiftedMask(a, mask *term.Term) *term.Term {
	constant, coefs, atoms := withoutRemainders(mask).Linear()
	common := new(big.Int).Set(constant)
	for _, coef := range coefs {
		common.Or(common, coef)
	}
	if common.TrailingZeroBits() == 0 {
		return nil
	}
	scale := bit(int(common.TrailingZeroBits()))
	shifted := term.Div(term.Combine(constant, coefs, atoms), scale)
	if direct := term.Div(mask, scale); term.Mul(direct, term.BigInt(scale)) == mask {
		shifted = direct // with its remainders, whose bounds are known
	}
	return term.Mul(term.BigInt(scale), BitAnd(shifted, term.Div(a, scale)))
}

// withoutRemainders spells each x % m in a sum as x - m * (x // m), which shows the zeros of x & ~7.
func withoutRemainders(t *term.Term) *term.Term {
	constant, coefs, atoms := t.Linear()
	atoms = slices.Clone(atoms)
	for i, atom := range atoms {
		if atom.Op == term.OpMod {
			atoms[i] = term.Sub(atom.Args[0], term.Mul(term.BigInt(atom.Int), term.Div(atom.Args[0], atom.Int)))
		}
	}
	return term.Combine(constant, coefs, atoms)
}

func isPowerOfTwo(t *term.Term) bool { return isCall(t, "Pow") && t.Args[0] == term.Int(2) }

// byMaskOfPower is a & mask where the mask is 1 << n, or one less, or the complement of either. Otherwise it is nil.
func byMaskOfPower(a, mask *term.Term) *term.Term {
	_, _, atoms := mask.Linear()
	power := atoms[0]
	if !isPowerOfTwo(power) {
		return nil
	}
	single := term.Mul(power, term.Mod(FloorDiv(a, power), big.NewInt(2)))
	switch mask {
	case power:
		return single
	case complement(power):
		return term.Sub(a, single)
	case term.Sub(power, term.Int(1)):
		return FloorMod(a, power)
	case term.Neg(power):
		return term.Sub(a, FloorMod(a, power))
	}
	return nil
}

func complement(t *term.Term) *term.Term { return term.Sub(term.Int(-1), t) }

// A formula of &, |, ^ and ~ is a sum of conjunctions of its operands, in just one way. Each bit of it is the same
// polynomial in the operands' bits, so the & of two formulas is the product of their sums.

// mostOperands bounds the operands of a formula that is multiplied out.
const mostOperands = 4

// conjuncts returns the operands of nested calls of BitAnd.
func conjuncts(t *term.Term) []*term.Term {
	if !isCall(t, "BitAnd") {
		return []*term.Term{t}
	}
	return slices.Concat(conjuncts(t.Args[0]), conjuncts(t.Args[1]))
}

// monomial is a multiple of the & of some operands. With none, that is -1: all ones.
type monomial struct {
	coef     *big.Int
	operands []*term.Term
}

func ordered(operands ...[]*term.Term) []*term.Term {
	return slices.Compact(slices.SortedFunc(slices.Values(slices.Concat(operands...)), term.Compare))
}

// asFormula returns an int as a sum whose bits never carry into each other, and the operands of that sum.
func asFormula(t *term.Term) (sum []monomial, operands []*term.Term) {
	constant, coefs, atoms := t.Linear()
	sum = []monomial{{coef: new(big.Int).Neg(constant)}}
	for i, atom := range atoms {
		sum, operands = append(sum, monomial{coefs[i], conjuncts(atom)}), ordered(operands, conjuncts(atom))
	}
	if len(operands) > mostOperands || carries(sum, operands) {
		return []monomial{{big.NewInt(1), []*term.Term{t}}}, []*term.Term{t}
	}
	return sum, operands
}

// carries reports whether some bits of the operands make a sum anything but 0 or 1.
func carries(sum []monomial, operands []*term.Term) bool {
	for ones := range 1 << len(operands) {
		isZero := func(operand *term.Term) bool { return ones>>slices.Index(operands, operand)&1 == 0 }
		total := new(big.Int)
		for _, m := range sum {
			if !slices.ContainsFunc(m.operands, isZero) {
				total.Add(total, m.coef)
			}
		}
		if total.Sign() < 0 || total.BitLen() > 1 {
			return true
		}
	}
	return false
}

// multipliedOut is a & b where either is a formula, or nil.
func multipliedOut(a, b *term.Term) *term.Term {
	x, ofA := asFormula(a)
	y, ofB := asFormula(b)
	if len(ofA) == 1 && ofA[0] == a && len(ofB) == 1 && ofB[0] == b || len(ordered(ofA, ofB)) > mostOperands {
		return nil
	}
	product := term.Int(0)
	for _, m := range x {
		for _, n := range y {
			coef := term.BigInt(new(big.Int).Mul(m.coef, n.coef))
			product = term.Add(product, term.Mul(coef, conjunction(ordered(m.operands, n.operands))))
		}
	}
	return product
}

// conjunction is the & of some operands, none of which is a formula.
func conjunction(operands []*term.Term) *term.Term {
	if len(operands) == 0 {
		return term.Int(-1)
	}
	if len(operands) == 2 && !operands[0].IsConst() && !operands[1].IsConst() {
		if made := byForm(operands[0], operands[1]); made != nil {
			return made
		}
	}
	all := operands[0]
	for _, operand := range operands[1:] {
		all = Call("BitAnd", all, operand)
	}
	return all
}

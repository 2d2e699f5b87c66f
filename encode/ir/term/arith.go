package term

import (
	"maps"
	"math/big"
	"slices"
)

var (
	zero     = new(big.Int)
	one      = big.NewInt(1)
	minusOne = big.NewInt(-1)
)

// Int returns an integer constant.
func Int(n int64) *Term { return BigInt(big.NewInt(n)) }

// BigInt returns an integer constant, and keeps n.
func BigInt(n *big.Int) *Term { return intern(Term{Op: OpInt, Sort: IntSort, Int: n}) }

// Small returns the value of an integer constant that fits 32 bits.
func (t *Term) Small() (int, bool) {
	if t.Op != OpInt || t.Int.BitLen() > 31 {
		return 0, false
	}
	return int(t.Int.Int64()), true
}

// Linear returns an int as a constant plus a combination of atoms.
func (t *Term) Linear() (constant *big.Int, coefs []*big.Int, atoms []*Term) {
	if t.Op == OpInt || t.Op == OpSum {
		return t.Int, t.Coefs, t.Args
	}
	return zero, []*big.Int{one}, []*Term{t}
}

// Combine returns constant + the sum of coefs[i] * parts[i].
func Combine(constant *big.Int, coefs []*big.Int, parts []*Term) *Term {
	sum := Term{Op: OpSum, Sort: IntSort, Int: new(big.Int).Set(constant)}
	weights := map[*Term]*big.Int{}
	for i, part := range parts {
		c, inner, atoms := part.Linear()
		sum.Int.Add(sum.Int, new(big.Int).Mul(c, coefs[i]))
		for j, atom := range atoms {
			if weights[atom] == nil {
				weights[atom] = new(big.Int)
			}
			weights[atom].Add(weights[atom], new(big.Int).Mul(inner[j], coefs[i]))
		}
	}
	for _, atom := range slices.SortedFunc(maps.Keys(weights), Compare) {
		if weights[atom].Sign() != 0 {
			sum.Args, sum.Coefs = append(sum.Args, atom), append(sum.Coefs, weights[atom])
		}
	}
	switch {
	case len(sum.Args) == 0:
		return BigInt(sum.Int)
	case len(sum.Args) == 1 && sum.Int.Sign() == 0 && sum.Coefs[0].Cmp(one) == 0:
		return sum.Args[0]
	}
	return intern(sum)
}

// Add is a + b.
func Add(a, b *Term) *Term { return Combine(zero, []*big.Int{one, one}, []*Term{a, b}) }

// Sub is a - b.
func Sub(a, b *Term) *Term { return Combine(zero, []*big.Int{one, minusOne}, []*Term{a, b}) }

// Neg is -a.
func Neg(a *Term) *Term { return scale(minusOne, a) }

func scale(c *big.Int, a *Term) *Term { return Combine(zero, []*big.Int{c}, []*Term{a}) }

// mostMonomials bounds how far a product of sums is multiplied out.
const mostMonomials = 24

// Mul is a * b, multiplied out into a sum of ordered products.
func Mul(a, b *Term) *Term {
	ca, coefsA, atomsA := a.Linear()
	cb, coefsB, atomsB := b.Linear()
	if len(atomsA)*len(atomsB) > mostMonomials {
		return monomial(a, b)
	}
	product := Add(scale(ca, b), scale(cb, Sub(a, BigInt(ca))))
	for i, x := range atomsA {
		for j, y := range atomsB {
			product = Add(product, scale(new(big.Int).Mul(coefsA[i], coefsB[j]), monomial(x, y)))
		}
	}
	return product
}

func monomial(a, b *Term) *Term {
	factors := append(a.Factors(), b.Factors()...)
	slices.SortFunc(factors, Compare)
	product := factors[0]
	for _, factor := range factors[1:] {
		product = node(OpMul, IntSort, product, factor)
	}
	return product
}

// Factors returns the ints of which a term is the product.
func (t *Term) Factors() []*Term {
	if t.Op != OpMul {
		return []*Term{t}
	}
	return append(t.Args[0].Factors(), t.Args[1])
}

// splitBy writes a as d*whole + rest, moving into whole what d plainly divides.
func splitBy(a *Term, d *big.Int) (whole, rest *Term) {
	c, coefs, atoms := a.Linear()
	quotients := make([]*big.Int, len(coefs))
	for i, coef := range coefs {
		quotients[i] = zero
		if new(big.Int).Mod(coef, d).Sign() == 0 {
			quotients[i] = new(big.Int).Div(coef, d)
		}
	}
	whole = Combine(new(big.Int).Div(c, d), quotients, atoms)
	return whole, Sub(a, scale(d, whole))
}

// splitFields writes a as unit*high + low, where unit divides d and low is below unit, as in a word of bit fields.
// The unit is nil if there is none but 1.
func splitFields(a *Term, d *big.Int) (unit *big.Int, high, low *Term) {
	_, coefs, _ := a.Linear()
	for _, coef := range coefs {
		if unit = new(big.Int).GCD(nil, nil, coef, d); unit.Cmp(one) != 0 {
			if high, low = splitBy(a, unit); low.isBelow(unit) {
				return unit, high, low
			}
		}
	}
	return nil, nil, nil
}

func (t *Term) isBelow(d *big.Int) bool {
	return t.lo != nil && t.hi != nil && t.lo.Sign() >= 0 && t.hi.Cmp(d) < 0
}

// Div is a divided by a positive constant, rounded down.
func Div(a *Term, d *big.Int) *Term {
	whole, rest := splitBy(a, d)
	switch {
	case rest.isBelow(d):
		return whole
	case rest.Op == OpMod && new(big.Int).Mod(rest.Int, d).Sign() == 0:
		return Add(whole, Mod(Div(rest.Args[0], d), new(big.Int).Div(rest.Int, d)))
	case rest.Op == OpDiv:
		return Add(whole, Div(rest.Args[0], new(big.Int).Mul(rest.Int, d)))
	}
	if unit, high, _ := splitFields(rest, d); unit != nil {
		return Add(whole, Div(high, new(big.Int).Div(d, unit)))
	}
	return Add(whole, intern(Term{Op: OpDiv, Sort: IntSort, Args: []*Term{rest}, Int: d}))
}

// Mod is the remainder of Div.
func Mod(a *Term, d *big.Int) *Term {
	_, rest := splitBy(a, d)
	if rest.isBelow(d) {
		return rest
	}
	if unit, high, low := splitFields(rest, d); unit != nil {
		return Add(scale(unit, Mod(high, new(big.Int).Div(d, unit))), low)
	}
	c, coefs, atoms := rest.Linear()
	for i, atom := range atoms {
		if atom.Op == OpMod && new(big.Int).Mod(atom.Int, d).Sign() == 0 { // an inner remainder changes nothing
			atoms = slices.Clone(atoms)
			atoms[i] = atom.Args[0]
			return Mod(Combine(c, coefs, atoms), d)
		}
	}
	return intern(Term{Op: OpMod, Sort: IntSort, Args: []*Term{rest}, Int: d})
}

// Le is a <= b.
func Le(a, b *Term) *Term {
	d := Sub(b, a)
	switch {
	case d.lo != nil && d.lo.Sign() >= 0:
		return True
	case d.hi != nil && d.hi.Sign() < 0:
		return False
	}
	if _, coefs, _ := d.Linear(); coefs[0].Sign() < 0 {
		return Not(node(OpNonNeg, BoolSort, Sub(Int(-1), d)))
	}
	return node(OpNonNeg, BoolSort, d)
}

// Lt is a < b.
func Lt(a, b *Term) *Term { return Not(Le(b, a)) }

func intEq(a, b *Term) *Term {
	d := Sub(a, b)
	c, coefs, _ := d.Linear()
	switch {
	case len(coefs) == 0:
		return Bool(c.Sign() == 0)
	case d.lo != nil && d.lo.Sign() > 0, d.hi != nil && d.hi.Sign() < 0:
		return False
	case coefs[0].Sign() < 0:
		return intEq(b, a)
	}
	return node(OpEq, BoolSort, Sub(d, BigInt(c)), Neg(BigInt(c)))
}

// Equated returns the two ints that an equation of the form a - b == 0 compares, or else nil. A solver takes them for
// one term at once only if it is told a == b, and until then may go on instantiating a quantifier on each.
func (t *Term) Equated() (a, b *Term) {
	if t.Op != OpEq || t.Args[1] != Int(0) || len(t.Args[0].Coefs) != 2 {
		return nil, nil
	}
	if a, b = t.Args[0].Args[0], t.Args[0].Args[1]; t.Args[0] != Sub(a, b) {
		return nil, nil
	}
	return a, b
}

// bounds returns what the form of an int says of its range. Nil is no bound.
func (t *Term) bounds() (lo, hi *big.Int) {
	switch {
	case t.Op == OpInt:
		return t.Int, t.Int
	case t.Op == OpLen:
		return zero, nil
	case t.Op == OpMod:
		return zero, new(big.Int).Sub(t.Int, one)
	case t.Op == OpDiv:
		return both(t.Args[0].lo, t.Int, (*big.Int).Div), both(t.Args[0].hi, t.Int, (*big.Int).Div)
	case t.Op == OpIte && t.Sort == IntSort:
		a, b := t.Args[1], t.Args[2]
		return both(a.lo, b.lo, extreme(-1)), both(a.hi, b.hi, extreme(1))
	case t.Op == OpSum:
		lo, hi = t.Int, t.Int
		for i, atom := range t.Args {
			least, most := both(atom.lo, t.Coefs[i], (*big.Int).Mul), both(atom.hi, t.Coefs[i], (*big.Int).Mul)
			if t.Coefs[i].Sign() < 0 {
				least, most = most, least
			}
			lo, hi = both(lo, least, (*big.Int).Add), both(hi, most, (*big.Int).Add)
		}
	}
	return lo, hi
}

func both(a, b *big.Int, f func(z, a, b *big.Int) *big.Int) *big.Int {
	if a == nil || b == nil {
		return nil
	}
	return f(new(big.Int), a, b)
}

func extreme(sign int) func(z, a, b *big.Int) *big.Int {
	return func(_, a, b *big.Int) *big.Int {
		if a.Cmp(b) == sign {
			return a
		}
		return b
	}
}

// Range returns the least and the greatest value that an int's form allows, if both fit 32 bits.
func (t *Term) Range() (lo, hi int, ok bool) {
	if t.lo == nil || t.hi == nil {
		return 0, 0, false
	}
	lo, fits := BigInt(t.lo).Small()
	hi, ok = BigInt(t.hi).Small()
	return lo, hi, ok && fits
}

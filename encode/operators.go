package encode

import (
	"math/big"
	"slices"

	"asbefore/encode/ir/library"
	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// operators gives each binary operator's sign, and its name in the operator module.
var operators = map[pyast.Operator][2]string{
	pyast.Add: {"+", "add"}, pyast.Sub: {"-", "sub"}, pyast.Mult: {"*", "mul"}, pyast.MatMult: {"@", "matmul"}, pyast.Div: {"/", "truediv"},
	pyast.FloorDiv: {"//", "floordiv"}, pyast.Mod: {"%", "mod"}, pyast.Pow: {"**", "pow"}, pyast.LShift: {"<<", "lshift"},
	pyast.RShift: {">>", "rshift"}, pyast.BitAnd: {"&", "and"}, pyast.BitOr: {"|", "or"}, pyast.BitXor: {"^", "xor"},
}

// pairCases runs f on each combination of the members of two unions. Against a dynamic operand, the members do not matter.
func (l *lowerer) pairCases(a, b Value, f func(a, b Value) Value) Value {
	if l.typeOf(a).Kind == types.Unknown || l.typeOf(b).Kind == types.Unknown {
		return f(l.resolve(a), l.resolve(b))
	}
	return l.cases(a, func(a Value) Value { return l.cases(b, func(b Value) Value { return f(a, b) }) })
}

func (l *lowerer) binary(op pyast.Operator, a, b Value) Value {
	return l.pairCases(a, b, func(a, b Value) Value {
		if result := l.exactBinary(op, a, b); result != nil {
			return result
		}
		return l.perform(pyop.Binary(operators[op][0]), a, b)
	})
}

func (l *lowerer) inPlace(op pyast.Operator, a, b Value) Value {
	return l.pairCases(a, b, func(a, b Value) Value {
		if l.typeOf(a).IsFrozen() && !l.messages { // it has no operator in place, and only an error's wording differs
			return l.binary(op, a, b)
		}
		if !l.typeOf(a).IsMutable() {
			if result := l.exactBinary(op, a, b); result != nil {
				return result
			}
		}
		return l.operate(pyop.InPlace(operators[op][1]), a, b)
	})
}

// exactBinary returns nil where the operation is dynamic.
func (l *lowerer) exactBinary(op pyast.Operator, a, b Value) Value {
	ta, tb := l.typeOf(a), l.typeOf(b)
	switch {
	case ta.Kind == types.Bool && tb.Kind == types.Bool && (op == pyast.BitAnd || op == pyast.BitOr || op == pyast.BitXor):
		x, y := payload(a), payload(b)
		return boolean(map[pyast.Operator]*term.Term{pyast.BitAnd: term.And(x, y), pyast.BitOr: term.Or(x, y), pyast.BitXor: term.Not(term.Eq(x, y))}[op])
	case ta.Is(types.Bool, types.Int) && tb.Is(types.Bool, types.Int):
		if result := l.intBinary(op, intOf(a), intOf(b)); result != nil {
			return result
		}
	case ta.Kind == types.Str && op == pyast.Mod:
		if result := l.percentFormat(a, b); result != nil {
			return result
		}
		return l.applyModel(pyop.Binary("%"), positional(a, b))
	case ta.Kind == types.FixedTuple && tb.Kind == types.FixedTuple && op == pyast.Add:
		return tuple(slices.Concat(a.(compound).items, b.(compound).items)...)
	}
	return l.applyModel(pyop.Binary(operators[op][0]), positional(promote(a), promote(b)))
}

// intOf returns an int or a bool as a number.
func intOf(v Value) *term.Term {
	if v.(Scalar).Type.Kind == types.Bool {
		return term.Ite(payload(v), term.Int(1), term.Int(0))
	}
	return payload(v)
}

// promote turns a bool into the int that arithmetic takes it for.
func promote(v Value) Value {
	if s, ok := v.(Scalar); ok && s.Type.Kind == types.Bool {
		return integer(intOf(s))
	}
	return v
}

// mostShift bounds the constant shifts and powers that are computed.
const mostShift = 4096

func (l *lowerer) intBinary(op pyast.Operator, a, b *term.Term) Value {
	switch op {
	case pyast.Add:
		return integer(term.Add(a, b))
	case pyast.Sub:
		return integer(term.Sub(a, b))
	case pyast.Mult:
		if l.forContract() {
			return integer(spreadProduct(a, b))
		}
		return integer(term.Mul(a, b))
	case pyast.FloorDiv, pyast.Mod:
		l.when(term.Eq(b, term.Int(0)), func() { l.raiseBuiltin("ZeroDivisionError", op.String()) })
		if op == pyast.Mod {
			return integer(floorMod(a, b))
		}
		return integer(floorDiv(a, b))
	case pyast.LShift, pyast.RShift:
		l.when(term.Lt(b, term.Int(0)), func() { l.raiseBuiltin("ValueError", "negative shift count") })
		if op == pyast.LShift {
			return integer(term.Mul(a, power(term.Int(2), b)))
		}
		return integer(floorDiv(a, power(term.Int(2), b)))
	case pyast.BitAnd:
		return integer(bitAnd(a, b))
	case pyast.BitOr:
		return integer(term.Sub(term.Add(a, b), bitAnd(a, b)))
	case pyast.BitXor:
		return integer(term.Sub(term.Add(a, b), term.Mul(term.Int(2), bitAnd(a, b))))
	case pyast.Pow:
		if l.sketching != nil && !b.IsConst() {
			l.when(term.Lt(b, term.Int(0)), func() { l.fail("", "", "may raise an int to a negative power") })
		}
		return l.choose(term.Le(term.Int(0), b), func() Value { return integer(power(a, b)) },
			func() Value { return l.callModel("negative_power", integer(a), integer(b)) })
	}
	return nil
}

func floorDiv(a, b *term.Term) *term.Term {
	switch {
	case !b.IsConst() || b.Int.Sign() == 0:
		return library.Call("FloorDiv", a, b)
	case b.Int.Sign() < 0:
		return floorDiv(term.Neg(a), term.Neg(b))
	}
	return term.Div(a, b.Int)
}

func floorMod(a, b *term.Term) *term.Term {
	if b.IsConst() && b.Int.Sign() > 0 {
		return term.Mod(a, b.Int)
	}
	return term.Sub(a, term.Mul(floorDiv(a, b), b))
}

func power(base, exponent *term.Term) *term.Term {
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
	return library.Call("Pow", base, exponent)
}

// bitAnd is a & b. Against a constant, each run of ones picks out a field by division.
func bitAnd(a, b *term.Term) *term.Term {
	if a.IsConst() || !b.IsConst() && term.Compare(a, b) > 0 {
		a, b = b, a
	}
	switch {
	case a == b:
		return a
	case !b.IsConst():
		return library.Call("BitAnd", a, b)
	case b.Int.Sign() < 0:
		return term.Sub(a, bitAnd(a, term.BigInt(new(big.Int).Not(b.Int))))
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

var unarySigns = map[pyast.Operator]string{pyast.UAdd: "+", pyast.USub: "-", pyast.Invert: "~"}

func (l *lowerer) unary(op pyast.Operator, operand Value) Value {
	return l.cases(operand, func(v Value) Value {
		switch t := l.typeOf(v); {
		case t.Kind == types.Bool && op == pyast.Invert && l.python.Version[1] >= 12: // it warns
		case t.Is(types.Bool, types.Int):
			n := intOf(v)
			return integer(map[pyast.Operator]*term.Term{pyast.UAdd: n, pyast.USub: term.Neg(n), pyast.Invert: term.Sub(term.Int(-1), n)}[op])
		case t.Kind == types.Float && op == pyast.USub:
			return float(term.Sub(term.Int(-1), payload(v)))
		case t.Kind == types.Float && op == pyast.UAdd:
			return v
		}
		return l.perform(pyop.Unary(unarySigns[op]), v)
	})
}

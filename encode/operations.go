package encode

import (
	"slices"

	"asbefore/encode/ir/library"
	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/quantifiers"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// operations does Python's operators, builtins and methods on values. It reads none of the project's statements.
type operations struct {
	*heap
	// runModelBody lowers a model, which is Python and so is the business of the layer above.
	runModelBody func(f *frame, args map[string]Value) Value
}

// operators gives each binary operator's sign, and its name in the operator module.
var operators = map[pyast.Operator][2]string{
	pyast.Add: {"+", "add"}, pyast.Sub: {"-", "sub"}, pyast.Mult: {"*", "mul"},
	pyast.MatMult: {"@", "matmul"}, pyast.Div: {"/", "truediv"},
	pyast.FloorDiv: {"//", "floordiv"}, pyast.Mod: {"%", "mod"},
	pyast.Pow: {"**", "pow"}, pyast.LShift: {"<<", "lshift"},
	pyast.RShift: {">>", "rshift"}, pyast.BitAnd: {"&", "and"}, pyast.BitOr: {"|", "or"}, pyast.BitXor: {"^", "xor"},
}

// pairCases runs f on each combination of the members of two unions. Against a dynamic operand, the members do not
// matter.
func (l *operations) pairCases(a, b Value, f func(a, b Value) Value) Value {
	if l.typeOf(a).Kind == types.Unknown || l.typeOf(b).Kind == types.Unknown {
		return f(l.resolve(a), l.resolve(b))
	}
	return l.cases(a, func(a Value) Value { return l.cases(b, func(b Value) Value { return f(a, b) }) })
}

func (l *operations) binary(op pyast.Operator, a, b Value) Value {
	return l.pairCases(a, b, func(a, b Value) Value {
		if result := l.exactBinary(op, a, b); result != nil {
			return result
		}
		return l.perform(pyop.Binary(operators[op][0]), a, b)
	})
}

func (l *operations) inPlace(op pyast.Operator, a, b Value) Value {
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

// logical gives the operators that make a bool of two bools.
var logical = map[pyast.Operator]func(x, y *term.Term) *term.Term{
	pyast.BitAnd: func(x, y *term.Term) *term.Term { return term.And(x, y) },
	pyast.BitOr:  func(x, y *term.Term) *term.Term { return term.Or(x, y) },
	pyast.BitXor: func(x, y *term.Term) *term.Term { return term.Not(term.Eq(x, y)) },
}

// exactBinary returns nil where the operation is dynamic.
func (l *operations) exactBinary(op pyast.Operator, a, b Value) Value {
	ta, tb := l.typeOf(a), l.typeOf(b)
	switch {
	case ta.Kind == types.Bool && tb.Kind == types.Bool && logical[op] != nil:
		x, y := payload(a), payload(b)
		return Bool(logical[op](x, y))
	case ta.Is(types.Bool, types.Int) && tb.Is(types.Bool, types.Int):
		if result := l.intBinary(op, intOf(a), intOf(b)); result != nil {
			return result
		}
	case ta.Kind == types.Decimal || tb.Kind == types.Decimal:
		return l.decimalOperator(types.DecimalType, operators[op][0], a, b)
	case ta.Kind == types.Str && op == pyast.Mod:
		if result := l.percentFormat(a, b); result != nil {
			return result
		}
		return l.applyModel(pyop.Binary("%"), positional(a, b))
	case ta.Kind == types.FixedTuple && tb.Kind == types.FixedTuple && op == pyast.Add:
		return Tuple(slices.Concat(a.(compound).items, b.(compound).items)...)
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
		return Int(intOf(s))
	}
	return v
}

func (l *operations) intBinary(op pyast.Operator, a, b *term.Term) Value {
	switch op {
	case pyast.Add:
		return Int(term.Add(a, b))
	case pyast.Sub:
		return Int(term.Sub(a, b))
	case pyast.Mult:
		if l.forContract() {
			return Int(quantifiers.Product(a, b))
		}
		return Int(term.Mul(a, b))
	case pyast.FloorDiv, pyast.Mod:
		l.when(term.Eq(b, term.Int(0)), func() { l.raiseBuiltin("ZeroDivisionError", op.String()) })
		if op == pyast.Mod {
			return Int(library.FloorMod(a, b))
		}
		return Int(library.FloorDiv(a, b))
	case pyast.LShift, pyast.RShift:
		l.when(term.Lt(b, term.Int(0)), func() { l.raiseBuiltin("ValueError", "negative shift count") })
		if op == pyast.LShift {
			return Int(term.Mul(a, library.Power(term.Int(2), b)))
		}
		return Int(library.FloorDiv(a, library.Power(term.Int(2), b)))
	case pyast.BitAnd:
		return Int(library.BitAnd(a, b))
	case pyast.BitOr:
		return Int(term.Sub(term.Add(a, b), library.BitAnd(a, b)))
	case pyast.BitXor:
		return Int(term.Sub(term.Add(a, b), term.Mul(term.Int(2), library.BitAnd(a, b))))
	case pyast.Pow:
		if l.symbolic != nil && !b.IsConst() {
			l.when(term.Lt(b, term.Int(0)), func() { l.giveUp("may raise an int to a negative power") })
		}
		return l.choose(term.Le(term.Int(0), b), func() Value { return Int(library.Power(a, b)) },
			func() Value { return l.callModel("negative_power", Int(a), Int(b)) })
	}
	return nil
}

var unarySigns = map[pyast.Operator]string{pyast.UAdd: "+", pyast.USub: "-", pyast.Invert: "~"}

func (l *operations) unary(op pyast.Operator, operand Value) Value {
	return l.cases(operand, func(v Value) Value {
		switch t := l.typeOf(v); {
		case t.Kind == types.Bool && op == pyast.Invert && l.python.Version[1] >= 12: // it warns
		case t.Is(types.Bool, types.Int):
			n := intOf(v)
			return Int(map[pyast.Operator]*term.Term{
				pyast.UAdd: n, pyast.USub: term.Neg(n), pyast.Invert: term.Sub(term.Int(-1), n),
			}[op])
		case t.Kind == types.Decimal && op != pyast.Invert:
			return l.onDecimals(t, pyop.Unary(unarySigns[op]), true, v)
		case t.Kind == types.Float && op == pyast.USub:
			return float(term.Sub(term.Int(-1), payload(v)))
		case t.Kind == types.Float && op == pyast.UAdd:
			return v
		}
		return l.perform(pyop.Unary(unarySigns[op]), v)
	})
}

package encode

import (
	"math/big"
	"regexp"
	"slices"
	"strings"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/effects"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// In the proof of a contract, the operations on a Decimal are pure, and a back end has their laws. They depend on the
// thread's context, so that holds only while the context is the one that Python starts with.

const assumeContext = "the decimal context is the default one: 28 digits, ties to even, and the usual traps"

// mostPlaces bounds the decimal places of a literal, and mostDigits all its digits.
const mostPlaces, mostDigits = 18, 28

// HasDecimals implements types.Premises.
func (p typePremises) HasDecimals() bool { return p.l.hasDecimals() }

func (j *job) hasDecimals() bool {
	return j.takesDeclaredTypes() && j.contextChanger() == nil
}

func (j *job) contextChanger() *project.Module {
	return effects.MayChangeDecimalContext(j.pair.New.Module.Project)
}

// onDecimals does a pure operation whose operands or result are decimals.
func (l *heap) onDecimals(t *types.Type, op pyop.Op, mayFail bool, args ...Value) Value {
	l.reliesOn(assumeContext)
	op, terms := op.In(pyop.OnDecimals), l.boxAll(args...)
	made := term.Pure(op, term.ValSort, terms...)
	if mayFail {
		l.when(term.Fails(op, terms...), func() { l.throw(made) })
	}
	return l.withType(made, t)
}

// asDecimal returns a decimal, or an int as one. It is nil for any other value.
func (l *heap) asDecimal(v Value) Value {
	switch l.typeOf(v).Kind {
	case types.Decimal:
		return v
	case types.Int, types.Bool:
		return l.onDecimals(types.DecimalType, pyop.DecimalOfInt, false, promote(l.resolve(v)))
	}
	return nil
}

var plainNumber = regexp.MustCompile(`^([-+]?\d*)\.?(\d*)$`)

// newDecimal is Decimal(v), for an int, a decimal or a constant text of plain digits. It is nil for any other value.
func (l *heap) newDecimal(v Value) Value {
	text, isText := StringOf(v)
	if !isText {
		return l.asDecimal(v)
	}
	parts := plainNumber.FindStringSubmatch(text)
	if parts == nil || len(parts[2]) > mostPlaces || len(text) > mostDigits {
		return nil
	}
	digits, ok := new(big.Int).SetString(parts[1]+parts[2], 10)
	if !ok || digits.Sign() == 0 && text[0] == '-' {
		return nil
	}
	return l.onDecimals(types.DecimalType, pyop.DecimalOfDigits, false, Int(term.BigInt(digits)), scale(len(parts[2])))
}

// scale is 10 to the power of a number of places.
func scale(places int) Scalar {
	return Int(term.BigInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(places)), nil)))
}

// decimalGlobal returns the value of a global that is a Decimal of a literal, or else nil.
func (l *heap) decimalGlobal(v project.Variable) Value {
	call := v.Call()
	if call == nil || !project.IsExternal(v.Module.Resolve(call.Func()), "decimal.Decimal") || !l.hasDecimals() ||
		!hasPlainArguments(call) || len(call.Args()) != 1 {
		return nil
	}
	if given, ok := v.Module.Literal(call.Args()[0]); ok {
		return l.newDecimal(l.constant(given))
	}
	return nil
}

var (
	decimalToInt   = pyast.Names("int round math.floor math.ceil")
	decimalMethods = pyast.Names("quantize is_finite is_nan")
)

// decimalFunction returns nil unless the call makes a decimal, or is of a builtin on one.
func (l *operations) decimalFunction(name string, given []Argument) Value {
	args, plain := PlainValues(given)
	if !plain || len(args) == 0 || !l.takesDeclaredTypes() {
		return nil
	}
	first := args[0]
	isOnDecimal := l.typeOf(first).Kind == types.Decimal
	switch {
	case name == "decimal.Decimal" && len(args) == 1 && l.hasDecimals():
		return l.newDecimal(l.resolve(first))
	case name == "decimal.Decimal" && l.checks() && !l.hasDecimals():
		l.giveUp("it makes a Decimal, and " + l.contextChanger().Path + " may change the decimal context")
		return Never
	case !isOnDecimal:
	case name == "abs" && len(args) == 1:
		return l.onDecimals(types.DecimalType, pyop.Function(name).Of(1), true, first)
	case decimalToInt[name] && len(args) == 1:
		return l.onDecimals(types.IntType, pyop.Function(name).Of(1), true, first)
	case name == "round" && len(args) == 2:
		if places, ok := smallOf(args[1]); ok && 0 <= places && places <= mostPlaces {
			return l.onDecimals(types.DecimalType, pyop.Quantize("ROUND_HALF_EVEN"), true, first, scale(places))
		}
	}
	return nil
}

// decimalOperator is a binary operator or a comparison of which an operand is a decimal. It is nil if that is dynamic.
func (l *operations) decimalOperator(t *types.Type, sign string, a, b Value) Value {
	isNumber := func(v Value) bool { return l.typeOf(v).Is(types.Decimal, types.Int, types.Bool) }
	if !slices.Contains(strings.Fields("+ - * / == < <="), sign) || !isNumber(a) || !isNumber(b) {
		return nil
	}
	return l.onDecimals(t, pyop.Binary(sign), true, l.asDecimal(a), l.asDecimal(b))
}

func (l *operations) compareDecimals(op pyast.Operator, a, b Value) Value {
	if sign, isMirrored := mirrored[op]; isMirrored {
		return l.decimalOperator(types.BoolType, sign, b, a)
	} else if op != pyast.NotEq {
		return l.decimalOperator(types.BoolType, relations[op], a, b)
	}
	if equal := l.decimalOperator(types.BoolType, "==", a, b); equal != nil {
		return Bool(term.Not(l.truth(equal)))
	}
	return nil
}

// decimalMethod returns nil where the method is dynamic.
func (l *operations) decimalMethod(receiver Value, name string, args []Argument) Value {
	if (name == "is_finite" || name == "is_nan") && len(args) == 0 {
		return l.onDecimals(types.BoolType, pyop.Method(name).Of(0), false, receiver)
	}
	if name != "quantize" || len(args) == 0 || len(args) > 2 || !args[0].IsPositional() {
		return nil
	}
	mode := "ROUND_HALF_EVEN"
	if len(args) == 2 {
		mode, _ = StringOf(args[1].value)
		if !args[1].IsPositional() && args[1].Keyword != "rounding" {
			return nil
		}
	}
	if unit := scaleOf(args[0].value); unit != nil && slices.Contains(pyop.RoundingModes, mode) {
		return l.onDecimals(types.DecimalType, pyop.Quantize(mode), true, receiver, unit)
	}
	return nil
}

// scaleOf returns 10 to the power of a decimal's places, if its term shows them, and else nil.
func scaleOf(v Value) Value {
	s, ok := v.(Scalar)
	switch {
	case !ok || s.Term.Op != term.OpPure:
	case s.Term.Name == pyop.DecimalOfInt.In(pyop.OnDecimals).String():
		return scale(0)
	case s.Term.Name == pyop.DecimalOfDigits.In(pyop.OnDecimals).String():
		return Scalar{types.IntType, s.Term.Args[1]}
	}
	return nil
}

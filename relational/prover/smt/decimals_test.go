package smt

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"asbefore/encode/ir/term"
	"asbefore/internal/python/pyval"
)

// decimalValues stands in for the prelude's values. Its function rounds to 28 digits, from 10 ** -80 to 10 ** 80.
func decimalValues() string {
	place := "1.0"
	for power := 80; power > -80; power-- {
		bound, _ := new(big.Rat).SetString(fmt.Sprint("1e", power))
		unit, _ := new(big.Rat).SetString(fmt.Sprint("1e", power-28))
		place = apply("ite", apply("<", "x", ratio(bound)), ratio(unit), place)
	}
	return "(declare-datatypes ((Val 0)) (((decimal (nan Bool) (value Real)))))\n" +
		"(define-fun last-place ((x Real)) Real " + place + ")\n"
}

var decimalMeanings = map[string]string{
	"times": meanings["times"], "over": meanings["over"],
	"amount": "((a Val)) Real (value a)", "is-no-number": "((a Val)) Bool (nan a)",
	"whole": "((n Int)) Real (to_real (abs n))",
	"kept":  "((x Real)) Real (* (last-place x) (to_real (half-even (/ x (last-place x)))))",
}

func someDecimal(r *rand.Rand) string {
	special := strings.Fields("0 0.00 1 2.5 0.125 2.675 3 9999999999999999999999999999.5 NaN sNaN Inf")
	text := special[r.IntN(len(special))]
	if r.IntN(2) == 0 {
		digits := fmt.Sprint(r.Uint64(), "", r.Uint64())
		text = fmt.Sprint(digits[:1+r.IntN(32)], "e-", r.IntN(30))
	}
	return []string{"", "-"}[r.IntN(2)] + text
}

func decimalValue(text string) string {
	x, isFinite := new(big.Rat).SetString(strings.TrimPrefix(text, "-"))
	if !isFinite {
		x, _ = new(big.Rat).SetString("1e400")
	}
	isNaN := fmt.Sprint(strings.Contains(text, "NaN"))
	return apply("decimal", isNaN, apply("negated", fmt.Sprint(text[0] == '-'), ratio(x)))
}

func TestCPythonObeysTheLawOfEachOperationOnDecimals(t *testing.T) {
	py, r, claims := startPython(t), rand.New(rand.NewPCG(5, 6)), map[string]bool{}
	for _, l := range decimalOperations {
		for range *samples {
			var code, args []string
			for i, tag := range l.operands {
				text := someDecimal(r)
				switch {
				case tag == decimal:
					code, args = append(code, "decimal.Decimal('"+text+"')"), append(args, decimalValue(text))
				case i == 0:
					n := big.NewInt(r.Int64N(2000) - 1000)
					code, args = append(code, n.String()), append(args, number(n))
				default:
					scale := "1" + strings.Repeat("0", r.IntN(4))
					code, args = append(code, scale), append(args, scale)
				}
			}
			const call = "(lambda decimal: str((lambda a0, a1=0: %s)(%s)))(__import__('decimal'))"
			result, err := py.Eval(fmt.Sprintf(call, l.operation, strings.Join(code, ", ")))
			if l.mayFail {
				claims[apply(l.name+"-fails", append(args, fmt.Sprint(err != nil))...)] = true
			} else if err != nil {
				t.Fatal(l.operation, err)
			}
			if err == nil {
				claims[apply(l.name, append(args, decimalResult(l.result, result))...)] = true
			}
		}
	}
	for claim := range generalClaims(decimalLaws, func(r *rand.Rand) float64 { return r.Float64() * 1e6 }) {
		claims[claim] = true
	}
	unrounded := decimalValue("1000000000000000000000000000.1")
	claims[apply("decimal-sum", decimalValue("1e27"), decimalValue("0.1"), unrounded)] = false
	evaluate(t, decimalValues()+realLaws+decimalLaws, decimalMeanings, claims)
}

func decimalResult(tag term.Tag, shown pyval.Value) string {
	text := string(shown.Text)
	if tag == term.TagBool {
		return strings.ToLower(text)
	} else if n, ok := new(big.Int).SetString(text, 10); ok && tag == term.TagInt {
		return number(n)
	}
	return decimalValue(text)
}

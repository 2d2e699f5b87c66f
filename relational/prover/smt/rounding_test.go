package smt

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"asbefore/encode/ir/term"
	"asbefore/internal/proc"
	"asbefore/internal/python"
	"asbefore/internal/python/pyval"
)

var samples = flag.Int("samples", 12, "how many operands to try each law of rounding on")

// meanings define what the laws leave unknown, by the solver's own theory of floats.
var meanings = map[string]string{
	"times": "((x Real) (y Real)) Real (* x y)",
	"over":  "((x Real) (y Real)) Real (ite (= y 0.0) 0.0 (/ x y))",
	"size": "((m Int)) Real (ite (< m 9218868437227405312) (fp.to_real ((_ to_fp 11 53) ((_ int2bv 64) m))) " +
		"(to_real (* (- m 9218868437227405311) " + new(big.Int).Lsh(big.NewInt(1), 1024).String() + ")))",
	"rounded":    "((x Real)) Int (bv2nat (fp.to_ieee_bv ((_ to_fp 11 53) RNE x)))",
	"root":       "((x Real)) Real (fp.to_real (fp.sqrt RNE ((_ to_fp 15 200) RNE x)))",
	"proportion": "((m Int) (n Int)) Real (over (to_real (abs m)) (to_real (abs n)))",
	"quieted": "((a Int)) Int (let ((bits ((_ int2bv 64) (ite (< a 0) (- (- 1) a) a)))) " +
		"(let ((m (bv2nat (bvor bits #x0008000000000000)))) (ite (< a 0) (- (- 1) m) m)))",
}

var declared = regexp.MustCompile(`(?m)^\(declare-(?:fun|const) (\S+) .*`)

// evaluate has Z3 compute claims about constants, with a meaning for each function that the laws declare.
func evaluate(t *testing.T, text string, meanings map[string]string, claims map[string]bool) {
	t.Helper()
	text = declared.ReplaceAllStringFunc(axiom.ReplaceAllString(text, ""), func(line string) string {
		name := declared.FindStringSubmatch(line)[1]
		return apply("define-fun", name, meanings[name])
	})
	order := slices.Sorted(maps.Keys(claims))
	text += "(simplify " + strings.Join(order, ")\n(simplify ") + ")\n"
	cmd := proc.Command(t.Context(), Z3(*z3Flag), "-in")
	cmd.Stdin = strings.NewReader(text)
	said, err := cmd.Output()
	answers := strings.Fields(string(said))
	if err != nil || len(answers) != len(order) {
		t.Fatalf("%v: %.2000s", err, said)
	}
	for i, claim := range order {
		if answers[i] != fmt.Sprint(claims[claim]) {
			t.Errorf("%.400s is %s", claim, answers[i])
		}
	}
}

var edges = []float64{
	0, 0, 1, 1, 2, 0.5, 0.1, 3, 2.5, 2.675, 1e-5, 360, 1 << 49, 1 << 53, 1e17, 5e-324, 1e-323, 0x1p-1022, 0x1p512, 708,
	709.782712893384, 745.2, math.Pi, math.MaxFloat64, math.Inf(1), math.Inf(1), math.NaN(),
}

// someFloat is an edge, its neighbour, a modest number or any bits, of either sign.
func someFloat(r *rand.Rand) float64 {
	f := edges[r.IntN(len(edges))]
	switch r.IntN(6) {
	case 0:
		f = math.Float64frombits(math.Float64bits(f) + uint64(r.IntN(3)) - 1)
	case 1:
		f = math.Float64frombits(r.Uint64())
	case 2:
		f = math.Ldexp(r.Float64(), r.IntN(60)-6)
	}
	return math.Copysign(f, float64(r.IntN(3))-0.5)
}

func someInt(r *rand.Rand) *big.Int {
	n := big.NewInt(int64(r.IntN(5)))
	if r.IntN(2) == 0 {
		return n
	}
	bits := []uint{5, 53, 54, 70, 1023, 1024, 1100}[r.IntN(7)]
	n.Add(n, new(big.Int).Lsh(big.NewInt(1), bits)).Sub(n, big.NewInt(2))
	if bits == 1024 { // around the least int that float() refuses
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), 970))
	}
	return n.Mul(n, big.NewInt(int64(r.IntN(2)*2-1)))
}

func payloadOf(v pyval.Value) string { return NewPrinter().Name(term.FromPython(v).Args[0]) }

// loose are the laws that allow more than one result for some finite operands.
var loose = []string{
	"float-quotient", "float-round-to", "float-power", "sine", "cosine", "exponential", "logarithm", "int-logarithm",
}

func startPython(t *testing.T) *python.Interpreter {
	t.Helper()
	py, err := python.Start(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(py.Close)
	return py
}

func floatMeanings(t *testing.T, py *python.Interpreter) map[string]string {
	t.Helper()
	invalid, err := py.Eval("a0 - a0", pyval.Float(math.Inf(1)))
	if err != nil {
		t.Fatal(err)
	}
	meanings["invalid"] = "() Int " + payloadOf(invalid)
	return meanings
}

func TestCPythonObeysTheLawOfEachOperationOnFloats(t *testing.T) {
	py, r, claims := startPython(t), rand.New(rand.NewPCG(1, 2)), map[string]bool{}
	for _, l := range floatOperations {
		for range *samples {
			var values []pyval.Value
			var args []string
			for i, tag := range l.operands {
				values = append(values, pyval.Float(someFloat(r)))
				if tag == term.TagInt {
					values[i] = pyval.BigInt(someInt(r))
				}
				args = append(args, payloadOf(values[i]))
			}
			claim := func(name, last string) string { return apply(name, append(slices.Clip(args), last)...) }
			result, err := py.Eval(l.operation, values...)
			if raised, fails := errors.AsType[python.RaisedError](err); err != nil && !fails {
				t.Fatal(err)
			} else if l.mayFail && raised != "ZeroDivisionError" {
				claims[claim(l.name+"-fails", fmt.Sprint(fails))] = true
			}
			if err != nil {
				continue
			}
			claims[claim(l.name, payloadOf(result))] = true
			if l.result == term.TagBool {
				claims[claim(l.name, apply("not", payloadOf(result)))] = false
			} else if !slices.Contains(loose, l.name) && !math.IsNaN(result.Float) {
				claims[claim(l.name, apply("+", payloadOf(result), []string{"1", "(- 1)"}[r.IntN(2)]))] = false
			}
		}
	}
	evaluate(t, realLaws+floatLaws, floatMeanings(t, py), claims)
}

var (
	generalLaw = regexp.MustCompile(`\(define-fun (law-of-\S+) \(((?:\(\w+ \w+\) ?)+)\)`)
	parameter  = regexp.MustCompile(`(\w+) (\w+)`)
	// ofConstant are the parameters that describe one float together.
	ofConstant = []string{"c Int", "k Real", "low Real", "high Real"}
)

// generalClaims applies each general law to sample arguments.
func generalClaims(text string, someFloat func(*rand.Rand) float64) map[string]bool {
	r, claims := rand.New(rand.NewPCG(3, 4)), map[string]bool{}
	positive := func() float64 {
		for {
			if f := math.Abs(someFloat(r)); f > 0 && f <= math.MaxFloat64 {
				return f
			}
		}
	}
	for _, law := range generalLaw.FindAllStringSubmatch(text, -1) {
		for range 4 * *samples {
			args, k := []string(nil), positive()
			for _, param := range parameter.FindAllStringSubmatch(law[2], -1) {
				f := []float64{k, k, 0, positive()}[r.IntN(4)]
				x, code := new(big.Rat).SetFloat64(f), max(term.FloatCode(f)+int64(r.IntN(3)-1), 0)
				switch {
				case slices.Contains(ofConstant, param[0]):
					args = append(args, describeFloat(k)[slices.Index(ofConstant, param[0])])
				case param[2] == "Int":
					args = append(args, fmt.Sprint(code))
				default: // some quarters of a last place away, or twice that
					x.Mul(x, big.NewRat((1<<55+int64(r.IntN(17)-8))*int64(1+r.IntN(2)), 1<<(55+r.IntN(2))))
					args = append(args, ratio(x))
				}
			}
			// The roots here are only close, and the law is their definition.
			if law[1] != "law-of-root" {
				claims[apply(law[1], args...)] = true
			}
		}
	}
	return claims
}

func TestTheGeneralLawsHoldInTheSolversTheoryOfFloats(t *testing.T) {
	text := realLaws + floatLaws
	evaluate(t, text, floatMeanings(t, startPython(t)), generalClaims(text, someFloat))
}

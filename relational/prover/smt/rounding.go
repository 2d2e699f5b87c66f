package smt

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
)

// This file gives a query the laws of rounded arithmetic. Without them, those operations are unknown functions.

var (
	//go:embed laws/reals.smt2
	realLaws string
	//go:embed laws/floats.smt2
	floatLaws string
	//go:embed laws/decimals.smt2
	decimalLaws string
)

// What the laws take for granted.
const (
	assumeFloats = "floats are IEEE-754 doubles, and each operation rounds to the nearest"
	assumeLibm   = "the C library's sin, cos, exp, log and pow err by less than one unit in the last place"
)

// law ties a pure operation on operands of some types to a predicate of the laws' files.
type law struct {
	operation string
	operands  []term.Tag
	result    term.Tag
	// name is the predicate on the operands and the result. If the operation mayFail, name-fails says when.
	name    string
	mayFail bool
	// assumes is what it takes for granted beyond the format of the numbers.
	assumes string
}

// decimal stands among tags for a Decimal, which has none. A predicate takes the value itself.
const decimal = term.TagNone

var (
	aDecimal = []term.Tag{decimal}
	decimals = []term.Tag{decimal, decimal}
	aFloat   = []term.Tag{term.TagFloat}
	anInt    = []term.Tag{term.TagInt}
	floats   = []term.Tag{term.TagFloat, term.TagFloat}
	ints     = []term.Tag{term.TagInt, term.TagInt}
	floatInt = []term.Tag{term.TagFloat, term.TagInt}
	intFloat = []term.Tag{term.TagInt, term.TagFloat}
)

var floatOperations = []law{
	{"a0 + a1", floats, term.TagFloat, "float-sum", false, ""},
	{"a0 - a1", floats, term.TagFloat, "float-difference", false, ""},
	{"a0 * a1", floats, term.TagFloat, "float-product", false, ""},
	{"a0 / a1", floats, term.TagFloat, "float-ratio", false, ""},
	{"a0 // a1", floats, term.TagFloat, "float-quotient", false, ""},
	{"a0 % a1", floats, term.TagFloat, "float-remainder", false, ""},
	{"a0 / a1", ints, term.TagFloat, "int-ratio", true, ""},
	{"float(a0)", anInt, term.TagFloat, "int-to-float", true, ""},
	{"math.floor(a0)", aFloat, term.TagInt, "float-floor", false, ""},
	{"math.ceil(a0)", aFloat, term.TagInt, "float-ceiling", false, ""},
	{"int(a0)", aFloat, term.TagInt, "float-to-int", false, ""},
	{"round(a0)", aFloat, term.TagInt, "float-round", false, ""},
	{"round(a0, a1)", floatInt, term.TagFloat, "float-round-to", true, ""},
	{"a0.is_integer()", aFloat, term.TagBool, "float-is-integer", false, ""},
	{"a0 == a1", floatInt, term.TagBool, "float-equals-int", false, ""},
	{"a0 == a1", intFloat, term.TagBool, "int-equals-float", false, ""},
	{"a0 < a1", floatInt, term.TagBool, "float-below-int", false, ""},
	{"a0 < a1", intFloat, term.TagBool, "int-below-float", false, ""},
	{"a0 <= a1", floatInt, term.TagBool, "float-up-to-int", false, ""},
	{"a0 <= a1", intFloat, term.TagBool, "int-up-to-float", false, ""},
	{"math.sqrt(a0)", aFloat, term.TagFloat, "square-root", false, ""},
	{"math.sin(a0)", aFloat, term.TagFloat, "sine", false, assumeLibm},
	{"math.cos(a0)", aFloat, term.TagFloat, "cosine", false, assumeLibm},
	{"math.exp(a0)", aFloat, term.TagFloat, "exponential", true, assumeLibm},
	{"math.log(a0)", aFloat, term.TagFloat, "logarithm", false, assumeLibm},
	{"math.log(a0)", anInt, term.TagFloat, "int-logarithm", false, assumeLibm},
	{"a0 ** a1", floatInt, term.TagFloat, "float-power", true, assumeLibm},
}

// decimalOperations are spelled without their context. Whoever lowers one says what it takes for granted.
var decimalOperations = append([]law{
	{pyop.DecimalOfInt.String(), anInt, decimal, "decimal-of-int", false, ""},
	{pyop.DecimalOfDigits.String(), ints, decimal, "decimal-of-digits", false, ""},
	{"a0 + a1", decimals, decimal, "decimal-sum", true, ""},
	{"a0 - a1", decimals, decimal, "decimal-difference", true, ""},
	{"a0 * a1", decimals, decimal, "decimal-product", true, ""},
	{"a0 / a1", decimals, decimal, "decimal-ratio", true, ""},
	{"+a0", aDecimal, decimal, "decimal-plus", true, ""},
	{"-a0", aDecimal, decimal, "decimal-minus", true, ""},
	{"abs(a0)", aDecimal, decimal, "decimal-abs", true, ""},
	{"a0 == a1", decimals, term.TagBool, "decimal-equals", true, ""},
	{"a0 < a1", decimals, term.TagBool, "decimal-below", true, ""},
	{"a0 <= a1", decimals, term.TagBool, "decimal-up-to", true, ""},
	{"bool(a0)", aDecimal, term.TagBool, "decimal-truth", false, ""},
	{"a0.is_nan()", aDecimal, term.TagBool, "decimal-is-nan", false, ""},
	{"a0.is_finite()", aDecimal, term.TagBool, "decimal-is-finite", false, ""},
	{"int(a0)", aDecimal, term.TagInt, "decimal-to-int", true, ""},
	{"math.floor(a0)", aDecimal, term.TagInt, "decimal-floor", true, ""},
	{"math.ceil(a0)", aDecimal, term.TagInt, "decimal-ceiling", true, ""},
	{"round(a0)", aDecimal, term.TagInt, "decimal-round", true, ""},
}, quantizations()...)

func quantizations() (all []law) {
	for _, mode := range pyop.RoundingModes {
		operands := []term.Tag{decimal, term.TagInt}
		all = append(all, law{pyop.Quantize(mode).String(), operands, decimal, "quantize-" + mode, true, ""})
	}
	return all
}

func isOnDecimals(t *term.Term) bool {
	return slices.Equal(t.Operation.Contexts, []string{pyop.OnDecimals})
}

// lawOf returns the law of a term's operation, or nil.
func lawOf(t *term.Term) *law {
	if t.Field != "" || t.Op != term.OpFails && (t.Op != term.OpPure || t.Sort != term.ValSort) {
		return nil
	}
	laws, operation := floatOperations, t.Name
	if isOnDecimals(t) {
		laws, operation = decimalOperations, t.Operation.Code()
	}
	fits := func(arg *term.Term, tag term.Tag) bool {
		return tag == decimal && arg.Sort == term.ValSort || arg.Op == term.OpBox && arg.Tag == tag
	}
	for i, l := range laws {
		if l.operation == operation && slices.EqualFunc(t.Args, l.operands, fits) {
			return &laws[i]
		}
	}
	return nil
}

// Rounds reports whether some operation in the terms has a law.
func Rounds(terms ...*term.Term) bool {
	return slices.ContainsFunc(term.Subterms(terms...), func(t *term.Term) bool { return lawOf(t) != nil })
}

// RoundingAssumes returns what the laws of the terms' operations on floats take for granted.
func RoundingAssumes(terms ...*term.Term) (assumptions []string) {
	for _, t := range term.Subterms(terms...) {
		if l := lawOf(t); l != nil && !isOnDecimals(t) {
			assumptions = append(assumptions, assumeFloats, l.assumes)
		}
	}
	slices.Sort(assumptions)
	return slices.DeleteFunc(slices.Compact(assumptions), func(text string) bool { return text == "" })
}

// Rounding returns the facts about the rounded arithmetic in some terms, and declares the laws that those rest on.
func (p *Printer) Rounding(terms ...*term.Term) (facts []string) {
	all, hasFloats := term.Subterms(terms...), false
	for _, t := range all {
		l := lawOf(t)
		if l == nil {
			continue
		}
		p.include(realLaws)
		if isOnDecimals(t) {
			p.include(decimalLaws)
		} else {
			p.include(floatLaws)
			hasFloats = true
		}
		facts = slices.Concat(facts, []string{p.tie(l, t)}, operandFacts(l, t))
	}
	if facts == nil {
		return nil
	}
	facts = append(facts, constantFacts(all, hasFloats)...)
	slices.Sort(facts)
	return slices.Compact(facts)
}

func (p *Printer) include(text string) {
	if !p.declared[text] {
		p.declared[text] = true
		p.declarations.WriteString(text)
	}
}

// tie states a law for all the uses of the operation that a term applies.
func (p *Printer) tie(l *law, t *term.Term) string {
	var binders, vars, guards, payloads []string
	for i, tag := range l.operands {
		v := fmt.Sprint("a", i)
		binders, vars = append(binders, apply(v, "Val")), append(vars, v)
		guards, payloads = append(guards, hasType(tag, v)), append(payloads, payload(tag, v))
	}
	use := func(t *term.Term) string {
		p.Declare(t.Symbol(), t.Args, t.Sort)
		return apply(t.Symbol(), vars...)
	}
	holdsOf := func(name, last string) string { return apply(name, append(slices.Clip(payloads), last)...) }
	result := use(term.Pure(*t.Operation, term.ValSort, t.Args...))
	body := all(hasType(l.result, result), holdsOf(l.name, payload(l.result, result)))
	patterns := ":pattern (" + result + ")"
	if l.mayFail {
		fails := use(term.Fails(*t.Operation, t.Args...))
		body, patterns = all(holdsOf(l.name+"-fails", fails), anyOf(fails, body)), patterns+" :pattern ("+fails+")"
	}
	return fmt.Sprintf("(forall (%s) (! (=> %s %s) %s))", strings.Join(binders, " "), all(guards...), body, patterns)
}

func hasTag(tag term.Tag, v string) string { return apply("(_ is V"+tag.String()+")", v) }

func hasType(tag term.Tag, v string) string {
	if tag == decimal {
		return "true"
	}
	return hasTag(tag, v)
}

func payload(tag term.Tag, v string) string {
	if tag == decimal {
		return v
	}
	return apply("As"+tag.String(), v)
}

package encode

import (
	"regexp"
	"strings"

	"asbefore/encode/ir/pyop"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// Two dynamic calls are known to be equal only if they are spelled alike. This file gives each call one spelling, so
// that open(path, "r") and open(path, mode="r") become the same operation.

// normalize applies models/signatures.py to a call. It returns the operation's usual name, and the arguments.
func (l *operations) normalize(op pyop.Op, args []Argument) (pyop.Op, []Argument) {
	def := l.models.signatures[op.Selector]
	if def == nil {
		return op, args
	}
	bound, ok := l.bind(def, args)
	if !ok || !l.fitsAll(def, bound) {
		return op, args
	}
	l.usesModel(def, op)
	args = nil
	for _, param := range def.Params() {
		given := bound[param.Name]
		constant, isConstant := constantOf(given)
		switch {
		case param.Kind == pyast.VarPositional:
			args = append(args, positional(given.(compound).items...)...)
		case param.Default == nil:
			args = append(args, Argument{value: given})
		case given == nil || isConstant && constant.String() == syntax.Literal(param.Default).String():
		case param.Kind == pyast.PositionalOnly: // each signature has at most one of these with a default
			args = append(args, Argument{value: given})
		default:
			args = append(args, byKeyword(param.Name, given))
		}
	}
	return l.models.operations[def][0], args
}

var codecs = map[string]string{
	"utf8": "utf-8", "ascii": "ascii", "usascii": "ascii", "latin1": "latin-1", "iso88591": "latin-1",
}

var isCodecName = regexp.MustCompile(`(?i)^(utf[-_]?8|ascii|us-ascii|latin[-_]?1|iso-8859-1)$`).MatchString

// codecOf returns the usual name of a constant codec that Python has built in, or "".
func codecOf(v Value) string {
	name, _ := StringOf(v)
	if !isCodecName(name) {
		return ""
	}
	return codecs[strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name))]
}

// frozenSetOf folds frozenset(...) of constants.
func (l *operations) frozenSetOf(v Value) Value {
	items, ok := constantOf(v)
	if !ok || items.Kind != pyval.KindTuple || !l.typeOf(v).IsKey() || len(items.Items) > 1 && !l.onlySearched() {
		return nil
	}
	made, err := l.python.Eval("frozenset(a0)", items)
	if err != nil {
		return nil
	}
	return l.constant(made)
}

// onlySearched reports whether the expression being lowered is the right operand of in, so that its order cannot show.
func (l *operations) onlySearched() bool {
	test := l.module().Parent(l.site)
	return len(test.Ops()) == 1 && test.FirstOp().IsMembership() && test.FirstComparator() == l.site
}

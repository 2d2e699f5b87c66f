package encode

import (
	"regexp"
	"strings"

	"asbefore/encode/ir/pyop"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python"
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
	return l.models.operations[def][0], respell(def, bound)
}

// byLibrarySignature does the same for any other function of the standard library that is written in Python.
func (l *operations) byLibrarySignature(name string, args []Argument) []Argument {
	if len(args) == 0 || !strings.Contains(name, ".") || l.models.signatures[pyop.Function(name).Selector] != nil {
		return args
	}
	type key string
	def := python.Memo(l.python, key(name), func() *pyast.Node {
		source, err := l.python.Eval("probe.signature(a0)", pyval.Str(name))
		if err != nil {
			return nil
		}
		tree, _, err := l.python.Parse([]byte(string(source.Text)))
		if err != nil {
			return nil
		}
		return tree.FirstOfBody()
	})
	if def == nil {
		return args
	}
	if bound, ok := l.bind(def, args); ok {
		l.reliesOn(AssumeAnnotations)
		return respell(def, bound)
	}
	return args
}

// respell passes by name each argument that has a default, and drops those that equal it.
func respell(def *pyast.Node, bound map[string]Value) (args []Argument) {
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
	return args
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

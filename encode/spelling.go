package encode

import (
	"regexp"
	"slices"
	"strings"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/escape"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// Two dynamic calls meet only if they are spelled alike. This file gives a call one spelling.

// normalize applies models/signatures.py to a call. It returns the operation's usual name, and the arguments.
func (l *lowerer) normalize(op pyop.Op, args []Argument) (pyop.Op, []Argument) {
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

// constructorArguments spells the arguments of a call of a class as its __init__ takes them.
func (l *lowerer) constructorArguments(class *project.Class, args []Argument) []Argument {
	found, certain := class.Lookup("__init__")
	init, ok := found.(*project.Callable)
	if !certain || !ok || class.Kind != project.PlainClass || classes.Defines(class, "__new__") || !classes.DerivesOnlyFrom(class) {
		return args
	}
	spelt, _ := l.canonical(init, slices.Concat(positional(None), args))
	return spelt[1:]
}

// argument evaluates an argument or a keyword of a call. A list display that is only consumed needs no object.
func (l *lowerer) argument(call, n *pyast.Node) Value {
	if flags := l.regexFlags(call, n); flags != nil {
		return flags
	}
	if n.Is(pyast.Keyword) {
		return l.expr(n.Value())
	}
	if escape.OnlyIterates(project.External{Name: externalName(l.frame, call.Func())}) && len(call.Args()) == 1 {
		return l.iterable(n)
	}
	return l.expr(n)
}

// flagsAt gives the position of the flags among the arguments of the functions of re.
var flagsAt = map[string]int{
	"re.compile": 1, "re.match": 2, "re.search": 2, "re.fullmatch": 2, "re.findall": 2, "re.finditer": 2, "re.split": 3, "re.sub": 4,
}

// regexFlags returns the int that an argument stands for, if it is constant flags for a function of re, and else nil.
func (l *lowerer) regexFlags(call, arg *pyast.Node) Value {
	at, takesFlags := flagsAt[externalName(l.frame, call.Func())]
	args := call.Args()
	if arg.Is(pyast.Keyword) {
		takesFlags, arg = takesFlags && arg.ArgName() == "flags", arg.Value()
	} else {
		takesFlags = takesFlags && slices.Index(args, arg) == at && !slices.ContainsFunc(args, syntax.IsStarred)
	}
	if !takesFlags {
		return nil
	}
	var names []string
	arg.Walk(func(n *pyast.Node) bool {
		isUnion := n.Is(pyast.BinOp) && n.Op() == pyast.BitOr
		if !isUnion {
			names = append(names, externalName(l.frame, n))
		}
		return isUnion
	})
	if slices.ContainsFunc(names, func(name string) bool { return !isRegexFlag(name) }) {
		return nil
	}
	flags, err := l.python.Eval("int(" + strings.Join(names, " | ") + ")")
	if err != nil {
		return nil
	}
	return l.constant(flags)
}

var isRegexFlag = regexp.MustCompile(`^re\.([AIMSUX]|ASCII|IGNORECASE|MULTILINE|DOTALL|UNICODE|VERBOSE)$`).MatchString

// keywordsIn returns what ** takes from a local dict whose keys are known, unless one clashes with the call's other keywords.
func (l *lowerer) keywordsIn(call *pyast.Node, v Value) (args []Argument, ok bool) {
	r, local := l.resolve(v).(ref)
	others := slices.DeleteFunc(slices.Clone(call.Keywords()), func(keyword *pyast.Node) bool { return keyword.ArgName() == "" })
	if !local || l.typeOf(r).Kind != types.Dict || len(others) != len(call.Keywords())-1 {
		return nil, false
	}
	o := l.contents(r)
	if !o.fields[0].IsConst() || len(o.fields[0].Args) > mostUnrolled {
		return nil, false
	}
	for _, key := range o.fields[0].Args {
		name, isText := StringOf(dynamic(key))
		if !isText || !syntax.IsIdentifier(name) || slices.ContainsFunc(others, func(keyword *pyast.Node) bool { return keyword.ArgName() == name }) {
			return nil, false
		}
		args = append(args, byKeyword(name, l.typed(term.Get(o.fields[1], key), o.typ.Args[1])))
	}
	return args, true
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
func (l *lowerer) frozenSetOf(v Value) Value {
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
func (l *lowerer) onlySearched() bool {
	test := l.module().Parent(l.site)
	return test.Is(pyast.Compare) && len(test.Ops()) == 1 && test.FirstOp().IsMembership() && test.FirstComparator() == l.site
}

package encode

import (
	"regexp"
	"slices"
	"strings"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/escape"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// Argument is one argument of a call.
type Argument struct {
	pyop.Arg
	value Value
}

func starred(stars int, v Value) Argument     { return Argument{pyop.Arg{Stars: stars}, v} }
func byKeyword(name string, v Value) Argument { return Argument{pyop.Arg{Keyword: name}, v} }

// unzip returns how each argument is passed, and its value.
func unzip(args []Argument) ([]pyop.Arg, []Value) {
	shape, values := make([]pyop.Arg, len(args)), make([]Value, len(args))
	for i, arg := range args {
		shape[i], values[i] = arg.Arg, arg.value
	}
	return shape, values
}

// hasPlainArguments reports whether a call has neither keywords nor stars.
func hasPlainArguments(call *pyast.Node) bool {
	return len(call.Keywords()) == 0 && !slices.ContainsFunc(call.Args(), syntax.IsStarred)
}

func positional(values ...Value) []Argument {
	args := make([]Argument, len(values))
	for i, v := range values {
		args[i].value = v
	}
	return args
}

// PlainValues returns the arguments' values if all are positional.
func PlainValues(args []Argument) ([]Value, bool) {
	values := make([]Value, len(args))
	for i, arg := range args {
		values[i] = arg.value
		if !arg.IsPositional() {
			return nil, false
		}
	}
	return values, true
}

func (l *lowerer) callExpr(n *pyast.Node, awaited bool) Value {
	result := l.getByTest(n)
	if result == nil {
		result = l.specialForm(n)
	}
	if result == nil {
		callee := l.callee(n.Func())
		args := l.arguments(n)
		l.callSites.checkArguments(l.heap, n, callee, args)
		result = l.inlineCoroutine(callee, args, awaited)
		if result != nil {
			return result
		}
		result = l.called(callee, args)
	}
	if awaited {
		return l.perform(pyop.Await, result)
	}
	return result
}

// arguments evaluates a call's arguments. One with a star is taken apart before the next is evaluated,
// unless it is the only positional one: that waits for the keywords.
func (l *lowerer) arguments(call *pyast.Node) (args []Argument) {
	given, keywords := call.Args(), call.Keywords()
	for _, n := range given {
		if !syntax.IsStarred(n) {
			args = append(args, Argument{value: l.argument(call, n)})
			continue
		}
		v := l.iterable(n.Value())
		whole, isCompound := v.(compound)
		switch t := l.typeOf(v); {
		case isCompound && whole.isTuple():
			args = append(args, positional(whole.items...)...)
		case t.Kind == types.Str || len(given) == 1 && (len(keywords) > 0 || !t.IsSequence()):
			args = append(args, starred(1, v))
		case t.IsSequence():
			args = append(args, starred(1, l.items(v)))
		default:
			args = append(args, starred(1, l.perform(pyop.Spread, v)))
		}
	}
	for i, keyword := range keywords {
		v := l.argument(call, keyword)
		if name := keyword.ArgName(); name != "" {
			args = append(args, byKeyword(name, v))
			continue
		}
		switch spread, known := l.keywordsIn(call, v); {
		case known:
			args = append(args, spread...)
		case i < len(keywords)-1:
			args = append(args, starred(2, l.perform(pyop.Function("dict").With(pyop.Arg{Stars: 2}), v)))
		default:
			args = append(args, starred(2, v))
		}
	}
	return args
}

func (l *lowerer) call(callee Value, args []Argument) Value {
	if l.st.dead {
		return Never
	}
	var result Value
	switch f := l.resolve(callee).(type) {
	case intrinsic:
		values, _ := PlainValues(args)
		return intrinsics[f](l.operations, values)
	case Callee:
		return f.Call(args)
	case closure:
		result = l.callClosure(f, args, false)
		if result == nil {
			l.makeOpaque(f.node)
		}
	case compound:
		if f.kind == types.Method && f.callable != nil {
			return l.callProject(f.callable, f.items[0], args)
		}
		if f.kind == types.Method && (f.name == "operator.itemgetter" || f.name == "operator.attrgetter") {
			return l.callGetter(f, args)
		}
		if f.kind == types.Method && f.name == "functools.partial" {
			return l.call(f.items[0], slices.Concat(positional(f.items[1:]...), args))
		}
		if f.kind == types.Method {
			return l.callBuiltinMethod(f.items[0], f.name, args)
		}
	case static:
		switch of := f.of.(type) {
		case *project.Callable:
			return l.callProject(of, nil, args)
		case *project.Class:
			return l.construct(of, args)
		case project.External:
			return l.callExternal(of, args)
		}
	}
	if result == nil {
		result = l.callDynamic(callee, args)
	}
	return result
}

// callGetter calls what operator.itemgetter or attrgetter made of constants.
func (l *lowerer) callGetter(getter compound, args []Argument) Value {
	values, plain := PlainValues(args)
	switch {
	case !plain || len(values) != 1:
		return l.box(getter)
	case len(getter.items) > 1:
		items := Tuple()
		for _, index := range getter.items {
			items.items = append(items.items, l.subscript(values[0], index))
		}
		return items
	case getter.name == "operator.itemgetter":
		return l.subscript(values[0], getter.items[0])
	}
	return l.attribute(values[0], word(getter.items[0]))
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
	"re.compile": 1, "re.match": 2, "re.search": 2, "re.fullmatch": 2, "re.findall": 2,
	"re.finditer": 2, "re.split": 3, "re.sub": 4,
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

// keywordsIn returns what ** takes from a local dict whose keys are known, unless one clashes with the call's other
// keywords.
func (l *lowerer) keywordsIn(call *pyast.Node, v Value) (args []Argument, ok bool) {
	r, local := l.resolve(v).(ref)
	isStarred := func(keyword *pyast.Node) bool { return keyword.ArgName() == "" }
	others := slices.DeleteFunc(slices.Clone(call.Keywords()), isStarred)
	if !local || l.typeOf(r).Kind != types.Dict || len(others) != len(call.Keywords())-1 {
		return nil, false
	}
	o := l.contents(r)
	if !o.fields[0].IsConst() || len(o.fields[0].Args) > mostUnrolled {
		return nil, false
	}
	for _, key := range o.fields[0].Args {
		name, isText := StringOf(dynamic(key))
		clashes := func(keyword *pyast.Node) bool { return keyword.ArgName() == name }
		if !isText || !syntax.IsIdentifier(name) || slices.ContainsFunc(others, clashes) {
			return nil, false
		}
		args = append(args, byKeyword(name, l.withType(term.Get(o.fields[1], key), o.typ.Args[1])))
	}
	return args, true
}

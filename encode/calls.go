package encode

import (
	"slices"

	"asbefore/encode/ir/pyop"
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
		if values[i] = arg.value; !arg.IsPositional() {
			return nil, false
		}
	}
	return values, true
}

func (l *lowerer) callExpr(n *pyast.Node, awaited bool) Value {
	result := l.specialForm(n)
	if result == nil {
		callee := l.expr(n.Func())
		args := l.arguments(n)
		l.see(n, callee, args)
		if result = l.inlineCoroutine(callee, args, awaited); result != nil {
			return result
		}
		result = l.call(callee, args)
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
		case isCompound && l.isTuple(whole):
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
		return intrinsics[f](l, values)
	case Callee:
		return f.Call(args)
	case closure:
		if result = l.callClosure(f, args, false); result == nil {
			l.makeOpaque(f.node)
		}
	case compound:
		if f.kind == types.Method && f.callable != nil {
			return l.callProject(f.callable, f.items[0], args)
		}
		if f.kind == types.Method && (f.name == "operator.itemgetter" || f.name == "operator.attrgetter") {
			return l.callGetter(f, args)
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

// callGetter calls what operator.itemgetter or attrgetter made of one constant.
func (l *lowerer) callGetter(getter compound, args []Argument) Value {
	values, plain := PlainValues(args)
	switch {
	case !plain || len(values) != 1:
		return l.box(getter)
	case getter.name == "operator.itemgetter":
		return l.subscript(values[0], getter.items[0])
	}
	return l.attribute(values[0], word(getter.items[0]))
}

// callDynamic makes a call one operation. Its contexts tell it from the same call made from another frame.
func (l *lowerer) callDynamic(callee Value, args []Argument, contexts ...string) Value {
	shape, values := unzip(args)
	return l.perform(pyop.Call.With(shape...).In(contexts...), slices.Insert(values, 0, callee)...)
}

func (l *lowerer) callMethod(receiver Value, name string, args ...Value) Value {
	return l.callBuiltinMethod(receiver, name, positional(args...))
}

func (l *lowerer) callBuiltinMethod(receiver Value, name string, args []Argument) Value {
	if l.st.dead {
		return Never
	}
	if result := l.builtinMethod(receiver, name, args); result != nil {
		return result
	}
	if result := l.getFromCopy(receiver, name, args); result != nil {
		return result
	}
	_, args = l.normalize(pyop.Method(name), slices.Concat(positional(receiver), args))
	shape, values := unzip(args[1:])
	if name == "format" || name == "format_map" { // a template can name attributes
		l.mentionCode(l.site)
	}
	return l.perform(pyop.Method(name).With(shape...), slices.Insert(values, 0, receiver)...)
}

// operate applies an operator through its model, or else as a dynamic operation.
func (l *lowerer) operate(op pyop.Op, args ...Value) Value {
	if result := l.applyModel(op, positional(args...)); result != nil {
		return result
	}
	if op.Is(pyop.Item) {
		if result := l.lookUpInCopy(pyop.ItemOfCopy, args[0], args[1]); result != nil {
			return result
		}
	}
	result := l.perform(op, args...)
	if op.Is(pyop.SetItem, pyop.DeleteItem) { // these are statements
		return None
	}
	return result
}

// bind gives arguments to a def's parameters. It reports false where they do not plainly fit.
// Parameters that are left to their defaults are absent.
func (l *lowerer) bind(def *pyast.Node, args []Argument) (map[string]Value, bool) {
	params, bound := def.Params(), map[string]Value{}
	var extra []Value
	var named []Argument
	for i, arg := range args {
		name := arg.Keyword
		at := slices.IndexFunc(params, func(p pyast.Param) bool {
			return p.Name == name && (p.Kind == pyast.Positional || p.Kind == pyast.KeywordOnly)
		})
		switch {
		case arg.IsStarred() || at >= 0 && bound[name] != nil:
			return nil, false
		case at >= 0:
			bound[name] = arg.value
		case name != "":
			named = append(named, arg)
		case i < len(params) && params[i].Kind <= pyast.Positional:
			bound[params[i].Name] = arg.value
		default:
			extra = append(extra, arg.value)
		}
	}
	for _, param := range params {
		switch {
		case param.Kind == pyast.VarPositional:
			bound[param.Name], extra = Tuple(extra...), nil
		case param.Kind == pyast.VarKeyword:
			dict := l.newDict()
			for _, arg := range named {
				l.storeEntry(dict, literal(arg.Keyword), arg.value)
			}
			bound[param.Name], named = dict, nil
		case bound[param.Name] == nil && param.Default == nil:
			return nil, false
		}
	}
	return bound, len(extra)+len(named) == 0
}

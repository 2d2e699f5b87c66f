package encode

import (
	"fmt"
	"slices"
	"strings"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
	"asbefore/internal/regex"
)

// This file does subscripts, unpacking, and the methods of builtin classes.

// callDynamic makes a call one operation. Its contexts tell it from the same call made from another frame.
func (l *operations) callDynamic(callee Value, args []Argument, contexts ...string) Value {
	shape, values := unzip(args)
	return l.perform(pyop.Call.With(shape...).In(contexts...), slices.Insert(values, 0, callee)...)
}

func (l *operations) callMethod(receiver Value, name string, args ...Value) Value {
	return l.callBuiltinMethod(receiver, name, positional(args...))
}

func (l *operations) callBuiltinMethod(receiver Value, name string, args []Argument) Value {
	if l.st.dead {
		return Never
	}
	isPattern := l.typeOf(receiver).Kind == types.Pattern
	if isPattern {
		receiver = l.scanningPattern(receiver, name, args)
	}
	if result := l.builtinMethod(receiver, name, args); result != nil {
		return result
	}
	if isPattern && slices.Contains(matchMethods, regex.Method(name)) {
		return l.matchUnknown(receiver, name, args)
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
func (l *operations) operate(op pyop.Op, args ...Value) Value {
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
func (l *operations) bind(def *pyast.Node, args []Argument) (map[string]Value, bool) {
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

var dictViews = pyast.Names("keys values items")

// builtinMethod returns nil where a method of a builtin class is dynamic.
func (l *operations) builtinMethod(receiver Value, name string, args []Argument) Value {
	receiver = l.resolve(receiver)
	switch t := l.typeOf(receiver); {
	case t.Kind == types.Decimal:
		return l.decimalMethod(receiver, name, args)
	case t.Kind == types.Record:
		return l.replace(receiver, args)
	case protocolMethods[t.Kind][name]:
		return l.callBuiltinMethod(l.asBuiltin(receiver), name, args)
	case t.Kind == types.Dict && name == "setdefault":
		l.unpinDisplay(args)
	case t.Kind == types.Str && name == "format":
		return l.braceFormat(receiver, args)
	case t.Kind == types.Dict && len(args) == 0 && dictViews[name] && !l.opaque[l.site]:
		return compound{head{kind: types.View, name: name, site: l.site}, []Value{receiver}}
	}
	return l.applyModel(pyop.Method(name), slices.Concat(positional(receiver), args))
}

// hasMethod asks CPython whether a builtin class has a public method.
func (l *operations) hasMethod(k types.Kind, name string) bool {
	if k == types.Decimal {
		return decimalMethods[name]
	}
	class, ok := map[types.Kind]string{
		types.Int: "int", types.Float: "float", types.Str: "str", types.Bytes: "bytes",
		types.Tuple: "tuple", types.FixedTuple: "tuple", types.List: "list",
		types.ByteArray: "bytearray", types.Dict: "dict", types.Set: "set", types.FrozenSet: "frozenset",
		types.Pattern: "re.Pattern", types.Match: "re.Match",
	}[k]
	if protocolMethods[k][name] {
		return true
	}
	type question struct{ class, name string }
	return ok && !strings.HasPrefix(name, "_") && python.Memo(l.python, question{class, name}, func() bool {
		answer, err := l.python.Eval("callable(getattr("+class+", a0, None))", pyval.Str(name))
		return err == nil && answer.Int.Sign() != 0
	})
}

// replace is dataclasses.replace, or a named tuple's _replace.
func (l *operations) replace(v Value, args []Argument) Value {
	record, ok := l.resolve(v).(compound)
	if !ok || slices.ContainsFunc(args, func(arg Argument) bool { return arg.Keyword == "" }) {
		return nil
	}
	return l.fillRecord(record.class, slices.Clone(record.items), args)
}

// fillRecord makes a record from arguments, which replace the fields given. It returns nil where they do not fit.
func (l *operations) fillRecord(class *project.Class, fields []Value, args []Argument) Value {
	given := make([]bool, len(fields))
	for i, arg := range args {
		if !arg.IsPositional() {
			i = slices.IndexFunc(class.Fields, func(f project.Field) bool { return f.Name == arg.Keyword })
		}
		if i < 0 || i >= len(fields) || given[i] {
			return nil
		}
		fields[i], given[i] = arg.value, true
	}
	for i, field := range class.Fields {
		if fields[i] == nil && field.Default == nil {
			return nil
		} else if fields[i] == nil {
			fields[i] = l.known(field.Default)
		}
	}
	l.noteClass(class)
	return compound{head{kind: types.Record, class: class}, fields}
}

func (l *operations) subscript(owner, index Value) Value {
	if whole, ok := l.resolve(owner).(compound); ok && whole.isTuple() {
		n := len(whole.items)
		if i, ok := smallOf(index); ok && -n <= i && i < n {
			return whole.items[(i+n)%n]
		}
	}
	return l.operate(pyop.Item, owner, index)
}

// unpack splits a value among count targets. The one at index star, if that is not -1, takes a list.
func (l *operations) unpack(v Value, count, star int) []Value {
	parts := l.cases(v, func(v Value) Value {
		whole, isTuple := v.(compound)
		switch {
		case isTuple && whole.isTuple() && star < 0 && len(whole.items) == count:
			return Tuple(whole.items...)
		case l.typeOf(v).Kind == types.Generator && star < 0 && !l.messages:
			v = l.callModel("first_few", v, Int(term.Int(int64(count))))
		case !l.typeOf(v).IsSequence():
			op := pyop.Unpack.Then("(a0, %d, star=%s)", count, pyval.Bool(star >= 0))
			v = l.performAs(types.Of(types.Tuple, types.UnknownType), op, v)
			if !l.st.dead && star < 0 {
				l.assume(term.Eq(l.size(v), term.Int(int64(count))))
			}
		}
		return l.unpackSequence(v, count, star)
	})
	if whole, ok := l.resolve(parts).(compound); ok {
		return whole.items
	}
	return slices.Repeat([]Value{Never}, count)
}

func (l *operations) unpackSequence(v Value, count, star int) Value {
	if l.st.dead {
		return Never
	}
	n, spare := l.size(v), term.Int(0)
	fits := term.Eq(n, term.Int(int64(count)))
	if star >= 0 {
		spare = term.Sub(n, term.Int(int64(count)))
		fits = term.Le(term.Int(-1), spare)
	}
	l.when(term.Not(fits), func() { l.raiseBuiltin("ValueError", fmt.Sprint("unpack ", count, star), Int(n).Term) })
	parts := Tuple()
	for i := range count {
		at := term.Int(int64(i))
		if i > star {
			at = term.Add(at, spare)
		}
		if i == star {
			end := term.Add(term.Add(at, spare), term.Int(1))
			parts.items = append(parts.items, l.callModel("rest", v, Int(at), Int(end)))
		} else {
			parts.items = append(parts.items, l.callModel("element", v, Int(at)))
		}
	}
	return parts
}

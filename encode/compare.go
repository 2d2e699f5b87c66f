package encode

import (
	"math"
	"math/big"
	"slices"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

var relations = map[pyast.Operator]string{
	pyast.Eq: "==", pyast.NotEq: "!=", pyast.Lt: "<", pyast.LtE: "<=", pyast.Gt: ">", pyast.GtE: ">=",
}

func (l *operations) compare(op pyast.Operator, a, b Value) Value {
	switch op {
	case pyast.Is:
		return Bool(l.identical(a, b))
	case pyast.IsNot:
		return Bool(term.Not(l.identical(a, b)))
	case pyast.In:
		return Bool(l.contains(b, a))
	case pyast.NotIn:
		return Bool(term.Not(l.contains(b, a)))
	}
	if (op == pyast.Eq || op == pyast.NotEq) && types.Join(l.typeOf(a), l.typeOf(b)).IsKey() {
		return Bool(term.Eq(term.Eq(l.plain(a), l.plain(b)), term.Bool(op == pyast.Eq)))
	}
	return l.pairCases(a, b, func(a, b Value) Value {
		if result := l.exactCompare(op, a, b); result != nil {
			return result
		}
		return l.dynamicCompare(op, a, b)
	})
}

// plain boxes a value that is only compared, so that it does not count as escaping.
func (l *operations) plain(v Value) *term.Term {
	if s, ok := l.resolve(v).(Scalar); ok {
		return s.Term
	}
	return l.box(v).Term
}

// exactCompare returns nil where the comparison is dynamic.
func (l *operations) exactCompare(op pyast.Operator, a, b Value) Value {
	ta, tb := l.typeOf(a), l.typeOf(b)
	x, xWhole := a.(compound)
	y, yWhole := b.(compound)
	equality := op == pyast.Eq || op == pyast.NotEq
	switch {
	case ta.Is(types.Bool, types.Int) && tb.Is(types.Bool, types.Int):
		return Bool(order(op, intOf(a), intOf(b)))
	case ta.Is(types.Bool, types.Int, types.Float) && tb.Is(types.Bool, types.Int, types.Float):
		if p, q := exactFloat(a), exactFloat(b); p != nil && q != nil {
			unordered := term.Or(isNaN(p), isNaN(q))
			return Bool(term.Ite(unordered, term.Bool(op == pyast.NotEq), order(op, rank(p), rank(q))))
		}
		a, b = promote(a), promote(b)
	case ta.Kind == types.Decimal || tb.Kind == types.Decimal:
		return l.compareDecimals(op, a, b)
	case xWhole && yWhole && x.isTuple() && y.isTuple() && len(x.items) == len(y.items) && l.totallyOrdered(x, y):
		return l.lexicographic(op, x.items, y.items)
	case equality && neverEqual(ta, tb):
		return Bool(term.Bool(op == pyast.NotEq))
	}
	switch op { // the models know only ==, < and <=
	case pyast.NotEq:
		if equal := l.applyModel(pyop.Binary("=="), positional(a, b)); equal != nil {
			return Bool(term.Not(l.truth(equal)))
		}
		return nil
	case pyast.Gt, pyast.GtE:
		return l.applyModel(pyop.Binary(mirrored[op]), positional(b, a))
	}
	return l.applyModel(pyop.Binary(relations[op]), positional(a, b))
}

// comparableKinds are the groups of builtins within which two values may be equal.
var comparableKinds = [][]types.Kind{
	{types.None}, {types.Bool, types.Int, types.Float}, {types.Str}, {types.Bytes, types.ByteArray},
	{types.Tuple, types.FixedTuple}, {types.List}, {types.Dict}, {types.Set, types.FrozenSet}, {types.Enum},
}

func neverEqual(a, b *types.Type) bool {
	group := func(t *types.Type) int {
		return slices.IndexFunc(comparableKinds, func(kinds []types.Kind) bool { return t.Is(kinds...) })
	}
	return group(a) >= 0 && group(b) >= 0 && group(a) != group(b)
}

func (l *operations) totallyOrdered(x, y compound) bool {
	for i := range x.items {
		a, b := l.typeOf(x.items[i]), l.typeOf(y.items[i])
		if a.Kind != b.Kind || !a.Is(types.Bool, types.Int, types.Str, types.Bytes) {
			return false
		}
	}
	return true
}

func (l *operations) lexicographic(op pyast.Operator, x, y []Value) Value {
	if len(x) == 0 {
		return Bool(order(op, term.Int(0), term.Int(0)))
	}
	return l.choose(term.Eq(l.plain(x[0]), l.plain(y[0])),
		func() Value { return l.lexicographic(op, x[1:], y[1:]) }, func() Value { return l.compare(op, x[0], y[0]) })
}

func order(op pyast.Operator, a, b *term.Term) *term.Term {
	switch op {
	case pyast.Eq:
		return term.Eq(a, b)
	case pyast.NotEq:
		return term.Not(term.Eq(a, b))
	case pyast.Lt:
		return term.Lt(a, b)
	case pyast.LtE:
		return term.Le(a, b)
	case pyast.Gt:
		return term.Lt(b, a)
	}
	return term.Le(b, a)
}

func float(code *term.Term) Scalar { return Scalar{types.FloatType, term.Box(term.TagFloat, code)} }

// exactFloat returns the code of a float, or of a constant int that a float holds exactly; else nil.
func exactFloat(v Value) *term.Term {
	if v.(Scalar).Type.Kind == types.Float {
		return payload(v)
	}
	if n := intOf(v); n.IsConst() {
		if f, accuracy := new(big.Float).SetInt(n.Int).Float64(); accuracy == big.Exact {
			return term.Int(term.FloatCode(f))
		}
	}
	return nil
}

// rank orders the floats that are numbers, with the two zeros equal.
func rank(code *term.Term) *term.Term {
	return term.Ite(term.Le(term.Int(0), code), code, term.Add(code, term.Int(1)))
}

func isNaN(code *term.Term) *term.Term {
	highest, lowest := term.Int(term.FloatCode(math.Inf(1))), term.Int(term.FloatCode(math.Inf(-1)))
	return term.Or(term.Lt(highest, code), term.Lt(code, lowest))
}

// identical is the is operator.
func (l *operations) identical(a, b Value) *term.Term {
	a, b = l.resolve(a), l.resolve(b)
	x, xHeld := a.(ref)
	y, yHeld := b.(ref)
	if xHeld || yHeld { // nothing else can refer to an object that has not escaped
		return term.Bool(xHeld && yHeld && x == y)
	}
	ta, tb := l.typeOf(a), l.typeOf(b)
	for _, pair := range [][2]Value{{a, b}, {b, a}} {
		_, isScalar := pair[1].(Scalar)
		mayBeNone := isScalar || isStatic(pair[1]) && project.BuiltinName(pair[1].(static).of) == ""
		if l.typeOf(pair[0]).Kind == types.None && !mayBeNone {
			return term.False
		}
	}
	p, q := l.identity(a), l.identity(b)
	byValue := func(v Value, t *types.Type) bool { // whether equal terms are then surely one object
		return isStatic(v) || !slices.ContainsFunc(t.Members(), func(m *types.Type) bool {
			return !m.Is(types.None, types.Bool, types.Enum, types.Instance) && !m.IsMutable()
		})
	}
	if byValue(a, ta) || byValue(b, tb) {
		return term.Eq(p, q)
	}
	// The caller's objects have terms that nothing else equates. But a table of attributes may hold what was computed.
	if ta.Variable && tb.Variable && len(l.tabled) == 0 {
		return term.Eq(p, q)
	}
	if ta.Variable || tb.Variable {
		l.giveUp("it asks whether the value of a type variable is what may be a number or a text")
	}
	if term.Compare(p, q) > 0 {
		p, q = q, p
	}
	return term.And(term.Eq(p, q), term.Pure(pyop.Binary("is"), term.BoolSort, p, q))
}

func isStatic(v Value) bool {
	_, ok := v.(static)
	return ok
}

// identity boxes a value of which only the identity matters.
func (l *operations) identity(v Value) *term.Term {
	if named, ok := v.(static); ok {
		if class, isClass := named.of.(*project.Class); isClass {
			l.noteClass(class)
			return l.object(class)
		}
	}
	return l.plain(v)
}

func (l *operations) contains(container, item Value) *term.Term {
	return l.truth(l.pairCases(container, item, func(container, item Value) Value {
		whole, isCompound := container.(compound)
		if isCompound && whole.kind == types.View && whole.name == "keys" {
			container = whole.items[0]
		}
		isNoKey := func(v Value) bool { return !l.typeOf(v).IsKey() }
		if isCompound && whole.isTuple() && !isNoKey(item) && !slices.ContainsFunc(whole.items, isNoKey) {
			found := term.False
			for _, candidate := range whole.items {
				found = term.Or(found, l.truth(l.compare(pyast.Eq, item, candidate)))
			}
			return Bool(found)
		}
		if found := l.amongByEquals(container, item); found != nil {
			return found
		}
		if among := l.amongCharacters(container, item); among != nil {
			return Bool(among)
		}
		if result := l.applyModel(pyop.Contains, positional(container, item)); result != nil {
			return result
		}
		return l.performAs(types.BoolType, pyop.Contains, container, item)
	}))
}

// amongCharacters tests for one character in a constant str, whatever the order there. It is nil for any other
// operands.
func (l *operations) amongCharacters(container, item Value) *term.Term {
	const mostCharacters = 128
	if l.typeOf(container).Kind != types.Str || l.typeOf(item).Kind != types.Str {
		return nil
	}
	all, one := payload(container), payload(item)
	if !all.IsConst() || len(all.Args) > mostCharacters || one.Op != term.OpDisplay || len(one.Args) != 1 {
		return nil
	}
	tests := make([]*term.Term, len(all.Args))
	for i, character := range all.Args {
		tests[i] = term.Eq(one.Args[0], character)
	}
	return term.Or(tests...)
}

// truth is bool(v).
func (l *operations) truth(v Value) *term.Term {
	v = l.resolve(v)
	t := l.typeOf(v)
	switch t.Kind {
	case types.Never, types.None:
		return term.False
	case types.Bool:
		return payload(v)
	case types.Int:
		return term.Not(term.Eq(payload(v), term.Int(0)))
	case types.Float:
		return term.Not(term.Eq(rank(payload(v)), term.Int(0)))
	case types.Str, types.Bytes, types.Tuple, types.FixedTuple,
		types.List, types.ByteArray, types.Dict, types.Set, types.FrozenSet:
		return term.Not(term.Eq(l.size(v), term.Int(0)))
	case types.Sequence, types.Mapping:
		return l.truth(l.asBuiltin(v))
	case types.Decimal:
		return l.truth(l.onDecimals(types.BoolType, pyop.Function("bool").Of(1), false, v))
	case types.View:
		return l.truth(v.(compound).items[0])
	case types.Pattern, types.Match, types.Enum, types.Record, types.Generator:
		return term.True
	case types.Union:
		s := v.(Scalar)
		result := l.truth(l.cases(v, func(v Value) Value { return Bool(l.truth(v)) }))
		// The first part is implied. It lets a path learn that the value is not None.
		return term.And(term.Not(term.Is(term.TagNone, s.Term)), result)
	case types.Instance:
		if classes.IsOrdinary(t.Class, "__bool__", "__len__") {
			return term.True
		}
		if own := l.bySpecial(truthOf, []Value{v}); own != nil {
			return l.truth(own)
		}
	}
	return l.dynamicTruth(truthOf, v)
}

// dynamicTruth tests an unknown object. After a join it may be None or a bool on some paths, and those need no dynamic
// operation:
//
//	found = False
//	if c: found = search()
//	if found: ...
func (l *operations) dynamicTruth(op pyop.Op, v Value) *term.Term {
	boxed := l.box(v).Term
	simple := term.Or(term.Is(term.TagNone, boxed), term.Is(term.TagBool, boxed))
	if _, joined := l.names[boxed]; !l.options.Cases && joined {
		simple = term.And(term.Known(boxed), simple)
	} else if !l.options.Cases {
		simple = term.False
	}
	return l.truth(l.choose(simple,
		func() Value { return Bool(term.Eq(boxed, Bool(term.True).Term)) },
		func() Value { return l.performAs(types.BoolType, op, dynamic(boxed)) }))
}

// mirrored gives the sign that says the same of the operands in the other order.
var mirrored = map[pyast.Operator]string{pyast.Gt: "<", pyast.GtE: "<="}

package encode

import (
	"slices"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// classOperand evaluates isinstance's second argument, where A | B is as good as (A, B).
func (l *lowerer) classOperand(n *pyast.Node) Value {
	if !n.Is(pyast.BinOp) || n.Op() != pyast.BitOr {
		return l.expr(n)
	}
	a, b := l.classOperand(n.Left()), l.classOperand(n.Right())
	_, isUnion := a.(compound)
	if (isUnion && n.Left().Is(pyast.BinOp) || l.isClass(a)) && l.isClass(b) {
		return Tuple(a, b)
	}
	if isUnion && n.Left().Is(pyast.BinOp) {
		l.makeOpaque(l.site)
	}
	return l.binary(pyast.BitOr, a, b)
}

func (l *lowerer) isClass(v Value) bool {
	named, _ := v.(static)
	class, own := named.of.(*project.Class)
	return own && class.Kind != project.OpaqueClass || l.python.Classes[project.BuiltinName(named.of)] != nil
}

func (l *lowerer) isInstance(v, class Value) Value {
	if whole, ok := class.(compound); ok && whole.kind == types.FixedTuple {
		if len(whole.items) == 0 {
			return Bool(term.False)
		}
		return l.choose(l.truth(l.isInstance(v, whole.items[0])),
			func() Value { return Bool(term.True) }, func() Value { return l.isInstance(v, Tuple(whole.items[1:]...)) })
	}
	return l.cases(v, func(v Value) Value {
		if named, _ := class.(static); l.symbolic != nil && l.typeOf(v).Kind == types.Exception && l.lineage(named.of).MatchesLikeIsinstance() {
			return Bool(l.catches(class, l.plain(v)))
		}
		if named, _ := class.(static); l.symbolic != nil && l.typeOf(v).Kind == types.None && l.lineage(named.of).MatchesLikeIsinstance() {
			return Bool(term.False)
		}
		if answer, sure := l.surelyInstance(l.typeOf(v), class); sure {
			return Bool(term.Bool(answer))
		}
		return l.typed(l.box(l.performOn(pyop.Function("isinstance").Of(2), l.plain(v), l.identity(class))).Term, types.BoolType)
	})
}

func className(t *types.Type) string {
	switch {
	case t.Kind == types.FixedTuple:
		return "tuple"
	case t.Kind == types.None:
		return "object"
	case t.Is(types.Bool, types.Int, types.Float, types.Str, types.Bytes, types.Tuple, types.List, types.ByteArray, types.Dict, types.Set, types.FrozenSet, types.Range):
		return string(t.Kind)
	}
	return ""
}

func (l *lowerer) surelyInstance(t *types.Type, class Value) (answer, sure bool) {
	if !l.isClass(class) {
		return false, false
	}
	named := class.(static)
	own, isOwn := named.of.(*project.Class)
	if isOwn {
		l.noteClass(own)
	}
	if mro := l.python.Classes[className(t)]; mro != nil {
		noRegistry := isOwn && len(own.Node.Keywords()) == 0 &&
			!slices.ContainsFunc(own.Bases, func(base project.Value) bool { return !project.IsExternal(base, "builtins.object") })
		return !isOwn && slices.Contains(mro, project.BuiltinName(named.of)), !isOwn || noRegistry
	}
	if t.Class == nil || !isOwn || t.Kind == types.ClassOf {
		return false, false
	}
	mro, certain := t.Class.MRO()
	return true, certain && slices.ContainsFunc(mro, func(ancestor project.Value) bool { return ancestor == project.Value(own) })
}

package encode

import (
	"slices"

	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// classOperand evaluates isinstance's second argument, where A | B is as good as (A, B).
func (l *lowerer) classOperand(n *pyast.Node) value {
	if !n.Is(pyast.BinOp) || n.Op() != pyast.BitOr {
		return l.expr(n)
	}
	a, b := l.classOperand(n.Left()), l.classOperand(n.Right())
	_, isUnion := a.(compound)
	if (isUnion && n.Left().Is(pyast.BinOp) || l.isClass(a)) && l.isClass(b) {
		return tuple(a, b)
	}
	if isUnion && n.Left().Is(pyast.BinOp) {
		l.makeOpaque(l.site)
	}
	return l.binary(pyast.BitOr, a, b)
}

func (l *lowerer) isClass(v value) bool {
	named, _ := v.(static)
	class, own := named.of.(*project.Class)
	return own && class.Kind != project.OpaqueClass || l.python.Classes[builtinName(named.of)] != nil
}

func (l *lowerer) isInstance(v, class value) value {
	if whole, ok := class.(compound); ok && whole.kind == kFixed {
		if len(whole.items) == 0 {
			return boolean(term.False)
		}
		return l.choose(l.truth(l.isInstance(v, whole.items[0])),
			func() value { return boolean(term.True) }, func() value { return l.isInstance(v, tuple(whole.items[1:]...)) })
	}
	return l.cases(v, func(v value) value {
		if named, _ := class.(static); l.sketching != nil && l.typeOf(v).kind == kError && l.isPlainException(named.of) {
			return boolean(l.catches(class, l.plain(v)))
		}
		if named, _ := class.(static); l.sketching != nil && l.typeOf(v).kind == kNone && l.isPlainException(named.of) {
			return boolean(term.False)
		}
		if answer, sure := l.surelyInstance(l.typeOf(v), class); sure {
			return boolean(term.Bool(answer))
		}
		return l.typed(l.box(l.performOn("isinstance(a0, a1)", l.plain(v), l.identity(class))).term, tBool)
	})
}

func className(t *typ) string {
	switch {
	case t.kind == kFixed:
		return "tuple"
	case t.kind == kNone:
		return "object"
	case t.is(kBool, kInt, kFloat, kStr, kBytes, kTuple, kList, kByteArray, kDict, kSet, kFrozenSet, kRange):
		return string(t.kind)
	}
	return ""
}

func (l *lowerer) surelyInstance(t *typ, class value) (answer, sure bool) {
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
		return !isOwn && slices.Contains(mro, builtinName(named.of)), !isOwn || noRegistry
	}
	if t.class == nil || !isOwn || t.kind == kClassOf {
		return false, false
	}
	mro, certain := t.class.MRO()
	return true, certain && slices.ContainsFunc(mro, func(ancestor project.Value) bool { return ancestor == project.Value(own) })
}

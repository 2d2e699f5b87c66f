package encode

import (
	"slices"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
)

// catches tests whether an except clause for a class, or a tuple of them, takes an exception.
func (l *operations) catches(class Value, e *term.Term) *term.Term {
	if whole, ok := class.(compound); ok && whole.kind == types.FixedTuple {
		tests := make([]*term.Term, len(whole.items))
		for i, item := range whole.items {
			tests[i] = l.catches(item, e)
		}
		return term.Or(tests...)
	}
	named, _ := class.(static)
	if lineage := l.lineage(named.of); lineage != nil {
		if own, ok := named.of.(*project.Class); ok {
			l.noteClass(own)
		}
		tests := make([]*term.Term, 0, len(lineage))
		for _, ancestor := range l.classNames(lineage) {
			if ancestor != "BaseException" {
				tests = append(tests, term.IsA(ancestor, e))
			}
		}
		return term.And(tests...)
	}
	boxed := l.box(class).Term
	isNoClass := term.Fails(pyop.Catches.Then("(None, a0)"), boxed)
	l.when(isNoClass, func() { l.raiseBuiltin("TypeError", "not an exception class") })
	return term.Pure(pyop.Catches.Of(2), term.BoolSort, term.Silent(e), boxed)
}

func (l *operations) isClass(v Value) bool {
	named, _ := v.(static)
	class, own := named.of.(*project.Class)
	return own && class.Kind != project.OpaqueClass || l.python.Classes[project.BuiltinName(named.of)] != nil
}

func (l *operations) isInstance(v, class Value) Value {
	if whole, ok := class.(compound); ok && whole.kind == types.FixedTuple {
		if len(whole.items) == 0 {
			return Bool(term.False)
		}
		return l.choose(l.truth(l.isInstance(v, whole.items[0])),
			func() Value { return Bool(term.True) }, func() Value { return l.isInstance(v, Tuple(whole.items[1:]...)) })
	}
	return l.cases(v, func(v Value) Value {
		named, _ := class.(static)
		// A clause says raised(KeyError) as isinstance.
		testsOutcome := l.symbolic != nil && l.lineage(named.of).MatchesLikeIsinstance()
		if testsOutcome && l.typeOf(v).Kind == types.Exception {
			return Bool(l.catches(class, l.plain(v)))
		}
		if testsOutcome && l.typeOf(v).Kind == types.None {
			return Bool(term.False)
		}
		if answer, sure := l.surelyInstance(l.typeOf(v), class); sure {
			return Bool(term.Bool(answer))
		}
		answer := l.performOn(pyop.Function("isinstance").Of(2), l.plain(v), l.identity(class))
		return l.withType(l.box(answer).Term, types.BoolType)
	})
}

func className(t *types.Type) string {
	switch {
	case t.Kind == types.FixedTuple:
		return "tuple"
	case t.Kind == types.None:
		return "object"
	case t.Is(types.Bool, types.Int, types.Float, types.Str, types.Bytes, types.Tuple,
		types.List, types.ByteArray, types.Dict, types.Set, types.FrozenSet, types.Range):
		return string(t.Kind)
	}
	return ""
}

func (l *operations) surelyInstance(t *types.Type, class Value) (answer, sure bool) {
	if named, _ := class.(static); project.IsExternal(named.of, "decimal.Decimal") && l.hasDecimals() {
		return t.Kind == types.Decimal, t.Kind == types.Decimal || className(t) != ""
	}
	if !l.isClass(class) {
		return false, false
	}
	named := class.(static)
	own, isOwn := named.of.(*project.Class)
	if isOwn {
		l.noteClass(own)
	}
	if mro := l.python.Classes[className(t)]; mro != nil {
		isRealBase := func(base project.Value) bool { return !project.IsExternal(base, "builtins.object") }
		noRegistry := isOwn && len(own.Node.Keywords()) == 0 &&
			!slices.ContainsFunc(own.Bases, isRealBase)
		return !isOwn && slices.Contains(mro, project.BuiltinName(named.of)), !isOwn || noRegistry
	}
	if t.Class == nil || !isOwn || t.Kind == types.ClassOf {
		return false, false
	}
	mro, certain := t.Class.MRO()
	return true, certain && slices.Contains(mro, project.Value(own))
}

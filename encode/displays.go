package encode

import (
	"slices"

	"asbefore/encode/ir/pyop"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

func (l *lowerer) collection(n *pyast.Node) Value {
	switch n.Kind {
	case pyast.Tuple:
		return l.tupleDisplay(n.Elts())
	case pyast.List:
		return l.listDisplay(n.Elts())
	case pyast.Set:
		return l.setDisplay(n.Elts())
	case pyast.Dict:
		return l.dictDisplay(n.Keys(), n.Values())
	case pyast.ListComp, pyast.SetComp, pyast.DictComp:
		return l.comprehension(n)
	case pyast.GeneratorExp:
		return l.generatorExpression(n)
	}
	return l.opaqueCode(n) // a template string
}

func (l *lowerer) tupleDisplay(elts []*pyast.Node) Value {
	if slices.ContainsFunc(elts, syntax.IsStarred) {
		return l.items(l.listDisplay(elts))
	}
	return Tuple(l.exprs(elts)...)
}

func (l *lowerer) listDisplay(elts []*pyast.Node) Value {
	plain := len(elts)
	if i := slices.IndexFunc(elts, syntax.IsStarred); i >= 0 {
		plain = i
	}
	list := l.sequenceLike(types.List, l.items(Tuple(l.exprs(elts[:plain])...)))
	for _, elt := range elts[plain:] {
		l.addToList(list, elt)
	}
	return list
}

func (l *lowerer) addToList(list Value, elt *pyast.Node) {
	if syntax.IsStarred(elt) {
		l.callMethod(list, "extend", l.spread(l.expr(elt.Value())))
	} else {
		l.callMethod(list, "append", l.expr(elt))
	}
}

// spread returns what [*v] extends a list by. If messages count, it is an operation of its own, since CPython words its
// error otherwise than list.extend does.
func (l *lowerer) spread(v Value) Value {
	if t := l.typeOf(v); !l.messages || t.IsSequence() || t.Is(types.Generator, types.Dict, types.Set) {
		return v
	}
	return l.performAs(types.Of(types.Tuple, types.UnknownType), pyop.Spread, v)
}

// mostStacked is how many items of a display CPython surely evaluates before it hashes any.
const mostStacked = 15

func (l *lowerer) setDisplay(elts []*pyast.Node) Value {
	hashesEarly := len(elts) > mostStacked && slices.ContainsFunc(elts, syntax.IsComputed)
	if hashesEarly || slices.ContainsFunc(elts, syntax.IsStarred) {
		return l.opaqueCode(l.node)
	}
	how := "by add"
	if l.node.IsFolded() {
		how = "from constants"
		if l.module().Parent(l.node).Iter() == l.node {
			how = "frozen"
		}
	}
	set := l.newSet(how)
	for _, item := range l.exprs(elts) {
		l.callMethod(set, "add", item)
	}
	return set
}

func (l *lowerer) dictDisplay(keys, values []*pyast.Node) Value {
	if len(keys) > mostStacked && slices.ContainsFunc(keys, syntax.IsComputed) {
		return l.opaqueCode(l.node)
	}
	dict := l.newDict()
	var pending [][2]Value
	flush := func() {
		for _, entry := range pending {
			l.operate(pyop.SetItem, dict, entry[0], entry[1])
		}
		pending = nil
	}
	for i, key := range keys {
		if key != nil {
			pending = append(pending, [2]Value{l.expr(key), l.expr(values[i])})
			continue
		}
		flush()
		l.unpackInto(dict, l.expr(values[i]))
	}
	flush()
	return dict
}

// unpackInto adds what ** takes from a mapping.
func (l *lowerer) unpackInto(dict, more Value) {
	if l.typeOf(more).Kind == types.Dict {
		l.callMethod(dict, "update", more)
	} else {
		l.perform(pyop.Method("update").Then("({**a1})"), dict, more)
	}
}

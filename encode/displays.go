package encode

import (
	"slices"

	"asbefore/internal/pyast"
)

func (l *lowerer) collection(n *pyast.Node) value {
	switch n.Kind {
	case "Tuple":
		return l.tupleDisplay(n.List("elts"))
	case "List":
		return l.listDisplay(n.List("elts"))
	case "Set":
		return l.setDisplay(n.List("elts"))
	case "Dict":
		return l.dictDisplay(n.List("keys"), n.List("values"))
	case "ListComp", "SetComp", "DictComp":
		return l.comprehension(n)
	case "GeneratorExp":
		return l.generatorExpression(n)
	}
	return l.opaqueCode(n) // a template string
}

func (l *lowerer) tupleDisplay(elts []*pyast.Node) value {
	if slices.ContainsFunc(elts, isStarred) {
		return l.items(l.listDisplay(elts))
	}
	return tuple(l.exprs(elts)...)
}

func (l *lowerer) listDisplay(elts []*pyast.Node) value {
	plain := len(elts)
	if i := slices.IndexFunc(elts, isStarred); i >= 0 {
		plain = i
	}
	list := l.like(kList, l.items(tuple(l.exprs(elts[:plain])...)))
	for _, elt := range elts[plain:] {
		l.addToList(list, elt)
	}
	return list
}

func (l *lowerer) addToList(list value, elt *pyast.Node) {
	if isStarred(elt) {
		l.callMethod(list, "extend", l.spread(l.expr(elt.Child("value"))))
	} else {
		l.callMethod(list, "append", l.expr(elt))
	}
}

// spread returns what a star extends a display by. CPython words its refusal of an object otherwise than extend does.
func (l *lowerer) spread(v value) value {
	if t := l.typeOf(v); !l.messages || l.isSequence(t) || t.is(kGenerator, kDict, kSet) {
		return v
	}
	return l.performAs(typeWith(kTuple, tDynamic), "(*a0,)", v)
}

// mostStacked is how many items of a display CPython surely evaluates before it hashes any.
const mostStacked = 15

func (l *lowerer) setDisplay(elts []*pyast.Node) value {
	if slices.ContainsFunc(elts, isStarred) || len(elts) > mostStacked && slices.ContainsFunc(elts, isComputed) {
		return l.opaqueCode(l.node)
	}
	how := "by add"
	if l.node.IsFolded() {
		how = "from constants"
		if l.module().Parent(l.node).Child("iter") == l.node {
			how = "frozen"
		}
	}
	set := l.newSet(how)
	for _, item := range l.exprs(elts) {
		l.callMethod(set, "add", item)
	}
	return set
}

func (l *lowerer) dictDisplay(keys, values []*pyast.Node) value {
	if len(keys) > mostStacked && slices.ContainsFunc(keys, isComputed) {
		return l.opaqueCode(l.node)
	}
	dict := l.newDict()
	var pending [][2]value
	flush := func() {
		for _, entry := range pending {
			l.operate("a0[a1] = a2", dict, entry[0], entry[1])
		}
		pending = nil
	}
	for i, key := range keys {
		if key != nil {
			pending = append(pending, [2]value{l.expr(key), l.expr(values[i])})
			continue
		}
		flush()
		l.unpackInto(dict, l.expr(values[i]))
	}
	flush()
	return dict
}

// unpackInto adds what ** takes from a mapping.
func (l *lowerer) unpackInto(dict, more value) {
	if l.typeOf(more).kind == kDict {
		l.callMethod(dict, "update", more)
	} else {
		l.perform("a0.update({**a1})", dict, more)
	}
}

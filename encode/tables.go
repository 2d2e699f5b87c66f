package encode

import (
	"fmt"
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
)

// consult looks any object up in a dict of plain values that the object's own code cannot get at: a table, or one held by value.
// The look-up is dynamic, but it is made in a copy, so that equal dicts act alike and keep their types.
// The operation is "[a2]" or a call of get. It returns nil for any other dict.
func (l *lowerer) consult(operation string, mapping Value, args ...Value) Value {
	mapping = l.resolve(mapping)
	_, own := mapping.(ref)
	named, _ := mapping.(static)
	_, table := named.of.(project.Table)
	t := l.typeOf(mapping)
	if !own && !table || t.Kind != types.Dict || !t.Args[0].IsKey() || !t.Args[1].IsFrozen() || t.Args[1].Kind == types.Never ||
		slices.ContainsFunc(args, func(arg Value) bool { _, held := l.holder(l.resolve(arg)); return held }) {
		return nil
	}
	if operation == "[a2]" { // a copy would not supply what is missing
		l.showsClass(mapping)
	}
	found := t.Args[1]
	if len(args) > 1 {
		found = types.Join(found, l.typeOf(args[1]).Stable())
	}
	terms := slices.Concat(l.contents(mapping).fields, l.boxAll(args...))
	return l.typed(l.box(l.performOn(fmt.Sprint(makers[types.Dict], operation), terms...)).Term, found.Stable())
}

// consultGet is consult for the method get.
func (l *lowerer) consultGet(mapping Value, name string, args []argument) Value {
	values, plain := plainValues(args)
	if name != "get" || !plain || len(values) == 0 || len(values) > 2 {
		return nil
	}
	return l.consult(".get(a2, a3)", mapping, append(values, none)[:2]...)
}

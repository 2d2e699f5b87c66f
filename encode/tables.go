package encode

import (
	"fmt"
	"slices"

	"asbefore/internal/analysis/project"
)

// consult looks any object up in a dict of plain values that the object's own code cannot get at: a table, or one held by value.
// The look-up is dynamic, but it is made in a copy, so that equal dicts act alike and keep their types.
// The operation is "[a2]" or a call of get. It returns nil for any other dict.
func (l *lowerer) consult(operation string, mapping value, args ...value) value {
	mapping = l.resolve(mapping)
	_, own := mapping.(ref)
	named, _ := mapping.(static)
	_, table := named.of.(project.Table)
	t := l.typeOf(mapping)
	if !own && !table || t.kind != kDict || !t.args[0].isKey() || !t.args[1].isFrozen() || t.args[1].kind == kNever ||
		slices.ContainsFunc(args, func(arg value) bool { _, held := l.holder(l.resolve(arg)); return held }) {
		return nil
	}
	if operation == "[a2]" { // a copy would not supply what is missing
		l.showsClass(mapping)
	}
	found := t.args[1]
	if len(args) > 1 {
		found = join(found, l.typeOf(args[1]).lasting())
	}
	terms := slices.Concat(l.contents(mapping).fields, l.boxAll(args...))
	return l.typed(l.box(l.performOn(fmt.Sprint(makers[kDict], operation), terms...)).term, found.lasting())
}

// consultGet is consult for the method get.
func (l *lowerer) consultGet(mapping value, name string, args []argument) value {
	values, plain := plainValues(args)
	if name != "get" || !plain || len(values) == 0 || len(values) > 2 {
		return nil
	}
	return l.consult(".get(a2, a3)", mapping, append(values, none)[:2]...)
}

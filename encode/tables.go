package encode

import (
	"slices"

	"asbefore/encode/ir/pyop"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
)

// lookUpInCopy looks any key up in a dict of immutable values that the key's own code cannot reach: a constant table,
// or a dict that is held by value. The look-up is dynamic, but it is made in a copy, so that equal dicts act alike and
// keep their types. It returns nil for any other dict.
func (l *operations) lookUpInCopy(op pyop.Op, mapping Value, args ...Value) Value {
	mapping = l.resolve(mapping)
	_, own := mapping.(ref)
	named, _ := mapping.(static)
	_, table := named.of.(project.Table)
	t := l.typeOf(mapping)
	isPlain := t.Kind == types.Dict && t.Args[0].IsKey() && t.Args[1].IsFrozen() && t.Args[1].Kind != types.Never
	if !own && !table || !isPlain ||
		slices.ContainsFunc(args, func(arg Value) bool { _, held := l.holder(l.resolve(arg)); return held }) {
		return nil
	}
	if op.Is(pyop.ItemOfCopy) { // a copy would not supply what is missing
		l.observeClass(mapping)
	}
	found := t.Args[1]
	if len(args) > 1 {
		found = types.Join(found, l.typeOf(args[1]).Stable())
	}
	terms := slices.Concat(l.contents(mapping).fields, l.boxAll(args...))
	return l.withType(l.box(l.performOn(op, terms...)).Term, found.Stable())
}

// getFromCopy is lookUpInCopy for the method get.
func (l *operations) getFromCopy(mapping Value, name string, args []Argument) Value {
	values, plain := PlainValues(args)
	if name != "get" || !plain || len(values) == 0 || len(values) > 2 {
		return nil
	}
	return l.lookUpInCopy(pyop.GetFromCopy, mapping, append(values, None)[:2]...)
}

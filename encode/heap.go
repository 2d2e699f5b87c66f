package encode

import (
	"slices"

	"asbefore/encode/ir/term"
	"asbefore/internal/python/pyast"
)

// A list that is not held by value keeps its items in a field of the world, so that a read looks past
// the effects that leave them alone. Until the first dynamic operation, only the callable itself can
// change a list that it has made, so the items of one have a type: that of all the lists born at its site.

const (
	itemsField = "items"
	itemsRead  = "tuple(a0 or ())"
)

// escapeList puts a list into the world.
func (l *lowerer) escapeList(o object) scalar {
	made := scalar{o.typ.erased(), l.emit(term.Allocate("list()", l.st.world), false)}
	if l.st.clean && !l.st.dead {
		made.typ.births = []*pyast.Node{l.site}
	}
	l.storeItems(made, sequence(o.typ.args[0], o.fields[0]))
	return made
}

func (l *lowerer) loadItems(list *term.Term) *term.Term {
	held, _ := term.Load(itemsField, itemsRead, l.st.world, list)
	return term.Unbox(term.TagTuple, l.read(held))
}

func (l *lowerer) storeItems(list, items scalar) {
	if list.typ.births == nil {
		l.disturb()
	}
	for _, site := range list.typ.births {
		before := l.born[site]
		if before == nil {
			l.born[site] = items.typ.item()
		} else if after := join(before, items.typ.item()); !after.equal(before) && l.st.clean {
			l.born[site], l.retry = after, true
		}
	}
	l.emit(term.Store(itemsField, "_refill(a0, a1)", l.st.world, list.term, items.term), false)
}

// ownList returns the type of a list that the callable has made, as it is now.
func (l *lowerer) ownList(t *typ) *typ {
	if !l.st.clean {
		return t.erased()
	}
	item := tNever
	for _, site := range t.births {
		item = join(item, l.born[site])
	}
	return &typ{kind: kList, args: []*typ{item}, births: t.births}
}

func joinBirths(a, b *typ) *typ {
	joined := a.erased()
	if a.births != nil && b.births != nil {
		joined.births = slices.Concat(a.births, slices.DeleteFunc(slices.Clone(b.births), func(n *pyast.Node) bool { return slices.Contains(a.births, n) }))
	}
	return joined
}

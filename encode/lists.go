package encode

import (
	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// A list that has escaped keeps its items in a field of the world, so that a read can skip the effects that leave that
// field alone. Until the first dynamic operation, only the callable can change a list that it has made. So far, the
// items have a type: that of all that is put in the lists of the same allocation site.
//
//	rows = [[0] * n for _ in range(n)]  # each row escapes into rows, and is still a list[int]

const itemsField = "items"

// escapeList puts a list into the world.
func (l *heap) escapeList(o object) Scalar {
	made := Scalar{o.typ.Erased(), l.emit(term.Allocate(pyop.NewList, l.st.world), false)}
	if l.st.clean && !l.st.dead {
		made.Type.AllocatedAt = []*pyast.Node{l.site}
	}
	l.storeItems(made, Sequence(o.typ.Args[0], o.fields[0]))
	return made
}

func (l *heap) loadItems(list *term.Term) *term.Term {
	held, _ := term.Load(itemsField, pyop.Items, l.st.world, list)
	return term.Unbox(term.TagTuple, l.read(held))
}

func (l *heap) storeItems(list, items Scalar) {
	if list.Type.AllocatedAt == nil {
		l.havoc()
	}
	for _, site := range list.Type.AllocatedAt {
		before := l.itemTypes[site]
		if before == nil {
			l.itemTypes[site] = items.Type.Item()
		} else if after := types.Join(before, items.Type.Item()); !after.Equal(before) && l.st.clean {
			l.itemTypes[site], l.retry = after, true
		}
	}
	l.emit(term.Store(itemsField, pyop.Refill.Of(2), l.st.world, list.Term, items.Term), false)
}

// allocatedList returns the type of a list that the callable has made, as it is now.
func (l *heap) allocatedList(t *types.Type) *types.Type {
	if !l.st.clean {
		return t.Erased()
	}
	item := types.NeverType
	for _, site := range t.AllocatedAt {
		item = types.Join(item, l.itemTypes[site])
	}
	return &types.Type{Kind: types.List, Args: []*types.Type{item}, AllocatedAt: t.AllocatedAt}
}

package encode

import (
	"slices"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyval"
)

// heap follows the values and the objects of a path. A container is held by value, as terms for its contents, until
// it escapes to code that is not lowered. From then on it lives in the world.
type heap struct {
	*symbols
	refs      int
	pinned    []ref // objects that an unfinished statement holds
	copies    []argumentCopy
	constants map[*term.Term]pyval.Value
	// takesNamespace means that a dict of the caller's may be that of an instance or a module.
	takesNamespace bool
	attributes     map[string]attributeUse
	private        *privateState // nil without a Relation
	// bySpecial lowers an operation on an instance as a call, which is the business of a layer above, or returns nil.
	bySpecial func(op pyop.Op, args []Value) Value
	storage   storage
}

// object is a container that is held by value, or a generator that has not left the callable.
type object struct {
	typ *types.Type
	// fields are a sequence's items; a dict's keys in order, and its table; or a set's
	// history, which decides its order in ways that we do not model, and its table.
	fields     []*term.Term
	generator  *generator
	defaulting *defaulting
	// used means that a generator has started, or that the copy of an argument has been changed.
	used bool
	// escaped is set once other code may hold the object. The world then has its contents.
	escaped *Scalar
}

// mostTableEntries bounds the constant dicts and sets whose entries a prover gets to see.
const mostTableEntries = 64

func (l *heap) allocate(o object) ref {
	l.refs++
	l.st.objects[ref(l.refs)] = o
	l.pin(ref(l.refs))
	return ref(l.refs)
}

func (l *heap) newList(item *types.Type, items *term.Term) ref {
	return l.allocate(object{typ: types.Of(types.List, item), fields: []*term.Term{items}})
}

func emptyDict() object {
	t := types.Of(types.Dict, types.NeverType, types.NeverType)
	return object{typ: t, fields: []*term.Term{term.Display(), term.NoKeys}}
}

func (l *heap) newDict() ref {
	l.noteEmpty(sumOfValues)
	return l.allocate(emptyDict())
}

// newSet makes an empty set. How it is being built starts its history.
func (l *heap) newSet(how string) ref {
	history := term.Display(literal(how).Term)
	l.noteEmpty(sizeOfTable)
	return l.allocate(object{typ: types.Of(types.Set, types.NeverType), fields: []*term.Term{history, term.NoKeys}})
}

var constructors = map[types.Kind]pyop.Op{
	types.ByteArray: pyop.NewByteArray, types.Dict: pyop.NewDict, types.Set: pyop.NewSet,
}

// escape puts an object into the world.
func (l *heap) escape(r ref) Scalar {
	o := l.st.objects[r]
	if o.generator != nil {
		l.makeOpaque(o.generator.site)
		return dynamic(term.None)
	}
	l.observeClass(r)
	var made Scalar
	if o.typ.Kind == types.List {
		made = l.escapeList(o)
	} else {
		made = Scalar{o.typ.Erased(), l.emit(term.Allocate(constructors[o.typ.Kind], l.st.world, o.fields...), false)}
	}
	l.st.objects[r] = object{typ: o.typ, escaped: &made}
	return made
}

// holder returns the object that holds a container by value, if one does.
func (l *heap) holder(v Value) (ref, bool) {
	if s, ok := v.(Scalar); ok {
		return l.copyOf(s)
	}
	r, ok := v.(ref)
	return r, ok
}

// contents returns what a str, bytes, tuple or container holds now.
func (l *heap) contents(v Value) object {
	v = l.resolve(v)
	if r, ok := l.holder(v); ok {
		return l.st.objects[r]
	}
	switch v := v.(type) {
	case compound:
		items := l.box(Tuple(v.items...))
		return object{typ: types.Of(types.Tuple, items.Type.Item()), fields: []*term.Term{payload(items)}}
	case static:
		return constantContents(v.of.(project.Table).Value)
	}
	s := v.(Scalar)
	switch s.Type.Kind {
	case types.Never:
		return emptyDict()
	case types.Str:
		return object{typ: types.Of(types.Str, types.CodePointType), fields: []*term.Term{payload(s)}}
	case types.Bytes:
		return object{typ: types.Of(types.Bytes, types.OctetType), fields: []*term.Term{payload(s)}}
	case types.Tuple:
		return object{typ: s.Type, fields: []*term.Term{payload(s)}}
	}
	if c, ok := l.constants[s.Term]; ok {
		return constantContents(c)
	}
	return l.loadContents(s)
}

// loadContents reads a container from the world.
func (l *heap) loadContents(s Scalar) object {
	if !l.isAsOnEntry(s.Type.Kind) && s.Type.AllocatedAt == nil {
		l.havoc()
	}
	o, world := object{typ: l.typeOf(s)}, l.st.world
	if o.typ.Kind == types.List && !o.typ.FromCaller {
		o.fields = []*term.Term{l.loadItems(s.Term)}
		return o
	}
	if o.typ.FromCaller || o.typ.Kind == types.FrozenSet {
		world = EntryWorld
	}
	o.fields = []*term.Term{l.read(itemsIn(world, s.Term))}
	if o.typ.Is(types.Dict, types.Set, types.FrozenSet) && o.typ.Args[0].IsKey() {
		o.fields = append(o.fields, l.read(term.Pure(pyop.Table.Of(1), term.MapSort, world, s.Term)))
	}
	return o
}

func itemsIn(world, container *term.Term) *term.Term {
	return term.Pure(pyop.Items, term.SeqSort, world, container)
}

// ItemsOnEntry is the term for what a list holds when the call starts.
func ItemsOnEntry(list *term.Term) *term.Term { return itemsIn(EntryWorld, list) }

func constantContents(c pyval.Value) object {
	var keys []*term.Term
	table := term.NoKeys
	for i := 0; i < len(c.Items); i++ {
		key, item := term.FromPython(c.Items[i]), term.None
		if c.Kind == pyval.KindDict {
			i++
			item = term.FromPython(c.Items[i])
		}
		keys = append(keys, key)
		if len(keys) <= mostTableEntries {
			table = term.Put(table, key, item)
		}
	}
	o := object{typ: types.OfConstant(c), fields: []*term.Term{term.Display(keys...), table}}
	if len(keys) > mostTableEntries {
		o.fields[1] = term.Pure(pyop.Table.Then("(%s)", c), term.MapSort)
	}
	return o
}

// update gives a container new contents, with the types of what is new in it.
// It must be held by value.
func (l *heap) update(container Value, fields []*term.Term, added ...*types.Type) {
	r, _ := l.holder(l.resolve(container))
	o := l.st.objects[r]
	t := types.Of(o.typ.Kind, slices.Clone(o.typ.Args)...)
	for i, arg := range added {
		if t.Kind != types.ByteArray {
			t.Args[i] = types.Join(t.Args[i], arg)
		}
	}
	_, isArgument := l.resolve(container).(Scalar)
	l.st.objects[r] = object{typ: t, fields: fields, used: isArgument, defaulting: o.defaulting}
	l.noteSum(r)
}

// isHeld reports whether a container is held by value. For an argument that could be, it asks for another pass.
func (l *heap) isHeld(container Value) bool {
	container = l.resolve(container)
	_, isHeld := l.holder(container)
	l.noteDictWrite(container)
	s, isScalar := container.(Scalar)
	if !isScalar || !s.Type.FromCaller || !l.st.clean {
		return isHeld
	}
	delete(l.expected, s.Type.Kind)
	if !isHeld && !l.mutated[s.Type.Kind] {
		l.mutated[s.Type.Kind], l.retry, l.provisional = true, true, true
	}
	return isHeld
}

// sequenceLike makes a sequence of a given class from a tuple of items.
func (l *heap) sequenceLike(k types.Kind, items Scalar) Value {
	switch k {
	case types.Str, types.Bytes:
		return Scalar{types.Of(k), term.Box(tags[k], payload(items))}
	case types.List:
		return l.newList(items.Type.Item(), payload(items))
	case types.ByteArray:
		return l.allocate(object{typ: types.Of(types.ByteArray, types.OctetType), fields: []*term.Term{payload(items)}})
	}
	return items
}

// items returns what iterating over a str, bytes, tuple or container gives, as a tuple.
func (l *heap) items(v Value) Scalar {
	if t := l.typeOf(v); l.forContract() && t.Is(types.Dict, types.Set, types.FrozenSet) && t.Args[0].IsKey() {
		return l.orderedKeys(v)
	}
	if l.typeOf(v).Is(types.Set, types.FrozenSet) { // only the world knows a set's order
		set := l.box(v)
		set.Type = l.typeOf(v)
		if _, wasLocal := v.(ref); wasLocal || set.Type.Kind == types.Unknown {
			set.Type = types.Of(types.Set, types.UnknownType)
		}
		v = l.loadContents(set)
	}
	o, ok := v.(object)
	if !ok {
		o = l.contents(v)
	}
	return Sequence(o.typ.Args[0], o.fields[0])
}

// size is len of a str, bytes, tuple or container.
func (l *heap) size(v Value) *term.Term {
	if whole, ok := v.(compound); ok {
		return term.Int(int64(len(whole.items)))
	}
	o := l.contents(v)
	if !o.typ.Is(types.Set, types.FrozenSet) || len(o.fields) == 1 {
		return l.lengthOf(o.fields[0])
	}
	return l.sizeOfSet(o)
}

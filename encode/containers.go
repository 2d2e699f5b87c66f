package encode

import (
	"slices"

	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyval"
)

// object is a container that is held by value, or a generator that has not left the callable.
type object struct {
	typ *typ
	// fields are a sequence's items; a dict's keys in order, and its table; or a set's
	// history, which decides its order in ways that we do not model, and its table.
	fields     []*term.Term
	generator  *generator
	defaulting *defaulting
	// used means that a generator has started, or that a loan has been changed.
	used bool
	// escaped is set once other code may hold the object. The world then has its contents.
	escaped *scalar
}

// mostTableEntries bounds the constant dicts and sets whose entries a prover gets to see.
const mostTableEntries = 64

func (l *lowerer) allocate(o object) ref {
	l.refs++
	l.st.objects[ref(l.refs)] = o
	l.pin(ref(l.refs))
	return ref(l.refs)
}

func (l *lowerer) newList(item *typ, items *term.Term) ref {
	return l.allocate(object{typ: typeWith(kList, item), fields: []*term.Term{items}})
}

func (l *lowerer) newDict() ref {
	return l.allocate(object{typ: typeWith(kDict, tNever, tNever), fields: []*term.Term{term.Display(), term.NoKeys}})
}

// newSet makes an empty set. How it is being built starts its history.
func (l *lowerer) newSet(how string) ref {
	return l.allocate(object{typ: typeWith(kSet, tNever), fields: []*term.Term{term.Display(literal(how).term), term.NoKeys}})
}

var makers = map[kind]string{kByteArray: "bytearray(a0)", kDict: "{k: a1[k] for k in a0}", kSet: "_set(a0, a1)"}

// escape puts an object into the world.
func (l *lowerer) escape(r ref) scalar {
	o := l.st.objects[r]
	if o.generator != nil {
		l.makeOpaque(o.generator.site)
		return dynamic(term.None)
	}
	l.showsClass(r)
	var made scalar
	if o.typ.kind == kList {
		made = l.escapeList(o)
	} else {
		made = scalar{o.typ.erased(), l.emit(term.Allocate(makers[o.typ.kind], l.st.world, o.fields...), false)}
	}
	l.st.objects[r] = object{typ: o.typ, escaped: &made}
	return made
}

// holder returns the object that holds a container by value, if one does.
func (l *lowerer) holder(v value) (ref, bool) {
	if s, ok := v.(scalar); ok {
		return l.loan(s)
	}
	r, ok := v.(ref)
	return r, ok
}

// contents returns what a str, bytes, tuple or container holds now.
func (l *lowerer) contents(v value) object {
	v = l.resolve(v)
	if r, ok := l.holder(v); ok {
		return l.st.objects[r]
	}
	switch v := v.(type) {
	case compound:
		items := l.box(tuple(v.items...))
		return object{typ: typeWith(kTuple, items.typ.item()), fields: []*term.Term{payload(items)}}
	case static:
		return constantContents(v.of.(project.Table).Value)
	}
	s := v.(scalar)
	switch s.typ.kind {
	case kNever:
		return object{typ: typeWith(kDict, tNever, tNever), fields: []*term.Term{term.Display(), term.NoKeys}}
	case kStr:
		return object{typ: typeWith(kStr, tCode), fields: []*term.Term{payload(s)}}
	case kBytes:
		return object{typ: typeWith(kBytes, tOctet), fields: []*term.Term{payload(s)}}
	case kTuple:
		return object{typ: s.typ, fields: []*term.Term{payload(s)}}
	}
	if c, ok := l.constants[s.term]; ok {
		return constantContents(c)
	}
	return l.resident(s)
}

// resident reads a container from the world.
func (l *lowerer) resident(s scalar) object {
	if !l.undisturbed(s.typ.kind) && s.typ.births == nil {
		l.disturb()
	}
	o, world := object{typ: l.typeOf(s)}, l.st.world
	if o.typ.kind == kList && !o.typ.entry {
		o.fields = []*term.Term{l.loadItems(s.term)}
		return o
	}
	if o.typ.entry || o.typ.kind == kFrozenSet {
		world = entryWorld
	}
	o.fields = []*term.Term{l.read(itemsIn(world, s.term))}
	if o.typ.is(kDict, kSet, kFrozenSet) && o.typ.args[0].isKey() {
		o.fields = append(o.fields, l.read(term.Pure("_table(a0)", term.MapSort, world, s.term)))
	}
	return o
}

func itemsIn(world, container *term.Term) *term.Term {
	return term.Pure(itemsRead, term.SeqSort, world, container)
}

// ItemsOnEntry is the term for what a list holds when the call starts.
func ItemsOnEntry(list *term.Term) *term.Term { return itemsIn(entryWorld, list) }

func constantContents(c pyval.Value) object {
	var keys []*term.Term
	table := term.NoKeys
	for i := 0; i < len(c.Items); i++ {
		key, item := term.FromPython(c.Items[i]), term.None
		if c.Kind == pyval.KindDict {
			i++
			item = term.FromPython(c.Items[i])
		}
		if keys = append(keys, key); len(keys) <= mostTableEntries {
			table = term.Put(table, key, item)
		}
	}
	o := object{typ: constantType(c), fields: []*term.Term{term.Display(keys...), table}}
	if len(keys) > mostTableEntries {
		o.fields[1] = term.Pure("_table("+c.String()+")", term.MapSort)
	}
	return o
}

// update gives a container new contents, with the types of what is new in it.
// It must be held by value.
func (l *lowerer) update(container value, fields []*term.Term, added ...*typ) {
	r, _ := l.holder(l.resolve(container))
	o := l.st.objects[r]
	t := typeWith(o.typ.kind, slices.Clone(o.typ.args)...)
	for i, arg := range added {
		if t.kind != kByteArray {
			t.args[i] = join(t.args[i], arg)
		}
	}
	_, lent := l.resolve(container).(scalar)
	l.st.objects[r] = object{typ: t, fields: fields, used: lent, defaulting: o.defaulting}
}

// held reports whether a container is held by value, and asks for that of an argument that could be.
func (l *lowerer) held(container value) bool {
	container = l.resolve(container)
	_, ok := l.holder(container)
	l.changing(container)
	if s, isScalar := container.(scalar); !ok && isScalar && s.typ.entry && l.st.clean && !l.mutated[s.typ.kind] {
		l.mutated[s.typ.kind], l.retry, l.learnsMore = true, true, true
	}
	return ok
}

// like returns a value of the same class as a sequence, with other items.
func (l *lowerer) like(k kind, items scalar) value {
	switch k {
	case kStr, kBytes:
		return scalar{typeWith(k), term.Box(tags[k], payload(items))}
	case kList:
		return l.newList(items.typ.item(), payload(items))
	case kByteArray:
		return l.allocate(object{typ: typeWith(kByteArray, tOctet), fields: []*term.Term{payload(items)}})
	}
	return items
}

// items returns what iterating over a str, bytes, tuple or container gives, as a tuple.
func (l *lowerer) items(v value) scalar {
	if l.typeOf(v).is(kSet, kFrozenSet) { // only the world knows a set's order
		set := l.box(v)
		set.typ = l.typeOf(v)
		if _, wasLocal := v.(ref); wasLocal || set.typ.kind == kDynamic {
			set.typ = typeWith(kSet, tDynamic)
		}
		v = l.resident(set)
	}
	o, ok := v.(object)
	if !ok {
		o = l.contents(v)
	}
	return sequence(o.typ.args[0], o.fields[0])
}

// size is len of a str, bytes, tuple or container.
func (l *lowerer) size(v value) *term.Term {
	if whole, ok := v.(compound); ok {
		return term.Int(int64(len(whole.items)))
	}
	o := l.contents(v)
	if !o.typ.is(kSet, kFrozenSet) || len(o.fields) == 1 {
		return l.lengthOf(o.fields[0])
	}
	table := o.fields[1]
	if table.IsConst() {
		return term.Int(int64(len(table.Keys())))
	}
	n := term.Pure("len(a0)", term.IntSort, table)
	l.assume(term.Le(term.Ite(term.Bool(table.Op == term.OpPut), term.Int(1), term.Int(0)), n))
	return n
}

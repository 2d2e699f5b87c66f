package encode

import (
	"slices"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
	"asbefore/internal/pyval"
	"asbefore/internal/term"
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

// loan is an argument that is held by value while the state is clean, and then written back.
type loan struct {
	ref     ref
	names   []*term.Term // the inputs that are this object
	initial []*term.Term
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

// loan returns the object that holds an argument's contents, if there is one.
func (l *lowerer) loan(v scalar) (ref, bool) {
	for _, loan := range l.loans {
		if l.st.clean && slices.Contains(loan.names, v.term) && l.st.objects[loan.ref].typ.kind == v.typ.kind {
			return loan.ref, true
		}
	}
	return 0, false
}

// undisturbed reports whether all the caller's containers of a kind are surely as they came.
func (l *lowerer) undisturbed(k kind) bool {
	return l.st.clean && !slices.ContainsFunc(l.loans, func(loan loan) bool {
		o := l.st.objects[loan.ref]
		return o.used && o.typ.kind == k
	})
}

// current drops what a type says of the contents of the caller's containers, at any depth, where they may have changed.
func (l *lowerer) current(t *typ) *typ {
	return t.rewritten(func(t typ) *typ {
		if t.births != nil || t.entry && !l.undisturbed(t.kind) {
			return t.erased()
		}
		return &t
	})
}

// disturb writes the loans back, before other code runs that may see or change them.
func (l *lowerer) disturb() {
	if !l.st.clean {
		return
	}
	for _, loan := range l.loans {
		if o := l.st.objects[loan.ref]; o.used {
			same := term.True
			for i, field := range o.fields {
				same = term.And(same, term.Eq(field, loan.initial[i]))
			}
			before := l.st.world
			l.emit(term.Effect("_refill("+placeholders(0, 1+len(o.fields))+")", before, slices.Concat(loan.names[:1], o.fields)...), false)
			l.st.world = term.Ite(same, before, l.st.world)
		}
	}
	l.st.clean = false
}

// writesNamespace comes before a store to an attribute or a global, as the caller may have passed the dict that holds it.
func (l *lowerer) writesNamespace() {
	if l.takesNamespace {
		l.disturb()
	}
}

// changedEntry is what a loan now has for an attribute. It applies if the loan is the instance's own dict, and differs there from the world.
type changedEntry struct {
	applies, missing *term.Term
	held             scalar
}

// changedEntries comes before a read of an attribute, which sees what has not yet been written back to the instance's dict.
func (l *lowerer) changedEntries(owner scalar, name string) (entries []changedEntry) {
	key := literal(name).term
	for _, loan := range l.loans {
		o := l.st.objects[loan.ref]
		if !l.st.clean || !o.used || !l.mayHoldNames(loan) {
			continue
		}
		now, was := o.fields[1], loan.initial[1]
		same := term.And(term.Eq(term.Has(now, key), term.Has(was, key)), term.Eq(term.Get(now, key), term.Get(was, key)))
		if same != term.True {
			isOwn := term.Pure("getattr(a0, '__dict__', None) is a1", term.BoolSort, owner.term, loan.names[0])
			entries = append(entries, changedEntry{term.And(isOwn, term.Not(same)), term.Not(term.Has(now, key)), scalar{o.typ.args[1], term.Get(now, key)}})
		}
	}
	return entries
}

// receives notes a value of the caller's. Any dict in it may be a namespace: one of other keys than names is empty so far.
func (l *lowerer) receives(t *typ) {
	l.takesNamespace = l.takesNamespace || t.has(func(t *typ) bool { return t.kind == kDict && t.entry })
}

// mayHoldNames reports whether a loan is a dict through which the callable may have set an attribute.
func (l *lowerer) mayHoldNames(lent loan) bool {
	t := l.st.objects[lent.ref].typ
	return t.kind == kDict && t.args[0].isKey() && t.args[0].member(kStr) != nil
}

// mayChangeArgument reports whether the callable may change an argument that is annotated as a kind of container.
func (l *lowerer) mayChangeArgument(k kind) bool {
	return l.mutated[k] || l.options.Untyped && slices.ContainsFunc(l.pair.Old.Node.Params(), func(param pyast.Param) bool {
		return annotationKinds[l.pair.Old.Module.Annotation(param.Annotation).Kind] == k
	})
}

// mostAliases bounds the arguments of one kind for which each way of sharing gets its own copy of the body.
const mostAliases = 3

// lendable returns the arguments to hold by value: all those of each kind that the callable changes.
func (l *lowerer) lendable(args map[string]value) (lent []scalar) {
	for _, k := range []kind{kList, kByteArray, kDict} {
		var alike []scalar
		for _, param := range l.subject.Node.Params() {
			if arg, ok := args[param.Name].(scalar); ok && arg.term.Op == term.OpVar && arg.typ.member(k) != nil {
				alike = append(alike, scalar{arg.typ.member(k), arg.term})
			}
		}
		if l.st.clean && l.mutated[k] && len(alike) <= mostAliases {
			lent = append(lent, alike...)
		}
	}
	return lent
}

// lend runs the body once for each way in which the arguments can be one object.
func (l *lowerer) lend(args []scalar, body func()) {
	if len(args) == 0 {
		body()
		return
	}
	arg, before := args[0], l.loans
	for i, other := range before {
		if o := l.st.objects[other.ref]; o.typ.kind == arg.typ.kind {
			l.when(term.Eq(arg.term, other.names[0]), func() {
				l.loans = slices.Clone(before)
				l.loans[i].names = append(slices.Clone(other.names), arg.term)
				l.lend(args[1:], body)
			})
		}
	}
	l.loans = before
	o := l.contents(arg)
	l.refs++
	l.st.objects[ref(l.refs)] = object{typ: typeWith(o.typ.kind, o.typ.args...), fields: o.fields}
	l.loans = append(slices.Clone(before), loan{ref: ref(l.refs), names: []*term.Term{arg.term}, initial: o.fields})
	l.lend(args[1:], body)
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

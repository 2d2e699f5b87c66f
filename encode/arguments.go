package encode

import (
	"slices"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// An argument that the callable changes is lent to it: held by value until other code could see it, and then written back.

// argumentCopy is one such argument. It lasts while the state is clean.
type argumentCopy struct {
	ref     ref
	names   []*term.Term // the inputs that are this object
	initial []*term.Term
}

// mostAliases bounds the arguments of one kind for which each way of sharing gets its own copy of the body.
const mostAliases = 3

var byValueKinds = []types.Kind{types.List, types.ByteArray, types.Dict}

// argumentsToCopy returns the arguments to hold by value: all those of each kind that the callable changes.
func (l *heap) argumentsToCopy(args map[string]Value) (lent []Scalar) {
	for _, k := range byValueKinds {
		var alike []Scalar
		for _, param := range l.subject.Node.Params() {
			if arg, ok := args[param.Name].(Scalar); ok && arg.Term.Op == term.OpVar && arg.Type.Member(k) != nil {
				alike = append(alike, Scalar{arg.Type.Member(k), arg.Term})
			}
		}
		if l.st.clean && l.mutated[k] && len(alike) <= mostAliases {
			lent = append(lent, alike...)
		}
	}
	return lent
}

// copyIn runs the body once for each way in which the arguments can be one object.
func (l *heap) copyIn(args []Scalar, body func()) {
	if len(args) == 0 {
		body()
		return
	}
	arg, before := args[0], l.copies
	for i, other := range before {
		if o := l.st.objects[other.ref]; o.typ.Kind == arg.Type.Kind {
			l.when(term.Eq(arg.Term, other.names[0]), func() {
				l.copies = slices.Clone(before)
				l.copies[i].names = append(slices.Clone(other.names), arg.Term)
				l.copyIn(args[1:], body)
			})
		}
	}
	l.copies = before
	o := l.contents(arg)
	l.refs++
	l.st.objects[ref(l.refs)] = object{typ: types.Of(o.typ.Kind, o.typ.Args...), fields: o.fields}
	l.copies = append(slices.Clone(before), argumentCopy{ref: ref(l.refs), names: []*term.Term{arg.Term}, initial: o.fields})
	l.copyIn(args[1:], body)
}

// copyOf returns the object that holds an argument's contents, if there is one.
func (l *heap) copyOf(v Scalar) (ref, bool) {
	for _, loan := range l.copies {
		if l.st.clean && slices.Contains(loan.names, v.Term) && l.st.objects[loan.ref].typ.Kind == v.Type.Kind {
			return loan.ref, true
		}
	}
	return 0, false
}

// isAsOnEntry reports whether all the caller's containers of a kind are surely as they came.
func (l *heap) isAsOnEntry(k types.Kind) bool {
	return l.st.clean && !slices.ContainsFunc(l.copies, func(loan argumentCopy) bool {
		o := l.st.objects[loan.ref]
		return o.used && o.typ.Kind == k
	})
}

// current drops what a type says of the contents of the caller's containers, at any depth, where they may have changed.
func (l *heap) current(t *types.Type) *types.Type {
	return t.Rewrite(func(t types.Type) *types.Type {
		if t.AllocatedAt != nil || t.FromCaller && !l.isAsOnEntry(t.Kind) {
			return t.Erased()
		}
		return &t
	})
}

// havoc writes the loans back, before other code runs that may see or change them.
func (l *heap) havoc() {
	if !l.st.clean {
		return
	}
	for _, loan := range l.copies {
		if o := l.st.objects[loan.ref]; o.used {
			same := term.True
			for i, field := range o.fields {
				same = term.And(same, term.Eq(field, loan.initial[i]))
			}
			before := l.st.world
			l.emit(term.Effect(pyop.Refill.Of(1+len(o.fields)), before, slices.Concat(loan.names[:1], o.fields)...), false)
			l.st.world = term.Ite(same, before, l.st.world)
		}
	}
	l.st.clean = false
}

// mayChangeArgument reports whether the callable may change an argument that is annotated as a kind of container.
func (l *heap) mayChangeArgument(k types.Kind) bool {
	return l.mutated[k] || l.options.Untyped && slices.ContainsFunc(l.pair.Old.Node.Params(), func(param pyast.Param) bool {
		return types.BuiltinKind(l.pair.Old.Module.Annotation(param.Annotation)) == k
	})
}

// noteInput notes a value of the caller's. Any dict in it may be a namespace: one of other keys than names is empty so far.
func (l *heap) noteInput(t *types.Type) {
	l.takesNamespace = l.takesNamespace || t.Has(func(t *types.Type) bool { return t.Kind == types.Dict && t.FromCaller })
}

// beforeNamespaceWrite comes before a store to an attribute or a global, as the caller may have passed the dict that holds it.
func (l *heap) beforeNamespaceWrite() {
	if l.takesNamespace {
		l.havoc()
	}
}

// noteDictWrite notes that a container changes, in case it is a dict of the caller's.
func (l *heap) noteDictWrite(container Value) {
	s, ok := l.resolve(container).(Scalar)
	if !ok {
		return
	}
	if dict := s.Type.Member(types.Dict); dict != nil && dict.FromCaller && l.changesDict.set() {
		l.retry, l.provisional = true, true
	}
}

// mayHoldNames reports whether a loan is a dict through which the callable may have set an attribute.
func (l *heap) mayHoldNames(lent argumentCopy) bool {
	t := l.st.objects[lent.ref].typ
	return t.Kind == types.Dict && t.Args[0].IsKey() && t.Args[0].Member(types.Str) != nil
}

var hasAsDict = pyop.Function("getattr").Then("(a0, '__dict__', None) is a1")

// changedEntry is what a loan now has for an attribute. It applies if the loan is the instance's own dict, and differs there from the world.
type changedEntry struct {
	applies, missing *term.Term
	held             Scalar
}

// changedEntries comes before a read of an attribute, which sees what has not yet been written back to the instance's dict.
func (l *heap) changedEntries(owner Scalar, name string) (entries []changedEntry) {
	key := literal(name).Term
	for _, loan := range l.copies {
		o := l.st.objects[loan.ref]
		if !l.st.clean || !o.used || !l.mayHoldNames(loan) {
			continue
		}
		now, was := o.fields[1], loan.initial[1]
		same := term.And(term.Eq(term.Has(now, key), term.Has(was, key)), term.Eq(term.Get(now, key), term.Get(was, key)))
		if same != term.True {
			isOwn := term.Pure(hasAsDict, term.BoolSort, owner.Term, loan.names[0])
			entries = append(entries, changedEntry{term.And(isOwn, term.Not(same)), term.Not(term.Has(now, key)), Scalar{o.typ.Args[1], term.Get(now, key)}})
		}
	}
	return entries
}

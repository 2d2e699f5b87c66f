package encode

import (
	"regexp"
	"slices"

	"asbefore/encode/ir/term"
	"asbefore/internal/python/pyast"
)

// An argument that the callable changes is lent to it: held by value until other code could see it, and then written back.

// loan is one such argument. It lasts while the state is clean.
type loan struct {
	ref     ref
	names   []*term.Term // the inputs that are this object
	initial []*term.Term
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

// mayChangeArgument reports whether the callable may change an argument that is annotated as a kind of container.
func (l *lowerer) mayChangeArgument(k kind) bool {
	return l.mutated[k] || l.options.Untyped && slices.ContainsFunc(l.pair.Old.Node.Params(), func(param pyast.Param) bool {
		return annotationKinds[l.pair.Old.Module.Annotation(param.Annotation).Kind] == k
	})
}

// receives notes a value of the caller's. Any dict in it may be a namespace: one of other keys than names is empty so far.
func (l *lowerer) receives(t *typ) {
	l.takesNamespace = l.takesNamespace || t.has(func(t *typ) bool { return t.kind == kDict && t.entry })
}

// writesNamespace comes before a store to an attribute or a global, as the caller may have passed the dict that holds it.
func (l *lowerer) writesNamespace() {
	if l.takesNamespace {
		l.disturb()
	}
}

// storesInDict matches the dynamic operations that add to a dict.
var storesInDict = regexp.MustCompile(`^a0(\[a1\] = |\.(update|setdefault|__setitem__)\()|^operator\.ior\(`).MatchString

// changing notes that a container changes, in case it is a dict of the caller's.
func (l *lowerer) changing(container value) {
	if s, ok := l.resolve(container).(scalar); ok && !l.changesDict && s.typ.member(kDict) != nil && s.typ.member(kDict).entry {
		l.changesDict, l.retry, l.learnsMore = true, true, true
	}
}

// mayHoldNames reports whether a loan is a dict through which the callable may have set an attribute.
func (l *lowerer) mayHoldNames(lent loan) bool {
	t := l.st.objects[lent.ref].typ
	return t.kind == kDict && t.args[0].isKey() && t.args[0].member(kStr) != nil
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

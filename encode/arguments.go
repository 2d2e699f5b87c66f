package encode

import (
	"slices"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// A container that the callable gets and changes is copied in: it is held by value from the start, and written back to
// the world before any other code can see it. Two arguments may be one object, so the body is lowered once for each way
// in which they may alias:
//
//	def move(xs: list[int], ys: list[int]): ys.append(xs.pop())  # once with xs is ys, and once without

// argumentCopy is an argument that is held by value. The copy lasts while the state is clean.
type argumentCopy struct {
	ref      ref
	names    []*term.Term // the inputs that are this object
	initial  []*term.Term
	declared *types.Type
}

// mostAliases bounds the arguments of one kind that are copied in, since the ways to alias grow quickly.
const mostAliases = 3

var byValueKinds = []types.Kind{types.List, types.ByteArray, types.Dict, types.Set}

// argumentsToCopy returns the arguments to hold by value: all those of each kind that the callable changes.
func (l *heap) argumentsToCopy(args map[string]Value) (all []Scalar) {
	for _, k := range byValueKinds {
		var alike []Scalar
		for _, param := range l.subject.Node.Params() {
			if arg, ok := args[param.Name].(Scalar); ok && arg.Term.Op == term.OpVar && arg.Type.Member(k) != nil {
				alike = append(alike, Scalar{arg.Type.Member(k), arg.Term})
			}
		}
		if l.st.clean && l.mutated[k] && (k != types.Set || l.checks()) && len(alike) <= mostAliases {
			all = append(all, l.withReached(k, alike)...)
		}
	}
	return all
}

// copyIn lowers the body once for each way in which the arguments may alias.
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
	made := argumentCopy{ref: ref(l.refs), names: []*term.Term{arg.Term}, initial: o.fields, declared: o.typ}
	l.copies = append(slices.Clone(before), made)
	l.copyIn(args[1:], body)
}

// copyOf returns the object that holds an argument's contents, if there is one.
func (l *heap) copyOf(v Scalar) (ref, bool) {
	for _, copied := range l.copies {
		if l.st.clean && slices.Contains(copied.names, v.Term) && l.st.objects[copied.ref].typ.Kind == v.Type.Kind {
			return copied.ref, true
		}
	}
	return 0, false
}

// isAsOnEntry reports whether all the caller's containers of a kind are surely as they came.
func (l *heap) isAsOnEntry(k types.Kind) bool {
	return l.st.clean && !slices.ContainsFunc(l.copies, func(copied argumentCopy) bool {
		o := l.st.objects[copied.ref]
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

// havoc comes before code runs that may see or change the caller's containers. It writes the copies back, and from then
// on nothing is known of those containers' contents.
func (l *heap) havoc() {
	if !l.st.clean {
		return
	}
	for _, copied := range l.copies {
		if o := l.st.objects[copied.ref]; o.used {
			same := term.True
			for i, field := range o.fields {
				same = term.And(same, term.Eq(field, copied.initial[i]))
			}
			before := l.st.world
			operands := slices.Concat(copied.names[:1], o.fields)
			l.emit(term.Effect(pyop.Refill.Of(len(operands)), before, operands...), false)
			l.st.world = term.Ite(same, before, l.st.world)
		}
	}
	l.st.clean = false
}

// mayChangeArgument reports whether the callable may change an argument that is annotated as a kind of container.
func (l *heap) mayChangeArgument(k types.Kind) bool {
	params := l.pair.Old.Node.Params()
	return l.mutated[k] || l.options.Untyped && slices.ContainsFunc(params, func(param pyast.Param) bool {
		return types.BuiltinKind(l.pair.Old.Module.Annotation(param.Annotation)) == k
	})
}

// noteInput notes a value that comes from the caller. Any dict in it may be the __dict__ of an instance or a module.
// That holds even if its keys are not typed as str, since it may be empty.
func (l *heap) noteInput(t *types.Type) {
	isCallersDict := func(t *types.Type) bool { return t.Kind == types.Dict && t.FromCaller }
	l.takesNamespace = l.takesNamespace || t.Has(isCallersDict)
}

// beforeNamespaceWrite comes before a store to an attribute or a global, as the caller may have passed the dict that
// holds it.
func (l *heap) beforeNamespaceWrite() {
	if l.takesNamespace {
		l.havoc()
	}
}

// noteDictWrite comes before a container changes. If that is a dict of the caller's, attributes may change with it:
//
//	def f(box: Box, d: dict): d["size"] = 0; return box.size  # f(box, vars(box))
func (l *heap) noteDictWrite(container Value) {
	s, ok := l.resolve(container).(Scalar)
	if !ok {
		return
	}
	if dict := s.Type.Member(types.Dict); dict != nil && dict.FromCaller && l.changesDict.set() {
		l.retry, l.provisional = true, true
	}
}

// mayHoldNames reports whether an argument is a dict through which the callable may have set an attribute.
func (l *heap) mayHoldNames(copied argumentCopy) bool {
	t := l.st.objects[copied.ref].typ
	return t.Kind == types.Dict && t.Args[0].IsKey() && t.Args[0].Member(types.Str) != nil &&
		l.reachedAs(copied.names[0]) == nil
}

var hasAsDict = pyop.Function("getattr").Then("(a0, '__dict__', None) is a1")

// changedEntry is what the copy of a dict now has under an attribute's name. It applies if the dict is the instance's
// __dict__, and the entry has changed.
type changedEntry struct {
	applies, missing *term.Term
	held             Scalar
}

// changedEntries comes before a read of an attribute, which must see any change to the instance's __dict__ that has not
// yet been written back.
func (l *heap) changedEntries(owner Scalar, name string) (entries []changedEntry) {
	key := literal(name).Term
	for _, copied := range l.copies {
		o := l.st.objects[copied.ref]
		if !l.st.clean || !o.used || !l.mayHoldNames(copied) {
			continue
		}
		now, was := o.fields[1], copied.initial[1]
		same := term.And(term.Eq(term.Has(now, key), term.Has(was, key)),
			term.Eq(term.Get(now, key), term.Get(was, key)))
		if same != term.True {
			isOwn := term.Pure(hasAsDict, term.BoolSort, owner.Term, copied.names[0])
			entries = append(entries, changedEntry{
				applies: term.And(isOwn, term.Not(same)), missing: term.Not(term.Has(now, key)),
				held: Scalar{o.typ.Args[1], term.Get(now, key)},
			})
		}
	}
	return entries
}

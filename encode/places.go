package encode

import (
	"fmt"
	"slices"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
)

// The proof of a contract runs no unknown code, so it holds attributes and globals in its state, and the world is
// only a clock. A loop then keeps all that it does not assign, and its invariants can speak of what it does.
//
// An attribute of an object that is known on entry, such as self, is a variable. Those of other objects, such as the
// nodes along a list, lie in one table for each name. What is in neither is as it was on entry.

// Field is an attribute of a class's instances, or else a global of a module.
type Field struct {
	Class  *project.Class
	Module *project.Module
	Name   string
}

// Place is a field of one object. The owner of a global is None.
type Place struct {
	Field
	Owner *term.Term
}

// MayBe reports whether two fields are the same for some object.
func (f Field) MayBe(other Field) bool {
	return f.Name == other.Name && f.Module == other.Module && (f.Class == nil || classes.Overlap(f.Class, other.Class))
}

func (p Place) is(other Place) bool { return p.Owner == other.Owner && p.MayBe(other.Field) }

// table is the field under which the table for a name is kept.
func (f Field) table() Field { return Field{Module: f.Module, Name: f.Name} }

// storage is what a pass knows of places.
type storage struct {
	frame *frame // the subject's, whose variables hold them
	// tables are dicts by owner. The first of each one's types is that of all its values, and the second that of
	// those which the type of their field does not describe.
	tables map[Field]ref
	made   []*term.Term // the instances that it has allocated
	// stray names a field that was given a value which its type does not admit.
	stray string
	// keepsContainer means that some field was given what may be a container, or may have lost one.
	keepsContainer bool
}

// enterPlaces gives a variable or a table to each place that the last pass assigned.
func (l *lowerer) enterPlaces() {
	l.storage = storage{frame: l.frame, tables: map[Field]ref{}}
	for i, p := range l.assigned {
		held, missing := l.onEntry(p)
		t := l.typeAt(p.Field)
		if tag, tagged := tags[t.Kind]; tagged && !t.Is(types.None, types.FixedTuple) {
			held = term.Box(tag, term.Unbox(tag, held))
		}
		l.st.vars[l.slotFor(i)] = Tuple(Bool(term.Not(missing)), Scalar{t, held})
	}
	for _, f := range l.tabled {
		l.storage.tables[f] = l.allocate(object{typ: emptyDict().typ, fields: []*term.Term{term.NoKeys}})
	}
}

func (l *heap) slotFor(i int) slot {
	p := l.assigned[i]
	name, owner := p.Name, l.names[p.Owner]
	if owner != "" {
		name = owner + "." + name
	} else {
		name += fmt.Sprintf(" (%d)", i)
	}
	return slot{l.storage.frame, name}
}

// onEntry returns what a place held when the call started, and whether it had nothing.
func (l *heap) onEntry(p Place) (held, missing *term.Term) {
	if p.Class != nil {
		return term.Load("attribute "+p.Name, pyop.Attribute(p.Name), EntryWorld, p.Owner)
	}
	at := l.globalPlace(project.Variable{Module: p.Module, Name: p.Name})
	return term.Load(at.field, at.then(".value"), EntryWorld, at.owner)
}

// typeAt returns the type that a field has when a call starts.
func (l *symbols) typeAt(f Field) *types.Type {
	if f.Class != nil {
		return l.fieldType(f.Class, f.Name)
	}
	return l.globalType(f)
}

// isKnownOnEntry reports whether a term means the same throughout the call.
func (l *heap) isKnownOnEntry(t *term.Term) bool {
	return all(term.Vars(t), func(v *term.Term) bool { return slices.Contains(l.signature.inputs, v) })
}

var wasMadeInCall = pyop.Other("made in this call")

// IsNew holds of the instances that the callable itself has made.
func IsNew(v *term.Term) *term.Term { return term.Pure(wasMadeInCall, term.BoolSort, v) }

func (l *heap) isSurelyNew(v *term.Term) bool { return l.decided(IsNew(v)) == term.True }

// noteMade says that a new instance is none of those that were there before.
func (l *lowerer) noteMade(made Scalar) {
	for _, other := range slices.Concat(l.instances(made.Type.Class), slices.DeleteFunc(slices.Clone(l.storage.made),
		func(v *term.Term) bool { return !l.isSurelyNew(v) })) {
		l.assume(term.Not(term.Eq(other, made.Term)))
	}
	for _, p := range l.assigned {
		l.assume(term.Not(IsNew(p.Owner)))
	}
	l.assume(IsNew(made.Term))
	l.storage.made = append(l.storage.made, made.Term)
	l.checker.Made(made)
}

// instances returns what the arguments and the variables hold that may be instances of a class.
func (l *heap) instances(class *project.Class) (found []*term.Term) {
	var add func(v Value)
	add = func(v Value) {
		switch v := v.(type) {
		case Scalar:
			if t := v.Type.Member(types.Instance); t != nil && classes.Overlap(t.Class, class) {
				found = append(found, v.Term)
			}
		case compound:
			for _, item := range v.items {
				add(item)
			}
		}
	}
	for _, input := range l.signature.params {
		add(Scalar{input.Type, input.Value})
	}
	for _, v := range l.st.vars {
		add(v)
	}
	slices.SortFunc(found, term.Compare)
	return slices.Compact(found)
}

// variable returns the content of the variable for a place, unless the state has none, as in a definition.
func (l *lowerer) variable(i int) (has *term.Term, held Value, ok bool) {
	both, ok := l.content(l.slotFor(i)).(compound)
	if !ok {
		return nil, nil, false
	}
	return payload(both.items[0]), both.items[1], true
}

// peek returns what a place holds, if it holds anything, without assuming that it has its type.
func (l *lowerer) peek(p Place) (has *term.Term, v Value) {
	if at := slices.IndexFunc(l.assigned, p.is); at >= 0 {
		if has, held, ok := l.variable(at); ok {
			return has, held
		}
	}
	held, missing := l.onEntry(p)
	has, t := term.Not(missing), l.typeAt(p.Field)
	if table := l.st.objects[l.storage.tables[p.table()]]; table.typ != nil {
		isStored, stored := term.Has(table.fields[0], p.Owner), term.Get(table.fields[0], p.Owner)
		has, held, t = term.Or(isStored, has), term.Ite(isStored, stored, held), types.Join(t, table.typ.Args[1])
		if l.isSurelyNew(p.Owner) && table.typ.Args[0].Kind != types.Never {
			has, held = isStored, stored
			if table.typ.Args[0].Kind != types.Unknown {
				t = table.typ.Args[0]
			}
		}
	}
	for i, other := range l.assigned {
		if otherHas, theirs, ok := l.variable(i); ok && other.MayBe(p.Field) && !l.isSurelyNew(p.Owner) {
			same, boxed := term.Eq(p.Owner, other.Owner), l.box(theirs)
			has, held, t = term.Ite(same, otherHas, has), term.Ite(same, boxed.Term, held), types.Join(t, boxed.Type)
		}
	}
	return has, Scalar{t, held}
}

// fetch reads a place. It calls missing for the paths on which that holds nothing, or is nil if there are none.
func (l *lowerer) fetch(p Place, missing func() Value) Value {
	has, v := l.peek(p)
	own := func() Value {
		s, isScalar := v.(Scalar)
		if !isScalar {
			return v
		}
		if l.isKnownOnEntry(s.Term) {
			l.noteReached(p, s)
			if s.Type.Member(types.Instance) != nil {
				l.assume(term.Not(IsNew(s.Term)))
			}
		}
		return l.withType(s.Term, s.Type)
	}
	if missing == nil {
		return own()
	}
	return l.choose(has, own, missing)
}

// readPlace is fetch, for the code or a clause.
func (l *lowerer) readPlace(p Place, missing func() Value) Value {
	if slices.ContainsFunc(l.copies, l.mayHoldNames) {
		l.giveUp("it reads " + p.Name + ", and changes a dict that may be where that is kept")
	}
	if l.checker.Reads(p); l.st.dead {
		return Never
	}
	return l.fetch(p, missing)
}

// writePlace assigns a place, for the code.
func (l *lowerer) writePlace(p Place, v Value) {
	l.beforeNamespaceWrite()
	if !l.typeOf(v).HasNoContainer() || l.typeAt(p.Field).Has((*types.Type).IsMutable) {
		l.storage.keepsContainer = true
	}
	l.checker.Writes(p, v, func() { l.put(p, v) })
}

var clock = pyop.Other("a moment passes")

// tick starts a new moment, and returns a value of which nothing is known.
func (l *heap) tick() *term.Term { return l.emit(term.Allocate(clock, l.st.world), false) }

// put assigns a place.
func (l *lowerer) put(p Place, v Value) {
	if l.tick(); l.st.dead {
		return
	}
	isNew, fits := l.isSurelyNew(p.Owner), l.hasType(v, l.typeAt(p.Field))
	l.did.Writes = l.did.Writes || !isNew
	if !fits {
		l.storage.stray = p.Name
	}
	own := slices.IndexFunc(l.assigned, p.is)
	isChoice := func(t *term.Term) bool { return t.Op == term.OpIte } // as between the variables of other places
	if !l.isKnownOnEntry(p.Owner) || slices.ContainsFunc(term.Subterms(p.Owner), isChoice) {
		l.putInTable(p, l.box(v), fits)
	} else if own < 0 {
		l.assigned, l.retry, l.provisional = append(l.assigned, p), true, true
	}
	for i, other := range l.assigned {
		has, held, ok := l.variable(i)
		switch {
		case i == own:
			l.st.vars[l.slotFor(i)] = Tuple(Bool(term.True), v)
		case ok && other.MayBe(p.Field) && !isNew:
			l.overwrite(i, term.Eq(p.Owner, other.Owner), l.box(v), has, l.box(held))
		}
	}
}

// overwrite gives a place's variable a value, where a condition holds.
func (l *lowerer) overwrite(i int, where *term.Term, v Scalar, has *term.Term, held Scalar) {
	either := Scalar{types.Join(v.Type, held.Type), term.Ite(where, v.Term, held.Term)}
	l.st.vars[l.slotFor(i)] = Tuple(Bool(term.Or(where, has)), l.box(either))
}

// tableFor returns the table of a field, or asks for another pass that has one.
func (l *lowerer) tableFor(f Field) (r ref, ok bool) {
	if !slices.Contains(l.tabled, f.table()) {
		l.tabled, l.retry, l.provisional = append(l.tabled, f.table()), true, true
	}
	r = l.storage.tables[f.table()]
	return r, l.st.objects[r].typ != nil
}

func (l *lowerer) putInTable(p Place, v Scalar, fits bool) {
	r, ok := l.tableFor(p.Field)
	if !ok {
		return
	}
	undescribed := v.Type
	if fits && !v.Type.Has((*types.Type).IsMutable) {
		undescribed = types.NeverType
	}
	l.update(r, []*term.Term{term.Put(l.st.objects[r].fields[0], p.Owner, v.Term)}, v.Type, undescribed)
}

var unknownTable = pyop.Other("some table")

// forget gives a field any value of its type, in each object that a condition holds of.
func (l *lowerer) forget(f Field, changes func(owner *term.Term) *term.Term) {
	r, ok := l.tableFor(f)
	if !ok || l.st.dead {
		return
	}
	t, was, is := l.typeAt(f), l.st.objects[r].fields[0], term.Pure(unknownTable, term.MapSort, l.tick())
	l.update(r, []*term.Term{is}, t, types.NeverType)
	owner := l.newVar(term.ValSort)
	for _, part := range []func(m, k *term.Term) *term.Term{term.Has, term.Get} {
		kept := term.Or(changes(owner), term.Eq(part(is, owner), part(was, owner)))
		l.assume(term.Forall([]*term.Term{owner}, kept, part(is, owner)))
	}
	for i, p := range l.assigned {
		if has, held, ok := l.variable(i); ok && p.MayBe(f) {
			l.overwrite(i, changes(p.Owner), Scalar{t, l.tick()}, has, l.box(held))
		}
	}
}

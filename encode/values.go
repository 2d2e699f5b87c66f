package encode

import (
	"cmp"
	"slices"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// Value is what an expression gives while lowering: a Scalar, compound, ref, static or closure and, in a model or a
// clause, an intrinsic or a Callee. A variable may also hold a maybe or a poison.
type Value any

// Scalar is a value that a term of sort Val stands for. If its type has a tag, the term is a box.
type Scalar struct {
	Type *types.Type
	Term *term.Term
}

// compound is an immutable value that is held as its parts.
type compound struct {
	head
	items []Value
}

// head says what a compound is: a tuple, record, range or slice, a method with
// its receiver as the one item, or a view of the dict that is the one item.
type head struct {
	kind     types.Kind
	name     string
	class    *project.Class
	callable *project.Callable
	site     *pyast.Node
}

// ref names an object of the state: a container held by value, or a generator that is run in line.
type ref int

// static is a module, class, function or table, or something outside the project.
type static struct {
	key string
	of  project.Value
}

// closure is a nested function or a model that has only been called so far, so that it needs no object.
type closure struct {
	node   *pyast.Node
	parent *frame
	// key, if set, is the keyword at which it is to get an object. See closures.go.
	key *pyast.Node
}

// maybe is the content of a variable that is bound on some paths only:
//
//	if c: x = 1
type maybe struct {
	Scalar
	bound *term.Term
}

// poison is the content of a variable that two paths left in different forms, such as unbound and a list, and that
// liveness did not show to be read. Joining it would make the list escape. Reading it asks for another pass, in which
// it is joined.
type poison struct{ meeting joinedVariable }

// None is None, and Never is what a path gives that no run takes.
var (
	None  = Scalar{types.NoneType, term.None}
	Never = Scalar{types.NeverType, term.None}
)

// Bool boxes a condition.
func Bool(t *term.Term) Scalar { return Scalar{types.BoolType, term.Box(term.TagBool, t)} }

// Int boxes a number.
func Int(t *term.Term) Scalar { return Scalar{types.IntType, term.Box(term.TagInt, t)} }

func text(t *term.Term) Scalar    { return Scalar{types.StrType, term.Box(term.TagStr, t)} }
func literal(s string) Scalar     { return text(term.Text([]rune(s))) }
func dynamic(t *term.Term) Scalar { return Scalar{types.UnknownType, t} }

// Tuple is a tuple of known length.
func Tuple(items ...Value) compound {
	return compound{head{kind: types.FixedTuple}, items}
}

// Sequence is a tuple of any length.
func Sequence(item *types.Type, items *term.Term) Scalar {
	return Scalar{types.Of(types.Tuple, item), term.Box(term.TagTuple, items)}
}

// payload unboxes a value whose type has a tag.
func payload(v Value) *term.Term {
	s := v.(Scalar)
	return term.Unbox(tags[s.Type.Kind], s.Term)
}

// FromPayload boxes a term as a value of a type that has a tag.
func FromPayload(t *types.Type, payload *term.Term) Scalar {
	return Scalar{t, term.Box(tags[t.Kind], payload)}
}

// TupleItems returns a copy of the items of a tuple whose length is known.
func TupleItems(v Value) (items []Value, ok bool) {
	whole, _ := v.(compound)
	return slices.Clone(whole.items), whole.kind == types.FixedTuple
}

// constantOf returns the value itself, if it is a constant that needs no oracle.
func constantOf(v Value) (pyval.Value, bool) {
	switch v := v.(type) {
	case Scalar:
		if v.Type.Kind != types.Never {
			return v.Term.Python()
		}
	case compound:
		whole := pyval.Tuple()
		for _, item := range v.items {
			part, ok := constantOf(item)
			if !ok {
				return pyval.Value{}, false
			}
			whole.Items = append(whole.Items, part)
		}
		return whole, v.kind == types.FixedTuple
	}
	return pyval.Value{}, false
}

// StringOf returns the text of a constant str.
func StringOf(v Value) (string, bool) {
	c, ok := constantOf(v)
	s := string(c.Text)
	return s, ok && c.Kind == pyval.KindStr && slices.Equal([]rune(s), c.Text)
}

// smallOf returns a constant int that fits 32 bits.
func smallOf(v Value) (int, bool) {
	if s, ok := v.(Scalar); ok && s.Type.Kind == types.Int {
		return payload(s).Small()
	}
	return 0, false
}

func (l *heap) constant(v pyval.Value) Value {
	t := types.OfConstant(v)
	if t.Kind != types.FixedTuple && v.Kind != pyval.KindRange {
		made := term.FromPython(v)
		l.constants[made] = v
		return Scalar{t, made}
	}
	whole := Tuple()
	if v.Kind == pyval.KindRange {
		whole.kind = types.Range
	}
	for _, item := range v.Items {
		whole.items = append(whole.items, l.constant(item))
	}
	return whole
}

// resolve returns the best form of a value in the current state: an object
// that has escaped is a scalar, and a union has lost the members that this path rules out.
func (l *heap) resolve(v Value) Value {
	v = afterEscape(l.st, v)
	s, ok := v.(Scalar)
	switch {
	case l.st.dead:
		return Never
	case !ok || !s.Type.Is(types.Union, types.FixedTuple, types.Record):
		return v
	}
	s.Type = l.narrowed(s)
	if s.Type.Kind == types.Union {
		return s
	}
	return l.withType(s.Term, s.Type)
}

// narrowed returns a scalar's type without the members that this path rules out.
func (l *heap) narrowed(s Scalar) *types.Type {
	if s.Type.Kind != types.Union {
		return s.Type
	}
	var left []*types.Type
	for _, m := range s.Type.Args {
		switch l.decided(memberTest(s.Type, m, s.Term)) {
		case term.True:
			return m
		case term.False:
		default:
			left = append(left, m)
		}
	}
	return types.UnionOf(left)
}

// memberTest tells one member of a union from the others.
func memberTest(t, member *types.Type, v *term.Term) *term.Term {
	if tag, ok := tags[member.Kind]; ok {
		return term.Is(tag, v)
	}
	test := term.True
	for _, other := range t.Members() {
		if tag, ok := tags[other.Kind]; ok {
			test = term.And(test, term.Not(term.Is(tag, v)))
		}
	}
	return test
}

// cases runs f on each member of a union, on a path of its own.
func (l *heap) cases(v Value, f func(Value) Value) Value {
	v = l.resolve(v)
	s, ok := v.(Scalar)
	if !ok || s.Type.Kind != types.Union {
		return f(v)
	}
	return l.choose(memberTest(s.Type, s.Type.Args[0], s.Term),
		func() Value { return f(l.withType(s.Term, s.Type.Args[0])) },
		func() Value { return l.cases(s, f) })
}

// withType returns a term as a value of a type that it is known to have.
func (l *heap) withType(v *term.Term, t *types.Type) Value {
	if t.Kind == types.Never { // an item of an empty container: no path reads one
		l.stop()
		return Never
	}
	l.assume(l.inhabits(v, t))
	tag, tagged := tags[t.Kind]
	switch {
	case t.Kind == types.None:
		return None
	case t.Is(types.FixedTuple, types.Record):
		whole := compound{head: head{kind: t.Kind, class: t.Class}}
		parts := make([]*term.Term, len(t.Args))
		for i, arg := range t.Args {
			parts[i] = term.At(term.Unbox(term.TagTuple, v), term.Int(int64(i)))
			if t.Kind == types.Record {
				parts[i] = term.Pure(pyop.Attribute(t.Class.Fields[i].Name), term.ValSort, v)
			}
			whole.items = append(whole.items, l.withType(parts[i], arg))
		}
		l.assume(term.Eq(v, l.assemble(whole.head, parts)))
		return whole
	case tagged:
		return Scalar{t, term.Box(tag, term.Unbox(tag, v))}
	}
	return Scalar{t, v}
}

// inhabits states what a type says of a value, short of its items.
func (l *heap) inhabits(v *term.Term, t *types.Type) *term.Term {
	var options []*term.Term
	switch tag, tagged := tags[t.Kind]; {
	case t.Literals != nil:
		for _, c := range t.Literals {
			options = append(options, term.Eq(v, term.FromPython(c)))
		}
	case t.Kind == types.Enum:
		for _, member := range t.Class.Members {
			options = append(options, term.Eq(v, l.object(member)))
		}
	case t.Kind == types.Union:
		for _, m := range t.Args {
			options = append(options, term.And(memberTest(t, m, v), l.inhabits(v, m)))
		}
	case t.Limit > 0:
		n := term.Unbox(tag, v)
		return term.And(term.Is(tag, v), term.Le(term.Int(0), n), term.Lt(n, term.Int(t.Limit)))
	case tagged:
		return term.Is(tag, v)
	case t.Kind == types.Unknown:
		return term.True
	case t.Kind == types.Decimal: // so that it is told from the other members of a union
		for _, tag := range term.Tags {
			options = append(options, term.Is(tag, v))
		}
		return term.Not(term.Or(options...))
	default:
		return term.Not(term.Is(term.TagNone, v))
	}
	return term.Or(options...)
}

// typeOf returns a value's type in the current state.
func (l *heap) typeOf(v Value) *types.Type {
	switch v := l.resolve(v).(type) {
	case Scalar:
		if r, ok := l.copyOf(v); ok {
			return l.st.objects[r].typ
		}
		if v.Type.AllocatedAt != nil {
			return l.allocatedList(v.Type)
		}
		if v.Type.FromCaller && !l.isAsOnEntry(v.Type.Kind) {
			return v.Type.Erased()
		}
		return v.Type
	case ref:
		return l.st.objects[v].typ
	case compound:
		t := &types.Type{Kind: v.kind, Class: v.class}
		for _, item := range v.items {
			t.Args = append(t.Args, l.typeOf(item))
		}
		return t
	case static:
		if table, ok := v.of.(project.Table); ok {
			return types.OfConstant(table.Value)
		}
	}
	return types.UnknownType
}

// box returns a value as one term. From then on, other code may hold what it refers to.
func (l *heap) box(v Value) Scalar {
	if l.st.dead {
		return Never
	}
	switch v := afterEscape(l.st, v).(type) {
	case Scalar:
		v.Type = l.narrowed(v)
		l.noteEscape(v.Type)
		if v.Type.Kind == types.ClassOf { // it may now be called
			for _, class := range classes.Family(v.Type.Class) {
				l.mention(class)
			}
		}
		if tag, tagged := tags[v.Type.Kind]; tagged && v.Type.Kind != types.None {
			v.Term = term.Box(tag, term.Unbox(tag, v.Term))
		}
		return v
	case ref:
		return l.escape(v)
	case static:
		l.mention(v.of)
		return dynamic(l.object(v.of))
	case closure:
		l.makeOpaque(cmp.Or(v.key, v.node))
	case compound:
		return l.boxCompound(v)
	}
	return dynamic(term.None) // this lowering is to be done again
}

func (l *heap) boxCompound(v compound) Scalar {
	if v.kind == types.View || v.kind == types.Method {
		l.makeOpaque(v.site)
		return dynamic(term.None)
	}
	t := &types.Type{Kind: v.kind, Class: v.class}
	parts := make([]*term.Term, len(v.items))
	for i, item := range v.items {
		part := l.box(item)
		t.Args, parts[i] = append(t.Args, part.Type), part.Term
	}
	if !t.Is(types.FixedTuple, types.Record) {
		t = types.UnknownType
	}
	return Scalar{t, l.assemble(v.head, parts)}
}

func (l *heap) assemble(h head, parts []*term.Term) *term.Term {
	switch h.kind {
	case types.FixedTuple:
		return term.Box(term.TagTuple, term.Display(parts...))
	case types.Record:
		l.noteClass(h.class)
		return term.Pure(pyop.Call.Of(len(parts)), term.ValSort, slices.Insert(parts, 0, l.object(h.class))...)
	}
	return term.Pure(pyop.Function(string(h.kind)).Of(len(parts)), term.ValSort, parts...)
}

// boxAll boxes values in order.
func (l *heap) boxAll(values ...Value) []*term.Term {
	terms := make([]*term.Term, len(values))
	for i, v := range values {
		terms[i] = l.box(v).Term
	}
	return terms
}

// tags gives the tag under which a term boxes each immutable builtin.
var tags = map[types.Kind]term.Tag{
	types.None: term.TagNone, types.Bool: term.TagBool, types.Int: term.TagInt, types.Float: term.TagFloat,
	types.Str: term.TagStr, types.Bytes: term.TagBytes, types.Tuple: term.TagTuple, types.FixedTuple: term.TagTuple,
}

// hasType reports whether a value surely has a type now, down to the items of its items.
func (l *heap) hasType(v Value, t *types.Type) bool { return l.current(l.typeOf(v)).Within(t) }

// known returns, as a value of the lowering, what the analysis of the project found that a name means.
func (l *heap) known(v project.Value) Value {
	if l.frame.mayBeReplaced(project.BuiltinName(v), v) {
		return l.anything()
	}
	l.reliesOn(AssumeGlobals)
	l.noteMeaning(v)
	switch v := v.(type) {
	case project.Variable:
		if number := l.decimalGlobal(v); number != nil {
			return number
		}
		if items, fixed := l.valueOf(v); fixed && !l.mayChangeArgument(types.OfConstant(items).Kind) {
			return static{l.key(v), project.Table{Value: items, Variable: v}}
		}
	case project.Const:
		return l.constant(v.Value)
	case project.Tuple:
		whole := Tuple()
		for _, item := range v.Items {
			whole.items = append(whole.items, l.known(item))
		}
		return whole
	case project.Table:
		passed := l.mayChangeArgument(types.OfConstant(v.Value).Kind)
		if !project.IsPrivate(v.Name) && (passed || !l.usersLeaveTable(v)) {
			return l.known(v.Variable)
		}
	case *project.Member:
		if l.infer().KindOf(v.Class) == types.Enum {
			l.noteClass(v.Class)
			return Scalar{&types.Type{Kind: types.Enum, Class: v.Class}, l.object(v)}
		}
	}
	return static{l.key(v), v}
}

// valueOf returns the value that a precondition gives a global, if one does.
func (j *job) valueOf(global project.Variable) (pyval.Value, bool) {
	if j.checker == nil {
		return pyval.Value{}, false
	}
	return j.checker.ValueOf(global)
}

func (c compound) isTuple() bool {
	return c.kind == types.FixedTuple || c.kind == types.Record && c.class.Kind == project.NamedTuple
}

package encode

import (
	"fmt"
	"slices"
	"strings"

	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// value is what an expression gives while lowering: a scalar, compound, ref, static or closure and, in a
// model or a clause, an intrinsic, specName or ghost. A variable may also hold a maybe or a poison.
type value any

// scalar is a value that a term of sort Val stands for. If its type has a tag, the term is a box.
type scalar struct {
	typ  *typ
	term *term.Term
}

// compound is an immutable value that is held as its parts.
type compound struct {
	head
	items []value
}

// head says what a compound is: a tuple, record, range or slice, a method with
// its receiver as the one item, or a view of the dict that is the one item.
type head struct {
	kind     kind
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
}

// maybe is the content of a variable that is bound on some paths only.
type maybe struct {
	scalar
	bound *term.Term
}

// poison is the content of a variable that paths left in different forms, in the hope that nothing reads it.
type poison struct{ meeting meeting }

var (
	none  = scalar{tNone, term.None}
	never = scalar{tNever, term.None}
)

func boolean(t *term.Term) scalar { return scalar{tBool, term.Box(term.TagBool, t)} }
func integer(t *term.Term) scalar { return scalar{tInt, term.Box(term.TagInt, t)} }
func text(t *term.Term) scalar    { return scalar{tStr, term.Box(term.TagStr, t)} }
func literal(s string) scalar     { return text(term.Text([]rune(s))) }
func dynamic(t *term.Term) scalar { return scalar{tDynamic, t} }
func tuple(items ...value) compound {
	return compound{head{kind: kFixed}, items}
}

// sequence is a tuple of any length.
func sequence(item *typ, items *term.Term) scalar {
	return scalar{typeWith(kTuple, item), term.Box(term.TagTuple, items)}
}

// payload unboxes a value whose type has a tag.
func payload(v value) *term.Term {
	s := v.(scalar)
	return term.Unbox(tags[s.typ.kind], s.term)
}

// constantOf returns the value itself, if it is a constant that needs no oracle.
func constantOf(v value) (pyval.Value, bool) {
	switch v := v.(type) {
	case scalar:
		if v.typ.kind != kNever {
			return v.term.Python()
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
		return whole, v.kind == kFixed
	}
	return pyval.Value{}, false
}

// stringOf returns the text of a constant str.
func stringOf(v value) (string, bool) {
	c, ok := constantOf(v)
	s := string(c.Text)
	return s, ok && c.Kind == pyval.KindStr && slices.Equal([]rune(s), c.Text)
}

// smallOf returns a constant int that fits 32 bits.
func smallOf(v value) (int, bool) {
	if s, ok := v.(scalar); ok && s.typ.kind == kInt {
		return payload(s).Small()
	}
	return 0, false
}

func (l *lowerer) constant(v pyval.Value) value {
	t := constantType(v)
	if t.kind != kFixed && v.Kind != pyval.KindRange {
		made := term.FromPython(v)
		l.constants[made] = v
		return scalar{t, made}
	}
	whole := tuple()
	if v.Kind == pyval.KindRange {
		whole.kind = kRange
	}
	for _, item := range v.Items {
		whole.items = append(whole.items, l.constant(item))
	}
	return whole
}

// resolve returns the best form of a value in the current state: an object
// that has escaped is a scalar, and a union has lost the members that this path rules out.
func (l *lowerer) resolve(v value) value {
	v = settled(l.st, v)
	s, ok := v.(scalar)
	switch {
	case l.st.dead:
		return never
	case !ok || !s.typ.is(kUnion, kFixed, kRecord):
		return v
	}
	if s.typ = l.narrowed(s); s.typ.kind == kUnion {
		return s
	}
	return l.typed(s.term, s.typ)
}

// narrowed returns a scalar's type without the members that this path rules out.
func (l *lowerer) narrowed(s scalar) *typ {
	if s.typ.kind != kUnion {
		return s.typ
	}
	var left []*typ
	for _, m := range s.typ.args {
		switch l.decided(s.typ.test(m, s.term)) {
		case term.True:
			return m
		case term.False:
		default:
			left = append(left, m)
		}
	}
	return unionOf(left)
}

// test tells one member of a union from the others.
func (t *typ) test(member *typ, v *term.Term) *term.Term {
	if tag, ok := tags[member.kind]; ok {
		return term.Is(tag, v)
	}
	test := term.True
	for _, other := range t.members() {
		if tag, ok := tags[other.kind]; ok {
			test = term.And(test, term.Not(term.Is(tag, v)))
		}
	}
	return test
}

// cases runs f on each member of a union, on a path of its own.
func (l *lowerer) cases(v value, f func(value) value) value {
	v = l.resolve(v)
	s, ok := v.(scalar)
	if !ok || s.typ.kind != kUnion {
		return f(v)
	}
	return l.choose(s.typ.test(s.typ.args[0], s.term),
		func() value { return f(l.typed(s.term, s.typ.args[0])) },
		func() value { return l.cases(s, f) })
}

// typed returns a term as a value of a type that it is known to have.
func (l *lowerer) typed(v *term.Term, t *typ) value {
	if t.kind == kNever { // an item of an empty container: no path reads one
		l.stop()
		return never
	}
	l.assume(l.inhabits(v, t))
	tag, tagged := tags[t.kind]
	switch {
	case t.kind == kNone:
		return none
	case t.is(kFixed, kRecord):
		whole := compound{head: head{kind: t.kind, class: t.class}}
		parts := make([]*term.Term, len(t.args))
		for i, arg := range t.args {
			if parts[i] = term.At(term.Unbox(term.TagTuple, v), term.Int(int64(i))); t.kind == kRecord {
				parts[i] = term.Pure("a0."+t.class.Fields[i].Name, term.ValSort, v)
			}
			whole.items = append(whole.items, l.typed(parts[i], arg))
		}
		l.assume(term.Eq(v, l.assemble(whole.head, parts)))
		return whole
	case tagged:
		return scalar{t, term.Box(tag, term.Unbox(tag, v))}
	}
	return scalar{t, v}
}

// inhabits states what a type says of a value, short of its items.
func (l *lowerer) inhabits(v *term.Term, t *typ) *term.Term {
	var options []*term.Term
	switch tag, tagged := tags[t.kind]; {
	case t.literals != nil:
		for _, c := range t.literals {
			options = append(options, term.Eq(v, term.FromPython(c)))
		}
	case t.kind == kEnum:
		for _, member := range t.class.Members {
			options = append(options, term.Eq(v, l.object(member)))
		}
	case t.kind == kUnion:
		for _, m := range t.args {
			options = append(options, term.And(t.test(m, v), l.inhabits(v, m)))
		}
	case t.limit > 0:
		n := term.Unbox(tag, v)
		return term.And(term.Is(tag, v), term.Le(term.Int(0), n), term.Lt(n, term.Int(t.limit)))
	case tagged:
		return term.Is(tag, v)
	case t.kind == kDynamic:
		return term.True
	default:
		return term.Not(term.Is(term.TagNone, v))
	}
	return term.Or(options...)
}

// typeOf returns a value's type in the current state.
func (l *lowerer) typeOf(v value) *typ {
	switch v := l.resolve(v).(type) {
	case scalar:
		if r, ok := l.loan(v); ok {
			return l.st.objects[r].typ
		}
		if v.typ.births != nil {
			return l.ownList(v.typ)
		}
		if v.typ.entry && !l.undisturbed(v.typ.kind) {
			return v.typ.erased()
		}
		return v.typ
	case ref:
		return l.st.objects[v].typ
	case compound:
		t := &typ{kind: v.kind, class: v.class}
		for _, item := range v.items {
			t.args = append(t.args, l.typeOf(item))
		}
		return t
	case static:
		if table, ok := v.of.(project.Table); ok {
			return constantType(table.Value)
		}
	}
	return tDynamic
}

// box returns a value as one term. From then on, other code may hold what it refers to.
func (l *lowerer) box(v value) scalar {
	if l.st.dead {
		return never
	}
	switch v := settled(l.st, v).(type) {
	case scalar:
		v.typ = l.narrowed(v)
		l.mentionHanded(v.typ)
		if v.typ.kind == kClassOf { // it may now be called
			for _, class := range family(v.typ.class) {
				l.mention(class)
			}
		}
		if tag, tagged := tags[v.typ.kind]; tagged && v.typ.kind != kNone {
			v.term = term.Box(tag, term.Unbox(tag, v.term))
		}
		return v
	case ref:
		return l.escape(v)
	case static:
		l.mention(v.of)
		return dynamic(l.object(v.of))
	case closure:
		l.makeOpaque(v.node)
	case compound:
		return l.boxCompound(v)
	}
	return dynamic(term.None) // this lowering is to be done again
}

func (l *lowerer) boxCompound(v compound) scalar {
	if v.kind == kView || v.kind == kMethod {
		l.makeOpaque(v.site)
		return dynamic(term.None)
	}
	t := &typ{kind: v.kind, class: v.class}
	parts := make([]*term.Term, len(v.items))
	for i, item := range v.items {
		part := l.box(item)
		t.args, parts[i] = append(t.args, part.typ), part.term
	}
	if !t.is(kFixed, kRecord) {
		t = tDynamic
	}
	return scalar{t, l.assemble(v.head, parts)}
}

func (l *lowerer) assemble(h head, parts []*term.Term) *term.Term {
	switch h.kind {
	case kFixed:
		return term.Box(term.TagTuple, term.Display(parts...))
	case kRecord:
		l.noteClass(h.class)
		return term.Pure(fmt.Sprintf("a0(%s)", placeholders(1, len(parts))), term.ValSort, slices.Insert(parts, 0, l.object(h.class))...)
	}
	return term.Pure(fmt.Sprintf("%s(%s)", h.kind, placeholders(0, len(parts))), term.ValSort, parts...)
}

// placeholders lists count arguments of an operation, from a given one on.
func placeholders(first, count int) string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("a%d", first+i)
	}
	return strings.Join(names, ", ")
}

// boxAll boxes values in order.
func (l *lowerer) boxAll(values ...value) []*term.Term {
	terms := make([]*term.Term, len(values))
	for i, v := range values {
		terms[i] = l.box(v).term
	}
	return terms
}

package contracts

import (
	"cmp"
	"fmt"
	"slices"

	"asbefore/encode"
	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/types"
	"asbefore/internal/contract"
)

// A linked list or a tree is described by functions of the heap, which provers leave uninterpreted:
//
//	reaches(a, x)   following links from a leads to x, or a is x; never if a is None
//	separate(a, b)  no node is reached from both
//	unshared(a)     no node is reached from a in two ways, so there is no cycle
//	size(a)         how many nodes a reaches
//
// Each spec function that recurs along the links is another. The lowering assumes only what is true of these in every
// heap: each one's unfolding at the nodes that the code touches, and that a change to a node alters nothing that does
// not reach it.

// structure is a contract.Structure in one pass.
type structure struct {
	*contract.Structure
	c *checker
}

// moment is the heap at some time. Shape stands for the links, and contents for all attributes of the nodes.
type moment struct {
	structure
	shape, contents *term.Term
}

// The variables of the quantifiers.
var (
	anyA = term.Var("any_a", term.ValSort)
	anyB = term.Var("any_b", term.ValSort)
)

func (s structure) name(part string) string {
	return fmt.Sprint(part, " of ", s.c.l.Key(s.Class), s.Links)
}

func (s structure) onEntry() moment {
	start := term.Pure(pyop.Other("the heap"), term.ValSort, encode.EntryWorld)
	return moment{s, start, start}
}

func (s structure) now() moment {
	l, start := s.c.l, s.onEntry().shape
	return moment{s, cmp.Or(l.Ghost(s.name("shape")), start), cmp.Or(l.Ghost(s.name("contents")), start)}
}

func (m moment) begin() {
	m.c.l.SetGhost(m.name("shape"), m.shape)
	m.c.l.SetGhost(m.name("contents"), m.contents)
}

func (m moment) apply(name string, sort term.Sort, args ...*term.Term) *term.Term {
	return term.Pure(pyop.OfNodes.Then("(%q)", m.name(name)), sort, append([]*term.Term{m.shape}, args...)...)
}

func (m moment) reaches(a, x *term.Term) *term.Term  { return m.apply("reaches", term.BoolSort, a, x) }
func (m moment) separate(a, b *term.Term) *term.Term { return m.apply("separate", term.BoolSort, a, b) }
func (m moment) unshared(a *term.Term) *term.Term    { return m.apply("unshared", term.BoolSort, a) }
func (m moment) size(a *term.Term) *term.Term        { return m.apply("size", term.IntSort, a) }

func (s structure) field(name string) encode.Field { return encode.Field{Class: s.Class, Name: name} }

// nodeType is that of a link.
func (s structure) nodeType() *types.Type {
	return types.Join(types.NoneType, s.c.l.Inference().Instance(s.Class))
}

// mayBeNode reports whether a value of a type may itself be a node.
func (s structure) mayBeNode(t *types.Type) bool {
	return t.Member(types.Instance) != nil && classes.Overlap(t.Member(types.Instance).Class, s.Class)
}

func (s structure) isLink(f encode.Field) bool {
	return slices.ContainsFunc(s.Links, func(link string) bool { return s.field(link).MayBe(f) })
}

// children returns what the links of a node now lead to.
func (s structure) children(node *term.Term) (all []*term.Term) {
	for _, link := range s.Links {
		all = append(all, s.c.l.Peek(encode.Place{Field: s.field(link), Owner: node}))
	}
	return all
}

func forall(trigger, body *term.Term, vars ...*term.Term) *term.Term {
	if len(vars) == 0 {
		return body
	}
	return term.Forall(vars, body, trigger)
}

// defines states what a function is, for all the values of some variables.
func defines(function, value *term.Term, vars ...*term.Term) *term.Term {
	return forall(function, term.Eq(function, value), vars...)
}

// laws hold of every heap.
func (m moment) laws() *term.Term {
	isNone, reaches, separate := term.Is(term.TagNone, anyA), m.reaches(anyA, anyB), m.separate(anyA, anyB)
	ends := term.Ite(isNone, term.Not(reaches), term.Implies(term.Eq(anyA, anyB), reaches))
	mirrored := term.And(term.Eq(separate, m.separate(anyB, anyA)), term.Implies(isNone, separate))
	return term.And(forall(reaches, ends, anyA, anyB), forall(separate, mirrored, anyA, anyB),
		m.unshared(term.None), term.Eq(m.size(term.None), term.Int(0)))
}

// unfold says what each function is for a node, by what it is for its children.
func (s structure) unfold(node *term.Term) {
	m, children := s.now(), s.children(node)
	reaches, separate, unshared, size := term.Eq(node, anyA), term.Not(m.reaches(anyA, node)), term.True, term.Int(1)
	natural := term.Le(term.Int(0), m.size(node))
	for i, child := range children {
		reaches, separate = term.Or(reaches, m.reaches(child, anyA)), term.And(separate, m.separate(child, anyA))
		unshared = term.And(unshared, m.unshared(child), term.Not(m.reaches(child, node)))
		for _, other := range children[:i] {
			unshared = term.And(unshared, m.separate(other, child))
		}
		size, natural = term.Add(size, m.size(child)), term.And(natural, term.Le(term.Int(0), m.size(child)))
	}
	s.c.l.Define(term.And(m.laws(), natural, term.Or(term.Is(term.TagNone, node), term.And(
		defines(m.reaches(node, anyA), reaches, anyA), defines(m.separate(node, anyA), separate, anyA),
		term.Eq(m.unshared(node), unshared), term.Implies(unshared, term.Eq(m.size(node), size))))))
	for _, f := range s.functions() {
		f.unfold(term.None)
		f.unfold(node)
	}
}

// keeps states that a later heap is as this one for each structure that a condition holds of. A spec function for
// which readsNothing holds has the same values for all.
func (m moment) keeps(later moment, untouched func(root *term.Term) *term.Term, readsNothing func(*heapSpec) bool) {
	same := func(function func(moment) *term.Term, where *term.Term, vars ...*term.Term) {
		if was, is := function(m), function(later); was != is {
			m.c.l.Assume(forall(is, term.Implies(where, term.Eq(is, was)), vars...))
		}
	}
	same(func(m moment) *term.Term { return m.unshared(anyA) }, untouched(anyA), anyA)
	same(func(m moment) *term.Term { return m.size(anyA) }, untouched(anyA), anyA)
	same(func(m moment) *term.Term { return m.reaches(anyA, anyB) }, untouched(anyA), anyA, anyB)
	both := term.And(untouched(anyA), untouched(anyB))
	same(func(m moment) *term.Term { return m.separate(anyA, anyB) }, both, anyA, anyB)
	for _, f := range m.functions() {
		args := append([]*term.Term{anyA}, f.others...)
		same(func(m moment) *term.Term { return f.at(m, args) }, term.Or(term.Bool(readsNothing(f)), untouched(anyA)),
			args...)
	}
}

// structures returns those that the pass follows.
func (c *checker) structures() (all []structure) {
	for _, s := range c.learnt.structures {
		all = append(all, structure{s, c})
	}
	return all
}

// enter comes before any clause.
func (s structure) enter() {
	for _, link := range s.Links {
		if t := s.c.l.TypeAt(s.field(link)); !t.Within(s.nodeType()) {
			s.c.l.Refuse(fmt.Sprintf("the link %s.%s, which may hold more than %s", s.Class.Name, link, s.nodeType()))
		}
	}
	s.onEntry().begin()
	for _, spec := range s.Specs {
		s.define(spec)
	}
}

// writes surrounds an assignment to an attribute of what may be a node.
func (s structure) writes(at encode.Place, v encode.Value, write func()) {
	l, before, isNode := s.c.l, s.now(), at.Class == s.Class
	isRead := func(f *heapSpec) bool { return f.reads[at.Name] }
	if t := l.TypeAt(s.field(at.Name)); !l.HasType(v, t) &&
		(s.isLink(at.Field) || slices.ContainsFunc(s.functions(), isRead)) {
		s.c.MayFail(fmt.Sprintf("it stores %s in %s, where its predicates take %s", l.TypeOf(v), at.Name, t))
	}
	if isNode && !l.IsConstructing() {
		s.unfold(at.Owner)
	}
	write()
	after := moment{s, before.shape, l.Tick()}
	if s.isLink(at.Field) {
		after.shape = after.contents
		l.Assume(defines(after.reaches(anyA, at.Owner), before.reaches(anyA, at.Owner), anyA))
	}
	after.begin()
	before.keeps(after, func(root *term.Term) *term.Term { return term.Not(before.reaches(root, at.Owner)) },
		func(f *heapSpec) bool { return !s.isLink(at.Field) && !isRead(f) })
	if isNode {
		s.unfold(at.Owner)
	}
}

// made says that nothing leads to a new node.
func (s structure) made(node *term.Term) {
	m := s.now()
	s.c.l.Assume(term.And(m.laws(), defines(m.reaches(anyA, node), term.Eq(anyA, node), anyA)))
}

// rearrangement is what a call that stands for its contract may do to a structure.
type rearrangement struct {
	// changed are the roots of the nodes that it may change.
	changed []*term.Term
	// If it is confined, then every node that it meets is reached from one of its sources, or is new. Results are
	// the nodes that it hands back.
	confined         bool
	sources, results []*term.Term
}

// rearrange lets a call change some nodes, and make others.
func (s structure) rearrange(call rearrangement) {
	l, before := s.c.l, s.now()
	after := moment{s, l.Tick(), nil}
	after.contents = after.shape
	isNew := func(node *term.Term) *term.Term { return after.apply("is new", term.BoolSort, node) }
	among := func(roots []*term.Term) func(*term.Term) *term.Term {
		return func(node *term.Term) *term.Term {
			found := isNew(node)
			for _, root := range roots {
				found = term.Or(found, before.reaches(root, node))
			}
			return found
		}
	}
	apartFrom := func(roots []*term.Term) func(*term.Term) *term.Term {
		return func(other *term.Term) *term.Term {
			apart := term.Not(isNew(other))
			for _, root := range roots {
				apart = term.And(apart, before.separate(other, root))
			}
			return apart
		}
	}
	l.Assume(term.And(before.laws(), after.laws()))
	for _, held := range append(l.Instances(s.Class), call.sources...) {
		for _, node := range append(s.children(held), held) {
			l.Assume(term.Not(isNew(node)))
		}
	}
	for _, f := range s.c.attributesOf(s.Class) {
		if !l.TypeAt(f).Has((*types.Type).IsMutable) {
			l.Forget(f, among(call.changed))
		}
	}
	after.begin()
	before.keeps(after, apartFrom(call.changed), func(*heapSpec) bool { return false })
	for _, root := range slices.Concat(call.changed, call.results) {
		if call.confined {
			reaches, separate := after.reaches(root, anyA), after.separate(root, anyA)
			l.Assume(forall(reaches, term.Implies(reaches, among(call.sources)(anyA)), anyA))
			l.Assume(forall(separate, term.Implies(apartFrom(call.sources)(anyA), separate), anyA))
		}
	}
}

// structureOf returns the structure of which a value is surely a node or None.
func (c *checker) structureOf(v encode.Value) (structure, bool) {
	for _, s := range c.structures() {
		if t := c.l.TypeOf(v); s.mayBeNode(t) && t.Within(s.nodeType()) {
			return s, true
		}
	}
	return structure{}, false
}

// sizeOf returns the number of nodes that a value reaches, or nil if it is no node.
func (c *checker) sizeOf(v encode.Value) *term.Term {
	s, isNode := c.structureOf(v)
	if !isNode {
		return nil
	}
	s.unfold(c.l.Box(v).Term)
	return s.now().size(c.l.Box(v).Term)
}

package contracts

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"asbefore/encode"
	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/types"
	"asbefore/internal/contract"
	"asbefore/internal/python/pyast"
)

// A spec function that recurs along the links of a structure ends where that is unshared. It must not raise there,
// and may read only the attributes of the nodes that its first argument reaches.

// heapSpec is such a function in one pass.
type heapSpec struct {
	structure
	spec           *contract.Spec
	node, result   *types.Type
	others         []*term.Term // stand for its other parameters, which are ints
	reads          map[string]bool
	natural        bool // it is an int that is never negative
	guessesNatural bool // its calls of itself are taken to be so, for an induction
}

// functions returns the spec functions that have been defined so far.
func (s structure) functions() (all []*heapSpec) {
	for _, spec := range s.Specs {
		if f := s.c.heapSpecs[spec]; f != nil {
			all = append(all, f)
		}
	}
	return all
}

// owner returns a contract that has the structure's spec functions.
func (s structure) owner() *contract.Contract { return s.c.learnt.owners[s.Structure] }

func (s structure) define(spec *contract.Spec) {
	l := s.c.l
	typeOf := func(annotation *pyast.Node) *types.Type {
		return l.Inference().Annotated(s.owner().Callable.Module.Annotation(annotation))
	}
	f := &heapSpec{structure: s, spec: spec, result: typeOf(spec.Def.Returns()), reads: map[string]bool{}}
	f.node = typeOf(spec.Def.Params()[0].Annotation)
	for i, param := range spec.Def.Params()[1:] {
		if typeOf(param.Annotation).Kind != types.Int {
			l.Refuse("the spec function " + spec.Name +
				", which recurs along links and takes more than a node and ints")
		}
		f.others = append(f.others, term.Var(fmt.Sprint("any_n", i), term.IntSort))
	}
	s.c.heapSpecs[spec], f.guessesNatural = f, f.result.Kind == types.Int
	generic := l.InIsolation(func() encode.Value { return f.body(l.Typed(anyA, f.node)) })
	if f.guessesNatural = false; generic.Returns != term.True || !isCopyable(f.result) || comparesIdentity(spec.Def) {
		l.Refuse(fmt.Sprintf("the spec function %s, which %s", spec.Name, whyPartial(generic)))
	}
	f.natural = f.result.Kind == types.Int && isNatural(f.unboxed(generic.Value.Term))
}

func whyPartial(s encode.Symbolic) string {
	if s.Why != "" {
		return s.Why
	}
	return "may raise, or does not give a plain value of its type"
}

// isNatural reports whether the form of an int shows that it is not negative.
func isNatural(n *term.Term) bool {
	if n.Op == term.OpIte {
		return isNatural(n.Args[1]) && isNatural(n.Args[2])
	}
	return term.Le(term.Int(0), n) == term.True
}

// at is the function's value in a heap.
func (f *heapSpec) at(m moment, args []*term.Term) *term.Term {
	name := fmt.Sprintf("%s %.8x", m.name(f.spec.Name), sha256.Sum256([]byte(f.owner().Callable.Module.Path)))
	sort := sortOf(f.result)
	if f.result.Kind == types.Bool {
		sort = term.BoolSort
	}
	return term.Pure(pyop.Other(name), sort, append([]*term.Term{m.contents}, args...)...)
}

var payloadTags = map[term.Sort]term.Tag{term.IntSort: term.TagInt, term.SeqSort: term.TagTuple}

// body lowers the function on a node, and on the variables for its other parameters. It gives what unboxed takes.
func (f *heapSpec) body(node encode.Value) encode.Value {
	c, params := f.c, f.spec.Def.Params()
	args := map[string]encode.Value{params[0].Name: node}
	for i, other := range f.others {
		args[params[i+1].Name] = encode.Int(other)
	}
	outer := c.defining
	c.defining = f
	defer func() { c.defining = outer }()
	result := c.toTerm(c.run(f.owner(), f.spec.Def, args), f.result)
	if tag, boxed := payloadTags[result.Sort]; boxed {
		result = term.Box(tag, result)
	}
	return encode.Scalar{Type: types.UnknownType, Term: result}
}

func (f *heapSpec) unboxed(v *term.Term) *term.Term {
	if tag, boxed := payloadTags[sortOf(f.result)]; boxed {
		v = term.Unbox(tag, v)
	}
	if f.result.Kind == types.Bool {
		return term.Eq(v, term.Int(1))
	}
	return v
}

// unfold says what the function is for a node, by what it is for others.
func (f *heapSpec) unfold(node *term.Term) {
	l, m := f.c.l, f.now()
	s := l.Symbolically(func() encode.Value {
		if node == term.None && f.node.Member(types.None) != nil {
			return f.body(encode.None)
		}
		l.RaiseUnless(term.Or(term.Bool(f.node.Member(types.None) != nil), term.Not(term.Is(term.TagNone, node))))
		return f.body(l.Typed(node, f.node))
	})
	own := f.at(m, append([]*term.Term{node}, f.others...))
	is := term.Implies(term.And(m.unshared(node), s.Returns), term.Eq(own, f.unboxed(s.Value.Term)))
	l.Define(forall(own, term.And(s.Assumed, is), f.others...))
}

// mayRead notes what a spec function reads, or gives up if that need not belong to one of its nodes.
func (f *heapSpec) mayRead(at encode.Place) {
	f.reads[at.Name] = true
	if at.Class != f.Class || !f.isLink(at.Field) && !f.c.l.TypeAt(at.Field).IsFrozen() {
		f.c.l.GiveUp("reads " + at.Name + ", which is no link or plain value of its nodes")
	}
}

// nodeArgument returns the term for an argument that must be a node, or None if its type admits that.
func (c *checker) nodeArgument(v encode.Value, t *types.Type) *term.Term {
	if !c.l.HasType(v, types.Join(t, types.NoneType)) {
		c.l.GiveUp(fmt.Sprintf("gives a spec function %s for %s", c.l.TypeOf(v), t))
	}
	node := c.l.Box(v).Term
	if t.Member(types.None) == nil && c.l.TypeOf(v).Member(types.None) != nil {
		c.l.When(term.Is(term.TagNone, node), func() { c.l.GiveUp("may give a spec function None for " + t.String()) })
	}
	return node
}

// learnOf has the next pass follow a structure from its start, unless this one does.
func (c *checker) learnOf(s *contract.Structure, owner *contract.Contract) {
	if c.learnt.owners[s] != nil {
		return
	}
	for _, other := range c.learnt.structures {
		if classes.Overlap(other.Class, s.Class) {
			c.l.Refuse("predicates of " + s.Class.Name + " in two modules, or for two related classes")
		}
	}
	c.learnt.structures, c.learnt.owners[s] = append(c.learnt.structures, s), owner
	c.l.Restart()
}

// canDescribe reports whether a clause can speak of a structure here. If not, the path has ended.
func (c *checker) canDescribe(s *contract.Structure, owner *contract.Contract) bool {
	if !c.proves() || c.seeksExample() || c.defining == nil && c.l.IsConstructing() {
		c.l.GiveUp("speaks of a linked structure, where that is not modelled")
	} else if c.learnOf(s, owner); c.heapSpecs[s.Specs[0]] == nil {
		c.l.GiveUp("")
	}
	return !c.l.Dead()
}

// callOnStructure lowers a call of a spec function that recurs along links.
func (f specFunction) callOnStructure(bound map[string]encode.Value) encode.Value {
	c, params := f.c, f.spec.Def.Params()
	if c.seeksExample() {
		return f.spellOut(structure{f.spec.Structure, c}, bound)
	}
	if !c.canDescribe(f.spec.Structure, f.owner) || c.heapSpecs[f.spec] == nil {
		c.l.GiveUp("")
		return encode.Never
	}
	own := c.heapSpecs[f.spec]
	args := []*term.Term{c.nodeArgument(bound[params[0].Name], own.node)}
	for _, param := range params[1:] {
		args = append(args, c.toTerm(bound[param.Name], types.IntType))
	}
	m, whole := own.now(), term.True
	if c.defining == nil { // else it has a part of a structure that is unshared
		own.structure.unfold(args[0])
		whole = m.unshared(args[0])
	} else {
		maps.Copy(c.defining.reads, own.reads)
	}
	value := own.at(m, args)
	if own.spec.Predicate {
		return encode.Bool(term.And(whole, value))
	}
	c.l.When(term.Not(whole), func() {
		c.l.GiveUp("may call " + own.spec.Name + " on nodes of which no predicate is known to hold")
	})
	switch {
	case own.result.Kind == types.Bool:
		return encode.Bool(value)
	case own.guessesNatural || own.natural && c.defining != nil && c.defining.guessesNatural:
		value = term.Len(term.Pure(pyop.Other("some items"), term.SeqSort, value))
	case own.natural:
		c.l.Define(term.Le(term.Int(0), value))
	}
	return c.fromTerm(value, own.result)
}

// callSupplied lowers a call of a spec function that the user did not write.
func (f specFunction) callSupplied(bound map[string]encode.Value) encode.Value {
	c := f.c
	if f.spec.Name == contract.Unshared && c.defining != nil {
		return encode.Bool(term.True)
	}
	for _, s := range f.owner.Structures() {
		if first := bound[f.spec.Def.Params()[0].Name]; c.seeksExample() &&
			c.l.HasType(first, structure{s, c}.nodeType()) {
			return f.spellOut(structure{s, c}, bound)
		}
	}
	for _, s := range f.owner.Structures() {
		if !c.canDescribe(s, f.owner) {
			return encode.Never
		}
	}
	a, b := bound["a"], bound["b"]
	if f.spec.Name != contract.Separate {
		c.l.GiveUp("calls " + f.spec.Name)
		return encode.Never
	}
	if slices.ContainsFunc([]encode.Value{a, b},
		func(v encode.Value) bool { return c.l.TypeOf(v).Kind == types.None }) {
		return encode.Bool(term.True)
	}
	s, isNode := c.structureOf(a)
	if !isNode || !slices.Contains(f.owner.Structures(), s.Structure) || c.defining != nil {
		c.l.GiveUp("calls separate on what is no node, or within a predicate, which has no need of it")
		return encode.Never
	}
	first, second := c.nodeArgument(a, s.nodeType()), c.nodeArgument(b, s.nodeType())
	s.unfold(first)
	s.unfold(second)
	return encode.Bool(s.now().separate(first, second))
}

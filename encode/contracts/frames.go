package contracts

import (
	"maps"
	"slices"

	"asbefore/encode"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/contract"
)

// A callable with a modifies clause may assign only the places of that frame, and those of objects that it has made.
// A caller then forgets what it knew of the frame, and keeps all else.
//
// A callable is confined to a structure if it gets nodes only from its sources, from links, and from constructors.
// Every node that it meets is then new or was reached from a source on entry, so no invariant need say so.

// Frame is the kind of obligation for a modifies clause.
const Frame Kind = "modifies"

// frame is a contract.Frame, for the arguments of one call.
type frame struct {
	places     []encode.Place
	containers []container
	roots      []encode.Scalar
	// holders are the places that some of the roots were taken from.
	holders []encode.Place
}

// container is one in a frame, with the type that the callable takes it for.
type container struct {
	encode.Value
	declared *types.Type
}

// attributesOf returns those that every instance of a class has.
func (c *checker) attributesOf(class *project.Class) (fields []encode.Field) {
	names := types.Attributes(class)
	for _, field := range class.Fields {
		names = append(names, field.Name)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if classes.FamilySets(class, name) && classes.StoresPlainly(class, name) {
			fields = append(fields, encode.Field{Class: class, Name: name})
		}
	}
	return fields
}

// frameOf works out the frame of a call, which is empty if the contract has no modifies clause.
func (c *checker) frameOf(call *activation) (made frame) {
	if call.Frame == nil {
		return made
	}
	for _, target := range call.Frame.Targets {
		var whole encode.Value
		fields, owner := []encode.Field{{Module: call.Callable.Module, Name: target.Name}}, term.None
		if target.Of != nil {
			whole = c.ownerOf(call, target.Of)
			t := c.l.TypeOf(whole).Member(types.Instance)
			if fields = nil; t != nil && target.Name != "" {
				fields, owner = []encode.Field{{Class: t.Class, Name: target.Name}}, c.l.Box(whole).Term
			} else if t != nil && !target.Nodes {
				fields, owner = c.attributesOf(t.Class), c.l.Box(whole).Term
			}
		}
		if target.Name == "" {
			made.addValue(c.l, container{whole, c.declaredFor(call, target.Of)}, target.Nodes)
		}
		for _, f := range fields {
			made.addPlace(c.l, encode.Place{Field: f, Owner: owner}, target.Nodes)
		}
	}
	return made
}

// ownerOf computes the part of a target before its last attribute. It is None where that has no value.
func (c *checker) ownerOf(call *activation, e *contract.Expr) encode.Value {
	if whole := call.args[e.Lambda.BodyExpr().ID()]; whole != nil {
		return whole
	}
	s := c.l.Symbolically(func() encode.Value { return call.evaluate(e, call.argument) })
	c.l.Assume(s.Assumed)
	return encode.Scalar{Type: s.Value.Type, Term: term.Ite(s.Returns, s.Value.Term, term.None)}
}

// declaredFor returns the type of the parameter that a target names.
func (c *checker) declaredFor(call *activation, target *contract.Expr) *types.Type {
	for i, param := range call.Callable.Node.Params() {
		if param.Name == target.Lambda.BodyExpr().ID() {
			return c.l.ParameterType(call.Callable, i, call.Types)
		}
	}
	return types.UnknownType
}

func (f *frame) addValue(l encode.Lowering, v container, isRoot bool) {
	switch t := l.TypeOf(v.Value); {
	case isRoot:
		f.roots = append(f.roots, l.Box(v.Value))
	case slices.ContainsFunc(t.Members(), (*types.Type).IsMutable):
		f.containers = append(f.containers, v)
	}
}

func (f *frame) addPlace(l encode.Lowering, at encode.Place, holdsRoot bool) {
	if holdsRoot {
		f.holders = append(f.holders, at)
	} else {
		f.places = append(f.places, at)
	}
	if t := l.TypeAt(at.Field); holdsRoot || slices.ContainsFunc(t.Members(), (*types.Type).IsMutable) {
		f.addValue(l, container{l.Fetch(at), t}, holdsRoot)
	}
}

// rootsOf returns the roots whose nodes the frame has.
func (f frame) rootsOf(s structure) (roots []*term.Term) {
	for _, root := range f.roots {
		if s.mayBeNode(root.Type) && root.Type.Within(s.nodeType()) {
			roots = append(roots, root.Term)
		}
	}
	return roots
}

// sources returns the nodes that a call is given.
func (s structure) sources(call *activation, f frame) (nodes []*term.Term) {
	for _, param := range call.Callable.Node.Params() {
		if v := call.args[param.Name]; s.mayBeNode(s.c.l.TypeOf(v)) {
			nodes = append(nodes, s.c.l.Box(v).Term)
		}
	}
	return append(nodes, f.rootsOf(s)...)
}

// mayHoldNodes reports whether a value of a type may be a node, or have one among its items.
func (s structure) mayHoldNodes(t *types.Type) bool { return t.Has(s.mayBeNode) }

// loosen notes that the subject is not confined to a structure.
func (s structure) loosen() {
	if !s.c.learnt.loose[s.Structure] {
		s.c.learnt.loose[s.Structure] = true
		s.c.l.Restart()
	}
}

// checkSources loosens a structure whose nodes may come within an argument.
func (s structure) checkSources(own *activation) {
	for _, v := range own.args {
		if t := s.c.l.TypeOf(v); s.mayHoldNodes(t) && !t.Within(s.nodeType()) {
			s.loosen()
		}
	}
}

// reads comes before the code reads a place.
func (s structure) reads(at encode.Place) {
	switch {
	case s.isLink(at.Field) && at.Class == s.Class:
		s.unfold(at.Owner)
	case s.mayHoldNodes(s.c.l.TypeAt(at.Field)) && !slices.Contains(s.c.frame.holders, at):
		s.loosen()
	}
}

// ownsAll reports whether every node that the subject can meet lies in its frame.
func (s structure) ownsAll() bool {
	roots := s.c.frame.rootsOf(s)
	isOther := func(source *term.Term) bool { return !slices.Contains(roots, source) }
	return !s.c.learnt.loose[s.Structure] && !slices.ContainsFunc(s.sources(s.c.own, s.c.frame), isOther)
}

// checkWrite ends the paths on which a place lies outside the subject's frame.
func (c *checker) checkWrite(at encode.Place) {
	if c.own.Frame == nil || slices.Contains(c.unfinished, at.Owner) {
		return
	}
	inside := term.And(term.Bool(at.Class != nil), encode.IsNew(at.Owner))
	for _, own := range c.frame.places {
		if own.MayBe(at.Field) {
			inside = term.Or(inside, term.Eq(own.Owner, at.Owner))
		}
	}
	for _, s := range c.structures() {
		if at.Class == s.Class && slices.Contains(c.attributesOf(s.Class), at.Field) {
			inside = term.Or(inside, term.Bool(s.ownsAll()))
			for _, root := range c.frame.rootsOf(s) {
				c.l.Assume(s.onEntry().laws())
				inside = term.Or(inside, s.onEntry().reaches(root, at.Owner))
			}
		}
	}
	c.l.When(term.Not(inside), func() { c.fail(Frame, c.own.Frame.Text, "it may assign "+at.Name+" outside that") })
}

// checkContainers comes at each exit. It ends the paths that have changed a container outside the frame, or have put
// in one what its declaration does not admit.
func (c *checker) checkContainers() {
	if stray := c.l.StrayItems(); stray != "" {
		c.MayFail(stray)
	}
	c.strays = c.strays || !c.l.Dead() && !c.l.KeepsTypes()
	if c.own.Frame == nil {
		return
	}
	var allowed []*term.Term
	for _, own := range c.frame.containers {
		if s, isCallers := own.Value.(encode.Scalar); isCallers {
			allowed = append(allowed, s.Term)
		}
	}
	c.l.When(c.l.ChangesOtherContainers(allowed), func() {
		c.fail(Frame, c.own.Frame.Text, "it may change a list, dict or set outside that")
	})
}

// canForget reports whether all of a call's frame can be given unknown values.
func (c *checker) canForget(call *activation) bool {
	f := c.frameOf(call)
	mayBeMissing := func(at encode.Place) bool {
		if at.Class == nil {
			_, _, isBound := at.Module.Assignments(at.Name)
			return !isBound
		}
		return !slices.Contains(c.attributesOf(at.Class), at.Field)
	}
	mayBeContainer := func(v encode.Value) bool { return !c.l.TypeOf(v).HasNoContainer() }
	isElsewhere := func(v container) bool {
		t := v.declared.Member(c.l.TypeOf(v.Value).Kind)
		if t == nil || !c.l.Holds(v.Value) {
			return true
		}
		args := slices.Collect(maps.Values(call.args))
		return slices.ContainsFunc(t.Args, func(item *types.Type) bool { // it may get a container that the caller holds
			return !item.HasNoContainer() && (item.Kind != types.Unknown || slices.ContainsFunc(args, mayBeContainer))
		})
	}
	isUnfollowed := func(root encode.Scalar) bool {
		for _, s := range call.Structures() {
			c.learnOf(s, call.Contract)
		}
		s, isNode := c.structureOf(root)
		return root.Type.Kind != types.None && (!isNode || !slices.Contains(call.Structures(), s.Structure))
	}
	return !slices.ContainsFunc(f.places, mayBeMissing) && !slices.ContainsFunc(f.containers, isElsewhere) &&
		!slices.ContainsFunc(f.roots, isUnfollowed)
}

// forget does to the state all that a call may do within its frame. Result is what the call returns.
func (c *checker) forget(call *activation, f frame, known *summary, result encode.Scalar) {
	var places []encode.Place
	var values []*term.Term
	for _, at := range f.places {
		if !c.l.TypeAt(at.Field).Has((*types.Type).IsMutable) { // a callee that replaces a container is lowered in line
			places, values = append(places, at), append(values, c.l.Tick())
		}
	}
	for _, s := range c.structures() {
		change := rearrangement{changed: f.rootsOf(s), confined: known.confined[s.Structure],
			sources: s.sources(call, f)}
		if s.mayBeNode(result.Type) {
			change.results = append(change.results, result.Term)
		}
		for i, at := range places {
			if slices.Contains(f.holders, at) {
				change.results = append(change.results, values[i])
			}
		}
		s.follow(call, change, known, slices.ContainsFunc(f.holders, func(at encode.Place) bool {
			return !slices.Contains(c.frame.holders, at)
		}))
	}
	for i, at := range places {
		v := c.l.Typed(values[i], c.l.TypeAt(at.Field))
		c.Writes(at, v, func() { c.l.Put(at, v) })
	}
	for _, own := range f.containers {
		c.l.Refill(own.Value, own.declared.Member(c.l.TypeOf(own.Value).Kind))
	}
}

// follow applies a callee's change to a structure. Others means that it takes nodes from a place that is no source of
// the subject's.
func (s structure) follow(call *activation, change rearrangement, known *summary, others bool) {
	c := s.c
	if !change.confined || others {
		s.loosen()
	}
	if len(change.changed) > 0 {
		c.l.NoteWrite()
		if c.own.Frame != nil && !s.ownsAll() {
			c.fail(Frame, c.own.Frame.Text, "the call of "+call.Callable.Name+" may change nodes outside that")
		}
	}
	if len(change.changed) > 0 || known.makes {
		s.rearrange(change)
	}
}

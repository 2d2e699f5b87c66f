package encode

import (
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// Under a Relation, the private attributes of self are variables, and not a part of the world.
//
// Wherever other code can run, each version stores its half of every equation in the world. The two worlds are equal
// only if the equations hold, so the product proves that they do. Once that code has run, and on entry, the attributes
// are read anew, and the equations are assumed. That is sound if every method of the Representation is proved so.

// Relation ties the private state of an instance in the old revision to that in the new one.
type Relation struct {
	*Representation
	Equations []Equation
	// Probe leaves an ir.Hint wherever the equations are assumed or must hold, for the search that finds them.
	Probe bool
}

// Equation has a term over the old revision's Placeholders, and one of the same sort over the new one's.
// An invariant of the old state has true as its second.
type Equation [2]*term.Term

// Placeholders returns the variables that stand for one revision's attributes in an Equation.
func (r *Representation) Placeholders(side int) (vars []*term.Term) {
	for _, name := range r.Attributes[side] {
		vars = append(vars, term.Var(sideNames[side]+name, term.ValSort))
	}
	return vars
}

var sideNames = [2]string{"old", "new"}

// AtExit is the Name of an ir.Leaves hint at the end of the call. Any other has that of a dynamic operation.
const AtExit = "exit"

// privateState is what a pass knows of the instance that a Relation is about.
type privateState struct {
	self  *term.Term
	frame *frame // the subject's, whose variables hold the attributes
	side  int
	// constructing means that no other code can see the instance before the call returns.
	constructing bool
}

func (p *privateState) slotOf(name string) slot { return slot{p.frame, "self." + name} }

// enterRelation comes before the subject's body.
func (l *lowerer) enterRelation(args map[string]Value) {
	r := l.options.Relation
	if r == nil {
		return
	}
	self, _ := args[l.subject.Node.Params()[0].Name].(Scalar)
	if self.Type == nil || self.Type.Kind != types.Instance {
		panic(l.refusal("a method whose receiver is not known"))
	}
	l.private = &privateState{
		self: self.Term, frame: l.frame, side: l.sideNumber(),
		constructing: slices.Contains(versions(r.Methods[0]), l.subject),
	}
	side := l.private.side
	for i, name := range r.Attributes[side] {
		t := l.ownedType(name)
		isOwned := t != nil
		if !isOwned {
			t = l.stateType(self.Type.Class, name)
		}
		l.side.Attributes = append(l.side.Attributes, t)
		isHeldAlike := func(e Equation) bool { return e[side] == r.Placeholders(side)[i] && e[1-side].Op == term.OpVar }
		if !r.Probe && !isOwned && !t.IsFrozen() &&
			!slices.ContainsFunc(r.Equations, isHeldAlike) { // a copy would copy it too
			panic(l.refusal("the attribute " + name + ", which holds an object that the other version may not"))
		}
	}
	l.reliesOn(AssumeGlobals)
	l.reliesOn(AssumeConstructed)
	if l.mayBeListed(r.Representation) {
		l.uses.conditions[Concession{Text: "nothing lists or saves the attributes of a " + self.Type.Class.Name}] = true
	}
	if r.tiesListToRest(side) {
		l.uses.conditions[Concession{Text: "nothing makes a shallow copy of a " + self.Type.Class.Name}] = true
	}
	l.regainState()
}

// isPrivateState reports whether an attribute is one that the Relation is about. Only the receiver's can be lowered.
func (l *heap) isPrivateState(owner Value, name string) bool {
	if l.private == nil || l.st.dead || !l.options.Relation.has(name) {
		return false
	}
	if s, _ := owner.(Scalar); s.Term != l.private.self && !l.retry {
		panic(l.refusal("the attribute " + name + " of what may be another object"))
	}
	if !slices.Contains(l.options.Relation.Attributes[l.private.side], name) {
		panic(l.refusal("the attribute " + name + ", which the constructor does not set"))
	}
	return true
}

func (r *Representation) has(name string) bool {
	return slices.Contains(r.Attributes[0], name) || slices.Contains(r.Attributes[1], name)
}

func (l *heap) privateAttribute(name string) Value {
	held := l.st.vars[l.private.slotOf(name)]
	_, isList := held.(ref)
	if _, isScalar := held.(Scalar); !isScalar && !isList {
		panic(l.refusal("the attribute " + name + ", which may not be set"))
	}
	return held
}

// refusePrivateState comes before some code is left opaque.
func (l *heap) refusePrivateState(nodes []*pyast.Node) {
	for _, n := range nodes {
		if l.private != nil && n.Any(func(part *pyast.Node) bool { return l.options.Relation.has(part.Attr()) }) {
			panic(l.refusal("private state in code that is kept whole"))
		}
	}
}

// leaveStateTo comes before a dynamic operation.
func (l *heap) leaveStateTo(op pyop.Op, args []*term.Term) {
	switch {
	case l.private == nil:
	case !l.private.constructing:
		l.leaveState(op.String())
	case slices.Contains(args, l.private.self) && !l.retry:
		panic(l.refusal("a constructor that hands its instance on"))
	}
}

var storePrivateState = pyop.Other("_private_state(a0, a1)")

// leaveState stores this version's halves of the equations.
func (l *heap) leaveState(where string) {
	if l.st.dead {
		return
	}
	r, side := l.options.Relation, l.private.side
	var values, halves []*term.Term
	var lists []ref
	for i, name := range r.Attributes[side] {
		held := l.privateAttribute(name)
		if l.ownedType(name) != nil {
			held = l.ownedItems(name, &lists)
		}
		if !l.hasType(held, l.side.Attributes[i]) && !l.retry {
			panic(l.refusal("a value of another type in the attribute " + name))
		}
		values = append(values, l.box(held).Term)
	}
	if r.Probe {
		l.hint(ir.Leaves, where, values)
	}
	for _, equation := range r.Equations {
		half := term.Bind(r.Placeholders(side), values).Apply(equation[side])
		switch half.Sort {
		case term.BoolSort:
			half = Bool(half).Term
		case term.IntSort:
			half = Int(half).Term
		}
		halves = append(halves, half)
	}
	all := term.Box(term.TagTuple, term.Display(halves...))
	l.emit(term.Store("private state", storePrivateState, l.st.world, l.private.self, all), false)
}

// regainState reads both versions' attributes, of which only their types and the equations are known.
func (l *heap) regainState() {
	if l.private == nil || l.private.constructing || l.st.dead {
		return
	}
	r := l.options.Relation
	var values []*term.Term
	for side, names := range r.Attributes {
		for i, name := range names {
			held := l.read(term.Pure(pyop.Attribute(name).In(sideNames[side]), term.ValSort, l.st.world,
				l.private.self))
			values = append(values, held)
			if side == l.private.side && l.ownedType(name) != nil {
				l.regainItems(name, l.typed(held, l.side.Attributes[i]))
			} else if side == l.private.side {
				l.st.vars[l.private.slotOf(name)] = l.typed(held, l.side.Attributes[i])
			}
		}
	}
	if r.Probe {
		l.hint(ir.Regains, "", values)
	}
	state := term.Bind(slices.Concat(r.Placeholders(0), r.Placeholders(1)), values)
	for _, equation := range r.Equations {
		l.assume(state.Apply(term.Eq(equation[0], equation[1])))
	}
}

// typed returns a term of a known type as one scalar.
func (l *heap) typed(v *term.Term, t *types.Type) Scalar {
	if s, ok := l.withType(v, t).(Scalar); ok {
		return s
	}
	return Scalar{t, v}
}

// checkHelpers fails if an encoding under a Relation leaves a call of a helper opaque.
func (j *job) checkHelpers(encoding *Encoding) error {
	if r := j.options.Relation; r != nil {
		if at := slices.IndexFunc(r.helpers, encoding.Names); at >= 0 {
			construct := "a call of " + r.helpers[at].Either().Name + " that is not in line"
			return &UnsupportedError{Construct: construct, Pos: posOf(j.pair.New)}
		}
	}
	return nil
}

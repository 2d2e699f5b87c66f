package encode

import (
	"slices"

	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// This file has the methods of a Lowering for places, which only the proof of a contract may call.

// EnterPlaces comes before any other of these.
func (p Lowering) EnterPlaces() { p.l.enterPlaces() }

// TypeAt returns the type that a field has when a call starts.
func (p Lowering) TypeAt(f Field) *types.Type { return p.l.typeAt(f) }

// Peek returns the term for what a place holds, and assumes nothing of it. It is None where the place has nothing.
func (p Lowering) Peek(at Place) *term.Term {
	has, v := p.l.peek(at)
	return term.Ite(term.Or(has, term.Bool(p.l.surelyHas(at) != "")), p.l.box(v).Term, term.None)
}

// Fetch reads a place that surely holds something. The checker is not told of it.
func (p Lowering) Fetch(at Place) Value { return p.l.fetch(at, nil) }

// Put assigns a place. The checker is not told of it.
func (p Lowering) Put(at Place, v Value) { p.l.put(at, v) }

// Forget gives a field any value of its type, in each object that a condition holds of.
func (p Lowering) Forget(f Field, changes func(owner *term.Term) *term.Term) { p.l.forget(f, changes) }

// Tick starts a new moment, and returns a value of which nothing is known.
func (p Lowering) Tick() *term.Term { return p.l.tick() }

// NoteWrite records that the callable changes something that its caller can see.
func (p Lowering) NoteWrite() { p.l.did.Writes = true }

// Instances returns what the arguments and the variables hold that may be instances of a class.
func (p Lowering) Instances(class *project.Class) []*term.Term { return p.l.instances(class) }

// IsConstructing reports whether a constructor is running in line.
func (p Lowering) IsConstructing() bool { return p.l.constructing > 0 }

// Ghost returns a variable of the checker's own, or nil if the path has none of that name.
func (p Lowering) Ghost(name string) *term.Term {
	held, _ := p.l.content(slot{p.l.storage.frame, name}).(Scalar)
	return held.Term
}

// SetGhost assigns such a variable.
func (p Lowering) SetGhost(name string, v *term.Term) {
	p.l.st.vars[slot{p.l.storage.frame, name}] = dynamic(v)
}

// Holds reports whether a container is held by value. For one that could be, it asks for another pass.
func (p Lowering) Holds(container Value) bool { return p.l.isHeld(container) }

// Refill gives a container that is held by value any contents of a type.
func (p Lowering) Refill(container Value, t *types.Type) { p.l.refillAnyhow(container, t) }

// KeepsTypes reports whether every place, and every container of the caller's, surely has the type that it had.
func (p Lowering) KeepsTypes() bool { return p.l.keepsTypes() }

// StrayItems says which container in a place may now have items that its declared type does not admit, or is "".
func (p Lowering) StrayItems() string { return p.l.strayItems() }

// KeepsContainer reports whether the pass may have put a container in a place, or taken one out.
func (p Lowering) KeepsContainer() bool { return p.l.storage.keepsContainer }

// ChangesOtherContainers holds where one of the caller's containers may have changed, other than those given.
func (p Lowering) ChangesOtherContainers(allowed []*term.Term) *term.Term {
	changes := term.Bool(!p.l.st.clean)
	for _, copied := range p.l.copies {
		o := p.l.st.objects[copied.ref]
		if !o.used || slices.ContainsFunc(copied.names, func(name *term.Term) bool {
			return slices.Contains(allowed, name)
		}) {
			continue
		}
		for i, field := range o.fields {
			changes = term.Or(changes, term.Not(term.Eq(field, copied.initial[i])))
		}
	}
	return changes
}

// Site returns the node of the project that is being lowered, and its module.
func (p Lowering) Site() project.Site { return project.Site{Module: p.l.module(), Node: p.l.site} }

// Evaluate lowers an expression of the function that is being lowered.
func (p Lowering) Evaluate(n *pyast.Node) Value { return p.l.expr(n) }

// Finally lowers some of its statements, and calls leave on every way out of them.
func (p Lowering) Finally(body []*pyast.Node, leave func()) {
	p.l.finally(func() { p.l.stmts(body) }, func(*term.Term, *label) { leave() })
}

// Literal returns the value of an expression that reads no name, or nil.
func (p Lowering) Literal(m *project.Module, n *pyast.Node) Value {
	if literal, ok := m.Literal(n); ok {
		return p.l.constant(literal)
	}
	return nil
}

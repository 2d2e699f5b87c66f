package encode

import (
	"fmt"
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
	"asbefore/history/edits"
	"asbefore/internal/analysis/flow"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// Lowering is a pass over one version of a callable, as a Checker sees it. Its methods act on the current path.
type Lowering struct{ l *lowerer }

// Subject is what a pass is about.
type Subject struct {
	Encoder  *Encoder
	Pair     *edits.Pair
	Callable *project.Callable // one of the pair
	Prefix   string            // as in Side
	Inputs   []Input
	Options  Options // its Types include those of the contract
	Messages bool    // whether exceptions' messages count
}

// Effects are what a pass has seen the callable do.
type Effects struct {
	// Writes means that it may change something that its caller can see.
	Writes bool
	Prints bool
	// ChainsExceptions means that it may raise an exception from another, or while it handles another.
	ChainsExceptions bool
}

// Callee is a function that a Checker supplies, as a Value.
type Callee interface{ Call(args []Argument) Value }

// Subject returns what the pass is about.
func (p Lowering) Subject() Subject {
	return Subject{p.l.Encoder, p.l.pair, p.l.subject, p.l.side.Prefix, p.l.signature.params, p.l.options, p.l.messages}
}

// Effects returns those that the pass has seen so far.
func (p Lowering) Effects() Effects {
	did := p.l.did
	did.Writes = did.Writes || len(p.l.mutated) > 0
	return did
}

// Refuse ends the whole lowering with an *UnsupportedError. It does not return.
func (p Lowering) Refuse(construct string) { panic(p.l.refusal(construct)) }

// Restart asks for another pass.
func (p Lowering) Restart() { p.l.retry = true }

// WillRestart reports whether this pass is to be thrown away.
func (p Lowering) WillRestart() bool { return p.l.retry }

// ReliesOn adds an assumption to the encoding.
func (p Lowering) ReliesOn(assumption string) { p.l.reliesOn(assumption) }

// RestsOn adds the assumptions and the conditions of another encoding.
func (p Lowering) RestsOn(other *Encoding) { p.l.restsOn(other) }

// AddDefinition has provers check that a recursive definition ends.
func (p Lowering) AddDefinition(f *term.Function) { p.l.defined = append(p.l.defined, f) }

// LowerChecked is Encoder.LowerChecked, within the time that this lowering has.
func (p Lowering) LowerChecked(callable *project.Callable, options Options) (*Encoding, error) {
	options.Until = p.l.options.Until
	return p.l.lowerChecked(callable, options, p.l.reachability)
}

// The methods for paths.

// Dead reports whether no run comes here. All the methods may still be called, and then do nothing.
func (p Lowering) Dead() bool { return p.l.st.dead }

// Pos returns the line that is being lowered.
func (p Lowering) Pos() ir.Pos { return p.l.pos }

// At moves to another line, until the function that it returns is called.
func (p Lowering) At(pos ir.Pos) (back func()) {
	outer := p.l.pos
	p.l.pos = pos
	return func() { p.l.pos = outer }
}

// Assume leaves the runs on which a fact fails out of the domain.
func (p Lowering) Assume(fact *term.Term) { p.l.assume(fact) }

// Define is Assume for what an uninterpreted symbol means, which also holds under a quantifier.
func (p Lowering) Define(fact *term.Term) { p.l.quantifiers.Define(fact) }

// Hint leaves advice for the search for a proof.
func (p Lowering) Hint(kind ir.HintKind, name string, terms ...*term.Term) {
	p.l.hint(kind, name, terms)
}

// When runs f on the paths where cond holds, which f must end, and goes on with the others.
func (p Lowering) When(cond *term.Term, f func()) { p.l.when(cond, f) }

// Return ends the path as a return statement does.
func (p Lowering) Return(v Value) { p.l.jump(p.l.ret, v) }

// Throw ends the path as a raise statement does.
func (p Lowering) Throw(exception *term.Term) { p.l.throw(exception) }

// Abort ends the call with an exception that no handler sees.
func (p Lowering) Abort(exception *term.Term) { p.l.finish(true, exception) }

// End ends the call with a result or an exception, as if it had had no effect.
func (p Lowering) End(raises bool, v *term.Term) {
	p.l.exit(ir.Finish{Raises: raises, World: EntryWorld, Value: v})
}

// OnExit hands each path that leaves the subject to a function, which must end it.
func (p Lowering) OnExit(returns func(Value), raises func(exception *term.Term)) {
	p.l.ret = &label{direct: returns}
	p.l.raise = &label{direct: func(e Value) { raises(e.(Scalar).Term) }}
}

// The methods for code.

// Symbolically lowers eval on a copy of the path, and returns what it gives as terms.
func (p Lowering) Symbolically(eval func() Value) Symbolic { return p.l.symbolically(eval) }

// Frozen is Symbolically for code that may give a list. Each call of thaw makes the value anew. One that cannot be
// copied is unknown, for the reason given.
func (p Lowering) Frozen(eval func() Value, why string) (s Symbolic, thaw func() Value) {
	return p.l.frozen(eval, why)
}

// InIsolation is Symbolically, from a state that knows nothing of the path and has the world as it was on entry.
func (p Lowering) InIsolation(eval func() Value) Symbolic {
	l := p.l
	st, copies, pinned, landmarks := l.st, l.copies, l.pinned, l.landmarks
	defer func() { l.st, l.copies, l.pinned, l.landmarks = st, copies, pinned, landmarks }()
	l.st, l.copies, l.pinned, l.landmarks = entryState(l.newBlock(), true), nil, nil, nil
	return l.symbolically(eval)
}

// IsSymbolic reports whether the path is one within Symbolically.
func (p Lowering) IsSymbolic() bool { return p.l.symbolic != nil }

// GiveUp ends such a path as unknown.
func (p Lowering) GiveUp(why string) { p.l.giveUp(why) }

// RaiseUnless ends such a path as raising, where a condition fails.
func (p Lowering) RaiseUnless(cond *term.Term) { p.l.raiseUnless(cond) }

// RunBeside lowers a def or a lambda as if it stood in a callable's module. Its globals are first those for which
// supplied is not nil.
func (p Lowering) RunBeside(
	callable *project.Callable, def *pyast.Node, args map[string]Value, supplied func(name string) Callee,
) Value {
	f := p.l.newFrame(def.Scope, nil)
	f.module, f.callable, f.supplied, f.depth = callable.Module, callable, supplied, 1
	return p.l.run(f, args)
}

// Inline lowers a call in line. It returns nil if that cannot be done.
func (p Lowering) Inline(callee *project.Callable, args []Argument) Value {
	return p.l.inline(callee, args, false)
}

// Bind gives arguments to a def's parameters, and reports whether they fit. Those left to their defaults are absent.
func (p Lowering) Bind(def *pyast.Node, args []Argument) (map[string]Value, bool) {
	return p.l.bind(def, args)
}

// BindWithDefaults is Bind for one of the project's functions, and leaves no parameter absent.
func (p Lowering) BindWithDefaults(callee *project.Callable, args []Argument) (map[string]Value, bool) {
	return p.l.bindProject(callee, args)
}

// Variables returns a way to read, within Symbolically, the variables of the function that is now being lowered.
func (p Lowering) Variables() func(name string) Value {
	l, f := p.l, p.l.frame
	return func(name string) Value {
		if !f.scope.Has(name) || l.cells[flow.Variable{Scope: f.scope, Name: name}] {
			l.giveUp("reads " + name + ", which other functions share")
			return Never
		}
		held := l.content(slot{f, name})
		if partly, ok := held.(maybe); ok {
			l.raiseUnless(partly.bound)
			return partly.Scalar
		}
		return held
	}
}

// AssignConstant gives a variable of that function a constant, which it returns.
func (p Lowering) AssignConstant(name string, constant pyval.Value) Value {
	v := p.l.constant(constant)
	p.l.store(p.l.frame.scope, name, v)
	return v
}

// The methods for types and names.

// Inference returns the type inference, under the premises of this encoding.
func (p Lowering) Inference() types.Inference { return p.l.infer() }

// ParameterType is what the annotation of a parameter admits, or the type that is given in its place.
func (p Lowering) ParameterType(callable *project.Callable, index int, given map[string]project.Type) *types.Type {
	return p.l.declaredType(callable, callable.Node.Params()[index], index, given, false)
}

// TypeOf returns what is certain of a value.
func (p Lowering) TypeOf(v Value) *types.Type { return p.l.typeOf(v) }

// HasType reports whether a value surely has a type now, down to the items of its items.
func (p Lowering) HasType(v Value, t *types.Type) bool { return p.l.hasType(v, t) }

// Key names something of the project in a way that both revisions share.
func (p Lowering) Key(v project.Value) string { return p.l.key(v) }

// Ancestors returns the lineage of an exception class, by its name in the IR.
func (p Lowering) Ancestors(class string) []string {
	if own := p.l.side.Objects[class]; own != nil {
		return p.l.classNames(p.l.lineage(own))
	}
	return p.l.builtinLineage(class)
}

// The methods for values.

// Typed returns a term as a value, and assumes that it has a type.
func (p Lowering) Typed(v *term.Term, t *types.Type) Value { return p.l.withType(v, t) }

// Box returns a value as one term. From then on, other code may hold what it refers to.
func (p Lowering) Box(v Value) Scalar { return p.l.box(v) }

// Freeze returns a value as one that cannot change: itself, or a list's items as a tuple.
func (p Lowering) Freeze(v Value) (Scalar, bool) { return p.l.freeze(v) }

// Truth is bool(v).
func (p Lowering) Truth(v Value) *term.Term { return p.l.truth(v) }

// IntOf returns an int or a bool as a number.
func (p Lowering) IntOf(v Value) *term.Term { return intOf(p.l.resolve(v)) }

// Size is len of a builtin container.
func (p Lowering) Size(v Value) *term.Term { return p.l.size(v) }

// ItemsOf returns the items of a builtin container.
func (p Lowering) ItemsOf(v Value) *term.Term { return payload(p.l.items(v)) }

// ListOf returns a new list of a tuple's items.
func (p Lowering) ListOf(items Value) Value { return p.l.asList(items) }

// KeepAlive keeps the objects in a value until the statement ends, although no variable may hold them.
func (p Lowering) KeepAlive(v Value) { p.l.pin(v) }

// Allocation returns the number of an object that no other code has seen. It is 0 for any other value.
func (p Lowering) Allocation(v Value) int {
	r, _ := p.l.resolve(v).(ref)
	return int(r)
}

// Allocations returns the number of the newest object.
func (p Lowering) Allocations() int { return p.l.refs }

// SnapshotDict returns a function that copies a dict or a set as it is now. It is nil unless that has plain keys
// and frozen values.
func (p Lowering) SnapshotDict(v Value) (restore func() Value) {
	t := p.l.typeOf(v)
	if !t.Is(types.Dict, types.Set) || !p.l.isAsOnEntry(t.Kind) || !t.Args[0].IsKey() ||
		t.Kind == types.Dict && !t.Args[1].IsFrozen() {
		return nil
	}
	copied := object{typ: types.Of(t.Kind, t.Args...), fields: p.l.contents(v).fields}
	return func() Value { return p.l.allocate(copied) }
}

// HasChangedObjects reports whether any object may differ, on this path, from what it was on entry.
func (p Lowering) HasChangedObjects() bool {
	isChanged := func(k types.Kind) bool { return !p.l.isAsOnEntry(k) }
	return p.l.st.world != EntryWorld || slices.ContainsFunc(byValueKinds, isChanged)
}

// MayHaveChangedObjects reports whether this path has had an effect, or any path changes an argument.
func (p Lowering) MayHaveChangedObjects() bool {
	return p.l.st.world != EntryWorld || len(p.l.mutated) > 0
}

// InputsOf returns all that the outcome of a call on some arguments can depend on, and lets no container escape. Two
// lists of terms are comparable if they have the same shape, which also says which arguments are one object.
func (p Lowering) InputsOf(args []Value) (shape string, inputs []*term.Term) {
	l, inputs := p.l, []*term.Term{p.l.st.world}
	var seen []ref
	var add func(v Value)
	add = func(v Value) {
		v = l.resolve(v)
		items, isTuple := TupleItems(v)
		r, isLocal := v.(ref)
		switch {
		case isLocal:
			if !slices.Contains(seen, r) {
				seen = append(seen, r)
			}
			o := l.st.objects[r]
			if o.generator != nil || o.defaulting != nil {
				l.box(r)
			}
			shape, inputs = fmt.Sprint(shape, " ", o.typ.Kind, slices.Index(seen, r)), append(inputs, o.fields...)
		case isTuple && !l.typeOf(v).IsFrozen():
			shape += fmt.Sprint(" tuple", len(items))
			for _, item := range items {
				add(item)
			}
		default:
			shape, inputs = shape+" value", append(inputs, l.box(v).Term)
		}
	}
	for _, arg := range args {
		add(arg)
	}
	for _, copied := range l.copies {
		add(copied.ref)
	}
	return shape, inputs
}

package encode

import (
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/types"
)

// A clause, or a comprehension in the proof of a contract, is lowered like any other code, but on a copy of the
// current path. Its blocks are then collapsed into terms, and the path goes on as it was.

// Symbolic is what some code gives in the present state, as terms.
type Symbolic struct {
	// Returns holds where the code gives Value, and Unknown where it does what no term can say. Elsewhere it raises.
	Returns, Unknown *term.Term
	Value            Scalar
	// Assumed holds in any case.
	Assumed *term.Term
	// Why says what the first unknown thing is, if that has a name.
	Why string
}

// symbolicRun is a Symbolic that is being made.
type symbolicRun struct {
	raise *label
	why   string
	// frames is how many there were when it began.
	frames int
}

var (
	endsUnknown = ir.Finish{Raises: true, World: EntryWorld, Value: term.Box(term.TagBool, term.True)}
	endsRaising = ir.Finish{Raises: true, World: EntryWorld, Value: term.Box(term.TagBool, term.False)}
)

// raiseUnless raises, in a symbolic run, where a condition fails. There it does not matter what is raised.
func (l *builder) raiseUnless(cond *term.Term) {
	l.when(term.Not(cond), func() { l.jump(l.raise, None) })
}

// symbolically lowers eval on a copy of the path. A container that it gives must be frozen.
func (l *heap) symbolically(eval func() Value) Symbolic {
	s := Symbolic{Returns: term.False, Unknown: term.False, Value: Never, Assumed: term.True}
	if l.st.dead {
		return s
	}
	before, outer, pinned, wrote := l.st, l.context, slices.Clone(l.pinned), l.did.Writes
	defer func() { l.st, l.context, l.pinned, l.did.Writes = before, outer, pinned, wrote }()
	l.st = l.fork(before)
	entry := l.st.block
	own := &symbolicRun{frames: l.frames, raise: &label{direct: func(Value) { l.end(endsRaising) }}}
	l.symbolic, l.exits, l.message = own, exits{raise: own.raise}, false
	if v := l.box(eval()); !l.st.dead && l.isUnchanged(before) {
		s.Value.Type = v.Type
		l.end(ir.Finish{World: EntryWorld, Value: v.Term})
	} else {
		l.unknown()
	}
	step, raise := ir.Collapse(entry, endsUnknown)
	s.Assumed, s.Why = step.Assumed, own.why
	for _, edge := range step.Edges {
		taken := term.Eq(step.Next, edge.To.Number())
		if edge.To == raise {
			s.Unknown = factored(term.And(taken, term.Unbox(term.TagBool, edge.Args[1])))
		} else {
			s.Returns, s.Value.Term = factored(taken), edge.Args[1]
		}
	}
	if outer.symbolic != nil && outer.symbolic.why == "" {
		outer.symbolic.why = own.why
	}
	return s
}

// frozen is symbolically for code that may give a list. Each call of thaw makes the value anew, on the path of the
// moment. If the value cannot be frozen, it is unknown for the reason given.
func (l *operations) frozen(eval func() Value, why string) (s Symbolic, thaw func() Value) {
	isList := false
	s = l.symbolically(func() Value {
		v := eval()
		isList = l.typeOf(v).Kind == types.List
		frozen, ok := l.freeze(v)
		if !ok {
			l.giveUp(why)
		}
		return frozen
	})
	return s, func() Value {
		v := l.withType(s.Value.Term, s.Value.Type)
		if isList {
			return l.asList(v)
		}
		return v
	}
}

// freeze returns a value as one that cannot change: itself, or a list's items as a tuple.
func (l *heap) freeze(v Value) (frozen Scalar, ok bool) {
	switch t := l.typeOf(v); {
	case l.st.dead:
		return Never, false
	case t.Kind == types.List && t.Args[0].IsFrozen():
		return l.items(v), true
	case t.IsFrozen() && !t.Has(func(t *types.Type) bool { return t.Kind == types.Range }):
		return l.box(v), true
	}
	return Never, false
}

// isUnchanged reports whether the variables and objects of an earlier state are as they were.
func (l *heap) isUnchanged(before *state) bool {
	for r, was := range before.objects {
		is := l.st.objects[r]
		if is.typ != nil && (is.used != was.used || is.escaped != was.escaped || !slices.Equal(is.fields, was.fields)) {
			return false
		}
	}
	return l.st.clean == before.clean
}

// rebind notes that a variable changes. A symbolic run cannot report that, unless the variable is its own or a
// comprehension's.
func (l *builder) rebind(k slot) {
	isOuter := l.symbolic != nil && k.frame.number() <= l.symbolic.frames
	if isOuter && !k.frame.scope.Node.Is(comprehensions...) {
		l.giveUp("assigns to " + k.name)
	}
}

// factored rewrites a condition so that each quantifier which can decide it alone occurs only once, at the top. Provers
// instantiate that form best.
func factored(cond *term.Term) *term.Term {
	for _, q := range slices.Backward(term.Subterms(cond)) {
		if q.Op != term.OpForall {
			continue
		}
		yes, no := term.Subst{q: term.True}.Apply(cond), term.Subst{q: term.False}.Apply(cond)
		if yes != no && (yes.IsConst() || no.IsConst()) {
			return term.Ite(q, factored(yes), factored(no))
		}
	}
	return cond
}

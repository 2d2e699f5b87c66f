package encode

import (
	"fmt"
	"maps"
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/flow"
	"asbefore/internal/analysis/types"
	"asbefore/internal/contract"
	"asbefore/internal/python/pyast"
)

// A clause is Python, and goes through the same lowering as any code, but aside from the path at hand. What comes of it is a term.

// sketch is what some code gives in the present state, without changing it.
type sketch struct {
	// returns holds where it gives its value, and unknown where it does what no term can say. Elsewhere it raises.
	returns, unknown *term.Term
	value            Scalar
	// assumed holds in any case.
	assumed *term.Term
	// why says what the first unknown thing is, if that has a name.
	why string
}

// sketching is a sketch that is being made.
type sketching struct {
	raise *label
	why   string
	// frames is how many there were when it began.
	frames int
}

var (
	endsUnknown = ir.Finish{Raises: true, World: entryWorld, Value: term.Box(term.TagBool, term.True)}
	endsRaising = ir.Finish{Raises: true, World: entryWorld, Value: term.Box(term.TagBool, term.False)}
)

// unknown ends a path of a sketch with no word on what it does.
func (l *lowerer) unknown() {
	if !l.st.dead {
		l.end(endsUnknown)
		l.st = deadState()
	}
}

// aside sketches what eval lowers. A container that it gives must be frozen.
func (l *lowerer) aside(eval func() Value) sketch {
	s := sketch{returns: term.False, unknown: term.False, value: never, assumed: term.True}
	if l.st.dead {
		return s
	}
	before, outer, pinned, impure := l.st, l.context, slices.Clone(l.pinned), l.checking.impure
	defer func() { l.st, l.context, l.pinned, l.checking.impure = before, outer, pinned, impure }()
	l.st = l.fork(before)
	entry, own := l.st.block, &sketching{frames: l.frames, raise: &label{direct: func(Value) { l.end(endsRaising) }}}
	l.sketching, l.exits, l.message = own, exits{raise: own.raise}, false
	if v := l.box(eval()); !l.st.dead && l.leaves(before) {
		s.value.Type = v.Type
		l.end(ir.Finish{World: entryWorld, Value: v.Term})
	} else {
		l.unknown()
	}
	step, raise := ir.Sketch(entry, endsUnknown)
	s.assumed, s.why = step.Assumed, own.why
	for _, edge := range step.Edges {
		taken := term.Eq(step.Next, edge.To.Number())
		if edge.To == raise {
			s.unknown = factored(term.And(taken, term.Unbox(term.TagBool, edge.Args[1])))
		} else {
			s.returns, s.value.Term = factored(taken), edge.Args[1]
		}
	}
	if outer.sketching != nil && outer.sketching.why == "" {
		outer.sketching.why = own.why
	}
	return s
}

// leaves reports whether the variables and objects of an earlier state are as they were.
func (l *lowerer) leaves(before *state) bool {
	for r, was := range before.objects {
		if is := l.st.objects[r]; is.typ != nil && (is.used != was.used || is.escaped != was.escaped || !slices.Equal(is.fields, was.fields)) {
			return false
		}
	}
	return l.st.clean == before.clean
}

// rebind notes that a variable changes. A sketch cannot tell of that, unless the variable is its own or a comprehension's.
func (l *lowerer) rebind(k slot) {
	if l.sketching != nil && k.frame.number() <= l.sketching.frames && !k.frame.scope.Node.Is(pyast.GeneratorExp, pyast.ListComp) {
		l.fail("", "", "assigns to "+k.name)
	}
}

// factored takes out of a condition each quantifier that alone can settle it, so that it stands there once.
func factored(cond *term.Term) *term.Term {
	for _, q := range slices.Backward(term.Subterms(cond)) {
		if q.Op != term.OpForall {
			continue
		}
		if yes, no := (term.Subst{q: term.True}).Apply(cond), (term.Subst{q: term.False}).Apply(cond); yes != no && (yes.IsConst() || no.IsConst()) {
			return term.Ite(q, factored(yes), factored(no))
		}
	}
	return cond
}

// freeze returns a value as one that cannot change: itself, or a list's items as a tuple.
func (l *lowerer) freeze(v Value) (frozen Scalar, isList, ok bool) {
	switch t := l.typeOf(v); {
	case l.st.dead:
		return never, false, false
	case t.Kind == types.List && t.Args[0].IsFrozen():
		return l.items(v), true, true
	case t.IsFrozen() && !t.Has(func(t *types.Type) bool { return t.Kind == types.Range }):
		return l.box(v), false, true
	}
	return never, false, false
}

// thaw undoes freeze.
func (l *lowerer) thaw(frozen *term.Term, t *types.Type, isList bool) Value {
	v := l.typed(frozen, t)
	if isList && !l.st.dead {
		return l.like(types.List, l.items(v))
	}
	return v
}

// activation is one call of a function that has a contract.
type activation struct {
	*contract.Contract
	args map[string]Value
	// olds make anew what each old(...) was on entry.
	olds map[*contract.Expr]func() Value
	// binding means that its loops' clauses are obligations, and not only hints.
	binding bool
}

func (a *activation) argument(name string) Value { return a.args[name] }

func (l *lowerer) beginCall(c *contract.Contract, args map[string]Value) *activation {
	for _, name := range slices.Sorted(maps.Keys(args)) {
		l.pin(args[name])
	}
	return &activation{Contract: c, args: args, olds: map[*contract.Expr]func() Value{}}
}

// remember computes each old(...) of a contract, now.
func (l *lowerer) remember(a *activation) {
	clauses := slices.Clone(a.Ensures)
	uses := func(proofs []contract.Proof) {
		for _, proof := range proofs {
			clauses = append(clauses, proof.Args)
		}
	}
	a.Callable.Node.Walk(func(n *pyast.Node) bool {
		if loop := l.loopClauses(a, n); loop != nil {
			clauses = append(append(clauses, loop.Invariants...), loop.Decreases)
		}
		uses(a.Before[n])
		uses(a.After[n])
		return true
	})
	for _, clause := range slices.DeleteFunc(clauses, func(clause *contract.Expr) bool { return clause == nil }) {
		for _, old := range clause.Olds {
			a.olds[old] = l.snapshot(a, old)
		}
	}
}

func (l *lowerer) snapshot(a *activation, old *contract.Expr) func() Value {
	if whole := a.args[old.Lambda.BodyExpr().ID()]; whole != nil && l.undisturbed(types.Dict) {
		if t := l.typeOf(whole); t.Kind == types.Dict && t.Args[0].IsKey() && t.Args[1].IsFrozen() {
			held := l.contents(whole)
			return func() Value { return l.allocate(object{typ: types.Of(types.Dict, t.Args...), fields: held.fields}) }
		}
	}
	wasList := false
	s := l.aside(func() Value {
		frozen, isList, ok := l.freeze(l.clause(a, old, a.argument))
		if wasList = isList; !ok {
			l.fail("", "", "needs a copy of an object that is not modelled")
		}
		return frozen
	})
	return func() Value {
		l.assume(s.assumed)
		l.when(term.Not(s.returns), func() { l.fail("", "", "needs old("+old.Text+"), which may raise or is not modelled") })
		return l.thaw(s.value.Term, s.value.Type, wasList)
	}
}

// clause lowers an expression of a contract, within a sketch. A name for which read gives nil is not bound.
func (l *lowerer) clause(a *activation, e *contract.Expr, read func(name string) Value) Value {
	args := map[string]Value{}
	for _, name := range e.Names {
		if v := l.clauseName(a, e, name, read); v != nil {
			args[name] = v
			l.pin(v)
		}
	}
	return l.run(l.clauseFrame(a.Contract, e.Lambda), args)
}

func (l *lowerer) clauseName(a *activation, e *contract.Expr, name string, read func(name string) Value) Value {
	for i, old := range e.Olds {
		if name == contract.OldName(i) {
			return a.olds[old]()
		}
	}
	if name == contract.Ghost {
		return ghost{}
	}
	return read(name)
}

// clauseFrame is the frame of a clause or a spec function. Its globals are the spec functions, then those of the callable's module.
func (l *lowerer) clauseFrame(c *contract.Contract, def *pyast.Node) *frame {
	f := l.newFrame(def.Scope, nil)
	f.module, f.callable, f.specs, f.depth = c.Callable.Module, c.Callable, c, 1
	return f
}

// holds sketches a clause as code that returns if it is true, and raises if it is false.
func (l *lowerer) holds(a *activation, e *contract.Expr, read func(name string) Value) sketch {
	return l.aside(func() Value {
		l.when(term.Not(l.truth(l.clause(a, e, read))), func() { l.jump(l.raise, none) })
		return none
	})
}

// local reads a variable of the function whose frame is at hand, for a clause in its body.
func (l *lowerer) local(f *frame) func(name string) Value {
	return func(name string) Value {
		if v := (flow.Variable{Scope: f.scope, Name: name}); !f.scope.Has(name) || l.cells[v] {
			l.fail("", "", "reads "+name+", which other functions share")
			return never
		}
		held := l.content(slot{f, name})
		if partly, ok := held.(maybe); ok {
			l.when(term.Not(partly.bound), func() { l.jump(l.raise, none) })
			return partly.Scalar
		}
		return held
	}
}

// ghost applies a sidecar's predicate.
type ghost struct{}

func (l *lowerer) applyGhost(args []argument) Value {
	if !l.sharesSidecars(l.frame.specs) {
		l.fail("", "", "applies a predicate of another module's sidecar")
		return never
	}
	values, _ := plainValues(args)
	predicate := &term.Function{Name: word(values[0]), Sort: term.BoolSort, Sidecar: true}
	given := l.sidecarArguments(values[1:])
	for i := range given {
		predicate.Params = append(predicate.Params, term.Var(fmt.Sprint("any_a", i), term.ValSort))
	}
	return boolean(term.Call(l.predicate(predicate), given...))
}

// predicate returns the one function that stands for a sidecar's predicate in this encoding.
func (j *job) predicate(f *term.Function) *term.Function {
	at := slices.IndexFunc(j.predicates, func(g *term.Function) bool { return g.Name == f.Name && len(g.Params) == len(f.Params) })
	if at < 0 {
		j.predicates, at = append(j.predicates, f), len(j.predicates)
	}
	return j.predicates[at]
}

func (l *lowerer) sidecarArguments(values []Value) []*term.Term {
	terms := make([]*term.Term, len(values))
	for i, v := range values {
		frozen, _, ok := l.freeze(v)
		if terms[i] = frozen.Term; !ok {
			l.fail("", "", "gives a sidecar an object that is not a plain value")
		}
	}
	return terms
}

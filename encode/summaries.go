package encode

import (
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/history/edits"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// With Options.Results, a call that stays opaque is known by its callee's summary, which comes from lowering both
// versions of the callee. A call of one that changes nothing may be moved, repeated or dropped.

// The limits of that inference. Past one, the callee may do anything.
const (
	mostResultDepth = 4    // of calls
	mostResultNodes = 1200 // of one callee's syntax
)

// summaryKey is one question about a callee.
type summaryKey struct {
	pair               *edits.Pair
	admitted, messages bool
	trust              Trust
	depth              int
}

// summary holds of both versions of a callee.
type summary struct {
	inferred
	// changesNothing means that it has no effect, and makes no mutable object. The rest matter only then.
	changesNothing           bool
	reads, raises, mayNotEnd bool
}

// inferred is a type, and the assumptions that it rests on.
type inferred struct {
	typ     *types.Type
	assumed []string
}

// callSummarised performs a call that is not inlined.
func (l *lowerer) callSummarised(call Call, args []Argument, contexts []string) Value {
	if !l.options.Results || l.st.dead {
		return l.callOpaque(call, args, contexts)
	}
	key := summaryKey{l.ledger.PairOf(call.Callee), call.Admitted &&
		!l.options.Untyped, l.messages, 0, l.resultDepth + 1}
	found := l.summaryOf(key)
	// Under a relation, the state that a callee reads is not in the world.
	mayMove := l.pair.Old != l.pair.New && !l.options.Alone && l.private == nil && !l.forContract() &&
		len(contexts) == 0 && !slices.ContainsFunc(args, Argument.IsStarred) && l.binds(call.Callee, args)
	if key.trust = l.options.Trust & TrustObjects; mayMove && !found.changesNothing && key.trust != 0 {
		if trusting := l.summaryOf(key); trusting.changesNothing && l.objectsAreOrdinary() {
			found = trusting
		}
	}
	var result Value
	if mayMove && found.changesNothing {
		result = l.callHarmless(call, args, found)
	} else if result = l.callOpaque(call, args, contexts); found.typ.Kind == types.Unknown || l.st.dead {
		return result
	}
	for _, assumption := range found.assumed {
		l.reliesOn(assumption)
	}
	return l.withType(l.box(result).Term, found.typ)
}

func (l *lowerer) binds(callee *project.Callable, args []Argument) bool {
	_, fit := l.bind(callee.Node, args)
	return fit
}

// callHarmless lowers a call as a function of its arguments and, if the callee reads anything, of the world.
func (l *lowerer) callHarmless(call Call, args []Argument, callee summary) Value {
	l.side.Calls = append(l.side.Calls, call)
	shape, values := unzip(args)
	op, operands := pyop.Call.With(shape...), slices.Insert(l.boxAll(values...), 0, l.object(call.Callee))
	if callee.reads {
		if slices.ContainsFunc(l.copies, func(c argumentCopy) bool { return l.st.objects[c.ref].used }) {
			l.havoc()
		}
		operands = slices.Insert(operands, 0, l.st.world)
	}
	if callee.mayNotEnd {
		l.side.mayNotEnd = true
		l.when(l.read(term.Pure(op.In("never ends"), term.BoolSort, operands...)), l.diverge)
	}
	outcome := l.read(term.Pure(op, term.ValSort, operands...))
	if callee.raises {
		l.when(l.read(term.Fails(op, operands...)), func() { l.throw(outcome) })
	}
	return dynamic(outcome)
}

// diverge ends a path that never returns. Nothing is claimed where the old version takes one, and no outcome of the old
// version matches that of the new one.
func (l *lowerer) diverge() {
	if l.sideNumber() == 0 || l.resultDepth > 0 {
		l.stop()
	}
	l.exit(ir.Finish{Raises: true, World: l.st.world, Value: term.Object("no end")})
}

func (e *Encoder) summaryOf(key summaryKey) summary {
	answer, known := e.summaries.Load(key)
	if !known {
		answer, _ = e.summaries.LoadOrStore(key, e.summarise(key))
	}
	return answer.(summary)
}

func (e *Encoder) summarise(key summaryKey) summary {
	anything := summary{inferred: inferred{typ: types.UnknownType}}
	if key.depth > mostResultDepth || slices.ContainsFunc(versions(key.pair), func(c *project.Callable) bool {
		if c == nil || !c.IsBare() || !c.Node.Is(pyast.FunctionDef) || c.Node.Scope.Generator {
			return true
		}
		return len(syntax.Nodes(c.Node)) > mostResultNodes ||
			c.Class != nil && c.Binding != project.StaticMethod && !key.admitted
	}) {
		return anything
	}
	j := e.newJob(key.pair, Options{Untyped: !key.admitted, Results: true, Trust: key.trust})
	j.resultDepth, j.argumentsChecked, j.messages = key.depth, true, key.messages
	encoding, err := j.lowerBoth()
	if err != nil {
		return anything
	}
	s := summary{inferred: inferred{types.Join(encoding.Old.returns, encoding.New.returns), encoding.Assumptions}}
	// A function may never return. A method that only raises is there for users to override.
	if s.typ.Kind == types.Never && key.pair.Old.Class != nil {
		return anything
	}
	s.changesNothing = Summarises(e.ledger, key.pair) && s.addEffects(encoding.Old) && s.addEffects(encoding.New)
	return s
}

// addEffects notes what one version does, and reports whether it changes nothing.
func (s *summary) addEffects(side *Side) bool {
	if slices.ContainsFunc(side.Func.Blocks, (*ir.Block).Performs) {
		return false
	}
	m := side.Func.Cut(side.Prefix)
	s.mayNotEnd = s.mayNotEnd || side.mayNotEnd || len(m.Loops()) > 0
	for _, point := range m.Points {
		for _, edge := range point.Edges {
			computed := slices.Concat([]*term.Term{point.Next, point.Assumed}, edge.Args)
			s.raises = s.raises || edge.To == m.Raise()
			s.reads = s.reads || slices.ContainsFunc(computed, func(t *term.Term) bool {
				isWorld := func(v *term.Term) bool { return v.Sort == term.WorldSort }
				return !isWorld(t) && slices.ContainsFunc(term.Vars(t), isWorld)
			})
		}
	}
	return true
}

// passesFieldOn reports whether a property only returns an attribute, so that lowering it in line costs no more than
// calling it.
func passesFieldOn(callable *project.Callable) bool {
	isDocstring := func(n *pyast.Node) bool { return n.Is(pyast.Expr) && n.Value().Is(pyast.Constant) }
	body := slices.DeleteFunc(slices.Clone(callable.Node.Body()), isDocstring)
	return callable.Binding == project.Getter && len(body) == 1 &&
		body[0].Is(pyast.Return) && body[0].Value().Is(pyast.Attribute)
}

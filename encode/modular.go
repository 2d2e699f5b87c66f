package encode

import (
	"fmt"
	"slices"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/calls"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/contract"
	"asbefore/internal/python/pyast"
)

// In the proof of a contract, a call of a function that has postconditions stands for them, if the function changes
// nothing and returns a value that nobody else holds. Its own proof must then hold too. Any other call is lowered in line.
// A function's call of itself stands for its contract by induction, on a measure that must fall.

// summary is what lowering a function shows of all its calls.
type summary struct {
	result *types.Type
	// raises lists its exceptions. It is nil unless all are constants, but for their messages.
	raises []*term.Term
	// worded lists the same with their messages. It is nil if one may have a cause or a context.
	worded []*term.Term
	// acts means that it prints or calls assert_refined, which its caller's contract can ignore and a comparison cannot.
	acts bool
	// needs are the functions whose contracts that rests on, and assumed its assumptions.
	needs   []*project.Callable
	assumed premises
}

// summaries are those of the callees of one proof. A function that has none is nil.
type summaries struct {
	known map[*project.Callable]*summary
	// within are the functions that are being lowered, the outermost first.
	within []*project.Callable
}

func (l *lowerer) summaryOf(callable *project.Callable) *summary {
	if slices.Contains(l.summaries.within, callable) { // the function that began the cycle will lower the others in line
		panic(l.refusal("mutual recursion"))
	}
	if _, known := l.summaries.known[callable]; !known {
		j := l.checker(callable, Options{Until: l.options.Until, Contracts: Contracts{Of: l.options.Contracts.Of}}, l.summaries)
		l.summaries.known[callable], j.walk = nil, l.walk
		if side, err := j.lowerChecked(); err == nil && side.summary != nil {
			made := side.summary
			made.needs, made.assumed = slices.Concat(side.Needs, []*project.Callable{callable}),
				j.assumed
			l.summaries.known[callable] = made
		}
	}
	return l.summaries.known[callable]
}

// noteResult records what the subject returns on one path.
func (l *lowerer) noteResult(v Value) {
	_, local := l.resolve(v).(ref)
	t := l.typeOf(v).WithoutLiterals()
	if _, isList, ok := l.freeze(v); !l.st.dead {
		l.checking.shared = l.checking.shared || !ok || isList && !local
		l.checking.result = types.Join(l.checking.result, t)
	}
}

// noteRaised records an exception that leaves the subject.
func (l *lowerer) noteRaised(e *term.Term) {
	switch {
	case e.Op == term.OpIte:
		l.noteRaised(e.Args[1])
		l.noteRaised(e.Args[2])
	case e.Op != term.OpError || !e.Args[0].IsConst():
		l.checking.raised = append(l.checking.raised, nil)
	case e.Args[1].IsConst():
		l.checking.raised = append(l.checking.raised, e)
	default:
		l.checking.raised = append(l.checking.raised, term.Error(e.Lineage(), e.Args[0], computedMessage))
	}
}

// computedMessage stands, in a summary, for a message that is not a constant.
var computedMessage = term.Object("a computed message")

// distinct returns each of some terms once, in order. It is not nil.
func distinct(terms []*term.Term, form func(*term.Term) *term.Term) []*term.Term {
	all := []*term.Term{}
	for _, t := range terms {
		if t = form(t); !slices.Contains(all, t) {
			all = append(all, t)
		}
	}
	return all
}

// conclude ends a pass over a callable whose contract is checked.
func (l *lowerer) conclude() {
	c := l.checking
	if !c.impure && len(l.mutated) == 0 && !c.shared && (c.result.IsFrozen() || c.result.Kind == types.List) {
		if l.side.summary = (&summary{result: c.result, acts: c.acts}); !slices.Contains(c.raised, nil) {
			if l.side.summary.raises = distinct(c.raised, term.Silent); !c.chains {
				l.side.summary.worded = distinct(c.raised, func(e *term.Term) *term.Term { return e })
			}
		}
	}
	switch {
	case !l.side.Recurs || l.retry:
	case l.side.summary == nil:
		panic(l.refusal("a recursive function that changes something, or returns an object that others may hold"))
	case !types.Join(l.returned, c.result).Equal(l.returned):
		l.returned, l.retry = types.Join(l.returned, c.result), true
	}
}

// callChecked lowers a call of the project's function in the proof of a contract.
func (l *lowerer) callChecked(callable *project.Callable, args []argument) Value {
	bound, ok := l.bindProject(callable, args)
	if !ok || !l.isPlain(callable) || slices.Contains(l.checking.applying, callable) || l.sketching != nil && callable == l.subject {
		l.fail("exception", "", "it calls "+callable.Name+" in a way that is not modelled")
		return never
	}
	c := l.contractOf(callable)
	if len(c.Unread)+len(c.Doubtful) > 0 && !c.Trusted {
		l.fail("requires", "", "it calls "+callable.Name+", whose contract is not all read")
		return never
	}
	call := l.beginCall(c, bound)
	l.applying(callable, func() {
		for _, clause := range c.Requires {
			l.oblige("requires", clause, "it may not hold at this call of "+callable.Name, l.holds(call, clause, call.argument))
		}
	})
	if known := l.standIn(call); known != nil {
		return l.byContract(call, known)
	}
	if len(c.Decorators) == 0 {
		if result := l.inline(callable, args, false); result != nil {
			return result
		}
	}
	l.fail("exception", "", "it calls "+callable.Name+", which can neither be lowered in line nor stand for its contract")
	return never
}

func (l *lowerer) applying(callable *project.Callable, lower func()) {
	l.checking.applying = append(l.checking.applying, callable)
	lower()
	l.checking.applying = l.checking.applying[:len(l.checking.applying)-1]
}

// standIn returns what is known of a call if the contract can stand for it, and else nil.
func (l *lowerer) standIn(call *activation) *summary {
	callable := call.Callable
	if l.st.dead || !l.fitsContract(call) || callable == l.subject && len(l.options.Conditions) > 0 {
		return nil
	}
	switch {
	case callable == l.subject:
		l.side.Recurs = true
		l.descend(call)
		return &summary{result: l.returned}
	case call.Trusted:
		l.reliesOn(fmt.Sprintf("%s meets its contract, has no effect, and gives equal results for equal arguments: an overlay says so, and nothing checks it", callable))
		if call.Returns != nil {
			return &summary{result: l.infer().Annotated(*call.Returns)}
		}
		return &summary{result: l.infer().Annotated(callable.Module.Annotation(callable.Node.Returns()))}
	case len(call.Ensures)+len(call.Decorators)+len(calls.OfItself(callable)) == 0:
		return nil
	case len(l.mutated) > 0 || l.st.world != entryWorld || l.constructs(): // the callee is proved only where all is as its types say
		return nil
	}
	known := l.summaryOf(callable)
	if known != nil {
		l.adopt(known)
	}
	return known
}

// adopt takes on all that a summary rests on.
func (l *lowerer) adopt(known *summary) {
	l.checking.acts = l.checking.acts || known.acts
	for _, need := range known.needs {
		if !slices.Contains(l.side.Needs, need) {
			l.side.Needs = append(l.side.Needs, need)
		}
	}
	l.uses.add(known.assumed)
}

// fitsContract reports whether the arguments surely have the types under which the callee's contract is proved.
func (l *lowerer) fitsContract(call *activation) bool {
	given := call.Types
	if call.Callable == l.subject && l.checks() {
		given = l.options.Types
	}
	for i, param := range call.Callable.Node.Params() {
		t := l.declaredType(call.Callable, param, i, given, false)
		if usual := call.Callable.Default(param.Name); usual != nil {
			t = l.infer().WithDefault(t, usual)
		}
		if !l.current(l.typeOf(call.args[param.Name])).Within(t) {
			return false
		}
	}
	return true
}

// measureOf returns what must fall at each call that a function makes of itself.
func (l *lowerer) measureOf(call *activation, read func(string) Value) []*term.Term {
	if call.Decreases != nil {
		return l.ints(call, call.Decreases, read, true)
	}
	var sizes []*term.Term
	for i, param := range call.Callable.Node.Params() {
		switch v, t := read(param.Name), l.measuredType(call.Callable, param, i); {
		case t.Kind == types.Int && l.typeOf(v).Kind == types.Int:
			sizes = append(sizes, payload(l.resolve(v)))
		case l.isSequence(t) && l.isSequence(l.typeOf(v)):
			sizes = append(sizes, l.size(v))
		}
	}
	all := measures(sizes)
	if l.side.Measures = len(all); l.options.Contracts.Measure >= len(all) {
		return nil
	}
	return all[l.options.Contracts.Measure:][:1]
}

func (l *lowerer) measuredType(callable *project.Callable, param pyast.Param, index int) *types.Type {
	if callable == l.pair.Old {
		return l.parameterType(param, index)
	}
	return l.declaredType(callable, param, index, nil, false)
}

func (l *lowerer) descend(call *activation) {
	clause, why := "", "nothing shows that the recursion ends"
	if call.Decreases != nil {
		clause, why = call.Decreases.Text, "it may not fall at this call, or be negative before it"
	}
	l.when(term.Not(term.Below(l.measureOf(call, call.argument), l.checking.measure)), func() { l.fail("decreases", clause, why) })
}

// byContract gives a call an outcome of which only the contract is known.
func (l *lowerer) byContract(call *activation, known *summary) Value {
	if l.st.dead {
		return never
	}
	result := known.result
	name, given := l.callSymbol(call)
	l.remember(call)
	granted := func(clauses []*contract.Expr, read func(string) Value) {
		l.applying(call.Callable, func() {
			for _, clause := range clauses {
				l.checking.definitions++
				l.assumeAncestors(l.grant(l.holds(call, clause, read)))
			}
		})
	}
	if call.Declared != nil && (known.raises == nil || len(known.raises) > 0) {
		l.when(term.Pure(pyop.Other("raises "+name), term.BoolSort, given...), func() {
			e := term.Pure(pyop.Other("exception of "+name), term.ValSort, given...)
			raises, worded := known.raises, l.messages && !l.checks() && known.worded != nil
			if worded {
				raises = known.worded
			}
			for i, one := range raises {
				if !worded || one.Args[1] == computedMessage {
					one = term.Error(one.Lineage(), one.Args[0], term.Pure(pyop.Other("message of "+name), term.ValSort, given...))
				}
				e = term.Ite(term.Or(term.Bool(i == 0), term.Pure(pyop.Other(fmt.Sprint("exception ", i, " of ", name)), term.BoolSort, given...)), one, e)
			}
			if known.raises == nil {
				l.assume(l.inhabits(e, types.ExceptionType))
			}
			granted(append(after(call.Contract, true), call.Declared), call.outcome(nil, e))
			l.throw(e)
		})
	}
	made := term.Pure(pyop.Other("result of "+name), term.ValSort, given...)
	var v Value
	switch {
	case result.Kind == types.List && result.Args[0].IsFrozen():
		v = l.thaw(made, types.Of(types.Tuple, result.Args[0]), true)
	case !result.IsFrozen() && (l.st.world != entryWorld || len(l.mutated) > 0):
		l.fail("exception", "", "it calls "+call.Callable.Name+" for an object, after changing others")
		return never
	default:
		v = l.typed(made, result)
	}
	granted(call.Ensures, call.outcome(v, nil))
	return v
}

// assumeAncestors states that an exception which a fact tests for a class is, if so, an instance of that class's ancestors too.
func (l *lowerer) assumeAncestors(fact *term.Term) {
	open := term.Open(fact)
	for _, test := range term.Subterms(fact) {
		if test.Op != term.OpIsA || open[test] {
			continue
		}
		lineage := l.builtinLineage(test.Name)
		if class := l.side.Objects[test.Name]; class != nil {
			lineage = l.classNames(l.lineage(class))
		}
		for _, ancestor := range lineage {
			l.assume(term.Implies(test, term.IsA(ancestor, test.Args[0])))
		}
	}
}

// callSymbol returns the name of a call and all that its outcome can depend on.
func (l *lowerer) callSymbol(call *activation) (name string, given []*term.Term) {
	name, given = l.key(call.Callable), []*term.Term{l.st.world}
	if !l.checks() { // the two versions share the key
		name += " in " + l.side.Prefix
	}
	var seen []ref
	var add func(v Value)
	add = func(v Value) {
		switch v := l.resolve(v).(type) {
		case ref:
			if !slices.Contains(seen, v) {
				seen = append(seen, v)
			}
			o := l.st.objects[v]
			if o.generator != nil || o.defaulting != nil {
				l.box(v)
			}
			name, given = fmt.Sprint(name, " ", o.typ.Kind, slices.Index(seen, v)), append(given, o.fields...)
		case compound:
			if v.kind != types.FixedTuple || l.typeOf(v).IsFrozen() {
				name, given = name+" value", append(given, l.box(v).Term)
				return
			}
			name += fmt.Sprint(" tuple", len(v.items))
			for _, item := range v.items {
				add(item)
			}
		default:
			name, given = name+" value", append(given, l.box(v).Term)
		}
	}
	for _, param := range call.Callable.Node.Params() {
		add(call.args[param.Name])
	}
	for _, loan := range l.loans {
		add(loan.ref)
	}
	return name, given
}

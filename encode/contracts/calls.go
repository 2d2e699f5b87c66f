package contracts

import (
	"cmp"
	"fmt"
	"slices"

	"asbefore/encode"
	"asbefore/encode/ir"
	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/calls"
	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/contract"
)

// In the proof of a contract, a callee's postconditions stand for a call of it, if the callee changes nothing outside
// its frame and returns no container that others hold. Its own proof must then hold too. Any other call is lowered in
// line. A function's contract stands for its call of itself by induction, on a measure that must fall.

func (c *checker) Call(callee *project.Callable, args []encode.Argument) encode.Value {
	own := c.contractOf(callee)
	bound, ok := c.l.BindWithDefaults(callee, args)
	if ok {
		c.relyOnDecorators(own)
	}
	isCircular := slices.Contains(c.applying, callee) || c.l.IsSymbolic() && callee == c.subject.Callable
	if !ok || !c.isPlain(callee) || isCircular {
		c.MayFail("it calls " + callee.Name + " in a way that is not modelled")
		return encode.Never
	}
	if len(own.Unread)+len(own.Doubtful) > 0 && !own.Trusted {
		c.fail(Precondition, "", "it calls "+callee.Name+", whose contract is not all read")
		return encode.Never
	}
	call, requires := c.activate(own, bound), own.Requires
	isInner := c.isInnerCall(call)
	if isInner {
		requires = slices.DeleteFunc(slices.Clone(requires), func(e *contract.Expr) bool { return e.Invariant })
	}
	c.apply(call, requires, call.argument, func(clause *contract.Expr, s encode.Symbolic) {
		c.oblige(Precondition, clause, "it may not hold at this call of "+callee.Name, s)
	})
	if len(requires) == len(own.Requires) {
		if known := c.summaryFor(call); known != nil {
			c.demandWidth(call)
			return c.byContract(call, known)
		}
	}
	if result := c.inLine(call, args, isInner); result != nil {
		return result
	}
	c.MayFail("it calls " + callee.Name + ", which can neither be lowered in line nor stand for its contract")
	return encode.Never
}

// receiver returns the instance that a method is called on, or nil.
func (a *activation) receiver() *term.Term {
	params := a.Callable.Node.Params()
	if len(params) == 0 || !encode.IsReceiver(a.Callable, 0) {
		return nil
	}
	self, _ := a.args[params[0].Name].(encode.Scalar)
	return self.Term
}

// isInnerCall reports whether a method calls another on its own instance, and need not restore the invariants for it.
func (c *checker) isInnerCall(call *activation) bool {
	return slices.Contains(c.receivers, call.receiver()) && !c.needsContract(call)
}

// needsContract reports whether a callee is meant to stand for its contract wherever it can.
func (c *checker) needsContract(call *activation) bool {
	return call.Frame != nil || len(call.Decorators)+len(calls.OfItself(call.Callable)) > 0
}

// inLine lowers a callee's body, or returns nil. What its decorators, or those of its class, would check must hold.
func (c *checker) inLine(call *activation, args []encode.Argument, isInner bool) encode.Value {
	callee := call.Callable
	if len(call.Decorators) > 0 {
		if !c.fitsContract(call) || !c.l.KeepsTypes() && !classes.IsInitializer(callee) {
			return nil
		}
		c.demandWidth(call)
		c.adopt(&summary{needs: []*project.Callable{callee}, basis: &encode.Encoding{}})
	}
	outer, unfinished := c.receivers, c.unfinished
	defer func() { c.receivers, c.unfinished = outer, unfinished }()
	if self := call.receiver(); self != nil && self == c.allocated && callee.Node.Name() == "__init__" {
		c.unfinished, c.allocated = append(slices.Clip(unfinished), self), nil
	}
	if call.receiver() != nil {
		c.receivers = append(slices.Clip(outer), call.receiver())
	}
	result := c.l.Inline(callee, args)
	if result != nil && !isInner && callee.Class != nil && len(callee.Class.Node.Decorators()) > 0 {
		isOther := func(e *contract.Expr) bool { return !e.Invariant }
		c.apply(call, slices.DeleteFunc(slices.Clone(call.Ensures), isOther), call.outcome(result, nil),
			func(clause *contract.Expr, s encode.Symbolic) {
				c.oblige(Postcondition, clause, "it may not hold after this call of "+callee.Name, s)
			})
	}
	return result
}

// apply lowers some of a callee's clauses, one by one.
func (c *checker) apply(
	call *activation, clauses []*contract.Expr, read reader, use func(*contract.Expr, encode.Symbolic),
) {
	c.applying = append(c.applying, call.Callable)
	for _, clause := range clauses {
		use(clause, call.holds(clause, read))
	}
	c.applying = c.applying[:len(c.applying)-1]
}

// summaryFor returns what is known of a call if the contract can stand for it, and else nil.
func (c *checker) summaryFor(call *activation) *summary {
	callee := call.Callable
	isRecursive := callee == c.subject.Callable
	if c.l.Dead() || !c.fitsContract(call) || isRecursive && len(c.subject.Options.Conditions) > 0 ||
		c.needsBody(call) || c.defining != nil ||
		call.Frame != nil && (c.l.IsSymbolic() || !c.canForget(call)) {
		return nil
	}
	isOwn := func(e *contract.Expr) bool { return !e.Invariant && !e.RunOnly }
	switch {
	case call.Trusted && !isRecursive:
		return c.trustedSummary(call.Contract)
	case !c.l.KeepsTypes() || classes.IsInitializer(c.subject.Callable):
		return nil // the callee is proved only for objects that are as their types say
	case isRecursive:
		c.recurs = true
		c.checkDescent(call)
		return c.ownSummary()
	case c.argumentsFit(call) == term.False:
		return nil
	case c.needsContract(call) || c.hasCost(call):
	case !slices.ContainsFunc(call.Ensures, isOwn) || c.l.MayHaveChangedObjects():
		return nil
	}
	known := c.summaryOf(callee)
	if known == nil || known.makes && (!c.needsContract(call) || c.l.IsSymbolic()) {
		return nil
	}
	c.adopt(known)
	return known
}

func (c *checker) trustedSummary(own *contract.Contract) *summary {
	c.l.ReliesOn(own.Callable.String() + " meets its contract, has no effect, and gives equal results for equal " +
		"arguments: an overlay says so, and nothing checks it")
	returns := own.Callable.Module.Annotation(own.Callable.Node.Returns())
	if own.Returns != nil {
		returns = *own.Returns
	}
	return &summary{result: c.l.Inference().Annotated(returns)}
}

// fitsContract reports whether the arguments surely have the types under which the callee's contract is proved.
func (c *checker) fitsContract(call *activation) bool {
	callee, given := call.Callable, call.Types
	if callee == c.subject.Callable && c.proves() {
		given = c.subject.Options.Types
	}
	for i, param := range callee.Node.Params() {
		t := c.l.Inference().WithDefault(c.l.ParameterType(callee, i, given), callee.Default(param.Name))
		if !c.l.HasType(call.args[param.Name], t) {
			return false
		}
	}
	return true
}

// measureOf returns what must fall at each call that the subject makes of itself, for the arguments of one call.
func (c *checker) measureOf(call *activation) []*term.Term {
	if call.Decreases != nil {
		return call.measure(call.Decreases, call.argument, true)
	}
	var sizes []*term.Term
	for i, param := range call.Callable.Node.Params() {
		v, declared := call.argument(param.Name), c.l.ParameterType(call.Callable, i, c.subject.Options.Types)
		switch t := c.l.TypeOf(v); {
		case declared.Kind == types.Int && t.Kind == types.Int:
			sizes = append(sizes, c.l.IntOf(v))
		case declared.IsSequence() && t.IsSequence():
			sizes = append(sizes, c.l.Size(v))
		case slices.ContainsFunc(c.structures(), func(s structure) bool { return s.mayBeNode(declared) }):
			sizes = append(sizes, cmp.Or(c.sizeOf(v), term.Int(0)))
		}
	}
	candidates := ir.Measures(sizes)
	c.measures = len(candidates)
	if c.Measure >= len(candidates) {
		return nil
	}
	return candidates[c.Measure:][:1]
}

func (c *checker) checkDescent(call *activation) {
	clause, why := "", "nothing shows that the recursion ends"
	if call.Decreases != nil {
		clause, why = call.Decreases.Text, "it may not fall at this call, or be negative before it"
	}
	c.l.When(term.Not(term.Below(c.measureOf(call), c.measure)), func() { c.fail(Termination, clause, why) })
}

// opaqueCall is a call of which only its contract is known. Its outcome is some function of its inputs.
type opaqueCall struct {
	name   string
	inputs []*term.Term
}

// part returns an uninterpreted term for one part of the outcome.
func (o opaqueCall) part(what string, sort term.Sort) *term.Term {
	return term.Pure(pyop.Other(what+" "+o.name), sort, o.inputs...)
}

func (c *checker) opaque(call *activation) opaqueCall {
	name := c.l.Key(call.Callable)
	if !c.proves() { // the two versions share the key, and may differ
		name += " in " + c.subject.Prefix
	}
	var args []encode.Value
	for _, param := range call.Callable.Node.Params() {
		args = append(args, call.args[param.Name])
	}
	shape, inputs := c.l.InputsOf(args)
	return opaqueCall{name + shape, inputs}
}

// byContract gives a call an outcome of which only the contract is known.
func (c *checker) byContract(call *activation, known *summary) encode.Value {
	if c.l.Dead() {
		return encode.Never
	}
	c.chargeCall(call)
	if call.Frame != nil || known.makes || !call.Trusted && c.proves() && c.l.MayHaveChangedObjects() {
		c.l.Tick() // no other call has its outcome
	}
	outcome := c.opaque(call)
	call.saveOldValues()
	made := outcome.part("result of", term.ValSort)
	if known.makes {
		c.noteMakes()
	}
	if call.Frame != nil || known.makes {
		c.forget(call, c.frameOf(call), known, encode.Scalar{Type: known.result, Term: made})
	}
	if call.Declared != nil && (known.raises == nil || len(known.raises) > 0) {
		c.l.When(outcome.part("raises", term.BoolSort), func() {
			e := c.exceptionOf(outcome, known)
			c.apply(call, append(call.afterException(), call.Declared), call.outcome(nil, e), c.grant)
			c.l.Throw(e)
		})
	}
	var v encode.Value
	switch t := known.result; {
	case t.Kind == types.List && (t.Args[0].IsFrozen() || !call.Trusted):
		v = c.l.ListOf(c.l.Typed(made, types.Of(types.Tuple, t.Args[0])))
	case (call.Trusted || !isInstanceOrFrozen(t)) && !t.IsFrozen() && c.l.MayHaveChangedObjects():
		c.MayFail("it calls " + call.Callable.Name + " for an object, after changing others")
		return encode.Never
	default:
		v = c.l.Typed(made, t)
	}
	c.apply(call, call.Ensures, call.outcome(v, nil), c.grant)
	return v
}

// exceptionOf returns one of the exceptions that a summary lists or, if it lists none, any exception.
func (c *checker) exceptionOf(outcome opaqueCall, known *summary) *term.Term {
	e := outcome.part("exception of", term.ValSort)
	if known.raises == nil {
		c.l.Typed(e, types.ExceptionType)
		return e
	}
	raises, withMessages := known.raises, c.subject.Messages && !c.proves() && known.withMessages != nil
	if withMessages {
		raises = known.withMessages
	}
	for i, one := range raises {
		if !withMessages || one.Args[1] == computedMessage {
			one = term.Error(one.Lineage(), one.Args[0], outcome.part("message of", term.ValSort))
		}
		chosen := term.Or(term.Bool(i == 0), outcome.part(fmt.Sprint("exception ", i, " of"), term.BoolSort))
		e = term.Ite(chosen, one, e)
	}
	return e
}

// grant takes a callee's postcondition for granted. An exception that it shows to be of some class is then of that
// class's ancestors too.
func (c *checker) grant(_ *contract.Expr, s encode.Symbolic) {
	fact := granted(s)
	c.l.Define(fact)
	quantified := term.Open(fact)
	for _, test := range term.Subterms(fact) {
		if test.Op != term.OpIsA || quantified[test] {
			continue
		}
		for _, ancestor := range c.l.Ancestors(test.Name) {
			c.l.Assume(term.Implies(test, term.IsA(ancestor, test.Args[0])))
		}
	}
}

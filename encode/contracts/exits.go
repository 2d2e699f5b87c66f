package contracts

import (
	"slices"
	"strings"

	"asbefore/encode"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/types"
	"asbefore/internal/contract"
)

// This file checks a contract at each way out of the callable.

// exits are what the subject returns and raises.
type exits struct {
	// result is the type of what it returns, and aliased means that its caller may have another way to that object.
	result  *types.Type
	aliased bool
	// raised are the exceptions that may leave it. One is nil if its class and arguments are not constants.
	raised []*term.Term
}

// outcome returns the names that a postcondition can read, after a return or else an exception.
func (a *activation) outcome(result encode.Value, raised *term.Term) reader {
	return func(name string) encode.Value {
		switch {
		case name == contract.Result:
			return result
		case name == contract.Raised && raised != nil:
			return encode.Scalar{Type: types.ExceptionType, Term: raised}
		case name == contract.Raised:
			return encode.None
		}
		return a.argument(name)
	}
}

// afterException returns the postconditions that speak of an exception.
func (a *activation) afterException() []*contract.Expr {
	return slices.DeleteFunc(slices.Clone(a.Ensures), func(clause *contract.Expr) bool {
		return !slices.Contains(clause.Names, contract.Raised)
	})
}

func (c *checker) checkExits(own *activation) {
	if own.Callable.Node.Scope.Generator && len(own.Decorators) > 0 && len(own.Ensures) > 0 {
		c.l.Refuse("a decorator's postcondition on a generator, which gets the generator and not its items")
	}
	c.measure = c.measureOf(own)
	for _, capture := range own.Snapshots {
		c.checkSnapshot(own, capture)
	}
	checkCost := c.countSteps(own)
	ensure := func(clauses []*contract.Expr, why string, read reader) {
		c.checkContainers()
		c.letOthersRun(clauses)
		defer c.settle()()
		for _, clause := range clauses {
			c.oblige(Postcondition, clause, why, own.holds(clause, read))
		}
		checkCost()
		c.l.End(false, term.None)
	}
	returns := func(v encode.Value) {
		c.l.KeepAlive(v)
		c.noteResult(v)
		if len(c.unfinished) > 0 {
			c.checkRelies(true)
		}
		ensure(own.Ensures, "it may not hold on return", own.outcome(v, nil))
	}
	raises := func(e *term.Term) {
		c.noteRaised(e)
		declared := term.False
		if own.Declared != nil {
			s := own.holds(own.Declared, own.outcome(nil, e))
			c.l.Assume(s.Assumed)
			declared = s.Returns
		}
		c.l.When(term.Not(declared), func() { c.MayFail("it may raise " + exceptionName(e)) })
		ensure(own.afterException(), "it may not hold after "+exceptionName(e), own.outcome(nil, e))
	}
	c.l.OnExit(returns, raises)
}

// checkSnapshot checks what a decorator computes on entry. The decorator keeps it without copying it, so it is the
// same as old(...) only if it is new or cannot change.
func (c *checker) checkSnapshot(own *activation, capture *contract.Expr) {
	c.oblige(NoException, capture, "the snapshot may raise", c.l.Symbolically(func() encode.Value {
		before := c.l.Allocations()
		v := own.evaluate(capture, own.argument)
		if c.l.Allocation(v) <= before && !c.l.TypeOf(v).IsFrozen() {
			c.l.GiveUp("keeps an object that may change, and no copy of it")
		}
		return encode.None
	}))
}

// noteResult records what the subject returns on one path.
func (c *checker) noteResult(v encode.Value) {
	isLocal, t := c.l.Allocation(v) > 0, c.l.TypeOf(v).WithoutLiterals()
	_, freezable := c.l.Freeze(v)
	if t.Kind == types.List && isPassedOn(t.Args[0]) {
		freezable = true
		t = t.Rewrite(func(t types.Type) *types.Type {
			t.Variable = false // to a caller, they may be anything
			return &t
		})
	}
	if !c.l.Dead() {
		c.aliased = c.aliased || !freezable && !isInstanceOrFrozen(t) || t.Kind == types.List && !isLocal
		c.result = types.Join(c.result, t)
	}
}

// isPassedOn reports whether a value is frozen, but for parts that the caller supplied for a type variable.
func isPassedOn(t *types.Type) bool {
	isMade := func(part *types.Type) bool { return !isPassedOn(part) }
	return t.Variable || t.IsFrozen() || t.Is(types.Tuple, types.FixedTuple) && !slices.ContainsFunc(t.Args, isMade)
}

// isInstanceOrFrozen reports whether a term says all there is to say of a value, but for the attributes of instances.
func isInstanceOrFrozen(t *types.Type) bool {
	return !slices.ContainsFunc(t.Members(), func(m *types.Type) bool {
		return m.Kind != types.Instance && !m.IsFrozen()
	})
}

// computedMessage stands, in a summary, for a message that is not a constant.
var computedMessage = term.Object("a computed message")

// noteRaised records an exception that leaves the subject.
func (c *checker) noteRaised(e *term.Term) {
	switch {
	case e.Op == term.OpIte:
		c.noteRaised(e.Args[1])
		c.noteRaised(e.Args[2])
	case e.Op != term.OpError || !e.Args[0].IsConst():
		c.raised = append(c.raised, nil)
	case e.Args[1].IsConst():
		c.raised = append(c.raised, e)
	default:
		c.raised = append(c.raised, term.Error(e.Lineage(), e.Args[0], computedMessage))
	}
}

// exceptionName names an exception's class for people.
func exceptionName(e *term.Term) string {
	for e.Op == term.OpIte {
		e = e.Args[1]
	}
	if e.Op != term.OpError {
		return "an exception"
	}
	name, _, _ := strings.Cut(e.Lineage()[0], " class")
	return name[strings.LastIndexAny(name, ".: ")+1:]
}

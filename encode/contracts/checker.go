package contracts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"asbefore/encode"
	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/contract"
	"asbefore/internal/python/pyval"
)

// checker follows the passes of one encoding. It implements encode.Checker.
type checker struct {
	Claims
	findings
	l       encode.Lowering
	subject encode.Subject

	summaries *summaries
	// predicates are the sidecars', each once, since both versions must apply the same function.
	predicates []*term.Function
	// recursiveResult is the type of the subject's calls of itself. It grows from pass to pass.
	recursiveResult *types.Type
	learnt          learnt
	// instead, if set, is lowered in place of the subject's body.
	instead func(own *activation)
}

// learnt is what a pass has found that the next must know from its start.
type learnt struct {
	// structures are those that some clause describes, each with a contract that has its spec functions.
	structures []*contract.Structure
	owners     map[*contract.Structure]*contract.Contract
	// loose are those to which the subject is not confined, and makes means that it may make an instance.
	loose map[*contract.Structure]bool
	makes bool
}

// findings are what one pass has gathered.
type findings struct {
	obligations []Obligation
	needs       []*project.Callable
	exits
	// recurs means that the contract stands for a call of the subject itself. Then measure must fall, and measures is
	// the number of candidates for it.
	recurs   bool
	measure  []*term.Term
	measures int
	// acts is as in a summary, which is nil unless the contract can stand for a call.
	acts    bool
	summary *summary
	// applying are the callees whose clauses are being lowered.
	applying []*project.Callable
	specs    map[*contract.Spec]*definition
	// own is the subject's call, and frame is what that may change.
	own   *activation
	frame frame
	// receivers are the instances whose methods are running.
	receivers []*term.Term
	// unfinished are those whose constructors are, and allocated is one whose constructor comes next.
	unfinished []*term.Term
	allocated  *term.Term
	// strays means that an exit may break a declared type.
	strays bool
	// clauses counts those that are being lowered, and defining is the spec function whose body is.
	clauses   int
	heapSpecs map[*contract.Spec]*heapSpec
	defining  *heapSpec
	depth     int // of the calls that are being spelt out
	threads
	// globals are those that the precondition equates with a literal.
	globals map[project.Variable]pyval.Value
}

func (c Claims) newChecker(known *summaries) *checker {
	return &checker{Claims: c, summaries: known, recursiveResult: types.NeverType, learnt: learnt{
		owners: map[*contract.Structure]*contract.Contract{}, loose: map[*contract.Structure]bool{},
	}}
}

// NewChecker returns the checker itself, so that whoever made it can read its findings.
func (c *checker) NewChecker() encode.Checker { return c }

func (c *checker) BeginPass(l encode.Lowering) {
	c.l, c.subject = l, l.Subject()
	c.findings = findings{
		exits: exits{result: types.NeverType}, heapSpecs: map[*contract.Spec]*heapSpec{},
		specs: map[*contract.Spec]*definition{}, globals: map[project.Variable]pyval.Value{},
	}
}

// proves reports whether the encoding is the proof of the subject's own contract.
func (c *checker) proves() bool { return c.Use == encode.Check }

func (c *checker) Enter(args map[string]encode.Value) encode.Activation {
	own := c.activate(c.contractOf(c.subject.Callable), args)
	c.relyOnDecorators(own.Contract)
	own.binding = c.proves()
	if own.binding {
		c.fixGlobals(own.Contract)
		c.enterHeap(own)
	}
	if c.instead != nil {
		c.instead(own)
		return own
	}
	if c.Use != encode.Guide {
		for _, clause := range own.Requires {
			c.require(own, clause)
		}
	}
	if own.binding {
		c.fixArguments(own)
	}
	own.saveOldValues()
	switch c.Use {
	case encode.Check:
		c.checkExits(own)
		c.started = true
	case encode.Rely:
		c.replaceBody(own)
	}
	return own
}

func (c *checker) relyOnDecorators(own *contract.Contract) {
	if len(own.Decorators) > 0 {
		c.l.ReliesOn(assumeDecorators)
	}
}

// require narrows the domain by a precondition of the old version, or checks one of the new.
func (c *checker) require(own *activation, clause *contract.Expr) {
	if c.subject.Callable != c.subject.Pair.Old {
		c.checkNewPrecondition(own, clause)
		return
	}
	s := own.holds(clause, own.argument)
	if s.Unknown == term.True && c.proves() && !c.l.WillRestart() {
		c.l.Refuse(fmt.Sprintf("the precondition `%s`, which %s", clause.Text, cmp.Or(s.Why, "is not modelled")))
	}
	if len(own.Ghosts(clause)) > 0 {
		const why = "since nothing could tell whether a sidecar's predicate is contradictory"
		c.l.Refuse(fmt.Sprintf("the precondition `%s`, %s", clause.Text, why))
	}
	c.l.Assume(granted(s))
	c.l.Hint(ir.Given, "", granted(s))
}

// granted is what a clause says when it is taken for granted. Where its value is unknown, it says nothing.
func granted(s encode.Symbolic) *term.Term { return term.And(s.Assumed, term.Or(s.Returns, s.Unknown)) }

func (c *checker) Inline(callee *project.Callable, args map[string]encode.Value) encode.Activation {
	own := c.contractOf(callee)
	if len(own.Loops)+len(own.Asserts)+len(own.Erased)+len(own.Shared) == 0 {
		return nil
	}
	a := c.activate(own, args)
	if c.l.CountsSteps() && !c.l.IsSymbolic() {
		a.start = term.Add(c.l.Steps(), term.Int(1)) // the call itself is yet to be charged
	}
	a.saveOldValues()
	return a
}

func (c *checker) MayFail(why string) { c.fail(NoException, "", why) }

func (c *checker) AssertFails(test string) { c.fail(Assertion, test, "it may not hold") }

// fail ends the path at an obligation that it breaks. Within a clause, it only makes the clause's value unknown.
func (c *checker) fail(kind Kind, clause, why string) {
	if c.l.Dead() {
		return
	}
	if c.l.IsSymbolic() {
		c.l.GiveUp(why)
		return
	}
	broken := Obligation{Kind: kind, Clause: clause, Pos: c.l.Pos(), Why: why}
	if !slices.Contains(c.obligations, broken) {
		c.obligations = append(c.obligations, broken)
	}
	number := term.Int(int64(slices.Index(c.obligations, broken)))
	c.l.End(true, term.Box(term.TagInt, number))
}

// oblige goes on only with the paths on which a clause holds.
func (c *checker) oblige(kind Kind, clause *contract.Expr, why string, s encode.Symbolic) {
	c.l.Assume(s.Assumed)
	if s.Why != "" {
		c.l.When(s.Unknown, func() { c.fail(kind, clause.Text, "the clause "+strings.TrimPrefix(s.Why, "it ")) })
	}
	c.l.When(term.Not(s.Returns), func() { c.fail(kind, clause.Text, why) })
}

package contracts

import (
	"cmp"
	"slices"

	"asbefore/encode"
	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/analysis/types"
	"asbefore/internal/contract"
	"asbefore/internal/python/pyast"
)

// This file lowers the clauses that stand in a body: invariants, measures, uses of lemmas and assert_refined.

const assumeErased = "Nagini's clauses are not run, and its permissions are not checked"

func (a *activation) Statement(n *pyast.Node, lower func()) {
	l := a.c.l
	if !l.IsSymbolic() && a.Callable == a.c.subject.Callable {
		a.useLemmas(a.Before[n])
		defer a.useLemmas(a.After[n])
	}
	if a == a.c.own && n == a.Callable.Node.FirstOfBody() {
		a.c.checkRelies(false)
	}
	if a.c.proves() && a.c.lowerLocking(a.Contract, n) {
		return
	}
	claim := a.Asserts[n]
	switch {
	case a.Erased[n]:
		l.ReliesOn(assumeErased)
	case claim == nil || !a.c.proves():
		lower()
		return
	default:
		l.ReliesOn(assumeAsserts)
		a.c.acts = true
	}
	if claim == nil {
		return
	}
	a.c.oblige(Assertion, claim, "it may not hold", a.holds(claim, l.Variables()))
}

// useLemmas notes the lemmas that the user applies here.
func (a *activation) useLemmas(proofs []contract.Proof) {
	l := a.c.l
	for _, proof := range proofs {
		read := l.Variables()
		if a.innermost != nil {
			read = a.innermost.inRound
		}
		s := l.Symbolically(func() encode.Value {
			given, _ := encode.TupleItems(a.evaluate(proof.Args, read))
			return encode.Sequence(types.UnknownType, term.Display(a.c.sidecarArguments(given)...))
		})
		l.Assume(s.Assumed)
		args := term.Unbox(term.TagTuple, s.Value.Term)
		if s.Returns != term.False && args.Op == term.OpDisplay {
			l.Hint(ir.Lemma, proof.Lemma, args.Args...)
		} else if a.binding {
			a.c.fail(LemmaUse, proof.Args.Text, "its arguments are not plain values that are known here")
		}
	}
}

// loop is a for or while statement that has clauses. It implements encode.Loop.
type loop struct {
	*contract.Loop
	encode.Progress
	owner     *activation
	outer     *loop
	variables reader
	pos       ir.Pos
	test      *pyast.Node // of a while statement
	binding   bool
	// items are the targets of a for statement, its counter aside. They have no value at the head.
	items []string
	// hasHead is false for a loop that is unrolled.
	hasHead bool
	// rank is the measure at the head of the round that is being lowered.
	rank []*term.Term
}

func (a *activation) loopClauses(n *pyast.Node) *contract.Loop {
	return cmp.Or(a.Loops[n], a.c.Guessed[n])
}

func (a *activation) HasInvariants(n *pyast.Node) bool { return a.Loops[n] != nil }

func (a *activation) Loop(n *pyast.Node, progress encode.Progress) encode.Loop {
	l := a.c.l
	if l.IsSymbolic() || a.loopClauses(n) == nil {
		return nil
	}
	made := &loop{
		Loop: a.loopClauses(n), Progress: progress, owner: a, outer: a.innermost,
		variables: l.Variables(), pos: l.Pos(), test: n.Test(), binding: a.binding && a.HasInvariants(n),
	}
	for _, target := range syntax.Nodes(n.Target()) {
		if name := target.ID(); name != "" && name != progress.Counter {
			made.items = append(made.items, name)
		}
	}
	a.c.letOthersRun(made.clauses())
	return made
}

func (p *loop) clauses() []*contract.Expr {
	if p.Decreases == nil {
		return p.Invariants
	}
	return append(slices.Clip(p.Invariants), p.Decreases)
}

// inRound gives the names that a clause reads within the body.
func (p *loop) inRound(name string) encode.Value {
	if name == contract.Rounds {
		return p.Rounds()
	}
	return p.variables(name)
}

// atHead gives the names that a clause reads at the head, where the counter has its next value.
func (p *loop) atHead(name string) encode.Value {
	if name == p.Counter {
		return p.Next()
	}
	return p.inRound(name)
}

func (p *loop) readsItem(clause *contract.Expr) bool {
	return slices.ContainsFunc(clause.Names, func(name string) bool { return slices.Contains(p.items, name) })
}

// where returns the invariants that read an item, or those that do not.
func (p *loop) where(readsItem bool) []*contract.Expr {
	isOther := func(clause *contract.Expr) bool { return p.readsItem(clause) != readsItem }
	return slices.DeleteFunc(slices.Clone(p.Invariants), isOther)
}

func (p *loop) Head() {
	l := p.owner.c.l
	p.owner.innermost, p.hasHead = p, true
	if l.Dead() {
		return
	}
	defer l.At(p.pos)()
	defer p.owner.c.settle()()
	p.state(p.where(false), p.atHead)
	if p.Decreases == nil {
		p.offerSizes()
		return
	}
	p.rank = p.owner.measure(p.Decreases, p.atHead, p.binding)
	if p.rank != nil {
		l.Hint(ir.Rank, p.Decreases.Text, p.rank...)
	}
}

// offerSizes suggests that the structure of some node in a while statement's test shrinks in each round.
func (p *loop) offerSizes() {
	c := p.owner.c
	for _, n := range syntax.Nodes(p.test) {
		if !n.Is(pyast.Name) || !p.owner.Callable.Node.Scope.Has(n.ID()) || len(c.learnt.structures) == 0 {
			continue
		}
		s := c.l.Symbolically(func() encode.Value {
			if v := p.variables(n.ID()); v != nil && c.sizeOf(v) != nil {
				return encode.Int(c.sizeOf(v))
			}
			return encode.None
		})
		if s.Value.Type.Kind == types.Int {
			c.l.Assume(s.Assumed)
			c.l.Hint(ir.Rank, n.ID(), term.Unbox(term.TagInt, s.Value.Term))
			return
		}
	}
}

func (p *loop) Round() {
	p.owner.innermost = p
	if p.hasHead {
		p.state(p.where(true), p.inRound)
	} else {
		p.state(p.Invariants, p.inRound)
	}
}

func (p *loop) BackEdge() {
	c := p.owner.c
	if c.letOthersRun(p.clauses()); c.l.Dead() || p.rank == nil {
		return
	}
	defer c.l.At(p.pos)()
	defer c.settle()()
	now := p.owner.measure(p.Decreases, p.atHead, p.binding)
	if p.binding {
		c.l.When(term.Not(term.Below(now, p.rank)), func() {
			c.fail(Termination, p.Decreases.Text, "it may not fall in each round, or be negative before one")
		})
	}
}

func (p *loop) Exit() {
	p.owner.innermost = p.outer
	if !p.hasHead { // this is where its last test would be
		p.state(p.where(false), p.atHead)
	}
}

// state gives the search some invariants as hints and, if they are binding, checks them.
func (p *loop) state(clauses []*contract.Expr, read reader) {
	c := p.owner.c
	if c.l.Dead() {
		return
	}
	defer c.l.At(p.pos)()
	values := make([]encode.Symbolic, len(clauses))
	for i, clause := range clauses {
		s, kind := p.owner.holds(clause, read), ir.Guessed
		if p.binding && p.hasHead && s.Unknown != term.True {
			kind = ir.Claimed
		}
		c.l.Hint(kind, clause.Text, term.Implies(s.Assumed, s.Returns))
		values[i] = s
	}
	for i, s := range values {
		c.l.Assume(s.Assumed)
		if p.binding {
			c.oblige(Invariant, clauses[i], "it may not hold", s)
		}
	}
}

// measure returns the parts of a decreases clause, which is an int, a sequence by its length, a node by the size of its
// structure, or a tuple of those. It is nil if there are none.
func (a *activation) measure(e *contract.Expr, read reader, binding bool) (parts []*term.Term) {
	l := a.c.l
	s := l.Symbolically(func() encode.Value {
		items, isTuple := encode.TupleItems(a.evaluate(e, read))
		if !isTuple {
			items = []encode.Value{a.evaluate(e, read)}
		}
		for i, item := range items {
			switch t := l.TypeOf(item); {
			case t.Is(types.Int, types.Bool):
				items[i] = encode.Int(l.IntOf(item))
			case t.IsSequence():
				items[i] = encode.Int(l.Size(item))
			case a.c.sizeOf(item) != nil:
				items[i] = encode.Int(a.c.sizeOf(item))
			default:
				l.GiveUp("is not an int, a sequence or a tuple of them")
			}
		}
		return encode.Tuple(items...)
	})
	if binding {
		a.c.oblige(Termination, e, "it may raise", s)
	}
	whole := term.Unbox(term.TagTuple, s.Value.Term)
	for i := range s.Value.Type.Args {
		parts = append(parts, term.Unbox(term.TagInt, term.At(whole, term.Int(int64(i)))))
	}
	return parts
}

package encode

import (
	"fmt"
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/types"
	"asbefore/internal/contract"
	"asbefore/internal/python/pyast"
)

// This file lowers the clauses that stand in a body: invariants, measures, uses of lemmas and assert_refined.

// claimedLoop is a loop of the project that has clauses.
type claimedLoop struct {
	*contract.Loop
	owner   *activation
	frame   *frame
	pos     ir.Pos
	binding bool
	// rounds is the hidden variable that counts them.
	rounds slot
	// counter names the target whose next value the iterator holds in the variable next. The other targets are items.
	counter string
	next    slot
	items   []string
	// headed means that its head has been lowered.
	headed bool
	// rank is the measure at the head of the round being lowered.
	rank []*term.Term
}

func (l *lowerer) loopClauses(a *activation, n *pyast.Node) *contract.Loop {
	if loop := a.Loops[n]; loop != nil {
		return loop
	}
	return l.options.Contracts.Guessed[n]
}

// claimLoop returns the clauses of a for or while statement, or nil, and starts to count its rounds.
func (l *lowerer) claimLoop(n *pyast.Node) *claimedLoop {
	a := l.frame.claims
	if a == nil || l.sketching != nil || l.loopClauses(a, n) == nil {
		return nil
	}
	loop := &claimedLoop{Loop: l.loopClauses(a, n), owner: a, frame: l.frame, pos: l.pos, binding: a.binding && a.Loops[n] != nil}
	loop.rounds = slot{l.frame, fmt.Sprint("rounds at line ", n.Line)}
	l.st.vars[loop.rounds] = integer(term.Int(0))
	return loop
}

// spreadRange returns a short constant range as a tuple, so that the proof of a contract needs no invariant for an innermost loop over it.
func (l *lowerer) spreadRange(loop *pyast.Node, iterable Value) Value {
	const mostSpread = 8
	if !l.checks() || l.inModel() {
		return iterable
	}
	whole, _ := l.resolve(iterable).(compound)
	if whole.kind != types.Range || !intOf(whole.items[2]).IsConst() || l.frame.claims != nil && l.frame.claims.Loops[loop] != nil {
		return iterable
	}
	s, nested := l.streamOf(whole).fromZero(), loop.Any(func(n *pyast.Node) bool { return n != loop && n.Is(pyast.For, pyast.While) })
	count, known := s.to.Small()
	if nested || !known || count > mostSpread {
		return iterable
	}
	items := tuple()
	for i := range count {
		items.items = append(items.items, s.item(term.Int(int64(i))))
	}
	return items
}

// follow tells a for statement's loop which iterator drives it.
func (l *lowerer) follow(loop *claimedLoop, target *pyast.Node, iterator Value) {
	if r, ok := l.resolve(iterator).(ref); ok && l.st.objects[r].generator != nil && l.st.objects[r].generator.frame.module == nil {
		switch f := l.st.objects[r].generator.frame; f.scope.Node.Name() {
		case "iterate_range":
			loop.counter, loop.next = target.ID(), slot{f, "i"}
		case "step_numbered":
			if len(target.Elts()) == 2 {
				loop.counter, loop.next = target.Elts()[0].ID(), slot{f, "number"}
			}
		}
	}
	target.Walk(func(n *pyast.Node) bool {
		if name := n.ID(); name != "" && name != loop.counter {
			loop.items = append(loop.items, name)
		}
		return true
	})
}

// reader gives the names that a loop's clauses read at its head.
func (l *lowerer) reader(loop *claimedLoop, atHead bool) func(string) Value {
	return func(name string) Value {
		switch {
		case name == contract.Rounds:
			return l.content(loop.rounds)
		case name == loop.counter && atHead:
			return l.content(loop.next)
		}
		return l.local(loop.frame)(name)
	}
}

// enterLoop comes at the head of a loop.
func (l *lowerer) enterLoop(loop *claimedLoop) {
	if loop != nil {
		l.innermost, loop.headed = loop, true
		l.invariants(loop, true)
	}
}

// enterRound comes once a for statement has its next item. A loop that is unrolled has no head but here.
func (l *lowerer) enterRound(loop *claimedLoop, item Value) {
	if l.inModel() {
		return
	}
	if l.entering = nil; l.checks() && l.typeOf(item).Kind == types.Int {
		n := payload(l.resolve(item))
		l.landmarks = []*term.Term{n, term.Add(n, term.Int(1))}
	}
	if loop != nil {
		l.innermost = loop
		l.invariants(loop, false)
	}
}

// invariants states those that can be read here: at the head, or else, if they name an item, once the round has it.
func (l *lowerer) invariants(loop *claimedLoop, atHead bool) {
	if loop == nil || l.st.dead {
		return
	}
	outer := l.pos
	defer func() { l.pos = outer }()
	l.pos = loop.pos
	var clauses []*contract.Expr
	var sketches []sketch
	for _, clause := range loop.Invariants {
		if (loop.headed || atHead) && slices.ContainsFunc(clause.Names, func(name string) bool { return slices.Contains(loop.items, name) }) == atHead {
			continue
		}
		s, kind := l.holds(loop.owner, clause, l.reader(loop, atHead)), ir.Guessed
		if loop.binding && loop.headed && s.unknown != term.True {
			kind = ir.Claimed
		}
		l.hint(kind, clause.Text, term.Implies(s.assumed, s.returns))
		clauses, sketches = append(clauses, clause), append(sketches, s)
	}
	for i, s := range sketches {
		if l.assume(s.assumed); loop.binding {
			l.oblige("invariant", clauses[i], "it may not hold", s)
		}
	}
	if atHead && loop.headed && loop.Decreases != nil {
		if loop.rank = l.ints(loop.owner, loop.Decreases, l.reader(loop, true), loop.binding); loop.rank != nil {
			l.hint(ir.Rank, loop.Decreases.Text, loop.rank...)
		}
	}
}

// leaveUnrolled comes after the last round of a for statement, where one that is unrolled has its last test.
func (l *lowerer) leaveUnrolled(loop *claimedLoop) {
	if loop != nil && !loop.headed {
		l.invariants(loop, true)
	}
}

// countRound comes at the end of a loop's body.
func (l *lowerer) countRound(loop *claimedLoop) {
	if loop != nil && !l.st.dead && !l.inModel() {
		l.st.vars[loop.rounds] = integer(term.Add(payload(l.content(loop.rounds)), term.Int(1)))
	}
}

// goRound comes just before a loop's head is reached again. Where the rank is binding, it must have fallen.
func (l *lowerer) goRound(loop *claimedLoop) {
	if loop == nil || l.st.dead || loop.rank == nil {
		return
	}
	outer := l.pos
	l.pos = loop.pos
	if now := l.ints(loop.owner, loop.Decreases, l.reader(loop, true), loop.binding); loop.binding {
		l.when(term.Not(term.Below(now, loop.rank)), func() {
			l.fail("decreases", loop.Decreases.Text, "it may not fall in each round, or be negative before one")
		})
	}
	l.pos = outer
}

// ints returns the parts of a measure: an int, a sequence by its length, or a tuple of those. It is nil if it has none.
func (l *lowerer) ints(a *activation, e *contract.Expr, read func(string) Value, binding bool) (parts []*term.Term) {
	s := l.aside(func() Value {
		whole, ok := l.clause(a, e, read).(compound)
		if !ok || whole.kind != types.FixedTuple {
			whole = tuple(l.clause(a, e, read))
		}
		whole.items = slices.Clone(whole.items)
		for i, item := range whole.items {
			switch t := l.typeOf(item); {
			case t.Is(types.Int, types.Bool):
				whole.items[i] = integer(intOf(l.resolve(item)))
			case l.isSequence(t):
				whole.items[i] = integer(l.size(item))
			default:
				l.fail("", "", "is not an int, a sequence or a tuple of them")
			}
		}
		return whole
	})
	if binding {
		l.oblige("decreases", e, "it may raise", s)
	}
	for i := range s.value.Type.Args {
		parts = append(parts, term.Unbox(term.TagInt, term.At(term.Unbox(term.TagTuple, s.value.Term), term.Int(int64(i)))))
	}
	return parts
}

// useLemmas notes the lemmas that the user applies here.
func (l *lowerer) useLemmas(proofs []contract.Proof) {
	for _, proof := range proofs {
		a, loop := l.frame.claims, l.innermost
		s := l.aside(func() Value {
			read := l.local(l.frame)
			if loop != nil && loop.frame == l.frame {
				read = l.reader(loop, false)
			}
			given, _ := l.clause(a, proof.Args, read).(compound)
			return sequence(types.UnknownType, term.Display(l.sidecarArguments(given.items)...))
		})
		l.assume(s.assumed)
		if args := term.Unbox(term.TagTuple, s.value.Term); s.returns != term.False && args.Op == term.OpDisplay {
			l.hint(ir.Lemma, proof.Lemma, args.Args...)
		} else if a.binding {
			l.fail("proof", proof.Args.Text, "its arguments are not plain values that are known here")
		}
	}
}

// claimedStmt lowers a statement of a function that has a contract.
func (l *lowerer) claimedStmt(a *activation, n *pyast.Node) {
	if l.sketching == nil && a.Callable == l.subject {
		l.useLemmas(a.Before[n])
		defer l.useLemmas(a.After[n])
	}
	if claim := a.Asserts[n]; claim != nil && l.checks() {
		l.reliesOn(assumeAsserts)
		l.checking.acts = true
		l.oblige("assert", claim, "it may not hold", l.holds(a, claim, l.local(l.frame)))
		return
	}
	l.stmt(n)
}

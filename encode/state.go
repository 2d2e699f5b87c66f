package encode

import (
	"fmt"
	"maps"
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/flow"
	"asbefore/internal/python/pyast"
)

// state is what is known at one point of one path.
type state struct {
	block   *ir.Block
	world   *term.Term
	vars    map[slot]Value
	objects map[ref]object
	facts   *fact
	// clean means that no dynamic operation has run, so the caller's containers are as they came.
	clean bool
	// dead marks a state that no path reaches. Lowering goes through it without a trace.
	dead bool
}

// slot is a variable of one activation. The slot with no frame carries a value to a label.
type slot struct {
	frame *frame
	name  string
}

// fact is a condition that holds on a path, and the facts before it.
type fact struct {
	cond   *term.Term
	parent *fact
	depth  int
	// A fact may instead say that a variable has kept what a read saw.
	read, kept *term.Term
}

func entryState(block *ir.Block, clean bool) *state {
	return &state{block: block, world: EntryWorld, vars: map[slot]Value{}, objects: map[ref]object{}, clean: clean}
}

func deadState() *state {
	return &state{block: &ir.Block{}, world: term.Zero(term.WorldSort), vars: map[slot]Value{}, objects: map[ref]object{}, dead: true}
}

// fork copies a state onto a new block.
func (l *lowerer) fork(s *state) *state {
	copied := *s
	copied.block, copied.vars, copied.objects = l.newBlock(), maps.Clone(s.vars), maps.Clone(s.objects)
	return &copied
}

func (l *lowerer) newBlock() *ir.Block {
	if l.blocks++; l.blocks > mostBlocks {
		panic(l.refusal(fmt.Sprintf("code that lowers to more than %d blocks", mostBlocks)))
	}
	if most := l.options.MostBlocks; most > 0 && l.blocks > most {
		refusal := l.refusal(fmt.Sprintf("code that lowers to more than %d blocks in a first try", most))
		refusal.TooLarge = true
		panic(refusal)
	}
	select {
	case <-l.options.Until:
		panic(l.refusal("code that takes longer to lower than --timeout allows"))
	default:
		return &ir.Block{Pos: l.pos}
	}
}

func (l *lowerer) newVar(sort term.Sort) *term.Term {
	l.vars++
	return term.Var(fmt.Sprintf("%s%d", l.side.Prefix, l.vars), sort)
}

// end closes the current block.
func (l *lowerer) end(exit ir.Exit) {
	l.st.block.Exit, l.st.block.Pos = exit, l.pos
}

// stop ends a path that no admitted call takes.
func (l *lowerer) stop() {
	if !l.st.dead {
		l.st.block.Instrs = append(l.st.block.Instrs, ir.Assume{Cond: term.False})
		l.end(ir.Finish{World: l.st.world, Value: term.None})
		l.st = deadState()
	}
}

// learn notes a condition that holds from here on.
func (s *state) learn(cond *term.Term) {
	switch {
	case cond.Op == term.OpAnd:
		for _, part := range cond.Args {
			s.learn(part)
		}
	case s.facts == nil:
		s.facts = &fact{cond: cond, depth: 1}
	default:
		s.facts = &fact{cond: cond, parent: s.facts, depth: s.facts.depth + 1}
	}
}

// decided returns a condition, or a constant if the path settles it.
func (l *lowerer) decided(cond *term.Term) *term.Term {
	switch cond.Op {
	case term.OpBool:
		return cond
	case term.OpNot:
		return term.Not(l.decided(cond.Args[0]))
	}
	for f := l.st.facts; f != nil; f = f.parent {
		if f.cond == cond || f.cond.Op == term.OpNot && f.cond.Args[0] == cond {
			return term.Bool(f.cond == cond)
		}
	}
	if cond.Op == term.OpNonNeg && l.isNatural(cond.Args[0]) {
		return term.True
	}
	if cond.Op == term.OpAnd {
		parts := make([]*term.Term, len(cond.Args))
		for i, part := range cond.Args {
			parts[i] = l.decided(part)
		}
		if all := term.And(parts...); all.IsConst() {
			return all
		}
	}
	return cond
}

// isNatural reports whether an int is a sum of parts that the path knows not to be negative.
func (l *lowerer) isNatural(n *term.Term) bool {
	constant, coefs, atoms := n.Linear()
	for i, atom := range atoms {
		known := term.Le(term.Int(0), atom)
		for f := l.st.facts; f != nil && known != term.True; f = f.parent {
			if f.cond == known {
				known = term.True
			}
		}
		if coefs[i].Sign() < 0 || known != term.True {
			return false
		}
	}
	return constant.Sign() >= 0
}

// assume states what the types guarantee.
func (l *lowerer) assume(cond *term.Term) {
	if !l.st.dead && l.decided(cond) != term.True {
		l.st.block.Instrs = append(l.st.block.Instrs, ir.Assume{Cond: cond})
		l.st.learn(cond)
	}
}

// split parts the current path in two. The caller picks up both.
func (l *lowerer) split(cond *term.Term) (yes, no *state) {
	switch cond = l.decided(cond); {
	case cond == term.True || l.st.dead:
		return l.st, deadState()
	case cond == term.False:
		return deadState(), l.st
	}
	yes, no = l.fork(l.st), l.fork(l.st)
	l.end(ir.Branch{Cond: cond, Then: yes.block, Else: no.block})
	yes.learn(cond)
	no.learn(term.Not(cond))
	return yes, no
}

// when runs f on the paths where cond holds, which f must end, and goes on with the others.
func (l *lowerer) when(cond *term.Term, f func()) {
	yes, no := l.split(cond)
	if l.st = yes; !yes.dead {
		f()
	}
	l.st = no
}

// choose is a conditional expression.
func (l *lowerer) choose(cond *term.Term, ifYes, ifNo func() Value) Value {
	yes, no := l.split(cond)
	return l.either(yes, no, ifYes, ifNo)
}

func (l *lowerer) either(yes, no *state, ifYes, ifNo func() Value) Value {
	after := l.newLabel()
	if l.st = yes; !yes.dead {
		l.jump(after, ifYes())
	}
	if l.st = no; !no.dead {
		l.jump(after, ifNo())
	}
	return l.land(after)
}

// label collects the paths that go to one place, each with a value.
type label struct {
	states []*state
	frames int // how many frames there were when it was made
	pinned int // and how many pinned objects: only those outlive it
	node   *pyast.Node
	// direct, if set, takes each path at once, in place of collecting it.
	direct func(Value)
}

func (l *lowerer) newLabel() *label {
	return &label{frames: l.frames, pinned: len(l.pinned), node: l.node}
}

// jump sends the current path to a label.
func (l *lowerer) jump(to *label, v Value) {
	switch {
	case l.st.dead:
		return
	case to.direct != nil:
		to.direct(v)
	default:
		l.st.vars[slot{}] = v
		to.states, l.jumps = append(to.states, l.st), append(l.jumps, to)
	}
	l.st = deadState()
}

// land joins the paths that went to a label, goes on from there, and returns their value.
func (l *lowerer) land(at *label) Value {
	if len(at.states) == 0 {
		l.st = deadState()
		return Never
	}
	for _, s := range at.states {
		maps.DeleteFunc(s.vars, func(k slot, _ Value) bool { return k.frame != nil && k.frame.id > at.frames && !k.frame.kept })
	}
	l.pinned = l.pinned[:min(at.pinned, len(l.pinned))]
	l.st = l.merge(at.states, at.node)
	v := l.st.vars[slot{}]
	delete(l.st.vars, slot{})
	l.pin(v)
	return v
}

// landAt is land, for a label that leads elsewhere than to the next statement.
func (l *lowerer) landAt(at *label, where flow.Where) Value {
	f, outer := l.frame, l.frame.next
	defer func() { f.next = outer }()
	f.next.Where = where
	return l.land(at)
}

// meet joins paths that carry no value.
func (l *lowerer) meet(states ...*state) *state {
	at := l.newLabel()
	for _, l.st = range states {
		l.jump(at, None)
	}
	l.land(at)
	return l.st
}

// pin keeps the objects in a value alive until the statement ends, although no variable may hold them.
func (l *lowerer) pin(v Value) {
	switch v := v.(type) {
	case ref:
		if !slices.Contains(l.pinned, v) {
			l.pinned = append(l.pinned, v)
		}
	case compound:
		for _, item := range v.items {
			l.pin(item)
		}
	}
}

// release unpins a call's last argument if it is a display, so that it need not exist on the paths where the callee drops it.
// No paths may join before the callee has it.
func (l *lowerer) release(args []Argument) {
	given, last := l.site.Args(), len(l.pinned)-1
	if !l.inModel() && len(given) == len(args) && len(args) > 0 && last >= 0 &&
		given[len(args)-1].Is(pyast.List, pyast.Dict, pyast.Set) && args[len(args)-1].value == Value(l.pinned[last]) {
		l.pinned = l.pinned[:last]
	}
}

package encode

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/quantifiers"
	"asbefore/encode/ir/term"
	"asbefore/internal/python/pyast"
)

// builder makes the blocks of one function, along the current path.
type builder struct {
	*pass
	st           *state
	blocks, vars int
	names        map[*term.Term]string // the Python variable that each of the IR's stands for
	jumps        []*label              // in order, for a checkpoint to take back
	quantifiers  *quantifiers.Builder
}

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
	return &state{
		block: &ir.Block{}, world: term.Zero(term.WorldSort), dead: true,
		vars: map[slot]Value{}, objects: map[ref]object{},
	}
}

// fork copies a state onto a new block.
func (l *builder) fork(s *state) *state {
	copied := *s
	copied.block, copied.vars, copied.objects = l.newBlock(), maps.Clone(s.vars), maps.Clone(s.objects)
	return &copied
}

func (l *builder) newBlock() *ir.Block {
	l.blocks++
	if l.blocks > mostBlocks {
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

func (l *builder) newVar(sort term.Sort) *term.Term {
	l.vars++
	return term.Var(fmt.Sprintf("%s%d", l.side.Prefix, l.vars), sort)
}

// end closes the current block.
func (l *builder) end(exit ir.Exit) {
	l.st.block.Exit, l.st.block.Pos = exit, l.pos
}

// stop ends a path that no admitted call takes.
func (l *builder) stop() {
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

// decided returns a condition, or a constant if the facts of the path decide it.
func (l *builder) decided(cond *term.Term) *term.Term {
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
func (l *builder) isNatural(n *term.Term) bool {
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
func (l *builder) assume(cond *term.Term) {
	if !l.st.dead && l.decided(cond) != term.True {
		l.st.block.Instrs = append(l.st.block.Instrs, ir.Assume{Cond: cond})
		l.st.learn(cond)
	}
}

// hint leaves advice for the search for a proof.
func (l *builder) hint(kind ir.HintKind, name string, terms []*term.Term) {
	if !l.st.dead {
		l.st.block.Instrs = append(l.st.block.Instrs, ir.Hint{Kind: kind, Name: name, Terms: terms, Pos: l.pos})
	}
}

// split parts the current path in two. The caller picks up both.
func (l *builder) split(cond *term.Term) (yes, no *state) {
	cond = l.decided(cond)
	switch {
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
func (l *builder) when(cond *term.Term, f func()) {
	yes, no := l.split(cond)
	l.st = yes
	if !yes.dead {
		f()
	}
	l.st = no
}

// jump sends the current path to a label.
func (l *builder) jump(to *label, v Value) {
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

// currentPath implements quantifiers.Path.
type currentPath struct{ l *builder }

func (p currentPath) Assume(fact *term.Term) { p.l.assume(fact) }

func (p currentPath) Decided(cond *term.Term) *term.Term { return p.l.decided(cond) }

func (p currentPath) IsInput(v *term.Term) bool { return slices.Contains(p.l.signature.inputs, v) }

func (p currentPath) Landmarks() []*term.Term { return p.l.landmarks }

func (p currentPath) WantsFacts() bool { return p.l.wantsFacts() }

// wantsFacts reports whether to state what follows from the definitions of sums, filters and operations on text.
func (l *builder) wantsFacts() bool { return l.forContract() && !l.options.FewFacts }

func (p currentPath) NewIndex() *term.Term { return p.l.newVar(term.IntSort) }

func (p currentPath) Facts() (all []*term.Term) {
	for f := p.l.st.facts; f != nil; f = f.parent {
		all = append(all, f.cond)
	}
	return all
}

// itemAt returns the item at a position that is in range.
func (l *builder) itemAt(items, i *term.Term) *term.Term {
	if l.forContract() {
		return l.quantifiers.ItemAt(items, i)
	}
	return term.At(items, i)
}

func (l *builder) lengthOf(items *term.Term) *term.Term {
	if l.forContract() {
		return l.quantifiers.Length(items)
	}
	return term.Len(items)
}

func (l *builder) sameItems(a, b *term.Term) *term.Term {
	if l.forContract() {
		return l.quantifiers.Equal(a, b)
	}
	return term.Eq(a, b)
}

// checkpoint returns a function that takes back every jump made since.
func (l *builder) checkpoint() func() {
	jumps, blocks := len(l.jumps), l.blocks
	return func() {
		for _, to := range l.jumps[jumps:] {
			to.states = to.states[:len(to.states)-1]
		}
		l.jumps, l.blocks = l.jumps[:jumps], blocks
	}
}

// read looks at mutable state. It returns a term that stands for what was seen, whatever happens later.
func (l *builder) read(t *term.Term) *term.Term {
	if t.IsConst() || l.st.dead {
		return t
	}
	isLaterWorld := func(v *term.Term) bool { return v.Sort == term.WorldSort && v != EntryWorld }
	if !slices.ContainsFunc(term.Vars(t), isLaterWorld) {
		l.st.block.Instrs = append(l.st.block.Instrs, ir.Read{Value: t})
		return t
	}
	for f := l.st.facts; f != nil; f = f.parent { // reuse an earlier read, so that facts about it apply
		if f.read == t {
			return f.kept
		}
	}
	kept := l.newVar(t.Sort)
	l.st.learn(term.True)
	l.st.facts.read, l.st.facts.kept = t, kept
	l.st.block.Instrs = append(l.st.block.Instrs, ir.Read{Var: kept, Value: t})
	return kept
}

// unknown ends a path of a symbolic run with no word on what it does.
func (l *builder) unknown() { l.exit(endsUnknown) }

// exit ends the current path.
func (l *builder) exit(how ir.Finish) {
	if !l.st.dead {
		l.end(how)
		l.st = deadState()
	}
}

// giveUp ends a path that comes to what is not modelled, where only terms will do. That makes a symbolic run unknown.
// In the body of a callable whose contract is being proved, it breaks the contract.
func (l *builder) giveUp(why string) {
	switch {
	case l.st.dead:
	case l.symbolic != nil:
		l.symbolic.why = cmp.Or(l.symbolic.why, why)
		l.unknown()
	default:
		l.checker.MayFail(why)
	}
}

// makeOpaque gives up on running a node in line.
func (l *builder) makeOpaque(n *pyast.Node) {
	if !l.st.dead && !l.provisional {
		l.opaque[n], l.retry = true, true
	}
}

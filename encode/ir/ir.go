// Package ir is the one intermediate form that Python lowers to, and that provers' input is printed from.
//
// A function is a graph of blocks in SSA form. Blocks take parameters in place
// of phi nodes. Operands are terms, which have no effects: a dynamic operation
// ends its block, defines the next world, and has an edge for its exception.
// Every cycle passes through a block that is marked as the head of a loop.
//
// Cut turns a function into a Machine, whose steps are terms. Provers see only that. Run
// interprets a function, for tests of the lowering. The package knows nothing of Python's syntax.
package ir

import (
	"fmt"
	"slices"

	"asbefore/encode/ir/term"
)

// Pos is a line of the project's source.
type Pos struct {
	Path string
	Line int
}

func (p Pos) String() string { return fmt.Sprintf("%s:%d", p.Path, p.Line) }

// Func is one version of a callable.
type Func struct {
	Name string
	// Inputs are the world on entry and the arguments. Both versions of a callable share them.
	Inputs []*term.Term
	// Blocks are in reverse postorder, the entry first.
	Blocks []*Block
	// Defined are the recursive definitions that stand for Python functions in it. It is faithful only if
	// they terminate, so a prover must check each, even one that no term calls any longer.
	Defined []*term.Function
	// Names gives the Python variable that an SSA variable stands for, where there is one.
	Names map[*term.Term]string
}

// Block is a straight run of instructions.
type Block struct {
	Index  int
	Params []*term.Term
	Instrs []Instr
	Exit   Exit
	Pos    Pos  // of the exit, or for a loop's head, of the loop
	Loop   bool // whether a later block jumps back here
}

// Instr is an Assume, a Read or a Hint.
type Instr interface{ instr() }

// Assume states what the types guarantee. A run on which it fails is outside the domain.
//
//	assume (x is Int)
type Assume struct{ Cond *term.Term }

// Read looks at mutable state, so an interpreter must compute it at once. Var
// is nil for a read of the world on entry, which later terms simply repeat.
//
//	v3 = `tuple(a0)`(w2, xs)
type Read struct{ Var, Value *term.Term }

func (Assume) instr() {}
func (Read) instr()   {}

// Exit is a Jump, Branch, Perform or Finish.
type Exit interface{ successors() []*Block }

// Jump goes on to a block. Only a jump passes arguments.
//
//	jump b2(w1, x)
type Jump struct {
	To   *Block
	Args []*term.Term
}

// Branch chooses a block.
//
//	if c then b1 else b2
type Branch struct {
	Cond       *term.Term
	Then, Else *Block
}

// Perform does a dynamic operation. Result is its value in Next and its exception
// in Except, which is nil for an operation that cannot raise.
//
//	w2, v2 = `a0.name`(w1, x) then b1 except b2
type Perform struct {
	Effect        *term.Term
	World, Result *term.Term
	Next, Except  *Block
}

// Finish ends the call.
//
//	return w, v
//	raise w, e
type Finish struct {
	Raises       bool
	World, Value *term.Term
}

func (e Jump) successors() []*Block   { return []*Block{e.To} }
func (e Branch) successors() []*Block { return []*Block{e.Then, e.Else} }
func (Finish) successors() []*Block   { return nil }

func (e Perform) successors() []*Block {
	if e.Except == nil {
		return []*Block{e.Next}
	}
	return []*Block{e.Next, e.Except}
}

// Successors returns the blocks that can run next.
func (b *Block) Successors() []*Block { return b.Exit.successors() }

// Performs reports whether the block ends in an effect.
func (b *Block) Performs() bool {
	_, performs := b.Exit.(Perform)
	return performs
}

// NewFunc orders the blocks that entry reaches, marks the loops, and drops the parameters that nothing needs.
func NewFunc(name string, inputs []*term.Term, entry *Block, names map[*term.Term]string) *Func {
	f := &Func{Name: name, Inputs: inputs, Names: names}
	seen := map[*Block]bool{}
	var visit func(*Block)
	visit = func(b *Block) {
		if !seen[b] {
			seen[b] = true
			for _, next := range slices.Backward(b.Successors()) {
				visit(next)
			}
			f.Blocks = append(f.Blocks, b)
		}
	}
	visit(entry)
	slices.Reverse(f.Blocks)
	for i, b := range f.Blocks {
		b.Index = i
	}
	for _, b := range f.Blocks {
		for _, next := range b.Successors() {
			next.Loop = next.Loop || next.Index <= b.Index
		}
	}
	f.prune()
	return f
}

// operands returns the terms that the block computes with, the arguments of a jump aside.
func (b *Block) operands() []*term.Term {
	var terms []*term.Term
	for _, instr := range b.Instrs {
		switch instr := instr.(type) {
		case Assume:
			terms = append(terms, instr.Cond)
		case Read:
			terms = append(terms, instr.Value)
		case Hint:
			terms = append(terms, instr.Terms...)
		}
	}
	switch exit := b.Exit.(type) {
	case Branch:
		terms = append(terms, exit.Cond)
	case Perform:
		terms = append(terms, exit.Effect)
	case Finish:
		terms = append(terms, exit.World, exit.Value)
	}
	return terms
}

// uses returns all the terms in the block.
func (b *Block) uses() []*term.Term {
	jump, _ := b.Exit.(Jump)
	return append(b.operands(), jump.Args...)
}

// defines returns the variables that the block gives a value.
func (b *Block) defines() []*term.Term {
	vars := slices.Clone(b.Params)
	for _, instr := range b.Instrs {
		if read, ok := instr.(Read); ok && read.Var != nil {
			vars = append(vars, read.Var)
		}
	}
	if perform, ok := b.Exit.(Perform); ok {
		vars = append(vars, perform.World, perform.Result)
	}
	return vars
}

func (f *Func) prune() {
	sources := map[*term.Term][]*term.Term{}
	needed := map[*term.Term]bool{}
	var need func(...*term.Term)
	need = func(terms ...*term.Term) {
		for _, t := range terms {
			if !needed[t] {
				needed[t] = true
				need(t.Args...)
				need(sources[t]...)
			}
		}
	}
	for _, b := range f.Blocks {
		jump, _ := b.Exit.(Jump)
		for i, arg := range jump.Args {
			sources[jump.To.Params[i]] = append(sources[jump.To.Params[i]], arg)
		}
	}
	for _, b := range f.Blocks {
		need(b.operands()...)
	}
	for _, b := range f.Blocks {
		if jump, ok := b.Exit.(Jump); ok {
			kept := Jump{To: jump.To}
			for i, arg := range jump.Args {
				if needed[jump.To.Params[i]] {
					kept.Args = append(kept.Args, arg)
				}
			}
			b.Exit = kept
		}
	}
	for _, b := range f.Blocks {
		b.Params = slices.DeleteFunc(b.Params, func(param *term.Term) bool { return !needed[param] })
	}
}

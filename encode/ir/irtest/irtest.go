// Package irtest gives tests random functions of the IR, and runs machines.
package irtest

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
)

// Inputs are those of every random function: the world and two ints.
var Inputs = []*term.Term{term.Var("world", term.WorldSort), term.Var("a", term.IntSort), term.Var("b", term.IntSort)}

// Vary makes an int of two others.
type Vary func(random *rand.Rand, x, y *term.Term) *term.Term

// Random returns a function with branches, loops and effects, which always ends. Vary may be nil.
func Random(seed uint64, vary Vary) *ir.Func {
	entry := &ir.Block{}
	b := &builder{Rand: rand.New(rand.NewPCG(seed, 0)), block: entry, state: slices.Clone(Inputs), vary: vary}
	b.statements(3)
	b.block.Exit = ir.Finish{World: b.state[0], Value: term.Box(term.TagInt, b.number())}
	return ir.NewFunc("f", Inputs, entry, nil)
}

// builder writes a random function whose state is the world and two ints.
type builder struct {
	*rand.Rand
	block *ir.Block
	state []*term.Term
	count int
	vary  Vary
}

func (b *builder) fresh(sort term.Sort) *term.Term {
	b.count++
	return term.Var(fmt.Sprint("v", b.count), sort)
}

func (b *builder) number() *term.Term {
	x, y := b.state[1+b.IntN(2)], Inputs[1+b.IntN(2)]
	if b.vary != nil && b.IntN(2) == 0 {
		return b.vary(b.Rand, x, y)
	}
	remainder := term.Mod(term.Add(x, b.state[2]), big.NewInt(5))
	return []*term.Term{x, term.Add(x, y), term.Sub(x, term.Int(3)), remainder}[b.IntN(4)]
}

// join makes a block with a parameter for each part of the state.
func (b *builder) join() *ir.Block {
	block := &ir.Block{}
	for _, part := range b.state {
		block.Params = append(block.Params, b.fresh(part.Sort))
	}
	return block
}

func (b *builder) jump(to *ir.Block) { b.block.Exit = ir.Jump{To: to, Args: slices.Clone(b.state)} }

func (b *builder) enter(block *ir.Block, state []*term.Term) {
	b.block, b.state = block, slices.Clone(state)
}

func (b *builder) statements(depth int) {
	for range 1 + b.IntN(3) {
		before, yes, no := slices.Clone(b.state), &ir.Block{}, &ir.Block{}
		switch choice := b.IntN(2 + 2*min(depth, 1)); choice {
		case 0:
			b.state[1+b.IntN(2)] = b.number()
		case 1:
			exit := ir.Perform{
				Effect: term.Effect(pyop.Parse("f(a0)"), before[0], b.number()),
				World:  b.fresh(term.WorldSort), Result: b.fresh(term.ValSort), Next: yes, Except: no,
			}
			b.block.Exit, no.Exit = exit, ir.Finish{Raises: true, World: exit.World, Value: exit.Result}
			b.enter(yes, []*term.Term{exit.World, before[1], term.Unbox(term.TagInt, exit.Result)})
		case 2:
			after := b.join()
			b.block.Exit = ir.Branch{Cond: term.Lt(b.number(), b.number()), Then: yes, Else: no}
			for _, arm := range []*ir.Block{yes, no} {
				b.enter(arm, before)
				b.statements(depth - 1)
				b.jump(after)
			}
			b.enter(after, after.Params)
		case 3:
			head, rounds := b.join(), b.fresh(term.IntSort)
			state := slices.Clone(head.Params)
			head.Params = append(head.Params, rounds)
			b.block.Exit = ir.Jump{To: head, Args: append(before, term.Mod(b.number(), big.NewInt(3)))}
			head.Exit = ir.Branch{Cond: term.Lt(term.Int(0), rounds), Then: yes, Else: no}
			b.enter(yes, state)
			b.statements(depth - 1)
			b.block.Exit = ir.Jump{To: head, Args: append(slices.Clone(b.state), term.Sub(rounds, term.Int(1)))}
			b.enter(no, state)
		}
	}
}

// Step runs a machine to its end, as Func.Run does a function.
func Step(m *ir.Machine, inputs []*term.Term, e *term.Evaluator) (end ir.Finish, err error) {
	point, state := m.Entry(), []*term.Term(nil)
	for !point.IsEnd() {
		env := term.Bind(slices.Concat(m.Func.Inputs, point.Vars), slices.Concat(inputs, state))
		eval := func(t *term.Term) (value *term.Term) {
			if e.Steps--; e.Steps < 0 {
				err = term.ErrTooLong
			}
			if err == nil {
				value, err = e.Eval(t, env)
			}
			return value
		}
		if eval(point.Assumed) == term.False {
			return end, &ir.ExcludedError{Cond: point.Assumed, Pos: point.Pos}
		}
		next := eval(point.Next)
		if err != nil {
			return end, err
		}
		edge := point.Edges[slices.IndexFunc(point.Edges, func(edge ir.Edge) bool { return edge.To.Number() == next })]
		point, state = edge.To, nil
		for _, arg := range edge.Args {
			state = append(state, eval(arg))
		}
	}
	return ir.Finish{Raises: point == m.Raise(), World: state[0], Value: state[1]}, err
}

package ir

import (
	"fmt"
	"maps"

	"asbefore/encode/ir/term"
)

// ExcludedError means that a run met an Assume that does not hold.
type ExcludedError struct {
	Cond *term.Term
	Pos  Pos
}

func (e *ExcludedError) Error() string {
	return fmt.Sprintf("%s: the assumption %s does not hold", e.Pos, e.Cond)
}

// Run interprets the function on constant inputs, and returns how it finishes.
// The evaluator's oracle is asked for each effect in order, and for each read when it happens.
func (f *Func) Run(inputs []*term.Term, evaluator *term.Evaluator) (Finish, error) {
	in := interpreter{evaluator: evaluator, vars: term.Bind(f.Inputs, inputs)}
	for b := f.Blocks[0]; ; {
		in.memo = maps.Clone(in.vars)
		in.instrs(b)
		if finish, ok := b.Exit.(Finish); ok {
			finish = Finish{Raises: finish.Raises, World: in.eval(finish.World), Value: in.eval(finish.Value)}
			return finish, in.err
		}
		evaluator.Steps--
		if evaluator.Steps < 0 {
			return Finish{}, term.ErrTooLong
		}
		b = in.leave(b)
		if in.err != nil {
			return Finish{}, in.err
		}
	}
}

type interpreter struct {
	evaluator *term.Evaluator
	vars      term.Subst
	memo      term.Subst // vars, and what the current block has computed
	err       error
}

func (in *interpreter) eval(t *term.Term) *term.Term {
	var value *term.Term
	if in.err == nil {
		value, in.err = in.evaluator.Eval(t, in.memo)
	}
	if in.err != nil {
		return term.Zero(t.Sort)
	}
	return value
}

func (in *interpreter) instrs(b *Block) {
	for _, instr := range b.Instrs {
		switch instr := instr.(type) {
		case Assume:
			if in.eval(instr.Cond) != term.True && in.err == nil {
				in.err = &ExcludedError{Cond: instr.Cond, Pos: b.Pos}
			}
		case Read:
			if value := in.eval(instr.Value); instr.Var != nil {
				in.vars[instr.Var], in.memo[instr.Var] = value, value
			}
		}
	}
}

func (in *interpreter) leave(b *Block) *Block {
	switch exit := b.Exit.(type) {
	case Jump:
		for i, arg := range exit.Args {
			in.vars[exit.To.Params[i]] = in.eval(arg)
		}
		return exit.To
	case Branch:
		if in.eval(exit.Cond) == term.True {
			return exit.Then
		}
		return exit.Else
	case Perform:
		world := in.eval(exit.Effect)
		in.vars[exit.World], in.vars[exit.Result] = world, in.eval(term.Result(world))
		if in.eval(term.Raised(world)) != term.True {
			return exit.Next
		}
		if exit.Except == nil {
			in.err = &ExcludedError{Cond: term.Not(term.Raised(exit.Effect)), Pos: b.Pos}
		}
		return exit.Except
	}
	panic(fmt.Sprintf("ir: unknown exit %T", b.Exit))
}

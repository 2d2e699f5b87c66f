package ir

import (
	"fmt"
	"maps"

	"asbefore/internal/term"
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
	m := machine{evaluator: evaluator, vars: term.Bind(f.Inputs, inputs)}
	for b := f.Blocks[0]; ; {
		m.memo = maps.Clone(m.vars)
		m.instrs(b)
		if finish, ok := b.Exit.(Finish); ok {
			finish = Finish{Raises: finish.Raises, World: m.eval(finish.World), Value: m.eval(finish.Value)}
			return finish, m.err
		}
		if evaluator.Steps--; evaluator.Steps < 0 {
			return Finish{}, term.ErrTooLong
		}
		if b = m.leave(b); m.err != nil {
			return Finish{}, m.err
		}
	}
}

type machine struct {
	evaluator *term.Evaluator
	vars      term.Subst
	memo      term.Subst // vars, and what the current block has computed
	err       error
}

func (m *machine) eval(t *term.Term) *term.Term {
	var value *term.Term
	if m.err == nil {
		value, m.err = m.evaluator.Eval(t, m.memo)
	}
	if m.err != nil {
		return term.Zero(t.Sort)
	}
	return value
}

func (m *machine) instrs(b *Block) {
	for _, instr := range b.Instrs {
		switch instr := instr.(type) {
		case Assume:
			if m.eval(instr.Cond) != term.True && m.err == nil {
				m.err = &ExcludedError{Cond: instr.Cond, Pos: b.Pos}
			}
		case Read:
			if value := m.eval(instr.Value); instr.Var != nil {
				m.vars[instr.Var], m.memo[instr.Var] = value, value
			}
		}
	}
}

func (m *machine) leave(b *Block) *Block {
	switch exit := b.Exit.(type) {
	case Jump:
		for i, arg := range exit.Args {
			m.vars[exit.To.Params[i]] = m.eval(arg)
		}
		return exit.To
	case Branch:
		if m.eval(exit.Cond) == term.True {
			return exit.Then
		}
		return exit.Else
	case Perform:
		world := m.eval(exit.Effect)
		m.vars[exit.World], m.vars[exit.Result] = world, m.eval(term.Result(world))
		if m.eval(term.Raised(world)) != term.True {
			return exit.Next
		}
		if exit.Except == nil {
			m.err = &ExcludedError{Cond: term.Not(term.Raised(exit.Effect)), Pos: b.Pos}
		}
		return exit.Except
	}
	panic(fmt.Sprintf("ir: unknown exit %T", b.Exit))
}

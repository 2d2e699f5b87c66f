package term

import (
	"errors"
	"fmt"
)

// ErrTooLong means that an evaluation used up its steps.
var ErrTooLong = errors.New("the computation is too long")

// Evaluator computes the values of terms.
type Evaluator struct {
	// Steps is what remains of the budget.
	Steps int
	// Oracle gives the value of an uninterpreted operation on constants.
	Oracle func(*Term) (*Term, error)
}

// Eval returns the constant that t equals, given the constants in env. It records subterms' values there.
func (e *Evaluator) Eval(t *Term, env Subst) (*Term, error) {
	if t.constant {
		return t, nil
	}
	if value := env[t]; value != nil {
		return value, nil
	}
	value, err := e.compute(t, env)
	if err != nil {
		return nil, err
	}
	e.Steps -= 1 + len(value.Args)/8
	if value.Op == OpInt {
		e.Steps -= value.Int.BitLen() / 256
	}
	if env != nil {
		env[t] = value
	}
	return value, nil
}

func (e *Evaluator) compute(t *Term, env Subst) (*Term, error) {
	e.Steps--
	if e.Steps < 0 {
		return nil, ErrTooLong
	}
	args := make([]*Term, len(t.Args))
	for i, arg := range t.Args {
		var err error
		args[i], err = e.Eval(arg, env)
		switch {
		case err != nil:
			return nil, err
		case t.Op == OpIte && args[0] == True:
			return e.Eval(t.Args[1], env)
		case t.Op == OpIte:
			return e.Eval(t.Args[2], env)
		case t.Op == OpAnd && args[i] == False:
			return False, nil
		}
	}
	if t.Op == OpCall && t.Func.Compute != nil {
		return t.Func.Compute(args), nil
	}
	if t.Op == OpCall && t.Func.Body != nil {
		return e.Eval(t.Func.Body, Bind(t.Func.Params, args))
	}
	value := t.With(args)
	switch {
	case value.constant:
		return value, nil
	case e.Oracle == nil || value.Op == OpVar:
		return nil, fmt.Errorf("%s has no value", value)
	}
	return e.Oracle(value)
}

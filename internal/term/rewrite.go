package term

import (
	"errors"
	"fmt"
	"slices"
)

// Call applies a defined function. A call on constants is computed, if that is quick.
func Call(f *Function, args ...*Term) *Term {
	call := intern(Term{Op: OpCall, Sort: f.Sort, Name: f.Name, Func: f, Args: slices.Clone(args)})
	if f.Body != nil && !slices.ContainsFunc(args, func(arg *Term) bool { return !arg.constant }) {
		evaluator := Evaluator{Steps: 5000}
		if value, err := evaluator.Eval(call, nil); err == nil {
			return value
		}
	}
	return call
}

// With returns the same operation on other arguments.
func (t *Term) With(a []*Term) *Term {
	if slices.Equal(t.Args, a) {
		return t
	}
	switch t.Op {
	case OpNot:
		return Not(a[0])
	case OpAnd:
		return And(a...)
	case OpIte:
		return Ite(a[0], a[1], a[2])
	case OpEq:
		return Eq(a[0], a[1])
	case OpNonNeg:
		return Le(Int(0), a[0])
	case OpSum:
		return Combine(t.Int, t.Coefs, a)
	case OpMul:
		return Mul(a[0], a[1])
	case OpDiv:
		return Div(a[0], t.Int)
	case OpMod:
		return Mod(a[0], t.Int)
	case OpIs:
		return Is(t.Tag, a[0])
	case OpUnbox:
		return Unbox(t.Tag, a[0])
	case OpConcat:
		return Concat(a...)
	case OpLen:
		return Len(a[0])
	case OpAt:
		return At(a[0], a[1])
	case OpSlice:
		return Slice(a[0], a[1], a[2])
	case OpUpdate:
		return Update(a[0], a[1], a[2])
	case OpPut:
		return Put(a[0], a[1], a[2])
	case OpHas:
		return Has(a[0], a[1])
	case OpGet:
		return Get(a[0], a[1])
	case OpCall:
		return Call(t.Func, a...)
	case OpIsA:
		return IsA(t.Name, a[0])
	case OpSilent:
		return Silent(a[0])
	case OpKnown:
		return Known(a[0])
	case OpPure, OpFails:
		if t.Field != "" {
			return t.readAt(a[0], a[1])
		}
	case OpEffect:
		if t.Field != "" && t.Field != noField {
			return Store(t.Field, t.Name, a[0], a[1], a[2])
		}
	case OpForall:
		n := t.Int.Int64()
		return Forall(a[:n], a[n], a[n+1:]...)
	}
	same := *t
	same.Args = slices.Clone(a)
	return intern(same)
}

// Subst replaces terms by others, all at once. Applying it also records the
// result for every subterm, so add to it only terms that it has not yet met.
type Subst map[*Term]*Term

// Bind returns the substitution of values for variables.
func Bind(vars, values []*Term) Subst {
	s := make(Subst, len(vars))
	for i, v := range vars {
		s[v] = values[i]
	}
	return s
}

// Apply substitutes in one term.
func (s Subst) Apply(t *Term) *Term {
	if done := s[t]; done != nil {
		return done
	}
	if len(t.Args) == 0 {
		return t
	}
	s[t] = t.With(s.All(t.Args))
	return s[t]
}

// All substitutes in each term.
func (s Subst) All(terms []*Term) []*Term {
	out := make([]*Term, len(terms))
	for i, t := range terms {
		out[i] = s.Apply(t)
	}
	return out
}

// Subterms returns the distinct terms within the roots, each after its arguments.
func Subterms(roots ...*Term) []*Term {
	seen := map[*Term]bool{}
	var order []*Term
	var visit func(*Term)
	visit = func(t *Term) {
		if !seen[t] {
			seen[t] = true
			for _, arg := range t.Args {
				visit(arg)
			}
			order = append(order, t)
		}
	}
	for _, root := range roots {
		visit(root)
	}
	return order
}

// Calls reports whether the term has a call of a function that passes a test.
func (t *Term) Calls(test func(*Function) bool) bool {
	return slices.ContainsFunc(Subterms(t), func(part *Term) bool { return part.Op == OpCall && test(part.Func) })
}

// Vars returns the free variables of the roots. A bound variable's name must be used for nothing else.
func Vars(roots ...*Term) []*Term {
	var vars, bound []*Term
	for _, t := range Subterms(roots...) {
		switch t.Op {
		case OpVar:
			vars = append(vars, t)
		case OpForall:
			own, _, _ := t.Quantified()
			bound = append(bound, own...)
		}
	}
	return slices.DeleteFunc(vars, func(v *Term) bool { return slices.Contains(bound, v) })
}

// Open returns the subterms of the roots that have a variable which a quantifier around them binds.
func Open(roots ...*Term) map[*Term]bool {
	all, free, open := Subterms(roots...), map[*Term][]*Term{}, map[*Term]bool{}
	for _, t := range all {
		if t.Op == OpForall {
			vars, _, _ := t.Quantified()
			for _, v := range vars {
				free[v] = []*Term{v}
			}
		}
	}
	for _, t := range all {
		for _, arg := range t.Args {
			for _, v := range free[arg] {
				if binds := t.Op == OpForall && slices.Contains(t.Args[:t.Int.Int64()], v); !binds && !slices.Contains(free[t], v) {
					free[t] = append(free[t], v)
				}
			}
		}
		open[t] = len(free[t]) > 0
	}
	return open
}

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
	if e.Steps -= 1 + len(value.Args)/8; value.Op == OpInt {
		e.Steps -= value.Int.BitLen() / 256
	}
	if env != nil {
		env[t] = value
	}
	return value, nil
}

func (e *Evaluator) compute(t *Term, env Subst) (*Term, error) {
	if e.Steps--; e.Steps < 0 {
		return nil, ErrTooLong
	}
	args := make([]*Term, len(t.Args))
	for i, arg := range t.Args {
		var err error
		switch args[i], err = e.Eval(arg, env); {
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

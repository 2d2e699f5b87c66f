package term

import (
	"slices"

	"asbefore/encode/ir/pyop"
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

// Unfolded returns the body of a call's function, on the call's arguments.
func (t *Term) Unfolded() *Term { return Bind(t.Func.Params, t.Args).Apply(t.Func.Body) }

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
		if t.Applies(pyop.Write) {
			return Write(a[0], a[1])
		}
		if t.Field != "" && t.Field != noField {
			return Store(t.Field, *t.Operation, a[0], a[1], a[2])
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

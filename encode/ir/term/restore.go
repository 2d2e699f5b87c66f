package term

import (
	"errors"
	"math/big"
	"regexp"
	"slices"

	"asbefore/encode/ir/pyop"
)

var identifier = regexp.MustCompile(`^[A-Za-z]\w*$`)

// results are the sorts of the operations that have only one.
var results = map[Sort][]Op{
	BoolSort:  {OpBool, OpNot, OpAnd, OpEq, OpNonNeg, OpIs, OpHas, OpFails, OpRaised, OpIsA, OpForall},
	IntSort:   {OpInt, OpSum, OpMul, OpDiv, OpMod, OpLen},
	ValSort:   {OpBox, OpAt, OpGet, OpResult, OpError},
	SeqSort:   {OpDisplay, OpConcat, OpSlice, OpUpdate},
	MapSort:   {OpNoKeys, OpPut},
	WorldSort: {OpEffect},
}

// Restore returns the term with exactly these fields, which were saved and may come from a stranger.
// It refuses a name that is no identifier where a prover would read one, and a second spelling of a value.
func Restore(saved Term) (*Term, error) {
	t := Term{
		Op: saved.Op, Sort: saved.Sort, Tag: saved.Tag, Args: saved.Args, Name: saved.Name,
		Int: saved.Int, Coefs: saved.Coefs, Func: saved.Func, Field: saved.Field,
	}
	if t.Op == OpPure || t.Op == OpFails || t.Op == OpEffect {
		t.Operation = new(pyop.Parse(t.Name))
	}
	if !t.hasOnlyItsFields() || !t.hasItsShape() {
		return nil, errors.New("a term is malformed")
	}
	if made := intern(t); made.WellSorted() {
		return made, nil
	}
	return nil, errors.New("a term is ill-sorted")
}

func (t *Term) hasOnlyItsFields() bool {
	is := func(ops ...Op) bool { return slices.Contains(ops, t.Op) }
	return t.Sort <= WorldSort && t.Tag <= TagTuple && !slices.Contains(t.Coefs, nil) &&
		(t.Tag == TagNone || is(OpBox, OpIs, OpUnbox)) &&
		(t.Name != "") == is(OpVar, OpBool, OpObject, OpCall, OpPure, OpFails, OpEffect, OpError, OpIsA) &&
		(t.Int != nil) == is(OpInt, OpSum, OpDiv, OpMod, OpForall) &&
		(len(t.Coefs) > 0) == is(OpSum) && (t.Func != nil) == is(OpCall) &&
		(t.Field == "" || is(OpEffect) || is(OpPure, OpFails) && len(t.Args) == 2)
}

func (t *Term) hasItsShape() bool {
	count, sorted := len(t.Args), slices.Contains(results[t.Sort], t.Op)
	switch t.Op {
	case OpVar:
		return identifier.MatchString("v" + t.Name)
	case OpBool:
		return sorted && (t.Name == "true" || t.Name == "false")
	case OpObject:
		return t.Sort == ValSort || t.Sort == WorldSort
	case OpIte:
		return count == 3
	case OpPure:
		return true
	case OpUnbox:
		return t.Tag != TagNone && t.Sort == t.Tag.Payload()
	case OpCall:
		return t.Name == t.Func.Name && t.Sort == t.Func.Sort
	case OpBox:
		return sorted && count == min(int(t.Tag), 1)
	case OpAnd, OpConcat:
		return sorted && count >= 2
	case OpEq:
		return sorted && count == 2
	case OpEffect:
		return sorted && count >= 1
	case OpSum:
		return sorted && count == len(t.Coefs)
	case OpDiv, OpMod:
		return sorted && t.Int.Sign() > 0
	case OpForall:
		if !sorted || t.Int.Sign() <= 0 || t.Int.Cmp(big.NewInt(int64(count))) >= 0 {
			return false
		}
		vars, body, _ := t.Quantified()
		return body.Sort == BoolSort && !slices.ContainsFunc(vars, func(v *Term) bool { return v.Op != OpVar })
	}
	return sorted
}

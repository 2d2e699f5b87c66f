package term

import "slices"

var signatures = map[Op][]Sort{
	OpNot: {BoolSort}, OpNonNeg: {IntSort}, OpMul: {IntSort, IntSort}, OpDiv: {IntSort}, OpMod: {IntSort},
	OpIs: {ValSort}, OpUnbox: {ValSort}, OpLen: {SeqSort}, OpAt: {SeqSort, IntSort},
	OpSlice: {SeqSort, IntSort, IntSort}, OpUpdate: {SeqSort, IntSort, ValSort},
	OpPut: {MapSort, ValSort, ValSort}, OpHas: {MapSort, ValSort}, OpGet: {MapSort, ValSort},
	OpRaised: {WorldSort}, OpResult: {WorldSort}, OpError: {SeqSort, ValSort}, OpIsA: {ValSort}, OpSilent: {ValSort},
	OpKnown: {ValSort},
}

// WellSorted reports whether the term's own arguments have the sorts that its operation takes.
func (t *Term) WellSorted() bool {
	want := signatures[t.Op]
	switch t.Op {
	case OpAnd, OpSum, OpConcat:
		want = slices.Repeat([]Sort{t.Sort}, len(t.Args))
	case OpDisplay:
		want = slices.Repeat([]Sort{ValSort}, len(t.Args))
	case OpIte:
		want = []Sort{BoolSort, t.Sort, t.Sort}
	case OpEq:
		want = []Sort{t.Args[0].Sort, t.Args[0].Sort}
	case OpBox:
		return t == None || t.Args[0].Sort == t.Tag.Payload()
	case OpCall:
		for _, param := range t.Func.Params {
			want = append(want, param.Sort)
		}
	case OpEffect:
		return t.Args[0].Sort == WorldSort
	case OpPure, OpFails, OpForall:
		return true
	}
	return slices.EqualFunc(t.Args, want, func(arg *Term, sort Sort) bool { return arg.Sort == sort })
}

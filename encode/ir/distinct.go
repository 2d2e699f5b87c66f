package ir

import (
	"slices"

	"asbefore/encode/ir/term"
)

// distinctions returns a truism that lets a prover see that a text cannot equal two of the constants
// that it is compared with. Provers compare only the items that a formula names, so it names enough of them.
func distinctions(roots []*term.Term) *term.Term {
	type test struct{ equal, text, constant *term.Term }
	var tests []test
	for _, t := range term.Subterms(roots...) {
		for i := 0; t.Op == term.OpEq && i < 2; i++ {
			if t.Args[i].Op == term.OpDisplay && t.Args[i].IsConst() {
				tests = append(tests, test{t, t.Args[1-i], t.Args[i]})
			}
		}
	}
	var facts []*term.Term
	for _, own := range tests {
		var named []int
		for _, other := range tests {
			if other.text == own.text && other != own && len(other.constant.Args) == len(own.constant.Args) {
				named = append(named, firstDifference(own.constant.Args, other.constant.Args))
			}
		}
		slices.Sort(named)
		for _, i := range slices.Compact(named) {
			sameItem := term.Eq(term.At(own.text, term.Int(int64(i))), own.constant.Args[i])
			facts = append(facts, term.Implies(own.equal, sameItem))
		}
	}
	return term.And(facts...)
}

func firstDifference(a, b []*term.Term) (i int) {
	for i < len(a)-1 && a[i] == b[i] {
		i++
	}
	return i
}

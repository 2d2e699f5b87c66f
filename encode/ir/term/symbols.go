package term

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"regexp"
	"strings"

	"asbefore/encode/ir/pyop"
)

var word = regexp.MustCompile(`[A-Za-z]{2,}`)

// Symbol returns the identifier by which provers know the function that an
// uninterpreted term applies, or "" for any other term. Equal symbols mean equal functions.
func (t *Term) Symbol() string {
	kind, ok := map[Op]string{
		OpPure: "Pure", OpFails: "Fails", OpEffect: "Do", OpError: "Error", OpIsA: "IsA",
		OpRaised: "Raised", OpResult: "Result",
	}[t.Op]
	if !ok || t.Name == "" {
		return kind
	}
	signature := fmt.Sprint(t.Name, "\x00", t.Field, "\x00", t.Sort)
	for _, arg := range t.Args {
		signature += " " + arg.Sort.String()
	}
	hint := strings.Join(word.FindAllString(t.Name, 2), "_")
	return fmt.Sprintf("%s_%.24s_%.8x", kind, hint, sha256.Sum256([]byte(signature)))
}

// ObjectNumber returns the number that tells an Object from those of other names.
func (t *Term) ObjectNumber() uint64 {
	sum := sha256.Sum256([]byte(t.Name))
	return binary.BigEndian.Uint64(sum[:]) >> 1
}

// mostSpeltOut is the longest constant text whose characters a prover gets to see, unless the code looks at them.
const mostSpeltOut = 24

// HideLongText replaces each long constant text that is only passed around by an uninterpreted constant.
func HideLongText(roots []*Term) Subst {
	hidden, seen := Subst{}, map[*Term]bool{}
	all := Subterms(roots...)
	for _, t := range all {
		if t.Op == OpAt || t.Op == OpSlice || t.Op == OpCall {
			for _, arg := range t.Args {
				seen[arg] = true
			}
		}
	}
	for _, t := range all {
		if t.Op == OpDisplay && t.constant && len(t.Args) > mostSpeltOut && !seen[t] {
			hidden[t] = Pure(pyop.Other(Box(TagStr, t).String()), SeqSort)
		}
	}
	return hidden
}

package ir

import (
	"slices"

	"asbefore/encode/ir/term"
)

// HintKind says what a Hint offers.
type HintKind int

// The kinds of hint.
const (
	Claimed HintKind = iota // a fact that must hold here: the search keeps it, and says where it fails
	Guessed                 // a fact that may hold here
	Given                   // a fact of the inputs, which may hold anywhere
	Rank                    // ints that may fall, lexicographically, in each round of the loop
	Lemma                   // the arguments of the sidecar's lemma that Name names
	Leaves                  // one version's private state, where other code can run
	Regains                 // both versions' private states, after it has
)

// Hint passes a user's annotation on to the search for a proof. It means nothing to a run or to a prover,
// but its variables stay alive.
//
//	hint claimed (i <= n)
type Hint struct {
	Kind  HintKind
	Name  string // for a Claimed fact, the clause
	Terms []*term.Term
	Pos   Pos
	// When is set by Cut. It says whether the step passes the hint.
	When *term.Term
}

func (Hint) instr() {}

func (k HintKind) String() string {
	return [...]string{"claimed", "guessed", "given", "rank", "lemma", "leaves", "regains"}[k]
}

// hints returns those of the step's blocks, in terms of its head's variables.
func (s *segment) hints(visited []*Block) (all []Hint) {
	for _, b := range visited {
		for _, instr := range b.Instrs {
			hint, ok := instr.(Hint)
			if !ok {
				continue
			}
			hint.When = s.choose(nil, func(other *Block) *term.Term {
				if _, ends := s.exits[other]; other == b || ends || other.Index > b.Index {
					return term.Bool(other == b)
				}
				return nil
			})
			final := term.Finalize(append(s.values.All(hint.Terms), hint.When))
			hint.Terms, hint.When = slices.Clip(final[:len(hint.Terms)]), final[len(hint.Terms)]
			all = append(all, hint)
		}
	}
	return all
}

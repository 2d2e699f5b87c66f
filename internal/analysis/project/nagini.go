package project

import "strings"

// This file has what is known of Nagini's package, which is usually imported by a star.

const (
	// NaginiPackage is its name.
	NaginiPackage   = "nagini_contracts"
	naginiContracts = NaginiPackage + ".contracts"
	// NaginiNames are those that a star takes from nagini_contracts.contracts.
	NaginiNames = `ARP Acc AllLow Assert Assume ContractOnly Declassify Decreases Ensures Exists Exsures Fold Forall
		Forall2 Forall3 Forall4 Forall5 Forall6 GBool GComplex GFloat GInt GStr Ghost Implies Inline Invariant Let Low
		LowEvent LowExit LowVal MarkGhost MayCreate MaySet Old Opaque PByteSeq PMultiset PSeq PSet Predicate
		PreservesLow Previous Pure RD_PRED RaisedException Rd Refute Requires Result ResultT Reveal TerminatesSif
		ToByteSeq ToMS ToSeq Unfold Unfolding Wildcard bytearray_pred dict_pred isNaN list_pred set_pred`
)

// isNaginiMark reports whether a decorator is one of those that give back their function, whose body is what it runs.
func isNaginiMark(name string) bool {
	word, ok := strings.CutPrefix(name, naginiContracts+".")
	return ok && (word == "Pure" || word == "Opaque" || word == "Inline" || word == "Ghost")
}

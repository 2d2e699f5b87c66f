// Package product describes a product program: a proof that two machines agree, for a prover to check.
//
// The proof is a simulation. Each Node pairs a point of the old machine with one
// of the new, under an invariant. Its Move says which machines step, and where
// each outcome leads: to a node whose invariant then holds, or to the same end.
// No claim of a product is trusted: a wrong one only fails to verify. Check refuses
// one whose form is wrong, and Encode and Decode are how a bundle stores one.
package product

import (
	"asbefore/encode/ir"
	"asbefore/encode/ir/library"
	"asbefore/encode/ir/term"
)

// Product is a whole proof.
type Product struct {
	Old, New *ir.Machine
	// Nodes start with the pair of entries.
	Nodes []*Node
	// Sidecars hold the user's lemmas and predicates, by "dfy" and "lean". A prover checks its own with the product.
	Sidecars map[string]Sidecar
	// Rounding means that the proof needs the laws of arithmetic that rounds. Otherwise that is unknown functions.
	Rounding bool
}

// Sidecar is a file of the user's.
type Sidecar struct{ Path, Text string }

// Use applies a sidecar's lemma before a move. A prover may leave it out, since it only helps.
type Use struct {
	Lemma string
	// When says, of the node's variables, whether the move passes the place of the use.
	When *term.Term
	// Args are values, with a list as a tuple. The printer converts each to the type that the lemma declares.
	Args []*term.Term
}

// Node is a pair of points, one in each machine. At least one of the machines has not ended there.
type Node struct {
	Old, New *ir.Point
	// Kept are variables of earlier nodes that neither point has. Each keeps the value that it had in the node before,
	// so that the invariant can speak of a loop that is over. The node's claim holds for any values of them.
	Kept      []*term.Term
	Invariant []*term.Term
	Move      *Move
	// Hints are equations between sequences that are worth the solver's attention.
	Hints []*term.Term
	// Lemmas are the entries of the library whose facts the move needs.
	Lemmas []*library.Entry
	// Uses are the user's lemmas that the move passes.
	Uses []Use
	// Unfolded are the calls of generated functions whose definitions the move needs.
	Unfolded []*term.Term
	Rewrites []Rewrite
	// Arithmetic holds facts of sums, quotients and remainders that are true of all numbers.
	Arithmetic []*term.Term
	// Measure decreases, lexicographically, along every move in which the old machine waits.
	// All nodes' measures have one length.
	Measure []*term.Term
}

// Rewrite is an operation on other arguments, which a move needs in its simplified form.
type Rewrite struct {
	// Operation is a product, a quotient, a remainder, or a call whose new arguments are constants.
	Operation *term.Term
	Args      []*term.Term
}

// Move is one step of either machine or of both.
type Move struct {
	Old, New bool
	// Branches are the pairs of points where the step can leave them.
	Branches []*Branch
}

// Branch is one way that a move can go. It leads to another Move or to a Node. With neither, both machines have ended.
type Branch struct {
	Old, New *ir.Point
	Move     *Move
	Node     *Node
}

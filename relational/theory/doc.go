// Package theory holds, in Lean, the meaning of the IR and the two theorems on which a verdict rests. No command uses
// it. Its tests, which "make test-lean" runs, check the proofs and hold the definitions against the Go code.
//
//	Term.lean       Terms and their values, as in encode/ir/term
//	Machine.lean    Blocks, effects and machines, as in encode/ir
//	Product.lean    A product's form, as in relational/product, and its queries, as in relational/prover/smt
//	Soundness.lean  Product.sound: the queries imply that the machines agree
//	Programs.lean   Programs.agree: agreeing edits make agreeing programs
//	Examples.lean   Each theorem applied, and a counterexample without each of its main hypotheses
//	Harness.lean    What the tests run. A new operation of the IR needs a case here.
//
// Values, fuel and the induction of a simulation are those of the Lean back end, in relational/prover/lean/lib.
package theory

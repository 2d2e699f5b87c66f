package pipeline

import (
	"context"
	"slices"

	"asbefore/cmd/internal/workspace"
	"asbefore/encode/ir"
	"asbefore/history/edits"
	"asbefore/internal/cache"
	"asbefore/internal/result"
	"asbefore/relational"
	"asbefore/relational/product"
)

// keptProof is the verdict on a callable that the back ends proved.
//
// Its key covers the callable's own code, but other code can change what that means, as by assigning to a
// global. So the callable is lowered again, and the proof counts only if it is about the very machines that this gives.
type keptProof struct {
	Machines []string // the digests of each product's two
	Reason   string
	Proof    *result.Proof
	Agreed   int
	// Notes are the result's, and ProverNotes the report's.
	Notes, ProverNotes []string
	Environment        cache.Key // as in keptReport
}

func (s *session) proofKey(t *task) cache.Key {
	parts := []any{s.memory.means, t.ID(), t.Domain, edits.Fingerprints(t.pair)}
	both, _ := s.ContractsOf(t.pair) // they have been read
	for _, c := range both {
		if c != nil {
			parts = append(parts, *workspace.Clauses(c), c.Sidecars)
		}
	}
	return cache.NewKey(parts...)
}

func machinesOf(basis *relational.Basis) (digests []string) {
	for _, goal := range basis.Goals {
		digests = append(digests, product.Digest(goal.Product.Old, goal.Product.New))
	}
	return digests
}

// rememberProofs keeps each callable's own proof, whatever other edits it rests on. It leaves out one with caveats,
// which name lines.
func (s *session) rememberProofs(tasks []*task) {
	for _, t := range tasks {
		if !t.proved() || t.attempt == nil || !t.attempt.Proved() || t.search == nil && !s.NoExec || len(t.found.Caveats) > 0 || t.unsteady() {
			continue
		}
		var own result.Result
		t.attempt.Record(&own)
		kept := keptProof{
			Machines: machinesOf(t.attempt.Basis()), Reason: own.Reason, Proof: own.Proof,
			Agreed: t.found.Agreed, Notes: t.found.Notes, ProverNotes: s.proverNotes,
		}
		if len(kept.Notes) > 0 {
			if kept.Environment = s.memory.environment(); kept.Environment == "" {
				continue
			}
		}
		s.memory.Put(s.proofKey(t), kept)
	}
}

// recallProof returns the proof that an earlier run made of a task, and the attempt that shows it to fit, or nil.
func (s *session) recallProof(ctx context.Context, t *task) (*keptProof, *relational.Attempt, error) {
	kept := new(keptProof)
	if s.memory == nil || !s.memory.Get(s.proofKey(t), kept) || !s.memory.holds(kept.Environment) {
		return nil, nil, nil
	}
	attempt, err := s.seek(ctx, func() (*relational.Prover, error) {
		return s.NewProver(s.ledger, func(old, next *ir.Machine) *product.Product {
			if !slices.Contains(kept.Machines, product.Digest(old, next)) {
				return nil
			}
			return &product.Product{Old: old, New: next}
		})
	}, t.pair, relational.Thorough)
	if err != nil || !kept.fits(attempt.Basis()) { // the usual way will meet any error too
		return nil, nil, nil
	}
	return kept, attempt, nil
}

func (k *keptProof) fits(basis *relational.Basis) bool {
	return basis != nil && slices.Equal(machinesOf(basis), k.Machines) && slices.Equal(basis.Assumptions, k.Proof.Assumptions)
}

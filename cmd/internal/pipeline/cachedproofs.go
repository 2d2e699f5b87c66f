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

// cachedProof is the verdict on a callable that the back ends proved.
//
// Its key covers the callable's own code, but other code can change what that means, as by assigning to a
// global. So the callable is lowered again, and the proof counts only if that gives the same machines.
type cachedProof struct {
	Machines []string // the digests of each product's two
	Rounding []string // those of the products that need the laws of rounding
	Reason   string
	Proof    *result.Proof
	Agreed   int
	// Notes are the result's, and ProverNotes the report's.
	Notes, ProverNotes []string
	Environment        cache.Key // as in cachedReport
}

func (s *session) proofKey(t *task) cache.Key {
	parts := []any{s.runCache.toolsKey, t.ID(), t.Domain, edits.Fingerprints(t.pair)}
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

// storeProofs keeps each callable's own proof, whatever other edits it rests on. It leaves out one with caveats,
// which name lines.
func (s *session) storeProofs(tasks []*task) {
	for _, t := range tasks {
		newlyProved := t.proved() && t.attempt != nil && t.attempt.Proved()
		searched := t.search != nil || s.NoExec
		if !newlyProved || !searched || len(t.found.Caveats) > 0 || t.found.Growth != nil || t.unsteady() {
			continue
		}
		var own result.Result
		t.attempt.Record(&own)
		kept := cachedProof{
			Machines: machinesOf(t.attempt.Basis()), Reason: own.Reason, Proof: own.Proof,
			Agreed: t.found.Agreed, Notes: t.found.Notes, ProverNotes: s.proverNotes,
		}
		for i, goal := range t.attempt.Basis().Goals {
			if goal.Product.Rounding {
				kept.Rounding = append(kept.Rounding, kept.Machines[i])
			}
		}
		if len(kept.Notes) > 0 {
			kept.Environment = s.runCache.environment()
			if kept.Environment == "" {
				continue
			}
		}
		s.runCache.Put(s.proofKey(t), kept)
	}
}

// lookUpProof returns the proof that an earlier run made of a task, and the attempt that shows it to fit, or nil.
func (s *session) lookUpProof(ctx context.Context, t *task) (*cachedProof, *relational.Attempt, error) {
	kept := new(cachedProof)
	if s.runCache == nil || !s.runCache.Get(s.proofKey(t), kept) || !s.runCache.holds(kept.Environment) {
		return nil, nil, nil
	}
	attempt, err := s.findProduct(ctx, func() (*relational.Prover, error) {
		return s.NewProver(s.ledger, func(old, next *ir.Machine) *product.Product {
			digest := product.Digest(old, next)
			if !slices.Contains(kept.Machines, digest) {
				return nil
			}
			return &product.Product{Old: old, New: next, Rounding: slices.Contains(kept.Rounding, digest)}
		})
	}, t.pair, relational.Thorough)
	if err != nil || !kept.fits(attempt.Basis()) { // the usual way will meet any error too
		return nil, nil, nil
	}
	return kept, attempt, nil
}

func (k *cachedProof) fits(basis *relational.Basis) bool {
	return basis != nil && slices.Equal(machinesOf(basis), k.Machines) &&
		slices.Equal(basis.Assumptions, k.Proof.Assumptions)
}

package pipeline

import (
	"context"
	"slices"

	"asbefore/internal/cache"
	"asbefore/internal/ir"
	"asbefore/internal/product"
	"asbefore/internal/result"
	"asbefore/relational"
)

// seeker looks for the products that would prove a task.
type seeker = func(context.Context, *relational.Prover, *task) (*relational.Attempt, error)

// keptProof is the verdict on a callable that the back ends proved.
//
// Its key covers the code that the callable reaches, but other code can change what that means, as by assigning to a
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
	parts := []any{s.memory.means, t.ID(), t.Domain, s.ledger.Reached(t.pair)}
	both, _ := s.contractsOf(t.pair) // they have been read
	for _, c := range both {
		if c != nil {
			parts = append(parts, *claim(c), c.Sidecars)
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

// rememberProofs leaves out a result with caveats, which name lines.
func (s *session) rememberProofs(tasks []*task) {
	for _, t := range tasks {
		if t.Verdict != result.Proved || t.attempt == nil || len(t.Caveats) > 0 || t.unsteady() {
			continue
		}
		kept := keptProof{Machines: machinesOf(t.attempt.Basis()), Reason: t.Reason, Proof: t.Proof, Agreed: t.Agreed, Notes: t.searchNotes, ProverNotes: s.proverNotes}
		if t.restsOnRuns() {
			if kept.Environment = s.memory.environment(); kept.Environment == "" {
				continue
			}
		}
		s.memory.Put(s.proofKey(t), kept)
	}
}

// recallProofs closes the tasks that an earlier run proved.
func (s *session) recallProofs(ctx context.Context, tasks []*task, seek seeker) error {
	if s.memory == nil {
		return nil
	}
	kept, proved := map[*task]*keptProof{}, map[string]bool{}
	for _, t := range undecided(tasks) {
		if one := new(keptProof); t.pair.New != nil && s.memory.Get(s.proofKey(t), one) && s.memory.holds(one.Environment) {
			kept[t] = one
			for _, digest := range one.Machines {
				proved[digest] = true
			}
		}
	}
	if len(kept) == 0 {
		return nil
	}
	prover, err := s.newProver(func(old, next *ir.Machine) *product.Product {
		if !proved[product.Digest(old, next)] {
			return nil
		}
		return &product.Product{Old: old, New: next}
	})
	if err != nil {
		return err
	}
	tasks = slices.DeleteFunc(slices.Clone(tasks), func(t *task) bool { return kept[t] == nil })
	err = s.each(ctx, "taking proofs from the cache", tasks, func(ctx context.Context, t *task) error {
		attempt, err := within(ctx, func() (*relational.Attempt, error) { return seek(ctx, prover, t) })
		if err == nil && kept[t].fits(attempt.Basis()) { // the usual way will meet any error too
			t.Verdict, t.Reason, t.Proof, t.Agreed = result.Proved, kept[t].Reason, kept[t].Proof, kept[t].Agreed
			t.Notes, t.searchNotes = append(t.Notes, kept[t].Notes...), kept[t].Notes
		}
		return nil
	})
	for _, t := range tasks {
		if t.Verdict == result.Proved {
			s.proverNotes = kept[t].ProverNotes
		} else {
			t.spent = 0
		}
	}
	return err
}

func (k *keptProof) fits(basis *relational.Basis) bool {
	return basis != nil && slices.Equal(machinesOf(basis), k.Machines) && slices.Equal(basis.Assumptions, k.Proof.Assumptions)
}

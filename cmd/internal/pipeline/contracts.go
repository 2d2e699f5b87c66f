package pipeline

import (
	"slices"

	"asbefore/cmd/internal/workspace"
	"asbefore/history/edits"
	"asbefore/internal/result"
)

// checkContracts fails if a contract is malformed in the module of a listed callable, and otherwise describes it.
func (s *session) checkContracts() error {
	for _, t := range listedOf(s.tasks) {
		if t.pair == nil {
			continue
		}
		if _, err := s.ContractsOf(t.pair); err != nil {
			return err
		}
		s.describeContracts(&t.Result, t.pair)
	}
	return nil
}

// restated reports whether the new version asks nothing of a call that the old one did not.
// If that is not plain, it takes a proof.
func (s *session) restated(pair *edits.Pair) bool {
	both, err := s.ContractsOf(pair)
	if err != nil || both[0] == nil || both[1] == nil || len(both[1].Requires) == 0 {
		return err == nil
	}
	prover, err := s.prover()
	return err == nil && prover.AddsNoPrecondition(pair)
}

// describeContracts narrows a result's domain to what the old contract admits, and says what could not be read.
func (s *session) describeContracts(r *result.Result, pair *edits.Pair) {
	both, _ := s.ContractsOf(pair) // checkContracts has read them
	if old := both[0]; old != nil && len(old.Types)+len(old.Requires) > 0 {
		conditions := slices.Concat(s.Assume, workspace.Clauses(old).Requires)
		for i := range conditions {
			if len(conditions) > 1 {
				conditions[i] = "(" + conditions[i] + ")"
			}
		}
		r.Domain = typedDomain(old, conditions)
	}
	for side, c := range both {
		if c == nil {
			continue
		}
		for _, problem := range c.Unread {
			r.Notes = append(r.Notes, "left out of its contract, "+s.InRevision(side, problem).Error())
		}
	}
}

package pipeline

import (
	"fmt"
	"slices"

	"asbefore/history/edits"
	"asbefore/internal/analysis/project"
	"asbefore/internal/contract"
	"asbefore/internal/result"
)

// readContracts opens each revision's contracts, and fails if an overlay does not fit.
func (s *session) readContracts() (err error) {
	own := [2][]string{s.OldOverlays, s.NewOverlays}
	for side, p := range [2]*project.Project{s.old, s.new} {
		if s.contracts[side], err = contract.NewReader(p, contract.Options{Overlays: slices.Concat(s.Overlays, own[side]), Lenient: true}); err != nil {
			return s.inRevision(side, err)
		}
	}
	return nil
}

func (s *session) inRevision(side int, err error) error {
	return fmt.Errorf("in %s: %w", [2]string{s.revisions.Old.Name, s.revisions.New.Name}[side], err)
}

// contractsOf returns the old and the new contract. One is nil where its callable is.
func (s *session) contractsOf(pair *edits.Pair) (both [2]*contract.Contract, err error) {
	for side, c := range [2]*project.Callable{pair.Old, pair.New} {
		if c != nil {
			if both[side], err = s.contracts[side].Of(c); err != nil {
				return both, s.inRevision(side, err)
			}
		}
	}
	return both, nil
}

// checkContracts fails if a contract is malformed in the module of a listed callable, and otherwise describes it.
func (s *session) checkContracts() error {
	for _, t := range listedOf(s.tasks) {
		if t.pair == nil {
			continue
		}
		if _, err := s.contractsOf(t.pair); err != nil {
			return err
		}
		s.describeContracts(&t.Result, t.pair)
	}
	return nil
}

// restated reports whether the new version asks nothing of a call that the old one did not. If that is not plain, it takes a proof.
func (s *session) restated(pair *edits.Pair) bool {
	both, err := s.contractsOf(pair)
	if err != nil || both[0] == nil || both[1] == nil || len(both[1].Requires) == 0 {
		return err == nil
	}
	prover, err := s.prover()
	return err == nil && prover.AddsNoPrecondition(pair)
}

// describeContracts narrows a result's domain to what the old contract admits, and says what could not be read.
func (s *session) describeContracts(r *result.Result, pair *edits.Pair) {
	both, _ := s.contractsOf(pair) // checkContracts has read them
	if old := both[0]; old != nil && len(old.Types)+len(old.Requires) > 0 {
		conditions := slices.Concat(s.Assume, claim(old).Requires)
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
			r.Notes = append(r.Notes, "left out of its contract, "+s.inRevision(side, problem).Error())
		}
	}
}

package workspace

import (
	"fmt"
	"slices"

	"asbefore/history/edits"
	"asbefore/internal/analysis/project"
	"asbefore/internal/contract"
	"asbefore/internal/result"
)

// readContracts opens each revision's contracts, and fails if an overlay does not fit.
func (w *Workspace) readContracts() (err error) {
	own := [2][]string{w.OldOverlays, w.NewOverlays}
	for side, p := range [2]*project.Project{w.Old, w.New} {
		options := contract.Options{Overlays: slices.Concat(w.Overlays, own[side]), Lenient: true}
		if w.Contracts[side], err = contract.NewReader(p, options); err != nil {
			return w.InRevision(side, err)
		}
	}
	return nil
}

// InRevision adds to an error the name of the old revision (side 0) or the new one (side 1).
func (w *Workspace) InRevision(side int, err error) error {
	return fmt.Errorf("in %s: %w", [2]string{w.Revisions.Old.Name, w.Revisions.New.Name}[side], err)
}

// ContractsOf returns the old and the new contract. One is nil where its callable is.
func (w *Workspace) ContractsOf(pair *edits.Pair) (both [2]*contract.Contract, err error) {
	for side, c := range [2]*project.Callable{pair.Old, pair.New} {
		if c != nil {
			if both[side], err = w.Contracts[side].Of(c); err != nil {
				return both, w.InRevision(side, err)
			}
		}
	}
	return both, nil
}

// Clauses returns the clauses of a contract as their author wrote them.
func Clauses(c *contract.Contract) *result.Contract {
	texts := func(clauses []*contract.Expr) []string {
		all := []string{}
		for _, clause := range clauses {
			all = append(all, clause.Text)
		}
		return slices.Compact(all)
	}
	written := &result.Contract{Requires: texts(c.Requires), Ensures: texts(c.Ensures)}
	relies, guarantees := c.StepClauses()
	written.Requires, written.Ensures = append(written.Requires, relies...), append(written.Ensures, guarantees...)
	if c.Cost != nil {
		written.Cost = c.Cost.Text
	}
	return written
}

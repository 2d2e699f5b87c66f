package pipeline

import (
	"asbefore/cmd/internal/workspace"
	"asbefore/history/edits"
	"asbefore/internal/result"
)

func (s *session) fingerprintsOf(t *task) [2]string {
	if t.edit != nil {
		return t.edit.Fingerprints
	}
	digests := edits.Fingerprints(t.pair)
	claimed, _ := s.ContractsOf(t.pair) // checkContracts has read them
	for side, c := range claimed {      // its code is as it was, so the edit is of its contract
		if c != nil {
			digests[side] = edits.Digest(append(workspace.Clauses(c).Requires, digests[side])...)
		}
	}
	return digests
}

// applyAllowance gives an edit that is not proved its fingerprints, and the reason for which it is accepted.
func (s *session) applyAllowance(t *task) {
	if !t.Edited || t.Verdict == result.Proved || t.Code == result.CodeBudget && t.pair == nil {
		return
	}
	now, lapsed, named := s.fingerprintsOf(t), false, false
	t.Fingerprints = result.Fingerprints{Old: now[0], New: now[1]}
	for _, a := range s.Settings.Allow {
		if a.Name == t.ID() && now == [2]string{a.Old, a.New} {
			t.Allowed = a.Reason
			return
		}
		lapsed = lapsed || a.Name == t.ID() && now[0] == a.Old // otherwise it belongs to some earlier change
		named = named || a.Name == t.ID()
	}
	if lapsed {
		t.Notes = append(t.Notes, "its allowance has lapsed, since it has been edited again")
	} else if named {
		t.Notes = append(t.Notes, "its allowance is for another change, or from an earlier asbefore; "+
			"if this change is intended, run `asbefore allow` again")
	}
}

package pipeline

import (
	"cmp"
	"slices"

	"asbefore/witness"
)

// discountAbsent drops what a search found by opening a file that a revision has and the snapshots lack, such as an
// object that Git LFS has not fetched. That both versions fail to find it is no agreement,
// and that one does is no witness.
func (s *session) discountAbsent(found witness.Outcome) witness.Outcome {
	at := slices.IndexFunc(found.Opened, s.revisions.Lacks)
	if at < 0 {
		return found
	}
	kept := witness.Outcome{
		Notes:    append([]string{"it reads " + found.Opened[at] + ", which both sides go without"}, found.Notes...),
		Unsteady: found.Unsteady,
	}
	for i, trace := range found.Traces {
		if !slices.ContainsFunc(trace.Opened, s.revisions.Lacks) {
			kept.Witnesses, kept.Traces = append(kept.Witnesses, found.Witnesses[i]), append(kept.Traces, trace)
			if kept.Reason = cmp.Or(kept.Reason, "the two versions differ"); i == 0 {
				kept.Reason = found.Reason
			}
		}
	}
	return kept
}

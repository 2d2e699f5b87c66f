package pipeline

import (
	"cmp"
	"slices"

	"asbefore/witness"
)

// discountAbsent drops what a search found by looking for a file that a revision has and the snapshots lack, such as an
// object that Git LFS has not fetched. That both versions fail to find it is no agreement,
// and that one does is no witness.
func (s *session) discountAbsent(found witness.Outcome) witness.Outcome {
	sought := slices.Concat(found.Missed, found.Opened)
	at := slices.IndexFunc(sought, s.Revisions.Lacks)
	if at < 0 {
		return found
	}
	kept := witness.Outcome{
		Notes:    append([]string{"it reads " + sought[at] + ", which both sides go without"}, found.Notes...),
		Unsteady: found.Unsteady,
		Crash:    found.Crash,
	}
	for i, trace := range found.Traces {
		if len(found.Missed) == 0 && !slices.ContainsFunc(trace.Opened, s.Revisions.Lacks) {
			kept.Witnesses, kept.Traces = append(kept.Witnesses, found.Witnesses[i]), append(kept.Traces, trace)
			kept.Reason = cmp.Or(kept.Reason, "the two versions differ")
			if i == 0 {
				kept.Reason = found.Reason
			}
		}
	}
	return kept
}

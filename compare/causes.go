package compare

import (
	"cmp"
	"fmt"
	"slices"

	"asbefore/internal/changes"
	"asbefore/internal/config"
	"asbefore/internal/result"
)

// attribute gives each unproved task its fingerprints, its cause if it was not itself edited, and the allowance that covers it.
func (s *session) attribute(tasks []*task) {
	verdicts := map[*changes.Pair]result.Verdict{}
	for _, t := range tasks {
		verdicts[t.pair] = t.Verdict
	}
	for _, t := range tasks {
		if t.Verdict == result.Proved {
			continue
		}
		t.Fingerprints = fingerprints(s.changes.Fingerprints(t.pair))
		allowance, lapsed := s.allowance(t.ID(), func() result.Fingerprints { return t.Fingerprints })
		if t.Allowed = allowance; lapsed {
			t.Notes = append(t.Notes, "its allowance has lapsed, since it or code that it reaches has changed again")
		}
		if t.pair.Old == nil || t.pair.New == nil || !s.changes.SameCode(t.pair) {
			continue
		}
		suspects := slices.DeleteFunc(s.changes.ReachOf(t.pair.New), func(c changes.Changed) bool {
			return verdicts[c.Pair] == result.Proved || !c.Direct && !c.Writer && !c.Inspected
		})
		t.Allowed = cmp.Or(t.Allowed, s.inherited(t, suspects))
		if t.Verdict == result.Counterexample {
			t.Cause = likeliest(suspects, verdicts)
		}
	}
}

// allowance returns the reason for which a change is accepted or, if none, whether an earlier form of it was.
func (s *session) allowance(name string, current func() result.Fingerprints) (reason string, lapsed bool) {
	for _, a := range slices.DeleteFunc(slices.Clone(s.settings.Allow), func(a config.Allowance) bool { return a.Name != name }) {
		now := current()
		if now == (result.Fingerprints{Old: a.Old, New: a.New}) {
			return a.Reason, false
		}
		lapsed = lapsed || now.Old == a.Old // otherwise it belongs to some earlier change
	}
	return "", lapsed
}

// inherited returns the allowance of a callable that was not edited, if each unproved change that it reaches has one.
func (s *session) inherited(t *task, suspects []changes.Changed) (first string) {
	for _, suspect := range suspects {
		reason, _ := s.allowance(suspect.Name, func() result.Fingerprints { return fingerprints(s.changes.FingerprintsOf(suspect, t.pair)) })
		if reason == "" {
			return ""
		}
		first = cmp.Or(first, fmt.Sprintf("%s (by way of %s)", reason, suspect.Name))
	}
	return first
}

// likeliest returns the only suspect, or else the nearest that is known to differ. It is "" if there is neither.
func likeliest(suspects []changes.Changed, verdicts map[*changes.Pair]result.Verdict) string {
	if len(suspects) > 1 {
		suspects = slices.DeleteFunc(suspects, func(c changes.Changed) bool { return verdicts[c.Pair] != result.Counterexample })
	}
	if len(suspects) == 0 {
		return ""
	}
	return slices.MinFunc(suspects, func(a, b changes.Changed) int { return len(a.Via) - len(b.Via) }).Name
}

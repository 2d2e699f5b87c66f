package pipeline

import (
	"cmp"
	"fmt"
	"slices"

	"asbefore/history/edits"
	"asbefore/internal/config"
	"asbefore/internal/result"
)

// attribute gives each unproved task its fingerprints, its cause if it was not itself edited, and the allowance that covers it.
func (s *session) attribute(tasks []*task) {
	verdicts := map[*edits.Pair]result.Verdict{}
	for _, t := range tasks {
		verdicts[t.pair] = t.Verdict
	}
	tasks = slices.DeleteFunc(counterexamplesFirst(tasks), func(t *task) bool { return t.Verdict == result.Proved || t.Reason == leftByBudget })
	for done, t := range tasks {
		s.Progress("finding causes", done, len(tasks))
		r := t.Result // a copy, since the work may be left behind
		attributed, inTime := before(s, attributing, func() result.Result { return s.attributed(r, t.pair, verdicts) })
		if inTime {
			t.Result = attributed
		} else {
			t.Notes = append(t.Notes, "the budget ran out before its cause and its allowance were looked for")
		}
	}
}

func (s *session) attributed(r result.Result, pair *edits.Pair, verdicts map[*edits.Pair]result.Verdict) result.Result {
	own := s.ledger.Fingerprints(pair)
	r.Fingerprints = result.Fingerprints{Old: own[0], New: own[1]}
	allowance, lapsed := s.allowance(r.ID(), func() [2]string { return own })
	if r.Allowed = allowance; lapsed {
		r.Notes = append(slices.Clip(r.Notes), "its allowance has lapsed, since it or code that it reaches has changed again")
	}
	suspects := s.ledger.Origins(pair, func(p *edits.Pair) bool { return verdicts[p] == result.Proved })
	r.Allowed = cmp.Or(r.Allowed, s.inherited(suspects))
	if r.Verdict == result.Counterexample {
		r.Cause = likeliest(suspects, verdicts)
	}
	return r
}

// allowance returns the reason for which a change is accepted or, if none, whether an earlier form of it was.
func (s *session) allowance(name string, fingerprints func() [2]string) (reason string, lapsed bool) {
	for _, a := range slices.DeleteFunc(slices.Clone(s.settings.Allow), func(a config.Allowance) bool { return a.Name != name }) {
		now := fingerprints()
		if now == [2]string{a.Old, a.New} {
			return a.Reason, false
		}
		lapsed = lapsed || now[0] == a.Old // otherwise it belongs to some earlier change
	}
	return "", lapsed
}

// inherited returns the allowance of a callable that was not edited, if each unproved change that it reaches has one.
func (s *session) inherited(suspects []edits.Origin) (first string) {
	for _, suspect := range suspects {
		reason, _ := s.allowance(suspect.Name, suspect.Fingerprints)
		if reason == "" {
			return ""
		}
		first = cmp.Or(first, fmt.Sprintf("%s (by way of %s)", reason, suspect.Name))
	}
	return first
}

// likeliest returns the only suspect, or else the nearest that is known to differ. It is "" if there is neither.
func likeliest(suspects []edits.Origin, verdicts map[*edits.Pair]result.Verdict) string {
	if len(suspects) > 1 {
		suspects = slices.DeleteFunc(suspects, func(c edits.Origin) bool { return verdicts[c.Pair] != result.Counterexample })
	}
	if len(suspects) == 0 {
		return ""
	}
	return slices.MinFunc(suspects, func(a, b edits.Origin) int { return a.Steps - b.Steps }).Name
}

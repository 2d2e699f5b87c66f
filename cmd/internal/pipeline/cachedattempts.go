package pipeline

import (
	"slices"
	"strings"

	"asbefore/history/edits"
	"asbefore/internal/cache"
	"asbefore/internal/python/pytoken"
	"asbefore/internal/result"
	"asbefore/relational"
)

// cachedAttempt says that a second try at a proof got no further than the first. It can only save that try: the first
// is made again, and gives the result.
type cachedAttempt struct {
	Hurried cache.Key // as in cachedSearch
}

// triedInVain takes note of an attempt that gave no proof. It reports whether an earlier run went on from just such a
// first try, and gained nothing.
func (s *session) triedInVain(t *task, effort relational.Effort) bool {
	if s.runCache == nil || s.Claims != nil || t.attempt == nil {
		return false
	}
	var own result.Result
	t.attempt.Record(&own)
	standing := [2]string{string(own.Verdict), own.ProvedWhen}
	if effort == relational.Thorough {
		t.reuse.inVain = t.reuse.firstTry != "" && standing == t.reuse.standing
		return false
	}
	key := cache.NewKey("attempt", s.proofKey(t), t.attempt.Digests(), standing, s.editsNamedIn(t))
	var kept cachedAttempt
	if !s.runCache.Get(key, &kept) || kept.Hurried == s.runCache.inputs {
		t.reuse.firstTry, t.reuse.standing = key, standing
		return false
	}
	t.flaky = t.flaky || kept.Hurried != ""
	return true
}

// editsNamedIn returns the fingerprints of the edits that a second try might put in line, by way of any others.
func (s *session) editsNamedIn(t *task) (fingerprints [][2]string) {
	text, left := t.OldSource.Text+"\n"+t.NewSource.Text, slices.Clone(s.edits)
	for text != "" {
		var names []string
		for _, token := range pytoken.Code(text) {
			names = append(names, token.Text)
		}
		text = ""
		left = slices.DeleteFunc(left, func(e *edits.Edit) bool {
			if e.Pair == nil || !slices.ContainsFunc(strings.Split(e.Name, "."), func(part string) bool {
				return slices.Contains(names, part)
			}) {
				return false
			}
			fingerprints = append(fingerprints, edits.Fingerprints(e.Pair))
			text += source(e.Pair.Old).Text + "\n" + source(e.Pair.New).Text + "\n"
			return true
		})
	}
	return fingerprints
}

func (s *session) storeAttempts(tasks []*task) {
	for _, t := range tasks {
		if t.reuse.inVain && t.jobError == nil && s.hadItsTime(t) {
			kept := cachedAttempt{}
			if t.unsteady() {
				kept.Hurried = s.runCache.inputs
			}
			s.runCache.Put(t.reuse.firstTry, kept)
		}
	}
}

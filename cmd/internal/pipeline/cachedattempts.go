package pipeline

import (
	"fmt"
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

// editsNamedIn digests the edits that a second try might put in line, by way of any others.
func (s *session) editsNamedIn(t *task) cache.Key {
	var fingerprints [][2]string
	text, left := t.OldSource.Text+"\n"+t.NewSource.Text, slices.Clone(s.edits)
	for text != "" {
		used, before := map[string]bool{}, ""
		for _, token := range pytoken.Code(text) {
			used[token.Text], before = used[token.Text] || before != "def", token.Text
		}
		text = ""
		left = slices.DeleteFunc(left, func(e *edits.Edit) bool {
			parts := strings.Split(strings.TrimSuffix(e.Name, ".__init__"), ".")
			if e.Pair == nil || !used[parts[len(parts)-1]] {
				return false
			}
			fingerprints = append(fingerprints, edits.Fingerprints(e.Pair))
			text += source(e.Pair.Old).Text + "\n" + source(e.Pair.New).Text + "\n"
			return true
		})
	}
	return cache.NewKey(fingerprints)
}

// cachedFailure is what a result says of attempts that found no product. It is kept with a search that had its second
// tier, since only such a search has no more use for the solver's inputs.
type cachedFailure struct {
	Result result.Result
	Named  cache.Key // from editsNamedIn
}

// failureOf returns nil unless a task's attempts found no product, and stopped within its own lines.
func (s *session) failureOf(t *task) *cachedFailure {
	if t.attempt == nil || t.attempt.HasProduct() {
		return nil
	}
	kept := &cachedFailure{Result: result.Result{Line: t.Line}, Named: s.editsNamedIn(t)}
	t.attempt.Record(&kept.Result)
	stop, own := kept.Result.ProofStopped, t.pair.New
	if stop != nil && (stop.Old == nil || stop.New.Path != own.Module.Path ||
		stop.New.Line < own.Node.Line || stop.New.Line > own.Node.EndLine) {
		return nil
	}
	return kept
}

// fitsFailure reports whether a failure still holds for a task, and moves the line that it names.
func (s *session) fitsFailure(t *task, kept *cachedFailure) bool {
	r, shift := &kept.Result, t.Line-kept.Result.Line
	if shift != 0 && len(r.Notes) > 0 { // they name lines too
		return false
	}
	if stop := r.ProofStopped; stop != nil {
		const place = "new (line %d)"
		before, after := fmt.Sprintf(place, stop.New.Line), fmt.Sprintf(place, stop.New.Line+shift)
		r.Reason = strings.Replace(r.Reason, before, after, 1)
		stop.New.Line += shift
	}
	return kept.Named == s.editsNamedIn(t)
}

func (kept *cachedFailure) record(t *task) {
	r := &kept.Result
	t.setVerdict(r.Verdict, r.Code, r.Reason)
	t.ProofStopped, t.DependsOn, t.Notes = r.ProofStopped, r.DependsOn, append(t.Notes, r.Notes...)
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

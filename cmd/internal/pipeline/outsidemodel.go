package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"asbefore/internal/result"
)

// This file has the jobs for --model.

const (
	// mostAsked bounds the edits that a model is asked about.
	mostAsked = 20
	// modelRounds is how often it is asked about one. It is told what became of its earlier snippets.
	modelRounds = 2
	fromModel   = "model"
)

// askModel has a model suggest snippets for the edits that are still open, those that were not examined first.
// It waits for one reply at a time, so that a failing endpoint is asked once.
func (s *session) askModel(ctx context.Context) error {
	if s.Suggest == nil {
		return nil
	}
	open := slices.DeleteFunc(listedOf(s.tasks), func(t *task) bool { return !s.isWorthAsking(t) })
	slices.SortStableFunc(open, func(a, b *task) int { return min(a.found.Agreed, 1) - min(b.found.Agreed, 1) })
	s.outside.unasked = max(len(open)-mostAsked, 0)
	open = open[:min(len(open), mostAsked)]
	for done, t := range open {
		s.Progress("asking the model", done, len(open))
		if err := s.askAbout(ctx, t); err != nil || s.outside.failure != nil {
			return err
		}
		s.outside.asked++
	}
	return nil
}

func (s *session) isWorthAsking(t *task) bool {
	witnessed := t.refuted() || slices.ContainsFunc(t.readers, func(r *task) bool { return len(s.witnessesFor(r)) > 0 })
	if !t.Edited || witnessed || t.jobError != nil || s.isDischarged(t) || t.OldSource.Text+t.NewSource.Text == "" {
		return false
	}
	judged := *t
	judged.Notes = nil
	s.applyAllowance(&judged)
	return judged.Allowed == ""
}

func (s *session) askAbout(ctx context.Context, t *task) error {
	var earlier []result.Tried
	for round := 0; round < modelRounds && !t.refuted(); round++ {
		question := t.Result
		question.Unreached = t.unreached()
		if t.attempt != nil {
			t.attempt.Record(&question)
		} else {
			question.Reason = strings.Join(t.obstacles(), "; ")
		}
		codes, err := s.Suggest(ctx, &question, earlier)
		if s.outside.failure = err; len(codes) == 0 {
			return nil
		}
		s.queueSnippets(t, codes, func(tried []result.Tried) {
			for _, one := range tried {
				one.From = fromModel
				earlier, s.outside.suggested = append(earlier, one), append(s.outside.suggested, one)
			}
			seeded := slices.ContainsFunc(tried, func(one result.Tried) bool { return one.Fate == result.FateAgrees })
			if seeded && t.pair != nil && !t.refuted() {
				s.queueOutside(t, t.deepSearch, func() {})
			}
		})
		if err := s.queue.run(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) modelNotes() (notes []string) {
	if s.Suggest == nil {
		return nil
	}
	if s.outside.asked > 0 || len(s.outside.suggested) > 0 {
		note := fmt.Sprintf("snippets from the model: %d", len(s.outside.suggested))
		for _, fate := range result.Fates {
			others := func(one result.Tried) bool { return one.Fate != fate }
			if count := len(slices.DeleteFunc(slices.Clone(s.outside.suggested), others)); count > 0 {
				note += fmt.Sprintf("; %s: %d", fate.Words(), count)
			}
		}
		notes = append(notes, note)
	}
	switch {
	case s.outside.failure != nil && s.overBudget():
		notes = append(notes, "the budget ran out before the model had answered for every open edit")
	case s.outside.failure != nil:
		notes = append(notes, "the model gave no more snippets: "+s.outside.failure.Error())
	case s.outside.unasked > 0:
		notes = append(notes, fmt.Sprintf("the model was asked about %d of %d open edits; select the others by name",
			mostAsked, mostAsked+s.outside.unasked))
	}
	return notes
}

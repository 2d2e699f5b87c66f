package pipeline

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"asbefore/cmd/internal/failsafe"
	"asbefore/internal/result"
)

// This file makes a failure of ours known, whatever the verdict, and even if its task is not reported.

// crashOf says in one line how a job of ours failed for a task, or returns "".
func crashOf(t *task) string {
	if crashed, ok := errors.AsType[*failsafe.Crash](t.jobError); ok {
		return fmt.Sprint(crashed.Cause)
	}
	return lastLine(t.traceback())
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndexByte(text, '\n')+1:]
}

// traceback returns that of the search's worker or the import check, if one of them failed.
func (t *task) traceback() string {
	if t.imported != nil && t.imported.Crash != "" {
		return t.imported.Crash
	}
	return t.found.Crash
}

// recordTraceback keeps it with the result, and blames it for a result that was not examined.
func (t *task) recordTraceback() {
	if t.traceback() == "" {
		return
	}
	t.Notes = append(t.Notes, t.traceback())
	if t.Standing() == result.Unexamined {
		t.Code, t.Reason = result.CodeInternal, (&failsafe.Crash{Cause: crashOf(t)}).Error()
	}
}

// crashNotes are notes of the report, since every format shows those.
func (s *session) crashNotes() (notes []string) {
	places := map[string][]string{}
	for _, t := range s.everyTask() {
		if cause := crashOf(t); cause != "" {
			places[cause] = append(places[cause], t.ID())
		}
	}
	if cause := s.testing.crash; cause != "" {
		places[cause] = append(places[cause], "the project's tests")
	}
	for cause, ids := range places {
		slices.Sort(ids)
		notes = append(notes,
			fmt.Sprintf("internal error at %s: %s; please report it", abridged(slices.Compact(ids)), cause))
	}
	slices.Sort(notes)
	return notes
}

package pipeline

import (
	"asbefore/history/release"
	"asbefore/internal/result"
)

// assessRelease adds what the comparison means for a version number, if that was asked for or both sides are archives.
func (s *session) assessRelease(report *result.Report) {
	if !s.Release && !s.revisions.Archives {
		return
	}
	s.Progress("comparing the public surfaces", 0, 0)
	report.Release = release.Assess(release.Options{
		Old: s.old, New: s.new, Results: report.Results, Removed: report.Removed, Unedited: s.ledger.Unedited(),
		Covers: func(file, name string) bool { return s.selectors().Takes(file, name) && !s.leftOut(file, name) },
	})
	if len(s.revisions.Selectors) > 0 && len(s.old.Paths()) > 1 {
		report.Notes = append(report.Notes, "the version bump speaks only of what was selected")
	}
}

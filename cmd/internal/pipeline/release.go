package pipeline

import (
	"asbefore/history/release"
	"asbefore/internal/result"
)

// assessRelease adds what the comparison means for a version number, if that was asked for or both sides are archives.
func (s *session) assessRelease(report *result.Report) {
	if !s.Release && !s.Revisions.Archives {
		return
	}
	s.Progress("comparing the public interfaces", 0, 0)
	report.Release = release.Assess(release.Options{
		Old: s.Old, New: s.New, Results: report.Results, Removed: report.Removed, Unedited: s.ledger.Unedited(),
		Covers: func(file, name string) bool { return s.Selectors().Takes(file, name) && !s.LeftOut(file, name) },
	})
	if len(s.Revisions.Selectors) > 0 && len(s.Old.Paths()) > 1 {
		report.Notes = append(report.Notes, "the version bump speaks only of what was selected")
	}
}

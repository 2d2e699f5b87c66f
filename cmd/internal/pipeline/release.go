package pipeline

import (
	"slices"
	"strings"

	"asbefore/internal/release"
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
		Covers: func(file, name string) bool { return s.selected(file, name) && !s.leftOut(file, name) },
	})
	if len(s.revisions.Selectors) > 0 && len(s.old.Paths()) > 1 {
		report.Notes = append(report.Notes, "the version bump speaks only of what was selected")
	}
}

// selected reports whether a definition lies in what the selectors name, if there are any.
func (s *session) selected(file, name string) bool {
	return len(s.revisions.Selectors) == 0 || slices.ContainsFunc(s.revisions.Selectors, func(selector string) bool {
		place, within, named := strings.Cut(selector, "::")
		if named {
			return place == file && strings.HasPrefix(name+".", within+".")
		}
		return place == "." || strings.HasPrefix(file+"/", place+"/")
	})
}

package workspace

import (
	"fmt"
	"slices"
	"strings"

	"asbefore/cmd/internal/config"
	"asbefore/history"
	"asbefore/internal/analysis/project"
	"asbefore/internal/result"
)

// checkInclude refuses a pattern of the setting include that matches nothing in either revision.
// It is misspelt or out of date, and the code that it was meant for would pass unexamined.
func (w *Workspace) checkInclude() error {
	if len(w.Selectors()) > 0 { // they take its place
		return nil
	}
	idle := slices.DeleteFunc(slices.Clone(w.Settings.Include), func(p config.Pattern) bool {
		unread := func(file history.Unread) bool { return p.MatchesPath(file.Path) }
		return matchesIn(w.New, p) || matchesIn(w.Old, p) || slices.ContainsFunc(w.Revisions.Unread, unread)
	})
	// A release ships only a part of the project, so one pattern that matches is enough.
	released := w.Revisions.Archives ||
		strings.HasSuffix(w.Revisions.Old.Name, ".whl") || strings.HasSuffix(w.Revisions.New.Name, ".whl")
	if len(idle) == 0 || released && len(idle) < len(w.Settings.Include) {
		return nil
	}
	return fmt.Errorf("the setting include has %q, which matches nothing in %s; "+
		"correct it or remove it, and write paths from the project's root", idle[0], w.Revisions.New.Name)
}

// matchesIn reports whether a pattern covers anything in a revision. It parses files only if the pattern has a NAME.
func matchesIn(revision *project.Project, p config.Pattern) bool {
	return slices.ContainsFunc(revision.Paths(), func(file string) bool {
		if !p.MatchesPath(file) {
			return false
		}
		if p.Matches(file, result.ModuleEdit) {
			return true
		}
		m := revision.Module(file)
		named := func(c *project.Callable) bool { return p.Matches(file, c.Name) }
		return m.Err != nil || slices.ContainsFunc(m.Callables(), named)
	}) || slices.ContainsFunc(revision.Data(), func(file string) bool { return p.Matches(file, result.FileEdit) })
}

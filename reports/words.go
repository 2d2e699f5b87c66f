package reports

import (
	"cmp"
	"fmt"
	"strings"

	"asbefore/internal/result"
)

// standingTitles head a result, or a list of them.
var standingTitles = map[result.Standing]string{
	result.Differs: "differs", result.Unexamined: "not examined", result.Tested: "only tested",
	result.Conditional: "proved under a condition", result.SafeInItself: "safe in itself", result.FullyProved: "proved",
}

// callerNames leave out the file that a caller shares with its edit.
func callerNames(d difference) []string {
	return mapped(d.Callers, func(r result.Result) string { return strings.TrimPrefix(r.ID(), d.Lead.Path+"::") })
}

func allNames(ids []string) string { return strings.Join(ids, ", ") }

func inertName(edit result.Inert) string {
	if edit.Name == result.FileEdit || edit.Name == result.ModuleEdit || edit.Name == result.UpgradeEdit {
		return edit.Path
	}
	return edit.Path + "::" + edit.Name
}

func verifies(report *result.Report) bool { return report.Command == result.Verify }

// title says what a report is about.
func title(report *result.Report) string {
	if verifies(report) {
		return "verify " + report.New.Revision
	}
	return revision(report.Old) + " → " + revision(report.New)
}

func capital(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

func revision(r result.Revision) string {
	if r.Commit == "" {
		return r.Revision
	}
	if strings.HasPrefix(r.Commit, r.Revision) && len(r.Revision) >= 7 {
		return fmt.Sprintf("%.7s", r.Commit)
	}
	return fmt.Sprintf("%s (%.7s)", r.Revision, r.Commit)
}

func orUnset(value string) string { return cmp.Or(value, "not set") }

func plural(count int, noun string) string { return result.Counted(count, noun, noun+"s") }

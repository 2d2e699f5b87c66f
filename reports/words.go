package reports

import (
	"cmp"
	"fmt"
	"strings"

	"asbefore/internal/result"
)

// wording is what a command calls its verdicts.
type wording struct{ refuted, proved string }

func wordsFor(report *result.Report) wording {
	if verifies(report) {
		return wording{"counterexample", "proved"}
	}
	return wording{"difference", "proved to behave as before"}
}

// headline is the whole report in one line, of our own words only.
func headline(report *result.Report, o outline) string {
	var counts []string
	add := func(count int, text string) {
		if count > 0 {
			counts = append(counts, text)
		}
	}
	differing := 0
	for _, d := range o.Differences {
		differing += 1 + len(d.Callers)
	}
	if differing > len(o.Differences) {
		add(differing, plural(len(o.Differences), "difference")+" in "+plural(differing, "callable"))
	} else {
		add(differing, plural(differing, wordsFor(report).refuted))
	}
	if report.Release != nil {
		add(len(report.Release.Breakages), plural(len(report.Release.Breakages), "breakage"))
	}
	proved := len(o.Proved) + len(o.Identical)
	add(len(o.Undecided), fmt.Sprintf("%d undecided", len(o.Undecided)))
	add(len(o.Allowed), fmt.Sprintf("%d allowed", len(o.Allowed)))
	add(proved, fmt.Sprintf("%d %s", proved, wordsFor(report).proved))
	if counts == nil {
		counts = []string{"no existing callable is affected"}
	}
	add(len(report.Settings), plural(len(report.Settings), "setting")+" changed")
	return strings.Join(counts, ", ")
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

package reports

import (
	"cmp"
	"html/template"
	"io"
	"slices"
	"strings"

	"asbefore/internal/result"
)

// kinds are what the page counts, colours and filters by, the most pressing first.
var kinds = []string{
	"counterexample", "inconclusive", "unsupported", // of contracts
	"differs", "unexamined", "tested", "expected", "widened", "allowed", "conditional", "safe", "proved", "identical",
}

func kindOf(r result.Result) string {
	switch {
	case r.Allowed != "":
		return "allowed"
	case r.LooksMeant():
		return intentWords[r.Intent].kind
	case r.Proof != nil && r.Proof.By == result.Identical:
		return "identical"
	}
	return r.Standing().String()
}

func verdictOf(r result.Result) string { return string(r.Verdict) }

// section is a part of the page that has results. Only what was not examined has advice.
type section struct {
	Title string
	Parts []obstacle
	Meant []difference
}

// sections follow the differences.
func sections(report *result.Report, o outline) []section {
	plain := func(title string, results []result.Result) section {
		if len(results) == 0 {
			return section{}
		}
		return section{Title: title, Parts: []obstacle{{Results: results}}}
	}
	standing := func(s result.Standing) section { return plain(capital(standingTitles[s]), o.standing(s)) }
	meant := func(intent result.Intent) section {
		return section{Title: capital(intentWords[intent].title), Meant: withIntent(o.Meant, intent)}
	}
	all := []section{plain("Undecided", o.Undecided)}
	if !verifies(report) {
		all = []section{
			{Title: capital(standingTitles[result.Unexamined]), Parts: obstacles(report, o)}, standing(result.Tested),
			meant(result.IntentTested), meant(result.IntentWidened),
			plain("Allowed", o.Allowed), standing(result.Conditional), standing(result.SafeInItself),
		}
	}
	all = append(all, plain("Proved", o.Proved), plain("Proved identical", o.Identical))
	return only(all, func(s section) bool { return len(s.Parts)+len(s.Meant) > 0 })
}

// tally is how many results of one file, or of all, are of each kind. It leaves out the kinds with none.
type tally struct {
	Path   string
	Total  int
	Counts []count
}

type count struct {
	Kind  string
	Count int
}

func tallyOf(path string, results []result.Result, kindOf func(result.Result) string) tally {
	t, counts := tally{Path: path, Total: len(results)}, map[string]int{}
	for _, r := range results {
		counts[kindOf(r)]++
	}
	for _, kind := range kinds {
		if counts[kind] > 0 {
			t.Counts = append(t.Counts, count{kind, counts[kind]})
		}
	}
	return t
}

// urgency orders files by their most pressing kind, and then by how much of it they have.
func urgency(a, b tally) int {
	key := func(t tally) []int { return []int{slices.Index(kinds, t.Counts[0].Kind), -t.Counts[0].Count} }
	return slices.Compare(key(a), key(b))
}

// HTML writes the report as one page, which requests nothing and can be read without its script.
func HTML(w io.Writer, report *result.Report, _ Style) error {
	o, kind := arrange(report), kindOf
	if verifies(report) {
		kind = verdictOf
	}
	var files []tally
	largest := 0
	for _, file := range byPath(o.results()) {
		files = append(files, tallyOf(file[0].Path, file, kind))
		largest = max(largest, len(file))
	}
	slices.SortStableFunc(files, func(a, b tally) int { return cmp.Or(urgency(a, b), strings.Compare(a.Path, b.Path)) })
	funcs := template.FuncMap{
		"verifies":     func() bool { return verifies(report) },
		"growthReason": growthReason, "growthText": growthText,
		"searched": func(r result.Result) string { return searched(r, verifies(report)) },
		"proviso":  func(r result.Result) string { return proviso(r, allNames) },
		"intended": func(d result.Intended) string { return whyIntended(d, asItIs) },

		"pythons": func(r *result.Report) string { return pythons(r, asItIs) },
		"join":    strings.Join, "title": title, "kind": kind, "sideBySide": sideBySide, "callers": callerNames,
		"guesses": guessesTypes, "withoutTicks": withoutTicks, "inertName": inertName, "capital": capital,
		"clauses": clauses, "failure": plainFailure, "failureLabel": failureLabel, "listing": listing,
	}
	return writePage(w, "report", funcs, map[string]any{
		"Report":      report,
		"Headline":    headline(report, o),
		"Notes":       report.AllNotes(),
		"TestsRun":    testsRun(report.Tests, asItIs),
		"Advice":      withoutTicks(gateAdvice(report, o)),
		"Differences": o.Differences,
		"Growing":     o.growing(),
		"Sections":    sections(report, o),
		"Inert":       byWhy(report.Inert),
		"All":         tallyOf("", o.results(), kind),
		"Files":       files,
		"Largest":     largest,
	})
}

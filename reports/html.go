package reports

import (
	"html/template"
	"io"
	"slices"
	"strings"

	"asbefore/internal/result"
)

// kinds are what the page counts, colours and filters by: the verdicts, and two that ask for no attention.
var kinds = []string{"counterexample", "inconclusive", "unsupported", "allowed", "proved", "identical"}

func kindOf(r result.Result) string {
	switch {
	case r.Allowed != "":
		return "allowed"
	case r.Proof != nil && r.Proof.By == result.Identical:
		return "identical"
	}
	return string(r.Verdict)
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

func tallyOf(path string, results []result.Result) tally {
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
	var files []tally
	largest := 0
	for _, file := range groupBy(report.Results, func(r result.Result) string { return r.Path }) {
		files, largest = append(files, tallyOf(file[0].Path, file)), max(largest, len(file))
	}
	slices.SortStableFunc(files, urgency)
	return writePage(w, "report", template.FuncMap{
		"join": strings.Join, "title": title, "cause": causeOf, "sideBySide": sideBySide,
		"verifies": func() bool { return verifies(report) }, "searched": func(r result.Result) string { return searched(r, verifies(report)) },
		"clauses": clauses, "capital": capital, "failure": plainFailure, "failureLabel": failureLabel, "step": stepText, "listing": listing,
	}, map[string]any{"Report": report, "Outline": arrange(report), "All": tallyOf("", report.Results), "Files": files, "Largest": largest})
}

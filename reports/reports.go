// Package reports presents what each command found, to people and to scripts.
//
// It takes the types of package result, and decides nothing. All text in a report may come from the project
// under comparison, so none reaches the output as a control character, as markup, as a spreadsheet's formula
// or as a command to a CI runner.
package reports

import (
	"io"

	"asbefore/internal/result"
)

// Format is one way to write a report.
type Format struct {
	Name  string
	Write func(io.Writer, *result.Report, Style) error
}

// Formats lists them all, the default first.
var Formats = []Format{
	{"text", Text},
	{"json", func(w io.Writer, report *result.Report, _ Style) error { return JSON(w, report) }},
	{"html", HTML},
	{"markdown", Markdown},
	{"sarif", SARIF},
	{"github", GitHub},
}

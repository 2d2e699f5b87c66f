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

package reports

import (
	"fmt"
	"io"
	"strings"

	"asbefore/internal/result"
)

// annotationsPerLevel is how many GitHub shows for one step. It drops the rest without a word.
const annotationsPerLevel = 10

var (
	commandData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// GitHub writes the workflow commands that annotate lines of a pull request, and a summary for the log.
func GitHub(w io.Writer, report *result.Report, _ Style) error {
	var out strings.Builder
	o := arrange(report)
	summary := "asbefore: " + headline(report, o) + "\n"
	if !verifies(report) {
		out.WriteString(summary)
	}
	written, left := map[string]int{}, 0
	for _, f := range findings(report, o) {
		level := f.level
		if f.allowed != "" || level == "note" {
			level = "notice"
		}
		written[level]++
		if written[level] > annotationsPerLevel {
			left++
			continue
		}
		fmt.Fprintf(&out, "::%s file=%s,line=%d,title=%s::%s\n",
			level, commandProperty.Replace(Line(f.Path)), max(f.Line, 1), commandProperty.Replace(f.title),
			commandData.Replace(f.text()))
	}
	for _, note := range report.AllNotes() {
		fmt.Fprintln(&out, "note:", Line(note))
	}
	if ran := testsRun(report.Tests, Line); ran != "" {
		fmt.Fprintln(&out, ran)
	}
	if report.Release != nil {
		fmt.Fprintln(&out, "smallest version bump:", Line(report.Release.Bump+": "+report.Release.Why))
	}
	if left > 0 {
		fmt.Fprintf(&out, "%s left out, since GitHub shows only %d of each level\n", plural(left, "annotation"),
			annotationsPerLevel)
	}
	if verifies(report) {
		out.WriteString(summary)
	}
	_, err := io.WriteString(w, withoutCommands(out.String(), false))
	return err
}

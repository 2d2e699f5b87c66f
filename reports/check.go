package reports

import (
	"fmt"
	"io"
	"strings"

	"asbefore/internal/result"
)

// Inspection writes each problem as a compiler would, what the back ends admit, and the totals.
func Inspection(w io.Writer, report *result.Inspection, style Style) error {
	p := newPage(style)
	for _, problem := range report.Problems {
		first, more, _ := strings.Cut(problem.Message, "\n")
		if problem.Rule != "" {
			first += " (" + problem.Rule + ")"
		}
		p.line(red, fmt.Sprintf("%s:%d:%d: %s error: %s",
			problem.Path, problem.Line, problem.Column, problem.Kind, first))
		for line := range strings.Lines(more) {
			p.line(plain, "  "+strings.TrimSuffix(line, "\n"))
		}
	}
	p.gap()
	for _, admission := range report.Results {
		p.admission(admission)
	}
	p.gap()
	for _, note := range report.Notes {
		p.prose(yellow, "Note: ", note)
	}
	totals := []string{plural(report.Count(result.MalformedContract), "contract error"), "types not checked"}
	if report.TypeChecker != "" {
		totals[1] = plural(report.Count(result.TypeError), "type error") + " by " + report.TypeChecker
	}
	if n := report.Count(result.SyntaxError); n > 0 {
		totals = append(totals, plural(n, "syntax error"))
	}
	if len(report.Results) > 0 {
		totals = append([]string{plural(len(report.Results), "callable")}, totals...)
	}
	p.prose(plain, "", strings.Join(totals, ", ")+". Nothing was proved: `asbefore verify` does that.")
	_, err := io.WriteString(w, p.String())
	return err
}

// admission gives one line to the back ends that answer alike.
func (p *page) admission(admission result.Admission) {
	p.line(bold, fmt.Sprintf("%s  %s:%d", admission.Name, admission.Path, admission.Line))
	var answers []string
	givers, tones := map[string][]string{}, map[string]color{}
	for _, answer := range admission.Backends {
		text, tone := "admitted", green
		if !answer.Admits {
			text, tone = "not admitted: "+answer.Reason, yellow
		} else if answer.Ignores != nil {
			text += ", but no sidecar has " + strings.Join(answer.Ignores, ", ") + " for it"
		}
		if givers[text] == nil {
			answers = append(answers, text)
		}
		givers[text] = append(givers[text], answer.Backend)
		tones[text] = tone
	}
	for _, text := range answers {
		p.prose(tones[text], "  "+strings.Join(givers[text], ", ")+": ", text)
	}
}

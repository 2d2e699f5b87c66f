package reports

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/olekukonko/tablewriter/tw"

	"asbefore/internal/result"
)

const (
	// fullDetail is how many results of one verdict are shown in full. A counterexample for each cause always is.
	fullDetail = 5
	// manyIdentical is how many identical callables are named, before they are only counted.
	manyIdentical = 40
)

var verdictColors = map[result.Verdict]color{
	result.Counterexample: red, result.Inconclusive: yellow, result.Unsupported: yellow, result.Proved: green,
}

// Text writes the report for a terminal: differences first, and the summary last, where it stays on the screen.
func Text(w io.Writer, report *result.Report, style Style) error {
	p := newPage(style)
	p.verifies = verifies(report)
	p.line(bold, title(report))
	o := arrange(report)
	for _, d := range o.Differences {
		p.difference(d)
	}
	for _, verdict := range []result.Verdict{result.Inconclusive, result.Unsupported} {
		p.results(verdict, slices.DeleteFunc(slices.Clone(o.Undecided), func(r result.Result) bool { return r.Verdict != verdict }))
	}
	p.allowed(o.Allowed)
	p.results(result.Proved, o.Proved)
	if len(o.Identical) > manyIdentical && !p.Verbose {
		p.heading(green, fmt.Sprintf("proved: identical (%d); --verbose names them", len(o.Identical)))
	} else {
		p.names(green, "proved: identical in all that can be observed", callables(o.Identical))
	}
	p.names(plain, "added, or private with a new signature; no verdict", report.Added)
	p.names(plain, "private, and removed or with a new signature; no verdict", report.Removed)
	p.settings(report.Settings)
	p.release(report.Release)
	p.summary(report)
	_, err := io.WriteString(w, withoutCommands(p.String(), false))
	return err
}

func callables(results []result.Result) []result.Callable {
	var all []result.Callable
	for _, r := range results {
		all = append(all, result.Callable{Path: r.Path, Name: r.Name, Line: r.Line})
	}
	return all
}

// difference writes a counterexample in full, and names the others with its cause.
func (p *page) difference(d difference) {
	p.detail(d.Lead)
	if p.Verbose {
		for _, r := range d.Callers {
			p.detail(r)
		}
	} else if len(d.Callers) > 0 {
		p.gap()
		p.prose(red, "", fmt.Sprintf("These reach %s, and differ too; --verbose shows their witnesses:", causeOf(d.Lead)))
		p.byFile(callables(d.Callers), "  ")
	}
}

func (p *page) allowed(results []result.Result) {
	if len(results) > 0 && !p.Verbose {
		p.heading(plain, fmt.Sprintf("allowed (%d); --verbose shows each in full", len(results)))
	}
	for _, r := range results {
		if p.Verbose {
			p.detail(r)
		} else {
			p.prose(plain, "", fmt.Sprintf("%s (%s): %s", r.ID(), r.Verdict, r.Allowed))
		}
	}
}

func (p *page) settings(altered []result.Setting) {
	if len(altered) > 0 {
		p.heading(yellow, "settings that this change alters")
	}
	for _, s := range altered {
		p.prose(plain, "", fmt.Sprintf("%s: %s → %s", s.Key, orUnset(s.Old), orUnset(s.New)))
	}
}

// results writes those of one verdict: in full if they are few, and otherwise grouped by what they have to say.
func (p *page) results(verdict result.Verdict, results []result.Result) {
	var brief []result.Result
	for _, r := range results {
		if p.Verbose || len(results) <= fullDetail || len(r.Caveats) > 0 || r.Contract != nil {
			p.detail(r)
		} else {
			brief = append(brief, r)
		}
	}
	if len(brief) == 0 {
		return
	}
	p.heading(verdictColors[verdict], fmt.Sprintf("%s (%d); --verbose shows each in full", verdict, len(brief)))
	for i, group := range groupBy(brief, gist) {
		if i > 0 {
			p.gap()
		}
		p.prose(bold, "", gist(group[0]))
		if verdict != result.Proved {
			p.byFile(callables(group), "  ")
			continue
		}
		for _, r := range group { // a proof means little without its domain
			p.prose(plain, "  ", fmt.Sprintf("%s: %s(%s)", r.Path, r.Name, r.Domain))
		}
	}
}

// gist is what a result says when there is no room for more.
func gist(r result.Result) string {
	switch {
	case r.Proof != nil && len(r.Proof.Assumptions) > 0:
		return fmt.Sprintf("by %s, assuming: %s", r.Proof.Brief(), strings.Join(r.Proof.Assumptions, "; "))
	case r.Proof != nil:
		return "by " + r.Proof.Brief()
	case r.ProvedWhen != "":
		return "proved when " + r.ProvedWhen
	}
	return r.Reason
}

func (p *page) names(c color, title string, all []result.Callable) {
	if len(all) > 0 {
		p.heading(c, fmt.Sprintf("%s (%d)", title, len(all)))
		p.byFile(all, "")
	}
}

func (p *page) byFile(all []result.Callable, indent string) {
	for _, file := range groupBy(all, func(c result.Callable) string { return c.Path }) {
		var names []string
		for _, c := range file {
			names = append(names, c.Name)
		}
		list := strings.Join(names, ", ")
		if whole := indent + file[0].Path + ": " + list; len(whole) <= p.Width {
			p.line(plain, whole)
			continue
		}
		p.line(plain, indent+file[0].Path+":")
		p.prose(plain, indent+"  ", list)
	}
}

func (p *page) summary(report *result.Report) {
	p.gap()
	open := report.Open()
	if len(open.Results) > 0 {
		p.countsByFile(open)
	}
	for _, note := range report.Notes {
		p.prose(yellow, "note: ", note)
	}
	var counts []string
	worst := green
	for _, verdict := range result.Verdicts {
		if count := open.Count(verdict); count > 0 {
			if counts == nil {
				worst = verdictColors[verdict]
			}
			counts = append(counts, fmt.Sprintf("%d %s", count, verdict))
			if verdict == result.Counterexample {
				counts[0] = plural(count, string(verdict))
			}
		}
	}
	if report.Release.Breaks() {
		counts, worst = append(counts, plural(len(report.Release.Breakages), "breakage")), red
	}
	if allowed := len(report.Results) - len(open.Results); allowed > 0 {
		counts = append(counts, fmt.Sprintf("%d allowed", allowed))
	}
	setting := fmt.Sprintf("%.1f s, Python %s", report.Seconds, report.Python)
	if report.Sandbox != "" {
		setting += ", sandbox: " + report.Sandbox
	}
	p.line(worst, fmt.Sprintf("%s (%s)", cmp.Or(strings.Join(counts, ", "), "No selected callable is affected"), setting))
}

func (p *page) countsByFile(report *result.Report) {
	row := func(title string, results []result.Result) []string {
		cells := []string{title}
		for _, verdict := range result.Verdicts {
			count := (&result.Report{Results: results}).Count(verdict)
			cells = append(cells, strings.TrimPrefix(strconv.Itoa(count), "0"))
		}
		return cells
	}
	header := []string{"file"}
	for _, verdict := range result.Verdicts {
		header = append(header, string(verdict))
	}
	var rows [][]string
	for _, file := range groupBy(report.Results, func(r result.Result) string { return r.Path }) {
		rows = append(rows, row(file[0].Path, file))
	}
	slices.SortFunc(rows, slices.Compare)
	var total []string
	if len(rows) > 1 {
		total = row("total", report.Results)
	}
	p.table(header, rows, total, tw.AlignRight)
}

package reports

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"asbefore/internal/result"
)

const (
	// few is how many entries of a list get a line each. A longer list is grouped or counted.
	few = 5
	// fullDifferences is how many differences are shown in full. The rest are named.
	fullDifferences = 10
	// screen is how many lines may follow the headline before it is repeated at the end.
	screen = 40
)

var verdictColors = map[result.Verdict]color{
	result.Counterexample: red, result.Inconclusive: yellow, result.Unsupported: yellow, result.Proved: green,
}

// Text writes the report for a terminal.
func Text(w io.Writer, report *result.Report, style Style) error {
	p := newPage(style)
	p.verifies = verifies(report)
	if p.verifies {
		p.verification(report)
	} else {
		p.comparison(report)
	}
	_, err := io.WriteString(w, withoutCommands(p.String(), false))
	return err
}

func (p *page) comparison(report *result.Report) {
	o := arrange(report)
	p.line(bold, headline(report, o))
	p.differences(o.Differences)
	// A lone result is shown in full, since it is all that the user asked about.
	if p.Verbose || len(report.Results) == 1 {
		p.restInFull(report, o)
	} else {
		p.unexamined(obstacles(report, o))
		p.oneLineEach(yellow, standingTitles[result.Tested], o.standing(result.Tested), func(r result.Result) string {
			return tested(r, asItIs)
		})
		for _, intent := range intents {
			p.oneLineEach(plain, intentWords[intent].title, leads(withIntent(o.Meant, intent)), meantBriefly)
		}
		p.harmless(o)
	}
	p.growths(o)
	p.inert(report.Inert)
	p.settings(report.Settings)
	p.release(report.Release)
	p.gap()
	p.fact("", withoutTicks(gateAdvice(report, o)))
	for _, note := range report.AllNotes() {
		p.prose(yellow, "note: ", note)
	}
	if ran := testsRun(report.Tests, asItIs); ran != "" {
		p.line(faint, ran)
	}
	p.line(faint, fmt.Sprintf("%s (%s)", title(report), circumstances(report)))
	if strings.Count(p.String(), "\n") > screen {
		p.line(bold, headline(report, o))
	}
}

func circumstances(report *result.Report) string {
	text := fmt.Sprintf("%.1f s, Python %s", report.Seconds, pythons(report, asItIs))
	if report.Sandbox != "" {
		text += ", sandbox: " + report.Sandbox
	}
	return text
}

func (p *page) differences(all []difference) {
	for i, d := range all {
		if i == fullDifferences && !p.Verbose {
			p.heading(red, plural(len(all)-i, "more difference")+"; --verbose shows each in full")
			p.byFile(leads(all[i:]), "", namesInALine)
			return
		}
		p.detail(d.Lead, [2]string{"shows in: ", p.some(callerNames(d), few)})
	}
}

func (p *page) restInFull(report *result.Report, o outline) {
	for _, b := range obstacles(report, o) {
		for _, r := range b.Results {
			p.detail(r, [2]string{"what to do: ", b.Why + ". " + withoutTicks(b.Remedy)})
		}
	}
	for _, r := range o.standing(result.Tested) {
		p.detail(r)
	}
	p.differences(o.Meant)
	undecided := o.standing(result.Conditional, result.SafeInItself)
	for _, r := range slices.Concat(undecided, o.Allowed, o.Proved, o.Identical) {
		p.detail(r)
	}
}

func (p *page) unexamined(all []obstacle) {
	for i, b := range all {
		if i == 0 {
			p.heading(yellow, standingTitles[result.Unexamined])
		}
		p.prose(bold, "", b.Why+". "+withoutTicks(b.Remedy))
		if len(b.Results) > few {
			p.byFile(b.Results, "  ", 2*few)
			continue
		}
		for _, r := range b.Results {
			p.entry("  ", r, r.Reason)
		}
	}
}

// harmless writes the results that need no action. It adds a witness for each proof whose versions differ
// outside its domain.
func (p *page) harmless(o outline) {
	names := func(ids []string) string { return shortList(ids, asItIs, 3) }
	conditional := o.standing(result.Conditional)
	title := standingTitles[result.Conditional]
	if slices.ContainsFunc(conditional, guessesTypes) {
		title += "; --assume adopts types"
	}
	p.oneLineEach(plain, title, conditional, func(r result.Result) string {
		return when(r.ProvedWhen, proviso(r, names))
	})
	safe := o.standing(result.SafeInItself)
	if len(safe) > 0 {
		p.heading(green, standingTitles[result.SafeInItself])
		for _, group := range byProviso(firstN(safe, namesInALine)) {
			p.prose(plain, "", "proved, "+proviso(group[0], names)+":")
			p.byFile(group, "  ", namesInALine)
		}
		p.more("", len(safe)-namesInALine)
	}
	p.oneLineEach(plain, "allowed", o.Allowed, func(r result.Result) string { return r.Allowed })
	proved := slices.Concat(o.Proved, o.Identical)
	p.oneLineEach(green, "proved", proved, func(r result.Result) string {
		switch {
		case r.Proof != nil && r.Proof.By == result.Identical:
			return result.Identical
		case r.Domain != "":
			return "for all " + r.Domain
		}
		return r.Reason
	})
	if made := assumptions(proved); len(made) > 0 && len(proved) <= few {
		p.prose(faint, "assuming: ", strings.Join(made, "; "))
	}
	caveats := only(slices.Concat(o.Undecided, o.Proved), func(r result.Result) bool { return len(r.Caveats) > 0 })
	for _, r := range firstN(caveats, few) {
		p.heading(yellow, "differs outside its domain: "+place(r))
		p.fact("domain: ", r.Domain)
		p.witness(r.Caveats[0], "")
	}
	p.more("# ", len(caveats)-few)
}

// oneLineEach writes the first few results, and counts the rest.
func (p *page) oneLineEach(c color, title string, results []result.Result, say func(result.Result) string) {
	if len(results) == 0 {
		return
	}
	p.heading(c, title)
	for _, r := range firstN(results, few) {
		p.entry("", r, say(r))
	}
	p.more("", len(results)-few)
}

// more counts what a list leaves out, if anything.
func (p *page) more(indent string, left int) {
	if left > 0 {
		p.line(faint, fmt.Sprintf("%sand %d more; --verbose shows them", indent, left))
	}
}

func (p *page) entry(indent string, r result.Result, text string) {
	p.hanging(indent, place(r)+"  ", clip(text, longText))
	if r.Standing() == result.Unexamined && r.Allowed == "" && len(r.Notes) > 0 {
		p.prose(faint, indent+"    note: ", clip(r.Notes[0], longText))
	}
}

// place names a result, and says where it is.
func place(r result.Result) string {
	switch r.Name {
	case result.FileEdit:
		return r.Path
	case result.UpgradeEdit:
		return r.Versions.Title(r.Path)
	}
	return fmt.Sprintf("%s  %s:%d", r.Name, r.Path, r.Line)
}

func (p *page) inert(all []result.Inert) {
	if len(all) == 0 {
		return
	}
	p.heading(faint, "inert")
	if !p.Verbose {
		counted := func(group []result.Inert) string { return fmt.Sprintf("%s (%d)", group[0].Why, len(group)) }
		p.prose(plain, "", strings.Join(mapped(byWhy(all), counted), "; "))
		return
	}
	for _, group := range byWhy(all) {
		p.hanging("", group[0].Why+": ", strings.Join(mapped(group, inertName), ", "))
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

// byFile names results with a line for each file, up to the most files and the most names in each.
func (p *page) byFile(all []result.Result, indent string, most int) {
	left := len(all)
	for i, file := range byPath(all) {
		if i == most {
			p.more(indent, left)
			return
		}
		left -= len(file)
		list := p.some(mapped(file, func(r result.Result) string { return r.Name }), most)
		switch whole := indent + file[0].Path + ": " + list; {
		case list == result.FileEdit || list == result.UpgradeEdit:
			p.line(plain, indent+place(file[0]))
		case len(whole) <= p.Width:
			p.line(plain, whole)
		default:
			p.line(plain, indent+file[0].Path+":")
			p.prose(plain, indent+"  ", list)
		}
	}
}

package reports

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/olekukonko/tablewriter/tw"

	"asbefore/internal/result"
)

// verification writes a report on contracts: counterexamples first, and the summary last, where it
// stays on the screen.
func (p *page) verification(report *result.Report) {
	p.line(bold, title(report))
	results := arrange(report).results()
	for _, verdict := range result.Verdicts {
		p.results(verdict, only(results, func(r result.Result) bool { return r.Verdict == verdict }))
	}
	p.summary(report)
}

// results writes those of one verdict: in full if they are few, and otherwise grouped by what they have to say.
func (p *page) results(verdict result.Verdict, results []result.Result) {
	var brief []result.Result
	for _, r := range results {
		if p.Verbose || len(results) <= few || verdict == result.Counterexample || r.Contract != nil {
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
			p.byFile(group, "  ", math.MaxInt)
			continue
		}
		for _, r := range group { // a proof means little without its domain
			p.prose(plain, "  ", fmt.Sprintf("%s: %s(%s)", r.Path, r.Name, r.Domain))
		}
	}
}

// gist is the one line by which results are grouped when they are too many to show in full.
func gist(r result.Result) string {
	switch {
	case r.Proof != nil && len(r.Proof.Assumptions) > 0:
		return fmt.Sprintf("by %s, assuming: %s", r.Proof.Brief(), strings.Join(r.Proof.Assumptions, "; "))
	case r.Proof != nil:
		return "by " + r.Proof.Brief()
	}
	return r.Reason
}

func (p *page) summary(report *result.Report) {
	p.gap()
	if len(report.Results) > 0 {
		p.countsByFile(report)
	}
	for _, note := range report.AllNotes() {
		p.prose(yellow, "note: ", note)
	}
	var counts []string
	worst := green
	for _, verdict := range result.Verdicts {
		if count := report.Count(verdict); count > 0 {
			if counts == nil {
				worst = verdictColors[verdict]
			}
			counts = append(counts, fmt.Sprintf("%d %s", count, verdict))
			if verdict == result.Counterexample {
				counts[0] = plural(count, string(verdict))
			}
		}
	}
	p.line(worst, fmt.Sprintf("%s (%s)", cmp.Or(strings.Join(counts, ", "), "No callable is selected"),
		circumstances(report)))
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
	for _, file := range byPath(report.Results) {
		rows = append(rows, row(file[0].Path, file))
	}
	slices.SortFunc(rows, slices.Compare)
	var total []string
	if len(rows) > 1 {
		total = row("total", report.Results)
	}
	p.table(header, rows, total, tw.AlignRight)
}

// verificationParts are those of a comment on contracts.
func verificationParts(report *result.Report, o outline, files *testFolds) []commentPart {
	undecided := func(r result.Result) string { return undecidedEntry(r, true) }
	return []commentPart{
		{noun: "counterexample", entries: differenceEntries(o.Differences, files),
			frame: firstOpen(few, "counterexample")},
		{noun: "note", entries: mapped(report.Notes, noteEntry), frame: allOpen("Notes")},
		{noun: "undecided result", entries: mapped(o.Undecided, undecided),
			frame: folded(fmt.Sprintf("%d undecided: no counterexample found, and no proof", len(o.Undecided)), "")},
		{noun: "proof", entries: mapped(o.Proved, proofEntry),
			frame: folded(fmt.Sprintf("%d proved", len(o.Proved)), "")},
	}
}

func proofEntry(r result.Result) string {
	proof := cmp.Or(r.Proof, &result.Proof{})
	return bullet(located(r)+": by "+prose(proof.Brief()), append(contractFacts(r),
		[2]string{"For all", codeSpan(r.Domain)},
		[2]string{"Assuming:", strings.Join(mapped(proof.Assumptions, prose), "; ")},
		caveatFact(r))...)
}

package reports

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"asbefore/internal/result"
)

// Difftest writes each callable that disagrees or is untested, and then the totals.
func Difftest(w io.Writer, report *result.Difftest, style Style) error {
	p := newPage(style)
	agreed, skipped := 0, 0
	for _, check := range report.Checks {
		agreed += check.Agreed
		for _, n := range check.Skipped {
			skipped += n
		}
		if check.Status != result.Agrees || style.Verbose {
			p.check(check)
		}
	}
	callables := fmt.Sprintf("Callables: %d agree, %d disagree, %d untested.",
		report.Count(result.Agrees), report.Count(result.Disagrees), report.Count(result.Untested))
	runs := fmt.Sprintf("Runs: %d agreed, %d skipped.", agreed, skipped)
	p.prose(plain, "", fmt.Sprintf("%s %s Python %s, seed %d.", callables, runs, report.Python, report.Seed))
	if report.Count(result.Disagrees) > 0 {
		p.prose(red, "", "A disagreement is a bug in asbefore. Please report it, "+
			"and trust no proof of that callable or its callers.")
	}
	_, err := io.WriteString(w, p.String())
	return err
}

func (p *page) check(check result.Check) {
	tone := map[result.Status]color{result.Agrees: green, result.Disagrees: red, result.Untested: yellow}[check.Status]
	p.line(tone, fmt.Sprintf("%s: %s  %s:%d", check.Status, check.Name, check.Path, check.Line))
	if d := check.Disagreement; d != nil {
		p.line(plain, "  input    "+d.Input)
		p.line(plain, "  differs  "+d.What)
		p.line(plain, "  Python   "+d.Python)
		p.line(plain, "  IR       "+d.IR)
	} else if check.Agreed > 0 {
		p.line(plain, fmt.Sprintf("  %d agreed", check.Agreed))
	}
	for _, why := range slices.Sorted(maps.Keys(check.Skipped)) {
		p.prose(plain, "  ", fmt.Sprintf("%d skipped: %s", check.Skipped[why], why))
	}
	if check.Reason != "" {
		p.prose(plain, "  ", check.Reason)
	}
	p.line(plain, "")
}

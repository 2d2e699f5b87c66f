package reports

import (
	"fmt"
	"strings"

	"asbefore/internal/result"
)

// growing returns the results whose steps grow at a higher order, whatever their verdict.
func (o outline) growing() []result.Result {
	return only(o.results(), func(r result.Result) bool { return r.Growth != nil })
}

func growthReason(g *result.Growth) string {
	return fmt.Sprintf("the count of steps was %s, and is now %s", g.Old.Order, g.New.Order)
}

// growthText is the call to paste, with the counts in comments.
func growthText(g *result.Growth) string {
	row := func(label string, numbers []int) string {
		cells := mapped(numbers, func(n int) string { return fmt.Sprintf("%8d", n) })
		return "\n# " + label + strings.Join(cells, " ")
	}
	code := strings.Join(mapped(strings.Split(strings.TrimSpace(g.Setup+"\n"+g.Code), "\n"), Line), "\n")
	if len(code) > longWitness {
		code = "# This example is too long to show. It is in the JSON report."
	}
	return code + row("size:     ", g.Sizes) + row("old steps:", g.Old.Counts) + row("new steps:", g.New.Counts)
}

func (p *page) growths(o outline) {
	all := o.growing()
	for i, r := range all {
		if i == few && !p.Verbose {
			p.more("# ", len(all)-few)
			return
		}
		p.heading(yellow, "caveat on cost: "+place(r))
		p.fact("", growthReason(r.Growth))
		p.gap()
		for line := range strings.SplitSeq(growthText(r.Growth), "\n") {
			p.line(plain, line)
		}
	}
}

func growthEntry(r result.Result) string {
	title := "#### Caveat on the cost of " + located(r) + ": " + prose(growthReason(r.Growth))
	return paragraphs(title, codeBlock("python", growthText(r.Growth)))
}

func growthFindings(o outline) (all []finding) {
	for _, r := range o.growing() {
		reason, call := growthReason(r.Growth), growthText(r.Growth)
		all = append(all, finding{rule: ruleGrowth, Callable: callableOf(r), reason: reason, witness: call})
	}
	return all
}

package reports

import (
	"slices"
	"strconv"
	"strings"

	"asbefore/internal/result"
)

// longValue is how many characters of an observed value are shown, unless the style is verbose.
const longValue = 400

// shownWitnesses is how many witnesses of one difference are shown, unless the style is verbose.
const shownWitnesses = 2

// detail writes all that is known of one result, with any further facts, each a label and its text.
func (p *page) detail(r result.Result, further ...[2]string) {
	stands := standingTitle(r)
	if p.verifies {
		stands = string(r.Verdict)
	}
	p.heading(verdictColors[r.Verdict], stands+": "+place(r))
	p.fact("", r.Reason)
	p.fact("allowed: ", r.Allowed)
	p.fact("cause: ", r.Cause)
	for _, c := range clauses(r) {
		p.fact(c.Kind+": ", c.Text)
	}
	if r.Verdict != result.Counterexample || p.verifies {
		p.fact("domain: ", r.Domain)
	}
	if r.Proof != nil {
		for _, assumption := range r.Proof.Assumptions {
			p.fact("assumes: ", assumption)
		}
		if p.verifies && len(r.Proof.Assumptions) == 0 {
			p.fact("assumes: ", "nothing more")
		}
	}
	p.obligations(r)
	p.missing(r.Missing)
	if guessesTypes(r) {
		p.fact("proved when: ", r.ProvedWhen+" (--assume adopts these types)")
	} else {
		p.fact("proved when: ", r.ProvedWhen)
	}
	p.fact("proved: ", proviso(r, allNames))
	p.fact("depends on: ", strings.Join(r.DependsOn, ", "))
	if r.Verdict == result.Inconclusive || r.Verdict == result.Unsupported {
		p.fact("search: ", searched(r, p.verifies))
	}
	for _, note := range r.Notes {
		p.fact("note: ", note)
	}
	for _, fact := range further {
		p.fact(fact[0], fact[1])
	}
	p.witnesses(r)
	for _, w := range r.Caveats {
		p.witness(w, "# Caveat: the versions differ on this input, which is outside the domain.")
	}
	if !p.verifies {
		p.changedLines(r)
	}
}

func (p *page) witnesses(r result.Result) {
	all := witnessesOf(r)
	shown := all
	if !p.Verbose && !p.verifies {
		shown = openWitnesses(r)
	}
	for _, w := range shown {
		p.witness(w, "")
		if w.Test != nil && p.Verbose {
			p.testFile(w.Test)
		}
	}
	var rest []string
	if !p.Verbose && slices.ContainsFunc(shown, func(w result.Witness) bool { return w.Test != nil }) {
		rest = append(rest, "the whole test")
	}
	if hidden := all[len(shown):]; len(hidden) > 0 {
		rest = append(rest, moreExamples(r, hidden))
	}
	if rest != nil {
		p.gap()
		p.line(faint, "# --verbose shows "+strings.Join(rest, " and "))
	}
}

// witnessesOf returns each witness once: first those that nothing accounts for, and then the most readable.
func witnessesOf(r result.Result) []result.Witness {
	all := r.Witnesses
	if first := r.Witness; first != nil {
		isOther := func(w result.Witness) bool {
			return w.Code != first.Code || w.Old != first.Old || w.New != first.New
		}
		all = append([]result.Witness{*first}, only(all, isOther)...)
	}
	return withFirst(all, unexplained)
}

// openWitnesses returns the first one or two of witnessesOf. One that looks meant never shows beside one that does not.
func openWitnesses(r result.Result) []result.Witness {
	all := witnessesOf(r)
	if open := only(all, unexplained); len(open) > 0 {
		all = open
	}
	return firstN(all, shownWitnesses)
}

// foldedExamples returns the witnesses that follow openWitnesses.
func foldedExamples(r result.Result) []result.Witness { return witnessesOf(r)[len(openWitnesses(r)):] }

func (p *page) fact(label, text string) {
	if text != "" {
		p.prose(plain, label, text)
	}
}

func searched(r result.Result, verifies bool) string {
	if r.Agreed == 0 {
		return ""
	}
	text, line := plural(r.Agreed, "input")+" agreed", "changed line"
	if verifies {
		text, line = plural(r.Agreed, "input")+" met the contract", "line"
	} else if r.Name == result.ModuleEdit {
		text = "both versions import alike"
	}
	if len(r.Unreached) == 1 {
		text += "; none reached " + line + " " + spans(r.Unreached)
	} else if len(r.Unreached) > 1 {
		text += "; none reached " + line + "s " + spans(r.Unreached)
	}
	return text
}

// tested says which inputs ran. For a module it also says what was edited, marked up with quote.
func tested(r result.Result, quote func(string) string) string {
	if r.Name == result.ModuleEdit || r.Name == result.UpgradeEdit {
		return searched(r, false) + ", but " + quote(r.Reason)
	}
	return clip(searched(r, false), longText)
}

// spans writes 3, 4, 5, 9 as "3-5, 9".
func spans(lines []int) string {
	var parts []string
	for i := 0; i < len(lines); i++ {
		part := strconv.Itoa(lines[i])
		first := i
		for i+1 < len(lines) && lines[i+1] == lines[i]+1 {
			i++
		}
		if i > first {
			part += "-" + strconv.Itoa(lines[i])
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}

// witness writes a paragraph of Python, unindented so that it can be pasted whole.
func (p *page) witness(w result.Witness, comment string) {
	p.gap()
	if w.Test != nil {
		w.Setup = "# Lines from the test " + clip(w.Test.Path, longText)
	}
	for _, line := range []string{comment, w.Setup} {
		if line != "" {
			p.line(faint, line)
		}
	}
	for line := range strings.SplitSeq(strings.TrimRight(w.Code, "\n"), "\n") {
		p.line(bold, line)
	}
	if w.Outcome != "" {
		p.breach(w.Breach)
		return
	}
	old, new := w.Old, w.New
	if !p.Verbose {
		old, new = fromTheDifference([]rune(old), []rune(new))
	}
	p.observed(red, "# old: ", old)
	p.observed(green, "# new: ", new)
	if len(w.Upgrades) > 0 {
		p.line(faint, "# "+fromUpgrades(w))
	}
	if why := whyMeant(w); why != "" {
		p.line(faint, "# "+why)
	}
}

// fromTheDifference drops most of a long start that two values share.
func fromTheDifference(old, new []rune) (string, string) {
	shared := 0
	for shared < min(len(old), len(new)) && old[shared] == new[shared] {
		shared++
	}
	if shared < longValue/2 {
		return string(old), string(new)
	}
	const context = 40
	return "…" + string(old[shared-context:]), "…" + string(new[shared-context:])
}

func (p *page) observed(c color, label, text string) {
	if characters := []rune(text); len(characters) > longValue && !p.Verbose {
		text = string(characters[:longValue]) + "…"
	}
	for line := range strings.SplitSeq(text, "\n") {
		p.line(c, label+line)
		label = "#" + strings.Repeat(" ", len(label)-1)
	}
}

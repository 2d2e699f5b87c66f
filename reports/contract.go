package reports

import (
	"fmt"
	"slices"
	"strings"

	"asbefore/internal/result"
)

// clause is one line of a contract.
type clause struct{ Kind, Text string }

// clauses lists a result's contract. An empty one still claims that the callable finishes, so that is listed.
func clauses(r result.Result) (all []clause) {
	if r.Contract == nil {
		return nil
	}
	for _, text := range r.Contract.Requires {
		all = append(all, clause{"requires", text})
	}
	for _, text := range r.Contract.Ensures {
		all = append(all, clause{"ensures", text})
	}
	if r.Contract.Cost != "" {
		all = append(all, clause{"cost", r.Contract.Cost})
	}
	if all == nil {
		all = []clause{{"contract", "no clauses, so only that it finishes without an exception"}}
	}
	if r.Contract.Width != 0 {
		all = append(all, clause{"width", fmt.Sprint(r.Contract.Width, " bits")})
	}
	return all
}

// failure says which obligation failed and why. It marks up the user's clause with code, and the rest with words.
func failure(o result.Obligation, code, words func(string) string) string {
	text := words(o.Kind)
	if o.Clause != "" {
		text += " " + code(o.Clause)
	}
	switch {
	case o.ClauseLine > 0 && o.ClausePath != o.Path:
		text += " (" + code(fmt.Sprintf("%s:%d", o.ClausePath, o.ClauseLine)) + ")"
	case o.ClauseLine > 0 && o.ClauseLine != o.Line:
		text += fmt.Sprintf(" (line %d)", o.ClauseLine)
	}
	if o.Why != "" {
		text += ": " + words(o.Why)
	}
	return text
}

func asItIs(text string) string { return text }

func plainFailure(o result.Obligation) string { return failure(o, asItIs, asItIs) }

// failureLabel tells an obligation that a run broke from one that only lacks a proof.
func failureLabel(r result.Result) string {
	if r.Witness != nil && r.Witness.Outcome != "" {
		return "fails"
	}
	return "unproved"
}

// statement returns a line of a result's source, or "" if the obligation is elsewhere.
func statement(r result.Result, o result.Obligation) string {
	lines := strings.Split(r.NewSource.Text, "\n")
	if at := o.Line - r.NewSource.Line; o.Path == r.Path && at >= 0 && at < len(lines) {
		return strings.TrimSpace(lines[at])
	}
	return ""
}

func (p *page) obligations(r result.Result) {
	label := failureLabel(r) + ": "
	for _, o := range r.Obligations {
		p.prose(verdictColors[r.Verdict], label, plainFailure(o))
		p.line(plain, fmt.Sprintf("%*sat %s:%d  %s", len(label), "", o.Path, o.Line, statement(r, o)))
	}
}

// missing writes what a proof lacked, and below it each line that can be pasted.
func (p *page) missing(m *result.Missing) {
	if m == nil {
		return
	}
	p.prose(bold, "missing: ", m.Text)
	for _, line := range toPaste(m) {
		p.line(plain, "    "+line)
	}
}

func toPaste(m *result.Missing) []string {
	return only([]string{m.Types, m.Clause}, func(line string) bool { return line != "" })
}

// breach writes, as comments, what a witness gave and the path that it took.
func (p *page) breach(b result.Breach) {
	p.observed(red, "# outcome: ", b.Outcome)
	for _, o := range b.Violates {
		p.line(red, fmt.Sprintf("# breaks:  %s, at line %d", strings.TrimSpace(o.Kind+" "+o.Clause), o.Line))
	}
	if len(b.Path) > 0 {
		p.line(faint, "# path:")
	}
	for _, line := range pathLines(b, p.Verbose) {
		p.line(faint, "# "+line)
	}
}

// contractFacts are a result's clauses and failed obligations, for a bullet.
func contractFacts(r result.Result) (facts [][2]string) {
	for _, c := range clauses(r) {
		text := codeSpan(c.Text)
		if c.Kind == "contract" {
			text = c.Text
		}
		facts = append(facts, [2]string{capital(c.Kind) + ":", text})
	}
	for _, o := range firstN(r.Obligations, foldedWitnesses) {
		label := capital(failureLabel(r)) + " at " + codeSpan(fmt.Sprintf("%s:%d", o.Path, o.Line)) + ":"
		facts = append(facts, [2]string{label, failure(o, codeSpan, prose)})
	}
	if left := len(r.Obligations) - foldedWitnesses; left > 0 {
		facts = append(facts, [2]string{"And", plural(left, "more obligation") + ", in the JSON report"})
	}
	if m := r.Missing; m != nil {
		parts := append([]string{prose(m.Text) + "."}, mapped(toPaste(m), codeSpan)...)
		facts = append(facts, [2]string{"Missing:", strings.Join(parts, " ")})
	}
	return facts
}

// sourceLine is a line of a callable, for a listing that marks those at which an obligation failed.
type sourceLine struct {
	Number int
	Failed bool
	Tokens []token
}

func listing(r result.Result) (lines []sourceLine) {
	if r.NewSource.Text == "" {
		return nil
	}
	for i, tokens := range highlight(strings.TrimSuffix(r.NewSource.Text, "\n")) {
		number := r.NewSource.Line + i
		here := func(o result.Obligation) bool { return o.Path == r.Path && o.Line == number }
		failed := slices.ContainsFunc(r.Obligations, here)
		lines = append(lines, sourceLine{number, failed, tokens})
	}
	return lines
}

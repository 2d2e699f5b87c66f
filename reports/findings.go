package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"asbefore/internal/result"
)

// rule is a kind of finding. Its level is a word that SARIF knows.
type rule struct {
	id, level, title, help string
}

var (
	ruleCounterexample = rule{string(result.Counterexample), "error", "Behaves differently",
		"The snippet ran on both versions and showed a difference. Paste it under each to see it. If the change is intended, record it with asbefore allow."}
	ruleBreakage = rule{"breakage", "error", "Breaks the public interface",
		"Code that uses the old version's public names may no longer run. Restore the name or the signature, or make this a major release."}
	ruleInconclusive = rule{string(result.Inconclusive), "warning", "Neither proved nor refuted",
		"There is no proof that the edit behaves as before. The message says whether its lines were run, and what to do."}
	ruleUnsupported = rule{string(result.Unsupported), "warning", "No proof could be attempted",
		"The edit uses something that asbefore does not model. The message says whether its lines were run, and what to do."}
	ruleSetting = rule{"setting", "warning", "A setting of asbefore changed",
		"The compared change alters the settings under which it was checked. Review that like any other change to a check."}

	rules = []rule{ruleCounterexample, ruleBreakage, ruleInconclusive, ruleUnsupported, ruleSetting}

	contractRules = []rule{
		{ruleCounterexample.id, "error", "Breaks its contract",
			"The snippet ran, on an input that meets the types and the preconditions, and broke the clause. Correct the code or the contract."},
		{ruleInconclusive.id, "warning", ruleInconclusive.title,
			"No proof was found, and no counterexample either. An invariant, a measure or a lemma may finish the proof."},
		{ruleUnsupported.id, "warning", ruleUnsupported.title,
			"The code or its contract uses something that asbefore does not model, and no counterexample was found. The message names it."},
	}
)

func rulesOf(report *result.Report) []rule {
	if verifies(report) {
		return contractRules
	}
	return rules
}

// finding is something to point out at a line of a file.
// Proofs are not findings, nor are edits that are safe in themselves.
type finding struct {
	rule rule
	// level and title are the rule's, unless they are set.
	level, title string
	result.Callable
	reason string
	// advice is our own words, with code in backticks. It may be empty.
	advice string
	// contract is the callable's clauses and domain, and obligation tells apart its findings. Both may be empty.
	contract, obligation string
	// witness and allow are Python and a command to paste, and allowed is the reason that the project gave. Each may be empty.
	witness, allow, allowed string
	// callers differ for the same cause.
	callers []result.Result
}

func callableOf(r result.Result) result.Callable {
	return result.Callable{Path: r.Path, Name: r.Name, Line: r.Line}
}

// findings lists them with the most important first.
func findings(report *result.Report, o outline) []finding {
	rules := rulesOf(report)
	of := func(r result.Result, callers []result.Result) []finding {
		f := finding{rule: ruleUnsupported, Callable: result.Callable{Path: r.Path, Name: r.Name, Line: r.Line}, reason: r.Reason, allowed: r.Allowed, callers: callers}
		if i := slices.IndexFunc(rules, func(known rule) bool { return known.id == string(r.Verdict) }); i >= 0 {
			f.rule = rules[i]
		}
		if r.Cause != "" {
			f.reason += "; the cause is the edit to " + r.Cause
		}
		if r.Witness != nil {
			f.witness = witnessText(*r.Witness)
		}
		if r.Allowed == "" && (r.Verdict == result.Counterexample || r.Edited && r.Standing() == result.Unexamined) {
			f.allow = allowCommand(report, r)
		}
		if !verifies(report) && r.Verdict != result.Counterexample && r.Allowed == "" {
			f.stands(report, r)
		}
		if r.Contract != nil {
			lines := mapped(clauses(r), func(c clause) string { return Line(c.Kind + ": " + c.Text) })
			f.contract = strings.Join(append(lines, Line("domain: "+cmp.Or(r.Domain, "no parameters"))), "\n")
		}
		if verifies(report) && len(r.Obligations) > 0 {
			return f.byObligation(r)
		}
		return []finding{f}
	}
	var all []finding
	for _, d := range o.Differences {
		all = append(all, of(d.Lead, d.Callers)...)
	}
	if report.Release != nil {
		for _, b := range report.Release.Breakages {
			if b.Allowed == "" { // otherwise its result is listed as allowed
				all = append(all, finding{rule: ruleBreakage, Callable: result.Callable{Path: b.Path, Name: b.Object, Line: b.Line}, reason: b.Detail})
			}
		}
	}
	for _, s := range report.Settings {
		reason := fmt.Sprintf("was %s, and is now %s", orUnset(s.Old), orUnset(s.New))
		all = append(all, finding{rule: ruleSetting, Callable: result.Callable{Path: "pyproject.toml", Name: s.Key, Line: 1}, reason: reason})
	}
	undecided := o.Undecided
	if !verifies(report) {
		undecided = slices.Concat(o.standing(result.Unexamined), o.standing(result.Tested), o.standing(result.Conditional))
	}
	for _, r := range slices.Concat(undecided, o.Allowed) {
		if r.Standing() < result.SafeInItself {
			all = append(all, of(r, nil)...)
		}
	}
	for i := range all {
		all[i].level, all[i].title = cmp.Or(all[i].level, all[i].rule.level), cmp.Or(all[i].title, all[i].rule.title)
	}
	return all
}

// stands makes the finding say how far an undecided edit got. Only one that was not examined is a warning.
func (f *finding) stands(report *result.Report, r result.Result) {
	stands := standingTitles[r.Standing()]
	f.title, f.level = capital(stands), "note"
	switch r.Standing() {
	case result.Unexamined:
		a := adviceFor(report, r)
		f.level, f.reason, f.advice = "warning", stands+": "+r.Reason, a.Why+". "+a.Remedy
	case result.Tested:
		f.reason = stands + ": " + searched(r, false)
	default:
		f.reason = when(r.ProvedWhen, proviso(r, func(ids []string) string { return shortList(ids, asItIs, few) }))
		f.advice = adoption([]result.Result{r})
	}
}

// subject names what the finding is about.
func (f finding) subject() string {
	if f.Name == result.ModuleEdit || f.Name == result.FileEdit {
		return f.Path
	}
	return f.Name
}

// byObligation returns a finding at the line of each obligation, with the witness that breaks it.
func (f finding) byObligation(r result.Result) (all []finding) {
	for _, o := range r.Obligations {
		f.Path, f.Line, f.reason, f.obligation = o.Path, o.Line, plainFailure(o), o.Kind+" "+o.Clause+" "+statement(r, o)
		for _, w := range slices.Backward(witnessesOf(r)) {
			if slices.Contains(w.Violates, o) {
				f.witness = witnessText(w)
			}
		}
		all = append(all, f)
	}
	return all
}

// text is the finding as plain paragraphs.
func (f finding) text() string {
	blocks := []string{Line(f.subject() + ": " + f.reason)}
	if f.advice != "" {
		blocks = append(blocks, withoutTicks(f.advice))
	}
	if f.contract != "" {
		blocks = append(blocks, f.contract)
	}
	if f.witness != "" {
		blocks = append(blocks, f.witness)
	}
	if len(f.callers) > 0 {
		blocks = append(blocks, "It shows in "+shortList(f.callerIDs(), Line, namesInALine)+".")
	}
	if f.allow != "" {
		blocks = append(blocks, "To accept it as it is: "+f.allow)
	}
	if f.allowed != "" {
		blocks = append(blocks, "Allowed because: "+Line(f.allowed))
	}
	return paragraphs(blocks...)
}

func (f finding) callerIDs() []string {
	return mapped(f.callers, func(r result.Result) string { return r.ID() })
}

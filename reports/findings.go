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
		"The snippet ran on both versions and showed a difference. Paste it under each to see it. " +
			"If the change is intended, record it with asbefore allow. " +
			"Under --fail-on untested, a test that fails before the change and passes after it is enough."}
	ruleBreakage = rule{"breakage", "error", "Breaks the public interface",
		"Code that uses the old version's public names may no longer run. " +
			"Restore the name or the signature, or make this a major release."}
	ruleInconclusive = rule{string(result.Inconclusive), "warning", "Neither proved nor refuted",
		"There is no proof that the edit behaves as before. " +
			"The message says whether its lines were run, and what to do."}
	ruleUnsupported = rule{string(result.Unsupported), "warning", "No proof could be attempted",
		"The edit uses something that asbefore does not model. " +
			"The message says whether its lines were run, and what to do."}
	ruleSetting = rule{"setting", "warning", "A setting of asbefore changed",
		"The compared change alters the settings under which it was checked. " +
			"Review that like any other change to a check."}
	ruleGrowth = rule{"growth", "warning", "Steps grow at a higher order",
		"On ever larger inputs, the new version's counted steps grew at a higher order than the old one's. " +
			"That changes no verdict, and fails no run."}

	rules = []rule{ruleCounterexample, ruleBreakage, ruleInconclusive, ruleUnsupported, ruleSetting, ruleGrowth}

	contractRules = []rule{
		{ruleCounterexample.id, "error", "Breaks its contract",
			"The snippet ran, on an input that meets the types and the preconditions, " +
				"and broke the clause. Correct the code or the contract."},
		{ruleInconclusive.id, "warning", ruleInconclusive.title,
			"No proof was found, and no counterexample either. " +
				"An invariant, a measure or a lemma may finish the proof."},
		{ruleUnsupported.id, "warning", ruleUnsupported.title,
			"The code or its contract uses something that asbefore does not model, " +
				"and no counterexample was found. The message names it."},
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
	// witness is Python to paste, and allow the command that accepts the change. Both may be empty.
	witness, allow string
	// test is the witness's whole file, if it has one that is worth showing.
	test *result.Test
	// allowed is the reason that the project gave, if it has accepted the change.
	allowed string
	// callers differ for the same cause.
	callers []result.Result
}

func callableOf(r result.Result) result.Callable {
	return result.Callable{Path: r.Path, Name: r.Name, Line: r.Line}
}

// findings lists them with the most important first.
func findings(report *result.Report, o outline) []finding {
	var all []finding
	for _, d := range o.Differences {
		all = append(all, resultFindings(report, d.Lead, d.Callers)...)
	}
	all = slices.Concat(all, breakageFindings(report.Release), settingFindings(report.Settings),
		growthFindings(o))
	undecided := o.Undecided
	if !verifies(report) {
		undecided = o.standing(result.Unexamined, result.Tested, result.Conditional)
	}
	add := func(results []result.Result) {
		for _, r := range results {
			if r.Standing() < result.SafeInItself {
				all = append(all, resultFindings(report, r, nil)...)
			}
		}
	}
	add(undecided)
	for _, d := range o.Meant {
		all = append(all, resultFindings(report, d.Lead, d.Callers)...)
	}
	add(o.Allowed)
	for i := range all {
		f := &all[i]
		f.level = cmp.Or(f.level, f.rule.level)
		f.title = cmp.Or(f.title, f.rule.title)
	}
	return all
}

// resultFindings returns one finding or, for a contract, one for each obligation that was not proved.
func resultFindings(report *result.Report, r result.Result, callers []result.Result) []finding {
	f := finding{
		rule: ruleFor(report, r.Verdict), Callable: callableOf(r),
		reason: r.Reason, allowed: r.Allowed, callers: callers,
	}
	if r.Name == result.UpgradeEdit {
		f.placeUpgrade(r)
	}
	if r.Cause != "" {
		f.reason += "; the cause is the edit to " + r.Cause
	}
	if witnesses := witnessesOf(r); len(witnesses) > 0 {
		f.witness = witnessText(witnesses[0])
		if unexplained(witnesses[0]) {
			f.test = witnesses[0].Test
		}
	}
	differs := r.Verdict == result.Counterexample
	unexaminedEdit := r.Edited && r.Standing() == result.Unexamined
	passesAsMeant := r.LooksMeant() && !report.Fails(&r)
	if r.Allowed == "" && (differs || unexaminedEdit) && !passesAsMeant {
		f.allow = allowCommand(report, r)
	}
	if r.LooksMeant() {
		f.title, f.level = capital(standingTitle(r)), "note"
	} else if testIsEnough(report, r) {
		f.advice = adviceAddTest
	}
	if !verifies(report) && !differs && r.Allowed == "" {
		f.describeStanding(report, r)
	}
	if r.Contract != nil {
		lines := mapped(clauses(r), func(c clause) string { return Line(c.Kind + ": " + c.Text) })
		lines = append(lines, Line("domain: "+cmp.Or(r.Domain, "no parameters")))
		f.contract = strings.Join(lines, "\n")
	}
	if verifies(report) && len(r.Obligations) > 0 {
		return f.byObligation(r)
	}
	return []finding{f}
}

func ruleFor(report *result.Report, verdict result.Verdict) rule {
	for _, known := range rulesOf(report) {
		if known.id == string(verdict) {
			return known
		}
	}
	return ruleUnsupported
}

// breakageFindings leaves out those that are allowed, whose results are listed as allowed.
func breakageFindings(release *result.Release) (all []finding) {
	if release == nil {
		return nil
	}
	for _, b := range release.Breakages {
		if b.Allowed == "" {
			at := result.Callable{Path: b.Path, Name: b.Object, Line: b.Line}
			all = append(all, finding{rule: ruleBreakage, Callable: at, reason: b.Detail})
		}
	}
	return all
}

func settingFindings(settings []result.Setting) (all []finding) {
	for _, s := range settings {
		at := result.Callable{Path: "pyproject.toml", Name: s.Key, Line: 1}
		reason := fmt.Sprintf("was %s, and is now %s", orUnset(s.Old), orUnset(s.New))
		all = append(all, finding{rule: ruleSetting, Callable: at, reason: reason})
	}
	return all
}

// describeStanding says how far an undecided edit got. Only one that was not examined is a warning.
func (f *finding) describeStanding(report *result.Report, r result.Result) {
	standing := standingTitles[r.Standing()]
	f.title, f.level = capital(standing), "note"
	switch r.Standing() {
	case result.Unexamined:
		a := adviceFor(report, r)
		f.level = "warning"
		f.reason = standing + ": " + r.Reason
		f.advice = a.Why + ". " + a.Remedy
	case result.Tested:
		f.reason = standing + ": " + searched(r, false)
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
		f.Path, f.Line = o.Path, o.Line
		f.reason = plainFailure(o)
		f.obligation = o.Kind + " " + o.Clause + " " + statement(r, o)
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
	if f.contract != "" {
		blocks = append(blocks, f.contract)
	}
	if f.witness != "" {
		blocks = append(blocks, f.witness)
	}
	if len(f.callers) > 0 {
		blocks = append(blocks, "It shows in "+shortList(f.callerIDs(), Line, namesInALine)+".")
	}
	if f.advice != "" {
		blocks = append(blocks, withoutTicks(f.advice))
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

package reports

import (
	"slices"
	"strings"

	"asbefore/internal/result"
)

// advice says why something was not examined, and what to do about it. Both are our own words, with code in backticks.
type advice struct {
	Why, Remedy string
	// ShowReason means that a result's own reason helps the user. Other reasons say only where a proof stopped.
	ShowReason bool
}

var (
	adviceByCode = map[result.Code]advice{
		result.CodeUnimportable: {"The old version does not import here",
			"Install the project's dependencies, or choose an interpreter that has them with `--python`.", true},
		result.CodeUnreadable: {"Could not be read", "If it needs a later Python, choose one with `--python`.", true},
		result.CodeMalformed:  {"The contract is not all read", "Correct it.", true},
		result.CodeInternal:   {"asbefore failed", "Please report it, with the saved report.", true},
		result.CodeTimeout:    {"Out of time", "Raise `--timeout`.", false},
		result.CodeBudget:     {"The run ended first", "Raise `--budget`, or compare fewer paths.", false},
		result.CodeSignature:  {"May no longer take the same calls", "Check the callers.", true},
		result.CodeGone:       {"Removed", "Check that nothing still uses what was removed.", false},
		result.CodeAdded: {"New, and existing code may pick it up",
			"Check what it overrides, and what finds it by name.", false},
		result.CodeImportTime: {"Importing may have another effect", "Check what uses the changed names.", true},
		result.CodeNotPython:  {"Not Python", "Review by hand what depends on the content.", false},
		result.CodeUpgrade: {"No input ran code that uses the upgrade",
			"Add a test that does, or read its release notes.", true},
		result.CodeNotImported: {"Packages that the project is not seen to import",
			"Check whether it loads them in another way, as plugins or programs.", false},
		result.CodeOtherPython: {"Edited beside a change of Python",
			"Compare the revisions under one Python too, so that their edits can be proved.", false},
	}
	adviceUnreached = advice{"No proof, and no input ran the changed lines",
		"Add a test or a docstring example that runs them, or annotate the parameters: inputs come from those.", false}
	adviceNotRun = advice{"No proof, and no code was run", "Compare without `--no-exec`, so that inputs are tried.",
		false}
)

// obstacle is some results that were not examined, all for one kind of reason.
type obstacle struct {
	advice
	Results []result.Result
}

// adviceOrder puts first what a flag can mend, then the edits to Python, then other files. "" is any other code.
var adviceOrder = []result.Code{
	result.CodeUnimportable, result.CodeUnreadable, result.CodeMalformed, result.CodeInternal, result.CodeBudget,
	result.CodeTimeout, "", result.CodeSignature, result.CodeGone, result.CodeAdded, result.CodeImportTime,
	result.CodeOtherPython, result.CodeUpgrade, result.CodeNotPython, result.CodeNotImported,
}

func adviceFor(report *result.Report, r result.Result) advice {
	if known, ok := adviceByCode[r.Code]; ok {
		return known
	}
	if report.Sandbox == "" {
		return adviceNotRun
	}
	return adviceUnreached
}

func obstacles(report *result.Report, o outline) (all []obstacle) {
	why := func(r result.Result) string { return adviceFor(report, r).Why }
	for _, group := range groupBy(o.standing(result.Unexamined), why) {
		all = append(all, obstacle{adviceFor(report, group[0]), group})
	}
	rank := func(b obstacle) int {
		if i := slices.Index(adviceOrder, b.Results[0].Code); i >= 0 {
			return i
		}
		return slices.Index(adviceOrder, "")
	}
	slices.SortStableFunc(all, func(a, b obstacle) int { return rank(a) - rank(b) })
	return all
}

func withoutTicks(ours string) string { return strings.ReplaceAll(ours, "`", "") }

// guessesTypes reports whether the result is proved under types that --assume can adopt.
func guessesTypes(r result.Result) bool { return r.Condition == result.GuessedTypes }

// proviso says which other edits must make no difference for a proof to hold. List marks up their names.
func proviso(r result.Result, list func([]string) string) string {
	switch {
	case len(r.ProvedUnless) == 0:
		return ""
	case slices.Contains(r.ProvedUnless, result.EveryOpenEdit):
		return "provided that the edits without a proof make no difference"
	case len(r.ProvedUnless) == 1:
		return "provided that " + list(r.ProvedUnless) + " makes no difference"
	}
	return "provided that " + list(r.ProvedUnless) + " make no difference"
}

// when joins the condition of a proof and any proviso.
func when(condition, proviso string) string {
	if proviso == "" {
		return "proved when " + condition
	}
	return "proved when " + condition + ", " + proviso
}

func byProviso(results []result.Result) [][]result.Result {
	return groupBy(results, func(r result.Result) string { return strings.Join(r.ProvedUnless, "\n") })
}

// assumptions returns each that any of the proofs made, once.
func assumptions(results []result.Result) (all []string) {
	for _, r := range results {
		if r.Proof != nil {
			all = append(all, r.Proof.Assumptions...)
		}
	}
	return distinct(all)
}

func distinct(texts []string) []string {
	return mapped(groupBy(texts, asItIs), func(same []string) string { return same[0] })
}

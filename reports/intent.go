package reports

import (
	"slices"
	"strings"

	"asbefore/internal/result"
)

// intents are in the order of a report.
var intents = []result.Intent{result.IntentTested, result.IntentWidened}

// intentWords say of one difference, or of many, why it looks meant.
// They avoid "tested", which reports say of an edit on which inputs agreed.
var intentWords = map[result.Intent]struct{ kind, title, one, many string }{
	result.IntentTested: {"expected", "differs as a test expects",
		"differs as its test expects", "differ as their tests expect"},
	result.IntentWidened: {"widened", "only adds behaviour", "only adds behaviour", "only add behaviour"},
}

// standingTitle heads one result.
func standingTitle(r result.Result) string {
	if r.LooksMeant() {
		return intentWords[r.Intent].title
	}
	return standingTitles[r.Standing()]
}

// unexplained reports whether nothing in the change accounts for a witness.
func unexplained(w result.Witness) bool { return !w.Intent.LooksMeant() }

// intentOf is the intent of results that differ for one cause. They have none unless each of them has one.
func intentOf(group []result.Result) result.Intent {
	var counts result.Intents
	for _, r := range group {
		counts.Add(&r)
	}
	switch {
	case counts.Total() < len(group):
		return ""
	case counts.Tested > 0:
		return result.IntentTested
	}
	return result.IntentWidened
}

// statedBy names each test that expects one of a result's witnesses.
func statedBy(r result.Result) []string {
	names := distinct(mapped(witnessesOf(r), func(w result.Witness) string { return w.StatedBy }))
	return only(names, func(name string) bool { return name != "" })
}

// whyMeant is a phrase for a witness that has an intent, and otherwise "".
func whyMeant(w result.Witness) string {
	switch {
	case unexplained(w):
		return ""
	case w.Intent == result.IntentWidened:
		return "this only adds behaviour"
	case w.StatedBy == "":
		return "a test of the change expects this"
	}
	return "expected by " + clip(w.StatedBy, longText)
}

// meantBriefly is one line on a difference that looks meant: the tests that expect it, or else the call that shows it.
func meantBriefly(r result.Result) string {
	if tests := statedBy(r); len(tests) > 0 {
		return r.Reason + "; see " + shortList(tests, asItIs, 2)
	}
	if witnesses := witnessesOf(r); len(witnesses) > 0 {
		code := strings.TrimSpace(witnesses[0].Code)
		return r.Reason + ": " + strings.TrimSpace(code[strings.LastIndex(code, "\n")+1:])
	}
	return r.Reason
}

// moreExamples counts the witnesses that are not shown, and those among them that look meant unless all do.
func moreExamples(r result.Result, hidden []result.Witness) string {
	text, meant := plural(len(hidden), "more example"), len(hidden)-len(only(hidden, unexplained))
	switch {
	case meant == 0 || r.LooksMeant():
		return text
	case meant == len(hidden):
		return result.Counted(meant, "more example, which looks meant", "more examples, which look meant")
	}
	return text + ", of which " + result.Counted(meant, "looks meant", "look meant")
}

// adviceAddTest is for a difference that a test would let pass.
const adviceAddTest = "If a difference is meant, it is enough to add a test that fails without this change."

// testIsEnough reports whether a difference fails the run only because no test of the change accounts for it.
func testIsEnough(report *result.Report, r result.Result) bool {
	testsRun := report.Tests != nil && report.Tests.Runner != ""
	breaks := report.Release != nil &&
		slices.ContainsFunc(report.Release.Breakages, func(b result.Breakage) bool { return b.Result == r.ID() })
	differs := r.Verdict == result.Counterexample && r.Code != result.CodeImportFails
	return report.FailOn == result.FailOnUntested && testsRun && differs && !breaks && report.Fails(&r)
}

// gateAdvice says how the differences could pass without an allowance, in our own words, or is "".
func gateAdvice(report *result.Report, o outline) string {
	switch {
	case slices.ContainsFunc(leads(o.Differences), func(r result.Result) bool { return testIsEnough(report, r) }):
		return adviceAddTest
	case len(failing(report, leads(o.Meant))) > 0:
		return "With `--fail-on untested`, a difference that a test expects, or that only adds behaviour, passes."
	}
	return ""
}

func failing(report *result.Report, results []result.Result) []result.Result {
	return only(results, func(r result.Result) bool { return report.Fails(&r) })
}

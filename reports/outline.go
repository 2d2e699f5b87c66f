package reports

import (
	"slices"

	"asbefore/internal/result"
)

// outline is the order in which every format presents results. In each part, public callables come before private ones.
type outline struct {
	// Differences are those that the change does not account for. Meant are the rest, in the order of intents.
	Differences, Meant []difference
	// Undecided are inconclusive or unsupported.
	Undecided []result.Result
	// Allowed are those of any verdict that the project has accepted.
	Allowed           []result.Result
	Proved, Identical []result.Result
}

// difference is a counterexample, and the unedited code that differs for the same cause.
// Lead has all their witnesses, and has an intent only if they all have one.
// If Lead has a Cause, it is not itself the cause: that has no counterexample of its own.
type difference struct {
	Lead    result.Result
	Callers []result.Result
}

func (d difference) public() bool {
	return d.Lead.Public || slices.ContainsFunc(d.Callers, func(r result.Result) bool { return r.Public })
}

func arrange(report *result.Report) (o outline) {
	var differing []result.Result
	for _, r := range withFirst(report.Results, func(r result.Result) bool { return r.Public }) {
		switch {
		case r.Allowed != "":
			o.Allowed = append(o.Allowed, r)
		case r.Verdict == result.Counterexample:
			differing = append(differing, r)
		case r.Verdict != result.Proved:
			o.Undecided = append(o.Undecided, r)
		case r.Proof != nil && r.Proof.By == result.Identical:
			o.Identical = append(o.Identical, r)
		default:
			o.Proved = append(o.Proved, r)
		}
	}
	all := withFirst(byCause(differing), difference.public)
	o.Differences = withIntent(all, "")
	for _, intent := range intents {
		o.Meant = append(o.Meant, withIntent(all, intent)...)
	}
	o.Allowed = leads(byCause(o.Allowed))
	return o
}

func withIntent(all []difference, intent result.Intent) []difference {
	return only(all, func(d difference) bool { return d.Lead.Intent == intent })
}

func byCause(results []result.Result) (all []difference) {
	for _, group := range groupBy(results, causeOf) {
		lead := max(slices.IndexFunc(group, func(r result.Result) bool { return r.ID() == causeOf(r) }), 0)
		d := difference{group[lead], slices.Concat(group[:lead], group[lead+1:])}
		d.Callers = withFirst(d.Callers, func(r result.Result) bool { return !r.LooksMeant() })
		witnesses := witnessesOf(d.Lead)
		for _, caller := range d.Callers {
			for _, w := range witnessesOf(caller) {
				// The edit may hold the caller's witness with imports added, so outcomes are compared and not code.
				same := func(seen result.Witness) bool {
					return seen.Old == w.Old && seen.New == w.New && (unexplained(seen) || !unexplained(w))
				}
				if !slices.ContainsFunc(witnesses, same) {
					witnesses = append(witnesses, w)
				}
			}
		}
		if d.Lead.LooksMeant() && intentOf(group) == "" { // a caller's witness will come first
			d.Lead.Reason = d.Callers[0].Name + ": " + d.Callers[0].Reason
		}
		d.Lead.Witnesses, d.Lead.Intent = witnesses, intentOf(group)
		all = append(all, d)
	}
	return all
}

func leads(all []difference) (results []result.Result) {
	for _, d := range all {
		results = append(results, d.Lead)
	}
	return results
}

// standing returns the undecided results that have any of the standings, in the order of those.
func (o outline) standing(standings ...result.Standing) (results []result.Result) {
	for _, s := range standings {
		results = append(results, only(o.Undecided, func(r result.Result) bool { return r.Standing() == s })...)
	}
	return results
}

// results returns all but the callers that are listed under the edit that they differ by.
func (o outline) results() []result.Result {
	return slices.Concat(leads(o.Differences), leads(o.Meant), o.Undecided, o.Allowed, o.Proved, o.Identical)
}

// causeOf names the edit that a result is due to, which may be the result itself.
func causeOf(r result.Result) string {
	if r.Edited || r.Cause == "" {
		return r.ID()
	}
	return r.Cause
}

func byPath(results []result.Result) [][]result.Result {
	return groupBy(results, func(r result.Result) string { return r.Path })
}

func byWhy(edits []result.Inert) [][]result.Inert {
	return groupBy(edits, func(edit result.Inert) string { return edit.Why })
}

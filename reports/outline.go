package reports

import (
	"cmp"
	"slices"

	"asbefore/internal/result"
)

// outline is the order in which every format presents results. In each part, public callables come before private ones.
type outline struct {
	Differences []difference
	// Undecided are inconclusive or unsupported.
	Undecided []result.Result
	// Allowed are those of any verdict that the project has accepted.
	Allowed           []result.Result
	Proved, Identical []result.Result
}

// difference is a counterexample, and those of other callables with the same cause.
// If Lead has a Cause, it is not itself the cause: that is no callable, or has no counterexample of its own.
type difference struct {
	Lead    result.Result
	Callers []result.Result
}

func (d difference) public() bool {
	return d.Lead.Public || slices.ContainsFunc(d.Callers, func(r result.Result) bool { return r.Public })
}

func arrange(report *result.Report) (o outline) {
	var differing []result.Result
	for _, r := range publicFirst(report.Results, func(r result.Result) bool { return r.Public }) {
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
	for _, group := range groupBy(differing, causeOf) {
		lead := max(slices.IndexFunc(group, func(r result.Result) bool { return r.Cause == "" }), 0)
		o.Differences = append(o.Differences, difference{group[lead], slices.Concat(group[:lead], group[lead+1:])})
	}
	o.Differences = publicFirst(o.Differences, difference.public)
	return o
}

func causeOf(r result.Result) string { return cmp.Or(r.Cause, r.ID()) }

func publicFirst[T any](all []T, public func(T) bool) []T {
	private := func(item T) bool { return !public(item) }
	return slices.Concat(slices.DeleteFunc(slices.Clone(all), private), slices.DeleteFunc(slices.Clone(all), public))
}

// groupBy keeps the order in which keys first appear.
func groupBy[T any](items []T, key func(T) string) [][]T {
	var groups [][]T
	index := map[string]int{}
	for _, item := range items {
		k := key(item)
		if _, seen := index[k]; !seen {
			index[k], groups = len(groups), append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], item)
	}
	return groups
}

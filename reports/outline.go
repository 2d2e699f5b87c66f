package reports

import (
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

// difference is a counterexample, and the unedited code that differs for the same cause. Lead has all their witnesses.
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
	o.Differences, o.Allowed = withFirst(byCause(differing), difference.public), leads(byCause(o.Allowed))
	return o
}

func byCause(results []result.Result) (all []difference) {
	for _, group := range groupBy(results, causeOf) {
		lead := max(slices.IndexFunc(group, func(r result.Result) bool { return r.ID() == causeOf(r) }), 0)
		d := difference{group[lead], slices.Concat(group[:lead], group[lead+1:])}
		witnesses := slices.Clone(witnessesOf(d.Lead))
		for _, caller := range d.Callers {
			for _, w := range witnessesOf(caller) {
				// An edit's copy of a witness has imports before its code, so it is known by what it shows.
				if !slices.ContainsFunc(witnesses,
					func(seen result.Witness) bool { return seen.Old == w.Old && seen.New == w.New }) {
					witnesses = append(witnesses, w)
				}
			}
		}
		d.Lead.Witnesses = witnesses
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

// standing returns the undecided results that stand so.
func (o outline) standing(s result.Standing) []result.Result {
	return only(o.Undecided, func(r result.Result) bool { return r.Standing() == s })
}

// results returns those that are presented on their own, which a caller under its edit is not.
func (o outline) results() []result.Result {
	return slices.Concat(leads(o.Differences), o.Undecided, o.Allowed, o.Proved, o.Identical)
}

// causeOf names the edit that answers for a result.
func causeOf(r result.Result) string {
	if r.Edited || r.Cause == "" {
		return r.ID()
	}
	return r.Cause
}

func only[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}

// firstN returns at most n items.
func firstN[T any](all []T, n int) []T { return all[:min(len(all), n)] }

// withFirst moves some items to the front.
func withFirst[T any](all []T, early func(T) bool) []T {
	return slices.Concat(only(all, early), slices.DeleteFunc(slices.Clone(all), early))
}

func byPath(results []result.Result) [][]result.Result {
	return groupBy(results, func(r result.Result) string { return r.Path })
}

func byWhy(edits []result.Inert) [][]result.Inert {
	return groupBy(edits, func(edit result.Inert) string { return edit.Why })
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

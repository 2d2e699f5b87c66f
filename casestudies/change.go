package casestudies

import (
	"cmp"
	"slices"

	"asbefore/internal/result"
)

// Change says what a study gained and lost against an earlier one. Two pairs are the same if
// their repository's name and their commits are. A pair that is pending is not yet in its study.
func Change(before, after *result.Study) *result.StudyChange {
	change := &result.StudyChange{
		Schema: result.Schema,
		Before: result.Tally{Name: "before"},
		After:  result.Tally{Name: "after"},
		Moves:  []result.Move{},
	}
	earlier, matched := map[result.PairName][]int{}, map[int]bool{}
	for i, c := range before.Comparisons {
		if c.Status != result.Pending {
			earlier[labels(c)] = append(earlier[labels(c)], i)
		}
	}
	for _, c := range after.Comparisons {
		if c.Status == result.Pending {
			continue
		}
		candidates := earlier[labels(c)]
		fits := func(i int) bool { return !matched[i] && sameCode(before.Comparisons[i], c) }
		at := slices.IndexFunc(candidates, fits)
		if at < 0 {
			change.OnlyAfter = append(change.OnlyAfter, c.PairName)
			continue
		}
		matched[candidates[at]] = true
		addMoves(change, before.Comparisons[candidates[at]], c)
	}
	for i, c := range before.Comparisons {
		if c.Status != result.Pending && !matched[i] {
			change.OnlyBefore = append(change.OnlyBefore, c.PairName)
		}
	}
	slices.SortStableFunc(change.Moves, func(a, b result.Move) int {
		return slices.Index(result.Changes, a.Change) - slices.Index(result.Changes, b.Change)
	})
	return change
}

func labels(c result.Comparison) result.PairName {
	c.Old.Commit, c.New.Commit = "", ""
	return c.PairName
}

// sameCode allows for a pair that failed before its commits were known.
func sameCode(a, b result.Comparison) bool {
	same := func(a, b string) bool { return a == b || a == "" || b == "" }
	return same(a.Old.Commit, b.Old.Commit) && same(a.New.Commit, b.New.Commit)
}

func addMoves(change *result.StudyChange, before, after result.Comparison) {
	count(&change.Before, before)
	count(&change.After, after)
	was, is, seen := byID(before), byID(after), map[string]bool{}
	for _, r := range slices.Concat(after.Results, before.Results) {
		id := r.ID()
		if seen[id] {
			continue
		}
		seen[id] = true
		move := result.Move{
			PairName: after.PairName, Path: r.Path, Name: r.Name, Reason: cmp.Or(is[id].Reason, after.Failure),
			Before: cmp.Or(was[id].Verdict, noVerdict(before)), After: cmp.Or(is[id].Verdict, noVerdict(after)),
		}
		switch {
		case move.Before == move.After:
			change.Same++
			continue
		case decided(move.Before) && decided(move.After):
			move.Change = "contradicted"
		case decided(move.Before):
			move.Change = "lost"
		case decided(move.After):
			move.Change = "gained"
		default:
			move.Change = "other"
		}
		change.Moves = append(change.Moves, move)
	}
}

func byID(c result.Comparison) map[string]result.Result {
	results := map[string]result.Result{}
	for _, r := range c.Results {
		results[r.ID()] = r
	}
	return results
}

func noVerdict(c result.Comparison) result.Verdict {
	if c.Status == result.Failed {
		return result.Verdict(result.Failed)
	}
	return "absent"
}

func decided(v result.Verdict) bool { return v == result.Proved || v == result.Counterexample }

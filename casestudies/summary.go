package casestudies

import (
	"cmp"
	"context"
	"math"
	"slices"

	"asbefore/casestudies/internal/store"
	"asbefore/internal/result"
)

// Read sums up a study as it stands, even while it runs.
func Read(ctx context.Context, database string) (*result.Study, error) {
	db, err := store.Open(ctx, database, false)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	title, comparisons, err := db.Read(ctx)
	if err != nil {
		return nil, err
	}
	return summarize(title, comparisons), nil
}

var steps = []string{"major", "minor", "patch", "commit", "other"}

func summarize(title string, comparisons []result.Comparison) *result.Study {
	s := &result.Study{
		Schema: result.Schema, Title: title, Comparisons: comparisons, Tools: map[string][]string{},
		Total: result.Tally{Name: "all"}, Repositories: []result.Tally{}, Steps: []result.Tally{},
	}
	kinds, reasons := map[string]int{}, map[string]int{}
	var pairTimes, callableTimes []float64
	for _, c := range comparisons {
		count(&s.Total, c)
		count(named(&s.Repositories, c.Repository), c)
		count(named(&s.Steps, c.Step), c)
		if c.Status != result.Compared {
			continue
		}
		pairTimes = append(pairTimes, c.Seconds)
		for tool, version := range c.Tools {
			if !slices.Contains(s.Tools[tool], version) {
				s.Tools[tool] = append(s.Tools[tool], version)
			}
		}
		for _, r := range c.Results {
			callableTimes = append(callableTimes, r.Seconds)
			if r.Verdict == result.Counterexample {
				kinds[r.Group()]++
			} else if r.Verdict != result.Proved {
				reasons[r.Group()]++
			}
		}
	}
	slices.SortFunc(s.Steps, func(a, b result.Tally) int { return slices.Index(steps, a.Name) - slices.Index(steps, b.Name) })
	s.Kinds, s.Reasons, s.PairTimes, s.CallableTimes = commonest(kinds), commonest(reasons), timesOf(pairTimes), timesOf(callableTimes)
	return s
}

func named(tallies *[]result.Tally, name string) *result.Tally {
	i := slices.IndexFunc(*tallies, func(t result.Tally) bool { return t.Name == name })
	if i < 0 {
		i, *tallies = len(*tallies), append(*tallies, result.Tally{Name: name})
	}
	return &(*tallies)[i]
}

func count(t *result.Tally, c result.Comparison) {
	t.Seconds = rounded(t.Seconds + c.Seconds)
	*map[result.PairStatus]*int{result.Compared: &t.Compared, result.Failed: &t.Failed, result.Pending: &t.Pending}[c.Status]++
	differs, inPublic := 0, 0
	unproved := func(r result.Result) bool { return r.Verdict != result.Proved }
	if c.Status == result.Compared && !slices.ContainsFunc(c.Results, unproved) {
		t.AllProved++
	}
	for _, r := range c.Results {
		if r.Edited {
			*t.Edits.Of(r.Standing())++
		}
		switch r.Verdict {
		case result.Proved:
			if t.Proved++; r.Proof != nil && r.Proof.By == result.Identical {
				t.Identical++
			}
		case result.Counterexample:
			t.Counterexample++
			if differs = 1; r.Public {
				inPublic = 1
			}
		case result.Inconclusive:
			t.Inconclusive++
		default:
			t.Unsupported++
		}
	}
	t.Differ, t.DifferInPublic = t.Differ+differs, t.DifferInPublic+inPublic
}

func commonest(counts map[string]int) []result.GroupCount {
	shares := []result.GroupCount{}
	for name, n := range counts {
		shares = append(shares, result.GroupCount{Name: name, Count: n})
	}
	slices.SortFunc(shares, func(a, b result.GroupCount) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Name, b.Name)) })
	return shares
}

func timesOf(seconds []float64) (t result.Times) {
	if t.Count = len(seconds); t.Count == 0 {
		return t
	}
	slices.Sort(seconds)
	for _, s := range seconds {
		t.Total += s
	}
	t.Total, t.Median = rounded(t.Total), rounded((seconds[(t.Count-1)/2]+seconds[t.Count/2])/2)
	t.P90, t.Longest = seconds[(9*t.Count+9)/10-1], seconds[t.Count-1]
	return t
}

func rounded(seconds float64) float64 { return math.Round(seconds*1000) / 1000 }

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
	slices.SortFunc(s.Steps, func(a, b result.Tally) int {
		return slices.Index(steps, a.Name) - slices.Index(steps, b.Name)
	})
	s.Kinds, s.Reasons = commonest(kinds), commonest(reasons)
	s.PairTimes, s.CallableTimes = timesOf(pairTimes), timesOf(callableTimes)
	return s
}

func named(tallies *[]result.Tally, name string) *result.Tally {
	i := slices.IndexFunc(*tallies, func(t result.Tally) bool { return t.Name == name })
	if i < 0 {
		i = len(*tallies)
		*tallies = append(*tallies, result.Tally{Name: name})
	}
	return &(*tallies)[i]
}

func count(t *result.Tally, c result.Comparison) {
	t.Seconds = rounded(t.Seconds + c.Seconds)
	switch c.Status {
	case result.Compared:
		t.Compared++
	case result.Failed:
		t.Failed++
	case result.Pending:
		t.Pending++
	}
	differs, inPublic := 0, 0
	unproved := func(r result.Result) bool { return r.Verdict != result.Proved }
	if c.Status == result.Compared && !slices.ContainsFunc(c.Results, unproved) {
		t.AllProved++
	}
	for _, r := range c.Results {
		if r.Edited {
			*t.Edits.Of(r.Standing())++
			t.Intents.Add(&r)
		}
		switch r.Verdict {
		case result.Proved:
			t.Proved++
			if r.Proof != nil && r.Proof.By == result.Identical {
				t.Identical++
			}
		case result.Counterexample:
			t.Counterexample++
			differs = 1
			if r.Public {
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
	groups := []result.GroupCount{}
	for name, n := range counts {
		groups = append(groups, result.GroupCount{Name: name, Count: n})
	}
	slices.SortFunc(groups, func(a, b result.GroupCount) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Name, b.Name))
	})
	return groups
}

func timesOf(seconds []float64) result.Times {
	n := len(seconds)
	if n == 0 {
		return result.Times{}
	}
	slices.Sort(seconds)
	total := 0.0
	for _, s := range seconds {
		total += s
	}
	return result.Times{
		Count:   n,
		Median:  rounded((seconds[(n-1)/2] + seconds[n/2]) / 2),
		P90:     seconds[(9*n+9)/10-1], // the nearest rank, which is 0.9 n rounded up
		Longest: seconds[n-1],
		Total:   rounded(total),
	}
}

func rounded(seconds float64) float64 { return math.Round(seconds*1000) / 1000 }

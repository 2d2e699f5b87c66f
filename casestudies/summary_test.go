package casestudies

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"asbefore/internal/result"
)

// pair has a result for each NAME=VERDICT.
func pair(repository, commit, step string, seconds float64, verdicts string) result.Comparison {
	c := result.Comparison{Status: result.Compared, Step: step, Seconds: seconds}
	c.Repository, c.New = repository, result.Revision{Revision: "main", Commit: commit}
	for i, word := range strings.Fields(verdicts) {
		name, verdict, _ := strings.Cut(word, "=")
		r := result.Result{
			Name: name, Verdict: result.Verdict(verdict), Public: name[0] != '_',
			Reason: fmt.Sprintf("cannot encode `%s` (a.py:%d)", name, i),
		}
		r.Edited = name != "a"
		if r.Verdict == result.Counterexample {
			r.Witness = &result.Witness{Kind: "value"}
		}
		c.Results = append(c.Results, r)
	}
	return c
}

func with(status result.PairStatus, c result.Comparison) result.Comparison {
	c.Status = status
	return c
}

func TestASummaryCountsPairsAndCallables(t *testing.T) {
	s := summarize("", []result.Comparison{
		pair("shop", "1", "patch", 1, "a=counterexample _b=counterexample c=proved"),
		pair("shop", "2", "major", 2, "_b=counterexample c=unsupported d=inconclusive"),
		pair("bank", "3", "patch", 9, ""),
		with(result.Failed, pair("bank", "4", "patch", 30, "")),
		with(result.Pending, pair("bank", "5", "patch", 0, "")),
	})
	for _, check := range [][2]any{
		{s.Repositories, []result.Tally{
			{
				Name: "shop", Compared: 2, Differ: 2, DifferInPublic: 1, Proved: 1, Counterexample: 3, Inconclusive: 1,
				Unsupported: 1, Seconds: 3,
				Edits: result.Standings{Differs: 2, Unexamined: 2, FullyProved: 1},
			},
			{Name: "bank", Compared: 1, Failed: 1, Pending: 1, AllProved: 1, Seconds: 39},
		}},
		{[]any{s.Steps[0].Name, s.Steps[1].Name, s.Steps[1].Compared, s.Total.Callables()},
			[]any{"major", "patch", 2, 6}},
		{s.Kinds, []result.GroupCount{{Name: "value", Count: 3}}},
		{s.Reasons, []result.GroupCount{{Name: "cannot encode …", Count: 2}}},
		{s.PairTimes, result.Times{Count: 3, Median: 2, P90: 9, Longest: 9, Total: 12}},
	} {
		if !reflect.DeepEqual(check[0], check[1]) {
			t.Errorf("got %+v, want %+v", check[0], check[1])
		}
	}
}

func TestASummaryCountsTheEditsThatLookMeant(t *testing.T) {
	c := pair("shop", "1", "", 0, "a=counterexample b=counterexample c=counterexample d=counterexample")
	for i, intent := range []result.Intent{result.IntentTested, result.IntentTested, result.IntentWidened} {
		c.Results[i].Intent = intent
	}
	total := summarize("", []result.Comparison{c}).Total
	if total.Intents != (result.Intents{Tested: 1, Widened: 1}) || total.Edits.Differs != 3 {
		t.Errorf("got %+v", total)
	}
}

func TestTwoStudiesAreComparedOverTheSameCommits(t *testing.T) {
	change := Change(summarize("", []result.Comparison{
		pair("shop", "1", "", 0, "same=proved up=inconclusive down=proved both=proved aside=unsupported "+
			"gone=counterexample"),
		pair("bank", "2", "", 0, "f=proved"),
		pair("moved", "3", "", 0, "f=proved"),
	}), summarize("", []result.Comparison{
		pair("shop", "1", "", 0, "same=proved up=proved down=unsupported both=counterexample aside=inconclusive"),
		with(result.Failed, pair("bank", "2", "", 0, "")),
		pair("moved", "4", "", 0, "f=counterexample"),
		with(result.Pending, pair("later", "5", "", 0, "")),
	}))
	var got []string
	for _, m := range change.Moves {
		got = append(got, fmt.Sprint(m.Change, " ", m.Name, " ", m.After))
	}
	want := "contradicted both counterexample, lost down unsupported, lost gone absent, lost f failed, " +
		"gained up proved, other aside inconclusive"
	if strings.Join(got, ", ") != want || change.Same != 1 || len(change.OnlyBefore) != 1 ||
		len(change.OnlyAfter) != 1 {
		t.Errorf("got %q in %+v", got, change)
	}
}

package result

import (
	"encoding/json"
	"regexp"
)

// Study is what many comparisons found.
type Study struct {
	Schema int    `json:"schema"`
	Title  string `json:"title,omitempty"`

	Total        Tally   `json:"total"`
	Repositories []Tally `json:"repositories"`
	// Steps tallies the pairs by how far apart they are, such as "patch" or "commit".
	Steps []Tally `json:"steps"`
	// Kinds counts counterexamples by the kind of their first witness, and Reasons counts the undecided callables.
	// In both, the commonest come first.
	Kinds   []GroupCount `json:"kinds"`
	Reasons []GroupCount `json:"reasons"`
	// PairTimes and CallableTimes are of the wall clock.
	PairTimes     Times `json:"pair_times"`
	CallableTimes Times `json:"callable_times"`
	// Tools lists every version that each program had.
	Tools map[string][]string `json:"tools"`

	Comparisons []Comparison `json:"comparisons"`
}

// Tally counts the pairs of a part of a study, and the verdicts on their callables.
type Tally struct {
	Name     string `json:"name"`
	Compared int    `json:"compared"`
	// Differ counts the compared pairs with a counterexample, and DifferInPublic those with one for a public callable.
	Differ         int `json:"differ"`
	DifferInPublic int `json:"differ_in_public"`
	Failed         int `json:"failed"`
	Pending        int `json:"pending"`
	// AllProved counts the compared pairs in which nothing is left unproved.
	AllProved int `json:"settled"`

	// Edits counts the results that are edits. The verdicts below count all results.
	Edits Standings `json:"edits"`
	// Intents counts those of Edits.Differs that look meant.
	Intents Intents `json:"intents"`

	Proved int `json:"proved"`
	// Identical is how many of the proved needed no prover.
	Identical      int `json:"identical"`
	Counterexample int `json:"counterexample"`
	Inconclusive   int `json:"inconclusive"`
	Unsupported    int `json:"unsupported"`

	Seconds float64 `json:"seconds"`
}

// Callables counts all verdicts.
func (t Tally) Callables() int { return t.Proved + t.Counterexample + t.Inconclusive + t.Unsupported }

// GroupCount is how many callables have something in common.
type GroupCount struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
}

// These match the code, places and numbers that make one reason unlike another of its sort.
var (
	quoted      = regexp.MustCompile("`[^`]*`")
	particulars = regexp.MustCompile(` \([^()]*\)| at line \d+| within \S+|[:;] .*| where old .*`)
	number      = regexp.MustCompile(`\b\d+\b`)
)

// Group names the row of a study's summary that a result counts in: a counterexample's kind, or else the Code.
// Where a code covers many sorts of reason, the name is the reason without its particulars:
//
//	cannot encode `eval(x)` (a.py:3)  →  cannot encode …
func (r *Result) Group() string {
	switch {
	case r.Verdict == Proved:
		return ""
	case r.Witness != nil:
		return r.Witness.Kind
	case r.Code != "" && r.Code != CodeUnsupported && r.Code != CodeNoProduct:
		return string(r.Code)
	}
	text := quoted.ReplaceAllString(r.Reason, "…")
	text = particulars.ReplaceAllString(text, "")
	return number.ReplaceAllString(text, "N")
}

// Times describes some durations, in seconds.
type Times struct {
	Count   int     `json:"count"`
	Median  float64 `json:"median"`
	P90     float64 `json:"p90"`
	Longest float64 `json:"longest"`
	Total   float64 `json:"total"`
}

// PairStatus is how far a study has come with one pair.
type PairStatus string

// The statuses of a comparison.
const (
	Compared PairStatus = "compared"
	Failed   PairStatus = "failed"
	Pending  PairStatus = "pending"
)

// PairName names a pair in a study. Both revisions are empty if the repository's pairs could not be found.
type PairName struct {
	Repository string   `json:"repository"`
	Old        Revision `json:"old"`
	New        Revision `json:"new"`
}

// Comparison is one pair of a study, with what produced its results.
type Comparison struct {
	PairName
	Source  string `json:"source"`
	Subject string `json:"subject,omitempty"` // of a commit's message
	Step    string `json:"step"`

	Status  PairStatus `json:"status"`
	Failure string     `json:"failure,omitempty"`

	Options   json.RawMessage   `json:"options,omitempty"`
	Tools     map[string]string `json:"tools,omitempty"`
	Installed []string          `json:"installed,omitempty"`
	Finished  string            `json:"finished,omitempty"`
	Seconds   float64           `json:"seconds"`

	Expected []Expectation `json:"expected,omitempty"`
	Notes    []string      `json:"notes,omitempty"`
	Results  []Result      `json:"results"`
}

// Expectation is the verdict that a manifest expects for PATH::NAME, and the one that it got, if any.
type Expectation struct {
	Callable string  `json:"callable"`
	Want     Verdict `json:"want"`
	Got      Verdict `json:"got"`
}

// StudyChange is what one study gained and lost against an earlier one, over the pairs that both have.
type StudyChange struct {
	Schema int `json:"schema"`
	// Before and After tally those pairs.
	Before Tally `json:"before"`
	After  Tally `json:"after"`
	// Same counts the callables whose verdict stayed.
	Same  int    `json:"same"`
	Moves []Move `json:"moves"`

	OnlyBefore []PairName `json:"only_before,omitempty"`
	OnlyAfter  []PairName `json:"only_after,omitempty"`
}

// Move is a callable whose verdict differs between two studies. A verdict is "failed" if the
// pair failed, and "absent" if the pair has no result for it.
type Move struct {
	// Change is "contradicted" between proved and counterexample, "gained" or "lost" where only one study decides it,
	// and otherwise "other".
	Change string `json:"change"`
	PairName
	Path   string  `json:"path"`
	Name   string  `json:"name"`
	Before Verdict `json:"before"`
	After  Verdict `json:"after"`
	Reason string  `json:"reason"` // of the later verdict
}

// Changes lists the values of Move.Change, the most pressing first.
var Changes = []string{"contradicted", "lost", "gained", "other"}

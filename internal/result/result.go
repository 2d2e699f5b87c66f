// Package result holds what a comparison found. Its JSON form is the report that users' scripts read.
package result

// Schema is the version of the JSON form.
const Schema = 1

// Verdict is the answer for one callable.
type Verdict string

// The four verdicts.
const (
	Proved         Verdict = "proved"
	Counterexample Verdict = "counterexample"
	Inconclusive   Verdict = "inconclusive"
	Unsupported    Verdict = "unsupported"
)

// Report is the outcome of comparing two revisions.
type Report struct {
	Schema  int      `json:"schema"`
	Old     Revision `json:"old"`
	New     Revision `json:"new"`
	Results []Result `json:"results"`
}

// Revision names one side of a comparison.
type Revision struct {
	Revision string `json:"revision"`
	Commit   string `json:"commit,omitempty"`
}

// Result is the verdict on one callable, with its evidence.
type Result struct {
	Path    string  `json:"path"`
	Name    string  `json:"name"`
	Line    int     `json:"line"`
	Verdict Verdict `json:"verdict"`
	Reason  string  `json:"reason"`
	Domain  string  `json:"domain"`

	Proof *Proof `json:"proof,omitempty"`
	// ProvedWhen holds guessed types under which a prover accepted the product.
	ProvedWhen string `json:"proved_when,omitempty"`
	// DependsOn names the changed things, as PATH::NAME, that keep this one from being proved.
	DependsOn []string `json:"depends_on,omitempty"`

	Witness   *Witness  `json:"witness,omitempty"`
	Witnesses []Witness `json:"witnesses,omitempty"`
	// Caveats are differences outside the domain.
	Caveats []Witness `json:"caveats,omitempty"`
	Notes   []string  `json:"notes,omitempty"`

	Seconds float64 `json:"seconds"`
}

// Proof says what established a proved verdict.
type Proof struct {
	By          string   `json:"by"`
	Assumptions []string `json:"assumptions"`
}

// Witness is a snippet that ran on both versions and showed a difference.
type Witness struct {
	Kind string `json:"kind"`
	Code string `json:"code"`
	Old  string `json:"old"`
	New  string `json:"new"`
	// Lines are the changed lines of the new version that the snippet ran.
	Lines []int `json:"lines,omitempty"`
}

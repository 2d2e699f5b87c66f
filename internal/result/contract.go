package result

// Contract is what was claimed of a callable, as its author wrote it.
type Contract struct {
	Requires []string `json:"requires"`
	Ensures  []string `json:"ensures"`
}

// Obligation is one thing that must hold for a callable to meet its contract.
type Obligation struct {
	// Kind is "ensures", "invariant", "decreases", "assert", "requires" (of a callee), "proof" or "exception".
	Kind string `json:"kind"`
	// Clause is the user's text, if there is one.
	Clause string `json:"clause,omitempty"`
	// Path and Line are the Python statement at which it must hold.
	Path string `json:"path"`
	Line int    `json:"line"`
	// Why says what may go wrong there.
	Why string `json:"why"`
}

package result

// The kinds of Missing.
const (
	MissingTypes          = "types"
	MissingPrecondition   = "precondition"
	MissingPostcondition  = "postcondition" // of a callee
	MissingLoopInvariant  = "loop invariant"
	MissingClassInvariant = "class invariant"
	MissingMeasure        = "measure"
	MissingModel          = "model"
)

// Missing is what the proof of a contract lacked.
type Missing struct {
	Kind string `json:"kind"`
	// Text says so in one line.
	Text string `json:"text"`
	// Types are for the parameters, as --assume takes them, and Clause is a line to paste.
	Types  string `json:"types,omitempty"`
	Clause string `json:"clause,omitempty"`
	// Proved means that the back ends proved the contract with them.
	Proved bool `json:"proved,omitempty"`
}

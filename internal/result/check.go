package result

import "slices"

// Inspection is what can be said of contracts without a prover.
type Inspection struct {
	Schema int    `json:"schema"`
	Python string `json:"python"`
	// TypeChecker is the name and version of the one that ran, if one did.
	TypeChecker string    `json:"type_checker,omitempty"`
	Problems    []Problem `json:"problems"`
	// Results is empty if a contract is malformed.
	Results []Admission `json:"results"`
	Notes   []string    `json:"notes,omitempty"`
}

// The kinds of problem.
const (
	MalformedContract = "contract"
	TypeError         = "type"
	SyntaxError       = "syntax"
)

// Problem is one error in a file. Lines and columns count from 1.
type Problem struct {
	Kind    string `json:"kind"`
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
	// Rule is the type checker's name for the error.
	Rule string `json:"rule,omitempty"`
}

// Count returns how many problems are of a kind.
func (i *Inspection) Count(kind string) int {
	return len(slices.DeleteFunc(slices.Clone(i.Problems), func(p Problem) bool { return p.Kind != kind }))
}

// Admission says which back ends could be asked to prove a callable's contract.
type Admission struct {
	Callable
	Contract *Contract `json:"contract"`
	Backends []Answer  `json:"backends"`
}

// Answer says whether one back end admits a contract.
type Answer struct {
	Backend string `json:"backend"`
	Admits  bool   `json:"admits"`
	// Reason names what it does not admit.
	Reason string `json:"reason,omitempty"`
	// Ignores names the lemmas that it would go without.
	Ignores []string `json:"ignores,omitempty"`
}

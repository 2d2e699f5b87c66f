package result

// Inference has the types of some functions' parameters, variables and results.
type Inference struct {
	Schema    int        `json:"schema"`
	Python    string     `json:"python"`
	Functions []Inferred `json:"functions"`
}

// Inferred is one function, or a file that cannot be read.
type Inferred struct {
	Callable
	Places []Place `json:"places"`
	// Reason says why its body was not analysed, if it was not.
	Reason string `json:"reason,omitempty"`
}

// The kinds of place.
const (
	ParameterPlace = "parameter"
	VariablePlace  = "variable"
	ResultPlace    = "result"
)

// Place is a parameter, a local variable or a result. Its types are spelt as annotations.
type Place struct {
	Kind string `json:"kind"`
	// Name is "return" for a result.
	Name string `json:"name"`
	// Certain holds on every run, whatever callers pass.
	Certain string `json:"certain,omitempty"`
	// Likely is given where it says more than Certain, and Basis says what it rests on.
	Likely string `json:"likely,omitempty"`
	Basis  string `json:"basis,omitempty"`
}

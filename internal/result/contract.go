package result

// Verify is the Command of a report on contracts.
const Verify = "verify"

// Contract is what was claimed of a callable, as its author wrote it.
type Contract struct {
	Requires []string `json:"requires"`
	Ensures  []string `json:"ensures"`
	// Cost bounds its steps.
	Cost string `json:"cost,omitempty"`
	// Width, if it is not 0, is the bits that each int which the callable computes must fit.
	Width int `json:"width,omitempty"`
}

// Obligation is one thing that must hold for a callable to meet its contract.
type Obligation struct {
	// Kind is "ensures", "invariant", "decreases", "assert", "requires" (of a callee), "proof", "exception", "cost",
	// "width", "modifies", "unguarded", "lock" or "guarantee".
	Kind string `json:"kind"`
	// Clause is the user's text, if there is one. For "width" it is the expression.
	Clause string `json:"clause,omitempty"`
	// ClausePath and ClauseLine are where the clause stands, if it stands in a file.
	ClausePath string `json:"clause_path,omitempty"`
	ClauseLine int    `json:"clause_line,omitempty"`
	// Path and Line are the Python statement at which it must hold.
	Path string `json:"path"`
	Line int    `json:"line"`
	// Why says what may go wrong there.
	Why string `json:"why"`
}

// Breach is how one run broke a contract.
type Breach struct {
	// Outcome is the snippet's value, or "raises" and a class.
	Outcome  string       `json:"outcome,omitempty"`
	Violates []Obligation `json:"violates,omitempty"`
	// Arguments are what the callable got, in the call that broke the contract.
	Arguments []Binding `json:"arguments,omitempty"`
	// Path is the callable's statements, in the order in which they ran.
	Path []Step `json:"path,omitempty"`
}

// Binding is a variable or an attribute, with a short text of its value.
type Binding struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Step is one of the callable's own statements.
type Step struct {
	Statement
	// Inner is what ran within it, in the project's functions.
	Inner []InnerStep `json:"inner,omitempty"`
}

// InnerStep is a statement of a callee, or the start of a call.
type InnerStep struct {
	Statement
	Path string `json:"path,omitempty"`
	// Depth is 1 in a function that the callable itself called.
	Depth int `json:"depth,omitempty"`
	// Call names the function that starts here. Values are then its arguments.
	Call string `json:"call,omitempty"`
}

// Statement is one that ran, or a gap in a long path.
type Statement struct {
	Line int    `json:"line,omitempty"`
	Text string `json:"text,omitempty"`
	// Decision is "true" or "false" for a test, and "round N" or "done" for a for statement.
	Decision string `json:"decision,omitempty"`
	// Values are those that it assigned or changed.
	Values []Binding `json:"values,omitempty"`
	// Result is what it returned or yielded, and Raises the class of its exception.
	Result string `json:"result,omitempty"`
	Raises string `json:"raises,omitempty"`
	// Skipped counts the steps that a gap stands for.
	Skipped int `json:"skipped,omitempty"`
}

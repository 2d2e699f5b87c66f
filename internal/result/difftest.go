package result

// Difftest is what running callables beside their translations found.
type Difftest struct {
	Revision Revision `json:"revision"`
	Python   string   `json:"python"`
	Sandbox  string   `json:"sandbox"`
	Seed     uint64   `json:"seed"`
	Checks   []Check  `json:"results"`
}

// Count returns how many callables have a status.
func (d *Difftest) Count(status Status) (n int) {
	for _, check := range d.Checks {
		if check.Status == status {
			n++
		}
	}
	return n
}

// Status sums up a callable's runs.
type Status string

// The statuses.
const (
	Agrees    Status = "agrees"    // some run was compared, and none differed
	Disagrees Status = "disagrees" // a bug in the translation
	Untested  Status = "untested"  // no run could be compared
)

// Check is what became of one callable. A run is one input under one of its translations.
type Check struct {
	Path   string `json:"path"`
	Name   string `json:"name"`
	Line   int    `json:"line"`
	Status Status `json:"status"`
	Agreed int    `json:"agreed"`
	// Skipped counts the runs that could not be compared, by cause.
	Skipped map[string]int `json:"skipped"`
	// Reason says why the callable was not run, or not to the end.
	Reason       string        `json:"reason,omitempty"`
	Disagreement *Disagreement `json:"disagreement,omitempty"`
	// Models names the models that its translations used.
	Models []string `json:"-"`
}

// Disagreement is the first input on which a callable and its translation differ.
type Disagreement struct {
	Input  string `json:"input"`
	What   string `json:"what"`
	Python string `json:"python"`
	IR     string `json:"ir"`
}

package result

// Drift is what `asbefore api check` found: where interface files and the code disagree.
type Drift struct {
	Schema int             `json:"schema"`
	Files  []InterfaceFile `json:"files"`
	// Skipped lists the files named INTERFACE.md that asbefore did not write.
	Skipped []string `json:"skipped,omitempty"`
}

// InterfaceFile is the check of one interface file. Its lists are sorted, and empty rather than null.
type InterfaceFile struct {
	Path          string     `json:"path"`
	Entries       int        `json:"entries"` // how many the code has
	MissingInDoc  []Mismatch `json:"missing_in_doc"`
	MissingInCode []Mismatch `json:"missing_in_code"`
	Changed       []Mismatch `json:"changed"`
}

// Mismatch is one thing that an interface file and the code say differently, or that only one of them has.
type Mismatch struct {
	Module string `json:"module"`
	Name   string `json:"name"` // qualified within the module; "" for the module itself
	Kind   string `json:"kind"`
	// Aspect says what changed: signature, docstring, raises, fields, imports or importers.
	Aspect string `json:"aspect,omitempty"`
	Doc    string `json:"doc"`
	Code   string `json:"code"`
}

// Mismatches counts what the check found.
func (f InterfaceFile) Mismatches() int {
	return len(f.MissingInDoc) + len(f.MissingInCode) + len(f.Changed)
}

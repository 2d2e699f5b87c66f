package result

// BundleState is what came of rechecking a bundle.
type BundleState string

// The states of a bundle.
const (
	Holds     BundleState = "holds"
	Damaged   BundleState = "damaged"   // a file is missing, cut short or edited
	Unrelated BundleState = "unrelated" // the repository does not have the code that it is about
	Unproved  BundleState = "unproved"  // a prover did not accept it
)

// Recheck is the outcome of checking saved proofs again.
type Recheck struct {
	Schema int `json:"schema"`
	// Sandbox names what confined the provers. It is empty if none ran.
	Sandbox string      `json:"sandbox,omitempty"`
	Bundles []Rechecked `json:"bundles"`
	Notes   []string    `json:"notes,omitempty"`
}

// Count returns how many bundles are in the state.
func (r *Recheck) Count(state BundleState) (count int) {
	for _, one := range r.Bundles {
		if one.State == state {
			count++
		}
	}
	return count
}

// Rechecked is one bundle.
type Rechecked struct {
	Folder string      `json:"folder"`
	State  BundleState `json:"standing"`
	// File is the one at fault, and Reason says what is wrong with it.
	File   string `json:"file,omitempty"`
	Reason string `json:"reason,omitempty"`

	// These are what the bundle claims. Confirmed means that the repository's code gives the same products.
	Path      string    `json:"path,omitempty"`
	Name      string    `json:"name,omitempty"`
	Old       Revision  `json:"old,omitzero"`
	New       Revision  `json:"new,omitzero"`
	Domain    string    `json:"domain,omitempty"`
	Contract  *Contract `json:"contract,omitempty"`
	Confirmed bool      `json:"confirmed"`

	// Proof names the provers that accepted it just now.
	Proof *Proof   `json:"proof,omitempty"`
	Notes []string `json:"notes,omitempty"`
}

// Package bundle saves a proof as a folder, and reads one back.
//
// A bundle holds the products of one proof, what the back ends printed of them, and the sources and options from which
// they were made. Equal proofs give equal bytes. A bundle may be a stranger's, so Read stays within its folder and
// checks every name. The hashes show damage, but not forgery: to rule that out, run the provers again and compare the
// sources with the repository.
package bundle

import (
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"

	"asbefore/internal/result"
	"asbefore/relational/prover/backend"
)

// Format is the version of the layout, of the manifest and of a product's JSON.
const Format = 1

// The names within a bundle.
const (
	ManifestFile = "bundle.json"
	sumsFile     = "SHA256SUMS"
)

// suffix ends the name of a bundle's folder.
const suffix = ".bundle"

// Compare is the Command of a proof that two versions agree. That of a contract is result.Verify.
const Compare = "compare"

// Bundle is one proof.
type Bundle struct {
	Manifest
	// Goals are the callable's own product, and then those on which it rests.
	Goals []backend.Goal
	// Files are by their path within the bundle.
	Files map[string]string
}

// Manifest says what was proved, from what and by what.
type Manifest struct {
	Format int `json:"format"`
	// Writer is the version of asbefore that printed the products.
	Writer  string `json:"asbefore"`
	Command string `json:"command"`
	Path    string `json:"path"`
	Name    string `json:"name"`
	// Old and New are set for a comparison.
	Old    result.Revision `json:"old,omitzero"`
	New    result.Revision `json:"new,omitzero"`
	Python string          `json:"python"`

	Domain   string           `json:"domain"`
	Contract *result.Contract `json:"contract,omitempty"`
	Proof    result.Proof     `json:"proof"`

	Given    Given     `json:"given,omitzero"`
	Sources  []string  `json:"sources"`
	Products []Product `json:"products"`
}

// Given holds the options that shape a claim. Files are named by their path within the bundle.
type Given struct {
	Assume      []string `json:"assume,omitempty"`
	Overlays    []string `json:"overlays,omitempty"`
	OldOverlays []string `json:"old_overlays,omitempty"`
	NewOverlays []string `json:"new_overlays,omitempty"`
	Candidates  bool     `json:"candidates,omitempty"`
	// Requires, Ensures and Contract apply to all that is Selected.
	Requires []string `json:"requires,omitempty"`
	Ensures  []string `json:"ensures,omitempty"`
	Contract string   `json:"contract,omitempty"`
	Selected []string `json:"selected,omitempty"`
}

// Product describes a goal. Its files are in the folder that is named by its number, counted from 1.
type Product struct {
	Title  string  `json:"title"`
	Checks []Check `json:"checks"`
}

// Check says how one prover alone checks a product, from the bundle's folder.
type Check struct {
	Backend string   `json:"backend"`
	Files   []string `json:"files"`
	Command string   `json:"command"`
	Expect  string   `json:"expect"`
}

// ID returns PATH::NAME.
func (m *Manifest) ID() string { return m.Path + "::" + m.Name }

var (
	notInAName = regexp.MustCompile(`[^A-Za-z0-9]+`)
	// notInAPath is what sha256sum would have to escape, and the escape itself.
	notInAPath = regexp.MustCompile(`[\x00-\x1f\\%]`)
)

// folder names a bundle after its callable. The hash keeps apart names that differ only in punctuation or case.
func (m *Manifest) folder() string {
	words := notInAName.ReplaceAllString(path.Base(m.Path)+" "+m.Name, "_")
	return fmt.Sprintf("%.80s-%.4x%s", words, sha256.Sum256([]byte(m.Command+" "+m.ID())), suffix)
}

// SourceFile is where a bundle keeps a file of the "old" or "new" revision. Its ending keeps tools from taking it for a
// module.
func SourceFile(side, name string) string {
	return path.Join("sources", side, escape(name)) + ".txt"
}

// ContractFile is where a bundle keeps the numbered file of contracts, or its sidecar, under this base name.
func ContractFile(number int, base string) string {
	return fmt.Sprintf("contracts/%d/%s", number, escape(base))
}

func escape(name string) string {
	return notInAPath.ReplaceAllStringFunc(name, func(c string) string { return fmt.Sprintf("%%%02X", c) })
}

// ProductFile is where a bundle keeps the product of the goal with this index.
func ProductFile(index int) string { return ofProduct(index, "product.json") }

func ofProduct(index int, name string) string { return fmt.Sprintf("%d/%s", index+1, name) }

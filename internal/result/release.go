package result

import "slices"

// Release says what kind of release the new version is, by what happened to the old one's public interface.
type Release struct {
	// Bump is the smallest that the evidence allows: "major", "minor" or "patch". Why is a phrase for people.
	Bump string `json:"bump"`
	Why  string `json:"why"`
	// Breakages are the changes of the surface that can break a user's code.
	Breakages []Breakage `json:"breakages,omitempty"`
	// Differences names the public counterexamples, as PATH::NAME, that are not allowed and have no breakage.
	// A private one counts if its witness uses only public names. Those that look meant are in Intended instead.
	Differences []string   `json:"differences,omitempty"`
	Intended    []Intended `json:"intended,omitempty"`
	// Additions are the dotted names, or parameters, that are newly public.
	Additions []string `json:"additions,omitempty"`
	// Undecided names the public results, as PATH::NAME, that are neither proved nor refuted, and the
	// definitions whose change may or may not be a breakage. Each could raise the bump.
	Undecided []string `json:"undecided,omitempty"`
}

// Intended is a public difference that looks meant. It is for a person to review, and does not make a release major.
type Intended struct {
	// Result is its PATH::NAME.
	Result string `json:"result"`
	// Intent is IntentWidened if that of any of its witnesses is, since it then counts as an addition.
	Intent Intent `json:"intent"`
	// StatedBy names the tests that expect it.
	StatedBy []string `json:"stated_by,omitempty"`
}

// Breakage is one incompatible change of the public interface.
type Breakage struct {
	// Object is the dotted name by which users know it.
	Object string `json:"object"`
	// Kind is a fixed word, such as "parameter-removed", and Detail a phrase for people.
	Kind   string `json:"kind"`
	Detail string `json:"detail"`
	// Path and Line are in the new version, or in the old for what is gone.
	Path string `json:"path"`
	Line int    `json:"line"`
	// Also holds the other names that break in the same way: re-exports, and subclasses.
	Also []string `json:"also,omitempty"`
	// Result names the verdict on the same callable, as PATH::NAME, if there is one.
	Result string `json:"result,omitempty"`
	// Allowed is the reason for which the project accepts that result.
	// The breakage still counts for the bump, and fails no run.
	Allowed string `json:"allowed,omitempty"`
}

// Breaks reports whether there is a release, with a breakage that is not allowed.
func (r *Release) Breaks() bool {
	return r != nil && slices.ContainsFunc(r.Breakages, func(b Breakage) bool { return b.Allowed == "" })
}

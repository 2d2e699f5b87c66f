package result

// Release says what kind of release the new version is, by what happened to the old one's public surface.
type Release struct {
	// Bump is the smallest that the evidence allows: "major", "minor" or "patch". Why is a phrase for people.
	Bump string `json:"bump"`
	Why  string `json:"why"`
	// Breakages are the changes of the surface that can break a user's code.
	Breakages []Breakage `json:"breakages,omitempty"`
	// Additions are the dotted names, or parameters, that are newly public.
	Additions []string `json:"additions,omitempty"`
	// Undecided names the public results, as PATH::NAME, that are neither proved nor refuted. Each could raise the bump.
	Undecided []string `json:"undecided,omitempty"`
}

// Breakage is one incompatible change of the public surface.
type Breakage struct {
	// Object is the dotted name by which users know it.
	Object string `json:"object"`
	// Kind is a fixed word, such as "parameter-removed", and Detail a phrase for people.
	Kind   string `json:"kind"`
	Detail string `json:"detail"`
	// Path and Line are in the new version, or in the old for what is gone.
	Path string `json:"path"`
	Line int    `json:"line"`
}

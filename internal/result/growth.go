package result

// Growth says that, on ever larger inputs, an edit's steps grew at a higher order than before.
type Growth struct {
	// Code is the call at the last of the Sizes. Its first assignment sets the size. Setup is as in a Witness.
	Code  string `json:"code"`
	Setup string `json:"setup,omitempty"`
	Sizes []int  `json:"sizes"`
	Old   Steps  `json:"old"`
	New   Steps  `json:"new"`
}

// Steps is what one version took.
type Steps struct {
	// Counts has one for each size.
	Counts []int `json:"counts"`
	// Order is the nearest of "constant", "logarithmic", "linear", "quadratic", "cubic" and "more than cubic".
	Order string `json:"order"`
}

package result

// TestsProblem says why the project's tests did not all run, or is "".
func (r *Report) TestsProblem() string {
	if r.Tests == nil {
		return ""
	}
	return r.Tests.Problem
}

// AllNotes returns the Notes, after any problem with the tests.
func (r *Report) AllNotes() []string {
	if problem := r.TestsProblem(); problem != "" {
		return append([]string{"tests: " + problem}, r.Notes...)
	}
	return r.Notes
}

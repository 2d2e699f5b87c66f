package result

// The values of Report.FailOn, the strictest first.
const (
	FailOnUnproved       = "unproved"
	FailOnUnexamined     = "unexamined"
	FailOnCounterexample = "counterexample"
	FailNever            = "never"
)

// Fails reports whether one of its results fails the run, under FailOn.
func (r *Report) Fails(one *Result) bool {
	switch standing := one.Standing(); {
	case r.FailOn == FailNever || one.Allowed != "" || standing == FullyProved:
		return false
	case standing == Differs || r.FailOn == FailOnUnproved:
		return true
	default:
		// No proof or input can examine most other files, so they would fail nearly every change.
		python := one.Edited && one.Name != FileEdit || r.Command == Verify
		return r.FailOn == FailOnUnexamined && standing == Unexamined && python
	}
}

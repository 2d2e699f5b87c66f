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
	standing := one.Standing()
	if r.FailOn == FailNever || one.Allowed != "" || standing == FullyProved {
		return false
	}
	if standing == Differs || r.FailOn == FailOnUnproved {
		return true
	}
	// Files that are not Python can seldom be examined, so counting them would fail nearly every change.
	isPython := one.Edited && one.Name != FileEdit || r.Command == Verify
	return r.FailOn == FailOnUnexamined && standing == Unexamined && isPython
}

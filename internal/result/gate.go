package result

// The values of Report.FailOn.
const (
	FailOnUnproved       = "unproved"
	FailOnUnexamined     = "unexamined"
	FailOnUntested       = "untested" // as FailOnUnexamined, but a difference that looks meant passes
	FailOnCounterexample = "counterexample"
	FailNever            = "never"
)

// Fails reports whether one of its results fails the run, under FailOn.
func (r *Report) Fails(one *Result) bool {
	standing := one.Standing()
	if r.FailOn == FailNever || one.Allowed != "" || standing == FullyProved {
		return false
	}
	// A caller is judged by its own witnesses: a test of its cause need not account for what happens to it.
	if r.FailOn == FailOnUntested && one.LooksMeant() {
		return false
	}
	if standing == Differs || r.FailOn == FailOnUnproved {
		return true
	}
	// Files that are not Python can seldom be examined, so counting them would fail nearly every change.
	// The same goes for the packages that no import leads to.
	isPython := one.Edited && one.Name != FileEdit && one.Code != CodeNotImported || r.Command == Verify
	return (r.FailOn == FailOnUnexamined || r.FailOn == FailOnUntested) && standing == Unexamined && isPython
}

package result

// Standing says how far a result got. Reports for people sort by it.
type Standing int

// The standings, those that need most attention first.
const (
	Differs Standing = iota
	// Unexamined has no proof, and no input ran a changed line.
	Unexamined
	// Tested has no proof, but inputs ran a changed line and agreed.
	Tested
	// Conditional is proved under ProvedWhen.
	Conditional
	// SafeInItself is proved, provided that the edits in ProvedUnless make no difference.
	SafeInItself
	Settled
)

// Standing returns how the result stands.
func (r *Result) Standing() Standing {
	switch {
	case r.Verdict == Counterexample:
		return Differs
	case r.Verdict == Proved:
		return Settled
	case r.ProvedWhen != "":
		return Conditional
	case len(r.ProvedUnless) > 0:
		return SafeInItself
	case r.Agreed > 0:
		return Tested
	}
	return Unexamined
}

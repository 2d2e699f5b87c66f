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
	// FullyProved has the verdict Proved.
	FullyProved
)

// Standing returns how the result stands.
func (r *Result) Standing() Standing {
	switch {
	case r.Verdict == Counterexample:
		return Differs
	case r.Verdict == Proved:
		return FullyProved
	case r.ProvedWhen != "":
		return Conditional
	case len(r.ProvedUnless) > 0:
		return SafeInItself
	case r.Agreed > 0:
		return Tested
	}
	return Unexamined
}

var standingNames = [...]string{"differs", "unexamined", "tested", "conditional", "safe", "proved"}

// String is one word, for tables and filters.
func (s Standing) String() string { return standingNames[s] }

// Standings counts results by how they stand.
type Standings struct {
	Differs      int `json:"differs"`
	Unexamined   int `json:"unexamined"`
	Tested       int `json:"tested"`
	Conditional  int `json:"conditional"`
	SafeInItself int `json:"safe"`
	FullyProved  int `json:"proved"`
}

// Of returns the count of one standing.
func (s *Standings) Of(standing Standing) *int {
	counts := [...]*int{&s.Differs, &s.Unexamined, &s.Tested, &s.Conditional, &s.SafeInItself, &s.FullyProved}
	return counts[standing]
}

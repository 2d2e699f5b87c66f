package result

import "regexp"

// Upgrade fills in the fields that a result stored by an earlier release lacks. It leaves a current result alone.
func (r *Result) Upgrade() {
	// The first release wrote neither Code nor Edited. Where such a result holds no source, it is taken for an edit.
	if r.Code == "" && r.Cause == "" {
		r.Edited = r.Edited || r.OldSource.Text != r.NewSource.Text || r.NewSource.Text == ""
	}
	if r.ProvedWhen != "" && r.Condition == "" {
		r.Condition = InWords
		if startsWithType.MatchString(r.ProvedWhen) {
			r.Condition = GuessedTypes
		}
	}
}

// startsWithType matches "n: int" and "*args: str". An old result has only its text to show the kind of condition.
var startsWithType = regexp.MustCompile(`^\*{0,2}[\pL_][\pL\pN_.]*: `)

package contracts

import "strings"

// IsUnmodelled reports whether an obligation stands for something of which too little is known, in the code or in a
// clause, and not for a claim that may be false.
func (o Obligation) IsUnmodelled() bool {
	if o.Kind == NoException && o.Clause == "" {
		return !strings.HasPrefix(o.Why, "it may raise ")
	}
	return strings.HasPrefix(o.Why, "the clause ")
}

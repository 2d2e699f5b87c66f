package result

// LooksMeant reports whether it is one of the intents. A saved report may hold any text in its place.
func (i Intent) LooksMeant() bool { return i == IntentTested || i == IntentWidened }

// LooksMeant reports whether it is a counterexample, and the change accounts for each of its witnesses.
func (r *Result) LooksMeant() bool { return r.Verdict == Counterexample && r.Intent.LooksMeant() }

// SharedIntent is the intent of a result with these witnesses. It has none unless each of them has one.
func SharedIntent(witnesses []Witness) (shared Intent) {
	for _, w := range witnesses {
		if !w.Intent.LooksMeant() {
			return ""
		}
		if shared != IntentTested {
			shared = w.Intent
		}
	}
	return shared
}

// Intents counts the results that look meant.
type Intents struct {
	Tested  int `json:"tested"`
	Widened int `json:"widened"`
}

// Add counts a result, if it looks meant.
func (i *Intents) Add(r *Result) {
	switch {
	case !r.LooksMeant():
	case r.Intent == IntentTested:
		i.Tested++
	default:
		i.Widened++
	}
}

// Total counts those of either intent.
func (i *Intents) Total() int { return i.Tested + i.Widened }

package edits

// ReasonsOfRules returns the reason of each rule in inert.go, and those that no rule gives.
func ReasonsOfRules() []Inertness {
	reasons := []Inertness{Addition}
	for _, rule := range placeRules {
		reasons = append(reasons, rule.why)
	}
	for _, rule := range contentRules {
		reasons = append(reasons, rule.why)
	}
	for _, rule := range callableRules {
		reasons = append(reasons, rule.why)
	}
	return reasons
}

// Package nearest finds what a user may have meant.
package nearest

import (
	"fmt"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// Hint ends an error: it suggests the nearest candidate, or else gives the advice.
func Hint(wanted string, candidates []string, advice string) string {
	differ := diffmatchpatch.New()
	best, bestDistance := "", len(wanted)/2+1
	for _, candidate := range candidates {
		distance := differ.DiffLevenshtein(differ.DiffMain(wanted, candidate, false))
		if strings.HasSuffix(candidate, "/"+wanted) || strings.HasSuffix(candidate, "."+wanted) {
			distance = 0
		}
		if distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	if best == "" {
		return "; " + advice
	}
	return fmt.Sprintf("; did you mean %q?", best)
}

package witness

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"asbefore/witness/snippet"
)

// oddness counts the sorts of thing in a case that a user of the code would hardly pass.
func oddness(c snippet.Case) (count int) {
	sites := c.Sites()
	for _, isOdd := range []func(snippet.Site) bool{isExtreme, isUnprintable, isInvented} {
		if slices.ContainsFunc(sites, isOdd) {
			count++
		}
	}
	return count
}

// isExtreme reports whether a value is NaN, an infinity, a negative zero or a huge number.
func isExtreme(site snippet.Site) bool {
	if !site.Is(snippet.Int, snippet.Float) {
		return false
	}
	value, _ := strconv.ParseFloat(site.Text, 64)
	return math.IsNaN(value) || math.Abs(value) > 1e15 || value == 0 && math.Signbit(value)
}

func isUnprintable(site snippet.Site) bool {
	return site.Is(snippet.Str, snippet.Bytes) && strings.ContainsFunc(site.Text, func(r rune) bool {
		return !unicode.IsPrint(r) && r != '\n' && r != '\t' || r == unicode.ReplacementChar
	})
}

func isInvented(site snippet.Site) bool { return site.Is(snippet.Fake, snippet.Raise) }

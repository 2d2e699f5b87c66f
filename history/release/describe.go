package release

import (
	"fmt"

	"asbefore/internal/python/pyast"
)

// maxShown is how many characters of a value are quoted.
const maxShown = 60

// describeChange says how a value changed: as it is written, or else as it is computed.
func describeChange(before, after value) string {
	was, is := before.module.SourceOf(before.node), after.module.SourceOf(after.node)
	hidesValue := was == is || before.node.Is(pyast.Name, pyast.Attribute) || after.node.Is(pyast.Name, pyast.Attribute)
	if before.kind == constant && after.kind == constant && hidesValue {
		was, is = before.head, after.head
	}
	if was == is {
		return "is still " + abbreviate(was, 0) + ", which now means something else"
	}
	shared := 0
	for old, next := []rune(was), []rune(is); shared < min(len(old), len(next)) && old[shared] == next[shared]; {
		shared++
	}
	from := 0 // a long common start is left out, so that the difference shows
	if shared > maxShown*2/3 {
		from = shared - maxShown/3
	}
	return fmt.Sprintf("was %s, and is now %s", abbreviate(was, from), abbreviate(is, from))
}

// abbreviate returns at most maxShown characters of a text, from an offset.
func abbreviate(text string, from int) string {
	runes := []rune(text)
	text = string(runes[from:min(len(runes), from+maxShown)])
	if from > 0 {
		text = "…" + text
	}
	if len(runes) > from+maxShown {
		text += "…"
	}
	return text
}

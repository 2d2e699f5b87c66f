package release

import (
	"fmt"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// maxShown is how many characters of a value are quoted.
const maxShown = 60

// describeChange says how a value changed: as it is written, or else as it is computed.
func describeChange(before, after value) string {
	was, is := sourceOf(before.module, before.node), sourceOf(after.module, after.node)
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

// sourceOf returns an expression's source, on one line.
func sourceOf(m *project.Module, n *pyast.Node) string {
	lines := slices.Clone(m.Lines(n.Line, n.EndLine))
	last := len(lines) - 1
	lines[last] = lines[last][:min(n.EndCol, len(lines[last]))]
	lines[0] = lines[0][min(n.Col, len(lines[0])):]
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	return strings.Join(lines, " ")
}

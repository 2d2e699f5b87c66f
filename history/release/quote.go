package release

import (
	"fmt"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// mostShown is how many characters of a value are quoted.
const mostShown = 60

// change says how a value changed: as it is written, or else as it is computed.
func change(oldModule *project.Module, oldNode *pyast.Node, newModule *project.Module, newNode *pyast.Node, before, after form) string {
	was, is := written(oldModule, oldNode), written(newModule, newNode)
	if before.sort == constant && after.sort == constant && (was == is || oldNode.Is(pyast.Name, pyast.Attribute) || newNode.Is(pyast.Name, pyast.Attribute)) {
		was, is = before.head, after.head
	}
	if was == is {
		return "is still " + short(was, 0) + ", which now means something else"
	}
	shared := 0
	for old, next := []rune(was), []rune(is); shared < min(len(old), len(next)) && old[shared] == next[shared]; {
		shared++
	}
	from := 0
	if shared > mostShown*2/3 {
		from = shared - mostShown/3
	}
	return fmt.Sprintf("was %s, and is now %s", short(was, from), short(is, from))
}

func short(text string, from int) string {
	runes := []rune(text)
	text = string(runes[from:min(len(runes), from+mostShown)])
	if from > 0 {
		text = "…" + text
	}
	if len(runes) > from+mostShown {
		text += "…"
	}
	return text
}

// written returns an expression's source, on one line.
func written(m *project.Module, n *pyast.Node) string {
	lines := slices.Clone(m.Lines(n.Line, n.EndLine))
	last := len(lines) - 1
	lines[last] = lines[last][:min(n.EndCol, len(lines[last]))]
	lines[0] = lines[0][min(n.Col, len(lines[0])):]
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	return strings.Join(lines, " ")
}

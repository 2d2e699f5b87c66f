package project

import (
	"slices"
	"strings"

	"asbefore/internal/python/pyast"
)

// SourceOf returns an expression's source, on one line.
func (m *Module) SourceOf(n *pyast.Node) string {
	lines := slices.Clone(m.Lines(n.Line, n.EndLine))
	last := len(lines) - 1
	lines[last] = lines[last][:min(n.EndCol, len(lines[last]))]
	lines[0] = lines[0][min(n.Col, len(lines[0])):]
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	return strings.Join(lines, " ")
}

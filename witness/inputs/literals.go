package inputs

import (
	"slices"
	"strconv"

	"asbefore/internal/python/pyval"
	"asbefore/witness/snippet"
)

// This file varies the literals of code that is not a Case, such as a test. Each result is Python source.

// Scalar returns a number or a text as a node, and nil for any other value.
func Scalar(v *pyval.Value) *snippet.Node {
	switch {
	case v == nil:
	case v.Kind == pyval.KindInt:
		return snippet.New(snippet.Int, v.Int.String())
	case v.Kind == pyval.KindFloat:
		return snippet.New(snippet.Float, floatText(v.Float))
	case v.Kind == pyval.KindStr:
		return snippet.New(snippet.Str, string(v.Text))
	case v.Kind == pyval.KindBytes:
		return snippet.New(snippet.Bytes, string(v.Text))
	}
	return nil
}

// Literal returns the source of a number or a text.
func Literal(n *snippet.Node) string {
	switch n.Kind {
	case snippet.Str:
		return pyval.Quote(n.Text)
	case snippet.Bytes:
		octets := pyval.Value{Kind: pyval.KindBytes}
		for _, r := range n.Text {
			octets.Text = append(octets.Text, r&0xff)
		}
		return octets.String()
	case snippet.Float:
		value, _ := strconv.ParseFloat(n.Text, 64)
		if value-value != 0 { // nan and inf have no literals
			return "float('" + n.Text + "')"
		}
	}
	return n.Text
}

// Vary returns a number or a text near the given one.
func (g *Generator) Vary(n *snippet.Node) *snippet.Node {
	g.recent, g.plain = g.recent[:0], g.chance(0.5)
	return g.mutateScalar(n)
}

// Any returns a number or a text of a kind.
func (g *Generator) Any(kind snippet.Kind) *snippet.Node {
	g.recent, g.plain = g.recent[:0], true
	return g.scalar(kind)
}

// Separator returns a piece of punctuation or white space.
func (g *Generator) Separator() string { return pick(g, punctuation[:len(punctuation)-1]) }

// Mentioned returns one of the constants that were added as text, or "".
func (g *Generator) Mentioned() string { return g.constant(snippet.Str, "") }

// Boundaries is Hinted for a list of literals. Each result is the list with one of them changed.
func (g *Generator) Boundaries(literals []*snippet.Node, pairs [][2]*snippet.Node, most int) (all [][]*snippet.Node) {
	for some := range slices.Chunk(literals, 30) {
		at := slices.Index(literals, some[0])
		for _, c := range g.Hinted(snippet.Case{Node: snippet.New(snippet.Tuple, "", some...)}, pairs, most) {
			all = append(all, slices.Concat(literals[:at], c.Kids, literals[at+len(some):]))
		}
	}
	return all
}

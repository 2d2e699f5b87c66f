package python

import (
	"encoding/binary"

	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// flatTree is a syntax tree as the helper sends it. Both sides handle it several times faster than nested JSON.
//
// Codes holds numbers of Width bytes each. A node is -1 for None, or else its kind, its four positions and its number
// of fields. That number is -1 for a constant, which takes the next of Values. A field is its name and a count: of the
// nodes that follow or, if it is negative, of the words. Kinds, names and words are indexes of Words.
type flatTree struct {
	Codes  []byte
	Width  int // 2 or 4
	Words  []string
	Values []pyval.Value
}

func (t *flatTree) next() int {
	code := t.Codes[:t.Width]
	t.Codes = t.Codes[t.Width:]
	if t.Width == 2 {
		return int(int16(binary.NativeEndian.Uint16(code)))
	}
	return int(int32(binary.NativeEndian.Uint32(code)))
}

func (t *flatTree) node() *pyast.Node {
	kind := t.next()
	if kind < 0 {
		return nil
	}
	n := &pyast.Node{Kind: pyast.ParseKind(t.Words[kind])}
	n.Line, n.Col, n.EndLine, n.EndCol = t.next(), t.next(), t.next(), t.next()
	fields := t.next()
	if fields < 0 {
		n.Literal, t.Values = &t.Values[0], t.Values[1:]
		return n
	}
	n.Fields = make([]pyast.Field, fields)
	for i := range n.Fields {
		n.Fields[i] = t.field()
	}
	return n
}

func (t *flatTree) field() pyast.Field {
	f := pyast.Field{Name: pyast.ParseFieldKind(t.Words[t.next()])}
	switch count := t.next(); {
	case count == -1:
		at := t.next()
		f.Words = t.Words[at : at+1 : at+1]
	case count < 0:
		for range -count {
			f.Words = append(f.Words, t.Words[t.next()])
		}
	default:
		f.Nodes = make([]*pyast.Node, count)
		for i := range f.Nodes {
			f.Nodes[i] = t.node()
		}
	}
	return f
}

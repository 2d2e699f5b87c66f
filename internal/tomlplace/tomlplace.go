// Package tomlplace reads a TOML text together with the place of each key and item, so that an error can name
// its line.
//
// The places are the same however the tables are spelt: with headers, with dotted keys or in line.
// It knows nothing of what the keys mean.
package tomlplace

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// Place is where a value stands, with the places of its keys or its items.
type Place struct {
	// Start and End are the offsets of a string, with its quotes, in the text that Read was given.
	Start, End int

	before []byte // the text up to its key, or up to an item itself
	keys   map[string]*Place
	items  []*Place
}

// ErrEncoding is wrapped by Read's error for a text in another encoding, such as UTF-16.
var ErrEncoding = errors.New("this is not UTF-8 text, as TOML must be; save the file as UTF-8")

// Read decodes a text, which may start with a byte order mark. Its error is like those of Errorf.
func Read(text []byte) (document map[string]any, root *Place, err error) {
	for i, line := range bytes.Split(text, []byte("\n")) {
		if !utf8.Valid(line) || bytes.ContainsRune(line, 0) {
			return nil, nil, fmt.Errorf("line %d: %w", i+1, ErrEncoding)
		}
	}
	body := bytes.TrimPrefix(text, []byte("\ufeff"))
	if err := toml.Unmarshal(body, &document); err != nil {
		line := 1
		if at, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ = at.Position()
		}
		return nil, nil, fmt.Errorf("line %d: %s; correct the TOML", line, strings.TrimPrefix(err.Error(), "toml: "))
	}
	r := reader{text, len(text) - len(body)}
	root = &Place{}
	table := root
	var parser unstable.Parser
	for parser.Reset(body); parser.NextExpression(); {
		switch n := parser.Expression(); n.Kind {
		case unstable.KeyValue:
			r.pair(table, n)
		case unstable.ArrayTable:
			list, header := r.descend(root, n), n.Key()
			header.Next()
			table = r.place(header.Node())
			list.items = append(list.items, table)
		default:
			table = r.descend(root, n)
		}
	}
	return document, root, nil
}

// At returns the place of one of a table's keys. A key that is missing has an empty place, on the table's line.
func (p *Place) At(key string) *Place { return cmp.Or(p.keys[key], &Place{before: p.before}) }

// Item returns the place of one of a list's items. One that is missing has an empty place, on the list's line.
func (p *Place) Item(i int) *Place {
	if i < len(p.items) {
		return p.items[i]
	}
	return &Place{before: p.before}
}

// Keys returns a table's keys, in the order of the text.
func (p *Place) Keys() []string {
	byPosition := func(a, b string) int { return len(p.keys[a].before) - len(p.keys[b].before) }
	return slices.SortedFunc(maps.Keys(p.keys), byPosition)
}

// Errorf returns an error that starts with "line N: ".
func (p *Place) Errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %w", 1+bytes.Count(p.before, []byte("\n")), fmt.Errorf(format, args...))
}

// reader makes places of the parser's nodes.
type reader struct {
	text    []byte
	skipped int // the bytes that the parser was not given
}

func (r reader) place(n *unstable.Node) *Place {
	return &Place{before: r.text[:r.skipped+int(n.Raw.Offset)]}
}

// descend follows a dotted key, which passes through the last of an array of tables.
func (r reader) descend(p *Place, n *unstable.Node) *Place {
	for parts := n.Key(); parts.Next(); {
		if len(p.items) > 0 {
			p = p.items[len(p.items)-1]
		}
		if p.keys == nil {
			p.keys = map[string]*Place{}
		}
		name := string(parts.Node().Data)
		p.keys[name] = cmp.Or(p.keys[name], r.place(parts.Node()))
		p = p.keys[name]
	}
	return p
}

func (r reader) pair(table *Place, n *unstable.Node) { r.value(r.descend(table, n), n.Value()) }

func (r reader) value(p *Place, n *unstable.Node) {
	if n.Kind == unstable.String {
		p.Start = r.skipped + int(n.Raw.Offset)
		p.End = p.Start + int(n.Raw.Length)
	}
	for children := n.Children(); children.Next(); {
		child := children.Node()
		if child.Kind == unstable.KeyValue {
			r.pair(p, child)
			continue
		}
		item := r.place(child)
		if len(item.before) < len(p.before) { // the parser gives a list no position
			item.before = p.before
		}
		r.value(item, child)
		if len(item.items) > 0 {
			item.before = item.items[0].before
		}
		p.items = append(p.items, item)
	}
}

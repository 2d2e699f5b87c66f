package manifest

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/pelletier/go-toml/v2/unstable"
)

// place is where a value stands in the text, with the places of its keys or its items.
type place struct {
	line  int
	keys  map[string]*place
	items []*place
}

// at and item fall back on the place itself.
func (p *place) at(key string) *place { return cmp.Or(p.keys[key], p) }

func (p *place) item(i int) *place {
	if i < len(p.items) {
		return p.items[i]
	}
	return p
}

// inOrder returns the keys of the table that stands here, as the text has them.
func (p *place) inOrder(table map[string]any) []string {
	return slices.SortedFunc(maps.Keys(table), func(a, b string) int { return cmp.Or(p.at(a).line-p.at(b).line, cmp.Compare(a, b)) })
}

// outline finds the places in a text that is valid TOML.
func outline(text []byte) *place {
	root := &place{line: 1}
	o := outliner{text: text}
	var parser unstable.Parser
	table := root
	for parser.Reset(text); parser.NextExpression(); {
		switch n := parser.Expression(); n.Kind {
		case unstable.KeyValue:
			o.value(o.descend(table, n), n.Value())
		case unstable.ArrayTable:
			list := o.descend(root, n)
			table = &place{line: o.line}
			list.items = append(list.items, table)
		default:
			table = o.descend(root, n)
		}
	}
	return root
}

// outliner counts lines as it goes through the text.
type outliner struct {
	text         []byte
	offset, line int
}

func (o *outliner) reach(n *unstable.Node) int {
	if offset := int(n.Raw.Offset); offset >= o.offset {
		o.offset, o.line = offset, max(o.line, 1)+bytes.Count(o.text[o.offset:offset], []byte("\n"))
	}
	return o.line
}

// descend follows a dotted key, which passes through the last of an array of tables.
func (o *outliner) descend(p *place, n *unstable.Node) *place {
	for parts := n.Key(); parts.Next(); {
		if len(p.items) > 0 {
			p = p.items[len(p.items)-1]
		}
		if p.keys == nil {
			p.keys = map[string]*place{}
		}
		name := string(parts.Node().Data)
		p.keys[name] = cmp.Or(p.keys[name], &place{line: o.reach(parts.Node())})
		p = p.keys[name]
	}
	return p
}

func (o *outliner) value(p *place, n *unstable.Node) {
	for children := n.Children(); children.Next(); {
		child := children.Node()
		if child.Kind == unstable.KeyValue {
			o.value(o.descend(p, child), child.Value())
			continue
		}
		item := &place{line: o.reach(child)}
		if o.value(item, child); len(item.items) > 0 {
			item.line = item.items[0].line // a list has no position of its own
		}
		p.items = append(p.items, item)
	}
}

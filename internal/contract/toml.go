package contract

import (
	"errors"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

func parseTOML(src source) (*value, error) {
	if err := toml.Unmarshal([]byte(src.text), new(map[string]any)); err != nil {
		pos := src.at(0)
		if located, ok := errors.AsType[*toml.DecodeError](err); ok {
			pos.Line, pos.Col = located.Position()
		}
		return nil, problemAt(pos, "%s; correct the TOML", strings.TrimPrefix(err.Error(), "toml: "))
	}
	root := newTable(src.slice(0, 0))
	var parser unstable.Parser
	table := root
	for parser.Reset([]byte(src.text)); parser.NextExpression(); {
		n := parser.Expression()
		if n.Kind == unstable.KeyValue {
			table.descend(src, n).fill(src, n.Value())
		} else if table = root.descend(src, n); n.Kind == unstable.ArrayTable {
			item := newTable(table.source)
			table.kind, table.items = listValue, append(table.items, item)
			table = item
		}
	}
	return root, nil
}

func span(src source, n *unstable.Node) source {
	return src.slice(int(n.Raw.Offset), int(n.Raw.Offset+n.Raw.Length))
}

// descend follows a dotted key, and makes the tables on the way.
func (v *value) descend(src source, n *unstable.Node) *value {
	for parts := n.Key(); parts.Next(); {
		if v.kind == listValue {
			v = v.items[len(v.items)-1]
		}
		key := made(string(parts.Node().Data), span(src, parts.Node()).at(0))
		if v.fields[key.text] == nil {
			v.fields[key.text] = newTable(key)
		}
		v = v.fields[key.text]
		v.source = key
	}
	return v
}

func (v *value) fill(src source, n *unstable.Node) {
	switch n.Kind {
	case unstable.String:
		v.kind, v.source = textValue, span(src, n).literal(string(n.Data))
	case unstable.Integer:
		v.kind, v.source = numberValue, made(string(n.Data), v.at(0))
	case unstable.Bool:
		v.kind, v.source = boolValue, made(string(n.Data), v.at(0))
	case unstable.Array:
		v.kind = listValue
		for children := n.Children(); children.Next(); {
			item := newTable(v.key)
			item.fill(src, children.Node())
			v.items = append(v.items, item)
		}
	case unstable.InlineTable:
		for children := n.Children(); children.Next(); {
			v.descend(src, children.Node()).fill(src, children.Node().Value())
		}
	default:
		v.kind = otherValue
	}
}

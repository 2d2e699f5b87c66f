package config

import (
	"bytes"
	"slices"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// entry is a header or a key within [tool.asbefore], with its place in the text.
type entry struct {
	key  []string // below the section
	line int
	// repeats marks the start of one of several tables under the key.
	repeats bool
	// value is nil for a table. The text of one that is a string lies at span.
	value any
	span  unstable.Range
}

// entries lists them in order, however the tables are spelt. The text is valid TOML.
func entries(text []byte) (found []entry) {
	var visit func(table []string, n *unstable.Node) []string
	visit = func(table []string, n *unstable.Node) []string {
		key, e := slices.Clone(table), entry{repeats: n.Kind == unstable.ArrayTable}
		for parts := n.Key(); parts.Next(); {
			key, e.line = append(key, string(parts.Node().Data)), 1+bytes.Count(text[:parts.Node().Raw.Offset], []byte("\n"))
		}
		add := func() {
			if len(key) >= len(section) && slices.Equal(key[:len(section)], section) {
				e.key = key[len(section):]
				found = append(found, e)
			}
		}
		if n.Kind != unstable.KeyValue {
			add()
			return key
		}
		tables := inlineTables(n.Value())
		if e.repeats = n.Value().Kind == unstable.Array && tables != nil; tables == nil {
			e.value, e.span = decode(n.Value()), n.Value().Raw
			add()
		}
		for _, inner := range tables {
			add()
			for children := inner.Children(); children.Next(); {
				if children.Node().Kind == unstable.KeyValue {
					visit(key, children.Node())
				}
			}
		}
		return key
	}
	var parser unstable.Parser
	var table []string
	for parser.Reset(text); parser.NextExpression(); {
		if n := parser.Expression(); n.Kind == unstable.KeyValue {
			visit(table, n)
		} else {
			table = visit(nil, n)
		}
	}
	return found
}

// inlineTables returns the value if it is a table, its items if they all are, and otherwise nil.
func inlineTables(value *unstable.Node) (tables []*unstable.Node) {
	if value.Kind == unstable.InlineTable {
		return []*unstable.Node{value}
	}
	for items := value.Children(); value.Kind == unstable.Array && items.Next(); {
		if items.Node().Kind != unstable.InlineTable {
			return nil
		}
		tables = append(tables, items.Node())
	}
	return tables
}

// decode returns a string, an int64 or a list. For any other value it returns its kind, which fits no setting.
func decode(value *unstable.Node) any {
	switch value.Kind {
	case unstable.String:
		return string(value.Data)
	case unstable.Integer:
		var holder struct{ N int64 }
		_ = toml.Unmarshal(append([]byte("n = "), value.Data...), &holder) // it has been read once
		return holder.N
	case unstable.Array:
		list := []any{}
		for items := value.Children(); items.Next(); {
			list = append(list, decode(items.Node()))
		}
		return list
	}
	return value.Kind
}

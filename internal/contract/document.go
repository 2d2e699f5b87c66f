package contract

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"asbefore/internal/nearest"
)

type valueKind int

const (
	otherValue valueKind = iota
	textValue
	numberValue
	boolValue
	listValue
	tableValue
)

// value is a part of a TOML or JSON file, with its place.
type value struct {
	kind   valueKind
	source        // of a string or a number
	key    source // under which it stands in a table
	items  []*value
	fields map[string]*value
}

func newTable(key source) *value {
	return &value{kind: tableValue, source: key, key: key, fields: map[string]*value{}}
}

// clean undoes what editors do to a file.
func clean(path string, data []byte) source {
	return file(path, strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n"))
}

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

// table reads the fields of a value, and notes those of the wrong shape.
type table struct {
	*value
	problems *Malformed
}

// only refuses other keys.
func (t table) only(keys ...string) table {
	for _, key := range slices.Sorted(maps.Keys(t.fields)) {
		if !slices.Contains(keys, key) {
			t.problems.add(t.fields[key].key.at(0), "unknown key %q%s", key, nearest.Hint(key, keys, "the keys here are "+strings.Join(keys, ", ")))
		}
	}
	return t
}

// all returns the items of a list. A single one needs no list around it.
func (t table) all(key string, kind valueKind, wanted string) (items []*value) {
	v := t.fields[key]
	if v == nil {
		return nil
	}
	if items = []*value{v}; v.kind == listValue {
		items = v.items
	}
	if slices.ContainsFunc(items, func(item *value) bool { return item.kind != kind }) {
		t.problems.add(v.key.at(0), "%s takes %s", key, wanted)
		return nil
	}
	return items
}

func (t table) texts(key string) (texts []source) {
	for _, item := range t.all(key, textValue, "a list of strings") {
		texts = append(texts, item.source)
	}
	return texts
}

func (t table) tables(key string) (tables []table) {
	for _, item := range t.all(key, tableValue, "tables") {
		tables = append(tables, table{item, t.problems})
	}
	return tables
}

// optional returns a string, if it is there, as a list of one.
func (t table) optional(key string) []source {
	if v := t.fields[key]; v != nil && v.kind != textValue {
		t.problems.add(v.key.at(0), "%s takes a string", key)
		return nil
	}
	return t.texts(key)
}

func (t table) needed(key string) (source, bool) {
	if found := t.optional(key); found != nil {
		return found[0], true
	} else if t.fields[key] == nil {
		t.problems.add(t.at(0), "the key %q is missing here", key)
	}
	return source{}, false
}

func (t table) flag(key string) bool {
	v := t.fields[key]
	if v != nil && v.kind != boolValue {
		t.problems.add(v.key.at(0), "%s takes true or false", key)
	}
	return v != nil && v.kind == boolValue && v.text == "true"
}

// count returns a number above zero, or 0 if there is none.
// formatVersion is that of overlays and of JSON contracts. A file that names none has the first.
const formatVersion = 1

// versioned is only for the top of a file.
func (t table) versioned(keys ...string) table {
	if version := t.count("version"); version > formatVersion {
		t.problems.add(t.fields["version"].at(0), "this file has version %d of the format; use a newer asbefore", version)
		return t
	}
	return t.only(keys...)
}

func (t table) count(key string) int {
	v := t.fields[key]
	if v == nil {
		return 0
	}
	n, _ := strconv.Atoi(v.text)
	if v.kind != numberValue || n < 1 {
		t.problems.add(v.key.at(0), "%s takes a whole number above zero", key)
		return 0
	}
	return n
}

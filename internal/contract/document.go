package contract

import (
	"maps"
	"slices"
	"strconv"
	"strings"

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

// table reads the fields of a value, and notes those of the wrong shape.
type table struct {
	*value
	problems *Malformed
}

// only refuses other keys.
func (t table) only(keys ...string) table {
	for _, key := range slices.Sorted(maps.Keys(t.fields)) {
		if !slices.Contains(keys, key) {
			t.problems.add(t.fields[key].key.at(0), "unknown key %q%s", key,
				nearest.Hint(key, keys, "the keys here are "+strings.Join(keys, ", ")))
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
	items = []*value{v}
	if v.kind == listValue {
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

// formatVersion is that of overlays and of JSON contracts. A file that names none has the first.
const formatVersion = 1

// versioned is only for the top of a file.
func (t table) versioned(keys ...string) table {
	if version := t.count("version"); version > formatVersion {
		t.problems.add(t.fields["version"].at(0), "this file has version %d of the format; use a newer asbefore",
			version)
		return t
	}
	return t.only(keys...)
}

// count returns a number above zero, or 0 if there is none.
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

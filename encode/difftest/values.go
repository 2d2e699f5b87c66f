package difftest

import (
	"asbefore/encode/ir/term"
	"asbefore/internal/python/pyval"
)

// The kinds of value that the script adds to those of package pyval.
const (
	kindObject pyval.Kind = "object" // Text is its name
	kindError  pyval.Kind = "error"  // Items holds the name of an exception's class, and then its arguments
)

// toValue turns a constant into what the script reads. A bool, int, sequence or map becomes a Python bool, int,
// tuple or dict.
func toValue(t *term.Term) pyval.Value {
	switch t.Op {
	case term.OpBool:
		return pyval.Bool(t == term.True)
	case term.OpInt:
		return pyval.BigInt(t.Int)
	case term.OpDisplay:
		return pyval.Tuple(toValues(t.Args)...)
	case term.OpNoKeys, term.OpPut:
		table := pyval.Value{Kind: pyval.KindDict}
		for _, key := range t.Keys() {
			table.Items = append(table.Items, toValue(key), toValue(term.Get(t, key)))
		}
		return table
	case term.OpObject:
		return pyval.Value{Kind: kindObject, Text: []rune(t.Name)}
	case term.OpError:
		items := append([]pyval.Value{pyval.Str(t.Lineage()[0])}, toValues(t.Args[0].Args)...)
		if t.Args[1] != term.None {
			items = append(items, toValue(t.Args[1]))
		}
		return pyval.Value{Kind: kindError, Items: items}
	}
	switch t.Tag {
	case term.TagNone:
		return pyval.None()
	case term.TagFloat, term.TagStr, term.TagBytes:
		value, _ := t.Python()
		return value
	}
	return toValue(t.Args[0])
}

func toValues(terms []*term.Term) []pyval.Value {
	values := make([]pyval.Value, len(terms))
	for i, t := range terms {
		values[i] = toValue(t)
	}
	return values
}

// toTerm turns what the script wrote into a Val or, for a dict, a Map.
func toTerm(v pyval.Value) *term.Term {
	items := make([]*term.Term, len(v.Items))
	for i, item := range v.Items {
		items[i] = toTerm(item)
	}
	switch v.Kind {
	case "": // the reply has no value
		return term.None
	case kindObject:
		return term.Object(string(v.Text))
	case pyval.KindTuple:
		return term.Box(term.TagTuple, term.Display(items...))
	case pyval.KindDict:
		table := term.NoKeys
		for i := 1; i < len(items); i += 2 {
			table = term.Put(table, items[i-1], items[i])
		}
		return table
	}
	return term.FromPython(v)
}

// unboxAs returns a value in a sort, or the sort's zero if it has none there, as an exception has not.
func unboxAs(sort term.Sort, v *term.Term) *term.Term {
	switch {
	case v.Sort == sort:
		return v
	case v.Op == term.OpBox && v != term.None && v.Args[0].Sort == sort:
		return v.Args[0]
	}
	return term.Zero(sort)
}

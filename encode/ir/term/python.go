package term

import (
	"strings"

	"asbefore/encode/ir/pyop"
	"asbefore/internal/python/pyval"
)

// Python returns the value of a constant Val that holds no reference.
func (t *Term) Python() (pyval.Value, bool) {
	if t.Op != OpBox || !t.constant {
		return pyval.Value{}, false
	}
	switch t.Tag {
	case TagNone:
		return pyval.None(), true
	case TagBool:
		return pyval.Bool(t.Args[0] == True), true
	case TagInt:
		return pyval.BigInt(t.Args[0].Int), true
	case TagFloat:
		return pyval.Float(FloatOf(t.Args[0].Int.Int64())), t.Args[0].Int.IsInt64()
	case TagStr, TagBytes:
		text, ok := t.Args[0].Runes()
		return pyval.Value{Kind: pyval.Kind(strings.ToLower(t.Tag.String())), Text: text}, ok
	}
	tuple := pyval.Tuple()
	for _, item := range t.Args[0].Args {
		value, ok := item.Python()
		if !ok {
			return pyval.Value{}, false
		}
		tuple.Items = append(tuple.Items, value)
	}
	return tuple, true
}

// FromPython returns a value as a Val. One of a type that has no tag is the pure operation that spells it.
func FromPython(v pyval.Value) *Term {
	switch v.Kind {
	case pyval.KindNone:
		return None
	case pyval.KindBool:
		return Box(TagBool, Bool(v.Int.Sign() != 0))
	case pyval.KindInt:
		return Box(TagInt, BigInt(v.Int))
	case pyval.KindFloat:
		return Box(TagFloat, Int(FloatCode(v.Float)))
	case pyval.KindStr:
		return Box(TagStr, Text(v.Text))
	case pyval.KindBytes:
		return Box(TagBytes, Text(v.Text))
	case pyval.KindTuple:
		items := make([]*Term, len(v.Items))
		for i, item := range v.Items {
			items[i] = FromPython(item)
		}
		return Box(TagTuple, Display(items...))
	}
	return Pure(pyop.Other(v.String()), ValSort)
}

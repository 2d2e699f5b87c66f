package difftest

import (
	"math"
	"math/big"
	"strconv"

	"asbefore/encode/ir/term"
)

// wire is a constant as the script reads and writes it. A bool, int, sequence
// or map travels as the Python bool, int, tuple or dict.
type wire struct {
	Kind  string
	Text  string `json:",omitempty"` // a number in hexadecimal, or the name of an object or of an exception's class
	Codes []rune `json:",omitempty"`
	Items []wire `json:",omitempty"`
}

func toWire(t *term.Term) wire {
	switch t.Op {
	case term.OpBool:
		return wire{Kind: "bool", Text: map[bool]string{false: "0", true: "1"}[t == term.True]}
	case term.OpInt:
		return wire{Kind: "int", Text: t.Int.Text(16)}
	case term.OpDisplay:
		return wire{Kind: "tuple", Items: allToWire(t.Args)}
	case term.OpNoKeys, term.OpPut:
		table := wire{Kind: "dict"}
		for _, key := range t.Keys() {
			table.Items = append(table.Items, toWire(key), toWire(term.Get(t, key)))
		}
		return table
	case term.OpObject:
		return wire{Kind: "object", Text: t.Name}
	case term.OpError:
		made := wire{Kind: "error", Text: t.Lineage()[0], Items: allToWire(t.Args[0].Args)}
		if t.Args[1] != term.None {
			made.Items = append(made.Items, toWire(t.Args[1]))
		}
		return made
	}
	return boxToWire(t)
}

func boxToWire(t *term.Term) wire {
	switch t.Tag {
	case term.TagNone:
		return wire{Kind: "None"}
	case term.TagFloat:
		return wire{Kind: "float", Text: strconv.FormatUint(math.Float64bits(term.FloatOf(t.Args[0].Int.Int64())), 16)}
	case term.TagStr, term.TagBytes:
		codes, _ := t.Args[0].Runes()
		return wire{Kind: map[term.Tag]string{term.TagStr: "str", term.TagBytes: "bytes"}[t.Tag], Codes: codes}
	}
	return toWire(t.Args[0])
}

func allToWire(terms []*term.Term) []wire {
	wires := make([]wire, len(terms))
	for i, t := range terms {
		wires[i] = toWire(t)
	}
	return wires
}

// value returns a Val, or for a dict a Map.
func (w wire) value() *term.Term {
	items := make([]*term.Term, len(w.Items))
	for i, item := range w.Items {
		items[i] = item.value()
	}
	number := new(big.Int)
	switch w.Kind {
	case "bool":
		return term.Box(term.TagBool, term.Bool(w.Text == "1"))
	case "int":
		number.SetString(w.Text, 16)
		return term.Box(term.TagInt, term.BigInt(number))
	case "float":
		number.SetString(w.Text, 16)
		return term.Box(term.TagFloat, term.Int(term.FloatCode(math.Float64frombits(number.Uint64()))))
	case "str":
		return term.Box(term.TagStr, term.Text(w.Codes))
	case "bytes":
		return term.Box(term.TagBytes, term.Text(w.Codes))
	case "tuple":
		return term.Box(term.TagTuple, term.Display(items...))
	case "dict":
		table := term.NoKeys
		for i := 1; i < len(items); i += 2 {
			table = term.Put(table, items[i-1], items[i])
		}
		return table
	case "object":
		return term.Object(w.Text)
	}
	return term.None
}

// as returns a value in a sort, or the sort's zero if it has none there, as an exception has not.
func as(sort term.Sort, v *term.Term) *term.Term {
	switch {
	case v.Sort == sort:
		return v
	case v.Op == term.OpBox && v != term.None && v.Args[0].Sort == sort:
		return v.Args[0]
	}
	return term.Zero(sort)
}

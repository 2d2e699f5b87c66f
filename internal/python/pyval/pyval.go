// Package pyval holds values of Python's builtin types, as plain data.
//
// A Value has no identity, and is never changed once made. Its JSON form is the
// one that the embedded Python reads and writes.
package pyval

import (
	"math/big"
	"slices"
)

// Kind is the name of a value's exact Python type.
type Kind string

// The kinds of value.
const (
	KindNone      Kind = "NoneType"
	KindEllipsis  Kind = "ellipsis"
	KindBool      Kind = "bool"
	KindInt       Kind = "int"
	KindFloat     Kind = "float"
	KindComplex   Kind = "complex" // Items holds the real and imaginary parts
	KindStr       Kind = "str"
	KindBytes     Kind = "bytes"
	KindTuple     Kind = "tuple"
	KindList      Kind = "list"
	KindSet       Kind = "set"
	KindFrozenSet Kind = "frozenset"
	KindDict      Kind = "dict"    // Items holds key, value, key, value...
	KindRange     Kind = "range"   // Items holds start, stop and step
	KindPattern   Kind = "Pattern" // a compiled regex; Items holds its source and flags
)

// Value is a value of one of Python's builtin types.
type Value struct {
	Kind  Kind
	Int   *big.Int // an int, or 0 or 1 for a bool
	Float float64
	Text  []rune // the code points of a str, lone surrogates too, or the octets of a bytes
	Items []Value
}

// None is Python's None.
func None() Value { return Value{Kind: KindNone} }

// Bool makes a bool.
func Bool(b bool) Value {
	if b {
		return Value{Kind: KindBool, Int: big.NewInt(1)}
	}
	return Value{Kind: KindBool, Int: new(big.Int)}
}

// Int makes an int.
func Int(n int64) Value { return BigInt(big.NewInt(n)) }

// BigInt makes an int, and keeps n.
func BigInt(n *big.Int) Value { return Value{Kind: KindInt, Int: n} }

// Float makes a float.
func Float(f float64) Value { return Value{Kind: KindFloat, Float: f} }

// Str makes a str.
func Str(s string) Value { return Value{Kind: KindStr, Text: []rune(s)} }

// Tuple makes a tuple.
func Tuple(items ...Value) Value { return Value{Kind: KindTuple, Items: items} }

// Immutable reports whether neither the value nor anything in it can be changed.
func (v Value) Immutable() bool {
	if v.Kind == KindList || v.Kind == KindSet || v.Kind == KindDict {
		return false
	}
	return !slices.ContainsFunc(v.Items, func(item Value) bool { return !item.Immutable() })
}

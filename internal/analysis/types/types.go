// Package types says what is certain about a value: its exact class, and those of its parts.
//
// A Type is a fact that a proof may rest on. It differs from a project.Type, which is only what an annotation
// declares, and an Inference is the one way from the second to the first. Nothing here guesses: what is not certain
// is Unknown, the top of the lattice.
//
// Types are never changed once made, and are safe for concurrent use.
package types

import (
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// Kind is the exact class of a value, as far as it is known.
type Kind string

// The kinds. That of a builtin class is its name.
const (
	Never   Kind = "never" // no value: the type of an empty list's items
	Unknown Kind = "object"
	Union   Kind = "union"

	None       Kind = "None"
	Bool       Kind = "bool"
	Int        Kind = "int"
	Float      Kind = "float"
	Str        Kind = "str"
	Bytes      Kind = "bytes"
	Tuple      Kind = "tuple" // of any length
	FixedTuple Kind = "fixed" // a tuple with a type for each item

	List      Kind = "list"
	ByteArray Kind = "bytearray"
	Dict      Kind = "dict"
	Set       Kind = "set"
	FrozenSet Kind = "frozenset"

	Range   Kind = "range"
	Slice   Kind = "slice"
	Pattern Kind = "Pattern" // of str
	Match   Kind = "Match"
	Decimal Kind = "Decimal" // only where Premises.HasDecimals

	Record    Kind = "record" // a named tuple or frozen dataclass with nothing overridden
	Enum      Kind = "enum"
	Instance  Kind = "instance"
	Exception Kind = "exception"
	ClassOf   Kind = "type" // the class of an instance, one of the project's

	// These are protocols, of any class that has them. Only the proof of a contract knows them.
	Sequence Kind = "Sequence"
	Mapping  Kind = "Mapping"
	Iterable Kind = "Iterable"

	// The rest are known only while the value stays within the callable that made it.
	Method    Kind = "method"
	View      Kind = "view"
	Generator Kind = "generator"
)

// valueKinds are the immutable builtins that are identified with their contents, in the order of a union's members.
var valueKinds = []Kind{None, Bool, Int, Float, Str, Bytes, Tuple}

func (k Kind) rank() int {
	if k == FixedTuple {
		k = Tuple
	}
	if at := slices.Index(valueKinds, k); at >= 0 {
		return at
	}
	return len(valueKinds)
}

// IsValue reports whether the kind is None, a number, text or a tuple.
func (k Kind) IsValue() bool { return k.rank() < len(valueKinds) }

// MostFixed is the length up to which a constant tuple has a type for each item.
const MostFixed = 12

// Type is what is certain about a value.
type Type struct {
	Kind Kind
	// Args are the item, key and value types, or a union's members: the immutable builtins in a fixed order, then at
	// most one other.
	Args  []*Type
	Class *project.Class
	// FromCaller marks a mutable container that the caller supplied. Its Args hold only until unknown code runs.
	FromCaller bool
	// Variable marks an unknown object that the caller supplied for a type variable, in the proof of a contract.
	Variable bool
	// AllocatedAt marks a list that the callable itself has made, at one of these allocation sites.
	AllocatedAt []*pyast.Node
	Limit       int64         // an int lies in 0..Limit-1, if this is not 0
	Bounded     bool          // an int fits the word that the code is held to
	Literals    []pyval.Value // if set, the only values
}

// The types that have no parts.
var (
	NeverType     = &Type{Kind: Never}
	UnknownType   = &Type{Kind: Unknown}
	NoneType      = &Type{Kind: None}
	BoolType      = &Type{Kind: Bool}
	IntType       = &Type{Kind: Int}
	FloatType     = &Type{Kind: Float}
	StrType       = &Type{Kind: Str}
	BytesType     = &Type{Kind: Bytes}
	DecimalType   = &Type{Kind: Decimal}
	ExceptionType = &Type{Kind: Exception}
	OctetType     = &Type{Kind: Int, Limit: 256}
	CodePointType = &Type{Kind: Int, Limit: 0x110000}
)

// Of returns the type of a kind, with the types of its parts.
func Of(k Kind, args ...*Type) *Type {
	return &Type{Kind: k, Args: args}
}

// Is reports whether the type has one of the kinds.
func (t *Type) Is(kinds ...Kind) bool { return slices.Contains(kinds, t.Kind) }

// IsMutable reports whether the type is a builtin container that can change.
func (t *Type) IsMutable() bool {
	return t.Is(List, ByteArray, Dict, Set)
}

// Members returns the members of a union, or else the type itself.
func (t *Type) Members() []*Type {
	switch t.Kind {
	case Union:
		return t.Args
	case Never:
		return nil
	}
	return []*Type{t}
}

// Has reports whether the test holds of the type or of any type within it.
func (t *Type) Has(test func(*Type) bool) bool {
	return test(t) || slices.ContainsFunc(t.Args, func(arg *Type) bool { return arg.Has(test) })
}

// IsFrozen reports whether the values are deeply immutable exact builtins.
func (t *Type) IsFrozen() bool {
	return !t.Has(func(t *Type) bool {
		return !t.Kind.IsValue() && !t.Is(Never, Union, FrozenSet, Range, Pattern, Match, Decimal)
	})
}

// IsKey reports whether the values can be hashed, and Python's == on them holds only of indistinguishable ones.
func (t *Type) IsKey() bool {
	return !t.Has(func(t *Type) bool {
		if t.Kind == Union { // True == 1
			return t.Member(Bool) != nil && t.Member(Int) != nil
		}
		return !t.Is(Never, None, Bool, Int, Str, Bytes, Tuple, FixedTuple, Enum)
	})
}

// Member returns the member of a kind, or nil.
func (t *Type) Member(k Kind) *Type {
	for _, m := range t.Members() {
		if m.Kind == k {
			return m
		}
	}
	return nil
}

// Item is the type of any item of a tuple.
func (t *Type) Item() *Type { return JoinAll(t.Args) }

// Erased is a mutable container's type once other code may have changed its contents.
func (t *Type) Erased() *Type {
	if t.Kind == ByteArray {
		return Of(ByteArray, OctetType)
	}
	return Of(t.Kind, slices.Repeat([]*Type{UnknownType}, len(t.Args))...)
}

// Rewrite applies a change to each type within a type, the innermost first.
func (t *Type) Rewrite(change func(Type) *Type) *Type {
	copied := *t
	copied.Args = nil
	for _, arg := range t.Args {
		copied.Args = append(copied.Args, arg.Rewrite(change))
	}
	return change(copied)
}

// WithoutLiterals is the type of other values of the same classes.
func (t *Type) WithoutLiterals() *Type {
	return t.Rewrite(func(t Type) *Type {
		t.Literals = nil
		return &t
	})
}

// Equal reports whether two types say just the same.
func (t *Type) Equal(u *Type) bool {
	if t == u {
		return true
	}
	return t.Kind == u.Kind && t.Class == u.Class && t.FromCaller == u.FromCaller && t.Limit == u.Limit &&
		t.Variable == u.Variable && t.Bounded == u.Bounded && slices.Equal(t.AllocatedAt, u.AllocatedAt) &&
		slices.EqualFunc(t.Args, u.Args, (*Type).Equal) &&
		slices.EqualFunc(t.Literals, u.Literals, sameLiteral)
}

func sameLiteral(a, b pyval.Value) bool { return a.String() == b.String() }

func (t *Type) depth() int {
	deepest := 0
	for _, arg := range t.Args {
		deepest = max(deepest, arg.depth())
	}
	return deepest + 1
}

// String spells the type as an annotation.
func (t *Type) String() string {
	args := make([]string, len(t.Args))
	for i, arg := range t.Args {
		args[i] = arg.String()
	}
	switch {
	case t.Class != nil:
		return t.Class.Name
	case t.Literals != nil:
		return "Literal" + pyval.Value{Kind: pyval.KindList, Items: t.Literals}.String()
	case t.Kind == Union && t.Args[0].Kind == None:
		return strings.Join(args[1:], " | ") + " | None"
	case t.Kind == Union:
		return strings.Join(args, " | ")
	case t.Kind == Tuple:
		return "tuple[" + args[0] + ", ...]"
	case t.Kind == FixedTuple:
		return "tuple[" + strings.Join(args, ", ") + "]"
	case t.Is(List, Dict, Set, FrozenSet, Sequence, Mapping, Iterable):
		return string(t.Kind) + "[" + strings.Join(args, ", ") + "]"
	}
	return string(t.Kind)
}

// OfConstant returns the type of a constant.
func OfConstant(v pyval.Value) *Type {
	items := make([]*Type, len(v.Items))
	for i, item := range v.Items {
		items[i] = OfConstant(item)
	}
	switch v.Kind {
	case pyval.KindNone:
		return NoneType
	case pyval.KindBool, pyval.KindInt, pyval.KindFloat, pyval.KindStr, pyval.KindBytes:
		return Of(Kind(v.Kind))
	case pyval.KindTuple:
		if len(items) > MostFixed {
			return Of(Tuple, JoinAll(items))
		}
		return Of(FixedTuple, items...)
	case pyval.KindList, pyval.KindSet, pyval.KindFrozenSet:
		return Of(Kind(v.Kind), JoinAll(items))
	case pyval.KindDict:
		key, value := NeverType, NeverType
		for i := 0; i < len(items); i += 2 {
			key, value = Join(key, items[i]), Join(value, items[i+1])
		}
		return Of(Dict, key, value)
	case pyval.KindPattern:
		if v.Items[0].Kind == pyval.KindStr {
			return Of(Pattern)
		}
	}
	return UnknownType
}

// Stable is what stays true of a value after other code has had it, in terms of the builtin classes.
func (t *Type) Stable() *Type { return t.keeping() }

// Lasting is Stable, but keeps the classes of the project's instances and enums too.
func (t *Type) Lasting() *Type { return t.keeping(Instance, Enum) }

func (t *Type) keeping(kinds ...Kind) *Type {
	return t.Rewrite(func(t Type) *Type {
		switch {
		case t.Kind == Union:
			return JoinAll(t.Args)
		case t.IsMutable():
			return t.Erased()
		case t.Kind.IsValue() || t.Is(Never, Decimal) || t.Is(kinds...):
			return &t
		}
		return UnknownType
	})
}

// IsSequence reports whether the type is a builtin sequence or a named tuple.
func (t *Type) IsSequence() bool {
	isNamedTuple := t.Kind == Record && t.Class.Kind == project.NamedTuple
	return isNamedTuple || t.Is(Str, Bytes, Tuple, FixedTuple, List, ByteArray)
}

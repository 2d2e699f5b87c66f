package term

import (
	"math"
	"slices"
	"strings"

	"asbefore/encode/ir/pyop"
)

// Tag names the immutable builtin type of a boxed Val.
type Tag uint8

// The tags.
const (
	TagNone Tag = iota
	TagBool
	TagInt
	TagFloat // its payload is an int: see FloatCode
	TagStr
	TagBytes
	TagTuple
)

// Tags lists every tag.
var Tags = []Tag{TagNone, TagBool, TagInt, TagFloat, TagStr, TagBytes, TagTuple}

func (t Tag) String() string {
	return [...]string{"None", "Bool", "Int", "Float", "Str", "Bytes", "Tuple"}[t]
}

// Payload is the sort of what a tag other than TagNone boxes.
func (t Tag) Payload() Sort {
	return [...]Sort{BoolSort, BoolSort, IntSort, IntSort, SeqSort, SeqSort, SeqSort}[t]
}

// None is Python's None.
var None = intern(Term{Op: OpBox, Sort: ValSort, Tag: TagNone})

// Box makes a Val.
func Box(tag Tag, payload *Term) *Term {
	return intern(Term{Op: OpBox, Sort: ValSort, Tag: tag, Args: []*Term{payload}})
}

// Is tests a Val's tag.
func Is(tag Tag, v *Term) *Term {
	return OverLeaves(v, func(v *Term) *Term {
		if v.Op == OpBox || v.Op == OpObject || v.Op == OpError {
			return Bool(v.Op == OpBox && v.Tag == tag)
		}
		return intern(Term{Op: OpIs, Sort: BoolSort, Tag: tag, Args: []*Term{v}})
	})
}

// Unbox returns a Val's payload.
func Unbox(tag Tag, v *Term) *Term {
	return OverLeaves(v, func(v *Term) *Term {
		switch {
		case v.Op == OpBox && v.Tag == tag:
			return v.Args[0]
		case Is(tag, v) == False:
			return Zero(tag.Payload())
		}
		return intern(Term{Op: OpUnbox, Sort: tag.Payload(), Tag: tag, Args: []*Term{v}})
	})
}

// FloatCode numbers the floats in their order: 0.0 is 0, -0.0 is -1, and the NaNs lie beyond the infinities.
func FloatCode(f float64) int64 {
	magnitude := int64(math.Float64bits(math.Abs(f)))
	if math.Signbit(f) {
		return -magnitude - 1
	}
	return magnitude
}

// FloatOf inverts FloatCode.
func FloatOf(code int64) float64 {
	if code < 0 {
		return math.Copysign(math.Float64frombits(uint64(-(code + 1))), -1)
	}
	return math.Float64frombits(uint64(code))
}

// Object returns the one object with this name.
func Object(name string) *Term { return intern(Term{Op: OpObject, Sort: ValSort, Name: name}) }

// Instant returns a constant world, for an interpreter to tell its moments apart.
func Instant(name string) *Term { return intern(Term{Op: OpObject, Sort: WorldSort, Name: name}) }

func applying(code Op, sort Sort, op pyop.Op, field string, args []*Term) Term {
	return Term{Op: code, Sort: sort, Operation: &op, Name: op.String(), Field: field, Args: args}
}

// Applies reports whether the term applies an operation that has the selector of one of these.
func (t *Term) Applies(ops ...pyop.Op) bool { return t.Operation != nil && t.Operation.Is(ops...) }

// Pure applies an operation that has no effect. If it reads mutable state, its
// first argument is the world, which the operation does not count among a0, a1...
func Pure(op pyop.Op, sort Sort, args ...*Term) *Term {
	return intern(applying(OpPure, sort, op, "", slices.Clone(args)))
}

// Fails tests whether Pure raises on these arguments.
func Fails(op pyop.Op, args ...*Term) *Term {
	return intern(applying(OpFails, BoolSort, op, "", slices.Clone(args)))
}

// Effect performs a dynamic operation.
func Effect(op pyop.Op, world *Term, args ...*Term) *Term {
	return intern(applying(OpEffect, WorldSort, op, "", append([]*Term{world}, args...)))
}

// Raised tests whether the operation that made this world raised.
func Raised(world *Term) *Term { return node(OpRaised, BoolSort, world) }

// Result is what the operation that made this world returned or raised.
func Result(world *Term) *Term { return node(OpResult, ValSort, world) }

// Error makes an exception. Its lineage names its class, then each class that it derives from.
func Error(lineage []string, args, message *Term) *Term {
	return intern(Term{Op: OpError, Sort: ValSort, Name: strings.Join(lineage, "\n"), Args: []*Term{args, message}})
}

// Lineage returns the class of an Error, then each class that it derives from.
func (t *Term) Lineage() []string { return strings.Split(t.Name, "\n") }

// IsA tests whether an except clause for the class catches e.
func IsA(class string, e *Term) *Term {
	return OverLeaves(e, func(e *Term) *Term {
		if e.Op == OpError {
			return Bool(slices.Contains(e.Lineage(), class))
		}
		return intern(Term{Op: OpIsA, Sort: BoolSort, Name: class, Args: []*Term{e}})
	})
}

// Silent drops the message of an exception that is known to be an Error. It
// leaves any other as it is, so a prover may read it as the identity.
func Silent(e *Term) *Term {
	return OverLeaves(e, func(e *Term) *Term {
		switch e.Op {
		case OpError:
			return Error(e.Lineage(), e.Args[0], None)
		case OpVar:
			return node(OpSilent, ValSort, e)
		}
		return e
	})
}

// Known tests whether v is plainly a box. Code that branches on it must be right on both branches for a box.
func Known(v *Term) *Term {
	return OverLeaves(v, func(v *Term) *Term {
		if v.Op == OpVar {
			return node(OpKnown, BoolSort, v)
		}
		return Bool(v.Op == OpBox)
	})
}

// Finalize gives up on learning more of any variable: each Silent and Known that is left takes its safe answer.
func Finalize(roots []*Term) []*Term {
	safe := Subst{}
	for _, t := range Subterms(roots...) {
		switch t.Op {
		case OpSilent:
			safe[t] = t.Args[0]
		case OpKnown:
			safe[t] = False
		}
	}
	return safe.All(roots)
}

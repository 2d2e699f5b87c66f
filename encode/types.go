package encode

import (
	"slices"
	"strings"

	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// kind is the exact class of a value, as far as lowering knows it.
type kind string

const (
	kNever   kind = "never" // no value: the type of an empty list's items
	kDynamic kind = "object"
	kUnion   kind = "union"

	kNone  kind = "None"
	kBool  kind = "bool"
	kInt   kind = "int"
	kFloat kind = "float"
	kStr   kind = "str"
	kBytes kind = "bytes"
	kTuple kind = "tuple" // of any length
	kFixed kind = "fixed" // a tuple with a type for each item

	kList      kind = "list"
	kByteArray kind = "bytearray"
	kDict      kind = "dict"
	kSet       kind = "set"
	kFrozenSet kind = "frozenset"

	kRange   kind = "range"
	kSlice   kind = "slice"
	kPattern kind = "Pattern" // of str
	kMatch   kind = "Match"

	kRecord   kind = "record" // a named tuple or frozen dataclass with nothing overridden
	kEnum     kind = "enum"
	kInstance kind = "instance"
	kError    kind = "exception"
	kClassOf  kind = "type" // the class of an instance, one of the project's

	// The rest exist only while lowering. Boxed, they are dynamic.
	kMethod    kind = "method"
	kView      kind = "view"
	kGenerator kind = "generator"
)

var tags = map[kind]term.Tag{
	kNone: term.TagNone, kBool: term.TagBool, kInt: term.TagInt, kFloat: term.TagFloat,
	kStr: term.TagStr, kBytes: term.TagBytes, kTuple: term.TagTuple, kFixed: term.TagTuple,
}

// typ is what is certain about a value. It is never changed once made.
type typ struct {
	kind kind
	// args are the item, key and value types, or a union's members: those with a tag, in tag order, then at most one other.
	args  []*typ
	class *project.Class
	// entry marks a mutable container that the caller supplied. Its args hold only until the first dynamic operation.
	entry bool
	// births marks a list that the callable has put into the world at one of these sites. See heap.go.
	births   []*pyast.Node
	limit    int64         // an int lies in 0..limit-1, if this is not 0
	literals []pyval.Value // if set, the only values
}

var (
	tNever   = &typ{kind: kNever}
	tDynamic = &typ{kind: kDynamic}
	tNone    = &typ{kind: kNone}
	tBool    = &typ{kind: kBool}
	tInt     = &typ{kind: kInt}
	tFloat   = &typ{kind: kFloat}
	tStr     = &typ{kind: kStr}
	tBytes   = &typ{kind: kBytes}
	tError   = &typ{kind: kError}
	tOctet   = &typ{kind: kInt, limit: 256}
	tCode    = &typ{kind: kInt, limit: 0x110000}
)

func typeWith(k kind, args ...*typ) *typ { return &typ{kind: k, args: args} }

func (t *typ) is(kinds ...kind) bool { return slices.Contains(kinds, t.kind) }

func (t *typ) isMutable() bool { return t.is(kList, kByteArray, kDict, kSet) }

func (t *typ) members() []*typ {
	switch t.kind {
	case kUnion:
		return t.args
	case kNever:
		return nil
	}
	return []*typ{t}
}

// has reports whether the test holds of the type or of any type within it.
func (t *typ) has(test func(*typ) bool) bool {
	return test(t) || slices.ContainsFunc(t.args, func(arg *typ) bool { return arg.has(test) })
}

// isFrozen reports whether the values are deeply immutable exact builtins.
func (t *typ) isFrozen() bool {
	return !t.has(func(t *typ) bool {
		_, tagged := tags[t.kind]
		return !tagged && !t.is(kNever, kUnion, kFrozenSet, kRange, kPattern, kMatch)
	})
}

// isFreezable reports whether the values are frozen, or are lists of frozen items.
func (t *typ) isFreezable() bool { return t.isFrozen() || t.kind == kList && t.args[0].isFrozen() }

// isKey reports whether Python's == on these values is equality of their terms, and they can be hashed.
func (t *typ) isKey() bool {
	return !t.has(func(t *typ) bool {
		if t.kind == kUnion { // True == 1
			return t.member(kBool) != nil && t.member(kInt) != nil
		}
		return !t.is(kNever, kNone, kBool, kInt, kStr, kBytes, kTuple, kFixed, kEnum)
	})
}

func (t *typ) member(k kind) *typ {
	for _, m := range t.members() {
		if m.kind == k {
			return m
		}
	}
	return nil
}

// item is the type of any item of a tuple.
func (t *typ) item() *typ { return joinAll(t.args) }

// erased is a mutable container's type once other code may have changed its contents.
func (t *typ) erased() *typ {
	if t.kind == kByteArray {
		return typeWith(kByteArray, tOctet)
	}
	return typeWith(t.kind, slices.Repeat([]*typ{tDynamic}, len(t.args))...)
}

// rewritten applies a change to each type within a type, the innermost first.
func (t *typ) rewritten(change func(typ) *typ) *typ {
	copied := *t
	copied.args = nil
	for _, arg := range t.args {
		copied.args = append(copied.args, arg.rewritten(change))
	}
	return change(copied)
}

// general is the type of other values of the same classes.
func (t *typ) general() *typ {
	return t.rewritten(func(t typ) *typ {
		t.literals = nil
		return &t
	})
}

func (t *typ) equal(u *typ) bool {
	return t == u || t.kind == u.kind && t.class == u.class && t.entry == u.entry && t.limit == u.limit && slices.Equal(t.births, u.births) &&
		slices.EqualFunc(t.args, u.args, (*typ).equal) &&
		slices.EqualFunc(t.literals, u.literals, func(a, b pyval.Value) bool { return a.String() == b.String() })
}

func (t *typ) depth() int {
	deepest := 0
	for _, arg := range t.args {
		deepest = max(deepest, arg.depth())
	}
	return deepest + 1
}

// mostTypeDepth keeps a type that grows in a loop finite.
const mostTypeDepth = 6

func joinAll(types []*typ) *typ {
	all := tNever
	for _, t := range types {
		all = join(all, t)
	}
	return all
}

// join returns a type that holds the values of both.
func join(a, b *typ) *typ {
	if a.equal(b) {
		return a
	}
	order := func(t *typ) int {
		if tag, ok := tags[t.kind]; ok {
			return int(tag)
		}
		return len(term.Tags)
	}
	all := slices.Concat(a.members(), b.members())
	slices.SortStableFunc(all, func(x, y *typ) int { return order(x) - order(y) })
	var members []*typ
	for _, m := range all {
		if last := len(members) - 1; last >= 0 && order(members[last]) == order(m) {
			members[last] = joinAlike(members[last], m)
		} else {
			members = append(members, m)
		}
	}
	union := unionOf(members)
	if union.member(kDynamic) != nil || union.depth() > mostTypeDepth {
		return tDynamic
	}
	return union
}

func unionOf(members []*typ) *typ {
	switch len(members) {
	case 0:
		return tNever
	case 1:
		return members[0]
	}
	return typeWith(kUnion, members...)
}

// joinAlike joins two types that no tag tells apart.
func joinAlike(a, b *typ) *typ {
	switch {
	case a.equal(b):
		return a
	case a.is(kTuple, kFixed) && (a.kind != b.kind || len(a.args) != len(b.args)):
		return typeWith(kTuple, join(a.item(), b.item()))
	case a.kind != b.kind || a.class != b.class || len(a.args) != len(b.args):
		return tDynamic
	case a.births != nil || b.births != nil:
		return joinBirths(a, b)
	case a.entry != b.entry:
		return a.erased()
	}
	joined := &typ{kind: a.kind, class: a.class, entry: a.entry}
	for i := range a.args {
		joined.args = append(joined.args, join(a.args[i], b.args[i]))
	}
	if a.literals != nil && b.literals != nil {
		joined.literals = slices.Concat(a.literals, b.literals)
		slices.SortFunc(joined.literals, func(x, y pyval.Value) int { return strings.Compare(x.String(), y.String()) })
		joined.literals = slices.CompactFunc(joined.literals, func(x, y pyval.Value) bool { return x.String() == y.String() })
	}
	return joined
}

// within reports whether every value of t is one of u's, at this moment.
func (t *typ) within(u *typ) bool {
	switch {
	case u.kind == kDynamic || t.kind == kNever:
		return true
	case t.kind == kUnion:
		return !slices.ContainsFunc(t.args, func(m *typ) bool { return !m.within(u) })
	case u.kind == kUnion:
		return slices.ContainsFunc(u.args, t.within)
	case t.kind == kFixed && u.kind == kTuple:
		return t.item().within(u.item())
	}
	return t.kind == u.kind && t.class == u.class && (u.literals == nil || t.equal(u)) &&
		slices.EqualFunc(t.args, u.args, (*typ).within)
}

// String spells the type as an annotation.
func (t *typ) String() string {
	args := make([]string, len(t.args))
	for i, arg := range t.args {
		args[i] = arg.String()
	}
	switch {
	case t.class != nil:
		return t.class.Name
	case t.literals != nil:
		return "Literal" + pyval.Value{Kind: pyval.KindList, Items: t.literals}.String()
	case t.kind == kUnion && t.args[0].kind == kNone:
		return strings.Join(args[1:], " | ") + " | None"
	case t.kind == kUnion:
		return strings.Join(args, " | ")
	case t.kind == kTuple:
		return "tuple[" + args[0] + ", ...]"
	case t.kind == kFixed:
		return "tuple[" + strings.Join(args, ", ") + "]"
	case t.is(kList, kDict, kSet, kFrozenSet):
		return string(t.kind) + "[" + strings.Join(args, ", ") + "]"
	}
	return string(t.kind)
}

// constantType returns the type of a constant.
func constantType(v pyval.Value) *typ {
	items := make([]*typ, len(v.Items))
	for i, item := range v.Items {
		items[i] = constantType(item)
	}
	switch v.Kind {
	case pyval.KindNone:
		return tNone
	case pyval.KindBool, pyval.KindInt, pyval.KindFloat, pyval.KindStr, pyval.KindBytes:
		return typeWith(kind(v.Kind))
	case pyval.KindTuple:
		if len(items) > mostUnrolled {
			return typeWith(kTuple, joinAll(items))
		}
		return typeWith(kFixed, items...)
	case pyval.KindList, pyval.KindSet, pyval.KindFrozenSet:
		return typeWith(kind(v.Kind), joinAll(items))
	case pyval.KindDict:
		key, value := tNever, tNever
		for i := 0; i < len(items); i += 2 {
			key, value = join(key, items[i]), join(value, items[i+1])
		}
		return typeWith(kDict, key, value)
	case pyval.KindPattern:
		if v.Items[0].Kind == pyval.KindStr {
			return typeWith(kPattern)
		}
	}
	return tDynamic
}

package types

import (
	"slices"
	"strings"

	"asbefore/internal/python/pyval"
)

// mostDepth keeps a type that grows in a loop finite.
const mostDepth = 6

// JoinAll returns a type that holds the values of each.
func JoinAll(types []*Type) *Type {
	all := NeverType
	for _, t := range types {
		all = Join(all, t)
	}
	return all
}

// Join returns a type that holds the values of both.
func Join(a, b *Type) *Type {
	if a.Equal(b) {
		return a
	}
	order := func(t *Type) int { return t.Kind.rank() }
	all := slices.Concat(a.Members(), b.Members())
	slices.SortStableFunc(all, func(x, y *Type) int { return order(x) - order(y) })
	var members []*Type
	for _, m := range all {
		if last := len(members) - 1; last >= 0 && order(members[last]) == order(m) {
			members[last] = joinAlike(members[last], m)
		} else {
			members = append(members, m)
		}
	}
	union := UnionOf(members)
	if union.Member(Unknown) != nil && !union.Variable || union.depth() > mostDepth {
		return UnknownType
	}
	return union
}

// UnionOf returns the type of some members of a union, which keep their order.
func UnionOf(members []*Type) *Type {
	switch len(members) {
	case 0:
		return NeverType
	case 1:
		return members[0]
	}
	return Of(Union, members...)
}

// joinAlike joins two types that cannot both be members of one union.
func joinAlike(a, b *Type) *Type {
	switch {
	case a.Equal(b):
		return a
	case a.Is(Tuple, FixedTuple) && (a.Kind != b.Kind || len(a.Args) != len(b.Args)):
		return Of(Tuple, Join(a.Item(), b.Item()))
	case a.Kind != b.Kind || a.Class != b.Class || len(a.Args) != len(b.Args):
		return UnknownType
	case a.AllocatedAt != nil || b.AllocatedAt != nil:
		return joinAllocated(a, b)
	case a.FromCaller != b.FromCaller:
		return a.Erased()
	}
	joined := &Type{Kind: a.Kind, Class: a.Class, Bounded: a.Bounded && b.Bounded, FromCaller: a.FromCaller}
	for i := range a.Args {
		joined.Args = append(joined.Args, Join(a.Args[i], b.Args[i]))
	}
	if a.Literals != nil && b.Literals != nil {
		joined.Literals = slices.Concat(a.Literals, b.Literals)
		slices.SortFunc(joined.Literals, func(x, y pyval.Value) int { return strings.Compare(x.String(), y.String()) })
		joined.Literals = slices.CompactFunc(joined.Literals, sameLiteral)
	}
	return joined
}

func joinAllocated(a, b *Type) *Type {
	joined := a.Erased()
	if a.AllocatedAt == nil || b.AllocatedAt == nil {
		return joined
	}
	joined.AllocatedAt = slices.Clone(a.AllocatedAt)
	for _, site := range b.AllocatedAt {
		if !slices.Contains(a.AllocatedAt, site) {
			joined.AllocatedAt = append(joined.AllocatedAt, site)
		}
	}
	return joined
}

// Within reports whether every value of t is one of u's, at this moment.
func (t *Type) Within(u *Type) bool {
	switch {
	case u.Kind == Unknown || t.Kind == Never:
		return true
	case t.Kind == Union:
		return !slices.ContainsFunc(t.Args, func(m *Type) bool { return !m.Within(u) })
	case u.Kind == Union:
		return slices.ContainsFunc(u.Args, t.Within)
	case t.Kind == FixedTuple && u.Kind == Tuple,
		t.Is(List, Tuple, FixedTuple, Sequence) && u.Is(Sequence, Iterable):
		return t.Item().Within(u.Item())
	case t.Kind == Dict && u.Kind == Mapping:
		return slices.EqualFunc(t.Args, u.Args, (*Type).Within)
	}
	return t.Kind == u.Kind && t.Class == u.Class && (u.Literals == nil || t.Equal(u)) && (t.Bounded || !u.Bounded) &&
		slices.EqualFunc(t.Args, u.Args, (*Type).Within)
}

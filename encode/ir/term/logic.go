package term

import "slices"

// The Boolean constants.
var (
	True  = intern(Term{Op: OpBool, Sort: BoolSort, Name: "true"})
	False = intern(Term{Op: OpBool, Sort: BoolSort, Name: "false"})
)

// Bool returns a Boolean constant.
func Bool(b bool) *Term {
	if b {
		return True
	}
	return False
}

// Not negates.
func Not(a *Term) *Term {
	switch a.Op {
	case OpBool:
		return Bool(a == False)
	case OpNot:
		return a.Args[0]
	}
	return node(OpNot, BoolSort, a)
}

// mostFlattened bounds the conjunctions that are merged into another, which keeps long chains linear in size.
const mostFlattened = 8

// And is conjunction.
func And(args ...*Term) *Term {
	var parts []*Term
	for _, a := range args {
		switch {
		case a == False:
			return False
		case a.Op == OpAnd && len(a.Args) <= mostFlattened:
			parts = append(parts, a.Args...)
		case a != True:
			parts = append(parts, a)
		}
	}
	slices.SortFunc(parts, Compare)
	parts = slices.Compact(parts)
	for _, a := range parts {
		if a.Op == OpNot && slices.Contains(parts, a.Args[0]) {
			return False
		}
	}
	switch len(parts) {
	case 0:
		return True
	case 1:
		return parts[0]
	}
	return node(OpAnd, BoolSort, parts...)
}

// Or is disjunction.
func Or(args ...*Term) *Term {
	negated := make([]*Term, len(args))
	for i, a := range args {
		negated[i] = Not(a)
	}
	return Not(And(negated...))
}

// Implies is implication.
func Implies(a, b *Term) *Term { return Or(Not(a), b) }

// Ite is a if c holds, else b.
func Ite(c, a, b *Term) *Term {
	if c.Op == OpNot {
		c, a, b = c.Args[0], b, a
	}
	if a.Op == OpIte && a.Args[0] == c {
		a = a.Args[1]
	}
	if b.Op == OpIte && b.Args[0] == c {
		b = b.Args[2]
	}
	switch {
	case c == True || a == b:
		return a
	case c == False:
		return b
	case a == True || a == c:
		return Or(c, b)
	case a == False:
		return And(Not(c), b)
	case b == True:
		return Or(Not(c), a)
	case b == False || b == c:
		return And(c, a)
	case a.Op == OpBox && b.Op == OpBox && a.Tag == b.Tag:
		return Box(a.Tag, Ite(c, a.Args[0], b.Args[0]))
	}
	return node(OpIte, a.Sort, c, a, b)
}

// OverLeaves applies f to each leaf of a tree of conditionals.
func OverLeaves(t *Term, f func(*Term) *Term) *Term {
	done := map[*Term]*Term{}
	var visit func(*Term) *Term
	visit = func(t *Term) *Term {
		if t.Op != OpIte {
			return f(t)
		}
		if done[t] == nil {
			done[t] = Ite(t.Args[0], visit(t.Args[1]), visit(t.Args[2]))
		}
		return done[t]
	}
	return visit(t)
}

// isChoice reports whether t only chooses among a few constants.
func isChoice(t *Term, depth int) bool {
	return t.Op == OpIte && depth > 0 &&
		(t.Args[1].constant || isChoice(t.Args[1], depth-1)) && (t.Args[2].constant || isChoice(t.Args[2], depth-1))
}

// Eq is equality of two terms of one sort. On Val it is neither Python's == nor
// its is: equal values have the same exact type and contents, or are one reference.
func Eq(a, b *Term) *Term {
	if a == b {
		return True
	}
	if a.constant && !b.constant || b.Op != OpBox && a.Op == OpBox {
		a, b = b, a
	}
	switch {
	case b.constant && isChoice(a, 6):
		return OverLeaves(a, func(leaf *Term) *Term { return Eq(leaf, b) })
	case a.Sort == IntSort:
		return intEq(a, b)
	case b.Op == OpBool:
		return Ite(b, a, Not(a))
	case b == None:
		return Is(TagNone, a)
	case b.Op == OpBox:
		return And(Is(b.Tag, a), Eq(Unbox(b.Tag, a), b.Args[0]))
	case a.Op == OpDisplay && b.Op == OpDisplay:
		return displayEq(a, b)
	case b.Op == OpDisplay && len(b.Args) == 0:
		return Eq(Len(a), Int(0))
	case a.Sort == MapSort && a.constant && b.constant:
		return Bool(submap(a, b) && submap(b, a))
	case a.constant && b.constant:
		return False
	case Compare(a, b) > 0:
		a, b = b, a
	}
	return And(node(OpEq, BoolSort, a, b), itemsEq(a, b), itemsEq(b, a))
}

// itemsEq spells out what it means for a slice to equal a short display, or any sequence to equal one unknown item.
// Provers compare only the items that a formula names.
func itemsEq(slice, display *Term) *Term {
	const mostSpelt = 12
	all := True
	isShort := slice.Op == OpSlice && len(display.Args) <= mostSpelt || len(display.Args) == 1 && !display.constant
	if display.Op == OpDisplay && isShort {
		for i, item := range display.Args {
			all = And(all, Eq(At(slice, Int(int64(i))), item))
		}
	}
	return all
}

func displayEq(a, b *Term) *Term {
	if len(a.Args) != len(b.Args) {
		return False
	}
	parts := make([]*Term, len(a.Args))
	for i := range parts {
		parts[i] = Eq(a.Args[i], b.Args[i])
	}
	return And(parts...)
}

// Falls states that an int was not negative, and is less afterwards.
func Falls(after, before *Term) *Term { return And(Lt(after, before), Le(Int(0), before)) }

// Below is the lexicographic order on measures, in which one part Falls.
// Measures of different lengths are not ordered.
func Below(after, before []*Term) *Term {
	if len(after) == 0 || len(after) != len(before) {
		return False
	}
	return Or(Falls(after[0], before[0]), And(Eq(after[0], before[0]), Below(after[1:], before[1:])))
}

// Forall quantifies body over vars. Provers use it where all the trigger's terms occur.
func Forall(vars []*Term, body *Term, trigger ...*Term) *Term {
	if body.constant {
		return body
	}
	args := slices.Concat(vars, []*Term{body}, trigger)
	return intern(Term{Op: OpForall, Sort: BoolSort, Args: args, Int: Int(int64(len(vars))).Int})
}

// Quantified returns the parts of a Forall.
func (t *Term) Quantified() (vars []*Term, body *Term, trigger []*Term) {
	n := int(t.Int.Int64())
	return t.Args[:n], t.Args[n], t.Args[n+1:]
}

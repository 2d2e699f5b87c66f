package align

import (
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/library"
	"asbefore/encode/ir/term"
)

// loop is what the form of a loop's step says of it. It only suggests candidates, so it may be wrong.
type loop struct {
	point *ir.Point
	// guard is the test at its top, as the condition for going on, or nil.
	guard *term.Term
	// roundsLeft is how many rounds the guard still allows, if it is a comparison and something counts by one.
	roundsLeft *term.Term
	// carried are the variables that a round changes, with their values on arrival and after a round.
	carried      []*term.Term
	first, after map[*term.Term]*term.Term
	// strides gives the constant by which each counter changes.
	strides map[*term.Term]*term.Term
	// counter is the one that the guard tests, or nil.
	counter *term.Term
	folds   []*fold
}

func readLoop(m *ir.Machine, point *ir.Point) *loop {
	l := &loop{
		point:   point,
		first:   map[*term.Term]*term.Term{},
		after:   map[*term.Term]*term.Term{},
		strides: map[*term.Term]*term.Term{},
	}
	if next := point.Next; next.Op == term.OpIte {
		stays := slices.ContainsFunc(leaves(next.Args[1]), func(t *term.Term) bool {
			to, _ := t.Small()
			return m.Points[to].Within(point)
		})
		l.guard = term.Eq(next.Args[0], term.Bool(stays))
		l.roundsLeft = slack(l.guard)
	}
	for _, from := range m.Points {
		for _, edge := range from.Edges {
			for i, arg := range edge.Args {
				switch {
				case edge.To != point:
				case !from.Within(point):
					l.first[point.Vars[i]] = arg
				case arg != point.Vars[i]:
					l.after[point.Vars[i]] = arg
				}
			}
		}
	}
	for _, v := range point.Vars {
		if l.after[v] == nil {
			continue
		}
		l.carried = append(l.carried, v)
		if v.Sort == term.IntSort && term.Sub(l.after[v], v).IsConst() {
			l.strides[v] = term.Sub(l.after[v], v)
			if isUnit(l.strides[v]) && l.countsDown(v) {
				l.counter = v
			}
		}
	}
	return l
}

// countsDown reports whether a round's change to a variable takes one from the rounds that are left.
func (l *loop) countsDown(v *term.Term) bool {
	return l.roundsLeft != nil && term.Sub(l.roundsLeft, term.Subst{v: l.after[v]}.Apply(l.roundsLeft)) == term.Int(1)
}

func isUnit(t *term.Term) bool { return t == term.Int(1) || t == term.Int(-1) }

// slack returns the int that is positive just when a comparison holds, or nil.
func slack(test *term.Term) *term.Term {
	switch {
	case test.Op == term.OpNonNeg:
		return term.Add(test.Args[0], term.Int(1))
	case test.Op == term.OpNot && test.Args[0].Op == term.OpNonNeg:
		return term.Neg(test.Args[0].Args[0])
	}
	return nil
}

// onArrival returns what a term was when the loop began.
func (l *loop) onArrival(t *term.Term) *term.Term {
	values := term.Subst{}
	for _, v := range l.carried {
		values[v] = l.first[v]
	}
	return values.Apply(t)
}

// roundsDone returns how many rounds a loop with a counter has made.
func (l *loop) roundsDone() *term.Term {
	return term.Mul(term.Sub(l.counter, l.first[l.counter]), l.strides[l.counter])
}

// counted returns the counters' values some rounds later.
func (l *loop) counted(rounds *term.Term) term.Subst {
	values := term.Subst{}
	for v, stride := range l.strides {
		values[v] = term.Add(v, term.Mul(rounds, stride))
	}
	return values
}

func (l *loop) isLoopInvariant(t *term.Term) bool {
	return !slices.ContainsFunc(term.Vars(t), func(v *term.Term) bool { return l.after[v] != nil })
}

// guardHeldBefore proposes that, unless this is the first round, the guard held on arrival and one round ago.
// It proposes nothing unless it can work out the previous round's values from the present ones.
func (l *loop) guardHeldBefore() []*term.Term {
	before, isFirst := term.Subst{}, term.True
	for _, v := range term.Vars(l.guard) {
		if l.after[v] == nil {
			continue
		}
		after, first := l.after[v], l.first[v]
		if after.Op == term.OpSlice {
			v, after, first = term.Len(v), term.Sub(after.Args[2], after.Args[1]), term.Len(first)
		}
		if v.Sort != term.IntSort {
			return nil
		}
		_, coefs, atoms := after.Linear()
		switch stride := term.Sub(after, v); {
		case l.isLoopInvariant(stride):
			before[v] = term.Sub(v, stride)
		case len(atoms) == 1 && atoms[0] == v && coefs[0].Sign() > 0:
			before[v] = term.Div(v, coefs[0])
		default:
			return nil
		}
		isFirst = term.And(isFirst, term.Eq(v, first))
	}
	return []*term.Term{term.Or(isFirst, l.onArrival(l.guard)), term.Or(isFirst, before.Apply(l.guard))}
}

// earlyStops returns ways to change an input so that the loop would stop in this round: i in place of n, or xs[:i] in
// place of xs.
func (l *loop) earlyStops() (ways []term.Subst) {
	if l.roundsLeft == nil {
		return nil
	}
	_, coefs, atoms := l.roundsLeft.Linear()
	for i, atom := range atoms {
		if sign := term.BigInt(coefs[i]); isUnit(sign) && l.isLoopInvariant(atom) {
			limit := term.Sub(atom, term.Mul(sign, l.roundsLeft))
			if atom.Op == term.OpLen {
				ways = append(ways, term.Subst{atom: limit, atom.Args[0]: prefix(atom.Args[0], limit)})
			} else {
				ways = append(ways, term.Subst{atom: limit})
			}
		}
	}
	return ways
}

// divisor returns the greatest common divisor of two ints that a round computes from each other alone, or nil.
func (l *loop) divisor() *term.Term {
	for i, a := range l.carried {
		for _, b := range l.carried[:i] {
			areInts := a.Sort == term.IntSort && b.Sort == term.IntSort
			if areInts && l.counter == nil && len(l.sources(a)) == 2 && slices.Contains(l.sources(a), b) {
				return library.Call("Gcd", b, a)
			}
		}
	}
	return nil
}

func prefix(s, length *term.Term) *term.Term { return term.Slice(s, term.Int(0), length) }

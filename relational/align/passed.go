package align

import (
	"fmt"
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/quantifiers"
	"asbefore/encode/ir/term"
)

// passage describes the rounds that a loop has made by a variable k, for a quantifier to bind. Where the loop reads the
// items of a sequence, k is the position of the item, so that loops which count differently say the same of it.
type passage struct {
	*loop
	k *term.Term
	// now is k in the round that comes next, and start in the first. It rises or falls by one.
	now, start *term.Term
	rises      bool
	// then gives the counters' values in round k.
	then term.Subst
}

// passageOf returns nil for a loop in which nothing counts by one.
func passageOf(l *loop) *passage {
	index := l.counter
	for _, v := range l.carried {
		if index == nil && isUnit(l.strides[v]) {
			index = v
		}
	}
	if index == nil {
		return nil
	}
	p := &passage{loop: l, k: term.Var(fmt.Sprint("any_round", depth(l.point)), term.IntSort), now: index}
	stride, isPlaced := l.strides[index], false
	for _, t := range term.Subterms(plain(l.point.Terms()...)...) {
		if t.Op != term.OpAt || !l.isLoopInvariant(t.Args[0]) || t.Args[0].Op == term.OpDisplay {
			continue
		}
		change := term.Sub(l.counted(term.Int(1)).Apply(t.Args[1]), t.Args[1])
		isAhead := !isPlaced || term.Lt(p.now, t.Args[1]) == term.True
		if isUnit(change) && isAhead && !p.readsState(t.Args[1]) {
			p.now, stride, isPlaced = t.Args[1], change, true
		}
	}
	p.start, p.rises, p.then = l.onArrival(p.now), stride == term.Int(1), term.Subst{}
	for v, step := range l.strides {
		p.then[v] = term.Add(l.first[v], term.Mul(term.Mul(term.Sub(p.k, p.start), stride), step))
	}
	return p
}

// readsState reports whether a term has a variable that the loop changes, and that is no counter.
func (l *loop) readsState(t *term.Term) bool {
	isState := func(v *term.Term) bool { return l.after[v] != nil && l.strides[v] == nil }
	return slices.ContainsFunc(term.Vars(t), isState)
}

// plain returns terms that read items as directly as may be: through slices, and at indices that are not negative.
// They equal the given ones only as a rule.
func plain(terms ...*term.Term) []*term.Term {
	made := term.Subst{}
	for _, t := range term.Subterms(terms...) {
		made[t] = t.With(made.All(t.Args))
		if made[t].Op != term.OpAt {
			continue
		}
		items, index := made[t].Args[0], made[t].Args[1]
		if index.Op == term.OpIte && index.Args[0] == term.Le(term.Int(0), index.Args[1]) {
			index = index.Args[1]
		} else if index.Op == term.OpIte && index.Args[0] == term.Lt(index.Args[2], term.Int(0)) {
			index = index.Args[2]
		}
		for items.Op == term.OpSlice {
			items, index = items.Args[0], term.Add(items.Args[1], index)
		}
		made[t] = term.At(items, index)
	}
	return made.All(terms)
}

// inRound returns a term with the counters and the items of round k, and the other variables as they are now.
func (p *passage) inRound(t *term.Term) *term.Term { return p.then.Apply(plain(t)[0]) }

func (p *passage) mentions(t *term.Term) bool { return slices.Contains(term.Vars(t), p.k) }

// span returns the positions that have been passed: from one, up to but without the other.
func (p *passage) span() (from, to *term.Term) {
	if p.rises {
		return p.start, p.now
	}
	return term.Add(p.now, term.Int(1)), term.Add(p.start, term.Int(1))
}

func (p *passage) within(from, to *term.Term) *term.Term {
	return term.And(term.Le(from, p.k), term.Lt(p.k, to))
}

func (p *passage) passed() *term.Term { return p.within(p.span()) }

// every states a claim for all values of some variables, or is true if it names nothing that could trigger it.
func every(claim *term.Term, vars ...*term.Term) *term.Term {
	var trigger, bound []*term.Term
	for _, t := range term.Subterms(claim) {
		isItem := t.Op == term.OpAt && t.Args[0].Op != term.OpDisplay && !mentionsAny(t.Args[0], vars)
		if isItem && slices.Contains(vars, t.Args[1]) && !slices.Contains(bound, t.Args[1]) {
			trigger, bound = append(trigger, t), append(bound, t.Args[1])
		}
	}
	if len(bound) == 0 && len(vars) == 1 {
		if moved, item := quantifiers.ByPosition(vars[0], claim); item != nil && item.Op == term.OpAt {
			return everyAt([]*term.Term{item}, moved)
		}
	}
	if len(bound) < len(vars) {
		return term.True
	}
	return everyAt(trigger, claim)
}

// everyAt states a claim for all positions of some items, which trigger it. Another item of the same sequence gets a
// variable too, or each instance would call for the next.
func everyAt(trigger []*term.Term, claim *term.Term) *term.Term {
	var bound []*term.Term
	for _, item := range trigger {
		bound = append(bound, item.Args[1])
	}
	for _, t := range term.Subterms(claim) {
		if t.Op != term.OpAt || t.Args[0] != trigger[0].Args[0] || len(bound) > 1 {
			continue
		}
		if at := t.Args[1]; at != bound[0] && mentionsAny(at, bound) {
			other := term.Var("any_other", term.IntSort)
			trigger, bound = append(trigger, term.At(t.Args[0], other)), append(bound, other)
			claim = term.Implies(term.Eq(other, at), term.Subst{t: trigger[1]}.Apply(claim))
		}
	}
	return term.Forall(bound, claim, trigger...)
}

// some states that a claim holds for some values of its variables, or is true if that cannot be stated.
func some(claim *term.Term, vars ...*term.Term) *term.Term {
	if none := every(term.Not(claim), vars...); !none.IsConst() {
		return term.Not(none)
	}
	return term.True
}

// enclosing returns the passages of a point's loop and of those around it.
func (s *search) enclosing(point *ir.Point) (found []*passage) {
	for ; point != nil && s.loops[point] != nil; point = point.Outer {
		if p := passageOf(s.loops[point]); p != nil {
			found = append(found, p)
		}
	}
	return found
}

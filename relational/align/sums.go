package align

import (
	"crypto/sha256"
	"fmt"

	"asbefore/encode/ir/term"
)

// A loop that adds up something of each item has added Sum(j) - Sum(i), where Sum(n) is the total for the first n items
// of the whole sequence. All loops share that function, whichever part of the sequence they take and in whichever
// direction, so that what relates their totals is linear.

// sumBelow returns the total of a term for the positions k below a limit.
func (s *search) sumBelow(summand, k, limit *term.Term) *term.Term {
	count := term.Var("any_count", term.IntSort)
	last := term.Sub(count, term.Int(1))
	summand = term.Subst{k: last}.Apply(summand)
	others := without(term.Vars(summand), []*term.Term{count})
	name := fmt.Sprintf("Sum_%.6x", sha256.Sum256(fmt.Append(nil, summand.Hash(), others)))
	if s.sums[name] == nil {
		f := &term.Function{Name: name, Params: append([]*term.Term{count}, others...), Sort: term.IntSort}
		f.Generated, f.Decreases, s.sums[name] = true, count, f
		earlier := term.Call(f, append([]*term.Term{last}, others...)...)
		f.Body = term.Ite(term.Le(term.Int(0), last), term.Add(earlier, summand), term.Int(0))
	}
	return term.Call(s.sums[name], append([]*term.Term{limit}, others...)...)
}

// added returns the total of a term of round k, for the positions from one up to another.
func (c *proposal) added(p *passage, summand, from, to *term.Term) *term.Term {
	constant, coefs, atoms := summand.Linear()
	total := term.Mul(term.BigInt(constant), term.Sub(to, from))
	for i, atom := range atoms {
		part, offset := term.Mul(atom, term.Sub(to, from)), term.Int(0)
		if p.mentions(atom) {
			for _, t := range term.Subterms(atom) {
				if t.Op == term.OpAt && p.mentions(t.Args[1]) && !p.mentions(term.Sub(t.Args[1], p.k)) {
					offset = term.Sub(t.Args[1], p.k)
				}
			}
			atom = term.Subst{p.k: term.Sub(p.k, offset)}.Apply(atom)
			below := func(limit *term.Term) *term.Term { return c.search.sumBelow(atom, p.k, term.Add(limit, offset)) }
			part = term.Sub(below(to), below(from))
		}
		total = term.Add(total, term.Mul(term.BigInt(coefs[i]), part))
	}
	return total
}

// summand returns what round k adds to a part of the state, given its next value. It is nil unless that is a matter of
// the round alone.
func (p *passage) summand(part, next *term.Term) *term.Term {
	summand := term.Subst{part: term.Int(0)}.Apply(next)
	if !hasSubterm(next, func(t *term.Term) bool { return t == part }) || p.readsState(summand) {
		return nil
	}
	if summand = p.inRound(summand); !p.mentions(summand) || hasSubterm(summand, isEffect) {
		return nil
	}
	return summand
}

// total proposes that an int has grown by the sum of what the rounds added.
func (c *proposal) total(p *passage, v *term.Term) {
	if v.Sort != term.IntSort {
		return
	}
	if summand := p.summand(v, p.after[v]); summand != nil {
		from, to := p.span()
		c.addFacts(term.Eq(v, term.Add(p.first[v], c.added(p, summand, from, to))))
	}
}

// tally proposes that a count, or the length of a list, has grown by no more than one in a round, and by less in some.
func (c *proposal) tally(p *passage, v *term.Term) {
	if size := sizeOf(v); size != nil && p.after[v].Op == term.OpIte {
		from, to := p.span()
		missed := term.Sub(term.Sub(to, from), term.Sub(size, p.onArrival(size)))
		c.add(term.Le(term.Int(0), missed), term.Le(term.Int(1), missed))
	}
}

// runningTotals proposes that each item of a list is a sum so far, where a round appends its last item plus something.
func (c *proposal) runningTotals(p *passage, v, item *term.Term) {
	if item.Op != term.OpBox || item.Tag != term.TagInt || !p.rises || term.Len(p.first[v]) != term.Int(1) {
		return
	}
	_, _, atoms := item.Args[0].Linear()
	for _, atom := range atoms {
		summand := p.summand(atom, item.Args[0])
		if summand == nil || !mentionsAny(atom, []*term.Term{v}) {
			continue
		}
		isTotal := func(at *term.Term) *term.Term {
			first := term.Unbox(term.TagInt, term.At(p.first[v], term.Int(0)))
			total := term.Add(first, c.added(p, summand, p.start, term.Add(p.start, at)))
			return term.Eq(term.At(v, at), term.Box(term.TagInt, total))
		}
		k := term.Var("any_index", term.IntSort)
		isInside := term.And(term.Le(term.Int(0), k), term.Lt(k, term.Len(v)))
		c.addFacts(isTotal(term.Sub(p.now, p.start)))
		c.addFacts(everyAt([]*term.Term{term.At(v, k)}, term.Implies(isInside, isTotal(k))))
	}
}

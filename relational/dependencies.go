package relational

import (
	"slices"

	"asbefore/encode"
	"asbefore/history/edits"
)

// need is a changed callable that a product treats as one function, and the goal that would justify that.
type need struct {
	name string
	goal goal
}

// dependencies returns what the opaque operations of an encoding may reach that changed:
// the callables for which a proof can stand in, and the names of the things for which none can.
func (p *Prover) dependencies(g goal, encoding *encode.Encoding) (needs []need, blockers []string, reached []edits.Changed) {
	c := p.options.Ledger
	all := edits.Mentions{From: g.pair.New.Module}
	var calls []encode.Call
	for _, side := range []*encode.Side{encoding.Old, encoding.New} {
		all, calls = all.Join(side.Mentions), append(calls, side.Calls...)
	}
	// A proof under annotations serves only where every way to reach the callable is a call that is known to meet them.
	unseen := slices.Clone(all.Values)
	for _, call := range calls {
		if pair := c.PairOf(call.Callee); !call.Admitted || c.SameCode(pair) {
			unseen = append(unseen, call.Callee)
		}
	}
	loosely := all
	loosely.Values = unseen
	reachedLoosely := c.Reach(loosely)
	for _, call := range calls {
		all.Values = append(all.Values, call.Callee)
	}
	reached = c.Reach(all)
	for _, changed := range reached {
		switch {
		case !changed.Direct && !changed.Writer && !changed.Inspected: // the proof of the changed callable on the way covers it
		case changed.Pair == nil || changed.Inspected || !encode.Summarises(c, changed.Pair):
			blockers = append(blockers, changed.Name)
		default:
			wanted := goal{pair: *changed.Pair, messages: encoding.Messages}
			wanted.untyped = slices.ContainsFunc(reachedLoosely, func(other edits.Changed) bool { return other.Name == changed.Name && other.Direct })
			if !p.coversItself(g, encoding, wanted, calls) {
				needs = append(needs, need{changed.Name, wanted})
			}
		}
	}
	return needs, blockers, reached
}

// coversItself reports whether a goal's own product is the proof that it needs of itself.
// The callable's annotations are assumed of every call that it does not visibly make.
func (p *Prover) coversItself(g goal, encoding *encode.Encoding, wanted goal, calls []encode.Call) bool {
	if wanted.pair != g.pair || encoding.Narrowed {
		return false
	}
	return !encoding.Typed || !slices.ContainsFunc(calls, func(call encode.Call) bool {
		return *p.options.Ledger.PairOf(call.Callee) == g.pair && !call.Admitted
	})
}

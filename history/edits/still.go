package edits

import "slices"

// A walk from each of many callables would cross the same unchanged code again and again. So a sweep first asks whether
// anything differs along any edge at all, whatever would open it up. That is answered once for each unit.

// stillness says whether a difference may lie behind a unit.
type stillness uint8

const (
	unsettled stillness = iota
	settling
	still // no walk through it meets a difference, in any aspect
	stirred
)

// isStill reports whether every walk from a unit would find nothing. If not, one may still find nothing.
func (c *Ledger) isStill(u *unit) bool {
	var stack []*unit
	// settle is Tarjan's search for cycles. It returns the lowest place on the stack to which u leads.
	var settle func(u *unit) (lowest int, ok bool)
	settle = func(u *unit) (int, bool) {
		switch u.stillness {
		case settling:
			return u.place, true
		case still, stirred:
			return len(stack), u.stillness == still
		}
		u.stillness, u.place, stack = settling, len(stack), append(stack, u)
		if u.kind == everything || c.expand(u).changed || u.hidden != 0 {
			return 0, false
		}
		lowest := u.place
		for _, next := range c.anyNext(u) {
			place, ok := settle(next)
			if !ok {
				return 0, false
			}
			lowest = min(lowest, place)
		}
		if lowest == u.place {
			for _, done := range stack[u.place:] {
				done.stillness = still
			}
			stack = stack[:u.place]
		}
		return lowest, true
	}
	_, ok := settle(u)
	for _, leading := range stack { // each of them leads to what ended the search
		leading.stillness = stirred
	}
	return ok
}

// anyNext returns the units to which some walk may go from an expanded one.
func (c *Ledger) anyNext(u *unit) []*unit {
	next := slices.Concat(u.edges, u.writers)
	for _, g := range u.guesses {
		next = append(next, g.to)
	}
	if opens[u.kind] != 0 {
		next = append(next, c.behind(u))
	}
	return next
}

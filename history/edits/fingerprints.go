package edits

import (
	"crypto/sha256"
	"fmt"
	"slices"
)

// Fingerprints returns a digest for each side of what differs in a callable and in all that it reaches.
// Comments, layout and changes elsewhere leave both as they are.
func (c *Ledger) Fingerprints(p *Pair) [2]string {
	c.mu.Lock()
	defer c.mu.Unlock()
	own := c.unit(runs, p.either(), "")
	reached := c.walk(c.definition(p.either()), p.either().Module, false).order
	return c.digests(append(slices.DeleteFunc(slices.Clone(reached), func(u *unit) bool { return !u.changed || u == own }), own))
}

// Reached returns a digest for each side of a callable and all that it reaches, changed or not.
func (c *Ledger) Reached(p *Pair) [2]string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.digests(append(slices.Clone(c.walk(c.definition(p.either()), p.either().Module, false).order), c.unit(runs, p.either(), "")))
}

// reachedFingerprints is Fingerprints for something that a callable reaches, by the name that Reach gives it.
func (c *Ledger) reachedFingerprints(name string, from *Pair) [2]string {
	c.mu.Lock()
	defer c.mu.Unlock()
	units := slices.Clone(c.walk(c.definition(from.either()), from.either().Module, false).order)
	return c.digests(slices.DeleteFunc(units, func(u *unit) bool { return !u.changed || u.label() != name }))
}

// mostSpelledOut bounds the text that a fingerprint is computed from. Past it, each changed unit's own digest stands for its text.
const mostSpelledOut = 16 << 20

func (c *Ledger) digests(units []*unit) (digests [2]string) {
	size := 0
	for _, u := range units {
		size += u.size
	}
	for side := range digests {
		var parts []string
		for _, u := range units {
			text := u.digests[side]
			if size <= mostSpelledOut || !u.changed {
				text = c.describe(u, side, false).text.String()
			}
			parts = append(parts, u.label()+"\n"+text)
		}
		slices.Sort(parts)
		digests[side] = digest(slices.Compact(parts)...)
	}
	return digests
}

func digest(parts ...string) string {
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

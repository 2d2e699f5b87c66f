package edits

import (
	"slices"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// Origin is an edit that can change what a callable does, although that callable was not edited.
type Origin struct {
	Name string // PATH::NAME
	Pair *Pair  // set if it is a callable
	// Steps says how far away it is.
	Steps        int
	Fingerprints func() [2]string
}

// Origins returns the edits that a callable reaches through no other, leaving out callables that are settled.
// It returns none for a callable that was itself edited.
func (c *Ledger) Origins(p *Pair, settled func(*Pair) bool) (origins []Origin) {
	if _, edited := c.rebound(p); edited {
		return nil
	}
	add := func(o Origin) {
		if !slices.ContainsFunc(origins, func(known Origin) bool { return known.Name == o.Name }) {
			origins = append(origins, o)
		}
	}
	queue := []*Pair{p}
	for steps := 0; steps < len(queue); steps++ {
		from := queue[steps]
		names, _ := c.rebound(from)
		for _, o := range names {
			o.Steps = steps
			add(o)
		}
		for _, r := range c.ReachOf(from.New) {
			o := Origin{Name: r.Name, Pair: r.Pair, Steps: steps + len(r.Via), Fingerprints: func() [2]string { return c.Fingerprints(r.Pair) }}
			switch {
			case !r.Direct && !r.Writer && !r.Inspected, slices.Contains(queue, r.Pair), r.Pair != nil && settled(r.Pair):
			case r.Pair == nil:
				o.Fingerprints = func() [2]string { return c.reachedFingerprints(r.Name, from) }
				add(o)
			default:
				if _, edited := c.rebound(r.Pair); edited || r.Inspected {
					add(o)
				} else {
					queue = append(queue, r.Pair)
				}
			}
		}
	}
	return origins
}

// rebound returns the names in a callable that now mean something else, as a constant does that has a new value.
// If those are not all that differs in its fingerprint, it was edited.
func (c *Ledger) rebound(p *Pair) (names []Origin, edited bool) {
	switch {
	case p.Old == nil || p.New == nil:
		return nil, true
	case c.SameCode(p):
		return nil, false
	case p.Old.Name == project.ModuleCode || sourceOf(p.Old) != sourceOf(p.New):
		return nil, true
	}
	old, new := globalsIn(p.Old), globalsIn(p.New)
	if !slices.EqualFunc(old, new, func(a, b *pyast.Node) bool { return dotted(a) == dotted(b) }) {
		return nil, true
	}
	for i := range old {
		before, _ := c.Print(p.Old.Module, old[i])
		if after, _ := c.Print(p.New.Module, new[i]); before != after {
			names = append(names, Origin{Name: p.New.Module.Path + "::" + dotted(new[i]), Fingerprints: func() [2]string { return [2]string{digest(before), digest(after)} }})
		}
	}
	return names, len(names) == 0
}

// globalsIn returns the longest dotted names in a callable whose meaning is known.
func globalsIn(callable *project.Callable) (found []*pyast.Node) {
	callable.Node.Walk(func(n *pyast.Node) bool {
		known := n.Is("Name", "Attribute") && callable.Module.Resolve(n) != nil
		if known {
			found = append(found, n)
		}
		return !known
	})
	return found
}

func dotted(n *pyast.Node) string {
	if n.Is("Attribute") {
		return dotted(n.Child("value")) + "." + n.Word("attr")
	}
	return n.Word("id")
}

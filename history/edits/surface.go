package edits

// SameSurface reports whether the two callables have the same docstrings and annotations.
func (c *Ledger) SameSurface(p *Pair) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.expand(c.unit(runs, p.either(), "")).hidden&(readsDocs|readsAnnotations) == 0
}

package proc

import (
	"slices"
	"sync"
)

// Pool keeps idle processes that are slow to start. The zero value is empty. It is safe for concurrent use.
type Pool[P interface{ Close() }] struct {
	mu   sync.Mutex
	idle []P // the longest idle first
}

// Take removes and returns the longest idle process that fits.
func (p *Pool[P]) Take(fits func(P) bool) (process P, found bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	at := slices.IndexFunc(p.idle, fits)
	if at < 0 {
		return process, false
	}
	process = p.idle[at]
	p.idle = slices.Delete(p.idle, at, at+1)
	return process, true
}

// Put adds an idle process. Then, for as long as there are too many, it closes the longest idle.
func (p *Pool[P]) Put(process P, tooMany func(idle []P) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, process)
	for len(p.idle) > 0 && tooMany(p.idle) {
		p.idle[0].Close()
		p.idle = slices.Delete(p.idle, 0, 1)
	}
}

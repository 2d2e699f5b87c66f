package reports

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// Progress tells how far a long run has come. A short run prints nothing.
type Progress struct {
	out      io.Writer
	terminal bool
	started  time.Time
	stop     chan struct{}
	ticking  sync.WaitGroup

	mu    sync.Mutex
	state string
}

// StartProgress redraws one line on a terminal, and elsewhere adds a line every ten seconds.
func StartProgress(out io.Writer, terminal bool) *Progress {
	interval := 10 * time.Second
	if terminal {
		interval = 500 * time.Millisecond
	}
	p := &Progress{out: out, terminal: terminal, started: time.Now(), stop: make(chan struct{}), state: "starting"}
	p.ticking.Go(func() { p.tick(interval) })
	return p
}

// Update records the stage, and how many of its steps are done. The total is 0 if it is not known.
func (p *Progress) Update(stage string, done, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.state = Line(stage); total > 0 {
		p.state += fmt.Sprintf(" %d/%d", done, total)
	}
}

// Stop erases the line on a terminal. Nothing is printed after it returns.
func (p *Progress) Stop() {
	close(p.stop)
	p.ticking.Wait()
}

func (p *Progress) tick(interval time.Duration) {
	const erase = "\r\x1b[K"
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for drawn := false; ; drawn = true {
		select {
		case <-p.stop:
			if drawn && p.terminal {
				_, _ = io.WriteString(p.out, erase)
			}
			return
		case <-ticker.C:
		}
		p.mu.Lock()
		line := fmt.Sprintf("asbefore: %s (%.0f s)", p.state, time.Since(p.started).Seconds())
		p.mu.Unlock()
		if p.terminal {
			_, _ = io.WriteString(p.out, erase+line)
		} else {
			_, _ = io.WriteString(p.out, line+"\n")
		}
	}
}

package reports

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
)

// Progress tells how far a long run has come. A short run prints nothing.
type Progress struct {
	stop    chan struct{}
	ticking sync.WaitGroup

	mu    sync.Mutex
	state string
}

// StartProgress redraws one line on a terminal, and elsewhere adds a line every ten seconds.
func StartProgress(out io.Writer, terminal bool) *Progress {
	p := &Progress{stop: make(chan struct{}), state: "starting"}
	if !terminal {
		logLine := func(line string) { _, _ = fmt.Fprintln(out, line) }
		p.ticking.Go(func() { p.every(10*time.Second, logLine) })
		return p
	}
	const unknownTotal = -1 // each stage has its own, which is part of the line
	spinner := progressbar.NewOptions(unknownTotal,
		progressbar.OptionSetWriter(out),
		progressbar.OptionUseANSICodes(true),
		progressbar.OptionSetElapsedTime(false),
		progressbar.OptionSetSpinnerChangeInterval(0)) // it then draws only when it is told to
	p.ticking.Go(func() {
		p.every(500*time.Millisecond, spinner.Describe)
		_ = spinner.Clear()
	})
	return p
}

// Update records the stage, and how many of its steps are done. The total is 0 if it is not known.
func (p *Progress) Update(stage string, done, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.state = Line(stage)
	if total > 0 {
		p.state += fmt.Sprintf(" %d/%d", done, total)
	}
}

// Stop erases the line on a terminal. Nothing is printed after it returns.
func (p *Progress) Stop() {
	close(p.stop)
	p.ticking.Wait()
}

// every shows the state after each interval, until Stop.
func (p *Progress) every(interval time.Duration, show func(line string)) {
	started, ticker := time.Now(), time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-p.stop:
			return
		case <-ticker.C:
		}
		p.mu.Lock()
		line := fmt.Sprintf("asbefore: %s (%.0f s)", p.state, time.Since(started).Seconds())
		p.mu.Unlock()
		show(line)
	}
}

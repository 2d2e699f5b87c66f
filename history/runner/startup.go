package runner

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// mostStartUp is how long an interpreter may take to start, before any of the project's code runs.
const mostStartUp = 30 * time.Second

// startUps records whether the interpreter can start in the sandbox.
type startUps struct {
	limit     time.Duration
	succeeded atomic.Bool           // at least once
	failure   atomic.Pointer[error] // the first
	pending   sync.RWMutex          // each start that is under way holds it for reading
}

// Err returns the first failure of the interpreter to start. After one, the run's results are incomplete.
// It waits for the starts that are under way.
func (r *Runner) Err() error {
	r.startUps.pending.Lock()
	defer r.startUps.pending.Unlock()
	if err := r.startUps.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// neverStarts returns the failure of an interpreter that has not started once, so that nobody waits for it again.
func (r *Runner) neverStarts() error {
	if err := r.startUps.failure.Load(); err != nil && !r.startUps.succeeded.Load() {
		return *err
	}
	return nil
}

func (r *Runner) cannotStart(cause error) error {
	err := fmt.Errorf("%s cannot start in the sandbox (%s): %w; "+
		"name another interpreter with --python, or pass --no-exec", r.python, r.Sandbox, cause)
	if r.ctx.Err() == nil {
		r.startUps.failure.CompareAndSwap(nil, &err)
	}
	return err
}

// handshake sends a new process its first request. The reply comes before any of the project's code has run, so a
// failure is never the module's. After an error, the process is closed.
//
// A deadline of ctx that passes proves nothing, since the caller may have had little time left. So until some start
// has succeeded, the wait goes on without the caller, and Err says how it ended.
func (r *Runner) handshake(ctx context.Context, p *Process, request any) error {
	waiting, abandon := context.WithTimeout(r.ctx, r.startUps.limit)
	done := make(chan error, 1)
	r.startUps.pending.RLock()
	go func() {
		defer r.startUps.pending.RUnlock()
		defer abandon()
		done <- r.judgeStart(p.Ask(waiting, request, new(struct{})))
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	if r.startUps.succeeded.Load() || !errors.Is(ctx.Err(), context.DeadlineExceeded) {
		abandon()
	}
	go func() {
		<-done //nolint:errcheck // the caller has its error already
		p.Close()
	}()
	return ctx.Err()
}

// judgeStart records how a process answered its first request, and returns the error for the caller.
func (r *Runner) judgeStart(err error) error {
	timedOut := errors.Is(err, context.DeadlineExceeded)
	switch {
	case err == nil:
		r.startUps.succeeded.Store(true)
		return nil
	case errors.Is(err, context.Canceled), timedOut && r.startUps.succeeded.Load(): // the machine is only busy
		return err
	case timedOut:
		return r.cannotStart(fmt.Errorf("it did not answer within %v", r.startUps.limit))
	}
	return r.cannotStart(err)
}

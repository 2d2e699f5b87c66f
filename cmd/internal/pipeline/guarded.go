package pipeline

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"
)

// This file keeps a run going past work that panics, or that does not notice the end of its context.

// crash is a panic, as an error.
type crash struct {
	cause any
	stack string
}

func (c *crash) Error() string { return fmt.Sprintf("internal error: %v; please report it", c.cause) }

func guarded(action func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = &crash{cause, string(debug.Stack())}
		}
	}()
	return action()
}

// grace is how long an action may take to notice that its context has ended.
const grace = time.Second

var errOverstayed = errors.New("the time ran out before it was encoded")

// within returns what an action gives, or leaves it behind with errOverstayed if it outlasts ctx.
func within[T any](ctx context.Context, action func() (T, error)) (none T, _ error) {
	var value T
	done, late := make(chan error, 1), make(chan struct{})
	go func() {
		done <- guarded(func() (err error) { value, err = action(); return err })
	}()
	defer context.AfterFunc(ctx, func() { time.Sleep(grace); close(late) })()
	select {
	case err := <-done:
		return value, err
	case <-late:
		return none, errOverstayed
	}
}

// interruptible is within for an action whose panic is the caller's.
func interruptible[T any](ctx context.Context, action func() (T, error)) (T, error) {
	value, err := within(ctx, action)
	if crashed, ok := errors.AsType[*crash](err); ok {
		panic(fmt.Sprintf("%v, in %s", crashed.cause, crashed.stack))
	}
	return value, err
}

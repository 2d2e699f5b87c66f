// Package failsafe keeps a command going past work that panics, or that ignores the end of its context.
package failsafe

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"
)

// Crash is a panic, as an error.
type Crash struct {
	Cause any
	Stack string
}

func (c *Crash) Error() string { return fmt.Sprintf("internal error: %v; please report it", c.Cause) }

// Catch runs an action, and returns its panic as a *Crash.
func Catch(action func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = &Crash{cause, string(debug.Stack())}
		}
	}()
	return action()
}

// grace is how long an action may go on after its context has ended.
const grace = time.Second

// ErrOverdue means that an action was abandoned. Its text is a result's reason: only encoding ignores its context.
var ErrOverdue = errors.New("the time ran out before it was encoded")

// Within is Catch for an action that may outlast ctx. Go cannot stop one that does, so it is abandoned with ErrOverdue.
func Within[T any](ctx context.Context, action func() (T, error)) (none T, _ error) {
	var value T
	done, overdue := make(chan error, 1), make(chan struct{})
	go func() {
		done <- Catch(func() (err error) {
			value, err = action()
			return err
		})
	}()
	stop := context.AfterFunc(ctx, func() {
		time.Sleep(grace)
		close(overdue)
	})
	defer stop()
	select {
	case err := <-done:
		return value, err
	case <-overdue:
		return none, ErrOverdue
	}
}

// Interruptible abandons an action that outlasts ctx, as Within does, but passes its panic on to the caller.
func Interruptible(ctx context.Context, action func() error) error {
	_, err := Within(ctx, func() (any, error) { return nil, action() })
	if crash, ok := errors.AsType[*Crash](err); ok {
		panic(fmt.Sprintf("%v, in %s", crash.Cause, crash.Stack))
	}
	return err
}

// Aborted reports whether an error of Within means that the action panicked or was abandoned.
func Aborted(err error) bool {
	_, crashed := errors.AsType[*Crash](err)
	return crashed || errors.Is(err, ErrOverdue)
}

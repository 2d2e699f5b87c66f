package pipeline

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"asbefore/internal/result"
)

func TestAnActionThatIgnoresItsDeadlineIsLeftBehind(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if _, err := within(ctx, func() (int, error) { <-t.Context().Done(); return 1, nil }); !errors.Is(err, errOverstayed) {
		t.Errorf("got %v", err)
	}
	if got, err := within(ctx, func() (int, error) { return 1, nil }); got != 1 || err != nil {
		t.Errorf("an action that answers at once gave %d, %v", got, err)
	}
}

func TestAPanicInAnActionThatMayBeLeftBehindIsCaught(t *testing.T) {
	var broken task
	err := broken.run(t.Context(), time.Minute, func(ctx context.Context, _ *task) error {
		_, err := within(ctx, func() (int, error) { panic("no such block") })
		return err
	})
	if err != nil || broken.Verdict != result.Unsupported || !strings.Contains(broken.Reason, "internal error: no such block") {
		t.Errorf("got %v, %+v", err, broken.Result)
	}
}

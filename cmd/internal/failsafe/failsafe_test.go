package failsafe

import (
	"context"
	"errors"
	"testing"
	"time"
)

func TestWorkThatIgnoresItsDeadlineIsLeftBehind(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	stuck := func() (int, error) {
		<-t.Context().Done()
		return 1, nil
	}
	if _, err := Within(ctx, stuck); !errors.Is(err, ErrOverdue) {
		t.Errorf("got %v", err)
	}
	if got, err := Within(ctx, func() (int, error) { return 1, nil }); got != 1 || err != nil {
		t.Errorf("an action that answers at once gave %d, %v", got, err)
	}
}

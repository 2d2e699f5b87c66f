package worker

import (
	"context"

	"asbefore/internal/steps"
)

// Count is the steps of one trial, without those of its set-up.
type Count struct {
	Status Status
	Public uint32 // as in an Answer
	Steps  int
	// Least leaves out the items that a builtin may not have needed. Most adds an allowance for what has no price.
	Least, Most int
}

// Count runs trials in a fork of their own, whose functions are rewritten to count their steps.
func (w *Worker) Count(ctx context.Context, batch Batch, trials []Trial) ([]Count, error) {
	type priced struct {
		Trial
		Prices map[string]steps.Price `json:"prices"`
	}
	items := make([]priced, len(trials))
	for i, trial := range trials {
		items[i] = priced{trial, steps.Prices}
	}
	batch.Mode = Aside
	return ask[Count](ctx, w, "count", batch, items)
}

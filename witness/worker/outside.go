package worker

import (
	"context"

	"asbefore/witness/snippet"
)

// Lifted is a snippet from outside, as a tree.
type Lifted struct {
	Block   *snippet.Node // nil if it does not parse
	Problem string        // why not
	Line    int           // and where

	Private []string // the private names that it uses, other than its own
	Peeks   string   // something that it looks at, and that does not count as behaviour
}

// Lift turns snippets into trees. It runs none of them.
func (w *Worker) Lift(ctx context.Context, snippets []string) ([]Lifted, error) {
	return ask[Lifted](ctx, w, "lift", Batch{Limits: Limits{Seconds: 2}}, snippets)
}

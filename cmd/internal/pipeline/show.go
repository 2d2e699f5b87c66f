package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"asbefore/relational"
)

// Show returns, for each selected callable, the inferred types, the IR of both versions and their product.
// It runs neither the project's code nor Dafny.
func Show(ctx context.Context, options Options) (string, error) {
	s, err := open(ctx, options)
	if err != nil {
		return "", cmp.Or(ctx.Err(), err)
	}
	defer s.close()
	tasks := listedOf(s.tasks)
	err = s.prepare(ctx, tasks)
	var out strings.Builder
	for _, t := range tasks {
		fmt.Fprintf(&out, "==== %s::%s ====\n", t.Path, t.Name)
		if t.attempt != nil {
			fmt.Fprintln(&out, t.attempt.Describe())
		} else {
			fmt.Fprintln(&out, strings.Join(append([]string{cmp.Or(strings.Join(t.obstacles(), "; "), "there are no two versions of a callable to encode")}, t.Notes...), "\n"))
		}
	}
	return out.String(), cmp.Or(ctx.Err(), err)
}

// prepare looks for the products of some tasks, and has none checked.
func (s *session) prepare(ctx context.Context, tasks []*task) error {
	for _, t := range tasks {
		submit(s, t, firstTier, true, t.provable, func(ctx context.Context) (*relational.Attempt, error) {
			return s.seek(ctx, s.prover, t.pair, relational.Thorough)
		}, func(attempt *relational.Attempt) { t.attempt = attempt })
	}
	return s.queue.run(ctx)
}

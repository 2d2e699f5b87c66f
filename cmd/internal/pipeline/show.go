package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"strings"
)

// Show returns, for each selected callable, the inferred types, the IR of both versions and their product.
// It runs neither the project's code nor Dafny.
func Show(ctx context.Context, options Options) (string, error) {
	s, err := open(ctx, options)
	if err != nil {
		return "", cmp.Or(ctx.Err(), err)
	}
	defer s.close()
	s.NoExec = true
	tasks := s.tasks()
	err = s.each(ctx, "building products", tasks, func(ctx context.Context, t *task) error {
		if t.pair.Old == nil {
			return nil
		}
		return s.prepare(ctx, t)
	})
	var out strings.Builder
	for _, t := range tasks {
		fmt.Fprintf(&out, "==== %s::%s ====\n", t.Path, t.Name)
		if t.attempt != nil {
			fmt.Fprintln(&out, t.attempt.Describe())
		} else {
			fmt.Fprintln(&out, strings.Join(append([]string{cmp.Or(t.Reason, "only one version has it")}, t.Notes...), "\n"))
		}
	}
	return out.String(), cmp.Or(ctx.Err(), err)
}

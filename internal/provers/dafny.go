package provers

import (
	"context"
	"fmt"

	"asbefore/internal/backend"
	"asbefore/internal/dafny"
	"asbefore/internal/dafnyprint"
	"asbefore/internal/result"
)

// dafnyBackend joins Dafny's printer to its driver.
type dafnyBackend struct{ *dafny.Dafny }

func findDafny(ctx context.Context, options Options) (backend.Backend, error) {
	d, err := dafny.Find(ctx, options.Dafny)
	if err != nil {
		return nil, err
	}
	d.Z3 = options.Z3
	return dafnyBackend{d}, nil
}

func (dafnyBackend) Name() string { return backend.Dafny }

func (d dafnyBackend) Print(goal backend.Goal) backend.Evidence {
	program := dafnyprint.NewProgram()
	lemma := program.Add("1", goal.Title, goal.Product)
	return backend.Evidence{
		Files:   map[string]string{dafny.ProductFile: dafny.Render(program.Decls, lemma)},
		Command: "dafny " + d.Options() + " " + dafny.ProductFile,
		Expect:  "0 errors, with no time out and nothing out of resource",
	}
}

func (d dafnyBackend) Check(ctx context.Context, goals []backend.Goal, limits backend.Limits) ([]backend.Outcome, error) {
	program, lemmas := dafnyprint.NewProgram(), make([]string, len(goals))
	for i, goal := range goals {
		lemmas[i] = program.Add(fmt.Sprint(i+1), goal.Title, goal.Product)
	}
	verified, err := d.Verify(ctx, program.Decls, lemmas, dafny.Limits{
		PerGoal: limits.PerGoal, Jobs: limits.Jobs, Out: limits.Out, Sandbox: limits.Sandbox, Done: func(string) { limits.Finished() },
	})
	outcomes := make([]backend.Outcome, len(goals))
	for i, lemma := range lemmas {
		v := verified[lemma]
		outcomes[i] = backend.Outcome{Proved: v.Proved, Why: v.Why, TimedOut: v.TimedOut, Malformed: v.Malformed, Seconds: v.Seconds}
		if v.Proved {
			outcomes[i].Provers = []result.Prover{{Name: "dafny", Version: d.Version, Options: d.Options()}}
		}
	}
	return outcomes, err
}

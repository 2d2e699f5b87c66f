package dafny

import (
	"context"
	"fmt"
	"regexp"

	"asbefore/internal/result"
	"asbefore/relational/product"
	"asbefore/relational/prover/backend"
)

// Name implements backend.Backend.
func (*Dafny) Name() string { return backend.Dafny }

// Print implements backend.Backend.
func (d *Dafny) Print(goal backend.Goal) backend.Evidence {
	program := NewProgram()
	lemma := program.Add("1", goal.Title, goal.Product)
	return backend.Evidence{
		Files:   map[string]string{ProductFile: Render(program.Decls, lemma)},
		Command: "dafny " + d.Options(Limits{Plain: hasSidecar(goal)}) + " " + ProductFile,
		Expect:  "0 errors, with no time out and nothing out of resource",
	}
}

func hasSidecar(goal backend.Goal) bool {
	_, has := goal.Product.Sidecars["dfy"]
	return has
}

// Check takes the goals that have a sidecar apart from the rest, since their options differ.
func (d *Dafny) Check(ctx context.Context, goals []backend.Goal, limits backend.Limits) ([]backend.Outcome, error) {
	outcomes := make([]backend.Outcome, len(goals))
	for _, plain := range []bool{false, true} {
		program, lemmas, places := NewProgram(), []string{}, []int{}
		for i, goal := range goals {
			if hasSidecar(goal) == plain {
				lemmas, places = append(lemmas, program.Add(fmt.Sprint(i+1), goal.Title, goal.Product)), append(places, i)
			}
		}
		own := Limits{PerGoal: limits.PerGoal, Jobs: limits.Jobs, Out: limits.Out, Sandbox: limits.Sandbox, Plain: plain}
		own.Done = func(string) { limits.Finished() }
		verified, err := d.Verify(ctx, program.Decls, lemmas, own)
		if err != nil {
			return outcomes, err
		}
		for k, i := range places {
			v := verified[lemmas[k]]
			outcomes[i] = backend.Outcome{Proved: v.Proved, Why: v.Why, TimedOut: v.TimedOut, Malformed: v.Malformed, Seconds: v.Seconds}
			if v.Proved {
				outcomes[i].Provers = []result.Prover{{Name: "dafny", Version: d.Version, Options: d.Options(own)}}
			} else if hasSidecar(goals[i]) {
				outcomes[i] = blameSidecar(outcomes[i], v.Failed, goals[i].Product.Sidecars["dfy"])
			}
		}
	}
	return outcomes, nil
}

var sidecarName = regexp.MustCompile(`\b` + SidecarPrefix + `[0-9a-f]+_`)

// blameSidecar words a failure in the user's own declaration as such, with its place.
func blameSidecar(outcome backend.Outcome, failed string, file product.Sidecar) backend.Outcome {
	decls, _ := ReadSidecar(file.Path, file.Text)
	for _, d := range decls {
		if failed != d.Name && sidecarName.ReplaceAllString(failed, "") == d.Name {
			outcome.Why = fmt.Sprintf("%s:%d: %s", file.Path, d.Line, sidecarName.ReplaceAllString(outcome.Why, ""))
			outcome.Malformed, outcome.InSidecar = false, true
		}
	}
	return outcome
}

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

// Expresses implements backend.Backend. A theory would take axioms, and a goal may have none.
func (*Dafny) Expresses(backend.Theory) bool { return false }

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

// Check runs the goals that have a sidecar separately from the rest, since their options differ.
func (d *Dafny) Check(ctx context.Context, goals []backend.Goal, limits backend.Limits) ([]backend.Outcome, error) {
	outcomes := make([]backend.Outcome, len(goals))
	for _, plain := range []bool{false, true} {
		program := NewProgram()
		var lemmas []string
		var places []int // of those lemmas' goals
		for i, goal := range goals {
			if hasSidecar(goal) == plain {
				lemmas = append(lemmas, program.Add(fmt.Sprint(i+1), goal.Title, goal.Product))
				places = append(places, i)
			}
		}
		own := Limits{PerGoal: limits.PerGoal, Jobs: limits.Jobs, Out: limits.Out, Sandbox: limits.Sandbox}
		own.Plain, own.Done = plain, func(string) { limits.Finished() }
		verified, err := d.Verify(ctx, program.Decls, lemmas, own)
		if err != nil {
			return outcomes, err
		}
		for k, i := range places {
			outcomes[i] = d.outcomeOf(goals[i], verified[lemmas[k]], own)
		}
	}
	return outcomes, nil
}

// outcomeOf turns the answer for a goal's lemma into that for the goal.
func (d *Dafny) outcomeOf(goal backend.Goal, lemma Outcome, limits Limits) backend.Outcome {
	outcome := backend.Outcome{
		Proved: lemma.Proved, Why: lemma.Why, Seconds: lemma.Seconds,
		TimedOut: lemma.TimedOut, Malformed: lemma.Malformed,
	}
	if lemma.Proved {
		outcome.Provers = []result.Prover{{Name: "dafny", Version: d.Version, Options: d.Options(limits)}}
	} else if hasSidecar(goal) {
		outcome = blameSidecar(outcome, lemma.Failed, goal.Product.Sidecars["dfy"])
	}
	return outcome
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

package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"asbefore/cmd/internal/guard"
)

// Guarding says what Guard's module checks, and whether the verifier runs first.
type Guarding struct {
	guard.Options
	NoVerify bool
}

// Guards is a Python module of guards.
type Guards struct {
	Text      string
	Summaries []guard.Summary
	// Skipped names each selected callable that can have no guard, with the reason.
	Skipped []string
}

// Guard writes guards for the callables that Verify would select.
func Guard(ctx context.Context, options Options, claims Claims, guarding Guarding) (*Guards, error) {
	v := newVerification(ctx, options)
	defer v.close()
	tree, err := v.read(ctx, options, claims)
	if tree != nil {
		defer tree.Close()
	}
	guards := &Guards{}
	if err == nil {
		v.tasks, guards.Skipped, err = v.guardable(v.tasks)
	}
	if err == nil && !guarding.NoVerify {
		v.Assume = nil // no guard checks the settings' assumptions, so no proof may rest on them
		if err = v.decide(ctx); err == nil {
			v.withdrawProofs(v.judge())
		}
	}
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	subjects := make([]guard.Subject, len(v.tasks))
	for i, t := range v.tasks {
		if subjects[i].Contract = v.claimOf(t); !guarding.NoVerify {
			subjects[i].Result = &t.Result
		}
	}
	sources := guard.SourcesOf(subjects, v.contracts[1], tree.Root, append(slices.Clone(v.Overlays), claims.File))
	guards.Text, guards.Summaries, err = guard.Write(subjects, sources, guarding.Options)
	return guards, cmp.Or(ctx.Err(), err)
}

// guardable leaves out earlier guards, and what can have none. It fails if that was selected by name, or if nothing is left.
func (v *verification) guardable(tasks []*task) (kept []*task, skipped []string, _ error) {
	for _, t := range tasks {
		if t.pair == nil {
			return nil, nil, fmt.Errorf("cannot guard %s: %s", t.Path, t.Reason)
		}
		switch why := guard.Refusal(v.claimOf(t)); {
		case guard.IsModule(t.pair.New.Module.Text):
		case why == "":
			kept = append(kept, t)
		case slices.Contains(v.revisions.Selectors, t.ID()):
			return nil, nil, fmt.Errorf("cannot guard %s: %s; select another callable", t.ID(), why)
		default:
			skipped = append(skipped, t.ID()+": "+why)
		}
	}
	if len(kept) == 0 {
		return nil, nil, fmt.Errorf("nothing in %s can have a guard; name a function or a method, in a file that is not itself a guard", v.revisions.New.Name)
	}
	return kept, skipped, nil
}

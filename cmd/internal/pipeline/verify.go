package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"asbefore/internal/contract"
	"asbefore/internal/result"
)

// Claims say which contracts Verify reads besides those in the source and in Options.Overlays.
type Claims struct {
	// Requires, Ensures and the JSON in File apply to the selected callables.
	Requires, Ensures []string
	File              string
	// Candidates also takes proposed contracts that nobody has accepted.
	Candidates bool
	// All takes every function of a file, even if only some have a contract.
	All bool
}

// VerifyTimeout is the wall-clock limit for one callable that is checked against its contract.
const VerifyTimeout = 30 * time.Second

// verification is a session whose two revisions are one.
type verification struct {
	*session
	// passedOver counts the functions of selected files that have no contract beside some that do, or that are trusted.
	passedOver int
}

func newVerification(ctx context.Context, options Options) *verification {
	return &verification{session: newSession(ctx, options)}
}

// Verify says of each selected callable whether it meets its contract. Options.Args are PATH[::QUALNAME]...
// It fails if a contract is malformed, or if nothing is selected.
func Verify(ctx context.Context, options Options, claims Claims) (*result.Report, error) {
	started := time.Now()
	v := newVerification(ctx, options)
	defer v.close()
	tree, err := v.read(ctx, options, claims)
	if tree != nil {
		defer tree.Close()
	}
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	if v.recalled != nil {
		v.recalled.Seconds = seconds(time.Since(started))
		return v.recalled, nil
	}
	if v.Out != "" {
		if err := os.MkdirAll(v.Out, 0o755); err != nil {
			return nil, fmt.Errorf("%w; give --out a folder that can be written", err)
		}
	}
	if err := v.decide(ctx); err != nil || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	report, err := v.conclude()
	if err != nil {
		return nil, err
	}
	report.Command = result.Verify
	if v.passedOver > 0 {
		report.Notes = append(report.Notes, fmt.Sprintf("functions that have no contract or are trusted were left out (%d); --all takes them too", v.passedOver))
	}
	if claims.Candidates {
		report.Notes = append(report.Notes, "--candidates reads contracts that nobody has accepted, so this run does not pass")
	}
	v.remember(report)
	report.Seconds = seconds(time.Since(started))
	return report, nil
}

// claimOf returns the contract of a task's callable.
func (v *verification) claimOf(t *task) *contract.Contract {
	both, _ := v.contractsOf(t.pair) // it has been read
	return both[1]
}

// violated lists each obligation once, as the first witness that breaks it does.
func violated(witnesses []result.Witness) (all []result.Obligation) {
	for _, w := range witnesses {
		for _, o := range w.Violates {
			if !slices.ContainsFunc(all, func(known result.Obligation) bool {
				return known.Kind == o.Kind && known.Clause == o.Clause && known.Line == o.Line
			}) {
				all = append(all, o)
			}
		}
	}
	return all
}

// claim returns the clauses of a contract as their author wrote them.
func claim(c *contract.Contract) *result.Contract {
	texts := func(clauses []*contract.Expr) []string {
		all := []string{}
		for _, clause := range clauses {
			all = append(all, clause.Text)
		}
		return slices.Compact(all)
	}
	return &result.Contract{Requires: texts(c.Requires), Ensures: texts(c.Ensures)}
}

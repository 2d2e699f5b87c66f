package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"asbefore/internal/proc/sandbox"
	"asbefore/internal/result"
	"asbefore/relational/bundle"
	"asbefore/relational/prover"
	"asbefore/relational/prover/backend"
)

// RecheckTimeout is the wall-clock limit for one product of a bundle. It is generous, since the machine may be a slower one.
const RecheckTimeout = 2 * time.Minute

// rechecker is one run of Recheck.
type rechecker struct {
	Options
	mu     sync.Mutex
	report *result.Recheck
	found  map[string]backend.Backend
}

// Recheck verifies the bundles at or below a path, and has their provers check them again in the sandbox.
// Options.Backends, if set, stand in for each bundle's own. With Options.Repo, each must also be about the code there.
// It runs none of the project's code, and fails if there is no bundle or a prover is missing.
func Recheck(ctx context.Context, place string, options Options) (*result.Recheck, error) {
	folders, err := bundle.Find(place)
	if err != nil {
		return nil, fmt.Errorf("%w; name a bundle, or a folder that --out wrote for a proved callable", err)
	}
	options.Timeout = cmp.Or(options.Timeout, RecheckTimeout)
	r := &rechecker{Options: options.withDefaults(), found: map[string]backend.Backend{}}
	r.report = &result.Recheck{Schema: result.Schema, Bundles: make([]result.Rechecked, len(folders))}
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(r.Jobs)
	done := 0
	r.Progress("rechecking", done, len(folders))
	// Each bundle has runs of its own, so that what one defines cannot stand in another's proof.
	for i, folder := range folders {
		group.Go(func() error {
			err := r.recheck(running, folder, &r.report.Bundles[i])
			r.mu.Lock()
			defer r.mu.Unlock()
			done++
			r.Progress("rechecking", done, len(folders))
			return err
		})
	}
	if err := group.Wait(); err != nil || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	slices.Sort(r.report.Notes)
	r.report.Notes = slices.Compact(r.report.Notes)
	return r.report, nil
}

func (r *rechecker) recheck(ctx context.Context, folder string, into *result.Rechecked) error {
	into.Folder, into.State = folder, result.Damaged
	err := guarded(func() error { return r.judge(ctx, folder, into) })
	if crashed, ok := errors.AsType[*crash](err); ok {
		err = bundle.Faultf(bundle.ManifestFile, "lists a product that is malformed: %v", crashed.cause)
	}
	if fault, ok := errors.AsType[*bundle.Fault](err); ok {
		into.File, into.Reason = filepath.Join(folder, fault.File), fault.Why
		return nil
	}
	return err
}

// judge takes the stages in turn. Before each it sets the standing that a Fault in it would give.
func (r *rechecker) judge(ctx context.Context, folder string, into *result.Rechecked) error {
	b, err := bundle.Read(folder)
	if b != nil {
		into.Path, into.Name = b.Path, b.Name
	}
	if err != nil {
		return err
	}
	into.Old, into.New, into.Domain, into.Contract = b.Old, b.New, b.Domain, b.Contract
	if b.Given.Candidates {
		into.Notes = append(into.Notes, "it was made with --candidates, so nobody may have accepted its contracts")
	}
	backends, err := r.backendsFor(ctx, b)
	if err != nil {
		return err
	}
	for _, one := range backends {
		switch err := b.Printed(one); { // even for a back end that it lacks, so that a printer's panic comes here
		case err == nil || !slices.Contains(b.Proof.Backends, one.Name()):
		case b.IsOwn():
			return err
		default:
			into.Notes = append(into.Notes, fmt.Sprintf("its files for %s are from asbefore %s and differ from what this version prints, "+
				"so its products were printed afresh and those files were not checked", one.Name(), b.Writer))
		}
	}
	if into.State = result.Unrelated; r.Repo != "" {
		if err := confirm(ctx, r.Options, folder, b); err != nil {
			return err
		}
		into.Confirmed = true
	}
	into.State = result.Unproved
	outcomes, err := r.check(ctx, backends, b.Goals)
	if err != nil {
		return err
	}
	for i, outcome := range outcomes {
		if !outcome.Proved {
			return bundle.Faultf(bundle.ProductFile(i), "is not verified by %s: %s", outcome.Checker(), outcome.Why)
		}
	}
	into.State, into.Proof = result.Holds, backend.Proof(outcomes...)
	into.Proof.Assumptions, into.Proof.Strategy = append(into.Proof.Assumptions, b.Proof.Assumptions...), b.Proof.Strategy
	return nil
}

// check has the back ends check the goals. A Dafny that fails to run, and that only the bundle names, gives way to Z3.
func (r *rechecker) check(
	ctx context.Context, backends []backend.Backend, goals []backend.Goal,
) ([]backend.Outcome, error) {
	limits := backend.Limits{PerGoal: r.Timeout, Sandbox: true}
	outcomes, err := backend.CheckAll(ctx, backends, goals, limits)
	if err == nil || backends[0].Name() != backend.Dafny { // they are in the order of their names
		return outcomes, err
	}
	standIns, notes, err := prover.Instead(ctx, r.Provers(), err)
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	r.report.Notes = append(r.report.Notes, notes...)
	r.mu.Unlock()
	return backend.CheckAll(ctx, withoutRepeats(append(standIns, backends[1:]...)), goals, limits)
}

func withoutRepeats(backends []backend.Backend) []backend.Backend {
	slices.SortStableFunc(backends, func(a, b backend.Backend) int { return cmp.Compare(a.Name(), b.Name()) })
	return slices.CompactFunc(backends, func(a, b backend.Backend) bool { return a.Name() == b.Name() })
}

// backendsFor finds each back end once.
func (r *rechecker) backendsFor(ctx context.Context, b *bundle.Bundle) (backends []backend.Backend, _ error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	options, names := r.Provers(), r.Backends
	if len(names) == 0 {
		names = b.Proof.Backends
	}
	if r.BothSolvers {
		names = append(slices.Clip(names), backend.SMT)
	}
	kind := sandbox.Strongest()
	if r.report.Sandbox = string(kind); kind == sandbox.None {
		r.report.Notes = append(r.report.Notes, "no sandbox works here, so the provers ran with your rights")
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if options.Backends, options.BothSolvers = []string{name}, r.BothSolvers && name == backend.SMT; r.found[name] == nil {
			found, notes, err := prover.Find(ctx, options)
			if err != nil && name == backend.Dafny {
				found, notes, err = prover.Instead(ctx, r.Provers(), err)
			}
			if err != nil {
				return nil, fmt.Errorf("%w, or choose among %s with --backend", err, strings.Join(backend.Names, ", "))
			}
			r.found[name], r.report.Notes = found[0], append(r.report.Notes, notes...)
		}
		backends = append(backends, r.found[name])
	}
	return withoutRepeats(backends), nil
}

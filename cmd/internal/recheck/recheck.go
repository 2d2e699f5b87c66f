// Package recheck checks saved proofs again. It takes nothing in a bundle on trust: the files must match their hashes,
// the provers must accept the products and, given a repository, lowering its code must give those products.
package recheck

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

	"asbefore/cmd/internal/failsafe"
	"asbefore/cmd/internal/workspace"
	"asbefore/internal/proc/sandbox"
	"asbefore/internal/result"
	"asbefore/relational/bundle"
	"asbefore/relational/prover"
	"asbefore/relational/prover/backend"
)

// Timeout is the wall-clock limit for one product of a bundle.
// It is generous, since this machine may be slower than the one that made the proof.
const Timeout = 2 * time.Minute

// rechecker is one run of Run.
type rechecker struct {
	workspace.Options
	mu     sync.Mutex
	report *result.Recheck
	found  map[string]backend.Backend
}

// Run verifies the bundles at or below a path, and has their provers check them again in the sandbox.
// Options.Backends, if set, stand in for each bundle's own. With Options.Repo, each must also be about the code there.
// It runs none of the project's code, and fails if there is no bundle or a prover is missing.
func Run(ctx context.Context, place string, options workspace.Options) (*result.Recheck, error) {
	folders, err := bundle.Find(place)
	if err != nil {
		return nil, fmt.Errorf("%w; name a bundle, or a folder that --out wrote for a proved callable", err)
	}
	options.Timeout = cmp.Or(options.Timeout, Timeout)
	r := &rechecker{Options: options.WithDefaults(), found: map[string]backend.Backend{}}
	r.report = &result.Recheck{Schema: result.Schema, Bundles: make([]result.Rechecked, len(folders))}
	// Each bundle gets prover runs of its own, so that what one defines cannot be used in another's proof.
	err = r.InParallel(ctx, "rechecking", len(folders), func(ctx context.Context, i int) error {
		return r.recheck(ctx, folders[i], &r.report.Bundles[i])
	})
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	slices.Sort(r.report.Notes)
	r.report.Notes = slices.Compact(r.report.Notes)
	return r.report, nil
}

func (r *rechecker) recheck(ctx context.Context, folder string, into *result.Rechecked) error {
	into.Folder, into.State = folder, result.Damaged
	err := failsafe.Catch(func() error { return r.judge(ctx, folder, into) })
	if crashed, ok := errors.AsType[*failsafe.Crash](err); ok {
		err = bundle.Faultf(bundle.ManifestFile, "lists a product that is malformed: %v", crashed.Cause)
	}
	if fault, ok := errors.AsType[*bundle.Fault](err); ok {
		into.File, into.Reason = filepath.Join(folder, fault.File), fault.Why
		return nil
	}
	return err
}

// judge takes the stages in turn. Before each it sets the state that a Fault in it would give.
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
	if err := comparePrinted(b, backends, into); err != nil {
		return err
	}
	into.State = result.Unrelated
	if r.Repo != "" {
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
	into.Proof.Assumptions = append(into.Proof.Assumptions, b.Proof.Assumptions...)
	into.Proof.Strategy = b.Proof.Strategy
	return nil
}

// comparePrinted checks that a bundle's prover files are what its products print as.
func comparePrinted(b *bundle.Bundle, backends []backend.Backend, into *result.Rechecked) error {
	for _, one := range backends {
		// Even for a back end that the bundle has no files for, so that a printer's panic counts as damage.
		err := b.Printed(one)
		if err == nil || !slices.Contains(b.Proof.Backends, one.Name()) {
			continue
		}
		if b.IsOwn() {
			return err
		}
		into.Notes = append(into.Notes, fmt.Sprintf(
			"its files for %s are from asbefore %s and differ from what this version prints, "+
				"so its products were printed afresh and those files were not checked", one.Name(), b.Writer))
	}
	return nil
}

// check has the back ends check the goals. A Dafny that fails to run, and that only the bundle names, gives way to Z3.
func (r *rechecker) check(
	ctx context.Context, backends []backend.Backend, goals []backend.Goal,
) ([]backend.Outcome, error) {
	limits := backend.Limits{PerGoal: r.Timeout, Sandbox: true, Spare: prover.Spare(ctx, r.Provers())}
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
	names := r.Backends
	if len(names) == 0 {
		names = b.Proof.Backends
	}
	if r.BothSolvers {
		names = append(slices.Clip(names), backend.SMT)
	}
	kind := sandbox.Strongest()
	r.report.Sandbox = string(kind)
	if kind == sandbox.None {
		r.report.Notes = append(r.report.Notes, "no sandbox works here, so the provers ran with your rights")
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if r.found[name] == nil {
			options := r.Provers()
			options.Backends = []string{name}
			options.BothSolvers = r.BothSolvers && name == backend.SMT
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

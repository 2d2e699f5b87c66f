// Package prover chooses among the back ends, and finds the programs of those that a run asks for.
//
// Each back end is a package below this one, with its printer and its driver. Package backend is their interface.
package prover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"asbefore/internal/cache"
	"asbefore/internal/proc"
	"asbefore/relational/prover/backend"
	"asbefore/relational/prover/dafny"
	"asbefore/relational/prover/lean"
	"asbefore/relational/prover/smt"
)

// Options say which back ends to use, and where their programs are. Each program defaults to the one on PATH.
type Options struct {
	// Backends must all prove a goal. None means Dafny where it can be used, and otherwise the SMT back end.
	Backends              []string
	Dafny, Z3, CVC5, Lean string
	// BothSolvers adds the SMT back end, and makes it demand that cvc5 confirms what Z3 proves.
	BothSolvers bool
	// Cache, if set, may hold what Prepare made.
	Cache *cache.Cache
}

// DafnyIsOptional reports whether neither a back end nor a Dafny is named.
func (o Options) DafnyIsOptional() bool { return len(o.Backends) == 0 && o.Dafny == "" }

// LacksDafny reports whether no Dafny is named, and none is on PATH.
func (o Options) LacksDafny() bool {
	_, missing := exec.LookPath("dafny")
	return missing != nil && o.Dafny == ""
}

// Instead returns what takes the place of a Dafny that has failed. If it was asked for, nothing does, and
// the failure stands.
func Instead(ctx context.Context, options Options, failure error) ([]backend.Backend, []string, error) {
	if !options.DafnyIsOptional() || ctx.Err() != nil {
		return nil, nil, failure
	}
	why := "Dafny is not installed"
	if !options.LacksDafny() {
		if unusable, ok := errors.AsType[*dafny.UnusableError](failure); ok {
			failure = unusable.Cause // nobody asked for Dafny, so the remedy is beside the point
		}
		why = "Dafny was not used (" + failure.Error() + ")"
	}
	options.Backends = []string{backend.SMT}
	found, notes, err := Find(ctx, options)
	return found, append([]string{why + ", so the SMT back end checked the proofs"}, notes...), err
}

// Spare returns what backend.Limits.Spare takes. It is nil if back ends are named, since those must prove each goal.
func Spare(ctx context.Context, options Options) func() (backend.Backend, error) {
	if len(options.Backends) > 0 {
		return nil
	}
	return sync.OnceValues(func() (backend.Backend, error) { return find(ctx, backend.SMT, options) })
}

// Validate fails if a name is not that of a back end.
func Validate(names []string) error {
	for _, name := range names {
		if !slices.Contains(backend.Names, name) {
			return fmt.Errorf("there is no back end %q; choose among %s", name, strings.Join(backend.Names, ", "))
		}
	}
	return nil
}

// Find returns the back ends, each once and in the order asked for, and what a report should say of the choice.
func Find(ctx context.Context, options Options) (found []backend.Backend, notes []string, err error) {
	names := options.Backends
	if err := Validate(names); err != nil {
		return nil, nil, err
	}
	if len(names) == 0 {
		names = []string{backend.Dafny}
	}
	if options.BothSolvers {
		names = append(slices.Clip(names), backend.SMT)
	}
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			continue
		}
		one, err := find(ctx, name, options)
		if err != nil && name == backend.Dafny {
			return Instead(ctx, options, err)
		} else if err != nil {
			return nil, nil, err
		}
		if solvers, ok := one.(*smt.Backend); ok && !solvers.Confirms() {
			notes = append(notes, "no cvc5 was found, so nothing confirmed what Z3 proved")
		}
		found = append(found, one)
	}
	return found, notes, nil
}

// Files returns the files and folders that make up the provers, as far as that is known without starting one.
func Files(options Options) (paths []string) {
	names := []string{
		smt.Z3(options.Z3), cmp.Or(options.CVC5, "cvc5"), cmp.Or(options.Lean, "lean"),
		cmp.Or(options.Dafny, "dafny"),
	}
	for _, name := range names {
		path, _ := proc.Executable(name)
		paths = append(paths, path)
	}
	if script := paths[len(paths)-1]; script != "" { // Debian's dafny is a script that starts these
		for _, part := range []string{"z3", "../lib/dafny", "../lib/boogie"} {
			paths = append(paths, filepath.Join(filepath.Dir(script), part))
		}
	}
	return paths
}

func find(ctx context.Context, name string, options Options) (backend.Backend, error) {
	switch name {
	case backend.Dafny:
		return findDafny(ctx, options)
	case backend.Lean:
		return lean.Find(ctx, options.Lean)
	}
	return smt.Find(ctx, smt.Options{Z3: options.Z3, CVC5: options.CVC5, Both: options.BothSolvers})
}

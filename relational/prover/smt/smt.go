// Package smt is the SMT back end: Z3 proves each obligation of a product, and cvc5 confirms it.
//
// It takes nothing on trust from the search. Each invariant, branch, measure and fact of arithmetic is a query,
// as are the termination of each recursive function and each fact of the library. What it assumes is Prelude.
package smt

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"asbefore/internal/result"
	"asbefore/relational/prover/backend"
)

// The files of a goal. The first is left out if it has no query.
const (
	libraryFile = "lemmas.smt2"
	productFile = "product.smt2"
)

const defaultPerGoal = 10 * time.Second

// Options name the solvers, which default to those on PATH.
type Options struct {
	Z3, CVC5 string
	// Both demands that cvc5 confirms a proof. Otherwise it need not be installed, unless it is named.
	Both bool
}

// Backend is Z3 and, if it is installed, cvc5.
type Backend struct {
	z3, cvc5 *solver
	both     bool
}

// Find locates the solvers, and asks for their versions.
func Find(ctx context.Context, options Options) (*Backend, error) {
	b := &Backend{both: options.Both}
	var group errgroup.Group
	group.Go(func() (err error) { b.z3, err = z3.find(ctx, Z3(options.Z3)); return err })
	cvc5, missing := cvc5.find(ctx, options.CVC5)
	if err := group.Wait(); err != nil {
		return nil, err
	}
	b.cvc5 = cvc5
	if options.Both || options.CVC5 != "" {
		return b, missing
	}
	return b, nil
}

// FindCVC5 returns the version and the place of the named cvc5, or for "" of the one on PATH.
func FindCVC5(ctx context.Context, executable string) (string, error) {
	found, err := cvc5.find(ctx, executable)
	if err != nil {
		return "", err
	}
	return found.installed + " at " + found.executable, nil
}

// Confirms reports whether cvc5 was found.
func (b *Backend) Confirms() bool { return b.cvc5 != nil }

// Name is backend.SMT.
func (*Backend) Name() string { return backend.SMT }

// Expresses is true of every theory.
func (*Backend) Expresses(backend.Theory) bool { return true }

// Print returns the queries of a goal. A malformed product has none.
func (*Backend) Print(goal backend.Goal) backend.Evidence {
	evidence := backend.Evidence{Files: map[string]string{}}
	files, _ := filesOf(goal)
	var names []string
	queries := 0
	for _, f := range files {
		evidence.Files[f.name] = f.text
		names = append(names, f.name)
		queries += len(f.labels)
	}
	evidence.Command = fmt.Sprintf(`for f in %s; do z3 %s $f; done`, strings.Join(names, " "), z3.options)
	evidence.Expect = fmt.Sprintf("unsat %d times, and nothing else", queries)
	return evidence
}

func filesOf(goal backend.Goal) (files []file, err error) {
	library, own, err := scripts(goal)
	if err != nil {
		return nil, err
	}
	if len(library.labels) > 0 {
		files = append(files, library.file(libraryFile))
	}
	return append(files, own.file(productFile)), nil
}

// Check has the solvers answer the queries of each goal. A file that several goals share is checked once.
func (b *Backend) Check(ctx context.Context, goals []backend.Goal, limits backend.Limits) ([]backend.Outcome, error) {
	limits.PerGoal = cmp.Or(limits.PerGoal, defaultPerGoal)
	c := &check{Backend: b, limits: limits}
	outcomes := make([]backend.Outcome, len(goals))
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(max(limits.Jobs, 1))
	var mu sync.Mutex
	for i, goal := range goals {
		group.Go(func() (err error) {
			outcomes[i], err = c.goal(running, goal)
			mu.Lock()
			defer mu.Unlock()
			limits.Finished()
			return err
		})
	}
	return outcomes, cmp.Or(group.Wait(), ctx.Err())
}

type check struct {
	*Backend
	limits backend.Limits
	files  sync.Map // text to func() (verdict, error)
}

// fileResult is what came of one file.
type fileResult struct {
	backend.Outcome
	confirmed bool
}

func (c *check) goal(ctx context.Context, goal backend.Goal) (backend.Outcome, error) {
	started := time.Now()
	files, err := filesOf(goal)
	if err != nil {
		//nolint:nilerr // it costs only this goal its proof
		return backend.Outcome{Why: err.Error(), Malformed: true}, nil
	}
	provers := []result.Prover{c.z3.prover(), c.cvc5.prover()}
	for _, f := range files {
		once, _ := c.files.LoadOrStore(f.text, sync.OnceValues(func() (fileResult, error) { return c.file(ctx, f) }))
		v, err := once.(func() (fileResult, error))()
		v.Seconds = time.Since(started).Seconds()
		if err != nil || !v.Proved {
			return v.Outcome, err
		}
		if !v.confirmed {
			provers = provers[:1]
		}
	}
	return backend.Outcome{Proved: true, Provers: provers, Seconds: time.Since(started).Seconds()}, nil
}

// file runs both solvers side by side.
func (c *check) file(ctx context.Context, f file) (fileResult, error) {
	ctx, cancel := context.WithTimeout(ctx, c.limits.PerGoal)
	defer cancel()
	var second run
	var confirming sync.WaitGroup
	if c.cvc5 != nil {
		confirming.Go(func() { second = c.cvc5.run(ctx, f, c.limits.Sandbox) })
	}
	first := c.z3.run(ctx, f, c.limits.Sandbox)
	if !first.holds && first.stop != "sat" {
		cancel()
	}
	confirming.Wait()
	switch {
	case first.contradicts(second) || second.contradicts(first):
		return fileResult{}, c.disagreement(f, first, second)
	case !first.holds:
		return fileResult{Outcome: first.failure(f, c.limits.PerGoal)}, c.keep(f, first)
	case !second.holds && c.both:
		return fileResult{Outcome: second.failure(f, c.limits.PerGoal)}, c.keep(f, second)
	}
	return fileResult{Outcome: backend.Outcome{Proved: true}, confirmed: second.holds}, nil
}

// keep saves a file that did not hold, if a folder is to keep the runs.
func (c *check) keep(f file, r run) error {
	if c.limits.Out == "" {
		return nil
	}
	if _, err := save(c.limits.Out, f, r); err != nil {
		return fmt.Errorf("cannot keep the queries: %w; give --out a folder that can be written", err)
	}
	return nil
}

func (c *check) disagreement(f file, first, second run) error {
	at, answers := first.unsat, "Z3 answers sat and cvc5 unsat"
	if second.contradicts(first) {
		at, answers = second.unsat, "Z3 answers unsat and cvc5 sat"
	}
	where, err := c.limits.Out, error(nil)
	if where == "" {
		where, err = os.MkdirTemp("", "asbefore-")
	}
	if err == nil {
		where, err = save(where, f, first, second)
	}
	if err != nil {
		where = fmt.Sprintf("a file that could not be saved (%v)", err)
	}
	const message = "internal error: the solvers disagree: %s to obligation %d of %s; please report it, with that file"
	return fmt.Errorf(message, answers, at+1, where)
}

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing/fstest"
	"time"

	"golang.org/x/sync/errgroup"

	"asbefore/history/edits"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python"
	"asbefore/internal/result"
	"asbefore/relational"
	"asbefore/relational/prover"
	"asbefore/relational/prover/backend"
	"asbefore/relational/prover/smt"
	"asbefore/witness"
)

// timeout only guards against a hang. Budgets of steps end the work long before it, even on a busy machine.
const timeout = 2 * time.Minute

// comparison is a pair's old version beside one new version.
type comparison struct {
	python   *python.Interpreter
	projects [2]*project.Project
	ledger   *edits.Ledger
	pair     *edits.Pair
}

// with loads two versions of the module, or one that stands for both.
func (c comparison) with(sources ...string) (_ comparison, err error) {
	for i, source := range sources {
		if c.projects[1], err = project.Load(fstest.MapFS{subjectFile: {Data: []byte(source)}}, c.python); err != nil {
			return c, err
		}
		c.projects[i] = c.projects[1]
	}
	c.ledger, err = edits.Compare(c.projects[0], c.projects[1])
	return c, err
}

func load(empty comparison, p pair, version string) (comparison, error) {
	c, err := empty.with(p.old, version)
	if err != nil {
		return c, err
	}
	named, _, err := c.ledger.Named(edits.Selectors{subjectFile + "::" + p.name})
	if err != nil || len(named) == 0 {
		return c, cmp.Or(err, errors.New("a version does not parse"))
	}
	c.pair = named[0]
	if c.pair.Old == nil || c.pair.New == nil {
		return c, fmt.Errorf("only one version has %s", p.name)
	}
	return c, nil
}

// judge examines the version that has some number.
type judge func(context.Context, int, comparison) error

// inParallel runs a judge some number of times, several at once, on a comparison that has only its interpreter.
func inParallel(ctx context.Context, count, jobs int, run judge) error {
	py, err := python.Start(ctx, "")
	if err != nil {
		return err
	}
	defer py.Close()
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(jobs)
	for i := range count {
		group.Go(func() error {
			ctx, cancel := context.WithTimeout(ctx, timeout)
			defer cancel()
			return run(ctx, i, comparison{python: py})
		})
	}
	return group.Wait()
}

// judgeEach runs a judge on each version of a pair.
func judgeEach(ctx context.Context, p pair, versions []string, jobs int, run judge) error {
	return inParallel(ctx, len(versions), jobs, func(ctx context.Context, i int, empty comparison) error {
		c, err := load(empty, p, versions[i])
		if err != nil {
			return err
		}
		return run(ctx, i, c)
	})
}

func findZ3() (string, error) { return smt.FindZ3("") }

// verify has the back ends check the attempts that are not nil.
func (c *campaign) verify(ctx context.Context, attempts []*relational.Attempt) error {
	backends, _, err := prover.Find(ctx, c.provers)
	if err != nil {
		return err
	}
	pending := slices.DeleteFunc(slices.Clone(attempts), func(a *relational.Attempt) bool { return a == nil })
	limits := backend.Limits{PerGoal: timeout, Jobs: c.jobs, Spare: prover.Spare(ctx, c.provers)}
	return relational.Verify(ctx, backends, pending, limits)
}

// prove reports which versions are proved, by fingerprint or by Dafny. It runs none of their code. Where the pair says
// which inputs meet its condition, a proof also counts if it needs no more than that of the last version does.
func (c *campaign) prove(ctx context.Context, p pair, versions []string) ([]bool, error) {
	proved, attempts := make([]bool, len(versions)), make([]*relational.Attempt, len(versions))
	others := make([][]*edits.Edit, len(versions))
	err := judgeEach(ctx, p, versions, c.jobs, func(ctx context.Context, i int, c comparison) error {
		all, err := c.ledger.Read(ctx, nil)
		others[i] = slices.DeleteFunc(all, func(e *edits.Edit) bool {
			return e.Inert != "" || e.Pair == c.pair || e.Pair == nil && len(e.Obstacles)+len(e.Users) == 0
		})
		proved[i] = c.ledger.SameCode(c.pair) && len(others[i]) == 0
		if proved[i] || err != nil {
			return err
		}
		prover, err := relational.New(relational.Options{
			Python: c.python, Ledger: c.ledger, Z3: findZ3, Unconditional: len(p.meets) == 0,
		})
		if err == nil {
			attempts[i], err = prover.Prepare(ctx, c.pair, relational.Thorough)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := c.verify(ctx, attempts); err != nil {
		return nil, err
	}
	var met []string
	if len(p.meets) > 0 {
		met = conditionsOf(attempts[len(attempts)-1])
	}
	isUnmet := func(condition string) bool { return !slices.Contains(met, condition) }
	for i, a := range attempts {
		proved[i] = proved[i] || a.Accepted() && !slices.ContainsFunc(conditionsOf(a), isUnmet) &&
			isFreeOf(ctx, a, others[i])
	}
	return proved, ctx.Err()
}

func conditionsOf(a *relational.Attempt) []string {
	var r result.Result
	if a != nil {
		a.Record(&r)
	}
	return strings.FieldsFunc(strings.ReplaceAll(r.ProvedWhen, "; ", ";"), func(c rune) bool { return c == ';' })
}

// isFreeOf reports whether a proof holds whatever some other edits do.
func isFreeOf(ctx context.Context, a *relational.Attempt, others []*edits.Edit) bool {
	runs, resolved := a.Reach(ctx)
	mayRun := func(e *edits.Edit) bool {
		return e.Pair == nil || !a.Relates(e.Pair) && (!resolved || slices.Contains(runs, e.Pair))
	}
	return !slices.ContainsFunc(others, mayRun)
}

// search returns the code of a witness for each version, or "". It takes no input from a solver.
func search(ctx context.Context, p pair, versions []string, jobs int) ([]string, error) {
	found := make([]string, len(versions))
	err := judgeEach(ctx, p, versions, jobs, func(ctx context.Context, i int, c comparison) (err error) {
		found[i], err = c.firstWitness(ctx, p.meets, true, func(searcher *witness.Searcher) *witness.Search {
			return searcher.For(c.pair.Old, c.pair.New)
		})
		return err
	})
	return found, cmp.Or(err, ctx.Err())
}

// firstWitness runs a search, and returns the code of a witness, or "".
func (c comparison) firstWitness(
	ctx context.Context, assume []string, deep bool, start func(*witness.Searcher) *witness.Search,
) (string, error) {
	searcher, err := witness.New(ctx, witness.Options{
		Python: c.python, Old: c.projects[0], New: c.projects[1], Jobs: 1, Callables: 1, Unsandboxed: true,
		Assume: assume,
	})
	if err != nil {
		return "", err
	}
	defer searcher.Close()
	search := start(searcher)
	outcome := search.Quick(ctx)
	if len(outcome.Witnesses) == 0 && deep {
		outcome = search.Deep(ctx, nil)
	}
	if len(outcome.Witnesses) == 0 {
		return "", nil
	}
	return outcome.Witnesses[0].Code, nil
}

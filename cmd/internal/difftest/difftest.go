// Package difftest is the command that checks the encoding on a user's own code. It selects callables in one revision,
// and has encode/difftest run each in the sandbox beside its translation.
package difftest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"asbefore/cmd/internal/workspace"
	"asbefore/encode/difftest"
	"asbefore/history"
	"asbefore/history/edits"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python"
	"asbefore/internal/result"
)

// Sampling says how many inputs Run tries on each callable, and which.
type Sampling struct {
	Inputs int
	Seed   uint64
}

// Run runs callables beside their translations. Options.Args are [REVISION] [PATH[::QUALNAME]...].
func Run(ctx context.Context, options workspace.Options, sampling Sampling) (*result.Difftest, error) {
	report, err := run(ctx, options.WithDefaults(), sampling)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	return report, nil
}

func run(ctx context.Context, options workspace.Options, sampling Sampling) (*result.Difftest, error) {
	options.Progress("reading the code", 0, 0)
	source, err := openOne(ctx, options.Repo, options.Args)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	py, err := python.Start(ctx, options.Python)
	if err != nil {
		return nil, err
	}
	defer py.Close()
	p, err := project.Load(source.New.FS, py)
	if err != nil {
		return nil, err
	}
	callables, err := selectAll(p, source.Selectors)
	if err != nil {
		return nil, err
	}
	settings, err := workspace.SettingsOf(source.New)
	if err != nil {
		return nil, err
	}
	environment, err := workspace.FindEnvironment(ctx, py, settings.Env, source, source.New)
	if err != nil {
		return nil, err
	}
	tester, err := difftest.New(ctx, p, difftest.Options{
		Environment: environment,
		Inputs:      sampling.Inputs, Seed: sampling.Seed, Timeout: options.Timeout,
		Unsandboxed: options.Unsandboxed,
	})
	if err != nil {
		return nil, err
	}
	defer tester.Close()
	checks := make([]result.Check, len(callables))
	err = options.InParallel(ctx, "running callables", len(callables), func(ctx context.Context, i int) error {
		checks[i] = tester.Check(ctx, callables[i])
		return nil
	})
	return &result.Difftest{
		Revision: result.Revision{Revision: source.New.Name, Commit: source.New.Commit},
		Python:   workspace.VersionOf(py), Sandbox: tester.Sandbox(), Seed: sampling.Seed,
		Checks: checks,
	}, cmp.Or(err, tester.Err())
}

// openOne reads one version, as the new side of a pair. A path in the repository
// around it selects from the working tree. Any other file or folder is a project of its own.
func openOne(ctx context.Context, repo string, args []string) (*history.Pair, error) {
	first, _, named := strings.Cut(args[0], "::")
	info, missing := os.Stat(first)
	if missing != nil && !named && !strings.HasSuffix(first, ".py") {
		return history.Open(ctx, repo, slices.Concat(args[:1], args))
	}
	tree, err := history.Open(ctx, repo, slices.Concat([]string{"HEAD"}, args))
	if err == nil {
		if repo != "" || hasSelectedPaths(tree) {
			return tree, nil
		}
		tree.Close()
	}
	switch {
	case repo != "":
		return nil, err
	case missing != nil:
		return nil, fmt.Errorf("cannot read %s: %w; name a file, a folder or a revision", first, errors.Unwrap(missing))
	case info.IsDir():
		args = args[1:]
	}
	if !strings.HasPrefix(first, "/") { // so that it cannot be taken for a revision
		first = "./" + first
	}
	return history.Open(ctx, "", slices.Concat([]string{first, first}, args))
}

func hasSelectedPaths(tree *history.Pair) bool {
	for _, selector := range tree.Selectors {
		path, _, _ := strings.Cut(selector, "::")
		if _, err := fs.Stat(tree.New.FS, path); err != nil {
			return false
		}
	}
	return true
}

// selectAll returns every selected callable. Tests count where a selector points into them.
func selectAll(p *project.Project, selectors edits.Selectors) ([]*project.Callable, error) {
	ledger, err := edits.Compare(p, p)
	if err != nil {
		return nil, err
	}
	named, _, err := ledger.Named(selectors)
	if err != nil {
		return nil, errors.New(strings.Replace(err.Error(), " in either revision", "", 1))
	}
	var callables []*project.Callable
	for _, file := range p.Paths() {
		inPlace := selectors.Takes(file, "") && (!p.IsTest(file) || selectors.PointInto(p, file))
		if !inPlace && !selectors.PointInto(p, file) {
			continue
		}
		m := p.Module(file)
		if m.Err != nil {
			return nil, fmt.Errorf("%s does not parse: %w; "+
				"fix it, select other files, or name a newer Python with --python", file, m.Err)
		}
		for _, c := range m.Callables()[1:] {
			if inPlace && workspace.IsImportable(c) || slices.Contains(named, ledger.PairOf(c)) {
				callables = append(callables, c)
			}
		}
	}
	if len(callables) == 0 {
		return nil, errors.New("there is no function to test; name a file that has some, tests too")
	}
	slices.SortStableFunc(callables, func(a, b *project.Callable) int {
		return cmp.Or(cmp.Compare(a.Module.Path, b.Module.Path), a.Node.Line-b.Node.Line)
	})
	return callables, nil
}

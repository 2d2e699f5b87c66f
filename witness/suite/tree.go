package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"asbefore/history/runner"
	"asbefore/internal/analysis/project"
)

// tree is one revision's tests, beside each version of the code in a process of its own.
type tree struct {
	suite  *Suite
	tests  int  // the side that they come from
	probed bool // otherwise it is for confirming
	ends   [sides]end
	texts  map[string]string // of the files that were made from examples
	runner string
	// folders are where the project's configuration looks for tests.
	folders []string
	// onImport holds the edits that ran while no test did, and so may bear on any.
	onImport map[*Edit]bool
	unusable bool
	findState
}

// end is one of a tree's processes.
type end struct {
	process   *runner.Process
	collected map[string]*reply
	starts    int
	onImport  []int
}

const (
	mostStarts   = 5
	mostStartUp  = 60 * time.Second
	mostToImport = 40 * time.Second
)

var errUnusable = errors.New("the tests cannot be used")

// crashError is the traceback of a failure of our own code.
type crashError string

func (e crashError) Error() string { return string(e) }

func (s *Suite) newTree(tests int, probed bool) *tree {
	return &tree{suite: s, tests: tests, probed: probed, texts: map[string]string{}, onImport: map[*Edit]bool{}}
}

func (t *tree) close() {
	for side := range t.ends {
		t.ends[side].close()
	}
}

func (e *end) close() {
	if e.process != nil {
		e.process.Close()
		e.process = nil
	}
}

// both runs an action for the two sides at once.
func both[T any](t *tree, action func(side int) (T, error)) (results [sides]T, _ error) {
	var group errgroup.Group
	for side := range sides {
		group.Go(func() (err error) {
			results[side], err = action(side)
			return err
		})
	}
	err := group.Wait()
	t.noteImports()
	return results, err
}

func (t *tree) noteImports() {
	for side := range t.ends {
		for _, e := range t.suite.probes.editsIn(t.ends[side].onImport, false) {
			t.onImport[e] = true
		}
		t.ends[side].onImport = nil
	}
}

// open starts both processes. If the runner does not start, it says why in the summary and returns errUnusable.
func (t *tree) open(ctx context.Context) error {
	if t.unusable {
		return errUnusable
	}
	replies, err := both(t, func(side int) (*reply, error) { return t.start(ctx, side) })
	if err != nil {
		return err
	}
	for side, r := range replies {
		if r.Lacking && t.suite.startSupplying() {
			return t.open(ctx)
		}
		if t.unusable = r.Problem != ""; t.unusable {
			t.suite.problem("%s tests do not start%s: %s; name the runner's arguments with the setting tests",
				[sides]string{"the", "the new"}[t.tests], [sides]string{"", " on the new version"}[side*(1-t.tests)],
				r.Problem)
			return errUnusable
		}
		if r.Runner != "" {
			t.runner, t.folders = r.Runner, r.Folders
		}
	}
	return nil
}

// startSupplying has the processes started again, with stand-ins for what a build would have made. It does so once.
func (s *Suite) startSupplying() bool {
	if s.supply {
		return false
	}
	s.supply = true
	s.Close()
	return true
}

func (t *tree) start(ctx context.Context, side int) (*reply, error) {
	s, e := t.suite, &t.ends[side]
	if e.process != nil {
		return &reply{}, nil
	}
	if e.starts++; e.starts > mostStarts {
		return nil, errUnusable
	}
	ctx, cancel := context.WithTimeout(ctx, mostStartUp)
	defer cancel()
	module := runner.Module{Root: ".", Script: "script.suite", Checkout: &runner.Checkout{}}
	if m := s.firstModule(); m != nil {
		module.Root = m.Root
	}
	if side != t.tests {
		module.Checkout = &runner.Checkout{Paths: s.Supporting, Other: s.Revisions[t.tests]}
	}
	request := startRequest{
		Arguments: s.Arguments, Settings: s.layout.settings, SettingsFolder: s.layout.settingsFolder,
		HasConftest: s.layout.hasConftest,
	}
	if t.probed {
		request.Probes, request.Opened = s.probes.files[side], s.probes.opened
	} else {
		module.HashSeed = 1
	}
	if s.supply {
		request.Supply = s.layout.packages
	}
	process, err := s.Revisions[side].Start(ctx, module)
	if err != nil {
		return nil, err
	}
	r := &reply{}
	if err = s.Revisions[side].Ask(ctx, process, request, r); err != nil || r.Problem != "" {
		process.Close()
		r.Problem = cmp.Or(r.Problem, describeFailure(err))
		return r, nil
	}
	e.process, e.collected, e.onImport = process, map[string]*reply{}, r.OnImport
	return r, nil
}

func describeFailure(err error) string {
	if errors.Is(err, context.DeadlineExceeded) {
		return "it did not finish in time"
	}
	return fmt.Sprint(err)
}

func (s *Suite) firstModule() *project.Module {
	for _, e := range s.Edits {
		if m := e.module(); m != nil {
			return m
		}
	}
	return nil
}

// ask starts the process again if it has ended.
func (t *tree) ask(ctx context.Context, side int, request any) (*reply, error) {
	if r, err := t.start(ctx, side); err != nil || r.Problem != "" {
		return nil, cmp.Or(err, ctx.Err(), errUnusable)
	}
	e, r := &t.ends[side], &reply{}
	if err := t.suite.Revisions[side].Ask(ctx, e.process, request, r); err != nil {
		e.close()
		return nil, err
	}
	e.onImport = append(e.onImport, r.OnImport...)
	if r.Crash != "" {
		return nil, crashError(r.Crash)
	}
	return r, nil
}

// collect imports a file of tests, once for each process. A file that ends the process is not tried again.
func (t *tree) collect(ctx context.Context, side int, file string) (*reply, error) {
	e := &t.ends[side]
	if known := e.collected[file]; known != nil && (e.process != nil || known.Problem != "") {
		return known, nil
	}
	limited, cancel := context.WithTimeout(ctx, mostToImport)
	defer cancel()
	r, err := t.ask(limited, side, map[string]any{
		"do": "collect", "path": file, "text": t.texts[file], "tolerant": side != t.tests,
	})
	if _, crashed := errors.AsType[crashError](err); err != nil &&
		(crashed || ctx.Err() != nil || errors.Is(err, errUnusable)) {
		return nil, err
	} else if err != nil {
		return &reply{Problem: describeFailure(err)}, nil
	}
	e.collected[file] = r
	return r, nil
}

// run returns the answers to as many items as start within a time, or to all if that is zero.
func (t *tree) run(ctx context.Context, side int, within time.Duration, items ...item) ([]*answer, error) {
	answers, err := t.runAlone(ctx, side, within, items)
	t.noteBeside(answers)
	return answers, err
}

// runAlone touches nothing that the two sides share.
func (t *tree) runAlone(ctx context.Context, side int, within time.Duration, items []item) ([]*answer, error) {
	for _, one := range items {
		if file, _, isTest := strings.Cut(one.Test, "::"); isTest {
			if _, err := t.collect(ctx, side, file); err != nil {
				return nil, err
			}
		}
	}
	r, err := t.ask(ctx, side, map[string]any{"do": "run", "items": items, "seconds": within.Seconds()})
	if err != nil {
		return nil, err
	}
	for _, a := range r.Answers {
		if a.Status == ended && a.Error != "" {
			return nil, crashError(a.Error)
		}
	}
	return r.Answers, nil
}

// compare runs items against both versions. It returns as many pairs as start within a time, unless that is zero.
func (t *tree) compare(ctx context.Context, within time.Duration, items ...item) (pairs []pair, _ error) {
	if len(items) == 0 {
		return nil, nil
	}
	answers, err := both(t, func(side int) ([]*answer, error) { return t.runAlone(ctx, side, within, items) })
	if err != nil {
		return nil, err
	}
	t.noteBeside(slices.Concat(answers[:]...))
	for i := range min(len(answers[oldSide]), len(answers[newSide])) {
		pairs = append(pairs, pair{answers[oldSide][i], answers[newSide][i]})
	}
	return pairs, nil
}

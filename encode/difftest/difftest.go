// Package difftest checks the translation of a callable by running its IR beside CPython.
//
// Both get the same seeded inputs. The IR's exact operations are computed here,
// and its opaque ones are performed in CPython on the objects that its references
// stand for. The two runs must end alike, leave the arguments and the module alike,
// and have the same effects in the same order. An input on which the IR cannot be
// run is skipped, and never counts as agreement.
package difftest

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"time"

	"asbefore/encode"
	"asbefore/history/edits"
	"asbefore/history/runner"
	"asbefore/internal/analysis/project"
	"asbefore/internal/proc"
	"asbefore/internal/python"
	"asbefore/internal/result"
)

//go:embed script/*.py
var script embed.FS

// Options configure a Tester.
type Options struct {
	Inputs  int // for each callable
	Seed    uint64
	Timeout time.Duration // for one callable
	// Unsandboxed lets code run in CI even where no sandbox works.
	Unsandboxed bool
	// Environment, if set, is what the code gets beside its revision.
	Environment *runner.Environment
}

// translations are the encodings to try. Those that give the same IR count once.
// None treats the statements common to both versions as one opaque operation, which could not be interpreted.
var translations = []encode.Options{
	{}, {Inline: encode.InlineAll, Cases: true}, {Inline: encode.InlineAll}, {Untyped: true}, {Messages: true},
}

// Tester checks the callables of one revision. It is safe for concurrent use.
type Tester struct {
	options  Options
	ledger   *edits.Ledger
	encoder  *encode.Encoder
	runner   *runner.Runner
	revision *runner.Revision

	idle   proc.Pool[imported]
	failed sync.Map // from a *project.Module to its *runner.ImportError
}

// imported is a process that has imported a module.
type imported struct {
	*runner.Process
	module *project.Module
}

// mostIdle bounds the processes that wait for another callable of their module.
const mostIdle = 8

// New returns a Tester for a project. Its processes end with ctx, or at Close.
func New(ctx context.Context, p *project.Project, options Options) (*Tester, error) {
	t := &Tester{options: options}
	// The encoder lowers pairs, so the project is compared with a second load of itself.
	twin, err := project.Load(p.FS, p.Python)
	if err != nil {
		return nil, err
	}
	if t.ledger, err = edits.Compare(p, twin); err != nil {
		return nil, err
	}
	if t.encoder, err = encode.New(p.Python, t.ledger); err != nil {
		return nil, err
	}
	files, err := fs.Sub(script, "script")
	if err != nil {
		return nil, err
	}
	t.runner, err = runner.New(ctx, runner.Options{
		Python: p.Python, Environment: options.Environment, Script: files,
		Modules: map[string]string{"wire.py": python.WireSource}, AllowUnsandboxed: options.Unsandboxed,
	})
	if err != nil {
		return nil, err
	}
	t.revision = t.runner.Revision("difftest", p, nil)
	return t, nil
}

// Sandbox names what confines the project's code.
func (t *Tester) Sandbox() string { return string(t.runner.Sandbox) }

// Err returns the first failure of Python to start in the sandbox.
func (t *Tester) Err() error { return t.runner.Err() }

// Close ends every process and removes every file.
func (t *Tester) Close() { t.runner.Close() }

// Check compares a callable of the project with its translations.
func (t *Tester) Check(ctx context.Context, callable *project.Callable) result.Check {
	check := result.Check{
		Path: callable.Module.Path, Name: callable.Name, Line: callable.Node.Line,
		Status: result.Untested, Skipped: map[string]int{},
	}
	ctx, cancel := context.WithTimeout(ctx, t.options.Timeout)
	defer cancel()
	err := t.compare(ctx, callable, &check)
	if errors.Is(err, context.DeadlineExceeded) {
		check.Reason = "it ran out of time; raise --timeout"
	} else if err != nil {
		check.Reason = err.Error()
	}
	if check.Disagreement != nil {
		check.Status = result.Disagrees
	} else if check.Agreed > 0 {
		check.Status = result.Agrees
	}
	return check
}

func (t *Tester) compare(ctx context.Context, callable *project.Callable, check *result.Check) error {
	if callable.Parent != nil {
		return errors.New("a nested function cannot be called alone; test the function around it")
	}
	encodings, err := t.lower(callable, check)
	if err != nil || check.Disagreement != nil {
		return err
	}
	process, err := t.acquire(ctx, callable.Module)
	if err != nil {
		return err
	}
	seeds := make([]uint64, t.options.Inputs)
	for i := range seeds {
		seeds[i] = t.options.Seed<<32 + uint64(i) + 1
	}
	w := &worker{process: process, subject: newSubject(callable, encodings)}
	if err := (&trial{ctx, w, check}).run(encodings, seeds); err != nil {
		process.Close()
		return err
	}
	w.reset(ctx)
	if ctx.Err() == nil {
		t.idle.Put(imported{process, callable.Module}, func(idle []imported) bool { return len(idle) > mostIdle })
	}
	return nil
}

// lower returns a callable's distinct translations. One that is malformed, or a panic, is a disagreement.
func (t *Tester) lower(callable *project.Callable, check *result.Check) (encodings []*encode.Encoding, err error) {
	malformed := func(why any) {
		check.Disagreement = &result.Disagreement{What: "translation", Python: "compiles", IR: fmt.Sprint(why)}
	}
	defer func() {
		if cause := recover(); cause != nil {
			malformed(cause)
		}
	}()
	seen := map[string]bool{}
	for _, options := range translations {
		options.Alone = true
		encoding, lowerErr := t.encoder.Lower(t.ledger.PairOf(callable), options)
		if lowerErr != nil {
			err = fmt.Errorf("it has no translation: %w", lowerErr)
			continue
		}
		if problem := encoding.Old.Func.Check(); problem != nil {
			malformed(problem)
		} else if text := encoding.Old.Func.String(); !seen[text] {
			seen[text] = true
			encodings = append(encodings, encoding)
			check.Models = append(check.Models, encoding.Old.Models...)
		}
	}
	if len(encodings) > 0 {
		return encodings, nil
	}
	return nil, err
}

// acquire returns a process that has imported the module: an idle one, or else a new one.
func (t *Tester) acquire(ctx context.Context, module *project.Module) (*runner.Process, error) {
	if idle, found := t.idle.Take(func(i imported) bool { return i.module == module }); found {
		return idle.Process, nil
	}
	if err, failed := t.failed.Load(module); failed {
		return nil, err.(error)
	}
	process, err := t.revision.Start(ctx, runner.Module{Name: module.Name, Root: module.Root})
	if errors.As(err, new(*runner.ImportError)) {
		t.failed.Store(module, err)
	}
	return process, err
}

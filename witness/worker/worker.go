// Package worker runs candidate witnesses beside one revision, through the Python package in script/.
//
// A worker imports its module once. Trials share one fork of it, which puts the module's state back after each;
// surveys share another, and each replay gets its own. Nothing here compares the two revisions.
package worker

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"asbefore/history/runner"
	"asbefore/internal/proc"
)

//go:embed script/*.py script/suite/*.py
var files embed.FS

// Showing is the source of a Python module whose function show gives the text of an Answer's Shown.
//
//go:embed script/showing.py
var Showing string

// Script returns the Python package that a runner must be given.
func Script() fs.FS {
	script, err := fs.Sub(files, "script")
	if err != nil {
		panic(err)
	}
	return script
}

// Key names interchangeable workers.
type Key struct {
	Revision *runner.Revision
	Module   runner.Module
}

// Worker is a process that serves one search at a time.
type Worker struct {
	*runner.Process
	key     Key
	target  Target
	crash   string
	entered []runner.Function
	broken  bool
	memory  int // in bytes, with its forks, roughly
}

// Pool keeps workers between searches, since importing is often what costs most. It is safe for concurrent use.
type Pool struct {
	MostIdle   int
	MostMemory int // in bytes, of the idle ones
	Kept       int // how many may be idle whatever their memory

	idle     proc.Pool[*Worker]
	imported sync.Map // from a Key to its Import
	failed   sync.Map // from a Key to its module's *runner.ImportError
}

// Take returns an idle worker, or starts one.
func (p *Pool) Take(ctx context.Context, key Key, target Target) (*Worker, error) {
	if w, found := p.takeIdle(key); found {
		w.key, w.target = key, target
		return w, nil
	}
	if err, failed := p.failed.Load(key); failed {
		return nil, err.(error)
	}
	process, err := key.Revision.Start(ctx, key.Module)
	if _, ok := errors.AsType[*runner.ImportError](err); ok && ctx.Err() == nil {
		p.failed.Store(key, err)
	}
	if err != nil {
		return nil, err
	}
	for _, name := range append([]string{key.Module.Name}, process.Alike...) {
		alike := key
		alike.Module.Name = name
		p.imported.Store(alike, Import{process.Supplied, process.Missed})
	}
	return &Worker{Process: process, key: key, target: target}, nil
}

// Import is how a module was imported, as runner.Process says it.
type Import struct{ Supplied, Missed []string }

// Imported reports whether some worker has imported a module, and how.
func (p *Pool) Imported(key Key) (Import, bool) {
	seen, found := p.imported.Load(key)
	if !found {
		return Import{}, false
	}
	return seen.(Import), true
}

func (p *Pool) takeIdle(key Key) (*Worker, bool) {
	if w, found := p.idle.Take(func(w *Worker) bool { return w.key == key }); found {
		return w, true
	}
	return p.idle.Take(func(w *Worker) bool {
		renamed := w.key
		renamed.Module.Name = key.Module.Name
		return renamed == key && slices.Contains(w.Alike, key.Module.Name)
	})
}

// Give takes a worker back.
func (p *Pool) Give(w *Worker) {
	if !w.broken {
		p.idle.Put(w, p.tooMany)
	}
}

func (p *Pool) tooMany(idle []*Worker) bool {
	memory := 0
	for _, w := range idle {
		memory += w.memory
	}
	return len(idle) > p.MostIdle || len(idle) > p.Kept && memory > p.MostMemory
}

// Revision returns the one that the worker has imported.
func (w *Worker) Revision() *runner.Revision { return w.key.Revision }

// TakeCrash returns the first traceback of a failure of the script since it was last called, or "".
func (w *Worker) TakeCrash() (traceback string) {
	traceback, w.crash = w.crash, ""
	return traceback
}

// TakeEntered returns the project's functions that runs have entered since it was last called. It may leave out those
// that earlier runs of the same stage entered.
func (w *Worker) TakeEntered() (entered []runner.Function) {
	entered, w.entered = w.entered, nil
	return entered
}

type request struct {
	Batch
	Do     string `json:"do"`
	Module string `json:"module"`
	Target Target `json:"target"`
	Items  any    `json:"items"`
}

func ask[Reply, Item any](ctx context.Context, w *Worker, do string, batch Batch, items []Item) ([]Reply, error) {
	var reply struct {
		Answers []Reply
		Memory  int
		Crash   string
		Entered []runner.Function
	}
	if len(items) == 0 {
		return nil, nil
	}
	err := w.Ask(ctx, request{batch, do, w.key.Module.Name, w.target, items}, &reply)
	replies := reply.Answers
	w.memory, w.crash = reply.Memory, cmp.Or(w.crash, reply.Crash)
	w.entered = append(w.entered, reply.Entered...)
	if err == nil && len(replies) != len(items) {
		w.Close()
		err = fmt.Errorf("%d answers came to %d questions", len(replies), len(items))
	}
	w.broken = w.broken || err != nil
	return replies, err
}

// Try runs trials, and returns an answer for each.
func (w *Worker) Try(ctx context.Context, batch Batch, trials []Trial) ([]Answer, error) {
	return ask[Answer](ctx, w, "try", batch, trials)
}

// Replay runs each finished snippet in a process that has done nothing but import the module.
func (w *Worker) Replay(ctx context.Context, limits Limits, snippets ...string) ([]Answer, error) {
	return ask[Answer](ctx, w, "replay", Batch{Limits: limits}, snippets)
}

// Rerun is Replay for a target that has contracts.
func (w *Worker) Rerun(ctx context.Context, mode Mode, limits Limits, snippet string) ([]Answer, error) {
	return ask[Answer](ctx, w, "replay", Batch{Limits: limits, Mode: mode}, []string{snippet})
}

// SetTarget changes what the worker's next requests are about.
func (w *Worker) SetTarget(target Target) { w.target = target }

// Parse turns expressions, by parameter, into trees.
func (w *Worker) Parse(ctx context.Context, candidates []map[string]string) ([]Answer, error) {
	return ask[Answer](ctx, w, "parse", Batch{Limits: Limits{Seconds: 2}}, candidates)
}

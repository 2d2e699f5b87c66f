// Package workspace opens what a command works on: the revisions, the project's settings, the interpreter and the
// contracts.
//
// It takes two steps, so that a caller can consult the cache between them. OpenRevisions and OpenFolder find the
// files and read the settings; Load then makes the code and its contracts available. Nothing here runs the project's
// code or a prover.
package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"asbefore/cmd/internal/config"
	"asbefore/encode/ir"
	"asbefore/history"
	"asbefore/history/edits"
	"asbefore/internal/analysis/project"
	"asbefore/internal/contract"
	"asbefore/internal/python"
	"asbefore/internal/result"
	"asbefore/relational"
	"asbefore/relational/product"
	"asbefore/relational/prover/smt"
)

// Workspace is two revisions of a project. Where contracts are verified, both are the same folder.
type Workspace struct {
	// Options are the user's, with the settings and then the defaults filled in.
	Options
	// TimeoutSet is false if Timeout is only DefaultTimeout, which neither the user nor the settings asked for.
	TimeoutSet bool
	// Claims is nil where two revisions are compared.
	Claims *Claims
	// Started is when the command began, from which its budget counts.
	Started time.Time

	Revisions   *history.Pair
	Interpreter *python.Interpreter
	Settings    config.Settings
	// Pythons are the interpreters of the two sides, if those are Apart. Interpreter is then one of them.
	Pythons [2]*python.Interpreter
	// Altered lists the settings that differ between the revisions.
	Altered []result.Setting

	// Old and New are set by Load.
	Old, New *project.Project
	// Contracts reads those of Old and New. Load sets it for two revisions, and Select for a folder.
	Contracts [2]*contract.Reader

	folder *history.Folder // nil where two revisions are compared
}

// OpenRevisions opens the two revisions that options.Args name. The caller closes the workspace.
func OpenRevisions(ctx context.Context, options Options) (*Workspace, error) {
	w := &Workspace{Options: options.WithDefaults(), Started: time.Now()}
	w.Progress("reading revisions", 0, 0)
	var starting errgroup.Group // Python starts while git works
	starting.Go(func() error { return w.startPythons(ctx, options) })
	open := history.Open
	if options.Staged {
		open = history.OpenStaged
	}
	var err error
	w.Revisions, err = open(ctx, options.Repo, options.Args)
	if err == nil {
		err = w.configure(options)
	}
	return w.orClose(ctx, cmp.Or(err, starting.Wait()))
}

// OpenFolder opens the project on disk in which options.Args select callables. The caller closes the workspace.
func OpenFolder(ctx context.Context, options Options, claims Claims) (*Workspace, error) {
	w := &Workspace{Options: options.WithDefaults(), Claims: &claims, Started: time.Now()}
	w.Progress("reading the code", 0, 0)
	if len(options.Args) == 0 {
		return nil, errors.New("nothing to verify; name a file, a folder or a callable")
	}
	folder, selectors, err := history.Local(ctx, options.Args)
	if err != nil {
		return w.orClose(ctx, err)
	}
	revision := history.Revision{Name: strings.Join(options.Args, " "), FS: folder.FS}
	w.folder = folder
	w.Revisions = &history.Pair{Old: revision, New: revision, Selectors: selectors, WorkTree: folder.Root}
	if err := w.configure(options); err != nil {
		return w.orClose(ctx, err)
	}
	w.Interpreter, err = python.Start(ctx, options.Python)
	return w.orClose(ctx, err)
}

// orClose returns the workspace, or closes it if opening it failed.
func (w *Workspace) orClose(ctx context.Context, err error) (*Workspace, error) {
	if err == nil {
		return w, nil
	}
	w.Close()
	return nil, cmp.Or(ctx.Err(), err)
}

// Load lists the files of the revisions, which are parsed on demand.
func (w *Workspace) Load() (err error) {
	if w.Old, err = project.Load(w.Revisions.Old.FS, w.Interpreter); err != nil {
		return err
	}
	if w.folder != nil {
		w.New, w.Old.ChecksContracts = w.Old, true
		return nil
	}
	if w.New, err = project.Load(w.Revisions.New.FS, w.Interpreter); err != nil {
		return err
	}
	if err := w.checkInclude(); err != nil {
		return err
	}
	return w.readContracts()
}

// Close stops the interpreter, and removes any files that were unpacked.
func (w *Workspace) Close() {
	for _, py := range append(w.Pythons[:], w.Interpreter) {
		if py != nil {
			py.Close()
		}
	}
	if w.Revisions != nil {
		w.Revisions.Close()
	}
	if w.folder != nil {
		w.folder.Close()
	}
}

// Selectors returns the PATH[::QUALNAME] arguments, with their paths from the project's root.
func (w *Workspace) Selectors() edits.Selectors { return w.Revisions.Selectors }

// KnownProducts stands in for the search for products. It returns the product of two machines, or nil.
type KnownProducts func(old, next *ir.Machine) *product.Product

// NewProver returns a prover that takes its products from known or, if that is nil, searches for them.
func (w *Workspace) NewProver(ledger *edits.Ledger, known KnownProducts) (*relational.Prover, error) {
	z3 := sync.OnceValues(func() (string, error) { return smt.FindZ3(w.Z3) })
	return relational.New(relational.Options{
		Width:  cmp.Or(w.Claims, new(Claims)).Width,
		Python: w.Interpreter, Ledger: ledger, Z3: z3, Assume: w.Assume, Contracts: w.Contracts, Known: known,
	})
}

// VersionOf returns an interpreter's version as reports give it, such as 3.12.4.
func VersionOf(py *python.Interpreter) string {
	return fmt.Sprintf("%d.%d.%d", py.Version[0], py.Version[1], py.Version[2])
}

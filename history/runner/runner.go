// Package runner runs our own Python scripts beside a revision's code. Nothing else imports the project.
//
// A Runner copies a snapshot to a temporary folder, starts the user's
// interpreter in a sandbox, imports one module of the copy, and hands it to a
// script. The script and its caller then exchange JSON values, one reply for
// each request. What the project prints is dropped, and its standard input is empty.
package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"asbefore/internal/analysis/project"
	"asbefore/internal/proc"
	"asbefore/internal/proc/sandbox"
	"asbefore/internal/python"
)

// manyFiles is the number of copied files above which Close does not wait for their removal.
const manyFiles = 1000

// ErrNoSandbox is returned in CI, where the code may be a stranger's, if no sandbox works.
var ErrNoSandbox = errors.New("no sandbox works here, and in CI the project's code does not run without one")

// Options configure a Runner.
type Options struct {
	Python *python.Interpreter
	// Environment is what FindEnvironment found for the revisions. Without it, nothing is known of where they are kept.
	Environment *Environment
	// Script is a Python package, which may hold others one level deep. Its __init__.py defines
	//
	//	def main(module: ModuleType, root: str, receive: Callable[[], Any], send: Callable[[Any], None]) -> None
	//
	// where root is the folder of the revision, and receive raises EOFError when the caller has gone.
	Script fs.FS
	// Modules are more files for the Script package, by name, whose source lies elsewhere.
	Modules map[string]string
	// Importers are more packages like Script, by name, which import for themselves. Their main is given boot's
	// Importer in place of a module.
	Importers map[string]fs.FS
	// Sandbox chooses a kind; by default it is the strongest that works.
	Sandbox sandbox.Kind
	// AllowUnsandboxed lets code run in CI even where no sandbox works.
	AllowUnsandboxed bool
}

// Runner starts processes, and owns their files. It is safe for concurrent use.
type Runner struct {
	Sandbox sandbox.Kind

	ctx         context.Context
	cancel      context.CancelFunc
	busy        sync.WaitGroup // processes, and copies under way
	python      string
	env         *Environment
	folder      string
	remove      func()
	installers  map[string]func() error
	files       atomic.Int64 // how many were copied
	firstCopies sync.Map     // from a file's name and hash to its *twin

	startUps startUps
}

// New makes a Runner. Its processes end with ctx; Close removes its files.
func New(ctx context.Context, options Options) (*Runner, error) {
	r := &Runner{Sandbox: options.Sandbox, python: options.Python.Executable, env: options.Environment}
	r.startUps.limit = mostStartUp
	r.ctx, r.cancel = context.WithCancel(ctx)
	var problems []string
	var findErr error
	var asking sync.WaitGroup
	if r.env == nil {
		asking.Go(func() { r.env, findErr = FindEnvironment(ctx, options.Python, nil) })
	}
	if r.Sandbox == "" {
		asking.Go(func() { r.Sandbox, problems = sandbox.Detected() })
	}
	err := r.makeFolder(options)
	asking.Wait()
	if err == nil && findErr == nil {
		r.files.Add(int64(len(r.env.staged)))
		if err = linkOrCopy(filepath.Join(r.folder, "staged"), r.env.staged); err != nil {
			err = noRoom(err)
		}
	}
	switch {
	case r.Sandbox == sandbox.None && inCI() && !options.AllowUnsandboxed:
		err = fmt.Errorf("%w (%s); %s, or pass --no-exec or --allow-unsandboxed",
			ErrNoSandbox, strings.Join(problems, "; "), sandbox.Remedy())
	case findErr != nil:
		err = findErr
	case err == nil:
		return r, nil
	}
	r.Close()
	return nil, err
}

// Notes says what the project's code was not given, where that may matter.
func (r *Runner) Notes() []string { return slices.Clone(r.env.notes) }

// Try starts the interpreter in the sandbox as a comparison would, beside an empty project.
func Try(ctx context.Context, options Options) error {
	r, err := New(ctx, options)
	if err != nil {
		return err
	}
	defer r.Close()
	folder := filepath.Join(r.folder, "nothing")
	if err := os.Mkdir(folder, 0o700); err != nil {
		return err
	}
	empty, err := project.Load(os.DirFS(folder), options.Python)
	if err == nil {
		_, err = r.Revision("empty", empty, nil).Start(ctx, Module{Name: "nothing", Root: ".", Optional: true})
	}
	return err
}

func inCI() bool {
	value := strings.ToLower(os.Getenv("CI"))
	return value != "" && value != "false" && value != "0"
}

// makeFolder makes the run's own folder, with the scripts that every process needs.
func (r *Runner) makeFolder(options Options) (err error) {
	if r.folder, r.remove, err = proc.TempFolder("asbefore-run-"); err != nil {
		return noRoom(err)
	}
	if r.installers, err = options.installers(filepath.Join(r.folder, "tools")); err != nil {
		return err
	}
	return r.install(everyProcess...)
}

// Close ends every process and removes every file.
func (r *Runner) Close() {
	r.cancel()
	r.busy.Wait()
	switch {
	case r.files.Load() > manyFiles:
		go r.remove() // which takes seconds on some disks, and goes on after this program has ended
	case r.remove != nil:
		r.remove()
	}
}

// Package runner runs our own Python scripts beside a revision's code. Nothing else imports the project.
//
// A Runner copies a snapshot to a temporary folder, starts the user's
// interpreter in a sandbox, imports one module of the copy, and hands it to a
// script. The script and its caller then exchange JSON values, one reply for
// each request. What the project prints is dropped, and its standard input is empty.
package runner

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"asbefore/internal/python"
	"asbefore/internal/sandbox"
)

//go:embed boot/*.py
var boot embed.FS

// ErrNoSandbox refuses to run code that nothing confines where nobody is watching.
var ErrNoSandbox = errors.New("no sandbox works here, and in CI the project's code does not run without one")

// Options configure a Runner.
type Options struct {
	Python *python.Interpreter
	// Script is a Python package, with __init__.py at its top. That file defines
	//
	//	def main(module: ModuleType, root: str, receive: Callable[[], Any], send: Callable[[Any], None]) -> None
	//
	// where root is the folder of the revision, and receive raises EOFError when the caller has gone.
	Script fs.FS
	// Sandbox chooses a kind; by default it is the strongest that works.
	Sandbox sandbox.Kind
	// AllowUnsandboxed lets code run in CI even where no sandbox works.
	AllowUnsandboxed bool
}

// Runner starts processes, and owns their files. It is safe for concurrent use.
type Runner struct {
	Sandbox sandbox.Kind

	ctx    context.Context
	cancel context.CancelFunc
	busy   sync.WaitGroup // processes, and copies under way
	python string
	paths  pythonPaths
	folder string
}

// pythonPaths are the folders from which the user's interpreter loads code.
type pythonPaths struct {
	Prefixes []string
	Imports  []string
}

// New makes a Runner. Its processes end with ctx; Close removes its files.
func New(ctx context.Context, options Options) (*Runner, error) {
	r := &Runner{Sandbox: options.Sandbox, python: options.Python.Executable}
	var problems []string
	if r.Sandbox == "" {
		r.Sandbox, problems = sandbox.Detect(ctx)
	}
	if r.Sandbox == sandbox.None && inCI() && !options.AllowUnsandboxed {
		return nil, fmt.Errorf("%w (%s); install bubblewrap, or pass --no-exec or --allow-unsandboxed",
			ErrNoSandbox, strings.Join(problems, "; "))
	}
	if err := r.findPaths(ctx); err != nil {
		return nil, fmt.Errorf("cannot ask %s for its import path: %w; name another interpreter with --python", r.python, err)
	}
	r.ctx, r.cancel = context.WithCancel(ctx)
	if err := r.install(options.Script); err != nil {
		r.Close()
		return nil, fmt.Errorf("cannot write temporary files: %w; set TMPDIR to a folder with room", err)
	}
	return r, nil
}

func inCI() bool {
	value := strings.ToLower(os.Getenv("CI"))
	return value != "" && value != "false" && value != "0"
}

// Imports returns the folders from which the project's code can import what is installed.
func Imports(ctx context.Context, interpreter *python.Interpreter) ([]string, error) {
	r := &Runner{python: interpreter.Executable}
	err := r.findPaths(ctx)
	return r.paths.Imports, err
}

func (r *Runner) findPaths(ctx context.Context) error {
	// A checkout on the path is an editable install: not the revision, and it may hold secrets.
	const ask = `import json, os, sys
print(json.dumps({
    "Prefixes": [sys.prefix, sys.base_prefix, os.path.dirname(os.path.realpath(sys.executable))],
    "Imports": [p for p in sys.path if os.path.isabs(p) and not os.path.exists(os.path.join(p, ".git"))]}))`
	said, err := exec.CommandContext(ctx, r.python, "-P", "-B", "-c", ask).Output()
	if err != nil {
		return err
	}
	return json.Unmarshal(said, &r.paths)
}

func (r *Runner) install(script fs.FS) (err error) {
	if r.folder, err = os.MkdirTemp("", "asbefore-run-"); err != nil {
		return err
	}
	if r.folder, err = filepath.EvalSymlinks(r.folder); err != nil {
		return err
	}
	bootFiles, err := fs.Sub(boot, "boot")
	if err != nil {
		return err
	}
	return errors.Join(
		os.CopyFS(filepath.Join(r.folder, "tools", "asbefore_boot"), bootFiles),
		os.CopyFS(filepath.Join(r.folder, "tools", "asbefore_script"), script))
}

// Close ends every process and removes every file.
func (r *Runner) Close() {
	r.cancel()
	r.busy.Wait()
	remove(r.folder)
}

// remove deletes a folder in which the project's code may have taken permissions away.
func remove(folder string) {
	if os.RemoveAll(folder) == nil {
		return
	}
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(folder)
}

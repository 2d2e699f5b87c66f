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
	"errors"
	"fmt"
	"io/fs"
	"maps"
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

//go:embed boot/*.py
var boot embed.FS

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
		asking.Go(func() { r.Sandbox, problems = sandbox.Detect(ctx) })
	}
	err := r.install(options)
	asking.Wait()
	if err == nil && findErr == nil {
		r.files.Add(int64(len(r.env.staged)))
		err = linkOrCopy(filepath.Join(r.folder, "staged"), r.env.staged)
	}
	switch {
	case r.Sandbox == sandbox.None && inCI() && !options.AllowUnsandboxed:
		err = fmt.Errorf("%w (%s); %s, or pass --no-exec or --allow-unsandboxed",
			ErrNoSandbox, strings.Join(problems, "; "), sandbox.Remedy())
	case findErr != nil:
		err = findErr
	case err != nil:
		err = fmt.Errorf("cannot write temporary files: %w; set TMPDIR to a folder with room", err)
	default:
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

// install writes our scripts, and their compiled form, which each process would otherwise make for itself.
func (r *Runner) install(options Options) (err error) {
	if r.folder, r.remove, err = proc.TempFolder("asbefore-run-"); err != nil {
		return err
	}
	return compile(options, func(name string, contents []byte) error {
		name = filepath.Join(r.folder, "tools", name)
		return errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, contents, 0o644))
	})
}

// Prepare compiles our scripts into the interpreter's cache, so that a later New is faster.
func Prepare(options Options) error {
	return compile(options, func(string, []byte) error { return nil })
}

// compile calls write with each file of our Python packages, and with its compiled form.
func compile(options Options, write func(name string, contents []byte) error) error {
	bootFiles, err := fs.Sub(boot, "boot")
	if err != nil {
		return err
	}
	packages := map[string]fs.FS{"boot": bootFiles, "script": options.Script}
	maps.Copy(packages, options.Importers)
	sources := map[string][]byte{}
	for name, files := range packages {
		own, _ := fs.Glob(files, "*.py") // the patterns are valid
		nested, _ := fs.Glob(files, "*/*.py")
		for _, file := range append(own, nested...) {
			if sources[filepath.Join("asbefore_"+name, file)], err = fs.ReadFile(files, file); err != nil {
				return err
			}
		}
	}
	for file, source := range options.Modules {
		sources[filepath.Join("asbefore_script", file)] = []byte(source)
	}
	for _, path := range slices.Sorted(maps.Keys(sources)) {
		compiled, err := options.Python.Compile(sources[path])
		if err != nil {
			return err
		}
		folder, file := filepath.Split(path)
		cached := filepath.Join(folder, "__pycache__", strings.TrimSuffix(file, "py")+options.Python.CacheTag+".pyc")
		if err := errors.Join(write(path, sources[path]), write(cached, compiled)); err != nil {
			return err
		}
	}
	return nil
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

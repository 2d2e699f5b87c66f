package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"asbefore/internal/proc"
	"asbefore/internal/proc/sandbox"
)

// mostReply bounds what one reply can make us hold.
const mostReply = 64 << 20

// Module says what a process imports.
type Module struct {
	Name string // dotted
	Root string // the import root within the snapshot, such as "src" or "."
	// Optional accepts a revision that lacks the module, and gives the script an empty one.
	Optional bool
	// Unguarded is for a contract library that is not installed: its decorators, such as @require, then do nothing.
	Unguarded bool
	// NaginiNames are what a star then takes from Nagini's module.
	NaginiNames string
	// Verifying means that no other version is compared with it, so a library's classes may be altered for the search.
	Verifying bool
	HashSeed  int
	// Traced has the import note the functions that it enters, which makes it slower.
	Traced bool
	// Script names one of Options.Importers, or "script.NAME" a package within Options.Script, to start in place of
	// the usual script. Nothing is imported for it.
	Script string
	// Checkout, if it is set, gives the process a copy of its own.
	Checkout *Checkout `json:"-"`
}

// Function names one of the project's by its first line, which is that of its decorators.
type Function struct {
	Path string
	Line int
}

// TooSlow is the problem of an import that was cut short.
const TooSlow = "importing did not finish in time; raise --timeout if it is only slow"

// ImportError says why a revision's module does not import, and what to do about it.
type ImportError struct{ Module, Problem string }

func (e *ImportError) Error() string { return e.Module + " does not import: " + e.Problem }

// Process is a script beside an imported module. It serves one caller at a time.
type Process struct {
	// Supplied describes each stand-in without which the module would not import.
	Supplied []string
	// Missed names the absent files that the import looked for.
	Missed []string
	// Alike names the modules whose import would give just the same process, since their package imports them all.
	Alike []string
	// Entered lists the project's functions that the import entered, if it was Traced.
	Entered []Function

	resident *proc.Resident
	cleaned  chan struct{} // closed once it has ended and its scratch folder is gone
}

// Start imports the module in a new process. Ctx bounds only the wait for that; the process lasts until Close.
// The error is an *ImportError where the revision is at fault.
func (v *Revision) Start(ctx context.Context, module Module) (*Process, error) {
	if err := v.runner.neverStarts(); err != nil {
		return nil, err
	}
	project, err := v.Folder(ctx)
	if err = cmp.Or(err, v.runner.install(module.Script)); err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp(v.folder, "scratch-")
	if err != nil {
		return nil, err
	}
	own := scratch
	if module.Checkout != nil {
		if project, scratch, err = module.Checkout.make(ctx, project, own); err != nil {
			return nil, errors.Join(err, proc.Remove(own))
		}
	}
	policy, argv := v.command(project, scratch, module)
	p, err := v.runner.start(policy, argv, own)
	if err != nil {
		_ = proc.Remove(own)
		return nil, v.runner.cannotStart(err)
	}
	wanted := struct {
		Module
		Roots    []string
		Provided map[string][]string
		Layout
	}{module, v.project.Roots(), v.provided(), v.runner.env.Layout}
	if err := v.runner.handshake(ctx, p, wanted); err != nil {
		return nil, err
	}
	var hello struct {
		Problem                 string
		Supplied, Missed, Alike []string
		Entered                 []Function
	}
	err = v.Ask(ctx, p, "import", &hello)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		hello.Problem = TooSlow
	case ctx.Err() != nil:
		p.Close()
		return nil, ctx.Err()
	case err != nil:
		hello.Problem = err.Error()
	}
	if hello.Problem != "" {
		p.Close()
		return nil, &ImportError{module.Name, hello.Problem}
	}
	p.Supplied, p.Missed, p.Alike, p.Entered = hello.Supplied, hello.Missed, hello.Alike, hello.Entered
	return p, nil
}

// Ask is Process.Ask for a request that imports, during which the process may ask what the environment lacks.
func (v *Revision) Ask(ctx context.Context, p *Process, request, reply any) error {
	for {
		var said json.RawMessage
		if err := p.Ask(ctx, request, &said); err != nil {
			return err
		}
		var question struct{ Lacks *[2]string }
		if json.Unmarshal(said, &question) != nil || question.Lacks == nil {
			return json.Unmarshal(said, reply)
		}
		request = v.lacks(question.Lacks[0], question.Lacks[1])
	}
}

// command gives every revision the same paths where the sandbox can, so that a path cannot tell them apart.
func (v *Revision) command(projectFolder, scratchFolder string, module Module) (sandbox.Policy, []string) {
	r := v.runner
	tools := sandbox.Mount{Path: filepath.Join(r.folder, "tools"), At: "/asbefore/tools"}
	project := sandbox.Mount{Path: projectFolder, At: "/asbefore/project", Writable: module.Checkout != nil}
	cache := sandbox.Mount{Path: filepath.Join(v.folder, "cache"), At: "/asbefore/cache", Writable: true}
	scratch := sandbox.Mount{Path: scratchFolder, At: "/asbefore/scratch", Writable: true}
	policy := sandbox.Policy{Env: []string{
		"HOME=" + r.Sandbox.Path(scratch), "TMPDIR=" + r.Sandbox.Path(scratch), "TZ=UTC",
		"PYTHONHASHSEED=" + strconv.Itoa(module.HashSeed), "PYTHONUTF8=1",
		"OPENBLAS_NUM_THREADS=1", "OMP_NUM_THREADS=1",
	}}
	staged := sandbox.Mount{Path: filepath.Join(r.folder, "staged"), At: "/asbefore/staged"}
	policy.Mounts = append(slices.Clone(r.env.policy.Mounts), tools, project, staged, cache, scratch)
	if module.Checkout != nil {
		hosts := filepath.Join(filepath.Dir(projectFolder), hostsFile)
		policy.Mounts = append(policy.Mounts, sandbox.Mount{Path: hosts, At: "/etc/hosts"})
	}
	policy.Hidden = r.env.policy.Hidden
	policy.Env = append(policy.Env, r.env.policy.Env...)
	// Our scripts' imports leave no garbage, so the collector is off until they are done.
	const enter = "import gc, sys; gc.disable(); sys.path.append(sys.argv[1]); " +
		"import asbefore_boot; asbefore_boot.main(*sys.argv[2:])"
	argv := []string{r.python, "-P", "-c", enter}
	for _, m := range []sandbox.Mount{tools, project, staged, cache, scratch} {
		argv = append(argv, r.Sandbox.Path(m))
	}
	return policy, append(argv, string(r.Sandbox))
}

func (r *Runner) start(policy sandbox.Policy, argv []string, scratch string) (*Process, error) {
	resident, err := r.Sandbox.Command(r.ctx, policy, argv...).StartResident(mostReply)
	if err != nil {
		return nil, err
	}
	p := &Process{resident: resident, cleaned: make(chan struct{})}
	r.busy.Go(func() {
		defer close(p.cleaned)
		<-resident.Ended()
		_ = proc.Remove(scratch)
	})
	return p, nil
}

// Ask sends a request and decodes the reply. After an error, the process has ended.
func (p *Process) Ask(ctx context.Context, request, reply any) error {
	err := p.resident.Ask(ctx, request, reply)
	if !errors.Is(err, proc.ErrStopped) {
		return err
	}
	if said := p.resident.Log().LastLine(); said != "" {
		return errors.New("the interpreter stopped: " + said)
	}
	return errors.New("the interpreter exited or crashed")
}

// Close ends the process and all that it started. It may be called twice.
func (p *Process) Close() {
	p.resident.Close()
	<-p.cleaned
}

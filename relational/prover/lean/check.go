package lean

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"asbefore/internal/proc"
	"asbefore/internal/proc/sandbox"
	"asbefore/internal/result"
	"asbefore/internal/wholefile"
	"asbefore/relational/prover/backend"
)

// verdict is all that the audit prints when it accepts.
const verdict = "audited: the claim holds"

// unsolved starts the message of each of the library's tactics that fails.
const unsolved = "could not "

const (
	defaultPerGoal = time.Minute
	// startUp is allowed on top of a goal's time, for the three or four runs of Lean that it takes.
	startUp = 10 * time.Second
)

// Check compiles and audits each goal on its own.
func (l *Lean) Check(ctx context.Context, goals []backend.Goal, limits backend.Limits) ([]backend.Outcome, error) {
	scratch, remove, err := proc.TempFolder("asbefore-lean-")
	if err != nil {
		return nil, err
	}
	defer remove()
	library, err := l.library(ctx, scratch)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	outcomes := make([]backend.Outcome, len(goals))
	var reporting sync.Mutex
	var group errgroup.Group
	group.SetLimit(max(limits.Jobs, 1))
	for i, goal := range goals {
		group.Go(func() error {
			job := &job{Lean: l, library: library, folder: filepath.Join(scratch, fmt.Sprint(i))}
			job.sidecar = goal.Product.Sidecars[backend.Lean].Path
			modules := Print(goal.Title, goal.Product)
			outcomes[i] = job.check(ctx, modules, cmp.Or(limits.PerGoal, defaultPerGoal))
			reporting.Lock()
			defer reporting.Unlock()
			limits.Finished()
			return job.keep(limits.Out, modules)
		})
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		return nil, err
	}
	return outcomes, nil
}

// job is the check of one goal.
type job struct {
	*Lean
	library, folder string
	sidecar         string // the path by which the user knows it
	log             strings.Builder
}

func (j *job) check(ctx context.Context, modules []Module, limit time.Duration) backend.Outcome {
	ctx, cancel := context.WithTimeout(ctx, limit+startUp)
	defer cancel()
	start := time.Now()
	outcome := j.prove(ctx, modules)
	if !outcome.Proved && ctx.Err() != nil {
		outcome = backend.Outcome{Why: fmt.Sprintf("it did not finish in %s", limit), TimedOut: true}
	}
	outcome.Seconds = time.Since(start).Seconds()
	return outcome
}

func (j *job) prove(ctx context.Context, modules []Module) backend.Outcome {
	imports := []string{j.library}
	audit := []string{"--run", filepath.Join(j.library, launcher)}
	var results []sandbox.Mount
	for _, module := range modules {
		folder := filepath.Join(j.folder, module.Name)
		output, err := j.compile(ctx, folder, module, imports)
		j.log.WriteString(output)
		if err != nil {
			return j.explain(err)
		}
		imports, results = append(imports, folder), append(results, sandbox.Mount{Path: folder})
		audit = append(audit, filepath.Join(folder, module.Name+".olean"))
	}
	output, err := j.run(ctx, []string{j.library}, results, audit...)
	j.log.WriteString(output)
	if why, refused := strings.CutPrefix(output, "refused: "); refused {
		return backend.Outcome{Why: "the audit refused it: " + phrase(why)}
	} else if err != nil || output != verdict+"\n" {
		return backend.Outcome{Why: fmt.Sprintf("the audit did not finish (%v): %s", err, phrase(output))}
	}
	prover := result.Prover{Name: backend.Lean, Version: j.version, Options: strings.Join(options, " ")}
	return backend.Outcome{Proved: true, Provers: []result.Prover{prover}}
}

// explain says why a module did not compile.
func (j *job) explain(err error) backend.Outcome {
	var failure *message
	switch {
	case !errors.As(err, &failure):
		return backend.Outcome{Why: fmt.Sprintf("it stopped early (%v)", err)}
	case failure.module == Sidecar:
		return backend.Outcome{Why: fmt.Sprintf("%s:%d: %s", j.sidecar, failure.Pos.Line, failure.summary())}
	case strings.HasPrefix(failure.Data, unsolved):
		return backend.Outcome{Why: "it " + failure.summary()}
	case strings.Contains(failure.Data, "maximum number of heartbeats"):
		return backend.Outcome{Why: "it used up its heartbeats"}
	}
	return backend.Outcome{Why: failure.Error(), Malformed: j.sidecar == ""}
}

// keep leaves the goal's modules and Lean's output in a new folder within out, unless that is "".
func (j *job) keep(out string, modules []Module) error {
	if out == "" {
		return nil
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	folder, err := os.MkdirTemp(out, "lean-")
	if err != nil {
		return err
	}
	err = wholefile.Write(filepath.Join(folder, "output.txt"), []byte(j.log.String()))
	for _, module := range modules {
		err = cmp.Or(err, wholefile.Write(filepath.Join(folder, module.Name+".lean"), []byte(module.Text)))
	}
	return err
}

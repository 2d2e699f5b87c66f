package dafny

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"asbefore/internal/proc"
	"asbefore/internal/proc/sandbox"
	"asbefore/internal/wholefile"
	"asbefore/relational/prover/dafny/sieve"
)

const (
	// startUp is how long Dafny may take to load and to read a program.
	startUp = 30 * time.Second
	// grace lets Dafny's own time limit strike first, which spares the rest of the batch.
	grace = 2 * time.Second
	// mostOutput bounds what is read of a run.
	mostOutput = 256 << 20
)

// monoSettings keep the runtime of Dafny 2.3 within its folder, and spare it most collections of garbage.
var monoSettings = []string{
	"MONO_DISABLE_SHARED_AREA=1", "MONO_GC_PARAMS=nursery-size=64m", "MONO_THREADS_SUSPEND=preemptive",
}

// run has Dafny check a program that holds some number of goals.
func (d *Dafny) run(ctx context.Context, text string, goals int, limits Limits) (transcript, error) {
	folder, remove, err := proc.TempFolder("asbefore-dafny-")
	if err != nil {
		return transcript{}, unusable(err, "set TMPDIR to a folder that can be written")
	}
	defer remove()
	//nolint:forbidigo // the folder is temporary
	if err := os.WriteFile(filepath.Join(folder, ProductFile), []byte(text), 0o644); err != nil {
		return transcript{}, err
	}
	z3, solver, settings, err := d.solver(folder, limits.sifted)
	if err != nil {
		return transcript{}, err
	}

	running, stop := context.WithCancel(ctx)
	defer stop()
	progress := &watchdog{dialect: d.dialect, each: limits.PerGoal + grace, goals: goals}
	progress.timer = time.AfterFunc(startUp, stop)
	defer progress.timer.Stop()
	helpers, located := runtimePrograms()
	// Whatever the runtime leaves behind when it is killed goes with the folder.
	cmd := sandbox.Prover(running, limits.Sandbox, folder, append(helpers, z3),
		append([]string{d.Executable}, d.dialect.arguments(limits, solver)...)...)
	cmd.Env = slices.Concat(cmd.Env, monoSettings, located, settings, d.nativeSettings(limits))
	err = cmd.ScanLines(proc.Scan{Most: mostOutput, Combined: true}, progress.read)
	if started := cmd.Process != nil; !started && ctx.Err() == nil {
		return transcript{}, unusable(fmt.Errorf("cannot start Dafny: %w", err), Remedy)
	}

	t := transcript{status: cmd.ProcessState.ExitCode(), output: progress.output.String(), limit: limits.PerGoal}
	t.log, _ = os.ReadFile(filepath.Join(folder, d.dialect.logFile()))
	if running.Err() != nil {
		t.overran, t.stalled = progress.lastChance, !progress.lastChance
	}
	return t, ctx.Err()
}

// solver returns Z3, and the program that Dafny is to start for it, with what that needs in its environment.
// Both are "" if Dafny is to find its own.
func (d *Dafny) solver(folder string, sifted bool) (z3, program string, settings []string, err error) {
	if d.Z3 != "" {
		if z3, err = proc.Executable(d.Z3); err != nil {
			return "", "", nil, errNoSolver
		}
	} else if sifted {
		z3, _ = proc.Executable(filepath.Join(filepath.Dir(d.Executable), "z3")) // the one that Debian's Dafny takes
	}
	if z3 == "" || !sifted {
		return z3, z3, nil, nil
	}
	program, setting, err := sieve.Install(folder, z3)
	return z3, program, []string{setting}, err
}

// watchdog collects Dafny's output, and puts off its timer at each sign of progress.
type watchdog struct {
	dialect dialect
	each    time.Duration // for one goal
	goals   int
	timer   *time.Timer

	output     strings.Builder
	deadline   time.Time // for the batch, set when the first check begins
	lastChance bool      // the timer stands at the deadline
}

func (w *watchdog) read(line string) (more bool) {
	w.output.WriteString(line + "\n")
	if _, alive := w.dialect.progress(strings.TrimSpace(line)); !alive {
		return true
	}
	if w.deadline.IsZero() {
		w.deadline = time.Now().Add(time.Duration(w.goals) * w.each)
	}
	left := time.Until(w.deadline)
	w.lastChance = left < w.each
	w.timer.Reset(min(left, w.each))
	return true
}

// keep saves a run in a new folder below out.
func (d *Dafny) keep(out, text string, t transcript) error {
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var folder string
	for number := 1; ; number++ {
		folder = filepath.Join(out, fmt.Sprintf("dafny-%03d", number))
		if err := os.Mkdir(folder, 0o755); err == nil {
			break
		} else if !os.IsExist(err) {
			return err
		}
	}
	files := map[string]string{ProductFile: text, "output.txt": t.output, d.dialect.logFile(): string(t.log)}
	for name, content := range files {
		if err := wholefile.Write(filepath.Join(folder, name), []byte(content)); err != nil {
			return err
		}
	}
	return nil
}

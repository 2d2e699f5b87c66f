package smt

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"asbefore/internal/proc"
	"asbefore/internal/proc/sandbox"
	"asbefore/internal/result"
	"asbefore/internal/wholefile"
	"asbefore/relational/prover/backend"
)

// kind is how one make of solver is called.
type kind struct {
	name, title, remedy string
	version             *regexp.Regexp
	// options hold its budget for one query, in its own resources. Unlike time, they do not depend on the machine's
	// load.
	options string
	// piped makes it read standard input.
	piped string
}

var (
	z3 = kind{
		name: "z3", title: "Z3", remedy: Remedy, version: regexp.MustCompile(`Z3 version (\S+)`), piped: "-in",
		options: "-smt2 -memory:2048 rlimit=10000000 auto_config=false smt.mbqi=false " +
			"smt.qi.eager_threshold=100 smt.case_split=3 smt.delay_units=true smt.arith.solver=2",
	}
	cvc5 = kind{
		name: "cvc5", title: "cvc5", remedy: "install it with `apt-get install cvc5`, or name one with --cvc5",
		version: regexp.MustCompile(`cvc5 (?:version )?(\d\S+)`), piped: "-",
		options: "--lang=smt2 --incremental --quiet --rlimit-per=200000 " +
			"--user-pat=strict --no-cbqi --decision=internal",
	}
)

// solver is an installed one.
type solver struct {
	kind
	executable, installed string
}

// startUp is how long a solver may take to print its version.
const startUp = 30 * time.Second

func (k kind) find(ctx context.Context, executable string) (*solver, error) {
	executable = cmp.Or(executable, k.name)
	path, err := proc.Executable(executable)
	if err != nil {
		return nil, fmt.Errorf("cannot use %s %q: %w; %s", k.title, executable, errors.Unwrap(err), k.remedy)
	}
	ctx, cancel := context.WithTimeout(ctx, startUp)
	defer cancel()
	said, _ := sandbox.Prover(ctx, false, "", nil, path, "--version").Output()
	match := k.version.FindSubmatch(said)
	if match == nil {
		return nil, fmt.Errorf("%s does not print a %s version; %s", path, k.title, k.remedy)
	}
	return &solver{kind: k, executable: path, installed: string(match[1])}, nil
}

func (s *solver) prover() result.Prover {
	if s == nil {
		return result.Prover{}
	}
	return result.Prover{Name: s.name, Version: s.installed, Options: s.options}
}

// run is what a solver made of a file.
type run struct {
	solver *solver
	// holds means that it answered unsat to every query, said nothing else, and exited with 0.
	holds bool
	// unsat counts those answers, and stop is the first line that was something else.
	unsat int
	stop  string
	// trouble says how it ended, if not well.
	trouble  string
	timedOut bool
}

// mostOutput bounds what is read of a solver, which prints one word for each query.
const mostOutput = 16 << 20

func (s *solver) run(ctx context.Context, f file, confined bool) run {
	r := run{solver: s}
	args := append([]string{s.executable}, strings.Fields(s.options+" "+s.piped)...)
	cmd := sandbox.Prover(ctx, confined, "", nil, args...)
	cmd.Stdin = strings.NewReader(f.text)
	err := cmd.ScanLines(proc.Scan{Most: mostOutput}, func(line string) bool {
		line = strings.TrimSpace(line)
		if line == "unsat" && r.unsat < len(f.labels) {
			r.unsat++
		} else {
			r.stop = line
		}
		return r.stop == ""
	})
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		r.trouble = strings.TrimSuffix(fmt.Sprintf("%s: %.120s", exit, cmd.Log.FirstLine()), ": ")
	} else if err != nil {
		r.trouble = err.Error()
	}
	r.holds = err == nil && r.stop == "" && r.unsat == len(f.labels)
	r.timedOut = !r.holds && r.stop == "" && errors.Is(ctx.Err(), context.DeadlineExceeded)
	return r
}

// contradicts reports whether it found a model for a query that the other refuted.
func (r run) contradicts(other run) bool { return r.stop == "sat" && other.unsat > r.unsat }

// failure explains a run that does not hold.
func (r run) failure(f file, limit time.Duration) backend.Outcome {
	title, label := r.solver.title, f.labels[min(r.unsat, len(f.labels)-1)]
	switch {
	case r.timedOut:
		return backend.Outcome{Why: fmt.Sprintf("%s did not finish within %s", title, limit), TimedOut: true}
	case r.stop == "sat":
		return backend.Outcome{Why: fmt.Sprintf("%s refutes that %s", title, label)}
	case r.stop == "unknown" || outOfBudget.MatchString(r.stop):
		return backend.Outcome{Why: fmt.Sprintf("%s cannot show within its budget that %s", title, label)}
	case r.stop != "":
		isError := strings.HasPrefix(r.stop, "(error")
		return backend.Outcome{Why: fmt.Sprintf("%s says %.160q", title, r.stop), Malformed: isError}
	case r.trouble != "":
		return backend.Outcome{Why: fmt.Sprintf("%s stopped (%s)", title, r.trouble)}
	}
	return backend.Outcome{Why: fmt.Sprintf("%s answered only %d of %d queries", title, r.unsat, len(f.labels))}
}

var outOfBudget = regexp.MustCompile(`canceled|resource|memory`)

// save writes a file into a folder, with what the solvers answered as its last lines, and returns its path.
func save(folder string, f file, runs ...run) (string, error) {
	text := f.text
	for _, r := range runs {
		text += fmt.Sprintf("; %s %s (%s) answered unsat %d times, then %q\n",
			r.solver.title, r.solver.installed, r.solver.options, r.unsat, r.stop)
	}
	name := filepath.Join(folder, fmt.Sprintf("smt-%.6x.smt2", sha256.Sum256([]byte(f.text))))
	return name, errors.Join(os.MkdirAll(folder, 0o755), wholefile.Write(name, []byte(text)))
}

// Remedy says how to get a Z3.
const Remedy = "install it with `apt-get install z3` or `brew install z3`, or name one with --z3"

// Z3 returns the named Z3 or, for "", the one that was installed with asbefore, or else the one on PATH.
func Z3(named string) string { return cmp.Or(named, proc.Beside("z3"), "z3") }

// FindZ3 locates the one that Z3 returns.
func FindZ3(executable string) (string, error) {
	executable = Z3(executable)
	path, err := exec.LookPath(executable)
	if err != nil {
		return "", fmt.Errorf("cannot use Z3 %q: %w; %s", executable, errors.Unwrap(err), Remedy)
	}
	return path, nil
}

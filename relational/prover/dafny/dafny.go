// Package dafny is the back end that prints a product as lemmas, and has Dafny 2.3, or 4.9.1 and later, check them.
//
// The printer (print_*.go) writes the syntax that both versions share, and decides nothing about Python. The only
// declarations without a body that it can print are uninterpreted functions, and it prints no statement that assumes.
//
// Dafny's exit status and its count of errors are not trusted: it says "0
// errors" of a lemma that ran out of resources, that assumes its conclusion,
// or that it never looked at. So text that could assume a fact is refused
// before Dafny starts (guard.go), and a goal is proved only by a complete log
// that clears the goal and all that it rests on (accept.go).
package dafny

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"asbefore/internal/proc"
	"asbefore/internal/proc/sandbox"
)

// Remedy says how to get a Dafny that the driver can use.
const Remedy = "install it with `apt-get install dafny` or `brew install dafny`, or name one with --dafny"

// UnusableError says why Dafny can check nothing, and what the user can do about it.
type UnusableError struct {
	Cause  error
	Remedy string
}

func (e *UnusableError) Error() string { return e.Cause.Error() + "; " + e.Remedy }
func (e *UnusableError) Unwrap() error { return e.Cause }

func unusable(cause error, remedy string) error { return &UnusableError{cause, remedy} }

// TrivialLemma is one that any working Dafny proves.
var TrivialLemma = Decl{Module: "Product", Name: "Double", Text: "lemma Double(a: int) ensures a + a == 2 * a { }"}

// Dafny is an installed verifier.
type Dafny struct {
	Executable string
	Version    string
	// Z3 is the solver to use. If it is empty, Dafny finds its own.
	Z3 string
	// Native, if set, is a folder that CompileNative filled.
	Native string

	dialect dialect
}

// A dialect is how one line of Dafny releases is called, and how it answers.
type dialect interface {
	// options are the arguments that bear on what is proved.
	options(limits Limits) []string
	// arguments checks ProductFile and writes logFile.
	arguments(limits Limits, z3 string) []string
	logFile() string
	// progress reads a line of output. Any sign of life is alive; name is set if the line speaks of a declaration.
	progress(line string) (name string, alive bool)
	// announces reports whether progress names a declaration before its check, not after.
	announces() bool
	// checks reads a log, and fails unless it is complete.
	checks(log []byte) ([]check, error)
}

// ProductFile is the name under which Dafny gets a program.
const ProductFile = "product.dfy"

var versionLine = regexp.MustCompile(`(?m)^(?:[Dd]afny )?((\d+)\.(\d+)\.(\d+))`)

// Find locates the named Dafny, or for "" the one on PATH, and asks for its version.
func Find(ctx context.Context, executable string) (*Dafny, error) {
	executable = cmp.Or(executable, "dafny")
	path, err := proc.Executable(executable)
	if err != nil {
		return nil, unusable(fmt.Errorf("cannot find Dafny %q: %w", executable, errors.Unwrap(err)), Remedy)
	}
	ctx, cancel := context.WithTimeout(ctx, startUp)
	defer cancel()
	said, _ := sandbox.Prover(ctx, false, "", nil, path, "/version").Output() // 2.3 prints its version, and then fails
	return At(path, string(said))
}

// At returns the Dafny at an absolute path, given its version or any text that has it.
func At(path, version string) (d *Dafny, err error) {
	d = &Dafny{Executable: path}
	d.Version, d.dialect, err = identify(version)
	if err != nil {
		return nil, unusable(fmt.Errorf("cannot use %s: %w", path, err), Remedy)
	}
	return d, nil
}

// Options returns the arguments with which Dafny checks a program, but for those about time and logs.
func (d *Dafny) Options(limits Limits) string {
	return strings.Join(d.dialect.options(limits.withDefaults()), " ")
}

func identify(said string) (string, dialect, error) {
	match := versionLine.FindStringSubmatch(said)
	if match == nil {
		return "", nil, errors.New("it does not print a Dafny version")
	}
	var version []int
	for _, digits := range match[2:] {
		number, _ := strconv.Atoi(digits)
		version = append(version, number)
	}
	switch {
	case version[0] == 2 && version[1] == 3:
		return match[1], dafny2{}, nil
	case slices.Compare(version, []int{4, 9, 1}) >= 0:
		return match[1], dafny4{}, nil
	}
	return "", nil, fmt.Errorf("it is Dafny %s, which is too old: 4.9.1 or later is needed, or Debian's 2.3", match[1])
}

// Limits bound a verification. The zero value has usable defaults.
type Limits struct {
	// Resources is what Z3 may spend on one declaration. Unlike time, it does not depend on the machine's load.
	Resources int
	// PerGoal is the wall-clock backstop for one goal, start-up aside.
	PerGoal time.Duration
	// Jobs is how many batches may run at once.
	Jobs int
	// Out is a folder that keeps each run's product, output and log.
	Out string
	// Plain leaves arithmetic as Dafny has it by default, which is what users write their lemmas for.
	Plain bool
	// Sandbox confines Dafny and its solver.
	Sandbox bool
	// Done is called once for each goal, when its outcome is final. Calls do not overlap.
	Done func(goal string)

	sifted bool // Z3 gets its axioms through the sieve
}

const (
	defaultResources = 5_000_000
	sidecarFactor    = 3
	defaultPerGoal   = 10 * time.Second
)

func (l Limits) withDefaults() Limits {
	if l.Resources <= 0 {
		l.Resources = defaultResources
		if l.Plain { // no search has pared down a proof that rests on the user's lemmas
			l.Resources *= sidecarFactor
		}
	}
	if l.PerGoal <= 0 {
		l.PerGoal = defaultPerGoal
	}
	if l.Done == nil {
		l.Done = func(string) {}
	}
	l.Jobs = max(l.Jobs, 1)
	return l
}

// seconds is PerGoal, rounded up, for Dafny's own time limit.
func (l Limits) seconds() string {
	return strconv.Itoa(int((l.PerGoal + time.Second - 1) / time.Second))
}

// Outcome is the answer for one goal. A goal that is not proved may well be true.
type Outcome struct {
	Proved bool
	Why    string // why not, in a phrase
	Failed string // the first declaration that was not correct, if one is to blame
	// TimedOut means that the wall clock decided, so another run may answer differently.
	TimedOut bool
	// Malformed means that the text was refused, by the driver or by Dafny: a bug in whatever printed it.
	Malformed bool
	Seconds   float64 // spent on the goal and what it rests on, start-up aside

	exhausted bool // its resources may have run out, which Dafny 2.3 sometimes reports as an error
}

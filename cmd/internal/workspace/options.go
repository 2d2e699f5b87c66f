package workspace

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"asbefore/cmd/internal/config"
	"asbefore/internal/result"
	"asbefore/relational/prover"
)

// DefaultTimeout is the wall-clock limit for one edit.
const DefaultTimeout = 10 * time.Second

// Options say what a command works on, and how.
// The project's settings fill in what is not given.
type Options struct {
	// Args are [OLD [NEW]] [PATH[::QUALNAME]...], or for OpenFolder PATH[::QUALNAME]...
	Args []string
	// Staged takes git's index as the new revision.
	Staged bool
	// Repo is a folder or a URL. It defaults to the repository around the current folder.
	Repo string

	// Config names a TOML file whose settings apply in place of the new revision's.
	Config string
	// FailOn is the mildest finding that fails the run. It is one of config.FailOn.
	FailOn string

	// Python, Dafny and Z3 name executables. They default to the active environment's, and to those on PATH.
	Python, Dafny, Z3 string
	// OldPython and NewPython take the place of Python for one side.
	OldPython, NewPython string
	// CVC5 and Lean name executables too.
	CVC5, Lean string
	// Backends must all prove a callable: "dafny", "smt" or "lean".
	// The default is Dafny where it is installed, and otherwise "smt".
	Backends []string
	// BothSolvers adds "smt" to them, and makes it demand that cvc5 confirms what Z3 proves.
	BothSolvers bool

	Timeout time.Duration // for one edit, the start of provers aside
	Budget  time.Duration // for the whole run; zero means no limit
	Jobs    int           // defaults to the number of cores

	NoExec         bool     // never run the project's code
	Unsandboxed    bool     // in CI, run it even where no sandbox works
	NoFingerprints bool     // treat identical code like any other
	EditedOnly     bool     // leave out the unedited callers that carry a witness
	Release        bool     // also compare the public interfaces, as is always done for two archives
	Assume         []string // Python expressions that narrow the domain
	Out            string   // a folder that keeps the evidence

	// Snippets are tried before any search.
	Snippets []Snippet
	// Suggest, if set, is asked for snippets for each edit that stays open. An error means that it has no more for any.
	Suggest func(ctx context.Context, edit *result.Result, earlier []result.Tried) ([]string, error)

	// Cache is a folder that keeps verdicts between runs. With none, or with Out, nothing is kept or reused.
	Cache string

	// Overlays are files that attach contracts to both revisions, and OldOverlays and NewOverlays to one.
	Overlays, OldOverlays, NewOverlays []string

	// Progress, if set, is told of each stage and of how many of its steps are done. Calls do not overlap.
	Progress func(stage string, done, total int)
}

// WithDefaults fills in the options that are not set.
func (o Options) WithDefaults() Options {
	o.Timeout = cmp.Or(o.Timeout, DefaultTimeout)
	o.FailOn = cmp.Or(o.FailOn, config.FailOn[0])
	o.Jobs = cmp.Or(o.Jobs, runtime.GOMAXPROCS(0))
	if o.Progress == nil {
		o.Progress = func(string, int, int) {}
	}
	return o
}

// Provers returns the options that choose the back ends.
func (o Options) Provers() prover.Options {
	return prover.Options{
		Backends: o.Backends, BothSolvers: o.BothSolvers,
		Dafny: o.Dafny, Z3: o.Z3, CVC5: o.CVC5, Lean: o.Lean,
	}
}

// Claims say which contracts are read besides those in the source and in Options.Overlays.
type Claims struct {
	// Requires, Ensures and the JSON in File apply to the selected callables.
	Requires, Ensures []string
	File              string
	// Candidates also takes proposed contracts that nobody has accepted.
	Candidates bool
	// All takes every function of a file, even if only some have a contract.
	All bool
	// Width, if it is not 0, also demands that each int fits so many bits. It may be WidthOfSettings.
	Width int
}

// WidthOfSettings is the Claims.Width that stands for the project's own.
const WidthOfSettings = -1

// VerifyTimeout is the wall-clock limit for one callable that is checked against its contract.
const VerifyTimeout = 30 * time.Second

// InParallel takes the steps 0 to count-1, Jobs at a time, and reports their progress as a stage.
// It starts no more once one has failed or ctx has ended. The options must have their defaults.
func (o Options) InParallel(ctx context.Context, stage string, count int, step func(context.Context, int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(o.Jobs)
	var mu sync.Mutex
	done := 0
	o.Progress(stage, done, count)
	for i := range count {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			err := step(ctx, i)
			mu.Lock()
			defer mu.Unlock()
			done++
			o.Progress(stage, done, count)
			return err
		})
	}
	return group.Wait()
}

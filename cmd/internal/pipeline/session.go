package pipeline

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"asbefore/cmd/internal/config"
	"asbefore/encode/ir"
	"asbefore/history"
	"asbefore/history/edits"
	"asbefore/history/runner"
	"asbefore/internal/analysis/project"
	"asbefore/internal/contract"
	"asbefore/internal/python"
	"asbefore/internal/result"
	"asbefore/relational"
	"asbefore/relational/product"
	"asbefore/relational/prover/backend"
	"asbefore/relational/prover/smt"
	"asbefore/witness"
)

// session is two revisions, read and matched up, and the processes that serve their comparison.
type session struct {
	Options
	started   time.Time
	revisions *history.Pair
	python    *python.Interpreter
	old, new  *project.Project
	contracts [2]*contract.Reader
	ledger    *edits.Ledger
	edits     []*edits.Edit
	settings  config.Settings
	altered   []result.Setting

	tasks  []*task
	users  []string // files that may use the edits which the settings leave out
	byID   map[string]*task
	byPair map[*edits.Pair]*task
	queue  queue
	// unchecked holds the products that await the back ends.
	unchecked     []unchecked
	othersStarted bool
	selected      int // how many tasks were listed at the start
	importTime    time.Duration

	// searching is nil until searcher is called, so that a run with nothing to search runs none of the project's code.
	searching *witness.Searcher
	searcher  func() (*witness.Searcher, error)
	surveyed  func() (*runner.Environment, error)
	prover    func() (*relational.Prover, error)
	backends  func() (backends, error)
	standIns  atomic.Pointer[[]backend.Backend] // set once Dafny, though found, has failed to run
	// errands are what meanwhile started, and stop ends them.
	errands sync.WaitGroup
	stop    context.CancelFunc
	// claims is set where contracts are verified, and known where a bundle's products stand in for the search.
	claims *Claims
	known  func(old, next *ir.Machine) *product.Product

	proverNotes []string       // on the choice of back ends
	memory      *memory        // nil if the cache is not used
	recalled    *result.Report // set if the cache has the whole report, and then nothing more is read
}

// newProver returns a prover that takes its products from known or, if that is nil, searches for them.
func (s *session) newProver(known func(old, next *ir.Machine) *product.Product) (*relational.Prover, error) {
	z3 := sync.OnceValues(func() (string, error) { return smt.FindZ3(s.Z3) })
	return relational.New(relational.Options{Python: s.python, Ledger: s.ledger, Z3: z3, Assume: s.Assume, Contracts: s.contracts, Known: known})
}

// newSession returns a session that has read nothing yet. The caller closes it.
func newSession(ctx context.Context, options Options) *session {
	s := &session{Options: options.withDefaults(), started: time.Now(), byID: map[string]*task{}, byPair: map[*edits.Pair]*task{}}
	s.queue = queue{workers: s.Jobs, progress: s.Progress}
	ctx, s.stop = context.WithCancel(ctx)
	s.prover = sync.OnceValues(func() (*relational.Prover, error) { return s.newProver(s.known) })
	s.surveyed = sync.OnceValues(func() (*runner.Environment, error) {
		return survey(ctx, s.python, s.settings.Env, s.revisions, s.revisions.Old, s.revisions.New)
	})
	s.searcher = sync.OnceValues(func() (*witness.Searcher, error) {
		environment, err := s.surveyed()
		if err != nil {
			return nil, err
		}
		s.searching, err = witness.New(ctx, witness.Options{
			Environment: environment, Python: s.python, Old: s.old, New: s.new,
			Assume: s.Assume, Jobs: s.Jobs, Callables: s.selected, Unsandboxed: s.Unsandboxed,
		})
		return s.searching, err
	})
	s.backends = sync.OnceValues(func() (backends, error) { return s.findBackends(ctx) })
	return s
}

// meanwhile starts early on something that is remembered, and that is likely to be needed.
func (s *session) meanwhile(errand func()) {
	if s.Jobs > 1 {
		s.errands.Go(errand)
	}
}

// open reads the revisions and makes the tasks. The caller closes the session.
func open(ctx context.Context, options Options) (*session, error) {
	s := newSession(ctx, options)
	if err := s.read(ctx, options); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *session) read(ctx context.Context, given Options) (err error) {
	s.Progress("reading revisions", 0, 0)
	var starting errgroup.Group
	starting.Go(func() (err error) { s.python, err = python.Start(ctx, given.Python); return err })
	if s.revisions, err = history.Open(ctx, s.Repo, s.Args); err == nil {
		err = s.configure(given)
	}
	if err = cmp.Or(err, starting.Wait()); err != nil {
		return err
	}
	if s.recalled = s.recallReport(append([]string{s.revisions.WorkTree, s.Repo}, s.Args...)...); s.recalled != nil {
		return nil
	}
	if s.old, err = project.Load(s.revisions.Old.FS, s.python); err != nil {
		return err
	}
	if s.new, err = project.Load(s.revisions.New.FS, s.python); err != nil {
		return err
	}
	if err = s.checkInclude(); err != nil {
		return err
	}
	if err = s.readContracts(); err != nil {
		return err
	}
	reading, cancel := s.withinBudget(ctx)
	defer cancel()
	_, err = interruptible(ctx, func() (any, error) { return nil, s.choose(reading) })
	return err
}

func (s *session) close() {
	s.stop()
	s.errands.Wait()
	if s.searching != nil {
		s.searching.Close()
	}
	if s.python != nil {
		s.python.Close()
	}
	if s.revisions != nil {
		s.revisions.Close()
	}
}

func (s *session) describeSandbox(report *result.Report) {
	if s.searching != nil {
		report.Sandbox = s.searching.Sandbox()
		report.Notes = append(report.Notes, s.searching.Notes()...)
		for i := range report.Results {
			setVariables(s.searching.SetVariables(), &report.Results[i])
		}
	}
}

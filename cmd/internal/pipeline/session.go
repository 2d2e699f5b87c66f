package pipeline

import (
	"context"
	"sync"
	"sync/atomic"

	"asbefore/cmd/internal/workspace"
	"asbefore/history/edits"
	"asbefore/history/runner"
	"asbefore/internal/result"
	"asbefore/relational"
	"asbefore/relational/prover/backend"
	"asbefore/witness"
)

// session is one run over a workspace: its tasks, their queue, and the processes that serve them.
type session struct {
	*workspace.Workspace
	ledger *edits.Ledger
	edits  []*edits.Edit

	tasks  []*task
	users  []string // files that may use the edits which the settings leave out
	byID   map[string]*task
	byPair map[*edits.Pair]*task
	queue  queue
	// unchecked holds the products that await the back ends.
	unchecked     []unchecked
	othersStarted bool
	selected      int // how many tasks were listed at the start
	omitted       int // as in workspace.Selection

	// searching is nil until searcher is called, so that a run with nothing to search runs none of the project's code.
	searching       *witness.Searcher
	searcher        func() (*witness.Searcher, error)
	findEnvironment func() (*runner.Environment, error)
	prover          func() (*relational.Prover, error)
	backends        func() (backends, error)
	standIns        atomic.Pointer[[]backend.Backend] // set once Dafny, though found, has failed to run
	// prefetches are what prefetch started, and stop ends them.
	prefetches sync.WaitGroup
	stop       context.CancelFunc
	// known is set where a bundle's products stand in for the search.
	known workspace.KnownProducts

	outside     outside
	upgrading   upgrading
	testing     testRun
	proverNotes []string  // on the choice of back ends
	runCache    *runCache // nil if the cache is not used
}

// newSession returns a session that has no tasks yet. The caller closes it before the workspace.
func newSession(ctx context.Context, w *workspace.Workspace) *session {
	s := &session{Workspace: w, byID: map[string]*task{}, byPair: map[*edits.Pair]*task{}}
	s.queue = queue{workers: s.Jobs, progress: s.Progress}
	if !s.TimeoutSet && s.Budget == 0 {
		s.queue.secondTierEnd = s.secondTierEnd
	}
	ctx, s.stop = context.WithCancel(ctx)
	s.prover = sync.OnceValues(func() (*relational.Prover, error) { return s.NewProver(s.ledger, s.known) })
	s.findEnvironment = sync.OnceValues(func() (*runner.Environment, error) {
		pair := s.Revisions
		return workspace.FindEnvironment(ctx, s.Interpreter, s.Settings.Env, pair, pair.Old, pair.New)
	})
	s.searcher = sync.OnceValues(func() (*witness.Searcher, error) {
		environment, err := s.findEnvironment()
		if err != nil {
			return nil, err
		}
		s.searching, err = witness.New(ctx, witness.Options{
			Environment: environment, Python: s.Interpreter, Old: s.Old, New: s.New,
			Assume: s.Assume, Jobs: s.Jobs, Callables: s.selected, Unsandboxed: s.Unsandboxed,
			Upgrades: s.upgrading.Difference, Edited: len(s.edits) > 0,
		})
		return s.searching, err
	})
	s.backends = sync.OnceValues(func() (backends, error) { return s.findBackends(ctx) })
	return s
}

// prefetch computes in the background something that is memoised, and that is likely to be needed.
func (s *session) prefetch(compute func()) {
	if s.Jobs > 1 {
		s.prefetches.Go(compute)
	}
}

func (s *session) close() {
	s.stop()
	s.prefetches.Wait()
	if s.testing.suite != nil {
		s.testing.suite.Close()
	}
	if s.searching != nil {
		s.searching.Close()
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

package witness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"asbefore/history/runner"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/result"
	"asbefore/witness/inputs"
	"asbefore/witness/snippet"
	"asbefore/witness/worker"
)

// Search is the search for one callable. It serves one caller at a time, and each stage goes on from where the last
// stopped.
type Search struct {
	searcher  *Searcher
	old, new  *project.Callable
	subject   *project.Callable // the one that snippets name, in whose module they run
	member    string            // its name, if in one version its class only inherits it, or lacks it
	file      string            // the edited one, if there is no callable
	aliasing  []*snippet.Node   // statements that give it its old name, if it was renamed
	contracts *contracts        // set if there are contracts to keep to
	verifying *verification     // set if the two are one, and a contract is checked
	targets   [sides]worker.Target
	modules   [sides]runner.Module
	workers   map[[2]int]*worker.Worker // by side and hash seed, during a stage

	edit      edit
	wanted    []int           // the lines of the new version's file that inputs should run
	ran       map[int]bool    // those that they did run, and others
	opened    map[string]bool // by inputs that agreed
	functions map[Place]bool  // those of the new version that they entered
	missed    []string        // the absent files that importing looked for
	private   bool            // no public name leads to the target
	budget    budget
	progress
	findings
	last     Outcome
	growth   *result.Growth
	crash    string
	unsteady bool
	trying   bool // Try is under way
	stopped  bool // for good: a revision does not import, or there is nothing to call
}

// progress is what a search has learnt and tried. It is large, and the same work would make it again.
type progress struct {
	surveys   [sides]*worker.Survey
	scope     *snippet.Scope
	gen       *inputs.Generator
	batch     worker.Batch
	corpus    corpus
	sequels   sequels
	queue     []snippet.Case // what to try before anything random
	heavy     []snippet.Case // what needs more room than a first tier gives
	postponed []run          // suspects that wait for the second tier

	work, inputs int
	lastCoverage int                   // the work done when an input last reached new code
	refutedAt    int                   // the work done at the first witness
	ended        int                   // inputs that old ran to the end
	reached      int                   // those that ran the edit, and that new ran to the end
	agreed       int                   // those that new ran alike
	statuses     map[worker.Status]int // of old
	failures     int                   // differences that were not confirmed
	irrelevant   int                   // differences that did not count
	seedings     int
	retries      int
	sweeping     bool // the cases are too large to keep
}

// For returns the search for a callable. Old is nil if it was added, and new if it is gone. Two methods of different
// classes are compared through the class that, in one version, inherits the other's.
func (s *Searcher) For(old, new *project.Callable) *Search {
	search := &Search{searcher: s, old: old, new: new, subject: cmp.Or(old, new)}
	search.ran, search.opened = map[int]bool{}, map[string]bool{}
	search.tallies, search.attempts = map[mark]tally{}, map[string]int{}
	if old != nil && new != nil && new.Name != old.Name {
		search.subject = cmp.Or(inheritingMethod(old, new), old)
	}
	named := targetOf(search.subject)
	if search.subject.Class != nil && (old == nil || new == nil || new.Name != old.Name) && !search.renamed() {
		search.member = named.Qualname
	}
	for side, c := range [sides]*project.Callable{old, new} {
		home := search.subject.Module
		search.targets[side] = worker.Target{Path: home.Path, Qualname: named.Qualname, Accessor: named.Accessor}
		if c != nil {
			search.targets[side] = targetOf(c)
		}
		// What was renamed is called from where it was, as its callers are, if that module is still there.
		stays := search.renamed() && new.Module.Project.Module(home.Path) != nil
		if c != nil && search.member == "" && !stays {
			home = c.Module
		}
		search.targets[side].Member = search.member
		search.targets[side].Followed = slices.Sorted(maps.Keys(s.followed))
		search.modules[side] = runner.Module{Name: home.Name, Root: home.Root, Optional: c == nil}
	}
	s.narrow(&search.targets[oldSide], cmp.Or(old, new))
	search.locateEdit()
	search.aliasing = search.aliases()
	return search
}

func targetOf(c *project.Callable) worker.Target {
	target := worker.Target{Path: c.Module.Path, Home: c.Module.Name, Qualname: c.Name}
	target.FirstLine, target.Line = syntax.FirstLine(c.Node), c.Node.Line
	at := strings.LastIndexByte(c.Name, '.')
	if c.Class != nil && c.Name[at+1:] != c.Node.Name() { // a setter or deleter
		target.Qualname, target.Accessor = c.Name[:at], c.Name[at+1:]
	}
	return target
}

// Initial is the first tier, for before a proof is tried. Most differences show here.
func (s *Search) Initial(ctx context.Context) Outcome {
	out := s.fuzzBriefly(ctx, func() (int, int) { return s.budget.initial, s.budget.longestInitial })
	if s.mayGrow() {
		out = s.session(ctx, func() error { return s.compareGrowth(ctx) })
	}
	return out
}

// Quick is the short search. It goes on from Initial, if there was one, and is a check on a proof that is under way.
func (s *Search) Quick(ctx context.Context) Outcome {
	if s.gen == nil && s.budget.initial > 0 { // among very many edits, the progress of Initial is dropped
		return s.last
	}
	return s.fuzzBriefly(ctx, func() (int, int) { return s.budget.quick, s.budget.longest })
}

// fuzzBriefly does at least some work, and more while inputs reach new code or the project's own examples remain.
func (s *Search) fuzzBriefly(ctx context.Context, bounds func() (least, most int)) Outcome {
	spent := func() bool {
		least, most := bounds()
		promising := s.work-s.lastCoverage < least/2 || len(s.queue) > 0 && s.queue[0].FromProject ||
			len(s.corpus.parsers) > 0 && s.gen.HasUnsplicedSamples()
		return s.work >= least && !promising || s.work >= most
	}
	if s.inputs > 0 && spent() {
		return s.last
	}
	return s.session(ctx, func() error { return s.fuzz(ctx, spent) })
}

// Deep is the second tier, for after a proof has failed. It tries the candidates first, each a Python expression for
// some of the parameters, and goes on while inputs reach new code. Only Deep reports a hang.
func (s *Search) Deep(ctx context.Context, candidates []map[string]string) Outcome {
	return s.session(ctx, func() error {
		firstInput, start := s.inputs, s.work
		s.queue, s.heavy = append(s.retried(s.heavy), s.queue...), nil
		suggested, err := s.suggest(ctx, candidates)
		if err != nil {
			return err
		}
		s.lastCoverage, s.deep = s.work, true
		ready := func() bool {
			return s.work >= s.budget.unswept && (s.inputs-firstInput >= suggested || len(s.queue) == 0)
		}
		if err := s.fuzz(ctx, ready); err != nil {
			return err
		}
		if err := s.noteHang(ctx); err != nil {
			return err
		}
		if err := s.sweep(ctx); err != nil {
			return err
		}
		return s.fuzz(ctx, func() bool {
			if s.corpus.hasUnreached {
				return s.work-s.lastCoverage >= s.budget.unreached || s.work-start >= 2*s.budget.deep
			}
			return s.work-s.lastCoverage >= s.budget.stale || s.work-start >= s.budget.deep
		})
	})
}

// session takes workers from the pool for the length of a step, and turns a failure into a note.
func (s *Search) session(ctx context.Context, step func() error) Outcome {
	defer s.takeWorkers()()
	var err error
	if !s.stopped && s.gen == nil {
		err = s.prepare(ctx)
		if err != nil {
			s.progress = progress{}
		}
	}
	if err == nil && !s.stopped {
		err = step()
	}
	for _, w := range s.workers {
		s.crash = cmp.Or(s.crash, w.TakeCrash())
		s.noteEntered(w)
	}
	_, unimportable := errors.AsType[*runner.ImportError](err)
	s.unsteady = s.unsteady || s.crash != "" || ctx.Err() != nil || err != nil && !unimportable
	// Once the module has been imported, another interpreter that is late to start is not the module's fault.
	startedLate := err != nil && s.gen != nil && errors.Is(ctx.Err(), context.DeadlineExceeded)
	if errors.Is(err, context.DeadlineExceeded) || startedLate {
		s.note(outOfTime)
	} else if err != nil && !errors.Is(err, context.Canceled) {
		s.stopped = true
		s.note("the search stopped: %v", err)
	}
	s.last = s.outcome()
	if s.searcher.options.Callables > mostKept {
		s.progress = progress{}
	}
	return s.last
}

func (s *Search) giveBack() {
	for _, w := range s.workers {
		s.searcher.pool.Give(w)
	}
}

// takeWorkers starts a stage, in which both takes workers from the pool. It returns what gives them back.
func (s *Search) takeWorkers() (giveBack func()) {
	s.workers = map[[2]int]*worker.Worker{}
	s.targets[oldSide].Stage++
	s.targets[newSide].Stage++
	return func() {
		for _, w := range s.workers {
			s.searcher.pool.Give(w)
		}
	}
}

const outOfTime = "the search ran out of time; a larger --timeout may find more"

// both runs an action for the two sides at once, with their workers for a hash seed. If they are one, it runs once for
// both.
func both[T any](
	ctx context.Context, s *Search, seed int, action func(*worker.Worker) (T, error),
) (results [sides]T, _ error) {
	var group errgroup.Group
	var workers [sides]*worker.Worker
	var errs [sides]error
	for side := range s.sides() {
		workers[side] = s.workers[[2]int{side, seed}]
		group.Go(func() error {
			if workers[side] == nil {
				key := worker.Key{Revision: s.searcher.revisions[side], Module: s.modules[side]}
				key.Module.HashSeed = seed
				workers[side], errs[side] = s.searcher.pool.Take(ctx, key, s.targets[side])
				if errs[side] != nil {
					return errs[side]
				}
			}
			results[side], errs[side] = action(workers[side])
			return errs[side]
		})
	}
	failure := group.Wait()
	for side := sides - 1; side >= 0; side-- {
		if workers[side] != nil {
			s.workers[[2]int{side, seed}] = workers[side]
		}
		if errs[side] != nil {
			failure = fmt.Errorf("in the %s version, %w", sideNames[side], errs[side])
		}
	}
	if s.verifying != nil {
		results[newSide], failure = results[oldSide], errs[oldSide]
	}
	return results, failure
}

// sides returns how many versions run.
func (s *Search) sides() int {
	if s.verifying != nil {
		return 1
	}
	return sides
}

var sideNames = [sides]string{"old", "new"}

func (s *Search) outcome() Outcome {
	out := Outcome{
		Agreed: max(s.agreed, s.last.Agreed), Notes: slices.Clone(s.notes), Crash: s.crash, Unsteady: s.unsteady,
	}
	out.Growth = s.growth
	out.Admitted = s.ended+s.agreed > 0 || s.last.Admitted
	opened := slices.Collect(maps.Keys(s.opened))
	for i, found := range s.ranked() {
		if found.relevance == caveat {
			out.Caveats = append(out.Caveats, found.Witness)
			continue
		}
		found.Reason = found.reason
		out.Witnesses, out.Traces = append(out.Witnesses, found.Witness), append(out.Traces, found.trace)
		opened = append(opened, found.trace.Opened...)
		if i == 0 {
			out.Reason = found.reason
		}
	}
	out.Missed, out.Unexplained = s.missed, !s.deep && len(out.Witnesses) > 0 && s.unexplained()
	out.Entered, out.Incidental = s.enteredFunctions(), s.incidental
	out.Opened = slices.Compact(slices.Sorted(slices.Values(opened)))
	if len(out.Witnesses) == 0 || out.Traces[0].Direct {
		out.Unreached = s.unreached()
	}
	if len(out.Witnesses) == 0 {
		out.Notes = append(out.Notes, s.explanations()...)
	}
	return out
}

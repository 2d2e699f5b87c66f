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
	"asbefore/witness/inputs"
	"asbefore/witness/snippet"
	"asbefore/witness/worker"
)

// Search is the search for one callable. It serves one caller at a time, and each stage goes on from where the last stopped.
type Search struct {
	searcher *Searcher
	old, new *project.Callable
	subject  *project.Callable // the one that snippets name, in whose module they run
	member   string            // its name, if in one version its class only inherits it, or lacks it
	terms    *terms            // set if there are contracts to keep to
	claims   *claims           // set if the two are one, and a contract is checked
	aims     [sides]worker.Aim
	modules  [sides]runner.Module
	workers  map[[2]int]*worker.Worker // by side and hash seed, during a stage

	edit    edit
	wanted  []int           // the lines of the new version's file that inputs should run
	ran     map[int]bool    // those that they did run, and others
	opened  map[string]bool // by inputs that agreed
	private bool            // no public name leads to the target
	budget  budget
	progress
	findings
	last     Outcome
	crash    string
	unsteady bool
	stopped  bool // for good: a revision does not import, or there is nothing to call
}

// progress is what a search has learnt and tried. It is large, and the same work would make it again.
type progress struct {
	surveys   [sides]*worker.Survey
	scope     *snippet.Scope
	gen       *inputs.Generator
	batch     worker.Batch
	corpus    corpus
	queue     []snippet.Case // what to try before anything random
	heavy     []snippet.Case // what needs more room than a first tier gives
	postponed []run          // suspects that wait for the second tier

	work, inputs int
	lastNews     int                   // the work done when an input last reached new code
	refutedAt    int                   // the work done at the first witness
	ended        int                   // inputs that old ran to the end
	reached      int                   // those that ran the edit, and that new ran to the end
	agreed       int                   // those that new ran alike
	statuses     map[worker.Status]int // of old
	failures     int                   // differences that were not confirmed
	fruitless    int                   // differences that did not count
	rehearsals   int
	retries      int
	sweeping     bool // the cases are too large to keep
}

// For returns the search for a callable. Old is nil if it was added, and new if it is gone. Two methods of different
// classes are compared through the class that, in one version, inherits the other's.
func (s *Searcher) For(old, new *project.Callable) *Search {
	search := &Search{searcher: s, old: old, new: new, subject: cmp.Or(old, new)}
	search.ran, search.opened = map[int]bool{}, map[string]bool{}
	if old != nil && new != nil && new.Name != old.Name {
		if search.subject = heirOf(old, new); search.subject == nil {
			search.subject, search.stopped = old, true
			search.note("no input was run: one snippet cannot call both %s and %s", old.Name, new.Name)
		}
	}
	named := aimAt(search.subject)
	if search.subject.Class != nil && (old == nil || new == nil || new.Name != old.Name) {
		search.member = named.Qualname
	}
	for side, c := range [sides]*project.Callable{old, new} {
		home := search.subject.Module
		search.aims[side] = worker.Aim{Path: home.Path, Qualname: named.Qualname, Accessor: named.Accessor}
		if c != nil {
			search.aims[side] = aimAt(c)
		}
		if c != nil && search.member == "" {
			home = c.Module
		}
		search.aims[side].Member = search.member
		search.modules[side] = runner.Module{Name: home.Name, Root: home.Root, Optional: c == nil}
	}
	s.narrow(&search.aims[oldSide], cmp.Or(old, new))
	search.locateEdit()
	return search
}

func aimAt(c *project.Callable) worker.Aim {
	aim := worker.Aim{Path: c.Module.Path, Home: c.Module.Name, Qualname: c.Name}
	aim.FirstLine, aim.Line = syntax.FirstLine(c.Node), c.Node.Line
	if at := strings.LastIndexByte(c.Name, '.'); c.Class != nil && c.Name[at+1:] != c.Node.Name() { // a setter or deleter
		aim.Qualname, aim.Accessor = c.Name[:at], c.Name[at+1:]
	}
	return aim
}

// Glance is the first tier, for before a proof is tried. Most differences show here.
func (s *Search) Glance(ctx context.Context) Outcome {
	return s.briefly(ctx, func() (int, int) { return s.budget.glance, s.budget.longestGlance })
}

// Quick is the short search. It goes on from Glance, if there was one, and is a check on a proof that is under way.
func (s *Search) Quick(ctx context.Context) Outcome {
	if s.gen == nil && s.budget.glance > 0 { // among so many edits that its progress was dropped, the glance was all
		return s.last
	}
	return s.briefly(ctx, func() (int, int) { return s.budget.quick, s.budget.longest })
}

// briefly does at least some work, and more while inputs reach new code or the project's own examples remain.
func (s *Search) briefly(ctx context.Context, bounds func() (least, most int)) Outcome {
	spent := func() bool {
		least, most := bounds()
		promising := s.work-s.lastNews < least/2 || len(s.queue) > 0 && s.queue[0].Given ||
			len(s.corpus.readers) > 0 && s.gen.Ungrafted()
		return s.work >= least && !promising || s.work >= most
	}
	if s.inputs > 0 && spent() {
		return s.last
	}
	return s.session(ctx, func() error { return s.explore(ctx, spent) })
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
		s.lastNews, s.patient = s.work, true
		ready := func() bool {
			return s.work >= s.budget.unswept && (s.inputs-firstInput >= suggested || len(s.queue) == 0)
		}
		if err := s.explore(ctx, ready); err != nil {
			return err
		}
		if err := s.noteHang(ctx); err != nil {
			return err
		}
		if err := s.sweep(ctx); err != nil {
			return err
		}
		return s.explore(ctx, func() bool {
			if s.corpus.lacking {
				return s.work-s.lastNews >= s.budget.unreached || s.work-start >= 2*s.budget.deep
			}
			return s.work-s.lastNews >= s.budget.stale || s.work-start >= s.budget.deep
		})
	})
}

// session lends the search its workers for the length of a step, and turns a failure into a note.
func (s *Search) session(ctx context.Context, step func() error) Outcome {
	s.workers = map[[2]int]*worker.Worker{}
	s.aims[oldSide].Stage++
	s.aims[newSide].Stage++
	defer func() {
		for _, w := range s.workers {
			s.searcher.pool.Give(w)
		}
	}()
	var err error
	if !s.stopped && s.gen == nil {
		if err = s.prepare(ctx); err != nil {
			s.progress = progress{}
		}
	}
	if err == nil && !s.stopped {
		err = step()
	}
	for _, w := range s.workers {
		s.crash = cmp.Or(s.crash, w.TakeCrash())
	}
	_, unimportable := errors.AsType[*runner.ImportError](err)
	s.unsteady = s.unsteady || s.crash != "" || ctx.Err() != nil || err != nil && !unimportable
	// Once the module has been imported, another interpreter that is late to start is not the module's fault.
	if errors.Is(err, context.DeadlineExceeded) || err != nil && s.gen != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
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

const outOfTime = "the search ran out of time; a larger --timeout may find more"

// both runs an action for the two sides at once, with their workers for a hash seed. If they are one, it runs once for both.
func both[T any](ctx context.Context, s *Search, seed int, action func(*worker.Worker) (T, error)) (results [sides]T, _ error) {
	var group errgroup.Group
	var workers [sides]*worker.Worker
	var errs [sides]error
	for side := range s.sides() {
		workers[side] = s.workers[[2]int{side, seed}]
		group.Go(func() error {
			if workers[side] == nil {
				key := worker.Key{Revision: s.searcher.revisions[side], Module: s.modules[side]}
				key.Module.HashSeed = seed
				if workers[side], errs[side] = s.searcher.pool.Take(ctx, key, s.aims[side]); errs[side] != nil {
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
	if s.claims != nil {
		results[newSide], failure = results[oldSide], errs[oldSide]
	}
	return results, failure
}

// sides returns how many versions run.
func (s *Search) sides() int {
	if s.claims != nil {
		return 1
	}
	return sides
}

var sideNames = [sides]string{"old", "new"}

func (s *Search) outcome() Outcome {
	out := Outcome{Agreed: max(s.agreed, s.last.Agreed), Notes: slices.Clone(s.notes), Crash: s.crash, Unsteady: s.unsteady}
	out.Admitted = s.ended+s.agreed > 0 || s.last.Admitted
	opened := slices.Collect(maps.Keys(s.opened))
	for i, found := range s.ranked() {
		if found.standing == caveat {
			out.Caveats = append(out.Caveats, found.Witness)
			continue
		}
		out.Witnesses, out.Traces = append(out.Witnesses, found.Witness), append(out.Traces, found.trace)
		if opened = append(opened, found.trace.Opened...); i == 0 {
			out.Reason = found.reason
		}
	}
	out.Opened = slices.Compact(slices.Sorted(slices.Values(opened)))
	if len(out.Witnesses) == 0 || out.Traces[0].Direct {
		out.Unreached = s.unreached()
	}
	if len(out.Witnesses) == 0 {
		out.Notes = append(out.Notes, s.doubts()...)
	}
	return out
}

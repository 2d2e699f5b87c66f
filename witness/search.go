package witness

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"asbefore/internal/project"
	"asbefore/internal/runner"
	"asbefore/witness/internal/inputs"
	"asbefore/witness/internal/snippet"
	"asbefore/witness/internal/worker"
)

// Search is the search for one callable. It serves one caller at a time, and each stage goes on from where the last stopped.
type Search struct {
	searcher *Searcher
	old, new *project.Callable
	terms    *terms  // set if there are contracts to keep to
	claims   *claims // set if the two are one, and a contract is checked
	aims     [sides]worker.Aim
	modules  [sides]runner.Module
	workers  map[[2]int]*worker.Worker // by side and hash seed, during a stage

	surveys [sides]*worker.Survey
	scope   *snippet.Scope
	gen     *inputs.Generator
	batch   worker.Batch
	corpus  corpus
	queue   []snippet.Case // what to try before anything random

	budget        budget
	work, inputs  int
	lastNews      int                   // the work done when an input last reached new code
	ended, agreed int                   // inputs that old ran to the end; that new ran alike
	statuses      map[worker.Status]int // of old
	findings
	sweeping bool // the cases are too large to keep
	unsteady bool
	stopped  bool // for good: a revision does not import, or there is nothing to call
}

// For returns the search for a callable. New is nil if it is gone.
func (s *Searcher) For(old, new *project.Callable) *Search {
	search := &Search{searcher: s, old: old, new: new, statuses: map[worker.Status]int{}}
	for side, c := range [sides]*project.Callable{old, new} {
		if c == nil {
			search.aims[side] = worker.Aim{Path: old.Module.Path, Qualname: search.aims[oldSide].Qualname}
			search.modules[side] = runner.Module{Name: old.Module.Name, Root: old.Module.Root, Optional: true}
			continue
		}
		search.aims[side] = aimAt(c)
		search.modules[side] = runner.Module{Name: c.Module.Name, Root: c.Module.Root}
	}
	s.narrow(&search.aims[oldSide], old)
	search.batch = worker.Batch{Limits: usualLimits, Ignore: map[string]bool{}}
	search.batch.Params = slices.DeleteFunc(parameters(old), func(name string) bool { return !slices.Contains(parameters(new), name) })
	if new != nil && new.Name != old.Name {
		search.stopped = true
		search.note("no input was run: one snippet cannot call both %s and %s", old.Name, new.Name)
	}
	return search
}

func aimAt(c *project.Callable) worker.Aim {
	aim := worker.Aim{Path: c.Module.Path, Qualname: c.Name, FirstLine: c.Node.Line, Line: c.Node.Line}
	if decorators := c.Node.List("decorator_list"); len(decorators) > 0 {
		aim.FirstLine = decorators[0].Line
	}
	if at := strings.LastIndexByte(c.Name, '.'); c.Class != nil && c.Name[at+1:] != c.Node.Word("name") { // a setter or deleter
		aim.Qualname, aim.Accessor = c.Name[:at], c.Name[at+1:]
	}
	return aim
}

// Glance is the shortest search, for before a proof is tried. Most differences show here.
func (s *Search) Glance(ctx context.Context) Outcome {
	return s.briefly(ctx, func() int { return s.budget.glance })
}

// Quick is the short search. It goes on from Glance, if there was one, and is a check on a proof that is under way.
func (s *Search) Quick(ctx context.Context) Outcome {
	return s.briefly(ctx, func() int { return s.budget.quick })
}

// briefly does at least some work, and more while inputs reach new code or the project's own examples remain.
// It leaves over half of the context's time unless it finds a difference.
func (s *Search) briefly(ctx context.Context, least func() int) Outcome {
	spent := func() bool {
		promising := s.work-s.lastNews < least()/2 || len(s.queue) > 0 && s.queue[0].Given || len(s.corpus.readers) > 0 && s.gen.Ungrafted()
		return s.work >= least() && !promising || s.work >= s.budget.longest
	}
	if s.inputs > 0 && spent() {
		return s.outcome()
	}
	return s.session(ctx, func() error { return s.explore(ctx, share(ctx, 0.45), spent) })
}

// Deep is the long search, for after a proof has failed. It tries the candidates first, each a Python expression for
// some of the parameters, and goes on while inputs reach new code. Only Deep reports a hang.
func (s *Search) Deep(ctx context.Context, candidates []map[string]string) Outcome {
	return s.session(ctx, func() error {
		start := s.inputs
		suggested, err := s.suggest(ctx, candidates)
		if err != nil {
			return err
		}
		s.lastNews, s.patient = s.work, true
		until := share(ctx, 0.8)
		ready := func() bool { return s.work >= s.budget.unswept && (s.inputs-start >= suggested || len(s.queue) == 0) }
		if err := s.explore(ctx, until, ready); err != nil {
			return err
		}
		if err := s.noteHang(ctx); err != nil {
			return err
		}
		if err := s.sweep(ctx); err != nil {
			return err
		}
		return s.explore(ctx, until, func() bool {
			if s.corpus.lacking {
				return s.work-s.lastNews >= s.budget.unreached
			}
			return s.work-s.lastNews >= s.budget.stale
		})
	})
}

// share returns the moment at which a part of the context's time will have passed.
func share(ctx context.Context, part float64) time.Time {
	deadline, ok := ctx.Deadline()
	if !ok {
		deadline = time.Now().Add(24 * time.Hour)
	}
	return time.Now().Add(time.Duration(part * float64(time.Until(deadline))))
}

func passed(moment time.Time) bool { return time.Now().After(moment) }

// late reports whether a moment has passed, at which the caller is to cut its work short.
func (s *Search) late(moment time.Time) bool {
	s.unsteady = s.unsteady || passed(moment)
	return passed(moment)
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
		err = s.prepare(ctx)
	}
	if err == nil && !s.stopped {
		err = step()
	}
	_, unimportable := errors.AsType[*runner.ImportError](err)
	s.unsteady = s.unsteady || ctx.Err() != nil || err != nil && !unimportable
	// Once the module has been imported, another interpreter that is late to start is not the module's fault.
	if errors.Is(err, context.DeadlineExceeded) || err != nil && s.gen != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		s.note(outOfTime)
	} else if err != nil && !errors.Is(err, context.Canceled) {
		s.stopped = true
		s.note("the search stopped: %v", err)
	}
	return s.outcome()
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
	out := Outcome{Agreed: s.agreed, Notes: slices.Clone(s.notes), Unsteady: s.unsteady}
	for i, found := range s.ranked() {
		if found.standing == caveat {
			out.Caveats = append(out.Caveats, found.Witness)
			continue
		}
		if out.Witnesses = append(out.Witnesses, found.Witness); i == 0 {
			out.Reason = found.reason
		}
	}
	if len(out.Witnesses) == 0 && s.patient {
		out.Notes = append(out.Notes, s.doubts()...)
		out.Unreached = s.unreached()
	}
	return out
}

func (s *Search) unreached() (lines []int) {
	path := s.aims[newSide].Path
	changed := s.changedIn(newSide, path)
	for _, extent := range s.surveys[newSide].Reach {
		for _, line := range extent.Lines {
			if extent.Path == path && changed[line] && !s.corpus.ran[line] {
				lines = append(lines, line)
			}
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

package pipeline

import (
	"context"
	"errors"
	"slices"
	"time"

	"asbefore/cmd/internal/failsafe"
	"asbefore/history/edits"
	"asbefore/internal/result"
	"asbefore/relational"
	"asbefore/witness"
	"asbefore/witness/suite"
)

// task gathers the outcomes of the jobs on one edit, or on one callable that was not edited.
type task struct {
	// Result describes it. The verdict is filled in once the queue has stopped.
	result.Result
	edit *edits.Edit // nil if it was not edited
	pair *edits.Pair // nil for a module or a file
	// listed means that it gets a result, and named that a selector asks for this very callable.
	listed, named bool
	// placeholder means that it stands for an unedited file or folder, which has no result unless an edit stays open.
	placeholder bool
	order       int
	started     bool
	// clock is the time that it has used, of Timeout. A reader uses that of its edit.
	clock *time.Duration

	// identical means that its two versions have the same code. That is no proof if a helper must be in line.
	identical, mustInline bool
	attempt               *relational.Attempt // the best so far
	cached                *cachedProof
	proving               bool

	search *witness.Search
	found  witness.Outcome
	reuse  reuse
	// inSuite is what the project's tests know it as, if it was open, and tested is what they have shown so far.
	inSuite *suite.Edit
	tested  suite.Outcome
	// module is the check of its module's import. For the task of a module, it also compares the two.
	module   *task
	imported *witness.ImportOutcome
	checking bool
	// afterImport holds what waits for that check. It is nil unless the check is in the queue or under way.
	afterImport []func()

	// helper means that it is private, and that callers are all the code that uses it.
	helper bool
	// adapted means that it is private, and that its users were edited too.
	// What a direct call shows is then no difference.
	adapted bool
	// callers must be proved for a helper or a module to be discharged, and the modules in cycle must import.
	callers, cycle []*task
	cycleKnown     bool
	// readers are unedited code that may show what this edit does. Each has it as its owner.
	readers []*task
	owner   *task

	// runs and resolved say what it can run, if that has been asked.
	runs     []*edits.Pair
	resolved bool

	// pending counts its jobs that have not ended, and tried is set once it has had its first tier.
	pending int
	tried   bool
	// jobError says why a job gave no outcome.
	// flaky means that a time limit or a crash affected one, so that another run may give another result.
	jobError error
	flaky    bool
}

// submit queues a job that is charged to a task. It is dropped if, when its turn comes, it is no longer wanted.
// It may use half of the task's time that is left or, if it is the last, all of it.
func submit[T any](
	s *session, t *task, tier int, last bool, wanted func() bool,
	work func(context.Context) (T, error), record func(T),
) {
	t.pending++
	s.queue.add(job{rank{tier, t.order}, func() func(context.Context) func() error {
		if !wanted() {
			t.pending--
			return nil
		}
		limit := max(s.Timeout-*t.clock, time.Nanosecond)
		if !last {
			limit = (limit + 1) / 2
		}
		return timed(limit, work, func(o outcome[T]) {
			*t.clock += o.spent
			t.recordEnd(o.lost, o.late)
			if !o.stopped {
				t.pending--
			}
			record(o.value)
		})
	}})
}

func always() bool { return true }

// recordEnd records how a job ended.
func (t *task) recordEnd(lost error, late bool) {
	t.flaky = t.flaky || lost != nil || late
	if crashed, ok := errors.AsType[*failsafe.Crash](lost); ok {
		t.Notes, t.jobError = append(t.Notes, crashed.Stack), lost
	} else if t.jobError == nil {
		t.jobError = lost
	}
}

// witnesses returns those that count. A call of a helper does not, once all that calls it is proved.
func (t *task) witnesses() (counted []result.Witness) {
	isSetAside := t.helper || t.adapted
	if t.imported != nil {
		counted = slices.Clone(t.imported.Witnesses)
	}
	for i, w := range t.found.Witnesses {
		if !isSetAside || !t.found.Traces[i].Direct {
			counted = append(counted, w)
		}
	}
	for _, w := range t.tested.Witnesses {
		if !isSetAside || !w.Direct {
			counted = append(counted, w.Witness)
		}
	}
	return counted
}

// searchWitnesses returns all that do not come from the tests, whether they count or not.
func (t *task) searchWitnesses() []result.Witness {
	if t.imported != nil {
		return slices.Concat(t.imported.Witnesses, t.found.Witnesses)
	}
	return t.found.Witnesses
}

// callWitnesses returns those of its search and of the tests, whether they count or not.
func (t *task) callWitnesses() []result.Witness {
	all := slices.Clone(t.found.Witnesses)
	for _, w := range t.tested.Witnesses {
		all = append(all, w.Witness)
	}
	return all
}

// unreached returns the changed lines that no input ran: all of them, if it had no search that counts.
func (t *task) unreached() []int {
	lines := slices.Clone(t.found.Unreached)
	if t.pair != nil && !t.found.Admitted && lines == nil && len(t.found.Witnesses) == 0 {
		lines = witness.EditedLines(t.pair.Old, t.pair.New)
	}
	if lines = slices.DeleteFunc(lines, func(line int) bool { return t.tested.Ran[line] }); len(lines) == 0 {
		return nil
	}
	return lines
}

// refuted reports whether it has a witness that no proof of other code could set aside.
func (t *task) refuted() bool { return len(t.witnesses()) > 0 }

// proved reports whether its own two versions are known to agree, as long as all else does.
func (t *task) proved() bool {
	return len(t.found.Witnesses)+len(t.tested.Witnesses) == 0 && t.hasProof()
}

func (t *task) hasProof() bool {
	return t.identical || t.cached != nil || t.attempt != nil && t.attempt.Proved() && !t.mayBeVacuous()
}

// mayBeVacuous reports whether it has a proof under conditions that no call is known to meet.
func (t *task) mayBeVacuous() bool {
	return t.attempt != nil && t.attempt.Proved() && t.attempt.MayBeVacuous() && !t.found.Admitted
}

// inlines reports whether its proof, if it has one, does not rest on a helper's two versions agreeing.
func (t *task) inlines(helper *task) bool {
	return t.attempt != nil && t.attempt.Inlines(helper.pair)
}

func (t *task) obstacles() []string {
	if t.edit == nil {
		return nil
	}
	return t.edit.Obstacles
}

// provable reports whether there are two versions of a callable to put to the prover.
func (t *task) provable() bool {
	return t.pair != nil && t.pair.Old != nil && t.pair.New != nil && len(t.obstacles()) == 0
}

// wantsProof reports whether a further attempt could be of use.
func (t *task) wantsProof() bool {
	return t.provable() && len(t.callWitnesses()) == 0 && t.cached == nil && (!t.identical || t.mustInline) &&
		(t.attempt == nil || !t.attempt.Proved()) && t.reuse.failure == nil
}

func listedOf(tasks []*task) []*task {
	return slices.DeleteFunc(slices.Clone(tasks), func(t *task) bool { return !t.listed })
}

package witness

import "slices"

// Budgets are in work: each step that a candidate executes is one, and running it at all is workPerInput.
const (
	workPerInput = 400
	workPerDeath = 500 * workPerInput
	// workPerFailure is charged for a difference that fresh processes did not confirm.
	workPerFailure = 100 * workPerInput
)

// mostAtFullEffort is how many callables a run can search in full. More share the work that those would get.
const mostAtFullEffort = 12

// mostKept is how many searches keep their progress between tiers. Beyond that, each tier starts afresh.
const mostKept = 100

// sharedByQuick is how many inputs the short searches of a run have among them, beyond a few each.
const sharedByQuick = 2400

// budget is the work that one search may do.
type budget struct {
	round          int // for one batch of cases
	initial        int // for Initial, which goes on up to longestGlance while coverage grows
	longestInitial int
	quick          int // for Quick, likewise up to longest
	longest        int
	deep           int // for Deep at most, and twice that while some changed line has not run
	unswept        int // in all, before the sweeps choose their cases
	after          int // for other kinds of difference, once there is a witness
	further        int // for Deep at most, once there is a witness
	tried          int // how many inputs must then run each changed line
	stale          int // for Deep, since coverage last grew
	unreached      int // the same, while some changed line has not run
	sweeps         int // how many cases Deep sweeps
	shrink         int // for one difference
}

// newBudget favours a callable whose own lines changed over one that only reaches a change. The fewer lines
// changed in all that it runs, the fewer kinds of difference there are to find.
func newBudget(callables int, edited bool, changedLines int) budget {
	share := min(float64(mostAtFullEffort)/float64(max(callables, 1)), 1)
	inputs := func(full, leastEdited, least float64) int {
		if edited {
			return int(min(max(2*share*full, leastEdited), full)) * workPerInput
		}
		return int(max(share*share*full, least)) * workPerInput
	}
	return budget{
		round:          inputs(128, 128, 64),
		initial:        inputs(150, 150, 120),
		quick:          min(max(sharedByQuick/max(callables, 1), 120), 600) * workPerInput,
		longestInitial: inputs(1500, 300, 200),
		longest:        inputs(3000, 600, 300),
		deep:           inputs(8000, 2000, 400),
		unswept:        inputs(600, 400, 120),
		after:          min(inputs(1500, 600, 60), (400+100*changedLines)*workPerInput),
		further:        inputs(4000, 1500, 0),
		tried:          inputs(1000, 400, 0) / workPerInput,
		stale:          inputs(6000, 600, 120),
		unreached:      inputs(12000, 600, 120) + int(share*share*8000)*workPerInput,
		sweeps:         inputs(5, 1, 0) / workPerInput,
		shrink:         inputs(4200, 1000, 500),
	}
}

// surveyed returns how many tests and documents are offered to one survey, and how many classes it may describe.
func (s *Searcher) surveyed() (files, classes int) {
	if s.options.Callables > mostKept {
		return 3, 10
	}
	return 40, 25
}

// WantsCandidates reports whether inputs from a solver are worth their time. They are not if nothing can be run, or if
// the callable only reaches a change and so many share the budget that the solver would take longer than the search.
func (s *Search) WantsCandidates() bool { return !s.stopped && s.budget.sweeps > 0 }

// changedLines counts, over both versions, the changed lines of the target and of what it calls.
func (s *Search) changedLines() (count int) {
	for side, survey := range s.surveys {
		for _, extent := range survey.Reach {
			changed := s.changedIn(side, extent.Path)
			count += len(slices.DeleteFunc(slices.Clone(extent.Lines), func(line int) bool { return !changed[line] }))
		}
	}
	return count
}

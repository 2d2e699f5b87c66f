package witness

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"asbefore/internal/result"
	"asbefore/witness/inputs"
	"asbefore/witness/worker"
)

var (
	replayLimits = worker.Limits{Steps: 3_000_000, Seconds: 5}
	// A hang must pass a hundred times the steps that first made it suspect, and then run on untraced.
	hangLimits = []worker.Limits{{Steps: 100 * usualLimits.Steps, Seconds: 10}, {Seconds: 1.5}}
)

// replayed is one snippet's answers from the two sides.
type replayed [sides]worker.Answer

func (r replayed) differs() bool {
	old, new := r[oldSide], r[newSide]
	return old.Status.Finished() && new.Status.Finished() && (old.Shown != new.Shown || old.Printed != new.Printed)
}

func (r replayed) equals(other replayed) bool {
	return !slices.ContainsFunc([]int{oldSide, newSide}, func(side int) bool {
		a, b := r[side], other[side]
		return a.Status != b.Status || a.Shown != b.Shown || a.Printed != b.Printed
	})
}

func (s *Search) replay(ctx context.Context, seed int, limits worker.Limits, codes ...string) ([]replayed, error) {
	answers, err := both(ctx, s, seed, func(w *worker.Worker) ([]worker.Answer, error) {
		return w.Replay(ctx, limits, codes...)
	})
	if err != nil {
		return nil, err
	}
	all := make([]replayed, len(codes))
	for i := range all {
		all[i] = replayed{answers[oldSide][i], answers[newSide][i]}
	}
	return all, nil
}

// confirm returns a finding if some snippet shows the difference by itself, every time.
func (s *Search) confirm(ctx context.Context, d difference) (*finding, error) {
	switch d.kind {
	case kindHang:
		return s.confirmHang(ctx, d)
	case narrowed:
		return s.confirmRefusal(ctx, d)
	}
	if d.facts[0].channel == ending {
		return s.confirmEnding(ctx, d)
	}
	codes, controls := s.snippets(d), []string(nil)
	if d.relevance == privateOnly {
		s.attempts["observers"]++
		codes, controls = s.observers(d)
	}
	for i, code := range codes {
		first, err := s.replay(ctx, 0, replayLimits, code)
		if err != nil {
			return nil, err
		}
		seen := first[0]
		if !seen.differs() || !s.admitted(run{Case: d.Case, old: &seen[oldSide], new: &seen[newSide]}) {
			continue
		}
		fair := true
		if d.relevance == privateOnly {
			fair, err = s.isFairObserver(ctx, seen, controls[i])
		} else {
			code, err = s.withoutPrelude(ctx, d, i, code, seen)
		}
		if err != nil {
			return nil, err
		}
		if !fair {
			continue
		}
		repeats, err := s.repeats(ctx, code, seen)
		if err != nil {
			return nil, err
		}
		if repeats {
			return s.describe(d, code, seen), nil
		}
		s.unstable = true
	}
	if d.relevance == privateOnly {
		s.discount(d)
	} else {
		s.ignore(d.facts)
	}
	return nil, nil
}

// withoutPrelude returns one of a difference's snippets without the scope's prelude and the aliases, if it shows the
// same that way.
func (s *Search) withoutPrelude(ctx context.Context, d difference, at int, code string, seen replayed) (string, error) {
	prelude, aliasing := s.scope.Prelude, s.aliasing
	if prelude == nil && aliasing == nil {
		return code, nil
	}
	s.scope.Prelude, s.aliasing = nil, nil
	bare := s.snippets(d)[at]
	s.scope.Prelude, s.aliasing = prelude, aliasing
	if again, err := s.replay(ctx, 0, replayLimits, bare); err != nil || !again[0].equals(seen) {
		return code, err
	}
	return bare, nil
}

// isFairObserver reports whether an observer works in the old version, and agrees in both until the target has run.
func (s *Search) isFairObserver(ctx context.Context, observed replayed, control string) (bool, error) {
	if failure := observed[oldSide].Error; failure == "TypeError" || failure == "AttributeError" {
		return false, nil
	}
	if control == "" {
		return true, nil
	}
	before, err := s.replay(ctx, 0, replayLimits, control)
	return err == nil && !before[0].differs(), err
}

// repeats runs a snippet again in other interpreters, with other hash seeds and addresses. Code that uses sets gets
// more seeds, code that draws random numbers more runs, and code that reads the clock a run one second later.
func (s *Search) repeats(ctx context.Context, code string, first replayed) (bool, error) {
	seeds, times := 1, 2
	if s.surveys[oldSide].Hashes || s.surveys[newSide].Hashes {
		seeds = 2
	}
	if s.unstable {
		seeds = 7
	}
	if first[oldSide].Chance || first[newSide].Chance || s.unstable {
		times = max(16/seeds, 3)
	}
	if first[oldSide].Steps > 100_000 {
		times = 1
	}
	later := time.After(time.Second)
	again := func(seed, times int) (bool, error) {
		runs, err := s.replay(ctx, seed, replayLimits, slices.Repeat([]string{code}, times)...)
		return err == nil && !slices.ContainsFunc(runs, func(r replayed) bool { return !r.equals(first) }), err
	}
	if same, err := again(0, 1); !same { // most that do not repeat fail here, before another interpreter starts
		return false, err
	}
	for seed := 1; seed <= seeds; seed++ {
		if same, err := again(seed, times); !same {
			return false, err
		}
	}
	if !first[oldSide].Clock && !first[newSide].Clock {
		return true, nil
	}
	s.unsteady = true
	select {
	case <-later:
		return again(0, 1)
	case <-ctx.Done():
		return false, ctx.Err()
	}
}

// confirmEnding returns a finding if the call ends the new version's process every time, and its set-up does not.
func (s *Search) confirmEnding(ctx context.Context, d difference) (*finding, error) {
	code := s.write(d, d.facts[0], true)
	first, err := s.replay(ctx, 0, replayLimits, code, s.print(d.Case, everything).Text("None"))
	if err != nil || !first[0][oldSide].Status.Finished() || first[0][newSide].Status != worker.Ended ||
		!first[1][newSide].Status.Finished() {
		return nil, err
	}
	if repeats, err := s.repeats(ctx, code, first[0]); !repeats {
		return nil, err
	}
	return s.describe(d, code, first[0]), nil
}

func (s *Search) confirmHang(ctx context.Context, d difference) (*finding, error) {
	if !isSmall(d.Case) {
		return nil, nil
	}
	s.unsteady = true // the last run is timed
	code := s.write(d, d.facts[0], true)
	var last replayed
	for seed, limits := range hangLimits {
		runs, err := s.replay(ctx, seed, limits, code)
		if err != nil {
			return nil, err
		}
		old, new := runs[0][oldSide], runs[0][newSide]
		onlyOldEnds := old.Status.Finished() && !new.Status.Finished()
		asExpected := new.Status == worker.Exhausted
		if seed > 0 {
			asExpected = old.Shown == last[oldSide].Shown
		}
		if !onlyOldEnds || !asExpected {
			return nil, nil
		}
		last = runs[0]
	}
	last[newSide] = worker.Answer{Shown: "does not finish"}
	return s.describe(d, code, last), nil
}

func (s *Search) describe(d difference, code string, seen replayed) *finding {
	ran := s.changedRun(newSide, d.new)
	opened := slices.Compact(slices.Sorted(slices.Values(slices.Concat(seen[oldSide].Opened, seen[newSide].Opened))))
	f := &finding{
		Witness: result.Witness{
			Kind: d.kind, Code: code, Lines: ran[s.targets[newSide].Path], Intent: intentOf(d, seen),
		},
		trace: Trace{
			Old: places(s.changedRun(oldSide, d.old)), New: places(ran), Opened: opened, Direct: d.private,
		},
		relevance: d.relevance, class: d.class(), reason: s.reason(d),
		weak: d.old.Status != worker.Returned, odd: oddness(d.Case), rank: float64(len(code)),
		unlikely: inputs.HasUnlikelyValue(d.Case), widens: d.widens(), group: s.groupOf(d),
	}
	// A lazy result, such as a generator, may raise only when the snippet uses it.
	if old, new := seen[oldSide], seen[newSide]; d.kind == kindValue && old.Error != new.Error {
		f.reason = outcomeReason(old.Error, new.Error)
	}
	if d.relevance == privateOnly {
		f.relevance = map[worker.Domain]relevance{worker.Inside: reportable, worker.Near: caveat}[d.old.Domain]
	}
	f.Old, f.New = shown(seen[oldSide], seen[newSide]), shown(seen[newSide], seen[oldSide])
	return f
}

// shown says what a side did, with what it printed if that differs.
func shown(side, other worker.Answer) string {
	if side.Printed == other.Printed || !other.Status.Finished() {
		return cmp.Or(side.Shown, emptyRepr)
	}
	return side.Shown + printsMark + fmt.Sprintf("%+q", side.Printed)
}

const (
	printsMark = ", prints "
	emptyRepr  = "<an empty repr>"
)

var reasons = map[worker.Channel]string{
	hangChannel:         "finished at once, now does not finish",
	ending:              "finished, now ends the process",
	refusalChannel:      "its precondition refuses a call that the old version admitted",
	worker.Value:        "returns another value",
	worker.Shared:       "shares other objects with its caller",
	worker.ErrorValue:   "raises an exception with other attributes",
	worker.ErrorBases:   "raises an exception with other base classes",
	worker.State:        "leaves an argument or its object in another state",
	worker.PrivateState: "leaves its object or module in another state",
	worker.Global:       "leaves its module in another state",
	callsChannel:        "makes other calls on what it is given",
	worker.Stdout:       "prints other text",
	worker.Stderr:       "prints other text to standard error",
	worker.Log:          "logs other records",
	worker.Warning:      "gives other warnings",
	worker.WarningFrame: "gives a warning that names another frame",
	worker.Files:        "leaves other files",
	worker.Environ:      "leaves another environment",
}

func (s *Search) reason(d difference) string {
	switch {
	case d.kind == kindSignature && s.new == nil:
		return "it is gone from the new version"
	case d.kind == kindSignature:
		return "a call that the old version accepted no longer binds"
	case d.facts[0].channel != outcomeChannel:
		return reasons[d.facts[0].channel]
	}
	return outcomeReason(d.old.Error, d.new.Error)
}

// outcomeReason takes the class that each version raised, or "".
func outcomeReason(oldError, newError string) string {
	old, new := "returned a value", "returns a value"
	if oldError != "" {
		old = "raised " + oldError
	}
	if newError != "" {
		new = "raises " + newError
	}
	return old + ", now " + new
}

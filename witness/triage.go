package witness

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"asbefore/internal/result"
	"asbefore/witness/inputs"
	"asbefore/witness/snippet"
	"asbefore/witness/worker"
)

const (
	mostSuspects = 12 // of one round, that get a detailed run
	mostAttempts = 4  // to confirm differences of one class
	mostShrinks  = 700
	// mostEarlyFailures is how many differences may fail to be confirmed before the rest wait for the second tier.
	mostEarlyFailures = 3
)

// finding is a confirmed difference.
type finding struct {
	result.Witness
	relevance relevance
	class     string
	reason    string
	trace     Trace
	old       worker.Answer // of the replay
	rank      float64       // lower is more readable
	weak      bool          // old did not return
	odd       bool          // an argument is not of the sort that the code seems to expect
}

// findings is what a search has to say.
type findings struct {
	found      []finding
	attempts   map[string]int     // by class and relevance
	discounted [reportable]string // for each relevance that does not count, an example
	starved    bool               // one side ran out of stack or memory where the other finished
	unstable   bool               // some difference did not repeat
	forbidden  string             // what a run needed that a witness may not use
	notes      []string
	deep       bool // the second tier has begun, which also looks into hangs
	withSetup  int  // how many cases have been run again with their set-up as part of the call
}

func (f *findings) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(f.notes, text) {
		f.notes = append(f.notes, text)
	}
}

// refuted reports whether there is a witness. One that names a private target does not end the search for one that
// goes through a caller.
func (s *Search) refuted() bool {
	callers := s.gen != nil && (len(s.gen.Entries) > 0 || s.subject.Class != nil)
	return slices.ContainsFunc(s.found, func(f finding) bool {
		return f.relevance == reportable && (!f.trace.Direct || !callers)
	})
}

func (f *findings) ranked() []finding {
	return slices.SortedStableFunc(slices.Values(f.found), func(a, b finding) int {
		return cmp.Or(int(b.relevance-a.relevance), compareBools(a.trace.Direct, b.trace.Direct),
			compareBools(a.weak, b.weak), compareBools(a.odd, b.odd), cmp.Compare(a.rank, b.rank))
	})
}

// explanations describes what was seen and is not a counterexample.
func (s *Search) explanations() (notes []string) {
	if s.verifying != nil {
		return s.contractNotes()
	}
	for relevance, why := range [reportable]string{
		wrongType:   "the versions differ only where the old one fails on an argument of the wrong sort",
		misuse:      "a call that already failed now fails an assertion, and no public caller was seen to make it",
		inSetup:     "the versions differ before the call, which belongs to the call that set it up",
		inCaller:    "a caller differs, but not because of this callable",
		privateOnly: "private state differs, and no public call that was tried shows it",
	} {
		if example := s.discounted[relevance]; example != "" {
			notes = append(notes, why+", as in "+example)
		}
	}
	if s.starved {
		notes = append(notes, "on some input only one version ran out of stack or memory, which does not count")
	}
	if s.unstable {
		notes = append(notes,
			"some differences did not repeat in fresh processes: time, chance or hash order may decide them")
	}
	switch {
	case s.inputs == 0:
	case s.ended == 0:
		notes = append(notes, fmt.Sprintf("none of %d inputs ran the callable to its end: %s", s.inputs, s.obstacle()))
	case s.reached == 0:
		notes = append(notes, fmt.Sprintf("none of %d inputs ran a changed line and went on to the end; "+
			"a test or docstring example that does would give one", s.inputs))
	case s.agreed == 0 && len(notes) == 0:
		notes = append(notes, "inputs that ran a changed line did not agree, but no snippet showed a difference")
	}
	return notes
}

func (s *Search) obstacle() string {
	switch {
	case s.statuses[worker.Excluded] > s.inputs/2:
		return "few met the preconditions; a test or docstring example that calls it would give one"
	case s.statuses[worker.Failed] > 0:
		return "asbefore failed to watch it"
	case s.statuses[worker.Ended] > 0:
		return "it exited or crashed"
	case s.statuses[worker.Blocked] > 0:
		return "it waits for something"
	case s.statuses[worker.Killed] > 0:
		return "it passed the limit on time"
	case s.statuses[worker.Exhausted] > 0:
		return "it passed the limit on steps or output"
	case s.statuses[worker.Starved] > 0:
		return "it ran out of stack or memory"
	case s.forbidden != "":
		return "it needs what a witness may not use (" + s.forbidden + ")"
	case s.statuses[worker.Setup] > s.inputs/2:
		return "building its object or arguments failed; a test or docstring example that calls it would show how"
	case s.added() && s.statuses[worker.Raised] > 0:
		return "the old version has nothing to compare it with"
	}
	return "no admitted arguments were found; a test or docstring example that calls it would give some"
}

// suspect says whether a run's digests differ, so that it is worth a detailed run, and counts the agreements.
func (s *Search) suspect(r run) bool {
	if !s.admitted(r) {
		s.starved = s.starved || r.old.Status == worker.Starved && r.new.Status.Finished()
		return false
	}
	s.ended++
	if s.ranEdit(r) && r.new.Status.Finished() && !r.old.Incidental {
		s.reached++
	}
	switch {
	case s.refusal(r) != nil:
		return true
	case hangs(r) && !s.deep:
		s.postponed = append(s.postponed, r)
		return false
	case !r.new.Status.Finished():
		s.starved = s.starved || r.new.Status == worker.Starved
		return hangs(r) || r.new.Status == worker.Ended
	case r.old.Public == r.new.Public && !r.old.Incidental && s.ranEdit(r):
		s.agreed++
		for _, path := range slices.Concat(r.old.Opened, r.new.Opened) {
			s.opened[path] = true
		}
	}
	return r.old.Public != r.new.Public || r.old.Private != r.new.Private
}

// triage takes the simplest suspects through a detailed run, shrinking and confirmation.
func (s *Search) triage(ctx context.Context, suspects []run) error {
	if s.deep {
		suspects, s.postponed = append(suspects, s.postponed...), nil
	}
	cases := s.choose(suspects)
	if len(cases) == 0 {
		return nil
	}
	runs, err := s.try(ctx, worker.Detailed, s.limits(), cases)
	if err != nil {
		return err
	}
	for _, r := range runs {
		s.work += workPerInput + r.old.Work
		if err := s.record(ctx, s.judge(r)); err != nil {
			return err
		}
	}
	return nil
}

// choose returns the simplest suspects, taking turns among the ways in which they ended.
func (s *Search) choose(suspects []run) (cases []snippet.Case) {
	slices.SortStableFunc(suspects, func(a, b run) int {
		return cmp.Or(
			compareBools(a.old.Incidental, b.old.Incidental),
			compareBools(a.old.Public == a.new.Public, b.old.Public == b.new.Public),
			compareBools(a.old.Status != worker.Returned, b.old.Status != worker.Returned),
			cmp.Compare(inputs.Cost(a.Node), inputs.Cost(b.Node)))
	})
	taken, most := map[string]int{}, 5
	if s.refuted() {
		most = 2
	}
	if s.irrelevant > 3*mostSuspects { // another edit makes many inputs differ
		most = 1
	}
	for _, r := range suspects {
		ending := fmt.Sprint(r.old.Status, r.new.Status, r.old.Incidental, r.old.Error == r.new.Error,
			r.FromProject, r.Direct, s.namesPrivate(r.Case), s.refusal(r) != nil)
		taken[ending]++
		if taken[ending] <= most && len(cases) < mostSuspects {
			cases = append(cases, r.Case)
		}
	}
	return cases
}

// runDetailed gives one case a detailed run.
func (s *Search) runDetailed(ctx context.Context, c snippet.Case) (difference, error) {
	runs, err := s.try(ctx, worker.Detailed, s.limits(), []snippet.Case{c})
	if err != nil {
		return difference{}, err
	}
	return s.judge(runs[0]), nil
}

// rejudge judges a difference again with its set-up as part of the call, or without its consumer. It returns the new
// judgement if that counts.
func (s *Search) rejudge(ctx context.Context, d difference) (difference, error) {
	var other snippet.Case
	switch {
	case d.relevance == inSetup && d.facts[0].channel != worker.PrivateState && s.withSetup < mostSuspects:
		s.withSetup++ // an earlier call of the target itself may be the cause
		other = snippet.Case{Node: d.Node, WithSetup: true}
	case d.relevance == reportable && s.refuted() && !d.Kids[snippet.ConsumerAt].Is(snippet.Action):
		other = d.WithoutConsumer() // the consumer may only show a known difference in another way
	default:
		return d, nil
	}
	if seen, err := s.runDetailed(ctx, other); err != nil || seen.relevance == reportable {
		return seen, err
	}
	return d, nil
}

// record turns a difference into a finding, if it is of a new class or better than the one that there is.
func (s *Search) record(ctx context.Context, d difference) error {
	d, err := s.rejudge(ctx, d)
	if err != nil || d.relevance == nothing {
		return err
	}
	if d.relevance < privateOnly {
		s.irrelevant++
		s.discount(d)
		return nil
	}
	if d.relevance == privateOnly && !s.worthObserving(d) {
		s.ignore(d.facts)
		return nil
	}
	weak := d.old.Status != worker.Returned
	attempt := fmt.Sprint(d.class(), d.relevance, weak)
	if s.attempts[attempt] >= mostAttempts || !s.improves(d, weak) {
		return nil
	}
	if s.failures >= mostEarlyFailures && !s.deep {
		s.postponed = append(s.postponed, d.run)
		return nil
	}
	if s.attempts == nil {
		s.attempts = map[string]int{}
	}
	s.attempts[attempt]++
	d, err = s.shrinkIfSteady(ctx, d)
	if err != nil {
		return err
	}
	found, err := s.confirm(ctx, d)
	if found == nil && err == nil && d.relevance == privateOnly {
		d, err = s.followUp(ctx, d)
		if err == nil && d.relevance == reportable {
			return s.record(ctx, d)
		}
	}
	if found == nil {
		s.failures++
		s.work += workPerFailure
		return err
	}
	if !s.refuted() {
		s.refutedAt, s.queue = s.work, append(inputs.Huge(d.Case), s.queue...)
	}
	if d.private {
		s.queue = append(s.gen.Through(d.Case), s.queue...)
	}
	isReplaced := func(f finding) bool { return f.class == found.class || f.Code == found.Code }
	s.found = append(slices.DeleteFunc(s.found, isReplaced), *found)
	return nil
}

// improves reports whether a difference would add to the findings. Weak means that the old version did not return.
func (s *Search) improves(d difference, weak bool) bool {
	if s.refuted() && (d.relevance != reportable || d.kind == kindHang || weak && d.old.Untyped) {
		return false
	}
	at := slices.IndexFunc(s.found, func(f finding) bool { return f.class == d.class() })
	return at < 0 || s.found[at].relevance < d.relevance || s.found[at].weak && !weak
}

// discount keeps the shortest call that shows a difference which does not count, for a note.
func (s *Search) discount(d difference) {
	p := s.scope.Print(d.Case, func(string) bool { return false })
	if known := s.discounted[d.relevance]; len(p.Value) < 120 && (known == "" || len(p.Value) < len(known)) {
		s.discounted[d.relevance] = p.Value
	}
}

// ignore stops the workers from reporting facts that have come to nothing, so that they hide no others.
func (s *Search) ignore(facts []fact) {
	for _, f := range facts {
		if len(s.batch.Ignore) < 300 && (f.channel == worker.PrivateState || strings.Contains(f.view, ".")) {
			s.batch.Ignore[f.key.Pattern()] = true
		}
	}
}

// shrinkIfSteady shrinks a difference unless the old version's own side of it changes from run to run.
func (s *Search) shrinkIfSteady(ctx context.Context, d difference) (difference, error) {
	if key := d.facts[0].key; key.Channel != "" {
		if again, err := s.runDetailed(ctx, d.Case); err != nil || again.old.Facts[key] != d.old.Facts[key] {
			return d, err
		}
	}
	return s.shrink(ctx, d, s.alike)
}

// shrink returns the simplest case that it can find of those that alike accepts.
func (s *Search) shrink(
	ctx context.Context, d difference, alike func(difference, run) (difference, bool),
) (difference, error) {
	tried := map[string]bool{}
	limits := s.limits()
	deadline, timed := ctx.Deadline()
	hurry := deadline.Add(-time.Until(deadline) * 3 / 5) // confirming needs the rest
	for work := 0; ; {
		simpler, improved := inputs.Simpler(d.Case), false
		for len(simpler) > 0 && !improved {
			late := timed && time.Now().After(hurry)
			s.unsteady = s.unsteady || late
			if work > s.budget.shrink || len(tried) > mostShrinks || late {
				return d, nil
			}
			var cases []snippet.Case
			size := max(8*workPerInput/(workPerInput+d.old.Steps), 2)
			for ; len(simpler) > 0 && len(cases) < size; simpler = simpler[1:] {
				if source := s.trial(simpler[0]).Source; !tried[source] {
					tried[source], cases = true, append(cases, simpler[0])
				}
			}
			runs, err := s.try(ctx, worker.Detailed, limits, cases)
			if err != nil {
				return d, err
			}
			for _, r := range runs {
				work += workPerInput + max(r.old.Work, r.new.Work)
				if r.new.Status == worker.Killed || r.new.Status == worker.Blocked {
					work += workPerDeath
				}
				if smaller, ok := alike(d, r); !improved && ok {
					d, improved = smaller, true
				}
			}
		}
		if !improved {
			return d, nil
		}
	}
}

// alike returns the difference of a run, and whether it is as good an example as d.
func (s *Search) alike(d difference, r run) (difference, bool) {
	other := s.judge(r)
	return other, other.relevance == d.relevance && other.class() == d.class() &&
		(other.old.Status == worker.Returned || other.old.Error == d.old.Error) && other.new.Error == d.new.Error &&
		(d.facts[0].oneSide || !other.facts[0].oneSide)
}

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
	mostAttempts = 4  // to confirm differences of one class, or of one way once the class has a witness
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
	rank      float64 // lower is more readable
	weak      bool    // old did not return
	unlikely  bool    // an argument is not of the sort that the code seems to expect
	odd       int     // the oddness of its input
	example   bool    // its input is, or was shrunk from, one of the project's own
	widens    bool
	group
}

// findings is what a search has to say.
type findings struct {
	found      []finding
	tallies    map[mark]tally
	attempts   map[string]int     // by class and relevance
	discounted [reportable]string // for each relevance that does not count, an example
	starved    bool               // one side ran out of stack or memory where the other finished
	unstable   bool               // some difference did not repeat
	forbidden  string             // what a run needed that a witness may not use
	incidental string             // a note on a difference that any two environments would show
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
			compareBools(a.Intent != "", b.Intent != ""), compareBools(a.weak, b.weak),
			compareBools(a.unlikely, b.unlikely), a.odd-b.odd, compareBools(b.example, a.example),
			cmp.Compare(a.rank, b.rank))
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
	s.count(r)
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
		if err := s.examine(ctx, s.judge(r)); err != nil {
			return err
		}
	}
	return nil
}

// choose returns the simplest suspects, taking turns among the ways in which they ended and the changed lines that they
// ran. Where one difference may hide another it takes more, and not only the simplest.
func (s *Search) choose(suspects []run) (cases []snippet.Case) {
	most, inAll, bySize := 5, mostSuspects, true
	switch {
	case s.refuted() && s.isBroad():
		most, inAll, bySize = mostSuspects, 3*mostSuspects, false
	case s.refuted():
		most = 2
	}
	if s.irrelevant > 3*mostSuspects { // another edit makes many inputs differ
		most = max(most/6, 1)
	}
	slices.SortStableFunc(suspects, func(a, b run) int {
		order := cmp.Or(
			compareBools(a.old.Incidental, b.old.Incidental),
			compareBools(a.old.Public == a.new.Public, b.old.Public == b.new.Public),
			compareBools(a.old.Status != worker.Returned, b.old.Status != worker.Returned))
		if order != 0 || !bySize {
			return order
		}
		return cmp.Compare(inputs.Cost(a.Node), inputs.Cost(b.Node))
	})
	taken, turns := map[string]int{}, make([][]snippet.Case, most)
	for _, r := range suspects {
		ending := fmt.Sprint(r.old.Status, r.new.Status, r.old.Incidental, r.old.Error == r.new.Error,
			r.FromProject, r.Direct, s.namesPrivate(r.Case), s.refusal(r) != nil)
		if len(s.found)+s.irrelevant > 0 {
			ending += fmt.Sprint(s.changedMarks(r))
		}
		if turn := taken[ending]; turn < most {
			taken[ending]++
			if bySize {
				turn = 0
			}
			turns[turn] = append(turns[turn], r.Case)
		}
	}
	cases = slices.Concat(turns...)
	return cases[:min(len(cases), inAll)]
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
	s.work += workPerInput + d.old.Work
	if seen, err := s.runDetailed(ctx, other); err != nil || seen.relevance == reportable {
		return seen, err
	}
	return d, nil
}

// examine records each thing that differs in a run.
func (s *Search) examine(ctx context.Context, d difference) error {
	if d.relevance == reportable && !slices.ContainsFunc(s.aspects(d), s.improves) {
		return nil
	}
	d, err := s.rejudge(ctx, d)
	if err != nil || d.relevance == nothing {
		return err
	}
	for _, aspect := range s.aspects(d) {
		if err := s.record(ctx, aspect); err != nil {
			return err
		}
	}
	return nil
}

// record turns a difference into a finding, if no finding explains it or it is a better example than the one that does.
func (s *Search) record(ctx context.Context, d difference) error {
	if d.relevance < privateOnly {
		s.irrelevant++
		s.discount(d)
		return nil
	}
	if d.relevance == privateOnly && !s.worthObserving(d) {
		s.ignore(d.facts)
		return nil
	}
	if !s.improves(d) {
		return nil
	}
	if s.failures >= mostEarlyFailures && !s.deep {
		s.postponed = append(s.postponed, d.run)
		return nil
	}
	s.attempts[s.attempt(d)]++
	original, known := d, s.explaining(d)
	d, err := s.shrinkIfSteady(ctx, d, known)
	if err != nil {
		return err
	}
	found, err := s.confirmWithOrigin(ctx, d)
	if found == nil && err == nil && d.relevance == privateOnly {
		d, err = s.followUp(ctx, d)
		if err == nil && d.relevance == reportable {
			return s.examine(ctx, d)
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
	found.example = original.FromProject
	if known >= 0 {
		s.found = slices.Delete(s.found, known, known+1)
	}
	s.found = append(slices.DeleteFunc(s.found, func(f finding) bool { return f.Code == found.Code }), *found)
	s.trim()
	if s.isBroad() && original.relevance == reportable && s.explaining(original) < 0 {
		return s.record(ctx, original) // it shrank to another difference
	}
	return nil
}

// attempt returns the name under which the attempts to confirm a difference are counted.
func (s *Search) attempt(d difference) string {
	name := fmt.Sprint(d.class(), d.relevance, d.old.Status != worker.Returned, d.widens())
	if slices.ContainsFunc(s.found, func(f finding) bool { return f.class == d.class() }) {
		name += d.way()
	}
	return name
}

// improves reports whether a difference would add to the findings, and is still worth an attempt.
func (s *Search) improves(d difference) bool {
	weak := d.old.Status != worker.Returned
	if s.attempts[s.attempt(d)] >= mostAttempts ||
		s.refuted() && (d.relevance != reportable || d.kind == kindHang || weak && d.old.Untyped) {
		return false
	}
	at := s.explaining(d)
	if at < 0 {
		return true
	}
	known := s.found[at]
	if known.class != d.class() {
		return false
	}
	isPlainer := known.relevance == d.relevance && known.weak == weak && known.way == d.way() &&
		known.odd > 0 && oddness(d.Case) < known.odd && (known.unlikely || !inputs.HasUnlikelyValue(d.Case))
	return known.relevance < d.relevance || known.weak && !weak || isPlainer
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

// shrinkIfSteady shrinks a difference unless the old version's own side of it changes from run to run. It stays in its
// group: that of the finding at an index, or none that is known if the index is -1.
func (s *Search) shrinkIfSteady(ctx context.Context, d difference, known int) (difference, error) {
	if key := d.facts[0].key; key.Channel != "" {
		if again, err := s.runDetailed(ctx, d.Case); err != nil || again.old.Facts[key] != d.old.Facts[key] {
			return d, err
		}
	}
	// A further witness of a class is paid for from what is left, so that a search for one slip takes no longer for it.
	isFurther := slices.ContainsFunc(s.found, func(f finding) bool { return f.class == d.class() }) && s.refuted()
	return s.shrink(ctx, d, func(d difference, r run) (difference, bool) {
		if isFurther && !s.isBroad() {
			s.work += workPerInput + r.old.Work
		}
		for _, other := range s.aspects(s.judge(r)) {
			other.secondary = other.secondary || d.secondary
			if alike(d, other) && s.explaining(other) == known {
				return other, true
			}
		}
		return d, false
	})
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

// alike reports whether another difference is as good an example as d.
func alike(d, other difference) bool {
	return other.relevance == d.relevance && other.class() == d.class() && other.widens() == d.widens() &&
		(other.old.Status == worker.Returned || other.old.Error == d.old.Error) && other.new.Error == d.new.Error &&
		(d.facts[0].oneSide || !other.facts[0].oneSide) && oddness(other.Case) <= oddness(d.Case) &&
		other.secondary == d.secondary && (!d.secondary || other.facts[0].field == d.facts[0].field)
}

package witness

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"asbefore/internal/python/pyast"
	"asbefore/internal/result"
	"asbefore/witness/inputs"
	"asbefore/witness/snippet"
	"asbefore/witness/worker"
)

const mostBreaches = 3 // witnesses of one callable

// breachKinds are in the order in which a reader would want them shown.
var breachKinds = []string{"ensures", "assert", "requires", "exception", "invariant"}

// classOf is the same for breaches of one obligation.
func classOf(b worker.Breach) string {
	if b.Clause > 0 {
		return fmt.Sprint(b.Kind, b.Clause)
	}
	return fmt.Sprint(b.Kind, b.Line, b.Error)
}

// breaches returns those of a run that count, the most telling first. Only a careful run knows its domain.
func (s *Search) breaches(r run) []worker.Breach {
	if !r.old.Status.Finished() || r.old.Domain != worker.Inside {
		return nil
	}
	all := slices.DeleteFunc(slices.Clone(r.old.Breaches), func(b worker.Breach) bool {
		return r.old.Loose && (b.Doubtful || r.Final || inputs.Odd(r.Case))
	})
	slices.SortStableFunc(all, func(a, b worker.Breach) int {
		return slices.Index(breachKinds, a.Kind) - slices.Index(breachKinds, b.Kind)
	})
	return all
}

// unreported reports whether a breach is of an obligation that has no witness yet, and is still worth one.
func (s *Search) unreported(b worker.Breach) bool {
	return s.attempts[classOf(b)] < mostAttempts && (len(s.found) < mostBreaches || b.Kind == "ensures" && s.ranked()[0].Kind != b.Kind)
}

// inspect takes the simplest runs that broke the contract through a careful run, shrinking and confirmation.
func (s *Search) inspect(ctx context.Context, runs []run) error {
	var suspects []run
	for _, r := range runs {
		s.noteSlow(r)
		if r.old.Status.Finished() && r.old.Entered {
			if len(r.old.Breaches) == 0 {
				s.agreed++
			} else if slices.ContainsFunc(r.old.Breaches, s.unreported) {
				suspects = append(suspects, r)
			}
		}
	}
	slices.SortStableFunc(suspects, func(a, b run) int {
		return cmp.Or(compareBools(a.old.Incidental, b.old.Incidental), compareBools(b.Direct, a.Direct), cmp.Compare(inputs.Cost(a.Node), inputs.Cost(b.Node)))
	})
	var cases []snippet.Case
	for _, r := range suspects[:min(len(suspects), 2*mostSuspects)] {
		cases = append(cases, r.Case)
	}
	careful, err := s.try(ctx, worker.Careful, s.limits(), cases)
	for _, r := range careful {
		s.work += workPerInput + r.old.Work
		counted := s.breaches(r)
		if len(counted) == 0 && len(r.old.Breaches) > 0 && r.old.Domain == worker.Inside {
			s.spare(r)
		}
		if at := slices.IndexFunc(counted, s.unreported); at >= 0 && err == nil {
			err = s.prosecute(ctx, r, classOf(counted[at]))
		}
	}
	return err
}

func (s *Search) spare(r run) {
	if call := s.plainly(r.Case); len(call) < 120 && (s.claims.spared == "" || len(call) < len(s.claims.spared)) {
		s.claims.spared = call
	}
}

func (s *Search) plainly(c snippet.Case) string {
	p := s.scope.Print(c, func(string) bool { return false })
	return strings.ReplaceAll(p.Text(append(p.Action, p.Value)...), "\n", "; ")
}

func (s *Search) noteSlow(r run) {
	if k := s.claims; r.old.Status == worker.Exhausted && r.old.Entered && modest(r.Case) && (k.slow == nil || inputs.Cost(r.Node) < inputs.Cost(k.slow.Node)) {
		k.slow = &r.Case
	}
}

// prosecute shrinks a run that broke an obligation, and records its witness if fresh processes confirm it.
func (s *Search) prosecute(ctx context.Context, r run, class string) error {
	if s.attempts == nil {
		s.attempts = map[string]int{}
	}
	s.attempts[class]++
	ofClass := func(b worker.Breach) bool { return classOf(b) == class }
	d, err := s.shrink(ctx, difference{run: r}, func(_ difference, other run) (difference, bool) {
		return difference{run: other}, slices.ContainsFunc(s.breaches(other), ofClass)
	})
	if err != nil {
		return err
	}
	for _, code := range s.showings(d) {
		seen, err := s.rerun(ctx, code, ofClass)
		if err != nil {
			return err
		}
		if seen != nil {
			s.convict(run{Case: d.Case, old: seen}, d.old.Loose, code)
			return nil
		}
	}
	s.unstable = true
	return nil
}

// showings returns snippets for a run: one that also shows what the call changed, if it did, and the plain call.
func (s *Search) showings(d difference) (codes []string) {
	var views []string
	inOrder := func(a, b worker.FactKey) int { return strings.Compare(a.String(), b.String()) }
	for _, key := range slices.SortedFunc(maps.Keys(d.old.Facts), inOrder) {
		view, _, _ := strings.Cut(key.View, "[") // the whole container, and not one item
		isState := key.Channel == worker.State || key.Channel == worker.Global
		if isState && view != "" && !slices.Contains(views, view) && len(views) < 3 {
			views = append(views, view)
		}
	}
	if d.old.Status == worker.Returned && len(views) > 0 {
		codes = append(codes, s.write(d, fact{view: "($result, " + strings.Join(views, ", ") + ")"}, true))
	}
	return append(codes, s.write(d, fact{view: "$result"}, true))
}

// rerun returns what a snippet does, if it breaks the obligation under two hash seeds, and does the same with no clause evaluated.
func (s *Search) rerun(ctx context.Context, code string, wanted func(worker.Breach) bool) (first *worker.Answer, _ error) {
	for i, mode := range []worker.Mode{worker.Careful, worker.Muted, worker.Careful} {
		answers, err := both(ctx, s, i/2, func(w *worker.Worker) ([]worker.Answer, error) { return w.Rerun(ctx, mode, replayLimits, code) })
		if err != nil {
			return nil, err
		}
		seen := &answers[oldSide][0]
		first = cmp.Or(first, seen)
		if !seen.Status.Finished() || seen.Shown != first.Shown || mode != worker.Muted && !slices.ContainsFunc(seen.Breaches, wanted) {
			return nil, nil
		}
	}
	return first, nil
}

func (s *Search) convict(r run, loose bool, code string) {
	r.old.Loose = loose
	breaches := s.breaches(r)
	if len(breaches) == 0 {
		return
	}
	f := finding{Witness: result.Witness{Kind: breaches[0].Kind, Code: code}, standing: counts, old: *r.old}
	f.rank, f.Outcome = float64(1_000_000*slices.Index(breachKinds, f.Kind)+len(code)), cmp.Or(r.old.Shown, emptyRepr)
	for _, b := range breaches {
		s.attempts[classOf(b)] = mostAttempts
		f.Violates = append(f.Violates, s.obligation(b))
	}
	f.reason = breachReason(f.Violates[0])
	lines := strings.Split(s.old.Module.Text, "\n")
	for _, step := range r.old.Path {
		if step.Line > 0 && step.Line <= len(lines) {
			step.Text = strings.TrimSpace(lines[step.Line-1])
		}
		f.Path = append(f.Path, step)
	}
	if !s.refuted() {
		s.refutedAt = s.work
	}
	s.found = append(s.found, f)
}

func (s *Search) obligation(b worker.Breach) result.Obligation {
	o := result.Obligation{Kind: b.Kind, Path: s.old.Module.Path, Line: b.Line, Why: b.Why}
	if b.Clause > 0 {
		clause := s.terms.clauses[b.Clause-1]
		o.Clause, o.ClausePath, o.ClauseLine = clause.Text, clause.Pos.Path, clause.Pos.Line
	} else if b.Kind == "assert" {
		s.old.Node.Walk(func(n *pyast.Node) bool {
			if test := n.Test(); n.Is(pyast.Assert) && n.Line <= b.Line && b.Line <= n.EndLine && test.Line == test.EndLine {
				o.Clause = strings.Split(s.old.Module.Text, "\n")[test.Line-1][test.Col:test.EndCol]
			}
			return true
		})
	}
	return o
}

func breachReason(o result.Obligation) string {
	if o.Kind == "exception" {
		return o.Why
	}
	return strings.TrimSuffix(map[string]string{
		"ensures": "breaks its postcondition", "assert": "fails an assertion",
		"requires": "breaks a callee's precondition", "invariant": "breaks a loop invariant",
	}[o.Kind]+": "+o.Clause, ": ")
}

// noteHang says so if a small input goes on for very long. That may only be slow, so it is no counterexample.
func (s *Search) noteHang(ctx context.Context) error {
	if s.claims == nil || s.claims.slow == nil || s.refuted() {
		return nil
	}
	limits := worker.Limits{Steps: 25 * usualLimits.Steps, Seconds: 3}
	runs, err := s.try(ctx, worker.Careful, limits, []snippet.Case{*s.claims.slow})
	if err == nil && runs[0].old.Status == worker.Exhausted && runs[0].old.Domain == worker.Inside {
		s.note("%s had not finished after %d steps, so it may never finish", s.plainly(runs[0].Case), limits.Steps)
	}
	return err
}

// misgivings describes what was seen and is not a counterexample.
func (s *Search) misgivings() (notes []string) {
	if s.claims.spared != "" {
		notes = append(notes, "it fails on "+s.claims.spared+", which may be of the wrong sort; annotate its parameters, or give their types in an overlay")
	}
	if s.unstable {
		notes = append(notes, "some failures did not repeat in fresh processes: time, chance or hash order may decide them")
	}
	switch {
	case s.agreed > 0 || s.inputs == 0 || notes != nil:
	case s.statuses[worker.Excluded] > s.inputs/2:
		notes = append(notes, fmt.Sprintf("none of %d inputs was seen to meet the preconditions and finish; a test or docstring example that calls it would give one", s.inputs))
	default:
		notes = append(notes, fmt.Sprintf("none of %d inputs ran the callable to its end: %s", s.inputs, s.obstacle()))
	}
	return notes
}

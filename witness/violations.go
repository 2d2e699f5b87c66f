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

const mostViolations = 3 // witnesses of one callable

// violationKinds are in the order in which a reader would want them shown.
var violationKinds = []string{"ensures", "assert", "requires", "exception", "cost", "invariant", "width", "unguarded"}

// classOf is the same for violations of one obligation.
func classOf(b worker.Violation) string {
	if b.Clause > 0 {
		return fmt.Sprint(b.Kind, b.Clause)
	}
	return fmt.Sprint(b.Kind, b.Line, b.Error, b.Path, b.Text)
}

// violations returns those of a run that count, the most telling first. Only a detailed run knows its domain.
func (s *Search) violations(r run) []worker.Violation {
	if !r.old.Status.Finished() || r.old.Domain != worker.Inside {
		return nil
	}
	all := slices.DeleteFunc(slices.Clone(r.old.Violations), func(b worker.Violation) bool {
		return r.old.Untyped && (b.Doubtful || r.NoMutation || inputs.HasUnlikelyValue(r.Case))
	})
	slices.SortStableFunc(all, func(a, b worker.Violation) int {
		return slices.Index(violationKinds, a.Kind) - slices.Index(violationKinds, b.Kind)
	})
	return all
}

// unreported reports whether a violation is of an obligation that has no witness yet, and is still worth one.
func (s *Search) unreported(b worker.Violation) bool {
	if s.attempts[classOf(b)] >= mostAttempts {
		return false
	}
	return len(s.found) < mostViolations || b.Kind == "ensures" && s.ranked()[0].Kind != b.Kind
}

// triageViolations takes the simplest runs that broke the contract through a detailed run, shrinking and confirmation.
func (s *Search) triageViolations(ctx context.Context, runs []run) error {
	var suspects []run
	for _, r := range runs {
		s.noteSlow(r)
		if r.old.Status.Finished() && r.old.Entered {
			if len(r.old.Violations) == 0 {
				s.agreed++
			} else if slices.ContainsFunc(r.old.Violations, s.unreported) {
				suspects = append(suspects, r)
			}
		}
	}
	slices.SortStableFunc(suspects, func(a, b run) int {
		return cmp.Or(compareBools(a.old.Incidental, b.old.Incidental), compareBools(b.Direct, a.Direct),
			cmp.Compare(inputs.Cost(a.Node), inputs.Cost(b.Node)))
	})
	var cases []snippet.Case
	for _, r := range suspects[:min(len(suspects), 2*mostSuspects)] {
		cases = append(cases, r.Case)
	}
	detailed, err := s.try(ctx, worker.Detailed, s.limits(), cases)
	for _, r := range detailed {
		s.work += workPerInput + r.old.Work
		counted := s.violations(r)
		if len(counted) == 0 && len(r.old.Violations) > 0 && r.old.Domain == worker.Inside {
			s.noteExcused(r)
		}
		if at := slices.IndexFunc(counted, s.unreported); at >= 0 && err == nil {
			err = s.confirmViolation(ctx, r, classOf(counted[at]))
		}
	}
	return err
}

// noteExcused keeps the shortest call whose failure an argument of the wrong type would explain, for a note.
func (s *Search) noteExcused(r run) {
	call := s.oneLine(r.Case)
	if len(call) < 120 && (s.verifying.excused == "" || len(call) < len(s.verifying.excused)) {
		s.verifying.excused = call
	}
}

// oneLine prints a case on one line.
func (s *Search) oneLine(c snippet.Case) string {
	p := s.scope.Print(c, func(string) bool { return false })
	return strings.ReplaceAll(p.Text(append(p.Action, p.Value)...), "\n", "; ")
}

func (s *Search) noteSlow(r run) {
	if r.old.Status != worker.Exhausted || !r.old.Entered || !isSmall(r.Case) {
		return
	}
	if k := s.verifying; k.slow == nil || inputs.Cost(r.Node) < inputs.Cost(k.slow.Node) {
		k.slow = &r.Case
	}
}

// confirmViolation shrinks a run that broke an obligation, and records its witness if fresh processes confirm it.
func (s *Search) confirmViolation(ctx context.Context, r run, class string) error {
	s.attempts[class]++
	ofClass := func(b worker.Violation) bool { return classOf(b) == class }
	d, err := s.shrink(ctx, difference{run: r}, func(_ difference, other run) (difference, bool) {
		return difference{run: other}, slices.ContainsFunc(s.violations(other), ofClass)
	})
	if err != nil {
		return err
	}
	for _, code := range s.violationSnippets(d) {
		seen, err := s.rerun(ctx, code, ofClass)
		if err != nil {
			return err
		}
		if seen != nil {
			err := s.addPath(ctx, code, seen)
			s.recordViolation(run{Case: d.Case, old: seen}, d.old.Untyped, code)
			return err
		}
	}
	s.unstable = true
	return nil
}

// violationSnippets returns snippets for a run: one that also shows what the call changed, if it did, and the plain
// call.
func (s *Search) violationSnippets(d difference) (codes []string) {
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

// rerun returns what a snippet does, if it breaks the obligation under two hash seeds, and does the same with no clause
// evaluated.
func (s *Search) rerun(
	ctx context.Context, code string, wanted func(worker.Violation) bool,
) (first *worker.Answer, _ error) {
	for i, mode := range []worker.Mode{worker.Detailed, worker.Unchecked, worker.Detailed} {
		seed := i / 2
		answers, err := both(ctx, s, seed, func(w *worker.Worker) ([]worker.Answer, error) {
			return w.Rerun(ctx, mode, replayLimits, code)
		})
		if err != nil {
			return nil, err
		}
		seen := &answers[oldSide][0]
		first = cmp.Or(first, seen)
		violates := mode == worker.Unchecked || slices.ContainsFunc(seen.Violations, wanted)
		if !seen.Status.Finished() || seen.Shown != first.Shown || !violates {
			return nil, nil
		}
	}
	return first, nil
}

// addPath runs a confirmed snippet once more, step by step. The path counts only if watching it changed nothing.
func (s *Search) addPath(ctx context.Context, code string, seen *worker.Answer) error {
	answers, err := both(ctx, s, 0, func(w *worker.Worker) ([]worker.Answer, error) {
		return w.Rerun(ctx, worker.Stepped, replayLimits, code)
	})
	if err != nil {
		return err
	}
	isAlike := func(a, b worker.Violation) bool { return classOf(a) == classOf(b) }
	if stepped := answers[oldSide][0]; stepped.Shown == seen.Shown &&
		slices.EqualFunc(stepped.Violations, seen.Violations, isAlike) {
		seen.Arguments, seen.Path = stepped.Arguments, stepped.Path
	}
	return nil
}

// recordViolation records the witness of a confirmed run. Untyped is whether it passes an untyped argument.
func (s *Search) recordViolation(r run, untyped bool, code string) {
	r.old.Untyped = untyped
	violations := s.violations(r)
	if len(violations) == 0 {
		return
	}
	f := finding{Witness: result.Witness{Kind: violations[0].Kind, Code: code}, relevance: reportable}
	f.rank = float64(1_000_000*slices.Index(violationKinds, f.Kind) + len(code))
	f.Outcome = cmp.Or(r.old.Shown, emptyRepr)
	for _, b := range violations {
		s.attempts[classOf(b)] = mostAttempts
		f.Violates = append(f.Violates, s.obligation(b))
	}
	f.reason = violationReason(f.Violates[0])
	f.Arguments, f.Path = r.old.Arguments, r.old.Path
	if !s.refuted() {
		s.refutedAt = s.work
	}
	s.found = append(s.found, f)
}

func (s *Search) obligation(b worker.Violation) result.Obligation {
	o := result.Obligation{Kind: b.Kind, Path: cmp.Or(b.Path, s.old.Module.Path), Line: b.Line, Why: b.Why}
	o.Clause = b.Text
	if b.Clause > 0 {
		clause := s.contracts.clauses[b.Clause-1]
		o.Clause, o.ClausePath, o.ClauseLine = clause.Text, clause.Pos.Path, clause.Pos.Line
	} else if b.Kind == "assert" {
		s.old.Node.Walk(func(n *pyast.Node) bool {
			test, isThere := n.Test(), n.Is(pyast.Assert) && n.Line <= b.Line && b.Line <= n.EndLine
			if isThere && test.Line == test.EndLine {
				o.Clause = strings.Split(s.old.Module.Text, "\n")[test.Line-1][test.Col:test.EndCol]
			}
			return true
		})
	}
	return o
}

func violationReason(o result.Obligation) string {
	if o.Kind == "exception" {
		return o.Why
	}
	return strings.TrimSuffix(map[string]string{
		"ensures": "breaks its postcondition", "assert": "fails an assertion",
		"requires": "breaks a callee's precondition", "invariant": "breaks a loop invariant",
		"cost": "takes more steps than its cost", "width": "computes an int that does not fit",
		"unguarded": "uses shared state without its lock",
	}[o.Kind]+": "+o.Clause, ": ")
}

// noteHang says so if a small input goes on for very long. That may only be slow, so it is no counterexample.
func (s *Search) noteHang(ctx context.Context) error {
	if s.verifying == nil || s.verifying.slow == nil || s.refuted() {
		return nil
	}
	limits := worker.Limits{Steps: 25 * usualLimits.Steps, Seconds: 3}
	runs, err := s.try(ctx, worker.Detailed, limits, []snippet.Case{*s.verifying.slow})
	if err == nil && runs[0].old.Status == worker.Exhausted && runs[0].old.Domain == worker.Inside {
		s.note("%s had not finished after %d steps, so it may never finish", s.oneLine(runs[0].Case), limits.Steps)
	}
	return err
}

// contractNotes describes what was seen and is not a counterexample.
func (s *Search) contractNotes() (notes []string) {
	if s.verifying.excused != "" {
		notes = append(notes, "it fails on "+s.verifying.excused+", which may be of the wrong sort; "+
			"annotate its parameters, or give their types in an overlay")
	}
	if s.unstable {
		notes = append(notes,
			"some failures did not repeat in fresh processes: time, chance or hash order may decide them")
	}
	switch {
	case s.agreed > 0 || s.inputs == 0 || notes != nil:
	case s.statuses[worker.Excluded] > s.inputs/2:
		notes = append(notes, fmt.Sprintf("none of %d inputs was seen to meet the preconditions and finish; "+
			"a test or docstring example that calls it would give one", s.inputs))
	default:
		notes = append(notes, fmt.Sprintf("none of %d inputs ran the callable to its end: %s", s.inputs, s.obstacle()))
	}
	return notes
}

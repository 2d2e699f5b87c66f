package witness

import (
	"context"
	"maps"
	"slices"
	"strings"

	"asbefore/witness/inputs"
	"asbefore/witness/snippet"
	"asbefore/witness/worker"
)

// How many sequels of one sort are tried in the first tier, and in the second.
var sequelsByTier = map[bool]int{false: 60, true: 240}

// sequels is the progress of the search for differences that only show after the call: when its result is used, or when
// the task that started the caller's reads what it wrote before.
type sequels struct {
	result      *run          // one whose result differs only in private state
	usedResult  map[bool]bool // by whether the tier is the second
	startedTask map[bool]bool
}

// trySequels tries each sort of sequel once in each tier, if the code or a round's runs give a reason to. It returns
// the runs that differ because of the target.
func (s *Search) trySequels(ctx context.Context, runs []run) (suspects []run, err error) {
	q := &s.sequels
	if q.usedResult == nil {
		q.usedResult, q.startedTask = map[bool]bool{}, map[bool]bool{}
	}
	if s.gen.Target == nil || s.nested() || s.sweeping {
		return nil, nil
	}
	if at := slices.IndexFunc(runs, s.differsOnlyWithinResult); at >= 0 && q.result == nil {
		q.result = &runs[at]
	}
	if q.result != nil && !q.usedResult[s.deep] {
		q.usedResult[s.deep] = true
		next := func() inputs.Sequel { return s.gen.OnResult(q.result.Case, s.gen.Classes[q.result.old.Class]) }
		return s.controlled(ctx, next, s.shownByResult)
	}
	if slices.Contains(s.gen.Topics, snippet.Tasks) && !q.startedTask[s.deep] {
		q.startedTask[s.deep] = true
		return s.controlled(ctx, s.gen.InChildTask, func(_, _ run) bool { return true })
	}
	return nil, nil
}

func (s *Search) differsOnlyWithinResult(r run) bool {
	return r.Direct && r.Kids[snippet.ConsumerAt].Is(snippet.Action) && s.gen.Classes[r.old.Class] != nil &&
		r.old.Public == r.new.Public && r.old.Private != r.new.Private && s.ranEdit(r)
}

// controlled runs some sequels, and returns a few that differ, whose controls do not, and that fair accepts.
func (s *Search) controlled(
	ctx context.Context, next func() inputs.Sequel, fair func(sequel, control run) bool,
) (suspects []run, _ error) {
	var cases []snippet.Case
	controls := map[*snippet.Node]snippet.Case{}
	for range sequelsByTier[s.deep] {
		if sequel := next(); sequel.Case.Node != nil {
			cases, controls[sequel.Case.Node] = append(cases, sequel.Case), sequel.Control
		}
	}
	runs, err := s.try(ctx, worker.Aside, s.limits(), s.untried(cases))
	if err != nil {
		return nil, err
	}
	for _, r := range runs {
		s.work += (workPerInput + r.old.Work) / 2
	}
	runs = slices.DeleteFunc(runs, func(r run) bool {
		return r.old.Status != worker.Returned || !r.new.Status.Finished() || r.old.Public == r.new.Public
	})
	ignored := s.batch.Ignore // which by now may hide the private state that a sequel brings to light
	defer func() { s.batch.Ignore = ignored }()
	s.batch.Ignore = nil
	for _, r := range runs[:min(len(runs), mostSuspects)] {
		pair, err := s.try(ctx, worker.Detailed, s.limits(), []snippet.Case{r.Case, controls[r.Node]})
		if err != nil {
			return nil, err
		}
		control := pair[1]
		agrees := control.old.Status == worker.Returned && control.new.Status == worker.Returned &&
			!factsDiffer(control, func(key worker.FactKey) bool { return key.Channel != worker.PrivateState })
		if agrees && fair(pair[0], control) {
			suspects = append(suspects, r)
		}
	}
	return suspects, nil
}

// shownByResult reports whether the call gave a result with other private state, and its use ran no further change.
func (s *Search) shownByResult(sequel, control run) bool {
	same := func(side int, a, b *worker.Answer) bool {
		return maps.EqualFunc(s.changedRun(side, a), s.changedRun(side, b), slices.Equal)
	}
	return same(oldSide, sequel.old, control.old) && same(newSide, sequel.new, control.new) &&
		factsDiffer(control, func(key worker.FactKey) bool { return strings.HasPrefix(key.View, "$result") })
}

// factsDiffer reports whether the sides of a detailed run disagree on a fact that counts.
func factsDiffer(r run, counts func(worker.FactKey) bool) bool {
	keys := slices.Concat(slices.Collect(maps.Keys(r.old.Facts)), slices.Collect(maps.Keys(r.new.Facts)))
	return slices.ContainsFunc(keys, func(key worker.FactKey) bool {
		return counts(key) && r.old.Facts[key] != r.new.Facts[key]
	})
}

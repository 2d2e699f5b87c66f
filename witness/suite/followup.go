package suite

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"asbefore/internal/result"
)

// This file takes a difference from its first sighting to a def that is worth a witness.

const (
	mostWitnesses = 8 // of one edit
	mostMeant     = 4 // of those, with an intent
	mostAlike     = 4 // that part in one way, of which half may be tests that were not mutated
)

// differs reports whether the last expressions of two pinned runs show a difference that counts.
func differs(run pair) bool {
	old, new := run[oldSide].Outcome, run[newSide].Outcome
	if !run.ran() || old.Raises+old.Type == "" || new.Raises+new.Type == "" || slices.Contains(starved, old.Raises) {
		return false
	}
	if old.Raises != "" || new.Raises != "" {
		return old.Raises != new.Raises && new.Raises != "MemoryError"
	}
	return old.Literal && (old.Shown != new.Shown || old.Type != new.Type)
}

func sameOutcomes(a, b pair) bool {
	return b.ran() && !slices.ContainsFunc([]int{oldSide, newSide}, func(side int) bool {
		x, y := a[side].Outcome, b[side].Outcome
		return x.Raises != y.Raises || x.Literal && x.Shown != y.Shown || x.Type != y.Type
	})
}

// sighting is a def whose last expression differs, alone and again.
type sighting struct {
	*variant
	source   string
	run      pair // traced
	parting  parting
	statedBy string
	shape    string // of the difference
}

func (x *sighting) isFailing() bool { return x.test.failing && x.parent == nil }

// followUp seeks a witness of a difference, and reports whether the difference repeats.
func (s *Suite) followUp(ctx context.Context, v *variant, run pair, d difference) (steady bool, _ error) {
	hasRoom := func(e *Edit) bool { return e.Wanted && len(e.Witnesses) < mostWitnesses && !s.IsSettled(e) }
	if !slices.ContainsFunc(v.test.tree.reachedBy(&answer{Ran: v.ran}), hasRoom) || s.programOf(v) == nil {
		return true, nil
	}
	var items []item
	for _, source := range v.program.focused(run, d) {
		items = append(items, v.with(source, pinning))
	}
	runs, err := v.test.tree.compare(ctx, 2*batchTime, items...)
	if err != nil {
		return false, err
	}
	// A view that raises on one side shows less than one that gives two values, unless the raising is the difference.
	best := slices.IndexFunc(runs, func(run pair) bool {
		old, new := run[oldSide].Outcome, run[newSide].Outcome
		return differs(run) && (d.view == "" && (old.Literal || old.Raises != "") || old.Raises+new.Raises == "")
	})
	if best < 0 {
		best = slices.IndexFunc(runs, func(run pair) bool { return differs(run) && !run[oldSide].Outcome.Incidental })
	}
	var first *sighting
	if best >= 0 {
		first, err = s.sight(ctx, v, items[best].Source, runs[best])
	}
	if err != nil || first == nil {
		return false, err
	}
	first.shape = d.shape
	return true, s.shrinkAndReport(ctx, first)
}

func (s *Suite) shrinkAndReport(ctx context.Context, first *sighting) error {
	if !s.wants(first) {
		return nil
	}
	if fits, err := s.isAdmitted(ctx, first); err != nil || !fits {
		return err
	}
	source, err := s.reduce(ctx, first.variant, first.source, first.run)
	if err != nil {
		return err
	}
	// Shrinking may have slipped into another difference, or out of the domain.
	if short, err := s.sight(ctx, first.variant, source, pair{}); err != nil {
		return err
	} else if short != nil && short.parting == first.parting && short.run[oldSide].Domain <= first.run[oldSide].Domain {
		short.shape = first.shape
		if found, err := s.report(ctx, short); found || err != nil || source == first.source {
			return err
		}
	}
	_, err = s.report(ctx, first)
	return err
}

// sight runs a def twice more, alone and with other random numbers. It returns nil unless it differs alike each time,
// and an edit accounts for that.
func (s *Suite) sight(ctx context.Context, v *variant, source string, before pair) (*sighting, error) {
	plain, traced := v.with(source, pinning), v.with(source, pinning)
	plain.Alone, plain.Seed, plain.Seconds = true, 1, testLimit
	traced.Alone, traced.Seed, traced.Seconds, traced.Trace = true, 2, testLimit, tracingCalls
	runs, err := v.test.tree.compare(ctx, 0, plain, traced)
	if err != nil || !differs(runs[0]) || !sameOutcomes(runs[0], runs[1]) ||
		before[oldSide] != nil && !sameOutcomes(before, runs[0]) {
		return nil, err
	}
	partings := s.partings(v.test.tree, runs[1], source, v.test.failing)
	if len(partings) == 0 || s.isIncidental(runs[1], partings[0].edit) {
		return nil, nil
	}
	x := &sighting{variant: v, source: source, run: runs[1]}
	x.parting, x.statedBy = s.blame(partings)
	if x.statedBy = cmp.Or(x.statedBy, s.statedName(x.parting.edit, source)); s.raisesUnstated(x.run) {
		x.statedBy = ""
	}
	return x, nil
}

// isAdmitted reports whether a mutated test keeps to the annotations as well as the test did, and whether the old
// version takes the call at all.
func (s *Suite) isAdmitted(ctx context.Context, x *sighting) (bool, error) {
	old := x.run[oldSide]
	if old.Outcome.Incidental && (x.parent != nil || !old.Outcome.Inside) {
		return false, nil
	}
	if x.parent == nil || old.Domain == 0 {
		return true, nil
	}
	root := x.root()
	if root.domain == nil {
		traced := root.item(observing)
		traced.Trace, traced.Seconds = tracingCalls, testLimit
		answers, err := x.test.tree.run(ctx, oldSide, 0, traced)
		if err != nil {
			return false, err
		}
		root.domain = &answers[0].Domain
	}
	return old.Domain <= *root.domain, nil
}

func (x *sighting) intent() result.Intent {
	switch {
	case x.isFailing():
		return ""
	case x.statedBy != "":
		return result.IntentTested
	case x.run[oldSide].Outcome.Raises != "" && x.run[newSide].Outcome.Raises == "":
		return result.IntentWidened
	}
	return ""
}

// quotas returns the groups that a witness would count in, each with its limit.
func (x *sighting) quotas() map[string]int {
	switch intent := x.intent(); {
	case x.isFailing():
		return map[string]int{"failing": 1}
	case intent != "":
		// What shows in another way than the test looks at may be an accident all the same.
		return map[string]int{"meant": mostMeant, "meant " + x.parting.key + x.shape: 1}
	case x.parent == nil:
		return map[string]int{x.parting.key: mostAlike, "unmutated " + x.parting.key: mostAlike / 2}
	}
	return map[string]int{x.parting.key: mostAlike, fmt.Sprint(x.parting.key, x.root().test.name): mostAlike / 2}
}

func (s *Suite) wants(x *sighting) bool {
	e := x.parting.edit
	for group, most := range x.quotas() {
		if e.groups[group] >= most {
			return false
		}
	}
	return e.Wanted && (len(e.Witnesses) < mostWitnesses || x.isFailing())
}

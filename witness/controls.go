package witness

import (
	"context"
	"maps"
	"strings"

	"asbefore/internal/analysis/syntax"
	"asbefore/witness/worker"
)

// This file tells the target's own differences from those of its set-up or its caller. A control runs a case in the
// new revision with the target's old def in place. What that puts back is the doing of the target's edit.

// oldDef returns the source of the old def, within its class, or "" if it cannot stand for the new one.
func (s *Search) oldDef() string {
	if s.verifying != nil || s.old == nil || s.new == nil || s.old.Name != s.new.Name || s.nested() {
		return ""
	}
	source := strings.Join(s.old.Module.Lines(syntax.FirstLine(s.old.Node), s.old.Node.EndLine), "\n") + "\n"
	switch {
	case s.old.Class != nil:
		return "class " + ownName(s.old.Class.Name) + ":\n" + source
	case s.old.Node.Col > 0:
		return "if True:\n" + source
	}
	return source
}

// needsControl reports whether a detailed run differs after running the edit, and something else differed before it.
func (s *Search) needsControl(r run) bool {
	return (r.old.Edited || r.new.Edited) && s.admitted(r) && r.new.Status.Finished() && !r.old.Incidental &&
		!maps.Equal(r.old.Facts, r.new.Facts) && (differedBefore(r) || !r.Direct && !aroseInside(r))
}

// addControls gives a control to each of some detailed runs that needs one.
func (s *Search) addControls(ctx context.Context, batch worker.Batch, runs []run) error {
	var trials []worker.Trial
	var controlled []*run
	for i, r := range runs {
		if s.needsControl(r) {
			trials, controlled = append(trials, s.trial(r.Case)), append(controlled, &runs[i])
		}
	}
	if len(trials) == 0 {
		return nil
	}
	if batch.Transplant = s.oldDef(); batch.Transplant == "" {
		return nil
	}
	answers, err := s.workers[[2]int{newSide, 0}].Try(ctx, batch, trials)
	if err != nil {
		return err
	}
	for i, r := range controlled {
		s.work += (workPerInput + answers[i].Work) / 2
		if answers[i].Status.Finished() {
			r.control = &answers[i]
			itemize(r.control.Facts)
		}
	}
	return nil
}

// restores reports whether the run has a control that ends as the old version does, and agrees with it on a fact.
func (r run) restores(key worker.FactKey) bool {
	return r.control != nil && r.control.Facts[raisedClass] == r.old.Facts[raisedClass] &&
		r.control.Facts[key] == r.old.Facts[key]
}

package pipeline

import (
	"slices"

	"asbefore/history/edits"
)

// This file has the argument. If importing leaves corresponding namespaces, and each edited pair agrees when a call of
// a paired callable is one shared step, then the revisions agree. An edit for which that is not shown is open.

// isDischarged reports whether an edit is shown to make no difference, as long as no other does.
func (s *session) isDischarged(t *task) bool {
	if t.pair != nil {
		return t.proved() || s.isDischargedByCallers(t, nil)
	}
	return s.isModuleDischarged(t)
}

// isModuleDischarged is isDischarged for the edit of a module or a file.
func (s *session) isModuleDischarged(t *task) bool {
	e := t.edit
	switch {
	case t.refuted() || len(e.Obstacles) > 0 || !s.imports(t):
		return false
	case s.NoExec && e.MayFail != "": // only running the import can tell
		return false
	case t.Edited && !t.started:
		return false
	case t.Edited && !s.NoExec && !t.cycleKnown:
		return false
	case len(t.callers) != len(e.Users): // not every user of a changed private name has a task
		return false
	}
	cycleImports := !slices.ContainsFunc(t.cycle, func(module *task) bool { return !s.imports(module) })
	usersProved := !slices.ContainsFunc(t.callers, func(user *task) bool { return !user.proved() })
	return cycleImports && usersProved
}

// isDischargedByCallers reports whether all that uses a helper is proved with the helper inlined.
// Visiting holds the helpers that are being asked about, so that recursion proves nothing.
func (s *session) isDischargedByCallers(helper *task, visiting []*task) bool {
	if !helper.helper || helper.refuted() || slices.Contains(visiting, helper) {
		return false
	}
	for _, caller := range helper.callers {
		// A caller that is new, or a helper that differs too, is itself inlined in other proofs.
		isNew := caller.pair.Old == nil
		provedInlined := caller.proved() && caller.inlines(helper)
		if !isNew && !provedInlined && !s.isDischargedByCallers(caller, append(visiting, helper)) {
			return false
		}
	}
	// No proof may assume that the helper's two versions agree.
	return !slices.ContainsFunc(s.tasks, func(other *task) bool {
		hasProof := other.attempt != nil && (other.attempt.Accepted() || other.cached != nil)
		return other != helper && hasProof && !other.inlines(helper)
	})
}

// openTasks returns the edits that may make a difference, and the modules that are not known to import.
func (s *session) openTasks() []*task {
	if s.Claims != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.tasks), func(t *task) bool {
		failed := t.pair == nil && t.checking && t.owner == nil && !s.imports(t)
		undischarged := t.Edited && (t.edit != nil || t.listed) && !s.isDischarged(t)
		return !undischarged && !failed
	})
}

// obstaclesTo returns the open edits on which a task's proof rests. Those are all of them, unless every step that it
// can take is resolved. An open module is among them even then, unless the proof is independent of it.
// An upgrade always is, since a package may change anything as it is imported.
func (s *session) obstaclesTo(t *task, open []*task) []*task {
	independent := s.isIndependent(t)
	return slices.DeleteFunc(slices.Clone(open), func(other *task) bool {
		if other == t {
			return true
		}
		mayAffect := !t.resolved || isUpgrade(other) || isModule(other) && !independent || mayStandIn(other, t)
		isRun := slices.ContainsFunc(t.runs, func(pair *edits.Pair) bool { return s.byPair[pair] == other })
		return !mayAffect && !isRun
	})
}

// isIndependent reports whether a proof can do without corresponding namespaces: each version was verified in its own
// revision, and was seen to import.
func (s *session) isIndependent(t *task) bool {
	return t.attempt != nil && t.attempt.ByContracts() && !s.NoExec && t.module != nil && s.imports(t.module)
}

// mayStandIn reports whether a call of a method may find an added or removed override in its place.
func mayStandIn(other, t *task) bool {
	if other.pair == nil {
		return false
	}
	if other.pair.Old == t.pair.Old || other.pair.New == t.pair.New {
		return true
	}
	addedOrRemoved := other.pair.Old == nil || other.pair.New == nil
	return addedOrRemoved && t.pair.New.Class != nil && other.pair.Either().Node.Binds() == t.pair.New.Node.Binds()
}

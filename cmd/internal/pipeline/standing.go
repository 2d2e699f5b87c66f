package pipeline

import (
	"slices"
)

// This file has the argument. If importing leaves corresponding namespaces, and each edited pair agrees when a call of
// a paired callable is one shared step, then the revisions agree. An edit for which that is not shown is open.

// isSettled reports whether an edit makes no difference, as long as no other does.
func (s *session) isSettled(t *task) bool {
	if t.pair != nil {
		return t.proved() || s.isSettledByCallers(t)
	}
	e := t.edit
	return !t.refuted() && len(e.Obstacles) == 0 && s.imports(t) && (e.MayFail == "" || !s.NoExec) && (t.started || !t.Edited) &&
		(s.NoExec || !t.Edited || t.waysKnown) && len(t.callers) == len(e.Users) &&
		!slices.ContainsFunc(t.ways, func(way *task) bool { return !s.imports(way) }) &&
		!slices.ContainsFunc(t.callers, func(user *task) bool { return !user.proved() })
}

// isSettledByCallers reports whether all that uses a helper is proved with the helper in line.
func (s *session) isSettledByCallers(helper *task) bool {
	var covered func(t *task, seen []*task) bool
	covered = func(t *task, seen []*task) bool {
		if !t.helper || t.refuted() || slices.Contains(seen, t) {
			return false
		}
		// A caller that is new, or a helper that differs too, is in line in other proofs. None may share a call of this one.
		return !slices.ContainsFunc(t.callers, func(caller *task) bool {
			inLine := caller.proved() && caller.inlines(t)
			return caller.pair.Old != nil && !inLine && !covered(caller, append(seen, t))
		}) && !slices.ContainsFunc(s.tasks, func(other *task) bool {
			return other != t && other.attempt != nil && (other.attempt.Accepted() || other.recalled != nil) && !other.inlines(t)
		})
	}
	return covered(helper, nil)
}

// openTasks returns the edits that may make a difference, and the modules that are not known to import.
func (s *session) openTasks() []*task {
	if s.Claims != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.tasks), func(t *task) bool {
		failed := t.pair == nil && t.checking && t.owner == nil && !s.imports(t)
		unsettled := t.Edited && (t.edit != nil || t.listed) && !s.isSettled(t)
		return !unsettled && !failed
	})
}

// obstaclesTo returns the open edits on which a task's proof rests. Those are all of them, unless every step that it
// can take is resolved. An open module is among them even then, unless the proof is independent of it.
func (s *session) obstaclesTo(t *task, open []*task) []*task {
	independent := s.isIndependent(t)
	return slices.DeleteFunc(slices.Clone(open), func(other *task) bool {
		if other == t || !t.resolved || isModule(other) && !independent || mayStandIn(other, t) {
			return other == t
		}
		for _, pair := range t.runs {
			if s.byPair[pair] == other {
				return false
			}
		}
		return true
	})
}

// isIndependent reports whether a proof can do without corresponding namespaces: each version was verified in its own
// revision, and was seen to import.
func (s *session) isIndependent(t *task) bool {
	return t.attempt != nil && t.attempt.ByContracts() && !s.NoExec && t.module != nil && s.imports(t.module)
}

// mayStandIn reports whether a call of a method may find an added or removed override in its place.
func mayStandIn(other, t *task) bool {
	return other.pair != nil && (other.pair.Old == t.pair.Old || other.pair.New == t.pair.New ||
		(other.pair.Old == nil || other.pair.New == nil) && t.pair.New.Class != nil && other.pair.Either().Node.Binds() == t.pair.New.Node.Binds())
}

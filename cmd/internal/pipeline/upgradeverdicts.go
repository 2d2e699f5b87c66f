package pipeline

import (
	"slices"
	"strings"

	"asbefore/history/upgrades"
	"asbefore/internal/result"
	"asbefore/witness"
)

// This file gives each upgrade its share of what the pool has found, so that it is judged like any other edit.

// mostUpgradeNotes bounds the notes that an upgrade takes from its readers.
const mostUpgradeNotes = 3

// shareOut is called once the queue has stopped.
func (s *session) shareOut() {
	u := &s.upgrading
	if u.pool == nil {
		return
	}
	for _, reader := range u.pool.readers {
		if reader.pair != nil {
			s.shareSearch(reader)
		}
	}
	for _, reader := range u.pool.readers {
		if reader.imported != nil {
			s.shareImport(reader)
		}
	}
	for _, w := range u.pool.tested.Witnesses {
		t := s.attribute(&w.Witness, w.Modules, u.leads[w.Through])
		if _, name, found := strings.Cut(w.Through, "::"); found {
			w.Reason = name + ": " + w.Reason
		}
		w.Lines, t.tested.Witnesses = nil, append(t.tested.Witnesses, w)
	}
	for id := range u.pool.tested.Entered {
		for _, t := range s.mayMeet(id) {
			t.tested.Agreed, t.tested.Notes = u.pool.tested.Agreed, u.pool.tested.Notes
		}
	}
}

// attribute names in a witness the upgrades that it may come from, and returns the task of the likeliest.
func (s *session) attribute(w *result.Witness, ran []string, leads []*upgrades.Upgrade) *task {
	causes := s.upgrading.Causes(ran, leads, w.Old+" "+w.New)
	w.Upgrades = nil
	for _, cause := range causes {
		w.Upgrades = append(w.Upgrades, cause.Title())
	}
	return s.upgrading.tasks[causes[0]]
}

// mayMeet returns the tasks of the upgrades that a reader is likely to run.
func (s *session) mayMeet(reader string) (tasks []*task) {
	for _, one := range s.upgrading.Open() {
		if one.IsPython() || one.OnStart || slices.Contains(s.upgrading.leads[reader], one) {
			tasks = append(tasks, s.upgrading.tasks[one])
		}
	}
	return tasks
}

func (t *task) takeNotes(notes ...string) {
	for _, note := range notes {
		if note != "" && len(t.Notes) < mostUpgradeNotes && !slices.Contains(t.Notes, note) {
			t.Notes = append(t.Notes, note)
		}
	}
}

// shareSearch gives the witnesses of a reader to their upgrades, each by a reader of its own.
func (s *session) shareSearch(reader *task) {
	u := &s.upgrading
	for _, t := range s.mayMeet(reader.ID()) {
		t.found.Agreed += reader.found.Agreed
		t.takeNotes(reader.found.Incidental)
		*t.clock += *reader.clock
	}
	shares := map[*task]*task{}
	for i, w := range reader.found.Witnesses {
		trace := reader.found.Traces[i]
		if trace.OfEdits {
			continue
		}
		if trace.OfUpgrades { // so no edit that it ran is to blame
			trace.Old, trace.New = nil, nil
		}
		w.Reason = trace.Reason
		t := s.attribute(&w, trace.Modules, u.leads[reader.ID()])
		if shares[t] == nil {
			share := *reader
			share.owner, share.found = t, witness.Outcome{Reason: w.Reason}
			shares[t], t.readers = &share, append(t.readers, &share)
		}
		found := &shares[t].found
		at := len(found.Witnesses)
		if at > 0 && !trace.Direct && failuresFirst(w, found.Witnesses[0]) < 0 {
			at = 0
		}
		found.Witnesses, found.Traces = slices.Insert(found.Witnesses, at, w), slices.Insert(found.Traces, at, trace)
	}
}

// failuresFirst keeps what no longer works from being lost among the many values that an upgrade may change a little.
func failuresFirst(a, b result.Witness) int {
	rank := func(w result.Witness) int {
		return slices.Index([]bool{w.Kind == "now-raises" || w.Kind == "hang", w.Kind == "exception", true}, true)
	}
	return rank(a) - rank(b)
}

// shareImport gives a failure to import to the upgrade that its error names, or else to the likeliest.
func (s *session) shareImport(reader *task) {
	u, found := &s.upgrading, reader.imported
	if !found.Fails {
		for _, t := range s.mayMeet(reader.ID()) {
			if found.OldProblem != "" && t.found.Agreed == 0 {
				t.takeNotes(reader.Path + " does not import in the old environment: " + found.OldProblem)
			} else if found.OldProblem == "" && found.NewProblem != "" {
				t.takeNotes(reader.Path + " does not import in the new environment: " + found.NewProblem)
			}
		}
		return
	}
	hasThisFailure := func(t *task) bool { return t.imported != nil && t.imported.Reason == found.Reason }
	named := strings.Split(found.Reason, "'")
	isNamed := func(one *upgrades.Upgrade) bool { return slices.ContainsFunc(named, one.Holds) }
	if len(s.edits) > 0 && slices.ContainsFunc(s.tasks, hasThisFailure) && !slices.ContainsFunc(u.Open(), isNamed) {
		return // an edit may be to blame, and its own check has it
	}
	t := s.attribute(&found.Witnesses[0], named, u.leads[reader.ID()])
	if !slices.ContainsFunc(t.readers, hasThisFailure) {
		reader.owner, t.readers = t, slices.Insert(t.readers, 0, reader)
	}
}

// noteUpgrades says of an edit's witnesses where an upgrade may be their cause.
func (s *session) noteUpgrades(t *task) {
	u := &s.upgrading
	if len(u.tasks) == 0 || isUpgrade(t) {
		return
	}
	for i := range t.Witnesses {
		w := &t.Witnesses[i]
		var origin witness.Origin
		if at := slices.IndexFunc(t.found.Witnesses, sameCode(*w)); at >= 0 {
			origin = t.found.Traces[at].Origin
		}
		if origin.OfUpgrades {
			cause := s.attribute(w, origin.Modules, u.leads[t.ID()])
			t.takeNotes("in the old environment it behaves as before, so the difference comes from " + cause.ID())
		} else if !origin.OfEdits {
			t.takeNotes("the environments differ too, so an upgrade may have a part in it")
		}
	}
}

// withholdProof takes back what is proved of an edit on one Python, where the other side runs on another.
func (s *session) withholdProof(t *task) {
	if s.upgrading.Difference != nil && s.upgrading.PythonDiffers() {
		withdraw([]*task{t}, result.CodeOtherPython, "the two sides run on different Pythons, so nothing is proved")
	}
}

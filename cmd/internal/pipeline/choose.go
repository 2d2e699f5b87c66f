package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"asbefore/history/edits"
	"asbefore/internal/analysis/project"
	"asbefore/internal/result"
)

// choose reads the ledger, and makes a task for each edit that is not inert and for each callable that is named.
func (s *session) choose(ctx context.Context) (err error) {
	s.Progress("finding the edits", 0, 0)
	if s.ledger, err = edits.Compare(s.Old, s.New); err != nil {
		return err
	}
	pairs, modules, err := s.ledger.Named(s.Selectors())
	if err != nil {
		return err
	}
	if s.edits, err = s.ledger.Read(ctx, s.Selectors()); err != nil {
		return err
	}
	for _, file := range s.Revisions.Unread {
		s.edits = append(s.edits, s.ledger.Unread(file.Path, file.Why, file.Old, file.New))
	}
	for _, e := range s.edits {
		if e.Inert == "" {
			s.addEdit(e)
		}
	}
	for _, pair := range pairs {
		t := s.taskOf(pair)
		t.listed, t.named = true, true
	}
	for _, m := range modules {
		s.moduleTask(m).listed = true
	}
	s.addNarrowed()
	s.noteLeftOut()
	s.addPlaceholders()
	return s.checkContracts()
}

// covers reports whether the selectors and the settings take an edit, under its name or the one that it had.
func (s *session) covers(e *edits.Edit) bool {
	taken := s.Selectors().Takes(e.Path, e.Name)
	if e.Pair != nil && e.Pair.Old != nil && s.ledger.PairOf(e.Pair.Old) == e.Pair {
		taken = taken || s.Selectors().Takes(e.Pair.Old.Module.Path, e.Pair.Old.Name)
	}
	return taken && !s.LeftOut(e.Path, e.Name)
}

// addEdit makes the task of an edit. One that the settings leave out has none, unless code that they take may use it.
func (s *session) addEdit(e *edits.Edit) {
	if s.LeftOut(e.Path, e.Name) {
		user, used := s.ledger.UserOf(e, func(file string) bool { return !s.LeftOut(file, result.ModuleEdit) })
		if !used {
			return
		}
		s.users = append(s.users, user)
	}
	s.addTask(s.describeEdit(e), e, e.Pair).listed = s.covers(e)
}

// addPlaceholders gives a result to unedited code that may use the edits, where none of those gets one itself.
func (s *session) addPlaceholders() {
	if len(s.tasks) == 0 || len(listedOf(s.tasks)) > 0 {
		return
	}
	places := s.users[:min(len(s.users), 1)]
	isUnselected := func(t *task) bool { return !s.Selectors().Takes(t.Path, t.Name) }
	if len(s.Selectors()) > 0 && slices.ContainsFunc(s.tasks, isUnselected) {
		places = s.Selectors()
	}
	for _, place := range places {
		place, _, _ = strings.Cut(place, "::")
		if s.byID[place+"::"+result.ModuleEdit] == nil {
			r := result.Result{Path: place, Name: result.ModuleEdit, Line: 1, Public: true}
			t := &task{Result: r, clock: new(time.Duration)}
			t.listed, t.identical, t.placeholder = true, true, true
			s.tasks = append(s.tasks, t)
		} else {
			s.byID[place+"::"+result.ModuleEdit].listed = true
		}
	}
}

func (s *session) addTask(r result.Result, e *edits.Edit, pair *edits.Pair) *task {
	t := &task{Result: r, edit: e, pair: pair, clock: new(time.Duration), order: len(s.tasks)}
	t.Edited = e != nil
	if s.Budget != 0 && pair != nil && pair.Either().Private() {
		t.order += back / 2 // what users call comes first, at the price of importing each module again
	}
	s.tasks = append(s.tasks, t)
	s.byID[t.ID()] = t
	if pair != nil {
		s.byPair[pair] = t
	}
	if pair != nil && e != nil { // an override is known by its own pair too
		for _, c := range []*project.Callable{pair.Old, pair.New} {
			if c != nil && c.String() == e.ID() {
				s.byPair[s.ledger.PairOf(c)] = t
			}
		}
	}
	return t
}

// taskOf returns the task of a callable, and makes one if it has no edit.
func (s *session) taskOf(pair *edits.Pair) *task {
	if t := s.byPair[pair]; t != nil {
		return t
	}
	if pair.Either().Name == project.ModuleCode {
		return s.moduleTask(pair.Either().Module)
	}
	t := s.addTask(s.describe(pair), nil, pair)
	digests := edits.Fingerprints(pair)
	t.Edited = digests[0] != digests[1]
	return t
}

// moduleTask returns the task of a module of either revision.
// It makes one if the module's own code is unedited, or its edit is inert.
func (s *session) moduleTask(m *project.Module) *task {
	old, new := s.ledger.Versions(m)
	for _, version := range []*project.Module{new, old} {
		if version != nil && s.byID[version.Path+"::"+result.ModuleEdit] != nil {
			return s.byID[version.Path+"::"+result.ModuleEdit]
		}
	}
	e := &edits.Edit{Path: cmp.Or(new, old).Path, Name: result.ModuleEdit, Old: old, New: new}
	if m := cmp.Or(new, old); m.Err != nil {
		e.Code, e.Obstacles = result.CodeUnreadable, []string{edits.Unreadable(m, "new")}
	}
	t := s.addTask(s.describeEdit(e), e, nil)
	t.Edited = false
	return t
}

// addNarrowed lists the callables whose code is as it was, but whose preconditions may not be.
func (s *session) addNarrowed() {
	var files []string
	for _, e := range s.edits {
		folder, base := path.Split(e.Path)
		if stem, _, isCompanion := strings.Cut(base, "."); isCompanion && e.Inert != edits.Tests {
			files = append(files, folder+stem+".py")
		}
	}
	if len(s.OldOverlays)+len(s.NewOverlays) > 0 {
		files = slices.DeleteFunc(slices.Clone(s.New.Paths()), s.New.IsTest)
	}
	for _, file := range slices.Compact(slices.Sorted(slices.Values(files))) {
		if s.overBudget() {
			return
		}
		m := s.New.Module(file)
		if m == nil || m.Err != nil || !s.Contracts[1].Has(m) {
			continue
		}
		for _, c := range m.Callables()[1:] {
			pair := s.ledger.PairOf(c)
			if pair.Old == nil || !s.Selectors().Takes(file, c.Name) || s.LeftOut(file, c.Name) {
				continue
			}
			_, err := s.ContractsOf(pair)
			if (err == nil || pair.Old.Module.Text != c.Module.Text) && !s.restated(pair) {
				t := s.taskOf(pair)
				t.listed, t.Edited = true, true
			}
		}
	}
}

// noteLeftOut counts the edits that the settings keep out of the report.
func (s *session) noteLeftOut() {
	taken, left := 0, 0
	for _, e := range s.edits {
		if e.Inert == "" && s.Selectors().Takes(e.Path, e.Name) {
			taken++
			if !s.covers(e) {
				left++
			}
		}
	}
	if left > 0 {
		s.Revisions.Notes = append(s.Revisions.Notes,
			fmt.Sprintf("the settings include and ignore leave out %d of %d edits", left, taken))
	}
}

// inert returns the inert edits that the selectors and the settings take, and that have no result all the same.
func (s *session) inert() (all []result.Inert) {
	for _, e := range s.edits {
		if t := s.byID[e.ID()]; e.Inert != "" && s.covers(e) && (t == nil || !t.listed) {
			all = append(all, result.Inert{Path: e.Path, Name: e.Name, Why: string(e.Inert)})
		}
	}
	return all
}

// addedAndRemoved returns the callables that only the new version has, and the private ones that only the old has.
func (s *session) addedAndRemoved() (added, removed []result.Callable) {
	list := func(into *[]result.Callable, c *project.Callable) {
		if !c.Dead && s.Selectors().Takes(c.Module.Path, c.Name) && !s.LeftOut(c.Module.Path, c.Name) {
			*into = append(*into, result.Callable{Path: c.Module.Path, Name: c.Name, Line: c.Node.Line})
		}
	}
	seen := map[*project.Module]bool{nil: true}
	for _, e := range s.edits {
		for _, m := range []*project.Module{e.Old, e.New} {
			if seen[m] || e.Inert == edits.Layout || e.Code == result.CodeUnreadable {
				continue
			}
			seen[m] = true
			for _, c := range m.Callables()[1:] {
				if pair := s.ledger.PairOf(c); pair.Old == nil {
					list(&added, c)
				} else if pair.New == nil && c.Private() {
					list(&removed, c)
				}
			}
		}
	}
	return added, removed
}

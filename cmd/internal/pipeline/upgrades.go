package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"asbefore/history/edits"
	"asbefore/history/upgrades"
	"asbefore/internal/analysis/project"
	"asbefore/internal/result"
	"asbefore/witness"
	"asbefore/witness/suite"
)

// This file has the tasks and the jobs of what differs between two environments, and upgradeverdicts.go their verdicts.
//
// An upgrade is never proved, so it stays open unless it is inert. All upgrades share one search, of the project's code
// that may meet them. Each witness is then given to the upgrade that it comes from.

// upgrading is a session's work on the upgrades.
type upgrading struct {
	*upgrades.Difference // nil if both sides have one environment

	tasks map[*upgrades.Upgrade]*task
	// pool stands for them all while the queue runs. It owns the readers, and is nil if there are none.
	pool    *task
	modules []*project.Module
	users   []*edits.Pair
	leads   map[string][]*upgrades.Upgrade // by the ID of a user or a module
}

func isUpgrade(t *task) bool { return t.Name == result.UpgradeEdit }

// addUpgrades makes a task for each upgrade that is not inert. No selector or setting leaves one out: those choose the
// code in which it is looked for.
func (s *session) addUpgrades(ctx context.Context) (err error) {
	if !s.Apart() {
		return nil
	}
	u := &s.upgrading
	if u.Difference, err = s.CompareEnvironments(ctx); err != nil {
		return err
	}
	for _, e := range s.edits {
		if at := slices.Index(e.Obstacles, edits.DecidesInstallation); at >= 0 {
			e.Obstacles[at] = "it decides what is installed, and may ask for more than these two environments show"
		}
	}
	if len(u.Open()) == 0 {
		return nil
	}
	met := s.findUsers()
	u.tasks = map[*upgrades.Upgrade]*task{}
	for _, one := range u.Open() {
		e := &edits.Edit{Path: one.Name, Name: result.UpgradeEdit, Fingerprints: one.Fingerprints}
		code, obstacle := obstacleOf(one, met[one])
		e.Code, e.Obstacles = code, []string{obstacle}
		t := s.addTask(result.Result{Path: e.Path, Name: e.Name, Line: 1, Public: true, Versions: one.Versions}, e, nil)
		t.listed, t.started, t.tried, u.tasks[one] = true, true, true, t
		if one.Old == one.New {
			t.Notes = []string{"what differs: " + abridged(one.Files)}
		}
	}
	return nil
}

func obstacleOf(u *upgrades.Upgrade, isMet bool) (result.Code, string) {
	switch {
	case u.IsPython():
		return result.CodeUpgrade, "Python itself can only be tested"
	case u.OnStart:
		return result.CodeUpgrade, "it bears on how Python starts, and so on any code"
	case !isMet && u.Doubt != "":
		return result.CodeNotImported, "no import of the project is seen to lead to it, but " + u.Doubt
	case u.Old != "" && u.New == "":
		return result.CodeUpgrade, "it is gone, and the project's imports lead to it"
	case u.Compiled:
		return result.CodeUpgrade, "its compiled code differs, which can only be tested"
	}
	return result.CodeUpgrade, "its files differ, and an upgrade is never proved"
}

// findUsers keeps those that are selected and that both revisions have. It returns the upgrades that imports lead to.
func (s *session) findUsers() map[*upgrades.Upgrade]bool {
	u, met := &s.upgrading, map[*upgrades.Upgrade]bool{}
	modules, users := u.Users()
	u.leads = map[string][]*upgrades.Upgrade{}
	isTaken := func(file, name string) bool { return s.Selectors().Takes(file, name) && !s.LeftOut(file, name) }
	for _, m := range modules {
		for _, one := range u.LeadsFrom(m) {
			met[one] = true
		}
		u.leads[m.Path+"::"+result.ModuleEdit] = u.LeadsFrom(m)
		if isTaken(m.Path, result.ModuleEdit) {
			u.modules = append(u.modules, m)
		}
	}
	for _, user := range users {
		if pair := s.ledger.PairOf(user.Callable); pair.Old != nil && isTaken(user.Module.Path, user.Name) {
			u.users, u.leads[user.String()] = append(u.users, pair), user.Leads
		}
	}
	return met
}

const (
	// mostAtLength is how many users are searched at length, and as many modules are imported whatever the time.
	mostAtLength = 12
	// longestUsersTurn is when a run with no --budget starts on no more of the others.
	longestUsersTurn = 40 * time.Second
	mostUsers        = 2000
)

// startUpgrades queues the imports of the modules that may meet an upgrade, and the searches of their callables.
func (s *session) startUpgrades() {
	u := &s.upgrading
	if s.NoExec || len(u.users)+len(u.modules) == 0 {
		return
	}
	u.pool = &task{clock: new(time.Duration), listed: true, edit: &edits.Edit{Name: result.UpgradeEdit}}
	u.pool.Name = result.UpgradeEdit
	s.selected = max(s.selected-len(u.tasks), min(len(u.users), mostAtLength))
	end := time.Now().Add(longestUsersTurn)
	if s.Budget != 0 {
		end = time.Now().Add(time.Until(s.deadline()) / 2)
	}
	inTime := func(at int) func() bool { return func() bool { return at < mostAtLength || time.Now().Before(end) } }
	imported := map[*project.Module]bool{}
	checkImport := func(m *project.Module, order int) {
		if old, _ := s.ledger.Versions(m); old != nil && !imported[m] {
			imported[m] = true
			t := s.addReader(result.Result{Path: m.Path, Name: result.ModuleEdit, Line: 1, Public: true}, order)
			t.edit = &edits.Edit{Path: m.Path, Name: result.ModuleEdit, Old: old, New: m}
			s.runImport(t, firstTier, order, witness.Import{Old: old, New: m})
		}
	}
	for _, m := range u.modules[:min(len(u.modules), mostAtLength)] {
		checkImport(m, len(s.tasks))
	}
	for at, pair := range u.users[:min(len(u.users), mostUsers)] {
		t := s.addReader(s.describe(pair), len(s.tasks)+1+at)
		t.pair = pair
		s.queueSearch(t, firstTier, false, inTime(at), t.initialSearch, func() {
			t.tried = true
			if !t.found.Admitted {
				checkImport(pair.New.Module, t.order)
			}
			if at < mostAtLength || s.Budget != 0 {
				s.queueSearch(t, secondTier, true, func() bool { return !t.refuted() }, t.deepSearch, func() {})
			}
		})
	}
}

func (s *session) addReader(r result.Result, order int) *task {
	pool := s.upgrading.pool
	t := &task{Result: r, owner: pool, clock: new(time.Duration), order: order}
	pool.readers = append(pool.readers, t)
	return t
}

// upgradesForTests returns what the tests know all the upgrades as.
func (s *session) upgradesForTests() *suite.Edit {
	u := &s.upgrading
	e := &suite.Edit{Name: result.UpgradeEdit}
	for _, pair := range u.users[:min(len(u.users), mostUsers)] {
		e.Readers = append(e.Readers, [2]*project.Callable{pair.Old, pair.New})
	}
	e.Modules = [2]*project.Module{u.users[0].Old.Module, u.users[0].New.Module}
	e.Path = e.Modules[1].Path
	return e
}

// inertUpgrades is inert for the upgrades.
func (s *session) inertUpgrades() (all []result.Inert) {
	for _, u := range cmp.Or(s.upgrading.Difference, new(upgrades.Difference)).Upgrades {
		if u.Inert != "" {
			all = append(all, result.Inert{Path: u.Name, Name: result.UpgradeEdit, Why: string(u.Inert)})
		}
	}
	return all
}

// searchedUsers says how many users had no turn, if any had none.
func (s *session) searchedUsers() (notes []string) {
	u, tried := &s.upgrading, 0
	if u.pool == nil {
		return nil
	}
	for _, reader := range u.pool.readers {
		if reader.pair != nil && reader.tried {
			tried++
		}
	}
	if tried < len(u.users) {
		notes = append(notes, fmt.Sprintf("of %d callables that may meet an upgrade, the likeliest %d were searched; "+
			"select others by their paths, or give a larger --budget", len(u.users), tried))
	}
	return notes
}

package pipeline

import (
	"context"
	"io/fs"
	"regexp"
	"time"

	"asbefore/history/edits"
	"asbefore/internal/result"
	"asbefore/witness"
)

// This file has the jobs of a module or a file.

// checkEditedImports checks each selected module that has an edit of more than its layout, be that edit inert.
func (s *session) checkEditedImports() {
	for _, e := range s.edits {
		if e.Inert != "" && e.Inert != edits.Layout && e.New != nil && s.covers(e) {
			s.checkImport(s.moduleTask(e.New), back-1)
		}
	}
}

func (s *session) startModule(t *task) {
	e := t.edit
	open := func() bool { return !t.refuted() && !s.isDischarged(t) }
	if e.Name == result.FileEdit {
		t.tried = true
		if t.listed && !s.NoExec && isPythonScript(s.Old.FS, e.Path) && isPythonScript(s.New.FS, e.Path) {
			s.runImport(t, firstTier, t.order, witness.Import{Path: e.Path, Script: true})
		}
		s.searchReaders(t, open)
		return
	}
	if e.Code == result.CodeBudget {
		return
	}
	t.tried = s.NoExec // otherwise its first try is the import
	s.checkImport(t, t.order)
	if len(e.Obstacles) == 0 {
		for _, user := range e.Users {
			t.callers = append(t.callers, s.taskOf(user))
		}
		s.startCallers(t)
		s.startOthers(t)
	}
	if !s.NoExec && t.Edited {
		s.checkImporters(t, open)
	}
	t.onceImported(func() { s.searchReaders(t, open) }) // comparing the imports often gives the witness
}

// onceImported calls next when a module's import check has ended, or at once if none is due.
func (t *task) onceImported(next func()) {
	if t.afterImport == nil {
		next()
	} else {
		t.afterImport = append(t.afterImport, next)
	}
}

// endImport calls what has waited for the import check.
func (t *task) endImport() {
	waiting := t.afterImport
	t.afterImport = nil
	for _, next := range waiting {
		next()
	}
}

var pythonShebang = regexp.MustCompile(`^#!.*\b(python[\d.]*|uv run)\b`)

func isPythonScript(files fs.FS, name string) bool {
	text, _ := fs.ReadFile(files, name) // what cannot be read is no script
	return pythonShebang.Match(text)
}

// checkImport imports both versions of a module, once. If its own code was edited, it also compares the two.
func (s *session) checkImport(t *task, place int) {
	e := t.edit
	if t.checking || s.NoExec || e.Old != nil && e.Old.Err != nil || e.Old == nil && e.New == nil {
		return
	}
	t.checking = true
	request := witness.Import{Old: e.Old, New: e.New, Compare: t.Edited || t.owner != nil, Script: e.Script}
	nameIsGone := e.Old != nil && (e.New == nil || e.New.Name != e.Old.Name)
	if nameIsGone && !t.Public && len(e.Obstacles) == 0 { // nobody may ask for the old name
		request.Old = nil
		if e.New == nil {
			t.imported, t.tried = &witness.ImportOutcome{}, true
			return
		}
	}
	tier := firstTier
	if t.owner != nil {
		tier = secondTier
	}
	request.Offered = func(name string) bool { return s.ledger.Promises(e.Old, name) }
	s.runImport(t, tier, place, request)
}

// leastImportTime is the limit on an import where --timeout is not given. It is paid once for all of a module's edits.
const leastImportTime = 30 * time.Second

func (s *session) importTimeout() time.Duration {
	if s.TimeoutSet {
		return s.Timeout
	}
	return leastImportTime
}

func (s *session) runImport(t *task, tier, place int, request witness.Import) {
	t.pending++
	t.afterImport = []func(){}
	s.queue.add(job{rank{tier, place}, func() func(context.Context) func() error {
		if t.owner != nil && t.owner.refuted() && t.owner.Public { // a private module matters by its importers
			t.pending--
			t.endImport()
			return nil
		}
		return timed(s.importTimeout(), func(ctx context.Context) (*witness.ImportOutcome, error) {
			searcher, err := s.searcher()
			if err != nil {
				return nil, err
			}
			found, err := searcher.CheckImport(ctx, request)
			return &found, err
		}, func(o outcome[*witness.ImportOutcome]) {
			t.recordEnd(o.lost, o.late)
			if !o.stopped {
				t.pending, t.tried, t.imported = t.pending-1, true, o.value
				t.flaky = t.flaky || o.value != nil && o.value.Unsteady
			}
			*t.clock += o.spent
			t.endImport()
		})
	}})
}

// The importers of a module that are checked: all the ways into a cycle if they are few, and some of the rest.
const (
	mostInCycle   = 64
	mostImporters = 6
)

func (s *session) checkImporters(t *task, open func() bool) {
	t.pending++
	s.queue.add(job{rank{firstTier, t.order}, func() func(context.Context) func() error {
		return timed(0, func(context.Context) (both [2][]string, _ error) {
			both[0], both[1] = s.ledger.Importers(t.edit)
			return both, nil
		}, func(o outcome[[2][]string]) {
			t.recordEnd(o.lost, o.late)
			t.pending, t.cycleKnown = t.pending-1, o.lost == nil
			cycle, rest := o.value[0], o.value[1]
			if len(cycle) > mostInCycle {
				t.edit.Code = result.CodeImportTime
				t.edit.Obstacles = append(t.edit.Obstacles,
					"its imports are in a cycle with too many modules to try each")
			} else if len(t.edit.Obstacles) == 0 {
				for _, file := range cycle {
					way := s.moduleTask(s.New.Module(file))
					t.cycle = append(t.cycle, way)
					s.checkImport(way, t.order)
				}
				cycle = nil
			}
			rest = append(cycle, rest...)
			if t.listed && len(t.edit.Obstacles) > 0 && (open() || t.refuted() && !t.Public) {
				for _, file := range rest[:min(len(rest), mostImporters)] {
					if importer := s.moduleTask(s.New.Module(file)); !importer.checking && !importer.Edited {
						importer.owner, t.readers = t, append(t.readers, importer)
						s.checkImport(importer, t.order)
					}
				}
			}
		})
	}})
}

// imports reports whether both versions of a module are known to import. Under --no-exec that is assumed.
func (s *session) imports(module *task) bool {
	found := module.imported
	return s.NoExec || found != nil && found.OldProblem == "" && found.NewProblem == "" && found.Doubt == ""
}

package witness

import (
	"context"
	"maps"
	"slices"
	"sync"

	"asbefore/internal/result"
	"asbefore/witness/worker"
)

// This file answers what a cache must know before it uses the outcome of an earlier search.

// noteEntered takes from a worker the functions that its runs have entered.
func (s *Search) noteEntered(w *worker.Worker) {
	for _, at := range w.TakeEntered() {
		if w.Revision() == s.searcher.revisions[newSide] {
			if s.functions == nil {
				s.functions = map[Place]bool{}
			}
			s.functions[Place(at)] = true
		}
	}
}

func (s *Search) enteredFunctions() []Place {
	lines := map[string][]int{}
	for at := range maps.Keys(s.functions) {
		lines[at.Path] = append(lines[at.Path], at.Line)
	}
	for _, inFile := range lines {
		slices.Sort(inFile)
	}
	return places(lines)
}

// importRuns holds, by module, the functions that importing its new version enters.
type importRuns struct {
	sync.Mutex
	entered map[string][]Place
}

// EnteredOnImport returns the first line of each function that importing the new version of the module enters.
func (s *Search) EnteredOnImport(ctx context.Context) ([]Place, error) {
	runs, module := &s.searcher.importRuns, s.modules[newSide]
	runs.Lock()
	defer runs.Unlock()
	if entered, known := runs.entered[module.Name]; known {
		return entered, nil
	}
	module.Traced = true
	process, err := s.searcher.revisions[newSide].Start(ctx, module)
	if err != nil {
		return nil, err
	}
	defer process.Close()
	var entered []Place
	for _, at := range process.Entered {
		entered = append(entered, Place(at))
	}
	if runs.entered == nil {
		runs.entered = map[string][]Place{}
	}
	for _, name := range append(process.Alike, module.Name) {
		runs.entered[name] = entered
	}
	return entered, nil
}

// Reproduces reports whether, in fresh processes, each witness still shows what it says.
func (s *Search) Reproduces(ctx context.Context, witnesses []result.Witness) bool {
	s.workers = map[[2]int]*worker.Worker{}
	defer s.giveBack()
	return !slices.ContainsFunc(witnesses, func(w result.Witness) bool {
		if w.Kind == kindHang {
			return true
		}
		runs, err := s.replay(ctx, 0, replayLimits, w.Code)
		return err != nil || shown(runs[0][oldSide], runs[0][newSide]) != w.Old ||
			shown(runs[0][newSide], runs[0][oldSide]) != w.New
	})
}

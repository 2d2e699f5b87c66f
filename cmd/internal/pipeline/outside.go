package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"asbefore/cmd/internal/workspace"
	"asbefore/history/edits"
	"asbefore/internal/analysis/project"
	"asbefore/internal/result"
	"asbefore/witness"
)

// This file has the jobs for the snippets of --try.

// outside is what became of the snippets that a person or a model gave.
type outside struct {
	given     []result.Tried // one for each of Options.Snippets
	suggested []result.Tried
	asked     int   // how many edits a model has answered for
	failure   error // of its endpoint
	unasked   int   // how many open edits were past the limit
}

// trySnippets runs each snippet against its edit, or against all if it names none. It comes before any other job, so
// that the searches start from the snippets.
func (s *session) trySnippets(ctx context.Context, tasks []*task) error {
	for _, given := range s.Snippets {
		tried := result.Tried{From: given.From, Code: given.Code, Fate: result.FateNotRun, Detail: "the budget ran out"}
		if !slices.ContainsFunc(tasks, func(t *task) bool { return isFor(given, t) }) {
			tried.Fate, tried.Detail = result.FateMisses, "the report has no edit "+given.Edit
		}
		s.outside.given = append(s.outside.given, tried)
	}
	answers := make([][]result.Tried, len(tasks))
	for at, t := range tasks {
		var codes []string
		for _, given := range s.Snippets {
			if isFor(given, t) {
				codes = append(codes, given.Code)
			}
		}
		s.queueSnippets(t, codes, func(tried []result.Tried) { answers[at] = tried })
	}
	ctx, cancel := s.withinBudget(ctx)
	defer cancel()
	err := s.queue.run(ctx)
	for i, given := range s.Snippets {
		var fates []result.Tried
		for at, t := range tasks {
			if isFor(given, t) && len(answers[at]) > 0 {
				fates, answers[at] = append(fates, answers[at][0]), answers[at][1:]
			}
		}
		if len(fates) > 0 {
			s.outside.given[i] = mostTelling(given, fates)
		}
	}
	return err
}

func isFor(given workspace.Snippet, t *task) bool {
	return !t.placeholder && (given.Edit == "" || given.Edit == t.ID())
}

// mostTelling picks one of the fates that a snippet met on several edits.
func mostTelling(given workspace.Snippet, fates []result.Tried) result.Tried {
	best := slices.MinFunc(fates, func(a, b result.Tried) int {
		return slices.Index(result.Fates, a.Fate) - slices.Index(result.Fates, b.Fate)
	})
	best.From = given.From
	if given.Edit == "" && slices.Index(result.Fates, best.Fate) > slices.Index(result.Fates, result.FateAgrees) {
		best.Edit = ""
	}
	return best
}

// queueSnippets queues a job that tries snippets on a task. It has a time limit of its own.
func (s *session) queueSnippets(t *task, codes []string, next func([]result.Tried)) {
	if len(codes) == 0 {
		return
	}
	s.queueOutside(t, func(ctx context.Context) witness.Outcome { return t.search.Try(ctx, codes) }, func() {
		tried := slices.Clone(t.found.Tried)
		for i := len(tried); i < len(codes); i++ {
			tried = append(tried, result.Tried{Code: codes[i], Fate: result.FateNotRun, Detail: "no module can run it"})
		}
		for i := range tried {
			tried[i].Edit = t.ID()
		}
		t.found.Tried = nil
		next(tried)
	})
}

// queueOutside queues a stage of the search of a callable, a module or a file.
func (s *session) queueOutside(t *task, stage func(context.Context) witness.Outcome, next func()) {
	s.queue.add(job{rank{firstTier, t.order}, func() func(context.Context) func() error {
		return timed(max(s.Timeout, leastImportTime), func(ctx context.Context) (*witness.Outcome, error) {
			namespace, err := s.ensureAnySearch(t)
			if err != nil || t.search == nil {
				return nil, err
			}
			found := stage(ctx)
			if namespace != nil {
				placeWitnesses(t, namespace, found.Witnesses)
			}
			return &found, nil
		}, func(o outcome[*witness.Outcome]) {
			t.recordEnd(o.lost, o.late)
			if found := o.value; found != nil {
				counted := s.discountAbsent(*found)
				t.recordStage(counted, false)
				if t.found.Tried = counted.Tried; counted.Tried == nil {
					t.found.Tried = notRun(found.Tried, counted.Notes)
				}
			}
			next()
		})
	}})
}

// notRun returns the fates of snippets whose outcome was dropped.
func notRun(tried []result.Tried, notes []string) (dropped []result.Tried) {
	for _, one := range tried {
		dropped = append(dropped, result.Tried{Code: one.Code, Fate: result.FateNotRun, Detail: notes[0]})
	}
	return dropped
}

// ensureAnySearch is ensureSearch for any task. For a module or a file it returns the module in which snippets run, and
// gives no search if there is none.
func (s *session) ensureAnySearch(t *task) (*project.Module, error) {
	if t.pair != nil {
		return nil, s.ensureSearch(t)
	}
	searcher, err := s.searcher()
	namespace := s.namespaceOf(t.edit)
	if err == nil && namespace != nil && t.search == nil {
		t.search = searcher.ForModule(namespace, t.Path)
	}
	return namespace, err
}

// namespaceOf returns the old version of an edited module or, for a file, of its likeliest reader.
func (s *session) namespaceOf(e *edits.Edit) *project.Module {
	if users := s.upgrading.users; e.Name == result.UpgradeEdit && len(users) > 0 {
		return users[0].Old.Module
	}
	if e.Name == result.ModuleEdit {
		if e.Old == nil || e.New == nil || e.Old.Err != nil || e.Old.Path != e.New.Path {
			return nil
		}
		return e.Old
	}
	for _, reader := range s.ledger.Readers(e, 1) {
		if reader.Old != nil {
			return reader.Old.Module
		}
	}
	var first *project.Module // so the package that the file lies in, if there is one
	for _, file := range s.Old.Paths() {
		if folder, ok := strings.CutSuffix(file, "__init__.py"); ok && strings.HasPrefix(e.Path, folder) {
			if m := s.Old.Module(file); m.Err == nil && (first == nil || len(file) < len(first.Path)) {
				first = m
			}
		}
	}
	return first
}

// placeWitnesses says where the witnesses of a module run, and makes those of a file run anywhere.
func placeWitnesses(t *task, namespace *project.Module, witnesses []result.Witness) {
	home := &task{pair: &edits.Pair{Old: namespace.Callables()[0]}}
	for i := range witnesses {
		w := &witnesses[i]
		w.Setup = setup(home.pair, w.Code)
		if t.Name == result.FileEdit {
			w.Code, w.Setup = selfContained(home, *w), ""
		}
	}
}

// describeOutside says in a report what became of each snippet.
func (s *session) describeOutside(report *result.Report) {
	report.Tried = slices.Concat(s.outside.given, s.outside.suggested)
	for _, tried := range s.outside.given {
		place := cmp.Or(tried.Edit, "any edit")
		report.Notes = append(report.Notes,
			fmt.Sprintf("the snippet at %s, on %s: %s", tried.From, place, tried.Summary()))
	}
	report.Notes = append(report.Notes, s.modelNotes()...)
}

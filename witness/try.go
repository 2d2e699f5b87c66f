package witness

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"asbefore/history/runner"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pytoken"
	"asbefore/internal/result"
	"asbefore/witness/snippet"
	"asbefore/witness/worker"
)

// This file judges snippets that the search did not make.

// ForModule returns a search that has no callable, and serves only Try. Its snippets run in the namespace of a module
// of the old version. They are about the edit of the given file: that module's own, or a data file.
func (s *Searcher) ForModule(namespace *project.Module, file string) *Search {
	search := &Search{searcher: s, file: file, ran: map[int]bool{}, opened: map[string]bool{}}
	search.subject = namespace.Callables()[0]
	for side := range sides {
		search.targets[side] = worker.Target{Path: namespace.Path, Qualname: project.ModuleCode, FirstLine: 1}
		search.modules[side] = runner.Module{Name: namespace.Name, Root: namespace.Root}
	}
	return search
}

// EditedLines returns the lines of a callable's new version that inputs should run.
func EditedLines(old, new *project.Callable) []int {
	return findEdit([sides]*project.Callable{old, new}, [sides][]int{}).lines[newSide]
}

// Try runs snippets on both versions, and confirms a difference as it would any other. A snippet is statements that
// run in the module's namespace, and should end in an expression. The outcome's Tried says what became of each.
// Those that run the edit are also seeds for the stages that follow.
func (s *Search) Try(ctx context.Context, snippets []string) Outcome {
	tried := make([]result.Tried, len(snippets))
	for i, code := range snippets {
		tried[i] = result.Tried{Code: code, Fate: result.FateNotRun}
	}
	stopped := s.stopped // a snippet may have a way to the callable where the search has none
	s.stopped, s.trying = false, true
	out := s.session(ctx, func() error {
		lifted, err := both(ctx, s, 0, func(w *worker.Worker) ([]worker.Lifted, error) { return w.Lift(ctx, snippets) })
		for i := 0; i < len(snippets) && err == nil; i++ {
			err = cmp.Or(ctx.Err(), s.tryOne(ctx, lifted[oldSide][i], &tried[i]))
		}
		return err
	})
	s.stopped, s.trying = s.stopped || stopped, false
	for i := range tried {
		if tried[i].Fate == result.FateNotRun && tried[i].Detail == "" && len(s.notes) > 0 {
			tried[i].Detail = s.notes[len(s.notes)-1]
		}
	}
	out.Tried = tried
	return out
}

func (s *Search) tryOne(ctx context.Context, lifted worker.Lifted, t *result.Tried) error {
	if lifted.Block == nil {
		t.Fate, t.Detail = result.FateUnparsed, fmt.Sprintf("line %d: %s", lifted.Line, lifted.Problem)
		return nil
	}
	namesTarget, forbidden := s.privateNames(lifted)
	if forbidden != "" {
		t.Fate, t.Detail = result.FateOutside, forbidden
		return nil
	}
	last := len(lifted.Block.Kids) - 1
	whole := snippet.NewCase(lifted.Block.Kids[:last], lifted.Block.Kids[last], true)
	whole.WithSetup = true
	runs, err := s.try(ctx, worker.Detailed, heavyLimits, []snippet.Case{whole})
	if err != nil {
		return err
	}
	r := runs[0]
	if t.Fate, t.Detail = s.exclusion(r); t.Fate != "" {
		return nil
	}
	t.Fate = result.FateNotRun
	s.corpus.steps = max(s.corpus.steps, r.old.Steps/4)
	for _, line := range r.new.Lines[s.targets[newSide].Path] {
		s.ran[line] = true
	}
	s.seed(r.Case, namesTarget)
	d, err := s.attribute(ctx, r, namesTarget)
	if err != nil {
		return err
	}
	return s.settle(ctx, d, t)
}

// privateNames reports whether a snippet calls a private target by name, and says what it uses that callers may not.
func (s *Search) privateNames(lifted worker.Lifted) (namesTarget bool, forbidden string) {
	if lifted.Peeks != "" {
		return false, "it looks at " + lifted.Peeks + ", which does not count as behaviour"
	}
	own := strings.Split(s.subject.Name, ".")
	for _, name := range lifted.Private {
		if !slices.Contains(own, name) && !slices.Contains(strings.Split(s.subject.Module.Name, "."), name) {
			return false, "it uses the private name " + name
		}
	}
	return s.private && slices.ContainsFunc(lifted.Block.Sites(), func(site snippet.Site) bool {
		return site.Is(snippet.Name, snippet.Code) && slices.Contains(word.FindAllString(site.Text, -1), s.entryName())
	}), ""
}

// entryName is the name by which a snippet would call a private target directly.
func (s *Search) entryName() string {
	parts := strings.Split(s.subject.Name, ".")
	return parts[max(slices.IndexFunc(parts, project.IsPrivate), 0)]
}

// exclusion says why a run shows nothing about the edit, or returns "".
func (s *Search) exclusion(r run) (result.Fate, string) {
	switch failure := r.old.Error; {
	case r.old.Status == worker.Refused:
		return result.FateOutside, "it needs what a witness may not use (" + failure + ")"
	case r.old.Status == worker.Excluded:
		return result.FateOutside, "it breaks a precondition"
	case !r.old.Status.Finished():
		s.unsteady = s.unsteady || r.old.Status == worker.Killed || r.old.Status == worker.Blocked
		return result.FateNotRun, "the old version does not finish it within the limits"
	case r.old.Domain == worker.Outside:
		return result.FateOutside, "a call does not fit the old signature, its annotations or an assumption"
	case s.ranOwnEdit(r):
		return "", ""
	case failure != "":
		return result.FateMisses, "the old version raises " + failure + " first"
	}
	return result.FateMisses, ""
}

// ranOwnEdit is ranEdit for a run that may have gone anywhere. The edit of a module or a file may act on import, so
// any difference may be its own.
func (s *Search) ranOwnEdit(r run) bool {
	if s.file == "" {
		failsEarly := r.old.Facts[raisedClass] != r.new.Facts[raisedClass]
		return s.admitted(r) && (r.old.Entered || s.added()) && (s.ranEdit(r) || failsEarly)
	}
	if r.old.Status == worker.Raised && absent(r.old.Error) && len(r.old.Lines) == 0 {
		return false
	}
	return slices.Contains(slices.Concat(r.old.Opened, r.new.Opened), s.file) || s.usesEditedName(r) ||
		s.judge(r).facts != nil
}

// usesEditedName reports whether a snippet, or a line of the module that it ran, has a name from the first line of an
// edited statement of the module.
func (s *Search) usesEditedName(r run) bool {
	for side, p := range [sides]*project.Project{s.searcher.options.Old, s.searcher.options.New} {
		m := p.Module(s.file)
		if m == nil || m.Err != nil {
			continue
		}
		used := s.trial(r.Case).Source
		for _, line := range [sides]*worker.Answer{r.old, r.new}[side].Lines[s.file] {
			used += "\n" + m.Lines(line, line)[0]
		}
		for line, changed := range s.changedIn(side, s.file) {
			at := slices.IndexFunc(m.Tree.Body(), func(n *pyast.Node) bool {
				return n.Line <= line && line <= n.EndLine
			})
			if !changed || at < 0 || project.IsDef(m.Tree.Body()[at]) {
				continue
			}
			first := m.Tree.Body()[at].Line
			if slices.ContainsFunc(pytoken.BareNames(m.Lines(first, first)[0]), func(name string) bool {
				return m.Tree.Scope.Has(name) && mentions(used, name)
			}) {
				return true
			}
		}
	}
	return false
}

// seed queues a snippet for the fuzzer: as a call of the target if it ends in one, so that its arguments have types.
func (s *Search) seed(c snippet.Case, namesTarget bool) {
	if s.file != "" {
		return
	}
	call, target := c.Kids[snippet.CallAt], s.gen.Target
	switch {
	case target != nil && target.Callee != nil && !s.nested() && call.Is(snippet.Call) &&
		call.Kids[0].Is(snippet.Name) && call.Kids[0].Text == target.Callee.Text:
		statements := append(slices.Clip(c.Kids[snippet.SetupAt].Kids), call)
		c = s.gen.FromExample(snippet.New(snippet.Block, "", statements...), true)
		c.FromProject = false
	case namesTarget:
		return
	default:
		c.Direct = false
	}
	s.queue = append([]snippet.Case{c}, s.queue...)
}

// attribute judges a run. If it ran other edits too, a difference counts only if it arose in the target.
func (s *Search) attribute(ctx context.Context, r run, namesTarget bool) (difference, error) {
	d := s.judge(r)
	d.private = namesTarget
	failsToImport := !r.new.Entered && s.new != nil &&
		(r.new.Error == "ImportError" || r.new.Error == "ModuleNotFoundError")
	switch {
	case d.facts == nil || !s.ranOtherEdits(r) && !failsToImport && (namesTarget || !s.private || !s.unbound(r)):
		return d, nil
	case s.file != "":
		d.relevance = min(d.relevance, inCaller)
		return d, nil
	}
	d, err := s.runDetailed(ctx, snippet.Case{Node: r.Node, WithSetup: true})
	d.private = namesTarget
	return d, err
}

// ranOtherEdits reports whether a run executed a changed line outside the target.
func (s *Search) ranOtherEdits(r run) bool {
	for side, answer := range [sides]*worker.Answer{r.old, r.new} {
		own := [sides]*project.Callable{s.old, s.new}[side]
		if slices.ContainsFunc(places(s.changedRun(side, answer)), func(at Place) bool {
			return own == nil || at.Path != own.Module.Path || at.Line < own.Node.Line || at.Line > own.Node.EndLine
		}) {
			return true
		}
	}
	return false
}

// settle counts an agreement, or confirms a difference.
func (s *Search) settle(ctx context.Context, d difference, t *result.Tried) error {
	switch {
	case d.relevance == wrongType || d.relevance == misuse || d.relevance == nothing && d.old.Incidental:
		t.Fate, t.Detail = result.FateOutside, "the old version fails on it with "+d.old.Error
	case !d.new.Status.Finished() && d.facts == nil:
		t.Detail = "the new version does not finish it within the limits"
	case d.facts == nil || d.relevance == privateOnly:
		t.Fate = result.FateAgrees
		s.agreed++
		for _, path := range slices.Concat(d.old.Opened, d.new.Opened) {
			s.opened[path] = true
		}
	case d.relevance < caveat:
		t.Fate, t.Detail = result.FateMisses, "it differs, but not because of this edit"
	default:
		return s.confirmTried(ctx, d, t)
	}
	return nil
}

func (s *Search) confirmTried(ctx context.Context, d difference, t *result.Tried) error {
	found, err := s.confirm(ctx, d)
	switch {
	case err != nil:
		return err
	case found == nil:
		t.Fate, t.Detail = result.FateUnconfirmed, "fresh processes did not show the difference every time"
		return nil
	case found.relevance == caveat:
		t.Fate, t.Detail = result.FateOutside, "it differs, on an argument whose type is not exactly the annotation's"
	default:
		t.Fate, t.Detail, t.Old, t.New = result.FateDiffers, found.reason, found.Old, found.New
	}
	known := s.explaining(d)
	isListed := slices.ContainsFunc(s.found, func(f finding) bool { return f.Code == found.Code })
	if !isListed && (known < 0 || s.found[known].relevance < found.relevance) {
		s.found = append(s.found, *found)
	}
	return nil
}

package witness

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"asbefore/internal/analysis/likely"
	"asbefore/internal/analysis/project"
	"asbefore/witness/inputs"
	"asbefore/witness/snippet"
	"asbefore/witness/worker"
)

// prepare imports both revisions, and gathers what they say about the callable's inputs.
func (s *Search) prepare(ctx context.Context) (err error) {
	var sampling sync.WaitGroup
	defer sampling.Wait()
	sampling.Go(func() { s.searcher.samples() })
	for side := range s.sides() {
		sampling.Go(func() { s.searcher.examples[side]() })
	}
	s.statuses, s.batch = map[worker.Status]int{}, worker.Batch{Limits: usualLimits, Ignore: map[string]bool{}}
	s.batch.Params = slices.DeleteFunc(parameters(s.old), func(name string) bool {
		return !slices.Contains(parameters(s.new), name)
	})
	s.surveys, err = both(ctx, s, 0, func(w *worker.Worker) (*worker.Survey, error) {
		return s.survey(ctx, w)
	})
	if err != nil {
		return err
	}
	s.locateEdit()
	for side := range s.sides() {
		s.missed = append(s.missed, s.workers[[2]int{side, 0}].Missed...)
		for _, supplied := range s.workers[[2]int{side, 0}].Supplied {
			s.note("to import %s, asbefore supplied %s", s.modules[side].Name, supplied)
		}
	}
	old := s.surveys[oldSide]
	if s.added() { // only the new version knows who calls it
		old.Entries = s.surveys[newSide].Entries
		for name, class := range s.surveys[newSide].Classes {
			old.Classes[name] = cmp.Or(old.Classes[name], class)
		}
	}
	if s.member != "" && old.Target != nil && old.Target.Receiver != nil {
		old.Target.Operations = inputs.Operations(old.Target.Attribute)
	}
	s.private = s.verifying == nil && s.subject.Private() && !old.Exposed
	s.scope = s.namespace()
	s.budget = newBudget(s.searcher.options.Callables, s.edit.any || s.verifying != nil, s.changedLines())
	s.gen = inputs.NewGenerator(1)
	s.gen.Target, s.gen.Entries, s.gen.Setters = old.Target, old.Entries, old.Setters
	s.gen.Classes, s.gen.Environ = old.Classes, slices.Concat(old.Environ, s.surveys[newSide].Environ)
	s.gen.Samples[0], s.gen.Samples[1] = s.searcher.samples()
	s.gen.Errors = slices.Concat(old.Errors, s.surveys[newSide].Errors)
	s.gen.Keywords = slices.Concat(old.Keywords, s.surveys[newSide].Keywords)
	s.gen.Topics = slices.Concat(old.Topics, s.surveys[newSide].Topics)
	s.gen.Syntax = slices.Concat(old.Syntax, s.surveys[newSide].Syntax)
	s.gatherState()
	if s.verifying == nil {
		s.widenGuesses()
	}
	if s.contracts != nil {
		if err := s.addCalleeContracts(); err != nil {
			return err
		}
	}
	for side := range s.sides() {
		s.workers[[2]int{side, 0}].SetTarget(s.targets[side])
	}
	s.gatherConstants()
	s.gatherExamples()
	if old.Target != nil && !s.nested() {
		s.queue = append(s.queue, s.gen.TellingClasses()...)
	}
	if old.Target == nil && len(s.queue)+len(old.Entries) == 0 && !s.trying {
		s.stopped = true
		s.note("no input was run: the imported module offers no way to call %s", s.subject.Name)
	}
	return nil
}

// survey asks a worker about its own version of the target.
func (s *Search) survey(ctx context.Context, w *worker.Worker) (*worker.Survey, error) {
	side := slices.Index(s.searcher.revisions[:], w.Revision())
	files, classes := s.searcher.surveyed()
	if side == newSide && !s.added() { // inputs are built as the old version builds them
		classes = 0
	}
	return w.Survey(ctx, worker.SurveyOptions{
		Project:  [sides]*project.Project{s.searcher.options.Old, s.searcher.options.New}[side],
		Callable: [sides]*project.Callable{s.old, s.new}[side],
		Examples: s.searcher.examplesOf(side, s.subject, files),
		Classes:  classes,
	})
}

// namespace says which names a snippet may use in both versions of the module, and which it must not rebind.
func (s *Search) namespace() *snippet.Scope {
	old, new := s.surveys[oldSide].Names, s.surveys[newSide].Names
	scope := &snippet.Scope{
		Module: s.modules[oldSide].Name, Builtins: s.searcher.options.Python.Builtins,
		Globals: map[string]bool{}, Visible: map[string]string{},
	}
	if s.surveys[oldSide].Django && s.surveys[newSide].Django {
		settings := snippet.Source("$.settings", snippet.New(snippet.Name, "django.conf:"))
		scope.Prelude = snippet.Source("if not $.configured:\n    $.configure()\n    $.apps.populate([])",
			settings, settings, snippet.New(snippet.Name, "django.apps:"))
	}
	for name := range new {
		scope.Globals[name] = true
	}
	for name, reference := range old {
		scope.Globals[name] = true
		_, qualname, _ := strings.Cut(reference, ":")
		alike := new[name] == reference || qualname != "" && strings.HasSuffix(new[name], ":"+qualname)
		known := scope.Visible[reference]
		isBetter := known == "" || name == qualname || known != qualname && name < known
		if reference != "" && alike && isBetter {
			scope.Visible[reference] = name
		}
	}
	return scope
}

// gatherState says which state outside the call a snippet may set, and which the workers are to watch.
func (s *Search) gatherState() {
	old, new := s.surveys[oldSide], s.surveys[newSide]
	s.gen.Settings = old.Settings
	if s.contracts != nil { // a contract is checked on the assumption that users assign no attribute
		s.gen.Settings = nil
		for _, class := range old.Classes {
			class.Attributes = nil
		}
	}
	shared := slices.Compact(slices.Sorted(slices.Values(slices.Concat(old.Shared, new.Shared))))
	shared = slices.DeleteFunc(shared, func(global string) bool {
		return !hasGlobal(s.searcher.options.Old, global) || !hasGlobal(s.searcher.options.New, global)
	})
	s.targets[oldSide].Watched, s.targets[newSide].Watched = shared, shared
}

// hasGlobal reports whether a revision has MODULE:NAME.
func hasGlobal(p *project.Project, global string) bool {
	module, name, _ := strings.Cut(global, ":")
	m := p.Import(module)
	if m == nil || m.Err != nil {
		return false
	}
	_, found := likely.ModuleOf(m).Member(name)
	return found
}

// gatherConstants sorts both versions' constants by how likely they are to matter.
func (s *Search) gatherConstants() {
	var has [sides]map[string]bool
	for side, survey := range s.surveys {
		has[side] = map[string]bool{}
		for _, n := range slices.Concat(slices.Concat(survey.Constants...), survey.Literals) {
			has[side][n.Text] = true
		}
	}
	for side, survey := range s.surveys {
		add := func(tier inputs.Tier, constants []*snippet.Node) {
			for _, n := range constants {
				s.gen.Constant(tier, n)
				if !has[1-side][n.Text] {
					s.gen.Constant(inputs.Changed, n)
				}
			}
		}
		for i, constants := range survey.Constants {
			add(inputs.Own+inputs.Tier(min(i, 1)), constants)
		}
		add(inputs.Mentioned, survey.Literals)
	}
}

// gatherExamples queues the project's own calls. Those that only one version makes come first.
func (s *Search) gatherExamples() {
	for _, survey := range s.surveys {
		for _, block := range survey.Instance {
			if class := s.gen.Classes[block.Label]; class != nil {
				block.Label = ""
				class.Examples = append(class.Examples, block)
			}
		}
	}
	var examples []snippet.Case
	var texts []string
	count := map[string]int{}
	for _, survey := range []*worker.Survey{s.surveys[newSide], s.surveys[oldSide]} {
		for i, block := range slices.Concat(survey.Direct, survey.Indirect) {
			c := s.gen.FromExample(block, i < len(survey.Direct) && !s.nested())
			text := s.trial(snippet.NewCase(nil, block, false)).Source
			count[text]++
			if count[text] == 1 {
				examples, texts = append(examples, c), append(texts, text)
			}
		}
	}
	for _, sidesWithIt := range []int{1, 2} {
		for i, c := range examples {
			if min(count[texts[i]], 2) == sidesWithIt {
				s.queue = append(s.queue, c)
			}
		}
	}
}

// nested reports whether the target is a function within another, which snippets can only reach.
func (s *Search) nested() bool { return s.subject.Parent != nil }

// widenGuesses adds what the new version suggests for each parameter that the old one leaves untyped.
func (s *Search) widenGuesses() {
	old, new := s.surveys[oldSide], s.surveys[newSide]
	if old.Target == nil || new.Target == nil {
		return
	}
	for _, p := range old.Target.Params {
		for _, q := range new.Target.Params {
			switch {
			case p.Name != q.Name || !p.Type.Is(snippet.GuessType):
			case q.Type.Is(snippet.GuessType):
				p.Type.Args = append(p.Type.Args, q.Type.Args...)
			default:
				annotated := &snippet.Type{Kind: snippet.UnionType, Args: []*snippet.Type{q.Type}, Weight: 8}
				p.Type.Args = append(p.Type.Args, annotated)
			}
		}
	}
}

// suggest puts the solver's candidates at the head of the queue, and returns how many cases they made.
func (s *Search) suggest(ctx context.Context, candidates []map[string]string) (int, error) {
	var cases []snippet.Case
	if s.gen.Target != nil && len(candidates) > 0 && !s.nested() {
		parsed, err := both(ctx, s, 0, func(w *worker.Worker) ([]worker.Answer, error) {
			return w.Parse(ctx, candidates)
		})
		if err != nil {
			return 0, err
		}
		for _, answer := range parsed[oldSide] {
			cases = append(cases, s.callsWith(answer.Args)...)
		}
	}
	s.queue = append(cases, s.queue...)
	return len(cases), nil
}

// callsWith returns calls of the target with the arguments: several, if some are left to chance.
func (s *Search) callsWith(args map[string]*snippet.Node) (cases []snippet.Case) {
	target := s.gen.Target
	if target == nil || s.nested() || len(args) == 0 {
		return nil
	}
	open := target.Receiver != nil && args["self"] == nil ||
		slices.ContainsFunc(target.Params, func(p snippet.Param) bool { return args[p.Name] == nil && !p.Optional })
	for len(cases) == 0 || open && len(cases) < 4 {
		cases = append(cases, s.gen.Calling(target, args))
	}
	for _, p := range target.Params {
		if args[p.Name] != nil && (p.Positional() || p.Named()) {
			s.gen.Example(p.Name, args[p.Name])
		}
	}
	return cases
}

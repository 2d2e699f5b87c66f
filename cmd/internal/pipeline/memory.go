package pipeline

import (
	"cmp"
	"os"
	"slices"
	"sync"
	"time"

	"asbefore/cmd/internal/workspace"
	"asbefore/history"
	"asbefore/internal/cache"
	"asbefore/internal/proc/sandbox"
	"asbefore/internal/result"
	"asbefore/relational/prover"
)

// memory is a session's use of the cache. This file keeps whole reports in it, and remembered.go single proofs.
type memory struct {
	*cache.Cache
	opened time.Time
	// means covers the programs and options that every verdict rests on, and inputs also the two revisions.
	means, inputs cache.Key
	environment   func() cache.Key
}

// keptReport is a report, with the environment in which the project's code ran if any verdict rests on that.
type keptReport struct {
	Report      *result.Report
	Environment cache.Key
}

// recallReport opens the cache, and returns the report of an earlier run on the same inputs, or nil.
func (s *session) recallReport() *result.Report {
	if s.Cache == "" || s.Out != "" { // the evidence includes the provers' logs
		return nil
	}
	projects := []string{s.Revisions.WorkTree} // the cache must not lie in a folder that a revision comes from
	if s.Claims == nil {
		projects = slices.Concat(projects, []string{s.Repo}, s.Args)
	}
	store, err := cache.Open(s.Cache, projects...)
	if err != nil {
		s.Revisions.Notes = append(s.Revisions.Notes, "the cache was not used, since "+err.Error()+"; name another folder with --cache-dir")
		return nil
	}
	s.Interpreter.UseCache(store)
	s.memory = &memory{Cache: store, opened: time.Now(), means: s.means()}
	s.memory.environment = sync.OnceValue(s.environment)
	if s.memory.inputs, err = s.inputs(); err != nil {
		s.memory = nil
		return nil
	}
	var kept keptReport
	if !store.Get(s.memory.inputs, &kept) || !s.memory.holds(kept.Environment) {
		return nil
	}
	for i := range kept.Report.Results {
		kept.Report.Results[i].Seconds = 0
	}
	return kept.Report
}

// remember keeps the proofs that were made, and the report unless another run on the same inputs could give another.
func (s *session) remember(report *result.Report) {
	if s.memory == nil {
		return
	}
	if inputs, err := s.inputs(); err != nil || inputs != s.memory.inputs { // a file changed during the run
		return
	}
	defer s.memory.Trim()
	tasks := s.everyTask()
	s.rememberProofs(tasks)
	kept := keptReport{Report: report}
	if s.overBudget() || len(s.queue.waiting) > 0 || slices.ContainsFunc(tasks, (*task).unsteady) {
		return
	}
	if s.searching != nil {
		if kept.Environment = s.memory.environment(); kept.Environment == "" {
			return
		}
	}
	s.memory.Put(s.memory.inputs, kept)
}

// everyTask returns the tasks and their readers.
func (s *session) everyTask() []*task {
	all := slices.Clone(s.tasks)
	for _, t := range s.tasks {
		all = append(all, t.readers...)
	}
	return all
}

// holds reports whether something that was kept with an environment, or with none, may be used now.
func (m *memory) holds(environment cache.Key) bool {
	return environment == "" || environment == m.environment()
}

// unsteady reports whether the clock, or an accident such as a killed prover, may have had a say in the result.
func (t *task) unsteady() bool {
	refused := t.attempt != nil && t.attempt.HasProduct() && !t.attempt.Accepted() && t.recalled == nil
	return t.disturbed || refused
}

// means digests this program, the interpreter, the provers, and the options that bear on a callable's verdict.
// An option counts unless it is left out here.
func (s *session) means() cache.Key {
	self, _ := os.Executable()
	programs, _ := cache.Installed(append(prover.Files(s.Provers()), self, s.Interpreter.Executable)...)
	options, claims := s.Options, cmp.Or(s.Claims, new(workspace.Claims))
	options.Args, options.Repo, options.FailOn, options.Jobs, options.Cache, options.Progress = nil, "", "", 0, "", nil
	files := keeper{files: map[string]string{}}
	files.keep(slices.Concat(s.Overlays, s.OldOverlays, s.NewOverlays, []string{s.Config})...)
	files.keep(claims.File)
	// In CI, a run that would be refused for want of a sandbox is refused with a cache too.
	return cache.NewKey(programs, s.Interpreter.Version, options, s.Claims != nil, *claims, files.files,
		s.Settings.Env, os.Getenv("CI"))
}

func (s *session) inputs() (cache.Key, error) {
	r := s.Revisions
	parts := []any{s.means(), s.FailOn, r.Selectors, r.Notes, r.Unread, r.Archives}
	for _, revision := range []history.Revision{r.Old, r.New} {
		files, err := cache.Contents(revision.FS, func(string) bool { return revision.Commit == "" })
		if err != nil {
			return "", err
		}
		parts = append(parts, revision.Name, revision.Commit, revision.Checkout, files)
	}
	return cache.NewKey(parts...), nil
}

// environment digests what the project's code can read beside its revision: the installed packages and the date.
// It is "" if that code is not confined to those, or if they have changed since the session began.
func (s *session) environment() cache.Key {
	seen, err := s.surveyed()
	if err != nil {
		return ""
	}
	packages, latest := cache.Installed(seen.Files()...)
	if latest.After(s.memory.opened) || sandbox.Strongest() == sandbox.None {
		return ""
	}
	return cache.NewKey(packages, seen.Layout, sandbox.Strongest(), s.memory.opened.UTC().Format(time.DateOnly))
}

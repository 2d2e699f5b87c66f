package pipeline

import (
	"cmp"
	"os"
	"slices"
	"sync"
	"time"

	"asbefore/cmd/internal/workspace"
	"asbefore/history"
	"asbefore/history/runner"
	"asbefore/internal/cache"
	"asbefore/internal/proc/sandbox"
	"asbefore/internal/result"
	"asbefore/relational/prover"
)

// runCache is a session's use of the cache. This file keeps whole reports, and the other cached*.go what single
// callables came to.
type runCache struct {
	*cache.Cache
	opened time.Time
	// toolsKey covers the programs and options that every verdict rests on, and inputs also the two revisions.
	toolsKey, inputs cache.Key
	environment      func() cache.Key
	// old covers the old revision, and push describes the new one once its edits are known.
	old  cache.Key
	push func() *push
}

// cachedReport is a report, with the environment in which the project's code ran if any verdict rests on that.
type cachedReport struct {
	Report      *result.Report
	Environment cache.Key
}

// lookUpReport opens the cache, and returns the report of an earlier run on the same inputs, or nil.
func (s *session) lookUpReport() *result.Report {
	if s.Cache == "" || s.Out != "" { // --out wants the provers' logs, which the cache lacks
		return nil
	}
	projects := []string{s.Revisions.WorkTree} // the cache must not lie in a folder that a revision comes from
	if s.Claims == nil {
		projects = slices.Concat(projects, []string{s.Repo}, s.Args)
	}
	store, err := cache.Open(s.Cache, projects...)
	if err != nil {
		s.Revisions.Notes = append(s.Revisions.Notes,
			"the cache was not used, since "+err.Error()+"; name another folder with --cache-dir")
		return nil
	}
	s.Interpreter.UseCache(store)
	s.runCache = &runCache{Cache: store, opened: time.Now(), toolsKey: s.toolsKey()}
	s.runCache.environment = sync.OnceValue(s.environment)
	s.runCache.push = sync.OnceValue(s.describePush)
	if s.runCache.inputs, s.runCache.old, err = s.inputs(); err != nil {
		s.runCache = nil
		return nil
	}
	var kept cachedReport
	if s.Suggest != nil || s.Apart() || !store.Get(s.runCache.inputs, &kept) || !s.runCache.holds(kept.Environment) {
		return nil
	}
	for i := range kept.Report.Results {
		kept.Report.Results[i].Seconds = 0
	}
	return kept.Report
}

// storeReport keeps the proofs that were made, and the report unless another run on the same inputs could give another.
func (s *session) storeReport(report *result.Report) {
	if s.runCache == nil {
		return
	}
	if inputs, _, err := s.inputs(); err != nil || inputs != s.runCache.inputs { // a file changed during the run
		return
	}
	defer s.runCache.Trim()
	tasks := s.everyTask()
	s.storeProofs(tasks)
	s.storeAttempts(tasks)
	s.storeSearches(tasks)
	s.storeTests()
	if s.Apart() { // the report rests on the bytes of the environments, and the cache knows only their files' times
		return
	}
	kept := cachedReport{Report: report}
	if s.Suggest != nil || s.overBudget() || len(s.queue.waiting) > 0 || slices.ContainsFunc(tasks, (*task).unsteady) {
		return
	}
	if s.searching != nil {
		kept.Environment = s.runCache.environment()
		if kept.Environment == "" {
			return
		}
	}
	s.runCache.Put(s.runCache.inputs, kept)
}

// everyTask returns the tasks and their readers.
func (s *session) everyTask() []*task {
	all := slices.Clone(s.tasks)
	for _, t := range s.tasks {
		if !isUpgrade(t) { // it has only shares of the pool's
			all = append(all, t.readers...)
		}
	}
	if pool := s.upgrading.pool; pool != nil {
		all = append(all, pool.readers...)
	}
	return all
}

// holds reports whether something that was kept with an environment, or with none, may be used now.
func (m *runCache) holds(environment cache.Key) bool {
	return environment == "" || environment == m.environment()
}

// unsteady reports whether the clock, or an accident such as a killed prover, may have had a say in the result.
func (t *task) unsteady() bool {
	refused := t.attempt != nil && t.attempt.HasProduct() && !t.attempt.Accepted() && t.cached == nil
	return t.flaky || refused
}

// toolsKey digests this program, the interpreter, the provers, and the options that bear on a callable's verdict.
// An option counts unless it is left out here.
func (s *session) toolsKey() cache.Key {
	self, _ := os.Executable()
	programs, _ := cache.Installed(append(prover.Files(s.Provers()), self, s.Interpreter.Executable)...)
	options, claims := s.Options, cmp.Or(s.Claims, new(workspace.Claims))
	options.Args, options.Repo, options.FailOn, options.Jobs, options.Cache, options.Progress = nil, "", "", 0, "", nil
	options.Snippets, options.Suggest = nil, nil // no proof rests on them
	files := contractFiles{files: map[string]string{}}
	files.keep(slices.Concat(s.Overlays, s.OldOverlays, s.NewOverlays, []string{s.Config})...)
	files.keep(claims.File)
	// In CI, a run that would be refused for want of a sandbox is refused with a cache too.
	return cache.NewKey(programs, s.Interpreter.Version, options, s.Claims != nil, *claims, files.files,
		s.Settings.Env, s.Settings.Tests, s.Settings.NoTests, os.Getenv("CI"))
}

func (s *session) inputs() (all, old cache.Key, _ error) {
	r := s.Revisions
	parts := []any{s.toolsKey(), s.FailOn, r.Selectors, r.Notes, r.Unread, r.Archives, s.Snippets}
	for _, revision := range []history.Revision{r.Old, r.New} {
		files, err := cache.Contents(revision.FS, func(string) bool { return revision.Commit == "" })
		if err != nil {
			return "", "", err
		}
		parts = append(parts, revision.Name, revision.Commit, revision.Checkout, files)
		old = cmp.Or(old, cache.NewKey(revision.Commit, files))
	}
	return cache.NewKey(parts...), old, nil
}

// environment digests what the project's code can read beside its revision: the installed packages and the date.
// It is "" if that code is not confined to those, or if they have changed since the session began.
func (s *session) environment() cache.Key {
	parts := []any{sandbox.Strongest(), s.runCache.opened.UTC().Format(time.DateOnly)}
	var all []*runner.Environment
	if d := s.upgrading.Difference; d != nil {
		all = append(all, d.Side(0).Environment, d.Side(1).Environment)
		for _, u := range d.Upgrades {
			parts = append(parts, u.Name, u.Fingerprints)
		}
	} else if seen, err := s.findEnvironment(); err == nil {
		all = append(all, seen)
	}
	for _, seen := range all {
		packages, latest := cache.Installed(seen.Files()...)
		if latest.After(s.runCache.opened) {
			return ""
		}
		parts = append(parts, packages, seen.Layout)
	}
	if all == nil || sandbox.Strongest() == sandbox.None {
		return ""
	}
	return cache.NewKey(parts...)
}

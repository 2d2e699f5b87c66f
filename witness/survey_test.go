package witness

import (
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/project/projecttest"
	"asbefore/internal/python/pyval"
	"asbefore/witness/worker"
)

var (
	surveyed = flag.String("survey", "", "a project's folder to survey, in place of a slice of the standard library")
	searched = flag.Int("searched", 0, "also run inputs on one in so many of the surveyed callables")
)

// sliceOfLibrary has modules that are full of what reflection trips over. They get other names, so that they load
// twice.
func sliceOfLibrary(t *testing.T) fs.FS {
	t.Helper()
	home, err := projecttest.Python(t).Eval("probe.find(a0)[1].__file__", pyval.Str("os"))
	if err != nil {
		t.Fatal(err)
	}
	files := fstest.MapFS{"awkward.py": {Data: must(os.ReadFile("testdata/awkward.py"))}}
	for _, name := range []string{"dataclasses.py", "functools.py", "types.py"} {
		files["own_"+name] = &fstest.MapFile{
			Data: must(os.ReadFile(filepath.Join(filepath.Dir(string(home.Text)), name))),
		}
	}
	return files
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestTheScriptsReadRealCodeWithoutCrashing(t *testing.T) {
	files := os.DirFS(*surveyed)
	if *surveyed == "" {
		files = sliceOfLibrary(t)
	}
	p := must(project.Load(files, projecttest.Python(t)))
	searcher := must(New(t.Context(), Options{
		Python: p.Python, Old: p, New: p, Jobs: 1, Callables: 50 * mostAtFullEffort, Unsandboxed: *surveyed == "",
	}))
	defer searcher.Close()
	count := 0
	for _, path := range p.Paths() {
		m := p.Module(path)
		if m.IsTest || m.Err != nil || filepath.Base(path) == "__main__.py" {
			continue
		}
		imported := must(searcher.CheckImport(t.Context(), Import{Old: m, New: m, Compare: true}))
		if imported.Crash != "" || imported.OldProblem != "" && *surveyed == "" {
			t.Errorf("%s: %s %s", path, imported.OldProblem, imported.Crash)
		}
		if imported.OldProblem != "" {
			continue
		}
		for _, callable := range m.Callables()[1:] {
			count++
			withInputs := *searched > 0 && count%*searched == 0
			if crash := survey(t, searcher.For(callable, callable), withInputs); crash != "" {
				t.Errorf("%s: %s", callable, crash)
			}
		}
	}
	if t.Logf("%d callables", count); count == 0 {
		t.Error("nothing was surveyed")
	}
}

// survey returns the traceback of a crash.
func survey(t *testing.T, s *Search, withInputs bool) string {
	if withInputs {
		return s.Initial(t.Context()).Crash
	}
	key := worker.Key{Revision: s.searcher.revisions[oldSide], Module: s.modules[oldSide]}
	w, err := s.searcher.pool.Take(t.Context(), key, s.targets[oldSide])
	if err != nil {
		return "" // the module does not import as the first of its process
	}
	defer s.searcher.pool.Give(w)
	if _, err := s.survey(t.Context(), w); err != nil {
		t.Logf("%s: %v", s.subject, err)
	}
	return w.TakeCrash()
}

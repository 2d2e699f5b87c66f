package witness

import (
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/project/projecttest"
)

// revisionOf loads files that start at "== NAME", without those that are empty.
func revisionOf(t *testing.T, text string) *project.Project {
	t.Helper()
	files := fstest.MapFS{}
	for part := range strings.SplitSeq("m.py\n"+text, "\n== ") {
		if name, source, _ := strings.Cut(part, "\n"); source != "" {
			files[name] = &fstest.MapFile{Data: []byte(source + "\n")}
		}
	}
	if files["m.py"] == nil {
		files["m.py"] = &fstest.MapFile{}
	}
	p, err := project.Load(files, projecttest.Python(t))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func importSearcher(t *testing.T, change string) (s *Searcher, old, new *project.Project) {
	t.Helper()
	oldText, newText := versions(change)
	old, new = revisionOf(t, oldText), revisionOf(t, newText)
	s, err := New(t.Context(), Options{Python: projecttest.Python(t), Old: old, New: new, Jobs: 1, Unsandboxed: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s, old, new
}

func TestImportCheck(t *testing.T) {
	archive, err := txtar.ParseFile(filepath.Join("testdata", "imports.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	for _, pair := range archive.Files {
		title := strings.SplitN(pair.Name, " ", 3)
		t.Run(title[0], func(t *testing.T) {
			t.Parallel()
			s, old, new := importSearcher(t, string(pair.Data))
			file, want := title[1], title[2]
			out, err := s.CheckImport(t.Context(), Import{
				Old: old.Module(file), New: new.Module(file), Compare: true, Script: title[0] == "script",
			})
			got := "same"
			switch {
			case len(out.Witnesses) > 0:
				got = out.Witnesses[0].Code
			case out.OldProblem+out.NewProblem != "":
				got = "problem"
			case out.Doubt != "":
				got = "doubt"
			}
			if err != nil || !strings.Contains(got, want) || out.Fails != strings.HasPrefix(want, "import ") ||
				got == "same" && out.Agreed == 0 {
				t.Errorf("want %s, got %+v, %v", want, out, err)
			}
		})
	}
}

func TestAScriptWithoutASuffixIsRun(t *testing.T) {
	s, _, _ := importSearcher(t, "== bin/tool\n-print(1)\n+print(2)\n")
	out, err := s.CheckImport(t.Context(), Import{Path: "bin/tool", Script: true})
	if err != nil || len(out.Witnesses) != 1 || out.Witnesses[0].New != `0, prints "2\n"` {
		t.Errorf("got %+v, %v", out, err)
	}
}

func TestModulesShareTheirPackagesImportAndNothingElse(t *testing.T) {
	s, old, new := importSearcher(t, `== pkg/__init__.py
import os, sys
open(os.path.expanduser("~/imported-once"), "x").close()
== pkg/a.py
pass
== pkg/b.py
import sys
assert "pkg.a" not in sys.modules
`)
	for _, file := range []string{"pkg/a.py", "pkg/b.py"} {
		out, err := s.CheckImport(t.Context(), Import{Old: old.Module(file), New: new.Module(file)})
		if err != nil || out.OldProblem+out.NewProblem != "" {
			t.Errorf("%s: %+v, %v", file, out, err)
		}
	}
}

func TestTheSearchFindsDataFilesBesideTheProjectsRoot(t *testing.T) {
	for source, want := range map[string]int{
		`def f(): return open("data/word.txt").read()`:      1,
		`def f(): return open("data/word.txt", "a").tell()`: 0, // it would write in the project
		`def f(): return open("pyproject.toml").read()`:     0,
	} {
		s, old, new := importSearcher(t, source+"\n== data/word.txt\n-a\n+bb\n== pyproject.toml\n-a\n+b\n")
		out := s.For(old.Module("m.py").Callable("f"), new.Module("m.py").Callable("f")).Quick(t.Context())
		if len(out.Witnesses) != want {
			t.Errorf("%s: %+v", source, out)
		}
	}
}

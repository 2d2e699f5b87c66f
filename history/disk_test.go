package history

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestWorkingTreeListsWhatGitDoes(t *testing.T) {
	r, home := newRepo(t), newFolder(t)
	t.Setenv("HOME", home.path)
	home.write(files{".config/git/ignore": "global.py\n"})
	r.commit(files{".gitignore": "build/\r\n*.log\r\n!keep.log\r\n# comment.py\r\n", "pkg/.gitignore": "/local.py\n"})
	r.write(files{
		".git/info/exclude": "private.py\n", "private.py": "", "global.py": "", "build/out.py": "",
		"build/forced.py": "",
		"a.log":           "", "keep.log": "", "pkg/local.py": "", "pkg/sub/local.py": "", "local.py": "",
		"# comment.py": "",
		"pkg/a.py":     "edited",
	})
	r.git("add", "-f", "build/forced.py")
	r.git("update-index", "--index-version=4")
	r.must(os.Remove(r.in("docs/b.py").path))

	listed := strings.Split(r.git("ls-files", "--cached", "--others", "--exclude-standard"), "\n")
	want := slices.Sorted(slices.Values(slices.DeleteFunc(listed,
		func(name string) bool { return name == "docs/b.py" })))
	if got := slices.Sorted(maps.Keys(read(t, r.open("HEAD").New.FS))); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	r.sees("3", "edited", "HEAD")
}

func TestWorkingTreeLeavesOutEnvironmentsAndKeepsLineEnds(t *testing.T) {
	r := newRepo(t)
	r.commit(files{".gitattributes": "*.py eol=crlf\n", "pkg/a.py": "x\r\n"})
	r.write(files{"env/pyvenv.cfg": "", "env/lib/six.py": "", "pkg/__pycache__/a.pyc": ""})
	holds(t, r.open("HEAD").New.FS, files{".gitattributes": "*.py eol=crlf\n", "pkg/a.py": "x\r\n", "docs/b.py": "b"})
}

func TestSparseAndSplitIndexes(t *testing.T) {
	r := newRepo(t)
	r.write(files{"pkg/a.py": "edited"})
	want := files{"pkg/a.py": "edited", "docs/b.py": "b"}

	r.git("sparse-checkout", "set", "--no-sparse-index", "pkg")
	if exists(r.in("docs").path) {
		t.Fatal("docs is still checked out")
	}
	holds(t, r.open("HEAD").New.FS, want)

	r.git("sparse-checkout", "set", "--sparse-index", "pkg")
	refuses(t, r.path, "--no-sparse-index", "HEAD")
	r.sees("1", "3", "v1", "HEAD")
	r.git("sparse-checkout", "reapply", "--no-sparse-index") // the remedy
	holds(t, r.open("HEAD").New.FS, want)

	r.git("sparse-checkout", "disable")
	r.git("update-index", "--split-index")
	refuses(t, r.path, "--no-split-index", "HEAD")
	r.git("update-index", "--no-split-index")
	holds(t, r.open("HEAD").New.FS, want)
}

func TestTwoFiles(t *testing.T) {
	f := newFolder(t)
	f.write(files{"before.txt": "1", "after.py": "2", "v2-copy.py": "3", "sub/x.py": ""})
	t.Chdir(f.path)

	pair := mustOpen(t, "", "before.txt", "after.py", "before.txt::f", "::g")
	holds(t, pair.Old.FS, files{"after.py": "1"})
	holds(t, pair.New.FS, files{"after.py": "2"})
	if !slices.Equal(pair.Selectors, []string{"after.py::f", "after.py::g"}) {
		t.Errorf("selectors: %v", pair.Selectors)
	}
	holds(t, mustOpen(t, "", "sub/../after.py", "v2-copy.py").New.FS, files{"module.py": "3"})

	refuses(t, "", "cannot read gone.py", "after.py", "gone.py")
	refuses(t, "", "cannot read gone.py", "gone.py", "after.py")
	refuses(t, "", "a file and a folder", "after.py", "sub")
	refuses(t, "", "second file", "after.py")
}

func TestTwoFolders(t *testing.T) {
	r := newRepo(t)
	r.write(files{"one/pkg/__init__.py": "1", "two/pkg/__init__.py": "2", "two/.venv/pyvenv.cfg": ""})
	t.Chdir(r.path)
	for _, args := range []string{"one two pkg/__init__.py::f", "one/ two/ two/pkg/__init__.py::f",
		"one/pkg two/pkg __init__.py::f"} {
		pair := mustOpen(t, "", strings.Fields(args)...)
		holds(t, pair.Old.FS, files{"pkg/__init__.py": "1"})
		holds(t, pair.New.FS, files{"pkg/__init__.py": "2"})
		if !slices.Equal(pair.Selectors, []string{"pkg/__init__.py::f"}) {
			t.Errorf("%s: selectors %v", args, pair.Selectors)
		}
	}
	r.git("branch", "one")
	refuses(t, "", "both a revision and a path", "one", "two")
	holds(t, mustOpen(t, "", "./one", "two").Old.FS, files{"pkg/__init__.py": "1"})
}

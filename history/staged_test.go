package history

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

func (f folder) openStaged(args ...string) *Pair {
	f.Helper()
	before := f.digest()
	pair, err := OpenStaged(f.Context(), f.path, args)
	f.must(err)
	f.Cleanup(pair.Close)
	if f.digest() != before {
		f.Error("reading the index wrote to the repository")
	}
	return pair
}

func (f folder) refusesStaged(words string, args ...string) {
	f.Helper()
	if _, err := OpenStaged(f.Context(), f.path, args); !strings.Contains(fmt.Sprint(err), words) {
		f.Errorf("%v: got %v, want %q", args, err, words)
	}
}

func TestStagedIsWhatGitCommits(t *testing.T) {
	r := newRepo(t)
	r.commit(files{"gone.py": "g", "kept_on_disk.py": "k", "lost_on_disk.py": "l", ".gitattributes": "*.bat eol=crlf"})
	r.write(files{"pkg/a.py": "staged", "new.py": "n", "run.bat": "a\n", ".hidden.py": "h", "later.py": "not yet"})
	r.must(os.Symlink("new.py", r.in("link.py").path))
	r.git("add", "pkg", "new.py", "run.bat", ".hidden.py", "link.py")
	r.git("add", "--intent-to-add", "later.py")
	r.git("rm", "gone.py")
	r.git("rm", "--cached", "kept_on_disk.py")
	r.must(os.Remove(r.in("lost_on_disk.py").path))
	r.write(files{"pkg/a.py": "not staged", "docs/b.py": "not staged", "untracked.py": "u", ".gitattributes": ""})

	staged := r.openStaged()
	holds(t, staged.New.FS, files{
		"pkg/a.py": "staged", "docs/b.py": "b", "new.py": "n", "link.py": "n", "run.bat": "a\r\n", ".hidden.py": "h",
		"lost_on_disk.py": "l", ".gitattributes": "*.bat eol=crlf",
	})
	r.git("commit", "-m", "what was staged")
	committed := r.open("HEAD~1", "HEAD")
	holds(t, staged.Old.FS, read(t, committed.Old.FS))
	holds(t, staged.New.FS, read(t, committed.New.FS))
}

func TestStagedTakesAnOldRevisionAndSelectors(t *testing.T) {
	r := newRepo(t)
	r.write(files{"fresh/c.py": "c"})
	r.git("add", "fresh")
	r.must(os.RemoveAll(r.in("fresh").path))
	for args, want := range map[string]string{
		"": "3", "v1": "1", "v2 pkg": "2 pkg", "pkg docs": "3 pkg docs", "pkg/a.py::f": "3 pkg/a.py::f",
		"fresh": "3 fresh",
	} {
		pair := r.openStaged(strings.Fields(args)...)
		got := slices.Concat([]string{read(t, pair.Old.FS)["pkg/a.py"]}, pair.Selectors)
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %q, want %q", args, got, want)
		}
	}
	r.refusesStaged("name only the old", "v1", "v2")
	r.refusesStaged("name only the old", "v1..v2")
	r.refusesStaged("unknown revision", "v9")
	r.clone("--bare", r.path).refusesStaged("nothing is staged")
}

func TestStagedBeforeTheFirstCommit(t *testing.T) {
	r := newFolder(t)
	r.git("init", "-b", "main")
	holds(t, r.openStaged().New.FS, files{})
	r.write(files{"a.py": "a"})
	r.git("add", "a.py")
	pair := r.openStaged()
	holds(t, pair.Old.FS, files{})
	holds(t, pair.New.FS, files{"a.py": "a"})

	// A branch that is damaged must not pass for one with no commit, against which every edit is an addition.
	r.write(files{".git/refs/heads/main": ""})
	r.refusesStaged("; ")
}

func TestStagedRefusesAConflict(t *testing.T) {
	r := newRepo(t)
	r.git("read-tree", "-m", "v1", "v3", "v2")
	r.refusesStaged("pkg/a.py has a merge conflict")
}

func TestStagedInALinkedWorktreeAndWithAnotherIndex(t *testing.T) {
	r, linked := newRepo(t), newFolder(t)
	r.git("worktree", "add", linked.path, "v1")
	linked.write(files{"pkg/a.py": "linked"})
	linked.git("add", "pkg")
	sees := func(f folder, want string) {
		t.Helper()
		if got := read(t, f.openStaged().New.FS)["pkg/a.py"]; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	sees(linked, "linked")
	sees(r, "3")

	t.Setenv("GIT_INDEX_FILE", ".git/other")
	r.git("read-tree", "v2")
	t.Chdir(r.in("pkg").path)
	sees(r.in("pkg"), "2")
	sees(linked, "linked")
	t.Setenv("GIT_INDEX_FILE", ".git/missing")
	r.refusesStaged("GIT_INDEX_FILE names")
}

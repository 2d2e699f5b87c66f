package history

import (
	"os/exec"
	"regexp"
	"testing"
)

// forked has a branch topic that left main at v2, and an edit that is not committed.
func forked(t *testing.T) folder {
	r := newRepo(t)
	r.git("checkout", "-b", "topic", "v2")
	r.commit(files{"pkg/a.py": "topic"})
	r.write(files{"pkg/a.py": "unsaved"})
	return r
}

func TestNoArgumentsInALocalRepository(t *testing.T) {
	r := forked(t)
	r.sees("2", "unsaved")
	r.sees("2", "unsaved", "pkg/a.py::f")
	r.git("tag", "main", "v1")
	r.sees("2", "unsaved")
	r.git("tag", "-d", "main")
	r.git("branch", "master", "v1")
	refuses(t, r.path, "both main and master")
	r.git("branch", "-D", "master")
	r.git("branch", "-m", "main", "trunk")
	refuses(t, r.path, "no default branch")
	r.git("config", "init.defaultBranch", "trunk")
	r.sees("2", "unsaved")
	r.git("checkout", "--orphan", "alone")
	refuses(t, r.path, "no commits yet")
	r.commit(nil)
	refuses(t, r.path, "no common ancestor")
	refuses(t, r.clone("--bare", r.path).path, "no working tree")
}

func TestNoArgumentsFollowsTheRemote(t *testing.T) {
	r := forked(t)
	r.git("branch", "stable", "v1")
	r.git("symbolic-ref", "HEAD", "refs/heads/stable")
	clone := r.clone("-b", "topic", r.url())
	clone.sees("1", "topic")
	clone.git("update-ref", "-d", "refs/remotes/origin/stable") // as after a renaming
	clone.sees("2", "topic")
	clone.git("remote", "add", "-f", "upstream", r.url())
	clone.git("update-ref", "refs/remotes/origin/main", "v1") // a fork that lags
	clone.git("remote", "set-head", "upstream", "main")
	clone.sees("2", "topic")
}

func TestTheRemedyForAMissingDefaultBranchWorks(t *testing.T) {
	r := forked(t)
	r.git("branch", "-m", "main", "trunk")
	r.git("symbolic-ref", "HEAD", "refs/heads/trunk")
	unnamed := r.clone("-b", "topic", r.url())
	unnamed.git("remote", "set-head", "origin", "-d")
	for _, clone := range []folder{
		r.clone("-b", "topic", "--depth=1", r.url()), r.clone("-b", "topic", "--single-branch", r.url()),
		r.clone("-b", "topic", "--depth=1", "--no-single-branch", r.url()), unnamed,
	} {
		_, err := Open(t.Context(), clone.path, nil)
		if err == nil {
			t.Fatal("a clone that lacks the merge base was opened")
		}
		remedy := exec.Command("sh", "-c", regexp.MustCompile("run `(.*?)`").FindStringSubmatch(err.Error())[1])
		remedy.Dir = clone.path
		clone.must(remedy.Run())
		clone.sees("2", "topic")
	}
}

package history

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestRevisionsResolveAsInGit(t *testing.T) {
	r := newRepo(t)
	head := r.git("rev-parse", "HEAD")
	r.git("tag", "-a", "-m", "nested", "nested", "v2")
	r.git("branch", head[:6], "v1") // a branch that looks like another commit's hash
	r.git("branch", "config", "v2") // and one named like a file of git's
	r.git("branch", "v3", "v1")     // the tag wins
	r.git("checkout", "-b", "topic/é", "v1")
	r.commit(files{"c.py": "c"})
	r.git("checkout", "main")
	r.git("merge", "topic/é")
	r.git("fetch", r.path, "topic/é")
	names := []string{
		"HEAD", "@", "@~", "main", "refs/heads/main", "heads/v3", "v1", "v3", "nested", "nested^{}", "v2^{commit}~1",
		"v2^0", "config",
		"HEAD~2", "HEAD^", "HEAD^2", "HEAD^2~1", "HEAD^^", "HEAD~0", "topic/é", "FETCH_HEAD", "ORIG_HEAD",
		head, head[:6], head[:7], head[:8], strings.ToUpper(head[:9]), r.git("describe"),
	}
	for _, state := range []string{"loose", "packed"} {
		for _, name := range names {
			if got, want := r.open(name, "HEAD").Old.Commit, r.git("rev-parse", name+"^{commit}"); got != want {
				t.Errorf("%s, %s: got %s, want %s", state, name, got, want)
			}
		}
		r.git("gc")
	}
}

func TestRevisionsThatCannotBeReadAreRefused(t *testing.T) {
	r := newRepo(t)
	r.git("tag", "tree", "HEAD^{tree}")
	r.git("update-ref", "refs/remotes/origin/theirs", "v1^{}")
	for name, words := range map[string]string{
		"HEAD@{1}":    "git rev-parse",
		"main@{u}":    "git rev-parse",
		"HEAD:pkg":    "git rev-parse",
		":/message":   "git rev-parse",
		"HEAD^{tree}": "git rev-parse",
		"HEAD~3":      "has 0 parent(s)",
		"HEAD^2":      "has 1 parent(s)",
		"v9":          `unknown revision "v9"`,
		"deadbeef":    "unknown revision",
		"description": "unknown revision",
		"theirs":      "write origin/theirs",
		"tree":        "not a commit",
	} {
		refuses(t, r.path, words, name, "HEAD")
		refuses(t, r.path, words, "HEAD", name)
	}
}

func TestAmbiguousAbbreviationIsRefused(t *testing.T) {
	r := newRepo(t)
	var stream strings.Builder
	for i := range 1500 {
		fmt.Fprintf(&stream, "commit refs/heads/many\ncommitter t <t@example.com> %d +0000\ndata 0\n\n", i+1)
	}
	r.write(files{"stream": stream.String()})
	r.git("-c", "alias.load=!git fast-import <stream", "load")
	hashes := slices.Sorted(strings.FieldsSeq(r.git("rev-list", "many")))
	for i, hash := range hashes[1:] {
		if hash[:4] == hashes[i][:4] {
			refuses(t, r.path, "give more digits", hash[:4], "HEAD")
			return
		}
	}
	t.Fatal("no two commits start alike")
}

func TestRanges(t *testing.T) {
	r := newRepo(t)
	r.git("checkout", "-b", "topic", "v2")
	r.commit(files{"pkg/a.py": "topic"})
	r.sees("3", "topic", "main..topic")
	r.sees("2", "topic", "main...topic")
	r.sees("2", "topic", "main...")
	r.sees("topic", "1", "..v1")
	r.git("checkout", "--orphan", "alone")
	r.commit(nil)
	refuses(t, r.path, "no common ancestor", "main...alone")
}

func TestMergeBaseAgreesWithGitOnRandomHistories(t *testing.T) {
	r, random := newRepo(t), rand.New(rand.NewPCG(1, 2))
	commits := []string{r.git("rev-parse", "HEAD")}
	pick := func() string { return commits[len(commits)-1-random.IntN(min(len(commits), 8))] }
	for i := range 40 {
		t.Setenv("GIT_COMMITTER_DATE", fmt.Sprintf("%d +0000", 2_000_000_000+i))
		args := []string{"commit-tree", "-m", "c", "-p", pick(), "HEAD^{tree}"}
		if i%3 == 0 {
			args = append(args, "-p", pick())
		}
		commits = append(commits, r.git(args...))
	}
	for range 60 {
		a, b := commits[random.IntN(len(commits))], commits[random.IntN(len(commits))]
		if got, want := mustOpen(t, r.path, a+"..."+b).Old.Commit, r.git("merge-base", a, b); got != want {
			t.Errorf("%s...%s: got %s, want %s", a, b, got, want)
		}
	}
}

func TestMergeBaseIsOneOfGitsWhenClocksAreWrong(t *testing.T) {
	r, random := newRepo(t), rand.New(rand.NewPCG(3, 4))
	commits := []string{r.git("rev-parse", "HEAD")}
	pick := func() string { return commits[len(commits)-1-random.IntN(min(len(commits), 6))] }
	for range 30 {
		t.Setenv("GIT_COMMITTER_DATE", fmt.Sprintf("%d +0000", 1_000_000_000+random.IntN(20)))
		commits = append(commits, r.git("commit-tree", "-m", fmt.Sprint(len(commits)), "-p", pick(), "-p", pick(),
			"HEAD^{tree}"))
	}
	for range 60 {
		a, b := commits[random.IntN(len(commits))], commits[random.IntN(len(commits))]
		got, want := mustOpen(t, r.path, a+"..."+b).Old.Commit, r.git("merge-base", "--all", a, b)
		if !strings.Contains(want, got) {
			t.Errorf("%s...%s: got %s, want one of %s", a, b, got, want)
		}
	}
}

func TestShallowClone(t *testing.T) {
	r := newRepo(t)
	r.git("checkout", "-b", "topic", "v2")
	r.commit(files{"pkg/a.py": "topic"})

	deep := r.clone("--depth=2", "--no-single-branch", r.url())
	deep.sees("2", "topic", "origin/main...topic")
	deep.sees("2", "topic", "HEAD^1", "HEAD")

	flat := r.clone("--depth=1", "--no-single-branch", "--no-tags", r.url())
	flat.sees("3", "topic", "origin/main", "topic")
	for _, arg := range []string{"origin/main...topic", "HEAD~1", "v1"} {
		refuses(t, flat.path, "git fetch --unshallow", arg)
	}
}

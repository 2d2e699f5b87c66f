package history

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
)

func TestSubfolderBareAndLinkedWorktree(t *testing.T) {
	r := newRepo(t)
	r.in("pkg").sees("1", "3", "v1")

	bare := r.clone("--bare", r.path)
	bare.sees("1", "3", "v1", "HEAD")
	bare.in("refs").sees("1", "3", "v1", "HEAD")
	refuses(t, bare.path, "no working tree", "v1")

	linked := newFolder(t)
	r.git("worktree", "add", linked.path, "v2")
	linked.write(files{"pkg/a.py": "edited"})
	linked.sees("2", "edited", "HEAD")
	linked.in("pkg").sees("1", "3", "v1", "main")
	r.must(os.RemoveAll(r.in(".git").path))
	refuses(t, linked.path, "git worktree repair", "HEAD")
}

func TestNoRepository(t *testing.T) {
	empty := newFolder(t)
	refuses(t, empty.path, "not in a git repository", "HEAD")
	refuses(t, empty.in("absent").path, "no such file", "HEAD")
	empty.git("init")
	refuses(t, empty.path, "no commits yet", "HEAD")
}

func TestAlternateObjectStores(t *testing.T) {
	r := newRepo(t)
	r.git("gc")
	shared := r.clone("--shared", r.clone("--shared", r.path).path)
	shared.sees("1", "2", r.git("rev-parse", "--short", "v1^{}"), "HEAD~")
}

func TestPacksOfGitMaintenance(t *testing.T) {
	r := newRepo(t)
	r.git("maintenance", "run", "--task=loose-objects")
	r.git("prune-packed")
	if packs, _ := filepath.Glob(r.in(".git/objects/pack/loose-*.pack").path); len(packs) == 0 {
		t.Fatal("git made no loose pack")
	}
	r.sees("1", "3", r.git("rev-parse", "--short", "v1^{}"), "main")
}

func TestStorageFormats(t *testing.T) {
	refuses(t, newRepo(t, "--object-format=sha256").path, "sha256", "v1", "v2")

	r := newRepo(t)
	r.git("config", "extensions.worktreeConfig", "true")
	r.git("config", "remote.origin.fetch", "^refs/heads/skipped")
	r.sees("1", "3", "v1")
	r.git("config", "extensions.refStorage", "reftable")
	refuses(t, r.path, "git refs migrate", "v1", "v2")
}

func TestPartialClone(t *testing.T) {
	r := newRepo(t)
	r.commit(files{"data.bin": strings.Repeat("old", 1000)})
	r.commit(files{"data.bin": strings.Repeat("new", 1000), "pkg/a.py": "5"})

	pair := r.clone("--filter=blob:limit=100", r.url()).open("HEAD~", "HEAD")
	holds(t, pair.Old.FS, files{"pkg/a.py": "3", "docs/b.py": "b"})
	holds(t, pair.New.FS, files{"pkg/a.py": "5", "docs/b.py": "b"})
	if !strings.Contains(fmt.Sprint(pair.Notes), "data.bin") {
		t.Errorf("notes: %v", pair.Notes)
	}

	blobless := r.clone("--filter=blob:none", r.url())
	refuses(t, blobless.path, "partial clone lacks pkg/a.py in v1", "v1", "HEAD")
	blobless.git("fetch", "--refetch", "--no-filter") // the remedy
	blobless.sees("1", "5", "v1", "HEAD")

	refuses(t, r.clone("--filter=tree:0", r.url()).path, "partial clone lacks the folders of v1", "v1", "HEAD")
}

func TestURL(t *testing.T) {
	r := newRepo(t)
	r.git("branch", "topic", "v2")
	server := httptest.NewServer(&cgi.Handler{
		Path: filepath.Join(r.git("--exec-path"), "git-http-backend"),
		Env:  []string{"GIT_PROJECT_ROOT=" + r.path, "GIT_HTTP_EXPORT_ALL=1"},
	})
	defer server.Close()
	denying := httptest.NewServer(http.NotFoundHandler())
	defer denying.Close()
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)

	for _, url := range []string{r.url(), server.URL + "/.git"} {
		pair := mustOpen(t, url, "v1", "topic")
		holds(t, pair.Old.FS, files{"pkg/a.py": "1", "docs/b.py": "b"})
		holds(t, pair.New.FS, files{"pkg/a.py": "2", "docs/b.py": "b"})
		pair.Close()
		refuses(t, url, "unknown revision", "v9", "main")
	}
	refuses(t, strings.Replace(denying.URL, "//", "//user:secret@", 1), "cannot clone "+denying.URL, "v1", "v2")
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestLinksRenamesAndSubmodules(t *testing.T) {
	r := newRepo(t)
	for name, target := range map[string]string{
		"link.py": "pkg/a.py", "chain.py": "link.py", "alias": "pkg", "pkg/up": "..", "pkg/self": ".",
		"outside.py": "../x.py", "absolute.py": r.in("pkg/a.py").path, "loop": "loop",
	} {
		r.must(os.Symlink(target, r.in(name).path))
	}
	r.git("mv", "docs/b.py", "docs/é b.py")
	r.git("-c", "protocol.file.allow=always", "submodule", "add", newRepo(t).path, "vendor")
	r.commit(nil)
	want := files{
		"pkg/a.py": "3", "link.py": "3", "chain.py": "3", "alias/a.py": "3", "docs/é b.py": "b",
		".gitmodules": r.git("show", "HEAD:.gitmodules") + "\n", "vendor/pkg/a.py": "3", "vendor/docs/b.py": "b",
	}
	same := r.open("HEAD")
	holds(t, same.Old.FS, want)
	holds(t, same.New.FS, want)
	r.must(fstest.TestFS(same.Old.FS, "pkg/a.py", "alias/a.py"))
	added := r.open("v3")
	if len(same.Unread) > 0 || !strings.Contains(fmt.Sprint(added.Unread), "outside.py it is a link") {
		t.Errorf("unread: %v and %v", same.Unread, added.Unread)
	}
}

func TestSnapshotsCanBeReadConcurrently(t *testing.T) {
	r, many := newRepo(t), files{}
	for i := range 100 {
		many[fmt.Sprintf("m/%d.py", i)] = strings.Repeat("shared text\n", 200) + fmt.Sprint(i)
	}
	r.commit(many)
	r.git("gc")
	pair := mustOpen(t, r.path, "v1", "HEAD")
	var group sync.WaitGroup
	for name, want := range many {
		group.Go(func() {
			if got, err := fs.ReadFile(pair.New.FS, name); string(got) != want {
				t.Errorf("%s: wrong content, %v", name, err)
			}
		})
	}
	group.Wait()
}

func TestSelectors(t *testing.T) {
	r := newRepo(t)
	for _, c := range []struct{ from, args, new, want string }{
		{".", "v1 v2 pkg/a.py::f ./docs/", "v2", "pkg/a.py::f docs"},
		{".", "v1 pkg/a.py::C.m", "working tree", "pkg/a.py::C.m"},
		{".", "v1 pkg", "working tree", "pkg"},
		{".", "v1 typo.py", "working tree", "typo.py"},
		{".", "v1...v2 pkg", "v2", "pkg"},
		{"pkg", "v1 a.py::f ../docs/b.py docs/b.py .", "working tree", "pkg/a.py::f docs/b.py docs/b.py pkg"},
		{"pkg", "v1 " + r.in("docs/b.py").path, "working tree", "docs/b.py"},
	} {
		pair := r.in(c.from).open(strings.Fields(c.args)...)
		if pair.New.Name != c.new || !slices.Equal(pair.Selectors, strings.Fields(c.want)) {
			t.Errorf("%+v: got %s, %v", c, pair.New.Name, pair.Selectors)
		}
	}
}

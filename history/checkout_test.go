package history

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// onDisk reads some files as they are in a folder.
func (f folder) onDisk(names files) files {
	found := files{}
	for name := range names {
		content, err := os.ReadFile(f.in(name).path)
		f.must(err)
		found[name] = string(content)
	}
	return found
}

// refreshIndex makes git trust its index for the files, which it does only for those that are older than the index.
func (f folder) refreshIndex() {
	f.git("status")
	later := time.Now().Add(time.Minute)
	f.must(os.Chtimes(f.in(".git/index").path, later, later))
}

func unreadPaths(pair *Pair) (paths []string) {
	for _, file := range pair.Unread {
		paths = append(paths, file.Path)
	}
	return paths
}

func (f folder) leavesUnread(pair *Pair, want ...string) {
	f.Helper()
	if got := unreadPaths(pair); !slices.Equal(got, want) {
		f.Errorf("unread: got %v, want %q", pair.Unread, want)
	}
}

func TestBothSidesHoldWhatGitChecksOut(t *testing.T) {
	const windows = "[core]\nautocrlf = true\n"
	samples := files{
		"lf.txt": "a\nb\n", "crlf.txt": "a\r\nb\r\n", "mixed.txt": "a\r\nb\n", "cr.txt": "a\rb\n", "nul.txt": "a\x00\n",
		"control.txt": "\x01\x02\n", "empty.txt": "", "id.txt": "$Id$ $Id: old $\n",
		"sub/lf.txt": "é\n", "sub/a b.txt": "a\n",
	}
	for name, setup := range map[string]files{
		"eol":          {".gitattributes": "*.txt eol=crlf\n"},
		"auto":         {".gitattributes": "* text=auto\n"},
		"auto and eol": {".gitattributes": "* text=auto eol=crlf\r\nsub/** -text\r\n"},
		"core.eol":     {".gitattributes": "*.txt text\n", "~/.gitconfig": "[core]\neol = crlf\n"},
		"autocrlf":     {"~/.gitconfig": "[core] autocrlf\n", ".gitattributes": "lf.txt binary\n"},
		"input":        {"~/.gitconfig": "[core]\nautocrlf = input\neol = crlf\n", ".gitattributes": "lf.txt text\n"},
		"included":     {"~/.gitconfig": "[includeIf \"gitdir:**/.git\"]\npath = more\n", "~/more": windows},
		"not included": {"~/.gitconfig": "[includeIf \"onbranch:other\"]\npath = more\n", "~/more": windows},
		"ident":        {".gitattributes": "*.txt ident eol=crlf\n"},
		"info":         {".git/info/attributes": "lf.txt eol=crlf\n", ".gitattributes": "*.txt eol=lf\n"},
		"user's":       {"~/.config/git/attributes": "*.txt eol=crlf\n", "sub/.gitattributes": "/lf.txt !eol\n"},
		"macro, quotes": {".gitattributes": "[attr]dos text eol=crlf\n\"sub/a b.txt\" dos\n[!a-k]*.txt dos\n" +
			"sub/ dos\n"},
		"encodings": {
			".gitattributes": "*.16 working-tree-encoding=UTF-16 text eol=crlf\n*.1 working-tree-encoding=ISO-8859-1\n",
			"a.16":           "\xff\xfe\xe9\x00\n\x00", "a.1": "\xe9\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, home, tracked := newFolder(t), newFolder(t), maps.Clone(samples)
			t.Setenv("HOME", home.path)
			r.git("init", "-b", "main")
			for name, text := range setup {
				if rest, isUsers := strings.CutPrefix(name, "~/"); isUsers {
					home.write(files{rest: text})
				} else if r.write(files{name: text}); !strings.HasPrefix(name, ".git/") {
					tracked[name] = text
				}
			}
			r.commit(samples)
			fresh := newFolder(t)
			r.git("checkout-index", "--all", "--prefix="+fresh.path+"/")
			want := fresh.onDisk(tracked)
			for _, prepare := range []func(){func() {}, r.refreshIndex, func() { r.write(want) }} {
				prepare()
				pair := r.open("HEAD")
				holds(t, pair.Old.FS, want)
				holds(t, pair.New.FS, want)
			}
			r.write(files{"lf.txt": "a\nc\n"})
			edited := read(t, r.open("HEAD").New.FS)["lf.txt"]
			if edited != strings.Replace(want["lf.txt"], "b", "c", 1) {
				t.Errorf("the edited file holds %q", edited)
			}
		})
	}
}

func TestEachCommitHasItsOwnAttributes(t *testing.T) {
	r := newRepo(t)
	r.commit(files{"a.txt": "a\n"})
	r.commit(files{".gitattributes": "*.txt eol=crlf\n"})
	pair := r.open("HEAD~", "HEAD")
	if old, new := read(t, pair.Old.FS)["a.txt"], read(t, pair.New.FS)["a.txt"]; old != "a\n" || new != "a\r\n" {
		t.Errorf("got %q and %q", old, new)
	}
	r.git("config", "core.autocrlf", "true")
	if r.open("HEAD~", "HEAD").Old.Checkout == pair.Old.Checkout {
		t.Error("a commit has one checkout under two settings")
	}
}

func TestTwoWorkingTreesHoldWhatGitChecksOut(t *testing.T) {
	r := newRepo(t)
	r.commit(files{".gitattributes": "*.txt eol=crlf\n", "a.txt": "a\n"})
	pair := mustOpen(t, "", r.clone(r.path).path, r.path)
	holds(t, pair.New.FS, read(t, pair.Old.FS))
}

func TestLinksThatAreCheckedOutAsFiles(t *testing.T) {
	r := newRepo(t)
	r.must(os.Symlink("pkg/a.py", r.in("link.py").path))
	r.commit(nil)
	pair := r.clone("-c", "core.symlinks=false", r.path).open("HEAD")
	holds(t, pair.New.FS, files{"link.py": "3", "pkg/a.py": "3", "docs/b.py": "b"})
}

func TestLFS(t *testing.T) {
	r := newRepo(t)
	r.git("lfs", "install", "--local")
	r.git("lfs", "track", "*.bin")
	large := strings.Repeat("large", 1000)
	r.must(os.Symlink("same.bin", r.in("latest").path))
	r.must(os.Symlink("docs", r.in("alias").path))
	r.commit(files{"docs/c.bin": "c", "a.bin": "old", "same.bin": large})
	r.commit(files{"a.bin": "new"})
	expect := func(pair *Pair, old, new string) {
		t.Helper()
		before, after := read(t, pair.Old.FS), read(t, pair.New.FS)
		if before["a.bin"] != old || after["a.bin"] != new || before["same.bin"] != large ||
			after["same.bin"] != large {
			t.Errorf("got %q and %q, want %q and %q", before["a.bin"], after["a.bin"], old, new)
		}
	}
	expect(r.open("HEAD"), "new", "new")
	expect(r.open("HEAD~", "HEAD"), "old", "new")
	r.write(files{"a.bin": r.git("show", "HEAD:a.bin") + "\n"}) // as with GIT_LFS_SKIP_SMUDGE
	expect(r.open("HEAD"), "new", "new")
	r.write(files{"a.bin": "edited"})
	expect(r.open("HEAD"), "new", "edited")

	unfetched := r.clone(r.path)
	pair := unfetched.open("HEAD~")
	r.leavesUnread(pair, "a.bin")
	if _, err := fs.Stat(pair.New.FS, "same.bin"); err == nil || !pair.Lacks("same.bin") || pair.Lacks("pkg/a.py") {
		t.Errorf("absent: %v", pair.Absent)
	}
	if !pair.Lacks("latest") || !pair.Lacks("alias/c.bin") || pair.Lacks("alias/b.py") {
		t.Errorf("absent by way of a link: %v", pair.Absent)
	}
	r.leavesUnread(unfetched.open("HEAD"))
}

func TestFiltersAreNotRun(t *testing.T) {
	r := newRepo(t)
	ran := filepath.Join(t.TempDir(), "ran")
	rot13 := fmt.Sprintf("touch %s; tr a-z n-za-m", ran)
	r.git("config", "filter.crypt.clean", rot13)
	r.git("config", "filter.crypt.smudge", rot13)
	r.git("config", "filter.strip.clean", "grep -v output")
	r.commit(files{
		".gitattributes": "key filter=crypt\nbook filter=strip\nplain filter=undefined\n",
		"key":            "secret", "book": "cell\noutput\n", "plain": "p",
	})
	r.refreshIndex()
	r.must(os.Remove(ran))
	pair := r.open("HEAD")
	r.leavesUnread(pair)
	got := read(t, pair.New.FS)
	if holds(t, pair.Old.FS, got); got["key"] != "" || got["book"] != "cell\n" || got["plain"] != "p" || exists(ran) {
		t.Errorf("got %v, and a filter ran: %v", got, exists(ran))
	}
	r.write(files{"key": "another"})
	r.leavesUnread(r.open("HEAD"), "key")
}

func TestSubmodulesAreReadAtEachSidesCommit(t *testing.T) {
	r, inner := newRepo(t), newRepo(t)
	r.git("-c", "protocol.file.allow=always", "submodule", "add", "--name", "lib", inner.path, "vendor")
	vendor := r.in("vendor")
	r.commit(nil)
	vendor.git("checkout", "v1")
	expect := func(pair *Pair, old, new string) {
		t.Helper()
		r.leavesUnread(pair)
		a, b := read(t, pair.Old.FS)["vendor/pkg/a.py"], read(t, pair.New.FS)["vendor/pkg/a.py"]
		if a != old || b != new {
			t.Errorf("got %q and %q, want %q and %q", a, b, old, new)
		}
	}
	expect(r.open("HEAD"), "3", "1")
	r.commit(nil)
	vendor.write(files{"pkg/a.py": "dirty", ".gitignore": "key\n", "key": "secret"})
	expect(r.open("HEAD"), "1", "dirty")
	if _, err := fs.Stat(r.open("HEAD").New.FS, "vendor/key"); err == nil {
		t.Error("a file that the submodule ignores is read")
	}
	expect(r.open("HEAD~", "HEAD"), "3", "1")
	r.git("submodule", "deinit", "--force", "vendor")
	expect(r.open("HEAD~"), "3", "1")

	uncloned := r.clone(r.path)
	r.leavesUnread(uncloned.open("HEAD"))
	r.leavesUnread(uncloned.open("HEAD~"), "vendor")
}

func TestLargeSubmodulesAreLeftOut(t *testing.T) {
	sides := func(edit string) *Pair {
		old := listing{"vendor": {mode: submoduleMode, hash: "c"}}
		new := maps.Clone(old)
		for i := range maxSubmoduleFiles + 1 {
			name := fmt.Sprint("vendor/", i)
			old[name], new[name] = entry{hash: name}, entry{hash: name}
		}
		new["vendor/0"] = entry{hash: "vendor/0" + edit}
		pair := &Pair{}
		pair.fill(old, new)
		holds(t, pair.New.FS, files{})
		return pair
	}
	newFolder(t).leavesUnread(sides(""))
	newFolder(t).leavesUnread(sides("dirty"), "vendor")
}

package history

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

const secret = "sk-fake-1234"

// withSecrets has a repository's private files in each place that git knows of.
func withSecrets(t *testing.T) folder {
	r := newRepo(t)
	r.commit(files{
		".gitignore": ".env\nlocal_settings.py\nkeys/\n*.key\n!pkg/\n", "pkg/__init__.py": "", "pkg/.rates": "r",
		"pkg/data.json": "{}",
	})
	r.write(files{
		".git/info/exclude": "mine.txt\n", "mine.txt": secret, ".env": secret, "pkg/local_settings.py": secret,
		"keys/id": secret, "pkg/a.key": secret,
	})
	r.must(os.Symlink("../.env", r.in("pkg/settings.txt").path))
	r.must(os.Symlink("../keys", r.in("pkg/linked").path))
	return r
}

func hasNoSecret(t *testing.T, snapshots ...fs.FS) {
	t.Helper()
	for _, snapshot := range snapshots {
		found := read(t, snapshot)
		if strings.Contains(fmt.Sprint(found), secret) || found["pkg/a.py"] != "3" || found["pkg/data.json"] != "{}" {
			t.Errorf("got %v", found)
		}
	}
}

// plainCopy copies a folder without git's own, and without some other names.
func (f folder) plainCopy(without ...string) folder {
	plain := newFolder(f.T)
	f.must(os.CopyFS(plain.path, os.DirFS(f.path)))
	for _, name := range append(without, ".git") {
		f.must(os.RemoveAll(plain.in(name).path))
	}
	return plain
}

func (f folder) wheel(contents files) string {
	name := filepath.Join(f.TempDir(), "pkg-1-py3-none-any.whl")
	file, err := os.Create(name)
	f.must(err)
	archive := zip.NewWriter(file)
	for name, text := range contents {
		member, err := archive.Create(name)
		f.must(err)
		_, err = member.Write([]byte(text))
		f.must(err)
	}
	f.must(archive.Close())
	f.must(file.Close())
	return name
}

func TestNoModeReadsAPrivateFile(t *testing.T) {
	r := withSecrets(t)
	clone, bare := r.clone(r.path), r.plainCopy(".gitignore")
	wheel := r.wheel(files{"pkg/__init__.py": "", "pkg/a.py": "3", "pkg/data.json": "{}", "pkg/.rates": "r"})
	for _, args := range [][]string{
		{clone.path, r.path}, {r.path, bare.path}, {clone.in("pkg").path, r.in("pkg").path}, {wheel, r.path},
		{r.in("pkg").path, wheel}, {r.plainCopy("mine.txt").path, r.plainCopy("mine.txt").path},
		{r.plainCopy().in("pkg").path, r.plainCopy().in("pkg").path},
	} {
		pair := mustOpen(t, "", args...)
		hasNoSecret(t, pair.Old.FS, pair.New.FS)
		r.leavesUnread(pair)
	}

	r.write(files{".netrc": secret, "pkg/.aws/credentials": secret, "pkg/script.key.py": ""})
	r.write(files{".git/info/exclude": "mine.txt\nscript*"})
	pair := r.open("HEAD")
	hasNoSecret(t, pair.New.FS)
	r.leavesUnread(pair, ".netrc", "pkg/.aws", "pkg/linked", "pkg/settings.txt")
	for _, place := range []folder{r, r.in("pkg/script.key.py"), r.plainCopy("mine.txt").in("pkg/a.py")} {
		found, selectors, err := Local(t.Context(), []string{place.path})
		r.must(err)
		hasNoSecret(t, found.FS)
		_, err = fs.Stat(found.FS, selectors[0])
		r.must(err)
		found.Close()
	}
	plain := r.plainCopy("mine.txt")
	found, err := Around(t.Context(), plain.path, plain.path)
	r.must(err)
	defer found.Close()
	hasNoSecret(t, found.FS)
}

func TestATrackedFolderThatBecameALinkIsNotFollowed(t *testing.T) {
	r, outside := newRepo(t), newFolder(t)
	outside.write(files{"b.py": secret})
	r.must(os.RemoveAll(r.in("docs").path))
	r.must(os.Symlink(outside.path, r.in("docs").path))
	holds(t, r.open("HEAD").New.FS, files{"pkg/a.py": "3"})
}

func TestWithheldFilesThatDifferAreNamed(t *testing.T) {
	old, new := newFolder(t), newFolder(t)
	shared := files{".gitignore": "*.cfg\ngen/\nbuild/\n_version.py\n*.so\n", "m.py": ""}
	for i, side := range []folder{old, new} {
		n := fmt.Sprint(i)
		side.write(shared)
		side.write(files{
			".same": "s", ".rates": n, "both.cfg": n, "gen/deep/x.py": n, "build/x.py": n, "_version.py": n,
			".mypy_cache/x": n, "fast.so": n,
		})
	}
	new.write(files{".added": "", "one.cfg": ""})
	pair := mustOpen(t, "", old.path, new.path)
	shared["fast.so"] = "1"
	holds(t, pair.New.FS, shared)
	old.leavesUnread(pair, ".added", ".rates", "both.cfg", "gen")
	if notes := fmt.Sprint(pair.Notes); !strings.Contains(notes, "6 ignored or hidden") {
		t.Errorf("notes: %s", notes)
	}
}

func TestAWithheldFileThatTheOtherSideTracks(t *testing.T) {
	r := withSecrets(t)
	export := r.clone(r.path).plainCopy()
	export.write(files{"pkg/.rates": secret})
	pair := mustOpen(t, "", export.path, r.path)
	holds(t, pair.Old.FS, read(t, pair.New.FS))
	r.leavesUnread(pair, "pkg/.rates")
}

func TestAFolderThatIsItselfIgnored(t *testing.T) {
	r := newRepo(t)
	r.write(files{".venv/.gitignore": "*\n", ".venv/lib/pkg/a.py": "installed", ".venv/lib/pkg/.env": secret})
	holds(t, mustOpen(t, "", r.in(".venv/lib/pkg").path, r.in("pkg").path).Old.FS, files{"a.py": "installed"})
}

func TestTheOtherRulesHoldInAFolderThatIsIgnored(t *testing.T) {
	r := newRepo(t)
	r.write(files{
		".gitignore": "scratch/\nscratch/**\ntoken.txt\nbuild/\nenv/\n", "scratch/old/a.py": "old",
		"scratch/old/token.txt": secret, "scratch/new/a.py": "new", "scratch/new/token.txt": secret,
		"env/pyvenv.cfg": "", "env/lib/build/a.py": "installed",
	})
	holds(t, mustOpen(t, "", r.in("scratch/old").path, r.in("scratch/new").path).Old.FS, files{"a.py": "old"})
	holds(t, mustOpen(t, "", r.in("env/lib").path, r.in("env/lib").path).Old.FS, files{"build/a.py": "installed"})
}

func TestIgnoreRulesAreGits(t *testing.T) {
	r := newRepo(t)
	r.commit(files{".gitignore": "*.key\n!sub/\n[!a]x\n{a,b}\nlogs/**\n!logs/keep\n" +
		"**/deep/*.c\nn[[:digit:]]\nsp\\ \n\\#h\nq**r\n"})
	const names = "sub/a.key,ax,bx,a,logs/x,logs/keep,u/v/deep/a.c,deep/e/a.c,n1,nn,sp ,sp,#h,qqr"
	for name := range strings.SplitSeq(names, ",") {
		r.write(files{name: ""})
	}
	want := strings.Split(r.git("ls-files", "--cached", "--others", "--exclude-standard"), "\n")
	slices.Sort(want)
	if got := slices.Sorted(maps.Keys(read(t, r.open("HEAD").New.FS))); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestWhatCannotBeRead(t *testing.T) {
	r := newRepo(t)
	r.write(files{"pgdata/x": "", "root.txt": ""})
	lock := func(name string) {
		r.must(os.Chmod(r.in(name).path, 0))
		t.Cleanup(func() { _ = os.Chmod(r.in(name).path, 0o755) })
	}
	open := func() (*Pair, files) {
		if os.Geteuid() == 0 { // who can read anything
			r.must(os.Chmod(filepath.Dir(r.path), 0o755))
			r.must(syscall.Seteuid(65534))
			defer func() { r.must(syscall.Seteuid(0)) }()
		}
		pair := mustOpen(t, r.path, "HEAD")
		holds(t, pair.Old.FS, read(t, pair.New.FS))
		return pair, read(t, pair.New.FS)
	}
	lock("pgdata")
	lock("root.txt")
	pair, found := open()
	if r.leavesUnread(pair); len(found) != 2 || !strings.Contains(fmt.Sprint(pair.Notes), "pgdata") {
		t.Errorf("got %v with the notes %v", found, pair.Notes)
	}
	lock("docs")
	pair, _ = open()
	r.leavesUnread(pair, "docs")
}

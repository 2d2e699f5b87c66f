package history

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "home")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	for name, value := range map[string]string{"HOME": home, "XDG_CONFIG_HOME": "", "GIT_CONFIG_NOSYSTEM": "1"} {
		_ = os.Setenv(name, value)
	}
	m.Run()
}

type files = map[string]string

// folder is a directory in which a test runs the real git.
type folder struct {
	*testing.T
	path string
}

func newFolder(t *testing.T) folder { return folder{t, t.TempDir()} }

// newRepo has three commits on main, tagged v1 to v3, in which pkg/a.py holds 1, 2 and 3.
func newRepo(t *testing.T, initFlags ...string) folder {
	r := newFolder(t)
	r.git(append([]string{"init", "-b", "main"}, initFlags...)...)
	r.git("config", "uploadpack.allowFilter", "true")
	for _, n := range []string{"1", "2", "3"} {
		r.commit(files{"pkg/a.py": n, "docs/b.py": "b"})
		r.git("tag", "-a", "-m", n, "v"+n)
	}
	return r
}

func (f folder) in(name string) folder { return folder{f.T, filepath.Join(f.path, name)} }

func (f folder) git(args ...string) string {
	f.Helper()
	cmd := exec.Command("git", append([]string{"-C", f.path, "-c", "maintenance.auto=false", "-c", "user.name=t", "-c",
		"user.email=t@example.com"}, args...)...)
	var said strings.Builder
	cmd.Stderr = &said
	out, err := cmd.Output()
	if err != nil {
		f.Fatalf("git %v: %v\n%s", args, err, &said)
	}
	return strings.TrimSpace(string(out))
}

func (f folder) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f folder) write(contents files) {
	f.Helper()
	for name, text := range contents {
		f.must(os.MkdirAll(filepath.Dir(f.in(name).path), 0o755))
		f.must(os.WriteFile(f.in(name).path, []byte(text), 0o644))
	}
}

func (f folder) commit(contents files) {
	f.Helper()
	f.write(contents)
	f.git("add", "-A")
	f.git("commit", "--allow-empty", "-m", "change")
}

func (f folder) url() string { return "file://" + f.path }

func (f folder) clone(flags ...string) folder {
	f.Helper()
	clone := newFolder(f.T)
	clone.git(append(append([]string{"clone"}, flags...), ".")...)
	return clone
}

// open also checks that reading leaves the folder as it was.
func (f folder) open(args ...string) *Pair {
	f.Helper()
	before := f.digest()
	pair := mustOpen(f.T, f.path, args...)
	read(f.T, pair.Old.FS)
	read(f.T, pair.New.FS)
	if f.digest() != before {
		f.Errorf("comparing %v wrote to the repository", args)
	}
	return pair
}

func (f folder) digest() string {
	sum := sha256.New()
	f.must(filepath.Walk(f.path, func(name string, info fs.FileInfo, err error) error {
		if err == nil {
			fmt.Fprintln(sum, name, info.Size(), info.ModTime())
		}
		return err
	}))
	return string(sum.Sum(nil))
}

// sees checks which versions of pkg/a.py some arguments give.
func (f folder) sees(old, new string, args ...string) {
	f.Helper()
	pair := f.open(args...)
	if gotOld, gotNew := read(f.T, pair.Old.FS)["pkg/a.py"], read(f.T, pair.New.FS)["pkg/a.py"]; gotOld != old ||
		gotNew != new {
		f.Errorf("%v: got %q and %q, want %q and %q", args, gotOld, gotNew, old, new)
	}
}

func mustOpen(t *testing.T, location string, args ...string) *Pair {
	t.Helper()
	pair, err := Open(t.Context(), location, args)
	if err != nil {
		t.Fatalf("%v: %v", args, err)
	}
	t.Cleanup(pair.Close)
	return pair
}

// refuses checks for one line that holds some words, and a remedy after the cause.
func refuses(t *testing.T, location, words string, args ...string) {
	t.Helper()
	_, err := Open(t.Context(), location, args)
	if got := fmt.Sprint(err); !strings.Contains(got, words) || !strings.Contains(got, "; ") ||
		strings.Contains(got, "\n") {
		t.Errorf("%v: got %q, want %q with a remedy", args, got, words)
	}
}

func read(t *testing.T, fsys fs.FS) files {
	t.Helper()
	found := files{}
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(fsys, name)
		found[name] = string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func holds(t *testing.T, fsys fs.FS, want files) {
	t.Helper()
	if got := read(t, fsys); !maps.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

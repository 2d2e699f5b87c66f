package cache

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/fstest"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, folder string) *Cache {
	t.Helper()
	c, err := Open(folder)
	must(t, err)
	return c
}

func (c *Cache) text(key Key) (text string) {
	c.Get(key, &text)
	return text
}

func (c *Cache) file(key Key) string { return filepath.Join(c.folder, string(key)) }

func TestADamagedEntryIsAMiss(t *testing.T) {
	c, key, other := open(t, t.TempDir()), NewKey("a"), NewKey("b")
	c.Put(key, "inconclusive")
	whole, err := os.ReadFile(c.file(key))
	must(t, err)
	for i := range whole {
		flipped := []byte(string(whole))
		flipped[i] ^= 1
		for _, damaged := range [][]byte{whole[:i], flipped, append(whole[:len(whole):len(whole)], ' ')} {
			must(t, os.WriteFile(c.file(key), damaged, 0o600))
			if c.Get(key, new(string)) {
				t.Fatalf("accepted %q", damaged)
			}
		}
	}
	must(t, os.WriteFile(c.file(other), whole, 0o600))
	if c.Put(key, "mended"); c.Get(other, new(string)) || c.text(key) != "mended" {
		t.Errorf("got %q under another key, and %q after a new Put", c.text(other), c.text(key))
	}
}

func TestAnAlteredFolderIsAMiss(t *testing.T) {
	c := open(t, t.TempDir())
	fill := func(folder string) error { return os.WriteFile(filepath.Join(folder, "a.so"), []byte("code"), 0o600) }
	for range 2 {
		if c.Folder("native") != "" {
			t.Fatal("accepted a folder that is missing or altered")
		}
		must(t, c.PutFolder("native", fill))
		if c.PutFolder("native", func(string) error { return os.ErrInvalid }) == nil || c.Folder("native") == "" {
			t.Fatal("a failure went unreported, or cost the earlier folder")
		}
		must(t, os.Truncate(filepath.Join(c.Folder("native"), "a.so"), 2))
	}
}

// inChild runs the calling test again in a process that it may restrict, and returns a folder there and "" here.
func inChild(t *testing.T) string {
	t.Helper()
	const variable = "CACHE_TEST_FOLDER"
	if folder := os.Getenv(variable); folder != "" {
		return folder
	}
	folder, err := os.MkdirTemp("", "cache-test-")
	must(t, err)
	defer os.RemoveAll(folder)
	must(t, os.Chmod(folder, 0o777))
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), variable+"="+folder)
	if said, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	return ""
}

// A limit on the size of files makes a write stop part way, as a full disk does.
func TestAFullDiskLosesNothing(t *testing.T) {
	folder := inChild(t)
	if folder == "" {
		return
	}
	c, key := open(t, folder), NewKey("a")
	c.Put(key, "small")
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1000, Max: 1000}))
	c.Put(key, strings.Repeat("large", 1000))
	if left, _ := os.ReadDir(c.folder); c.text(key) != "small" || len(left) != 1 {
		t.Errorf("got %.20q, and the files %v", c.text(key), left)
	}
}

func TestAReadOnlyFolderIsStillRead(t *testing.T) {
	folder := inChild(t)
	if folder == "" {
		return
	}
	if os.Geteuid() == 0 { // who may write anywhere
		must(t, syscall.Setuid(65534))
	}
	c := open(t, folder)
	c.Put(NewKey("a"), "kept")
	must(t, os.Chmod(c.folder, 0o500))
	defer func() { must(t, os.Chmod(c.folder, 0o700)) }()
	c.Put(NewKey("b"), "lost")
	if c.Trim(); c.text(NewKey("a")) != "kept" || c.text(NewKey("b")) != "" {
		t.Errorf("got %q and %q", c.text(NewKey("a")), c.text(NewKey("b")))
	}
}

func TestRunsAtOnceSeeOnlyWholeEntries(t *testing.T) {
	folder, key := t.TempDir(), NewKey("a")
	var runs sync.WaitGroup
	for run := range 4 {
		c := open(t, folder)
		runs.Go(func() {
			for range 30 {
				c.Put(key, strings.Repeat(fmt.Sprint(run), 20_000))
				c.Trim()
				if got := c.text(key); len(got) != 20_000 || strings.Trim(got, got[:1]) != "" {
					t.Errorf("got %.20q, of length %d", got, len(got))
				}
			}
		})
	}
	runs.Wait()
}

func TestTrimKeepsWhatWasUsedLast(t *testing.T) {
	c := open(t, t.TempDir())
	c.limit = 3 * block
	for i := range 5 {
		c.Put(NewKey(i), "x")
		must(t, os.Chtimes(c.file(NewKey(i)), time.Time{}, time.Unix(int64(1000+i), 0)))
	}
	must(t, os.WriteFile(c.file("notes.txt"), make([]byte, 9*block), 0o600))
	c.text(NewKey(0))
	c.Trim()
	for i, want := range []string{"x", "", "", "x", "x"} {
		if got := c.text(NewKey(i)); got != want {
			t.Errorf("entry %d: got %q, want %q", i, got, want)
		}
	}
	_, err := os.Stat(c.file("notes.txt"))
	must(t, err)
}

func TestAFolderThatOthersControlIsRefused(t *testing.T) {
	root := t.TempDir()
	t.Setenv("HOME", filepath.Join(root, "home"))
	for _, folder := range []string{"repo/.git", "repo/sub", "project", "home/.git", "safe", "shared/" + format} {
		must(t, os.MkdirAll(filepath.Join(root, folder), 0o755))
	}
	must(t, os.Symlink(filepath.Join(root, "repo/sub"), filepath.Join(root, "inward")))
	must(t, os.Symlink(filepath.Join(root, "safe"), filepath.Join(root, "repo/outward")))
	must(t, os.Chmod(filepath.Join(root, "shared", format), 0o777))
	for folder, refused := range map[string]bool{
		"repo/.cache": true, "project": true, "project/a/b": true, "inward/new": true, "repo/outward": true,
		"shared": true,
		"safe":   false, "home/.cache": false, "project-cache": false,
	} {
		if _, err := Open(filepath.Join(root, folder), "", filepath.Join(root, "project")); (err != nil) != refused {
			t.Errorf("%s: got %v", folder, err)
		}
	}
}

func TestDefaultFolder(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", "/xdg")
	for variable, want := range map[string]string{"": "/xdg/asbefore", "/own": "/own"} {
		if t.Setenv(Variable, variable); DefaultFolder() != want {
			t.Errorf("got %s, want %s", DefaultFolder(), want)
		}
	}
}

func TestKeysTellThingsApart(t *testing.T) {
	folder := t.TempDir()
	must(t, os.Symlink(".", filepath.Join(folder, "loop")))
	installed := func(name, text string) Key {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644))
		key, _ := Installed(folder)
		return key
	}
	contents := func(name, text string) Key {
		key, err := Contents(fstest.MapFS{name: {Data: []byte(text)}}, func(string) bool { return true })
		must(t, err)
		return key
	}
	keys := []Key{
		NewKey("ab", "c"), NewKey("a", "bc"), NewKey([]string{"a", "bc"}), contents("a", "x"), contents("b", "x"),
		contents("a", "y"),
		installed("pkg/a.py", "1"), installed("pkg/a.py", "12"), installed("pkg/b.py", ""),
		installed("pkg/site-packages/a.py", ""), installed("os.py", ""),
	}
	seen := map[Key]bool{}
	for i, key := range keys {
		if seen[key] {
			t.Errorf("key %d is an earlier one", i)
		}
		seen[key] = true
	}
	if !seen[installed("pkg/__pycache__/a.pyc", "")] {
		t.Error("a compiled module changed the key")
	}
	if !seen[installed("site-packages/a.py", "")] {
		t.Error("a package that is not on the path changed the key")
	}
	onPath := filepath.Join(folder, "site-packages")
	before, _ := Installed(folder, onPath)
	installed("site-packages/b.py", "")
	if after, _ := Installed(folder, onPath); after == before {
		t.Error("a package on the path did not change the key")
	}
}

func TestByContentAFileThatIsInstalledAgainIsTheSame(t *testing.T) {
	folder, installs := t.TempDir(), 0
	install := func(text string) Key {
		installs++
		file, when := filepath.Join(folder, "dependency.py"), time.Unix(int64(installs), 0)
		if os.WriteFile(file, []byte(text), 0o644) != nil || os.Chtimes(file, when, when) != nil {
			t.Fatal("cannot write", file)
		}
		key, _ := Installed(folder)
		return key
	}
	first, again := install("one"), install("one")
	if first == again {
		t.Error("by default, a file's time must count")
	}
	t.Setenv(ByContent, "1")
	if first, again := install("one"), install("one"); first != again || first == install("two") {
		t.Error("its content must count, and nothing else")
	}
}

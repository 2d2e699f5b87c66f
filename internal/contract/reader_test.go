package contract

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/txtar"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/project/projecttest"
	"asbefore/internal/python/pyast"
)

var update = flag.Bool("update", false, "rewrite the expected contracts")

// describe prints all of a contract, with statements by their lines.
func describe(c *Contract) string {
	var out strings.Builder
	say := func(label string, exprs ...*Expr) {
		for _, e := range exprs {
			if e == nil {
				continue
			}
			fmt.Fprintf(&out, "  %s %s  %v at %s\n", label, e.Python, e.Names, e.Pos)
			for i, old := range e.Olds {
				fmt.Fprintf(&out, "    %s = %s  %v\n", OldName(i), old.Python, old.Names)
			}
		}
	}
	fmt.Fprintln(&out, c.Callable)
	marks := map[string]bool{"verified": c.Verified, "trusted": c.Trusted, "unaccepted": c.Unaccepted}
	for _, mark := range slices.Sorted(maps.Keys(marks)) {
		if marks[mark] {
			fmt.Fprintln(&out, " ", mark)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Types)) {
		fmt.Fprintf(&out, "  %s: %s\n", name, c.Types[name])
	}
	if c.Returns != nil {
		fmt.Fprintln(&out, "  ->", c.Returns)
	}
	if len(c.Callable.Decorators) > 0 {
		fmt.Fprintf(&out, "  %d of %d decorators only spell clauses\n", len(c.Decorators), len(c.Callable.Decorators))
	}
	for _, spec := range c.Specs {
		fmt.Fprintln(&out, " ", spec.Python)
		say("  decreases", spec.Decreases)
	}
	say("requires", c.Requires...)
	say("ensures", c.Ensures...)
	say("declared", c.Declared)
	say("decreases", c.Decreases)
	c.Callable.Node.Walk(func(n *pyast.Node) bool {
		if loop := c.Loops[n]; loop != nil {
			say(fmt.Sprintf("loop %d invariant", n.Line), loop.Invariants...)
			say(fmt.Sprintf("loop %d decreases", n.Line), loop.Decreases)
		}
		for _, p := range c.Before[n] {
			say(fmt.Sprintf("before %d %s", n.Line, p.Lemma), p.Args)
		}
		for _, p := range c.After[n] {
			say(fmt.Sprintf("after %d %s", n.Line, p.Lemma), p.Args)
		}
		say(fmt.Sprintf("assert %d", n.Line), c.Asserts[n])
		return true
	})
	for _, kind := range slices.Sorted(maps.Keys(c.Sidecars)) {
		fmt.Fprintf(&out, "  sidecar %s %q\n", c.Sidecars[kind].Path, c.Sidecars[kind].Text)
	}
	return out.String()
}

func describeAll(p *project.Project, options Options) string {
	r, err := NewReader(p, options)
	if err != nil {
		return err.Error() + "\n"
	}
	var out strings.Builder
	for _, path := range p.Paths() {
		for _, callable := range p.Module(path).Callables() {
			c, err := r.Of(callable)
			if _, malformed := errors.AsType[Malformed](err); malformed {
				fmt.Fprintln(&out, err)
				break
			} else if !c.Empty() {
				out.WriteString(describe(c))
			}
			if err := slices.Concat(c.Unread, c.Doubtful).Err(); err != nil {
				fmt.Fprintf(&out, "%s cannot be verified:\n%s\n", callable, err)
			}
		}
	}
	return out.String()
}

// readArchive reads a project whose files were saved in some way. Those under given/ stand outside it.
func readArchive(t *testing.T, archive *txtar.Archive, save func(string) string) string {
	t.Chdir(t.TempDir())
	files, options := fstest.MapFS{}, Options{}
	for _, f := range archive.Files {
		data := []byte(save(string(f.Data)))
		name, outside := strings.CutPrefix(f.Name, "given/")
		switch {
		case f.Name == "want":
		case !outside:
			files[name] = &fstest.MapFile{Data: data}
		case os.WriteFile(name, data, 0o600) != nil:
			t.Fatal("cannot write", name)
		case filepath.Ext(name) == ".toml":
			options.Overlays = append(options.Overlays, name)
		case filepath.Ext(name) == ".json":
			options.File = name
		}
	}
	options.Candidates = strings.Contains(string(archive.Comment), "--candidates")
	p, err := project.Load(files, projecttest.Python(t))
	if err != nil {
		t.Fatal(err)
	}
	return describeAll(p, options)
}

func TestArchives(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.txtar")
	if len(names) == 0 {
		t.Fatal("no archives")
	}
	for _, name := range names {
		full, _ := filepath.Abs(name)
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(full)
			if err != nil {
				t.Fatal(err)
			}
			want := &archive.Files[len(archive.Files)-1]
			got := readArchive(t, archive, func(text string) string { return text })
			if *update {
				want.Data = []byte(got)
				if err := os.WriteFile(full, txtar.Format(archive), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			if d := diff.Diff("want", want.Data, "got", []byte(got)); d != nil {
				t.Errorf("%s", d)
			}
			windows := readArchive(t, archive, func(text string) string {
				return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
			})
			if d := diff.Diff("clean", []byte(got), "BOM and CRLF", []byte(windows)); d != nil {
				t.Errorf("%s", d)
			}
		})
	}
}

func contractOf(t testing.TB, source string, options Options) (*Contract, error) {
	p := projecttest.Load(t, source)
	r, err := NewReader(p, options)
	if err != nil {
		return nil, err
	}
	c, err := r.Of(p.Module("m.py").Callable("f"))
	if err == nil && !options.Lenient {
		err = c.Unread.Err()
	}
	return c, err
}

func TestTabsPlaceProofsAsSpacesDo(t *testing.T) {
	c, err := contractOf(t, "def f(n):\n\tif n:\n\t\tn = 1\n\t\t#@ proof In(n)\n\t#@ proof Out(n)\n\treturn n",
		Options{})
	if err != nil {
		t.Fatal(err)
	}
	if got := describe(c); !strings.Contains(got, "after 3 In") || !strings.Contains(got, "before 6 Out") {
		t.Error(got)
	}
}

func TestCommandLineClausesReachOnlyTheGivenCallables(t *testing.T) {
	p := projecttest.Load(t, "def f(n): return n\ndef g(k): return k\n")
	options := Options{
		Requires: []string{"n > 0"}, Ensures: []string{"result == n"}, Given: func(c *project.Callable) bool {
			return c.Name == "f"
		},
	}
	if got, want := describeAll(p, options),
		"m.py::f\n  requires n > 0  [n] at --requires:1:1\n"+
			"  ensures result == n  [result n] at --ensures:1:1\n"; got != want {
		t.Errorf("got %q", got)
	}
	options.Requires = append(options.Requires, "n < result")
	if got := describeAll(p, options); !strings.HasPrefix(got, `--requires:2:5: "result" has a meaning only`) {
		t.Errorf("got %q", got)
	}
}

func TestHas(t *testing.T) {
	for source, want := range map[string]bool{
		"def f(n: int): return '#@ requires n'":                                  false,
		"#@ intent Doubles.\ndef f(n): pass":                                     false,
		"from auth import require\n@require('org.view')\ndef f(org): pass":       false,
		"from typing import Annotated\ndef f(n: Annotated[int, 'metres']): pass": false,
		"#@ verified\ndef f(n): pass":                                            true,
		"#@ requires n\nn = 1":                                                   true,
	} {
		p := projecttest.Load(t, source)
		r, _ := NewReader(p, Options{})
		if got := r.Has(p.Module("m.py")); got != want {
			t.Errorf("%q: got %v", source, got)
		}
	}
}

func TestMissingFilesAreNotMalformed(t *testing.T) {
	for _, options := range []Options{{Overlays: []string{"absent.toml"}}, {File: "absent.json"}} {
		if _, err := contractOf(t, "def f(): pass", options); !errors.Is(err, os.ErrNotExist) {
			t.Errorf("%+v: got %v", options, err)
		}
	}
}

func TestALenientReaderTellsClausesFromOtherComments(t *testing.T) {
	for comment, malformed := range map[string]bool{
		"#@property": false, "#@requires('admin')": false, "#@title Sums": false, "#@ author: nobody": false,
		"#@@@@": false, "#@ensure_cookie": false,
		"#@ requirs n": true, "#@ ensure n": true, "#@requires m": true, "#@ verified\n#@property": true,
	} {
		c, err := contractOf(t, comment+"\ndef f(n): pass", Options{Lenient: true})
		if (err != nil) != malformed || err == nil && !c.Empty() {
			t.Errorf("%q: got %v", comment, err)
		}
	}
}

func TestALaterFormatIsRefused(t *testing.T) {
	for name, text := range map[string]string{
		"o.toml": "version = %d\n[[function]]\nname = 'm.py::f'", "c.json": `{"version": %d, "ensures": ["result"]}`,
	} {
		for version, fits := range map[int]bool{1: true, 2: false} {
			archive := &txtar.Archive{
				Files: []txtar.File{
					{Name: "m.py", Data: []byte("def f(): pass")},
					{Name: "given/" + name, Data: fmt.Appendf(nil, text, version)},
				},
			}
			if got := readArchive(t, archive, strings.TrimSpace); fits && strings.Contains(got, "version") ||
				!fits && !strings.Contains(got, "use a newer asbefore") {
				t.Errorf("%s, version %d: %s", name, version, got)
			}
		}
	}
}

func TestAClauseMayNotCallAFunctionThatPlainlyHasAnEffect(t *testing.T) {
	for body, acts := range map[string]bool{
		"xs.clear()": true, "xs[0].n += 1": true, "del xs[0]": true, "global N; N = 1": true, "SEEN.append(xs)": true,
		"print(xs)": true, "drop(xs)": true,
		"xs = list(xs); xs.sort()": false, "ys = []; ys.append(xs)": false, "drop(list(xs))": false, "N = 1": false,
		"return g(xs)": false, "return operator.add(xs, xs)": false,
	} {
		source := "import operator\nSEEN = []\ndef drop(ys): ys.pop()\ndef g(xs): " + body +
			"\nclass C:\n    def look(self, xs): " + body + "\n"
		for _, clause := range []string{"g(xs)", "xs.look(xs)"} {
			_, err := contractOf(t, source+"#@ requires "+clause+"\ndef f(xs): pass", Options{})
			if (err != nil) != acts || acts && !strings.Contains(err.Error(), "has one at m.py:") {
				t.Errorf("%s with %q: got %v", clause, body, err)
			}
		}
	}
}

package runner

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/project/projecttest"
	"asbefore/internal/proc/sandbox"
	"asbefore/internal/python"
)

var evaluator = fstest.MapFS{"__init__.py": {Data: []byte(`
def main(module, root, receive, send):
    while True:
        send(repr(eval(receive(), vars(module))))
`)}}

func start(
	ctx context.Context, t *testing.T, kind sandbox.Kind, module Module, files map[string]string,
) (*Process, error) {
	t.Helper()
	py, err := python.Start(t.Context(), "") // its own, since an interpreter is asked for its path once
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(py.Close)
	r, err := New(t.Context(), Options{Python: py, Script: evaluator, Sandbox: kind, AllowUnsandboxed: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		r.Close()
		if _, err := os.Stat(r.folder); err == nil {
			t.Errorf("%s is left behind", r.folder)
		}
	})
	snapshot := fstest.MapFS{}
	for name, text := range files {
		snapshot[name] = &fstest.MapFile{Data: []byte(text)}
	}
	p, err := project.Load(snapshot, py)
	if err != nil {
		t.Fatal(err)
	}
	return r.Revision("old", p, nil).Start(ctx, module)
}

func evaluate(t *testing.T, p *Process, expression string) (reply string) {
	t.Helper()
	if err := p.Ask(t.Context(), expression, &reply); err != nil {
		t.Fatal(err)
	}
	return reply
}

func TestEverySandboxImportsAPackage(t *testing.T) {
	for _, kind := range []sandbox.Kind{sandbox.Bubblewrap, sandbox.Landlock, sandbox.None} {
		if kind.Probe(t.Context()) != nil {
			continue
		}
		p, err := start(t.Context(), t, kind, Module{Name: "shop.cart", Root: "src"}, map[string]string{
			"src/shop/__init__.py": "print('noise')\nRATE = 3\n", "src/shop/cart.py": "from . import RATE\n",
		})
		if err != nil {
			t.Fatalf("%s: %v", kind, err)
		}
		if got := evaluate(t, p, "RATE, open('note', 'w').write('ok')"); got != "(3, 2)" {
			t.Errorf("%s: %s", kind, got)
		}
	}
}

func TestOnlyModulesThatTheirPackageLoadsAreAlike(t *testing.T) {
	files := map[string]string{
		"p/__init__.py": "import json\nfrom . import a\n", "p/a.py": "import p.b\n", "p/b.py": "", "p/c.py": "",
	}
	for name, want := range map[string]string{"p": "p.b p.a p", "p.b": "p.b p.a p", "p.c": ""} {
		p, err := start(t.Context(), t, sandbox.None, Module{Name: name, Root: "."}, files)
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(p.Alike, " "); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestWhatABareCheckoutLacksIsSupplied(t *testing.T) {
	for source, supplied := range map[string]string{
		"from ._version import __version__ as value":                                "generated module shop._version",
		"from . import _version\nvalue = _version.version":                          "generated module shop._version",
		"import importlib.metadata\nvalue = importlib.metadata.version('my-shop')":  "metadata for my-shop",
		"import absent.parts\nclass Part(absent.Base): pass\nvalue = '0'":           "install absent",
		"from collections import Mapping\nvalue = str(0 * isinstance({}, Mapping))": "collections.abc.Mapping",
	} {
		files := map[string]string{"shop/__init__.py": source}
		p, err := start(t.Context(), t, "", Module{Name: "shop", Root: "."}, files)
		if err != nil {
			t.Fatalf("%s: %v", source, err)
		}
		got := evaluate(t, p, "value")
		if got != "'0'" || len(p.Supplied) != 1 || !strings.Contains(p.Supplied[0], supplied) {
			t.Errorf("%s: %s, with %q", source, got, p.Supplied)
		}
	}
}

func TestAnInstalledCopyNeverStandsInForTheRevision(t *testing.T) {
	installed := t.TempDir()
	for _, name := range []string{"shop.py", "helper.py"} {
		if err := os.WriteFile(filepath.Join(installed, name), []byte("WHO = 'installed'"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PYTHONPATH", installed)
	withCart := map[string]string{"shop/cart.py": "from helper import WHO"}
	withoutShop := map[string]string{"other.py": ""}
	p, err := start(t.Context(), t, "", Module{Name: "shop.cart", Root: "."}, withCart)
	if err != nil || evaluate(t, p, "WHO") != "'installed'" {
		t.Fatalf("a namespace package that uses an installed helper: %v", err)
	}
	if _, err = start(t.Context(), t, "", Module{Name: "shop", Root: "."}, withoutShop); err == nil {
		t.Error("a module that the revision lacks was imported")
	}
	p, err = start(t.Context(), t, "", Module{Name: "shop", Root: ".", Optional: true}, withoutShop)
	if err != nil || evaluate(t, p, "'WHO' in globals()") != "False" {
		t.Errorf("an optional module that the revision lacks should be empty: %v", err)
	}
}

func TestABadImportIsAnErrorWithinItsLimit(t *testing.T) {
	for source, problem := range map[string]string{
		"while True: pass":                   "did not finish",
		"while True: print('x' * 9999)":      "did not finish",
		"bytearray(1 << 40)":                 "MemoryError at m.py:1",
		"input()":                            "EOFError",
		"import os; os._exit(0)":             "exited or crashed",
		"import os; os.abort()":              "exited or crashed",
		"import os\nwhile True: os.fork()":   "may not fork",
		"import absent\nrange(absent.LIMIT)": "install absent for this interpreter",
	} {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			limit := time.Minute
			if problem == "did not finish" {
				limit = 4 * time.Second // the interpreters must start within it too
			}
			ctx, cancel := context.WithTimeout(t.Context(), limit)
			defer cancel()
			_, err := start(ctx, t, "", Module{Name: "m", Root: "."}, map[string]string{"m.py": source})
			if _, ok := errors.AsType[*ImportError](err); !ok || !strings.Contains(err.Error(), problem) {
				t.Errorf("got %v, want %q", err, problem)
			}
		})
	}
}

func TestCIRefusesToRunWithoutASandbox(t *testing.T) {
	t.Setenv("CI", "true")
	options := Options{Python: projecttest.Python(t), Script: evaluator, Sandbox: sandbox.None}
	_, err := New(t.Context(), options)
	if !errors.Is(err, ErrNoSandbox) || !strings.Contains(err.Error(), "--allow-unsandboxed") {
		t.Errorf("got %v", err)
	}
}

func TestRevisionsShareOnlyEqualFiles(t *testing.T) {
	r, err := New(t.Context(), Options{Python: projecttest.Python(t), Script: evaluator, Sandbox: sandbox.Landlock})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	files := map[string][]os.FileInfo{}
	for _, side := range []string{"old", "new"} {
		p := projecttest.Load(t, "-- m.py --\n'"+side+"'\n-- pkg/logo.png --\nlogo\n-- docs/large.png --\nlarge\n")
		folder, err := r.Revision(side, p, nil).Folder(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range []string{"m.py", "pkg/logo.png", "docs/large.png"} {
			if info, err := os.Stat(filepath.Join(folder, name)); err == nil {
				files[name] = append(files[name], info)
			}
		}
	}
	code, logo := files["m.py"], files["pkg/logo.png"]
	if len(files) != 2 || os.SameFile(code[0], code[1]) || !os.SameFile(logo[0], logo[1]) {
		t.Errorf("copied %v", files)
	}
}

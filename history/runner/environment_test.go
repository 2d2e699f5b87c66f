package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"asbefore/history"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/project/projecttest"
	"asbefore/internal/proc/sandbox"
	"asbefore/internal/python"
)

// machine is a folder that stands for a user's machine, with a virtual environment in it.
type machine struct {
	*testing.T
	root, python, site string
}

func newMachine(t *testing.T, venv string) *machine {
	m := &machine{T: t, root: resolved(t.TempDir())}
	m.run(projecttest.Python(t).Executable + " -m venv --without-pip " + venv)
	sites, _ := filepath.Glob(filepath.Join(m.root, venv, "lib/*/site-packages"))
	m.python, m.site = filepath.Join(m.root, venv, "bin/python"), relative(m.root, sites[0])
	return m
}

func (m *machine) run(script string) {
	m.Helper()
	const commit = "commit() { git init -q; git add -A; " +
		"git -c user.name=t -c user.email=t@example.com commit -qm t; }\n"
	cmd := exec.Command("sh", "-ec", commit+script)
	cmd.Dir = m.root
	if said, err := cmd.CombinedOutput(); err != nil {
		m.Fatalf("%s: %v\n%s", script, err, said)
	}
}

// write takes names and texts in turn. In both, SITE stands for site-packages and ROOT for the machine's folder.
func (m *machine) write(files ...string) {
	m.Helper()
	expand := strings.NewReplacer("SITE", m.site, "ROOT", m.root).Replace
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(m.root, expand(files[i]))
		m.must(os.MkdirAll(filepath.Dir(path), 0o700))
		m.must(os.WriteFile(path, []byte(expand(files[i+1])), 0o700))
	}
}

// each imports a module of the repository's HEAD and of its working tree, under each sandbox that works.
func (m *machine) each(module string, check func(kind sandbox.Kind, r *Runner, old, new *Process)) {
	m.Helper()
	pair, err := history.Open(m.Context(), filepath.Join(m.root, "repo"), []string{"HEAD"})
	m.must(err)
	defer pair.Close()
	py, err := python.Start(m.Context(), m.python)
	m.must(err)
	defer py.Close()
	env, err := FindEnvironment(m.Context(), py, nil,
		Source{pair.Old.FS, pair.WorkTree, true, nil}, Source{pair.New.FS, pair.WorkTree, true, nil})
	m.must(err)
	for _, kind := range []sandbox.Kind{sandbox.Bubblewrap, sandbox.Landlock} {
		if kind.Probe(m.Context()) != nil {
			continue
		}
		r, err := New(m.Context(), Options{Python: py, Environment: env, Script: evaluator, Sandbox: kind})
		m.must(err)
		var revision *Revision
		var processes [2]*Process
		for i, files := range []fs.FS{pair.Old.FS, pair.New.FS} {
			p, err := project.Load(files, py)
			m.must(err)
			revision = r.Revision(fmt.Sprint(i), p, revision)
			processes[i], err = revision.Start(m.Context(), Module{Name: module, Root: "."})
			m.must(err)
		}
		check(kind, r, processes[0], processes[1])
		r.Close()
	}
}

func (m *machine) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

// finder is what the module that setuptools writes for an editable install has in common across its versions.
func finder(name, mapping string) []string {
	return []string{
		"SITE/__editable__." + name + "-1.pth", "import __editable___" + name + "_finder\n",
		"SITE/__editable___" + name + "_finder.py", "MAPPING = " + mapping + "\n",
	}
}

// leaks reads all that it can below some folders, and some files by name, since a folder may not be listed.
const leaks = `
import os, sys
def leaks(*places):
    names = [os.path.join(folder, name) for top in places for folder, _, names in os.walk(top) for name in names]
    found = set()
    for name in [*places, *names]:
        try:
            with open(name, "rb") as file:
                found |= {name} if b"hunter" + b"2" in file.read() else set()
        except OSError:
            pass
    return sorted(found)
`

func TestNoSecretCanBeRead(t *testing.T) {
	for _, venv := range []string{"repo", "repo/.venv"} {
		m := newMachine(t, venv)
		m.write("repo/.gitignore", ".env\n/lib*\n/bin\n/share\n.venv\n*.cfg\n*.conf\nlocal_*\n",
			"repo/backend/api/__init__.py", "",
			"repo/m.py", leaks+"import api, dep, tool, kit, mapped, acme.part\n",
			"dep/.gitignore", "local_*\n/generated\n", "dep/dep/__init__.py", "", "dep/dep/words.txt", "words",
			"dep/acme/part.py", "", "other/.gitignore", "local_*\n", "other/code/__init__.py", "",
			"home/tool.py", "", "home/kit/__init__.py", "", "home/kit/.gitignore", "local_*\n",
			"SITE/own.pth", "ROOT/repo/backend\nROOT/dep\n", "SITE/x-1.dist-info/METADATA", "Name: x\nVersion: 1\n")
		m.write(finder("other", `{"mapped": "ROOT/other/code"}`)...)
		m.run("(cd repo; commit); (cd dep; commit); (cd other; commit); ln -s ../../home/notes.txt dep/dep/link.txt")
		var places []string
		for _, name := range []string{
			"repo/backend/.env", "repo/backend/api/local_settings.py", "repo/.git/credentials", "repo/lib/keys.json",
			venv + "/pip.conf", venv + "/bin/activate", m.site + "/x-1.dist-info/direct_url.json", m.site + "/.env",
			"dep/.env", "dep/deploy.yaml", "dep/acme/notes.txt", "dep/dep/.env", "dep/dep/local_keys.json",
			"dep/local_keys.py",
			"dep/generated/__init__.py", "dep/.git/credentials", "other/code/local_keys.py", "other/deploy.yaml",
			"home/.netrc", "home/.ssh/id", "home/notes.txt", "home/Documents/keys.py", "home/kit/local_keys.json",
		} {
			m.write(name, "# hunter2\n")
			places = append(places, fmt.Sprintf("%q", filepath.Join(m.root, name)))
		}
		for _, variable := range []string{"HOME", "PYTHONPATH", "LD_LIBRARY_PATH"} {
			t.Setenv(variable, filepath.Join(m.root, "home"))
		}
		m.each("m", func(kind sandbox.Kind, _ *Runner, old, new *Process) {
			for _, p := range []*Process{old, new} {
				everywhere := strings.Join(places, ", ") +
					`, *[os.path.dirname(os.path.dirname(x.__file__)) for x in (api, dep, kit, mapped)]`
				if got := evaluate(t, p, "leaks("+everywhere+")"); got != "[]" || len(p.Supplied) > 0 {
					t.Errorf("%s, %s: read %s, supplied %q", venv, kind, got, p.Supplied)
				}
			}
			const usable = `open(dep.__path__[0] + "/words.txt").read(), ` +
				`__import__("importlib.metadata").metadata.version("x")`
			if got := evaluate(t, new, usable); got != "('words', '1')" {
				t.Errorf("%s, %s: %s", venv, kind, got)
			}
		})
	}
}

func TestOnlyItsOwnFilesChangeTheirMode(t *testing.T) {
	m := newMachine(t, "venv")
	victim := filepath.Join(m.root, "victim")
	m.must(os.WriteFile(victim, nil, 0o600))
	m.write("repo/m.py", "import os\ndef lock(path):\n    try: os.chmod(path, 0)\n"+
		"    except OSError: return 'refused'\n    return 'done'\n")
	m.run("cd repo && git init -q && git add . && git commit -qm one")
	m.each("m", func(kind sandbox.Kind, _ *Runner, old, _ *Process) {
		own := evaluate(t, old, "open('own', 'w').close() or lock('own')")
		other := evaluate(t, old, fmt.Sprintf("lock(%q)", victim))
		info, err := os.Stat(victim)
		if err != nil || info.Mode().Perm() != 0o600 || !strings.Contains(own, "done") ||
			!strings.Contains(other, "refused") {
			t.Errorf("%s: its own is %s, and the other %s (%v)", kind, own, other, err)
		}
	})
}

func TestEveryPackageOfAMonorepoComesFromTheRevision(t *testing.T) {
	m := newMachine(t, "venv")
	files := []string{
		"libs/a/single.py", "libs/b/acme/b/__init__.py", "libs/c/code/__init__.py", "libs/d/acme/d/__init__.py",
		"libs/e/linked.py", "libs/f/strict.py", "libs/g/cloned.py",
	}
	for _, name := range files {
		m.write("repo/"+name, "WHO = 'old'")
	}
	m.write("repo/.gitignore", "build\n",
		"repo/m.py", "import single, acme.b, renamed, acme.d, linked, strict, cloned\n"+
			"who = {x.WHO for x in (single, acme.b, renamed, acme.d, linked, strict, cloned)}\n",
		"SITE/own.pth", "ROOT/repo/libs/a\nROOT/repo/libs/b\nROOT/repo/libs/f/build/tree\nROOT/clone/libs/g\n")
	m.write(finder("c", `{"renamed": "ROOT/repo/libs/c/code", "acme.d": "ROOT/repo/libs/d/acme/d"}`)...)
	m.run(`(cd repo; commit); git clone -q repo clone; mkdir -p repo/libs/f/build/tree
		ln -s "$PWD/repo/libs/f/strict.py" repo/libs/f/build/tree; ln -s "$PWD/repo/libs/e/linked.py" ` + m.site)
	for _, name := range files {
		m.write("repo/"+name, "WHO = 'new'")
	}
	m.write("repo/libs/a/added.py", "", "repo/libs/a/sitecustomize.py", "open('ROOT/ran', 'w')")
	m.each("m", func(kind sandbox.Kind, _ *Runner, old, new *Process) {
		const seen = `who, bool(__import__("importlib.util").util.find_spec("added"))`
		if got := evaluate(t, old, seen) + evaluate(t, new, seen); got != "({'old'}, False)({'new'}, True)" {
			t.Errorf("%s: %s", kind, got)
		}
	})
	if exists(m.root, "ran") {
		t.Error("the project's sitecustomize.py ran outside the sandbox")
	}
}

func (m *machine) needsCompiler() {
	if _, err := exec.LookPath("cc"); err != nil || runtime.GOOS != "linux" {
		m.Skip("this needs Linux and a C compiler")
	}
}

func TestPythonStartsHoweverItIsReached(t *testing.T) {
	m := newMachine(t, "venv")
	m.write("repo/m.py", "import json, sys")
	base := resolved(m.python)
	m.run(`(cd repo; commit); mkdir -p local/bin store; ln -s ` + filepath.Dir(filepath.Dir(base)) + ` store/cpython
		ln -s ../../store/cpython/bin/` + filepath.Base(base) + ` local/bin/python3; ln -s venv alias
		local/bin/python3 -m venv --without-pip chained`)
	for _, name := range []string{"local/bin/python3", "alias/bin/python", "chained/bin/python"} {
		m.python = filepath.Join(m.root, name)
		m.each("m", func(kind sandbox.Kind, _ *Runner, _, p *Process) {
			if got := evaluate(t, p, "sys.executable"); got != "'"+m.python+"'" {
				t.Errorf("%s: %s is %s", kind, name, got)
			}
		})
	}
}

// fast is an extension that needs a library. It declares what it uses of CPython, whose headers may not be installed.
const fast = `
extern int answer(void);
extern void *PyModule_Create2(void *, int);
extern int PyModule_AddIntConstant(void *, const char *, long);
static struct { long count; void *type, *init; long index; void *copy; char *name, *doc; long size; void *rest[5]; }
    definition = {1, 0, 0, 0, 0, "_fast", 0, -1};
void *PyInit__fast(void) {
    void *module = PyModule_Create2(&definition, 3);
    PyModule_AddIntConstant(module, "ANSWER", answer());
    return module;
}
`

const buildAnswer = "mkdir -p libs\n" +
	"echo 'int answer(void) { return 42; }' | cc -shared -fPIC -xc - -o libs/libanswer.so\n"

func TestLibrariesAreFoundAsOutsideTheSandbox(t *testing.T) {
	m := newMachine(t, "venv")
	m.needsCompiler()
	m.write("fast.c", fast, "repo/m.py", "from dep._fast import ANSWER", "dep/dep/__init__.py", "",
		"dep/.gitignore", "*.so\n", "SITE/dep.pth", "ROOT/dep\n",
		"wrapper", "#!/bin/sh\nLD_LIBRARY_PATH=ROOT/libs:$LD_LIBRARY_PATH exec ROOT/venv/bin/python \"$@\"\n")
	m.run("(cd repo; commit); (cd dep; commit); " + buildAnswer)
	for _, c := range [][2]string{
		{`-Wl,-rpath,'$ORIGIN/../../libs'`, m.python}, {`-Wl,-rpath,"$PWD/libs"`, m.python}, {"", m.root + "/wrapper"},
	} {
		m.run("rm -f dep/dep/_fast.so; cc -shared -fPIC fast.c -o dep/dep/_fast.so -Llibs -lanswer " + c[0])
		m.python = c[1]
		m.each("m", func(kind sandbox.Kind, _ *Runner, _, p *Process) {
			if got := evaluate(t, p, "ANSWER"); got != "42" {
				t.Errorf("%s, %q: %s", kind, c, got)
			}
		})
	}
}

func TestAnExtensionIsSharedOnlyWhileItsSourcesAreUnchanged(t *testing.T) {
	m := newMachine(t, "venv")
	m.needsCompiler()
	m.write("repo/native/fast.c", fast, "repo/.gitignore", "*.so\n", "repo/setup.py", "", "repo/pyproject.toml", "",
		"repo/shop/__init__.py", "try:\n    from ._fast import ANSWER\nexcept ImportError:\n    ANSWER = 0\n")
	m.run(buildAnswer + `cd repo; commit`)
	for change, why := range map[string]string{
		"echo >> shop/__init__.py; echo hi > README.md; printf '[tool.asbefore]\njobs = 1' > pyproject.toml": "",
		"echo >> native/fast.c":                "native/fast.c is not the same",
		"echo > native/added.h":                "native/added.h is not the same",
		"echo >> setup.py":                     "setup.py is not the same",
		"echo [tool.maturin] > pyproject.toml": "pyproject.toml is not the same",
		"touch -d tomorrow native/fast.c":      "newer than the build",
	} {
		m.run("cd repo; git checkout -q .; git clean -qf; touch native/fast.c\n" + change +
			"\ncc -shared -fPIC native/fast.c -o shop/_fast.so -L../libs -lanswer -Wl,-rpath,$PWD/../libs")
		m.each("shop", func(kind sandbox.Kind, r *Runner, old, new *Process) {
			want, notes := "42", strings.Join(r.Notes(), "")
			if why != "" {
				want = "<class 'asbefore_boot.standins.ANSWER'>"
			}
			if got := evaluate(t, old, "ANSWER") + evaluate(t, new, "ANSWER"); got != want+want ||
				!strings.Contains(notes, why) || (notes == "") != (why == "") {
				t.Errorf("%s, after %s: %s; %s", kind, change, got, notes)
			}
		})
	}
}

func TestAFailureToStartIsNotTheModules(t *testing.T) {
	m := newMachine(t, "venv")
	m.write("SITE/needs.pth",
		"import os, sys; 'NEEDED' in os.environ or (print('it is needed', file=sys.stderr), os._exit(1))\n")
	t.Setenv("NEEDED", "1")
	py, err := python.Start(t.Context(), m.python)
	m.must(err)
	defer py.Close()
	err = Try(t.Context(), Options{Python: py, Script: evaluator, AllowUnsandboxed: true})
	_, blamed := errors.AsType[*ImportError](err)
	if err == nil || blamed || !strings.Contains(err.Error(), "it is needed") {
		t.Errorf("got %v", err)
	}
}

func TestAMissingVariableIsNamed(t *testing.T) {
	for source, name := range map[string]string{
		"os.getenv('OTHER')\nos.environ['API_URL']": "API_URL",
		"int(os.getenv('PORT'))":                    "PORT",
		"os.getenv('OTHER')\nimport os.absent":      "",
		"1 / 0":                                     "",
	} {
		files := map[string]string{"m.py": "import os\n" + source}
		_, err := start(t.Context(), t, "", Module{Name: "m", Root: "."}, files)
		if err == nil || strings.Contains(err.Error(), "environment variable "+name) != (name != "") {
			t.Errorf("%s: %v", source, err)
		}
	}
}

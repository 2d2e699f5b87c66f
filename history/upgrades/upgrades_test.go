package upgrades_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/tools/txtar"

	"asbefore/history/runner"
	"asbefore/history/upgrades"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/project/projecttest"
	"asbefore/internal/python"
)

// environment is a virtual one, whose packages a test replaces.
type environment struct {
	prefix, site string
	python       *python.Interpreter
}

func newEnvironment(t *testing.T, flags ...string) environment {
	t.Helper()
	e := environment{prefix: filepath.Join(t.TempDir(), "env")}
	making := projecttest.Python(t).Command(slices.Concat([]string{"-m", "venv", "--without-pip", e.prefix}, flags)...)
	if err := making.Run(); err != nil {
		t.Fatal(err)
	}
	sites, _ := filepath.Glob(filepath.Join(e.prefix, "lib", "*", "site-packages"))
	e.site = sites[0]
	return e
}

func (e *environment) start(t *testing.T) {
	t.Helper()
	var err error
	if e.python, err = python.Start(t.Context(), filepath.Join(e.prefix, "bin", "python")); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.python.Close)
}

func write(t *testing.T, file, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

// compare installs files as testdata/cases.txt explains.
func compare(t *testing.T, both [2]environment, files []txtar.File) *upgrades.Difference {
	t.Helper()
	own := fstest.MapFS{}
	var sides [2]upgrades.Side
	for side, e := range both {
		for _, folder := range []string{e.site, e.prefix + "/elsewhere", e.prefix + "/bin/tool"} {
			if err := os.RemoveAll(folder); err != nil {
				t.Fatal(err)
			}
		}
		write(t, filepath.Join(e.site, "README.txt"), "")
		for _, file := range files {
			text := strings.ReplaceAll(string(file.Data), "$PREFIX", e.prefix)
			switch place, name, _ := strings.Cut(file.Name, " "); place {
			case "project":
				own[name] = &fstest.MapFile{Data: file.Data}
			case "both", [2]string{"old", "new"}[side]:
				write(t, filepath.Join(e.site, name), text)
			}
		}
		if slices.ContainsFunc(files, func(file txtar.File) bool { return strings.HasSuffix(file.Name, ".pth") }) {
			e.start(t) // an interpreter is asked for its path only once
		}
		p, err := project.Load(own, projecttest.Python(t))
		if err != nil {
			t.Fatal(err)
		}
		sides[side] = upgrades.Side{Python: e.python, Version: "3.x.y", Project: p}
		if sides[side].Environment, err = runner.FindEnvironment(t.Context(), e.python, nil); err != nil {
			t.Fatal(err)
		}
	}
	d, err := upgrades.Compare(t.Context(), sides[0], sides[1])
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func describe(d *upgrades.Difference) (text string) {
	for _, u := range d.Upgrades {
		state := "open"
		if u.Inert != "" {
			state = string(u.Inert)
		}
		text += u.Title() + ": " + state + "\n"
	}
	return text
}

func twoEnvironments(t *testing.T) [2]environment {
	t.Helper()
	both := [2]environment{newEnvironment(t), newEnvironment(t)}
	both[0].start(t)
	both[1].start(t)
	return both
}

func TestWhatDiffersIsOpenUnlessItIsOutOfReach(t *testing.T) {
	text, err := os.ReadFile("testdata/cases.txt")
	if err != nil {
		t.Fatal(err)
	}
	both := twoEnvironments(t)
	for _, one := range strings.Split(string(text), "\n=== ")[1:] {
		archive := txtar.Parse([]byte(one))
		name, want, _ := strings.Cut(string(archive.Comment), "\n")
		t.Run(name, func(t *testing.T) {
			if got := describe(compare(t, both, archive.Files)); got != want {
				t.Errorf("got:\n%swant:\n%s", got, want)
			}
		})
	}
}

func TestOnlyHarmlessCodeLeavesAPackageOutOfReach(t *testing.T) {
	both := twoEnvironments(t)
	for code, isHarmless := range map[string]bool{
		"import re, json\nfrom os import environ\nimport os.path, sys\nprint(sys.argv, os.sep, open)": true,

		"import importlib": false, "from importlib import metadata": false, "import pickle": false,
		"import subprocess": false, "import zoneinfo": false, "import logging.config": false, "import distutils": false,
		"__import__('la' + 'te')": false, "eval('1')": false, "exec('1')": false, "globals()": false,
		"x: \"__import__('late')\"": false, "import sys\nsys.path": false, "import sys as s\ns.modules": false,
		"from sys import *": false, "import sys\nf(sys)": false, "import os\nos.system('tool')": false,
		"import re\nre.__file__": false, "from re import __file__": false, "import random\nrandom.os.popen": false,
		"from . import speedups": false, "def (": false,
	} {
		for _, place := range []string{"project app/__init__.py", "both between/__init__.py"} {
			if code == "from . import speedups" && strings.HasPrefix(place, "both") {
				continue // a package's compiled files are there to be seen
			}
			d := compare(t, both, []txtar.File{
				{Name: "both between/more.py"},
				{Name: "project main.py", Data: []byte("import between")}, {Name: place, Data: []byte(code)},
				{Name: "old late.py", Data: []byte("X = 1")}, {Name: "new late.py", Data: []byte("X = 2")},
			})
			if isInert := len(d.Open()) == 0; isInert != isHarmless {
				t.Errorf("%s has %q, and the upgrade is %s", place, code, describe(d))
			}
		}
	}
}

func TestAnotherBuildIsAnotherPython(t *testing.T) {
	both := [2]environment{newEnvironment(t, "--copies"), newEnvironment(t, "--copies")}
	both[0].start(t)
	copied := filepath.Join(both[1].prefix, "bin", "python")
	program, err := os.ReadFile(copied)
	if err != nil {
		t.Fatal(err)
	}
	both[1].start(t)
	if d := compare(t, both, nil); len(d.Upgrades) > 0 {
		t.Errorf("two copies of the interpreter differ: %s", describe(d))
	}
	both[1].python.Close()
	write(t, copied, string(program)+"\x00")
	both[1].start(t)
	d := compare(t, both, []txtar.File{{Name: "new unused.py"}})
	if !d.PythonDiffers() || len(d.Open()) != 2 {
		t.Fatalf("got %s", describe(d))
	}
	messages := [2][]string{{"can't add 'a'"}, {"cannot add 'a' here"}}
	if d.Incidental([2]string{`"no: can't add 'a'"`, `"no: cannot add 'a' here"`}, messages) == "" {
		t.Error("Python's own wording counts")
	}
	if what := d.Incidental([2]string{`"no: can't add 'a'"`, `"yes: cannot add 'a' here"`}, messages); what != "" {
		t.Errorf("the project's own wording is taken for %s", what)
	}
}

func TestPathsAndVersionsAreIncidental(t *testing.T) {
	both := twoEnvironments(t)
	d := compare(t, both, []txtar.File{
		{Name: "old dep-1.0.dist-info/METADATA", Data: []byte("Version: 1.0")},
		{Name: "new dep-2.0.dist-info/METADATA", Data: []byte("Version: 2.0")},
	})
	old, new := "'"+both[0].site, "'"+both[1].site
	for outcomes, isIncidental := range map[[2]string]bool{
		{old + "/dep/a.pem'", new + "/dep/a.pem'"}: true, {old + "/dep/a.pem'", new + "/dep/b.pem'"}: false,
		{"'dep/1.0 (x)'", "'dep/2.0 (x)'"}: true, {"'dep/1.0 (x)'", "'dep/2.0 (y)'"}: false,
		{"1.0", "2.0"}: false, {"'11.0'", "'12.0'"}: false, {"'1.05'", "'2.05'"}: false,
		{`"it's"`, `'its'`}: false, {`'a\\b'`, `'ab'`}: false,
	} {
		if what := d.Incidental(outcomes, [2][]string{}); (what != "") != isIncidental {
			t.Errorf("%q: got %q", outcomes, what)
		}
	}
}

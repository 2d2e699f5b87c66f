package project_test

import (
	"testing"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/project/projecttest"
)

func TestTheImportGraph(t *testing.T) {
	const text = `-- p/__init__.py --
x = 1
-- p/a.py --
from __future__ import annotations
from . import x
def f():
    import os.path
    from ._compiled import g
-- p/b.py --
"from . import x"
from p.a import f
`
	p := projecttest.Load(t, text)
	var dependencies, importers []string
	for _, target := range p.Module("p/a.py").Dependencies() {
		dependencies = append(dependencies, project.ModuleName(target))
	}
	for _, user := range p.Module("p/__init__.py").Importers() {
		importers = append(importers, user.Name)
	}
	expect(t, dependencies, "[p os.path p._compiled]", text)
	expect(t, importers, "[p.a]", text)
}

func TestOnlyARelativeImportPutsAFileInAPackage(t *testing.T) {
	for source, want := range map[string]string{
		"from . import b":           "ns.a",
		"if x: from . import b":     "ns.a",
		"from . import b\ndef (":    "ns.a",
		"'''\nfrom . import b\n'''": "a",
	} {
		expect(t, projecttest.Load(t, "-- ns/a.py --\n"+source+"\n").Module("ns/a.py").Name, want, source)
	}
}

func TestHasStringAsksTheSyntax(t *testing.T) {
	for source, want := range map[string]string{
		"k = 'size'":          "true",
		"k = b'size'":         "true",
		`exec("d['size']")`:   "true",
		"k = 'size'\ndef (":   "true",
		"k = size  # 'size'":  "false",
		"k = 'the size is 1'": "false",
	} {
		expect(t, module(t, source).Project.HasString("size"), want, source)
	}
}

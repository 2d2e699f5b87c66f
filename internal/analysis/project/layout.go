package project

import (
	"path"
	"slices"
	"strings"

	"asbefore/internal/python/pyast"
)

// This file finds the layout of a project: which files are tests, and from which folders imports start.

var (
	testFolders    = []string{"test", "tests", "unittests", "unit_tests"}
	buildScripts   = pyast.Names("setup.py noxfile.py toxfile.py hatch_build.py pdm_build.py conf.py ez_setup.py")
	exampleFolders = []string{"example", "examples", "demo", "demos", "doc", "docs", "benchmarks"}
	sourceFolders  = []string{"src", "lib"}
)

// IsTest reports whether a file is a test or a build script.
func (p *Project) IsTest(file string) bool {
	if f := p.files[file]; f != nil {
		return f.isTest
	}
	return p.looksLikeTest(file)
}

func (p *Project) looksLikeTest(file string) bool {
	folder, base := path.Split(file)
	hasTestName := strings.HasPrefix(base, "test_") || strings.HasSuffix(base, "_test.py")
	if hasTestName || base == "conftest.py" || base == "tests.py" {
		return len(p.paths) > 1 // a file that is compared by itself is the project
	}
	if buildScripts[base] && p.topPackage(file) == "" {
		return len(p.paths) > 1 && (base != "conf.py" || strings.HasPrefix(folder, "doc"))
	}
	for at := path.Dir(file); at != "."; at = path.Dir(at) {
		// A package's "test" may be part of what it offers, as django.test is.
		if name := path.Base(at); slices.Contains(testFolders, name) && (name != "test" || p.topPackage(at) == "") {
			return true
		}
	}
	return false
}

// IsExample reports whether a module lies in a top-level folder of examples, which uses the project as outside code
// does.
func (m *Module) IsExample() bool {
	top, _, nested := strings.Cut(m.Path, "/")
	return nested && slices.Contains(exampleFolders, top) && !m.Project.isPackage(top)
}

func (p *Project) isPackage(folder string) bool {
	return p.files[path.Join(folder, "__init__.py")] != nil
}

// topPackage returns the outermost regular package around a file, or "".
func (p *Project) topPackage(file string) (top string) {
	for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
		if p.isPackage(folder) && !strings.ContainsAny(path.Base(folder), "-. ") && (folder != "src" || top == "") {
			top = folder
		}
	}
	return top
}

// locate returns the folder from which a file is imported, and its name from there.
// A file with a relative import is in a package, even if that has no __init__.py.
func (p *Project) locate(file string, hasRelativeImport bool) (root, name string) {
	top := p.topPackage(file)
	switch {
	case top != "":
		root = path.Dir(top)
	case hasRelativeImport || path.Base(file) == "__init__.py":
		root = "."
	default:
		root = path.Dir(file)
	}
	for at := path.Dir(file); at != "."; at = path.Dir(at) {
		if slices.Contains(sourceFolders, path.Base(at)) && (top == "" || strings.HasPrefix(top, at+"/")) {
			root = at // what lies between is a namespace package
			break
		}
	}
	name = strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(file, root+"/"), ".py"), "/__init__")
	return root, strings.ReplaceAll(name, "/", ".")
}

func (p *Project) findRoots() {
	p.roots = append([]string{"."}, sourceFolders...)
	var scripts []string
	listed := pyast.Names(strings.Join(p.roots, " "))
	for _, file := range p.paths {
		root, _ := p.locate(file, false)
		switch {
		case p.IsTest(file):
		case p.topPackage(file) == "":
			scripts = append(scripts, root)
		case !listed[root]:
			listed[root], p.roots = true, append(p.roots, root)
		}
	}
	// A folder of scripts comes last: it is on the path only if somebody puts it there.
	p.roots = append(p.roots, slices.Compact(scripts)...)
}

// find resolves an absolute import in a module whose own root is given.
// Only there can a file hide a module of the standard library.
func (p *Project) find(dotted, own string) *Module {
	key := [2]string{dotted, own}
	found, known := p.found.Load(key)
	if !known {
		found, _ = p.found.LoadOrStore(key, p.search(dotted, own))
	}
	return found.(*Module)
}

func (p *Project) search(dotted, own string) *Module {
	top, _, _ := strings.Cut(dotted, ".")
	roots := p.roots
	if p.Python.IsStdlib(top) {
		roots = []string{".", "src"}
		if own != "" {
			roots = nil
		}
	}
	if own != "" && !slices.Contains([]string{"sys", "builtins", "os", "abc", "io", "time"}, top) {
		roots = append([]string{own}, roots...)
	}
	relative := strings.ReplaceAll(dotted, ".", "/")
	for _, root := range roots {
		if at := path.Join(root, top); p.isPackage(at) || p.files[at+".py"] != nil {
			return p.At(path.Join(root, relative))
		}
	}
	if p.Python.IsStdlib(top) {
		return nil
	}
	for _, root := range roots {
		if m := p.At(path.Join(root, relative)); m != nil {
			return m
		}
	}
	return nil
}

// At returns the package or module that a path without its suffix names, or nil.
func (p *Project) At(stem string) *Module {
	switch {
	case !p.isPackage(stem) && p.files[stem+".py"] != nil:
		return p.open(stem + ".py")
	case p.folders[stem] || stem == ".":
		return p.open(path.Join(stem, "__init__.py"))
	}
	return nil
}

// IsPackage reports whether it is a package's __init__.py.
func (m *Module) IsPackage() bool { return path.Base(m.Path) == "__init__.py" }

// Submodule returns a package's module of that name, or nil.
func (m *Module) Submodule(name string) *Module {
	if !m.IsPackage() {
		return nil
	}
	return m.Project.At(path.Join(path.Dir(m.Path), name))
}

// Package returns the regular package whose __init__.py runs before the module, or nil.
func (m *Module) Package() *Module {
	folder := path.Dir(m.Path)
	if m.IsPackage() {
		folder = path.Dir(folder)
	}
	for ; folder != "." && folder != m.Root; folder = path.Dir(folder) {
		if m.Project.isPackage(folder) {
			return m.Project.open(path.Join(folder, "__init__.py"))
		}
	}
	return nil
}

// stem returns the last part of the name by which a file is imported.
func stem(file string) string {
	return path.Base(strings.TrimSuffix(strings.TrimSuffix(file, ".py"), "/__init__"))
}

// Package project reads one revision of a Python project without running it.
//
// It finds the modules and their callables and classes, and says what each global name means once its
// module has been imported. Every answer is certain or says that it is not: what the evaluator cannot
// follow, or what some code of the project may rebind, is a Variable. It trusts only that nobody outside
// the project, tests included, rebinds the project's names or the builtins.
//
// Files are parsed and evaluated on demand. Exported methods are safe for concurrent use: they take the
// project's lock, which the unexported ones expect to be held. Equal files share one syntax tree, within
// a revision and across revisions, so a node identifies code only together with its Module.
package project

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"asbefore/internal/memo"
	"asbefore/internal/python"
	"asbefore/internal/python/pyast"
)

// Project is one revision.
type Project struct {
	FS     fs.FS
	Python *python.Interpreter
	// ChecksContracts means that whoever asks accounts for the checks that icontract adds to a class's methods. It may
	// be set only before the first question.
	ChecksContracts bool

	paths   []string
	others  []string // the files that are not Python
	files   map[string]*file
	folders map[string]bool // those with a .py file somewhere below
	roots   []string        // the folders from which any module may import
	stems   map[string]bool // the last parts of the modules' names
	modules sync.Map        // path to func() *Module
	found   sync.Map        // remembers find
	derived sync.Map        // remembers Memo

	mu       sync.Mutex
	index    map[string][]occurrence       // of each word, in the order of the paths; nil until it is needed
	words    memo.Table[wordUse, []string] // remembers filesWith
	writers  memo.Table[string, []string]  // remembers filesWriting
	quoted   memo.Table[string, bool]      // remembers hasString
	origins  memo.Table[Site, *origins]    // for mayHold
	usages   memo.Table[Value, Usage]
	showing  memo.Table[frameQuestion, bool]
	readers  map[string]bool // remembers frameReaders
	patched  map[objectAttr][]Site
	used     map[objectAttr][]Site
	escaped  map[object]bool
	shadowed map[objectAttr]bool
}

// Module is one Python file, or a namespace package.
type Module struct {
	Project *Project
	Path    string
	Name    string      // dotted
	Root    string      // the folder that Name starts from, such as "src" or "."
	Tree    *pyast.Node // nil if Err is set
	Text    string
	Err     error // why the file cannot be read or parsed
	IsTest  bool  // a test or a build script

	*syntax
	environment
	definitions
}

// Load lists a revision's Python files.
func Load(fsys fs.FS, py *python.Interpreter) (*Project, error) {
	p := &Project{
		FS: fsys, Python: py, files: map[string]*file{}, folders: map[string]bool{},
		stems: map[string]bool{}, patched: map[objectAttr][]Site{}, used: map[objectAttr][]Site{},
		escaped: map[object]bool{}, shadowed: map[objectAttr]bool{},
	}
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && p.holdsNoSource(name):
			return fs.SkipDir
		case !entry.IsDir() && strings.HasSuffix(name, ".py"):
			p.add(name)
		case !entry.IsDir():
			p.others = append(p.others, name)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("cannot list the project's files: %w", err)
	}
	slices.Sort(p.paths)
	for _, name := range p.paths {
		p.files[name].isTest, p.stems[stem(name)] = p.looksLikeTest(name), true
	}
	p.findRoots()
	return p, nil
}

// holdsNoSource recognises the folders of tools and virtual environments.
func (p *Project) holdsNoSource(folder string) bool {
	if slices.Contains([]string{".git", ".tox", ".nox", "__pycache__", "node_modules"}, path.Base(folder)) {
		return true
	}
	_, err := fs.Stat(p.FS, path.Join(folder, "pyvenv.cfg"))
	return err == nil
}

func (p *Project) add(name string) {
	p.paths = append(p.paths, name)
	p.files[name] = newFile(p, name)
	for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
		p.folders[folder] = true
	}
}

// Paths returns every .py file, sorted.
func (p *Project) Paths() []string { return p.paths }

// Source returns a file's bytes without parsing it.
func (p *Project) Source(path string) (string, error) {
	if p.files[path] == nil {
		return "", fs.ErrNotExist
	}
	return p.files[path].source()
}

// Module returns the module in a file, or nil if there is no such file.
func (p *Project) Module(path string) *Module {
	if p.files[path] == nil {
		return nil
	}
	return p.open(path)
}

// Modules returns the modules in some of Paths. It parses several at a time.
func (p *Project) Modules(paths []string) []*Module {
	modules := make([]*Module, len(paths))
	var parsing errgroup.Group
	parsing.SetLimit(2 * runtime.GOMAXPROCS(0))
	for i, path := range paths {
		if _, opened := p.modules.Load(path); !opened {
			parsing.Go(func() error { modules[i] = p.open(path); return nil })
		} else {
			modules[i] = p.open(path)
		}
	}
	_ = parsing.Wait()
	return modules
}

// open parses a file once. For a namespace package, whose __init__.py is absent, it gives an empty module.
func (p *Project) open(path string) *Module {
	if once, known := p.modules.Load(path); known {
		return once.(func() *Module)()
	}
	once, _ := p.modules.LoadOrStore(path, sync.OnceValue(func() *Module {
		m := &Module{Project: p, Path: path, IsTest: p.IsTest(path)}
		var source string
		if f := p.files[path]; f != nil {
			source, m.Err = f.source()
		}
		m.syntax = parse(p.Python, source)
		relative := m.hasRelativeImport()
		if f := p.files[path]; f != nil && m.err != nil { // a syntax error must not change the module's name
			relative = f.has("from", beforeDot)
		}
		m.Root, m.Name = p.locate(path, relative)
		if m.Err == nil {
			m.Tree, m.Text, m.Err = m.tree, m.text, m.err
		}
		return m
	}))
	return once.(func() *Module)()
}

// Unread returns the modules, tests aside, that some question has needed and that are past a limit of the parser.
// The answers so far leave out whatever their code does.
func (p *Project) Unread() (modules []*Module) {
	for _, path := range p.paths {
		if _, opened := p.modules.Load(path); opened && !p.IsTest(path) {
			if refusal, ok := errors.AsType[*python.SyntaxError](p.open(path).Err); ok && refusal.Limit {
				modules = append(modules, p.open(path))
			}
		}
	}
	return modules
}

// Import returns the project's module of that name, or nil.
func (p *Project) Import(dotted string) *Module { return p.find(dotted, "") }

// locked runs f under the project's lock.
func locked[T any](p *Project, f func() T) T {
	p.mu.Lock()
	defer p.mu.Unlock()
	return f()
}
